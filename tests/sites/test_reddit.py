import asyncio
import json

import pytest

from tests.engines.samples import tea
from tests.sites.recorded import warned, whole
from tests.support.pages import WALL
from tests.support.processes import sdk_client
from tests.support.reddit import comment, more, post, results
from tests.support.web import Reply

URL, SITE = "https://old.reddit.com/r/tea/comments/p1/x/", "www.reddit.com"
ARCHIVE = "arctic-shift.photon-reddit.com/api"
FIRST, MORE = f"{SITE}/svc/shreddit/comments/r/tea/t3_p1", f"{SITE}/svc/shreddit/more-comments/*"
SEARCH = f"{SITE}/svc/shreddit*/search/"
CHECK = '<form hidden><input type="hidden" name="solution"></form><script>solve()</script>'
POST = {"id": "p1", "title": "Green tea", "author": "ann", "subreddit": "tea", "score": 9}
POST |= {"selftext": "How hot?", "created_utc": 1767348000.0, "num_comments": 3}
TEXT = (
    "# Green tea\n\nr/tea · 9 points · 3 comments\n\nHow hot?\n\n"
    "## #1 bo · 2026-01-02 · 2 points\n\nEighty.\n\n"
    "### #2 ann · OP · 2026-01-02 · reply to #1 bo · 2 points\n\nThanks.\n\n"
    "## #3 cy · 2026-01-02 · 2 points\n\nBoiling."
)


def listing(*things):
    return {"kind": "Listing", "data": {"children": list(things)}}


def thing(key, by, text, *replies, parent="t3_p1"):
    stated = {"id": key, "author": by, "body": text, "parent_id": parent, "score": 2}
    stated |= {"created_utc": 1767348000, "replies": listing(*replies) if replies else ""}
    return {"kind": "t1", "data": stated}


def stub(parent, *keys):
    return {"kind": "more", "data": {"parent_id": parent, "children": list(keys)}}


THANKS, BOILING = thing("b", "ann", "Thanks.", parent="t1_a"), thing("c", "cy", "Boiling.")


def public(web, total, first):
    """As the site does, it gives the page only to the cookie that a fragment has set."""
    cookie = {"Set-Cookie": "loid=1; Path=/"}
    web.route(f"{SITE}/svc/*", Reply("<faceplate-tracker>", headers=cookie))
    web.route(FIRST, Reply(first, headers=cookie))
    web.route(f"{SITE}/comments/p1/", lambda visit: post(total) if visit.cookies else CHECK)


@pytest.fixture
def signed_in(advent):
    advent.call("set_cookies", domain="reddit.com", cookies="reddit_session=0123456789abcdef")
    return advent


def archive(web):
    web.route(f"{ARCHIVE}/posts/ids", {"data": [POST]})
    web.route(f"{ARCHIVE}/comments/tree", {"data": [thing("a", "bo", "Eighty.", THANKS), BOILING]})


@pytest.mark.parametrize("url", [URL, "https://redd.it/p1", "https://reddit.com/r/tea/s/Ab1"])
def test_a_thread_from_the_public_pages(web, advent, url):
    web.route(f"{SITE}/r/tea/s/Ab1", Reply.redirect(f"{URL}?share_id=1", 301))
    public(
        web, 3, comment("a", "bo", "Eighty.", more("in")) + f"<template>{more('top')}</template>"
    )
    later = {"in": comment("b", "ann", "Thanks."), "top": comment("c", "cy", "Boiling.")}
    web.route(MORE, lambda visit: later[visit.form["cursor"]])
    page = advent.get_page(url)
    assert (page["content"], page["via"], warned(page)) == (TEXT, "reddit-page", "")
    assert web.seen[-1].headers["Origin"] == "https://www.reddit.com"
    assert {visit.headers["User-Agent"].partition("/")[0] for visit in web.seen} == {"AdventSearch"}


def test_deep_replies_and_those_under_deleted_comments(web, advent):
    link = """<a slot="more-comments-permalink" href="/r/tea/comments/p1/comment/a/?x=1">
    <faceplate-number number="1"></faceplate-number></a>"""
    gone = comment("deleted", "[deleted]", "", comment("a", "bo", "Eighty.", link, "deleted"))
    public(web, 5, gone + comment("deleted", "[deleted]", ""))
    branch = post(5, comment("a", "bo", "Eighty.", comment("b", "cy", "Why?")))
    web.route(f"{SITE}/*comments/p1/comment/a/", branch)
    page = advent.get_page(URL)
    assert "deleted or removed\n\n### #2 bo" in page["content"] and "## #4 " in page["content"]
    assert "#3 cy · 2026-01-02 · reply to #2 bo" in page["content"]
    assert "1 of 5 comments are missing. Reddit counts deleted" in warned(page)
    page = advent.get_page(f"{URL}a/?context=3")
    assert "## #1 bo" in page["content"] and "3 of 5 comments are missing. This is one" in warned(
        page
    )


def test_the_allowance_is_kept_to(web, advent):
    def left(count):
        return {"x-ratelimit-remaining": f"{count}.0", "x-ratelimit-reset": "300"}

    public(web, 50, comment("a", "bo", "Eighty.", more("in")))
    web.route(f"{SITE}/comments/p1/", Reply(post(50), headers=left(5)))
    page = advent.get_page(URL)
    assert "49 of 50 comments are missing. Read the address" in warned(page)
    assert "more replies: https://www.reddit.com/comments/p1/comment/a/" in page["content"]
    assert not web.visits(MORE)

    web.route(SEARCH, Reply(results(tea(3)), headers=left(0)))
    assert advent.web("green tea", engines=["reddit"])["results"]
    asked = len(web.visits(f"{SITE}/*"))
    page = advent.get_page(URL, useCache=False)
    assert page["code"] == "rate_limited" and 290 < page["retryAfterSeconds"] <= 300
    assert len(web.visits(f"{SITE}/*")) == asked


def test_an_endless_thread_ends(web, advent):
    public(web, 900, more("0"))
    web.route(
        MORE, lambda v: comment(v.form["cursor"], "bo", "Tea.") + more(int(v.form["cursor"]) + 1)
    )
    web.route(f"{SITE}/comments/p1/", post(900, comment("a", "bo", "Tea.") + more("0")))
    assert "859 of 900 comments are missing" in warned(whole(advent, URL))


def test_a_login_reads_json(web, signed_in):
    first = listing(thing("a", "bo", "Eighty.", stub("t1_a")), stub("t3_p1", "c"))
    web.route(f"{SITE}/comments/p1.json", [listing({"data": POST}), first])
    web.route(f"{SITE}/comments/p1/_/a.json", [{}, listing(thing("a", "bo", "Eighty.", THANKS))])
    web.route(f"{SITE}/api/morechildren.json", {"json": {"data": {"things": [BOILING]}}})
    page = signed_in.get_page(URL)
    assert (page["content"], page["via"], warned(page)) == (TEXT, "reddit-api", "")
    assert web.seen[1].query["children"] == "c" and "reddit_session" in web.seen[1].cookies


def test_a_refused_login_reads_the_pages_and_never_the_archive(web, signed_in):
    archive(web)
    web.route(f"{SITE}/*", Reply("", 403))
    assert signed_in.get_page(URL)["code"] == "blocked"
    assert signed_in.web("tea site:reddit.com/r/tea", engines=["reddit"])["partialFailures"]
    assert not web.visits(f"{ARCHIVE}/*")
    public(web, 1, comment("a", "bo", "Eighty."))
    assert signed_in.get_page(URL)["via"] == "reddit-page"


def test_a_private_community(web, signed_in):
    web.route(f"{SITE}/*", Reply({"reason": "private", "error": 403}, 403))
    page = signed_in.get_page(URL)
    assert (page["code"], page["reason"], len(web.seen)) == ("login_required", "private", 1)


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (CHECK, "blocked"),
        (Reply("<p>You've been blocked by network security.</p>", 403), "blocked"),
        (Reply.redirect("/login/"), "blocked"),
        (Reply("", 429), "rate_limited"),
        ("<shreddit-app>New</shreddit-app>", "layout_changed"),
    ],
)
def test_a_refusal_is_not_climbed_past_and_the_archive_is_marked(web, start, answer, code):
    advent = start(ADVENT_BROWSER=None, FIRECRAWL_API_KEY="fc-0123456789abcdef")
    web.route(f"{SITE}/*", answer)
    web.route(f"{SITE}/login/", "<shreddit-app>Log in</shreddit-app>")
    web.route(f"{ARCHIVE}/*", {"data": []})
    assert advent.get_page(URL)["code"] == code
    assert advent.web("tea", engines=["reddit"])["partialFailures"][0]["code"] == code
    assert all(visit.headers["User-Agent"].startswith("AdventSearch/") for visit in web.seen)
    assert len(web.visits(FIRST)) == len(web.visits(SEARCH)) == 1
    archive(web)
    page = advent.get_page(URL)
    assert (page["content"], page["via"]) == (TEXT, "arctic-shift")
    assert "a third party" in warned(page) and "archive's copy" in warned(page)


def test_a_post_that_is_gone_is_not_dug_up(web, advent):
    archive(web)
    assert advent.get_page(URL)["code"] == "not_found"
    assert not web.visits(f"{ARCHIVE}/*")


def test_a_communitys_posts(web, advent):
    web.route(f"{SITE}/svc/shreddit/community-more-posts/top/", post(3))
    assert advent.get_page("https://www.reddit.com/r/tea/top/?t=week")["content"] == (
        "# r/tea: top\n\n- Green tea · r/tea · 9 points · 3 comments · 2026-01-02 · "
        "https://www.reddit.com/r/tea/comments/p1/x/"
    )
    assert web.seen[0].query == {"name": "tea", "t": "WEEK"}


def test_any_other_page_is_asked_for_in_the_same_way(web, advent):
    url = "https://old.reddit.com/r/tea/wiki/index?v=1"
    web.route(f"{SITE}/r/tea/wiki/index", "<h1>Wiki</h1><p>How to brew tea.</p>")
    assert "How to brew tea." in advent.get_page(url)["content"]
    assert web.seen[-1].query == {"v": "1"}
    web.route(f"{SITE}/r/tea/wiki/index", CHECK)
    assert advent.get_page(url, useCache=False)["code"] == "blocked"
    assert all(visit.headers["User-Agent"].startswith("AdventSearch/") for visit in web.seen)


def test_a_search_in_one_community_turns_pages(web, advent):
    first = results(tea(2), "/svc/shreddit/r/tea/search/?cursor=2")
    web.route(SEARCH, lambda visit: results(tea(3)) if "cursor" in visit.query else first)
    found = advent.web("green tea site:reddit.com/r/tea", limit=3)["results"]
    assert [hit["url"][-5:] for hit in found] == ["p1/x/", "p2/x/", "p3/x/"]
    assert found[0]["description"] == "r/tea · 9 points · 1 comment · How to brew green tea 1."
    asked = web.visits(SEARCH)[0]
    assert (asked.path, asked.query["q"]) == ("/svc/shreddit/r/tea/search/", "green tea")
    assert found[0]["date"] == "2026-01-02"


def test_a_search_with_a_login(web, signed_in):
    web.route(f"{SITE}/search.json", listing({"data": POST}))
    (hit,) = signed_in.web("green tea", engines=["reddit"])["results"]
    assert hit["url"] == "https://www.reddit.com/r/tea/comments/p1/"


def test_a_refused_search_of_one_community_asks_the_archive(web, advent):
    web.route(SEARCH, CHECK)
    web.route(f"{ARCHIVE}/posts/search", {"data": [POST]})
    found = advent.web("green tea site:reddit.com/r/tea", engines=["reddit"])
    assert found["results"][0]["title"] == "Green tea" and "archive's copy" in warned(found)
    assert web.seen[-1].query["subreddit"] == "tea"


def test_an_mcp_client_goes_from_a_search_to_a_whole_thread(web, env):
    public(
        web,
        300,
        "".join(comment(n, "bo", f"Cup {n}. {'Tea. ' * 30}") for n in range(299)) + more("x"),
    )
    web.route(SEARCH, results(tea(1)))
    web.route(MORE, comment("last", "cy", "The last cup.", parent="298"))

    async def use():
        async with sdk_client(env) as client:

            async def call(tool, **arguments):
                return json.loads((await client.call_tool(tool, arguments)).content[0].text)

            found = await call("web", query="green tea site:reddit.com")
            parts = [await call("get_page", url=found["results"][0]["url"])]
            while parts[-1]["truncated"]:
                last = parts[-1]
                parts.append(await call("get_page", url=last["refid"], startChar=last["endChar"]))
            return parts

    parts = asyncio.run(use())
    text = "".join(part["content"] for part in parts)
    assert len(parts) > 1 and not warned(parts[0]) and text.count("\n## #") == 299
    assert text.endswith("reply to #299 bo · 2 points\n\nThe last cup.")


@pytest.mark.parametrize("asked", [{"format": "full"}, {"select": "p"}])
@pytest.mark.parametrize("answer", [Reply(WALL, status=403), Reply(CHECK)])
def test_the_page_itself_is_asked_for_under_our_own_name_too(web, advent, asked, answer):
    web.route("www.reddit.com/*", answer)
    reply = advent.get_page("https://www.reddit.com/r/tea/comments/p1/title/", **asked)
    assert reply["code"] == "blocked"
    agents = [visit.headers["user-agent"] for visit in web.visits("www.reddit.com/*")]
    assert agents and all("Advent" in agent for agent in agents)
