import html
import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.sites.recorded import assert_expected, recorded_json, reply, serve, warned, whole
from tests.support.web import Reply

HEAD = '<meta name="generator" content="Discourse 3.5.0"><p>The first posts only.</p>'
ROOT = "https://tea.example/forum"


def post(number):
    return {
        "id": 1000 + number,
        "post_number": number,
        "username": f"user{number}",
        "created_at": "2026-01-02T10:00:00Z",
        "cooked": f"<p>Post {number}.</p>",
    }


def topic(total, shown):
    posts = {"posts": list(map(post, shown)), "stream": list(range(1001, 1001 + total))}
    return {"title": "Oolong", "slug": "oolong", "created_at": "2026-01-02", "post_stream": posts}


def later_posts(visit):
    keys = parse_qs(urlsplit(visit.url).query)["post_ids[]"]
    return {"post_stream": {"posts": [post(int(key) - 1000) for key in keys]}}


@pytest.mark.parametrize(("place", "shown"), [("", range(1, 21)), ("/70", range(65, 85))])
def test_every_post_of_a_long_topic_in_a_subfolder(web, advent, place, shown):
    web.route("tea.example/forum/t/oolong/*", HEAD)
    web.route(f"tea.example/forum/t/57{place}.json", topic(130, shown))
    web.route("tea.example/forum/t/57/posts.json", later_posts)
    page = whole(advent, f"{ROOT}/t/oolong/57{place}")
    posts = (f"## #{n} user{n} · 2026-01-02\n\nPost {n}." for n in range(1, 131))
    assert page["content"] == "\n\n".join(["# Oolong", *posts])
    assert (page["via"], page["author"], page["date"]) == ("discourse-api", "user1", "2026-01-02")
    assert "warnings" not in page
    assert len(web.visits("*/posts.json")) == 3


@pytest.mark.parametrize("holder", ["attribute", "script"])
def test_a_preloaded_topic_needs_no_second_request(web, advent, holder):
    short = topic(1, [1])
    short["post_stream"]["posts"][0]["cooked"] = '<p>Area <span class="math">r^2 &lt; 1</span></p>'
    data = json.dumps({"topic_57": json.dumps(short)})
    holders = {
        "attribute": f'<div id="data-preloaded" data-preloaded="{html.escape(data)}"></div>',
        "script": f'<script id="data-preloaded" type="application/json">{data}</script>',
    }
    web.route("tea.example/*", HEAD + holders[holder])
    assert advent.get_page(f"{ROOT}/t/57")["content"].endswith("Area $r^2 < 1$")
    assert len(web.seen) == 1


def test_a_forum_s_empty_frame_needs_no_browser(web, advent):
    frame = '<meta name="generator" content="Discourse 3.5.0"><script src="/app.js"></script>'
    web.route("tea.example/forum/t/57", frame)
    web.route("tea.example/forum/t/57.json", topic(1, [1]))
    assert advent.get_page(f"{ROOT}/t/57")["content"].endswith("Post 1.")


def test_lost_posts_are_told_with_where_to_go_on(web, advent):
    web.route("linux.do/t/57.json", topic(30, range(1, 21)))
    web.route("linux.do/t/57/posts.json", Reply({"errors": ["slow down"]}, 429))
    page = advent.get_page("https://linux.do/t/topic/57")
    assert "429" in warned(page)
    assert "10 of 30 posts are missing. nextUrl" in warned(page)
    assert page["nextUrl"] == "https://linux.do/t/oolong/57/21"


def test_later_posts_that_stall_leave_the_first_in_time(web, advent):
    web.route("linux.do/t/57.json", topic(30, range(1, 21)))
    web.route("linux.do/t/57/posts.json", Reply({}, delay=60))
    page = advent.get_page("https://linux.do/t/topic/57", timeout=12)
    assert "Post 20." in page["content"]
    assert "time ran out" in warned(page)


def test_a_members_topic_needs_a_login(web, advent):
    web.route("linux.do/t/57.json", Reply({"error_type": "not_logged_in"}, 403))
    assert advent.get_page("https://linux.do/t/topic/57")["code"] == "login_required"


def test_a_list_gives_addresses(web, advent):
    topics = [{"id": 57, "slug": "oolong", "title": "<b> & tea", "posts_count": 2}]
    web.route("tea.example/forum/c/tea/5", HEAD)
    listing = {"topics": topics, "more_topics_url": "/forum/c/tea/5?page=2"}
    web.route("tea.example/forum/c/tea/5.json", {"topic_list": listing})
    page = advent.get_page(f"{ROOT}/c/tea/5?page=1")
    assert page["content"].endswith(f"- \\<b> & tea · 2 posts · {ROOT}/t/oolong/57")
    assert page["nextUrl"] == f"{ROOT}/c/tea/5?page=2"
    assert web.seen[1].query == {"page": "1"}


@pytest.mark.parametrize("path", ["/about", "/t/oolong/57"])
def test_the_page_is_read_where_the_api_has_nothing(web, advent, path):
    web.route(f"tea.example/forum{path}", HEAD)
    assert "The first posts only." in advent.get_page(ROOT + path)["content"]
    assert len(web.visits(f"tea.example/forum{path}")) == 1


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("discourse/topic-2013.json", "/t/57"),
        ("discourse/topic-2026.json", "/t/138416"),
        ("discourse/latest-2013.json", "/latest"),
    ],
)
def test_recorded_json(web, advent, name, path):
    web.route(f"tea.example{path}", HEAD)
    web.route(f"tea.example{path}.json", reply(name))
    assert_expected(whole(advent, f"https://tea.example{path}"), name)


def test_a_recorded_long_topic(web, advent):
    name = "discourse/topic-20-of-22-posts.json"
    long = recorded_json(name)
    # The recording's list of ids was renumbered, but its posts were not.
    long["post_stream"]["stream"] = [one["id"] for one in long["post_stream"]["posts"]] + [
        1031,
        1032,
    ]
    web.route("linux.do/t/1148.json", long)
    web.route("linux.do/t/1148/posts.json", later_posts)
    page = whole(advent, "https://linux.do/t/1148")
    assert_expected(page, name)
    assert page["content"].endswith("Post 32.")


def test_a_recorded_page(web, advent):
    page = whole(advent, serve(web, "discourse/topic-page.html"))
    assert_expected(page, "discourse/topic-page.html")
    assert page["content"].count("\n## #") == 4


@pytest.mark.parametrize(
    ("text", "headers"),
    [("**Posts on this page:** 20", {}), ("Post 1.", {"X-Discourse-Route": "topics/show"})],
)
def test_a_forum_that_answers_in_markdown_gives_every_post(web, advent, text, headers):
    first_page = Reply(f"# Oolong\n\n{text}\n", 200, "text/markdown; charset=utf-8", headers)
    web.route("tea.example/forum/t/oolong/57", first_page)
    web.route("tea.example/forum/t/57.json", topic(60, range(1, 21)))
    web.route("tea.example/forum/t/57/posts.json", later_posts)
    assert whole(advent, f"{ROOT}/t/oolong/57")["content"].count("\n## #") == 60
    web.route("tea.example/forum/t/57.json", Reply({}, 404))
    assert "parts may be missing" in warned(advent.get_page(f"{ROOT}/t/oolong/57", useCache=False))
