"""The X reader and engine, with the real twscrape."""

import base64
import json
import sys

import pytest

from tests.sites.recorded import warned, whole
from tests.support.shared import capture, rows
from tests.support.web import Reply

pytest.importorskip("twscrape")

GRAPHQL = "x.com/i/api/graphql/*"
STAMP = "Fri Jan 02 10:00:00 +0000 2026"
FRAMES = "C".join(["10 20 30 40 50 60 70 80 90 100 110"] * 16)
KEY = base64.b64encode(bytes(range(48))).decode()
HOME = f"""<meta name="twitter-site-verification" content="{KEY}">
<svg id="loading-x-anim-0"><g><path/><path d="M 10,30 C{FRAMES}"/></g></svg>
<script src="https://abs.twimg.com/responsive-web/client-web/ondemand.s.1a.js"></script>"""


def user(name):
    core = {"screen_name": name, "name": name.title(), "created_at": STAMP}
    legacy = {"description": "Brews.", "followers_count": 2}
    return {
        "__typename": "User",
        "id": name,
        "rest_id": str(len(name)),
        "core": core,
        "legacy": legacy,
    }


def entry(key, text, by="tea", prefix="", **more):
    counts = {"reply_count": 0, "retweet_count": 0, "favorite_count": 1, "quote_count": 0}
    legacy = {"id_str": str(key), "conversation_id_str": "1", "user_id_str": str(len(by))}
    legacy |= {"full_text": text, "created_at": STAMP, "lang": "en"} | counts | more
    post = {"__typename": "Tweet", "rest_id": str(key), "legacy": legacy}
    post["core"] = {"user_results": {"result": user(by)}}
    return {"entryId": f"{prefix}tweet-{key}", "content": {"tweet_results": {"result": post}}}


def under(key):
    return {"in_reply_to_status_id_str": str(key)}


def with_article(**body):
    post = entry(1, "https://t.co/a")
    article = {"title": "On tea", "preview_text": "Tea is"} | body
    post["content"]["tweet_results"]["result"]["article"] = {"article_results": {"result": article}}
    return post


def timeline(*entries):
    cursor = {"entryId": "cursor-bottom", "content": {"cursorType": "Bottom", "value": "more"}}
    return {"data": {"timeline": {"instructions": [{"entries": [*entries, cursor]}]}}}


def variables(visit):
    return json.loads(visit.query["variables"])


@pytest.fixture
def x(web, advent):
    web.route("x.com/tesla", HOME)
    web.route("abs.twimg.com/*", Reply("f(a[1], 16),f(a[2], 16)", content_type="text/javascript"))
    advent.call("set_cookies", domain="x.com", cookies="auth_token=login-token; ct0=csrf-token")
    return advent


def test_a_search_pages_and_leaves_advertisements_out(web, x):
    link = {"url": "https://t.co/a", "expanded_url": "https://tea.example/", "display_url": "tea"}
    first = entry(1, "Tea &amp; milk\nhttps://t.co/a", entities={"urls": [link]})
    pages = {
        None: timeline(first, entry(2, "Buy tea", prefix="promoted-")),
        "more": timeline(entry(3, "More tea")),
    }
    web.route(f"{GRAPHQL}/SearchTimeline", lambda visit: pages[variables(visit).get("cursor")])
    found = x.web("tea", engines=["twitter"], freshness="2026-01-01..2026-01-02", language="en")
    assert [(hit["title"], hit["url"], hit["date"]) for hit in found["results"]] == [
        ("Tea & milk", "https://x.com/tea/status/1", "2026-01-02"),
        ("More tea", "https://x.com/tea/status/3", "2026-01-02"),
    ]
    assert found["results"][0]["description"] == "@tea · Tea & milk https://tea.example/ · 1 like"
    asked = web.visits(GRAPHQL)[0]
    assert variables(asked)["rawQuery"] == "tea since:2026-01-01 until:2026-01-03 lang:en"
    assert asked.cookies == {"auth_token": "login-token", "ct0": "csrf-token"}
    assert asked.headers["x-csrf-token"] == "csrf-token"
    assert asked.headers["x-client-transaction-id"]
    assert asked.headers["Authorization"].startswith("Bearer ")
    assert [visit.cookies for visit in web.visits("abs.twimg.com/*")] == [{}]


def test_a_search_with_no_results(web, x):
    web.route(GRAPHQL, timeline())
    found = x.web("tea", engines=["x"])
    assert (found["results"], found["partialFailures"]) == ([], [])


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (
            Reply({"errors": [{"code": 32, "message": "Could not authenticate you"}]}, 401),
            "login_required",
        ),
        (Reply("Rate limit exceeded", 429, "text/plain"), "rate_limited"),
        (
            Reply({"errors": [{"code": 336, "message": "features cannot be null"}]}, 400),
            "layout_changed",
        ),
        (Reply("<p>Sorry</p>", 403), "blocked"),
        ({"data": {}}, "layout_changed"),
    ],
)
def test_a_refused_search_is_not_repeated(web, x, answer, code):
    web.route(GRAPHQL, answer)
    assert x.web("tea", engines=["x"])["partialFailures"][0]["code"] == code
    assert len(web.visits(GRAPHQL)) == 1


def test_without_a_login(web, advent):
    assert "auth_token" in json.dumps(advent.web("tea", engines=["x"]))
    assert web.seen == []
    web.route("x.com/tea", "<p>Tea, on X.</p>")
    page = advent.get_page("https://x.com/tea")
    assert page["content"] == "Tea, on X."
    assert "auth_token" in warned(page)


def test_a_profile(web, x):
    web.route(f"{GRAPHQL}/UserByScreenName", {"data": {"user": {"result": user("tea")}}})
    web.route(f"{GRAPHQL}/UserTweets", timeline(*(entry(n, f"# Cup {n}") for n in range(1, 13))))
    page = x.get_page("https://twitter.com/Tea")
    assert page["content"].startswith("# Tea (@tea)\n\nBrews.\n\n2 followers")
    assert page["content"].count("## @tea · 2026-01-02\n\n\\# Cup") == 10
    assert variables(web.seen[-1])["userId"] == "3"
    assert x.get_page("https://x.com/nobody")["code"] == "not_found"


def test_a_post_with_its_thread_and_replies(web, x):
    thread = [entry(1, "Part 1.")]
    thread += (entry(n, f"Part {n}.", reply_count=20, **under(n - 1)) for n in (2, 3))
    replies = [entry(n, f"Reply {n}.", by="kettle", **under(2)) for n in range(10, 22)]
    answers = iter([Reply("", 404), timeline(*thread, *replies), timeline()])
    web.route(f"{GRAPHQL}/TweetDetail", lambda visit: next(answers))
    page = x.get_page("https://x.com/tea/status/2")
    assert (page["title"], page["author"], page["via"]) == ("Part 2.", "@tea", "x-api")
    assert "earlier in the thread\n\nPart 1." in page["content"]
    assert "2026-01-02\n\nPart 3." in page["content"]
    assert page["content"].count("· reply to @tea") == 12
    assert "7 of 20 replies are missing" in warned(page) and "conversation_id:2" in warned(page)
    # The 404 renewed the signing key.
    assert len(web.visits("x.com/tesla")) == 2
    assert x.get_page("https://x.com/i/web/status/99")["code"] == "not_found"


def test_an_article_has_its_title_and_body(web, x):
    web.route(f"{GRAPHQL}/TweetDetail", timeline(with_article()))
    page = x.get_page("https://x.com/tea/status/1")
    assert page["title"] == "On tea" and "Tea is\n\n(Only the start of" in page["content"]
    assert "body is missing" in warned(page)

    result = with_article(plain_text="Tea is a leaf.\nBrew it.")["content"]["tweet_results"]
    web.route(f"{GRAPHQL}/TweetResultByRestId", {"data": {"tweetResult": result}})
    page = x.get_page("https://x.com/tea/article/1")
    assert "### On tea\n\nTea is a leaf.\n\nBrew it." in page["content"] and not warned(page)
    assert json.loads(web.seen[-1].query["fieldToggles"])["withArticlePlainText"] is True

    web.route(f"{GRAPHQL}/SearchTimeline", timeline(with_article()))
    (hit,) = x.web("tea", engines=["x"])["results"]
    assert (hit["title"], hit["description"]) == ("On tea", "@tea · Tea is · 1 like")


@pytest.mark.parametrize("rest", [{}, {"data": {}}])
def test_overload_is_tried_again_and_is_no_change_of_layout(web, x, rest):
    shed = {"errors": [{"message": "LoadShed: Unspecified", "code": -1}]} | rest
    answers = iter([shed, timeline(entry(1, "Tea")), shed, shed])
    web.route(GRAPHQL, lambda visit: next(answers))
    assert x.web("tea", engines=["x"], limit=1)["results"][0]["title"] == "Tea"
    assert x.web("green tea", engines=["x"])["partialFailures"][0]["code"] == "server_error"


def test_what_was_read_with_a_login_goes_to_no_third_party(web, x):
    web.route(GRAPHQL, Reply("Rate limit exceeded", 429, "text/plain"))
    web.route("cdn.syndication.twimg.com/*", Reply("", 503))
    page = x.get_page("https://x.com/tea/status/1")
    assert page["code"] == "rate_limited" and "FxTwitter was not asked" in page["error"]
    assert not web.visits("*fxtwitter*")


def recording(web, operation, name):
    web.route(f"{GRAPHQL}/{operation}", Reply(capture(f"apis/x/{name}"), 200, "application/json"))
    return next(row["expect"] for row in rows("apis") if row["file"] == f"x/{name}")


def test_a_recorded_search(web, x):
    expect = recording(web, "SearchTimeline", "search.json")
    results = x.web("tesla", engines=["x"], limit=30)["results"]
    assert len(results) == expect["count"]
    found = [{"title": hit["title"], "url": hit["url"]} for hit in results]
    assert [hit for hit in expect["results"] if hit not in found] == []


@pytest.mark.parametrize(
    ("operation", "name", "path"),
    [
        ("UserTweets", "user-tweets.json", ""),
        ("TweetDetail", "tweet-details.json", "/status/1649191520250245121"),
    ],
)
def test_recorded_pages(web, x, operation, name, path):
    recording(web, "UserByScreenName", "user-by-login.json")
    expect = recording(web, operation, name)
    page = whole(x, f"https://x.com/xdevelopers{path}")
    for post in expect["results"]:
        assert post["url"] in page["content"]
        assert post["title"][:40] in page["content"]
    assert path or "(Only the start of https://x.com/" in page["content"]
    assert path or page["title"] == "Developers (@XDevelopers)"


def test_without_the_extra(web, x, monkeypatch):
    monkeypatch.setitem(sys.modules, "twscrape", None)
    web.route("x.com/tea", "<p>Tea, on X.</p>")
    assert 'pip install ".[x]"' in warned(x.get_page("https://x.com/tea"))
    assert "optional `x` part" in json.dumps(x.web("tea", engines=["x"]))
