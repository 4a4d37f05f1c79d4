import pytest

from tests.sites.recorded import warned, whole
from tests.support.web import Reply

URL, PAGE, API = "https://v2ex.com/t/7#reply3", "www.v2ex.com/t/7", "www.v2ex.com/api"
WHEN = 'title="2026-01-02 07:00:00 +08:00"'


def reply(floor, by, text, thanks=""):
    return f"""<div id="r_{floor}0" class="cell"><table><tr><td><span class="no">{floor}</span>
    <strong><a href="/member/{by}" class="dark">{by}</a></strong>
    <span class="ago" {WHEN}>1 天前</span>
    {thanks and f'<span class="small fade"><img alt="❤️"> {thanks}</span>'}
    <div class="reply_content">{text}</div></td></tr></table></div>"""


def topic(total, *replies):
    count = (
        f'<div class="cell"><span class="gray">{total} 条回复 • 2026</span></div>' if total else ""
    )
    return f"""<div id="Main"><div class="box"><div class="header"><a href="/go/tea">茶</a>
    <h1>怎么泡茶</h1><small class="gray"><a href="/member/ann">ann</a> ·
    <span {WHEN}>1 天前</span></small>
    </div><div class="cell"><div class="topic_content"><h1>问题</h1>水温？</div></div>
    <div class="subtle">
    <span class="fade">第 1 条附言 · <span {WHEN}>1 天前</span></span>
    <div class="topic_content">已解决</div></div></div>
    <div class="box">{count}{"".join(replies)}</div></div>"""


def at(name):
    return f'@<a href="/member/{name}">{name}</a>'


def test_a_topic_with_who_answers_whom(web, advent):
    replies = (
        reply(1, "bo", "八十度", "2"),
        reply(2, "bo", "a@bo.example"),
        reply(3, "ann", f"{at('bo')} 好"),
    )
    web.route(PAGE, topic(4, *replies, reply(4, "cy", f"{at('Bo')} #1 对")))
    page = advent.get_page(URL)
    assert page["content"] == (
        "# 怎么泡茶\n\n茶\n\n## 问题\n\n水温？\n\n## Postscript · 2026-01-02\n\n已解决\n\n"
        "## #1 bo · 2026-01-02 · 2 thanks\n\n八十度\n\n## #2 bo · 2026-01-02\n\na@bo.example\n\n"
        "## #3 ann · OP · 2026-01-02 · reply to #2 bo\n\n@bo 好\n\n"
        "## #4 cy · 2026-01-02 · reply to #1 bo\n\n@Bo #1 对"
    )
    assert (page["via"], page["author"], warned(page)) == ("v2ex-page", "ann", "")


def test_every_page_of_replies_or_how_many_are_missing(web, advent):
    pages = {
        "1": topic(201, *(reply(n, "bo", "茶") for n in range(1, 101))),
        "2": topic(201, *(reply(n, "bo", "茶") for n in range(101, 201))),
        "3": Reply("", 403),
    }
    web.route(PAGE, lambda visit: pages[visit.query["p"]])
    page = whole(advent, URL)
    assert "## #200 bo" in page["content"] and "1 of 201 comments are missing" in warned(page)


def test_no_replies(web, advent):
    web.route(PAGE, topic(0))
    assert advent.get_page(URL)["content"].endswith("已解决")


def said(key, by, text):
    return {"id": key, "member": {"username": by}, "created": 1767308400, "content_rendered": text}


@pytest.mark.parametrize("failure", [Reply("", 403), "<p>新的设计</p>", topic(2)])
def test_the_api_stands_in(web, advent, failure):
    web.route(PAGE, failure)
    stated = {"title": "怎么泡茶", "node": {"title": "茶"}, "replies": 3}
    web.route(f"{API}/topics/show.json", [said(7, "ann", "水温？") | stated])
    web.route(f"{API}/replies/show.json", [said(8, "bo", "八十度"), said(9, "cy", at("bo"))])
    page = advent.get_page(URL)
    assert page["content"].endswith("## #2 cy · 2026-01-02 · reply to #1 bo\n\n@bo")
    assert "postscripts" in warned(page) and "1 of 3 comments" in warned(page)
    assert page["via"] == "v2ex-api"


@pytest.mark.parametrize(
    ("page", "api", "code"),
    [
        (Reply("", 404), [], "not_found"),
        (Reply.redirect("/signin?next=/t/7"), [], "login_required"),
        (Reply("", 403), Reply("", 403), "blocked"),
        (Reply("", 404), Reply({"message": "Rate Limit Exceeded"}, 403), "rate_limited"),
    ],
)
def test_failures(web, advent, page, api, code):
    web.route(PAGE, page)
    web.route("www.v2ex.com/signin", "<p>登录</p>")
    web.route(f"{API}/*", api)
    assert advent.get_page(URL)["code"] == code


def test_a_search_gives_what_matched_and_names_its_service(web, advent):
    found = {"id": 7, "title": "怎么泡茶", "content": "水温？", "member": "ann", "replies": 2}
    found["created"] = "2026-01-01T23:00:00"
    hit = {"_source": found, "highlight": {"reply_list.content": ["<em>泡茶</em>用八十度"]}}
    web.route("www.sov2ex.com/api/search", {"total": 1, "hits": [hit]})
    answer = advent.web("泡茶 site:v2ex.com", freshness="2026-01-02..2026-01-02")
    (result,) = answer["results"]
    assert (result["url"], result["date"]) == ("https://www.v2ex.com/t/7", "2026-01-02")
    assert result["description"] == "ann · 2 replies · 泡茶用八十度"
    asked = web.visits("www.sov2ex.com/*")[0].query
    assert (asked["q"], asked["operator"], asked["gte"]) == ("泡茶", "and", "1767283200")
    assert "SOV2EX, a third party" in warned(answer)
    assert "takes 100 characters" in warned(advent.web("泡茶" * 51, engines=["v2ex"]))


@pytest.mark.parametrize(
    ("answer", "code"),
    [({"timed_out": True, "hits": []}, "timeout"), (Reply("", 429), "rate_limited")],
)
def test_a_failed_search_is_no_empty_one(web, advent, answer, code):
    web.route("www.sov2ex.com/api/search", answer)
    assert advent.web("泡茶", engines=["v2ex"])["partialFailures"][0]["code"] == code
