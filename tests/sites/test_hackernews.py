import pytest

from tests.sites.recorded import warned
from tests.support.web import Reply

URL = "https://news.ycombinator.com/item?id=1"
PAGE, ALGOLIA = "news.ycombinator.com/item", "hn.algolia.com/api/v1/items/1"
AGE = '<span class="age" title="2026-01-02T10:00:00 1767348000"><a href="item?id=1">now</a></span>'
LINK = '<a href="https://tea.example/long/path" rel="nofollow">https://tea.example/lo...</a>'


def row(key, depth, by, text):
    return f"""<tr class="athing comtr" id="{key}"><td><table><tr>
    <td class="ind" indent="{depth}"></td><td class="default"><span class="comhead">
    {by and f'<a class="hnuser">{by}</a>'} {AGE}</span><div class="comment">
    {f'<div class="commtext c00">{text}</div>' if by else text}
    <div class="reply"><p><a href="reply?id={key}">reply</a></div></div>
    </td></tr></table></td></tr>"""


def item(total, *rows, below="", more=""):
    return f"""<table class="fatitem"><tr class="athing submission" id="1"><td class="title">
    <span class="titleline"><a href="https://tea.example/">Tea</a></span></td></tr>
    <tr><td class="subtext"><span class="score">9 points</span> by <a class="hnuser">ann</a> {AGE}
    | <a href="item?id=1">{total}&nbsp;comments</a></td></tr><tr><td>{below}</td></tr></table>
    <table class="comment-tree">{"".join(rows)}</table>
    {more and f'<a class="morelink" href="{more}">More</a>'}"""


def node(key, parent, by, text, *children):
    stated = {"id": key, "parent_id": parent, "author": by, "text": text, "title": None}
    return stated | {"created_at": "2026-01-02T10:00:00.000Z", "children": list(children)}


STORY = node(
    1, None, "ann", None, node(2, 1, "bo", "Hot?", node(4, 2, "ann", LINK)), node(3, 1, "cy", "No.")
)
STORY |= {"title": "Tea", "points": 9, "url": "https://tea.example/"}
TEXT = (
    "# Tea\n\n9 points · https://tea.example/\n\n## #1 bo · 2026-01-02\n\nHot?\n\n"
    "### #2 ann · OP · 2026-01-02 · reply to #1 bo\n\nhttps://tea.example/long/path\n\n"
    "## #3 cy · 2026-01-02\n\nNo."
)


def test_a_thread_over_two_pages(web, advent):
    first = item(3, row(2, 0, "bo", "Hot?"), row(4, 1, "ann", LINK), more="item?id=1&amp;p=2")
    web.route(PAGE, lambda visit: item(3, row(3, 0, "cy", "No.")) if "p" in visit.query else first)
    page = advent.get_page(URL)
    assert page["content"] == TEXT
    assert (page["via"], page["author"], page["date"]) == ("hn-page", "ann", "2026-01-02")
    assert not warned(page) and not web.visits(ALGOLIA)
    assert advent.get_page(f"{URL}#3")["content"] == "## #3 cy · 2026-01-02\n\nNo."


def test_a_cut_thread_says_where_it_goes_on(web, advent):
    first = item(9, row(2, 0, "", "[flagged]"), row(3, 1, "cy", "No."), more="item?id=1&amp;p=2")
    web.route(PAGE, lambda visit: Reply("Sorry.", 403) if "p" in visit.query else first)
    page = advent.get_page(URL)
    assert "flagged" in page["content"] and "reply to #1" in page["content"]
    assert f"7 of 9 comments are missing. They go on at {URL}&p=2" in warned(page)


def test_a_poll_without_comments(web, advent):
    poll = """<div class="toptext">Which?</div><table><tr class="athing"><td class="comment">Green
    </td></tr><tr><td class="default"><span class="score">3 points</span></td></tr></table>"""
    web.route(PAGE, item(0, below=poll))
    assert advent.get_page(URL)["content"].endswith("Which?\n\n- Green: 3 points")


def test_a_comment_names_its_story(web, advent):
    story = '<span class="onstory"> | on: <a href="item?id=7">Tea</a></span></span>'
    opening = row(1, 0, "bo", "Hot?").replace(" comtr", "").replace("</span><div", f"{story}<div")
    web.route(
        PAGE, f'<table class="fatitem">{opening}</table><table>{row(2, 0, "cy", "No.")}</table>'
    )
    assert advent.get_page(URL)["content"] == (
        "# bo on: Tea\n\nA comment in https://news.ycombinator.com/item?id=7\n\nHot?\n\n"
        "## #1 cy · 2026-01-02\n\nNo."
    )


@pytest.mark.parametrize("failure", [Reply("Sorry.", 403), "<p>New design</p>", item(3)])
def test_algolia_stands_in_and_is_named(web, advent, failure):
    web.route(PAGE, failure)
    web.route(ALGOLIA, STORY)
    page = advent.get_page(URL)
    assert (page["content"], page["via"]) == (TEXT, "hn-algolia")
    assert "Algolia, a third party" in warned(page)


def test_a_personal_address_or_a_login_keeps_algolia_out(web, advent):
    web.route(PAGE, Reply("Sorry.", 403))
    web.route(ALGOLIA, STORY)
    assert advent.get_page(f"{URL}&access_token=9f8e7d6c5b4a39281706")["code"] == "blocked"
    advent.call("set_cookies", domain="news.ycombinator.com", cookies="user=ann&0123456789")
    assert "Algolia was not asked" in advent.get_page(URL)["error"]
    assert not web.visits(ALGOLIA)


def test_a_stalled_page_leaves_algolia_time(web, advent):
    web.route(PAGE, Reply(item(0), delay=30))
    web.route(ALGOLIA, STORY)
    assert advent.get_page(URL, timeout=8)["via"] == "hn-algolia"


def test_no_such_item(web, advent):
    web.route(PAGE, "No such item.")
    assert advent.get_page(URL)["code"] == "not_found"
    assert not web.visits(ALGOLIA)


@pytest.mark.parametrize(("status", "code"), [(403, "blocked"), (429, "rate_limited")])
def test_a_refusal_is_not_hidden_by_algolias_lack(web, advent, status, code):
    web.route(PAGE, Reply("Sorry.", status, headers={"Retry-After": "60"}))
    assert advent.get_page(URL)["code"] == code
