import base64

import pytest

from tests.sites.recorded import assert_expected, reply, serve, warned, whole
from tests.support.web import Reply

API = "api.github.com/repos/tea/pot"
SITE = "https://github.com/tea/pot"
TOKEN = "ghp_0123456789abcdef"


def said(key, body, day=1, **more):
    stamp = f"2026-01-{day:02}T10:00:00Z"
    return {"id": key, "body": body, "user": {"login": f"u{key}"}, "created_at": stamp} | more


ISSUE = said(1, "It leaks.", number=5, title="Leak", state="open", labels=[{"name": "bug"}])
PULL = ISSUE | {"head": {"label": "u1:fix"}, "base": {"ref": "main"}, "state": "closed"}
PULL |= {"merged_at": "2026-01-09", "closed_at": "2026-01-09"}


def paged(second, following=f"https://{API}/issues/5/comments?page=2"):
    first = Reply(
        [said(2, "# Log\r\n```\r\nopen", 2)], headers={"Link": f'<{following}>; rel="next"'}
    )
    return lambda visit: second if "page" in visit.query else first


def test_an_issue_with_every_page_of_comments(web, advent):
    web.route(f"{API}/issues/5", ISSUE)
    web.route(f"{API}/issues/5/comments", paged([said(3, "See [this](/x).", 3, user=None)]))
    page = advent.get_page(f"{SITE}/issues/5")
    assert page["content"] == (
        "# Leak\n\nIssue #5 · open · labels: bug\n\n## u1 · 2026-01-01\n\nIt leaks.\n\n"
        "## u2 · 2026-01-02\n\n### Log\n```\nopen\n```\n\n## ghost · 2026-01-03\n\nSee this."
    )
    assert (page["via"], page["author"], page["date"]) == ("github-api", "u1", "2026-01-01")
    assert web.seen[1].query == {"per_page": "100"}
    assert not any("Authorization" in visit.headers for visit in web.seen)
    comment = advent.get_page(f"{SITE}/issues/5#issuecomment-3", includeLinks=True)
    assert comment["content"] == "## ghost · 2026-01-03\n\nSee [this](https://github.com/x)."


@pytest.mark.parametrize("kind", ["pull", "issues"])
def test_a_pull_request_in_order_of_time(web, advent, kind):
    web.route(f"{API}/issues/5", ISSUE | {"pull_request": {}})
    web.route(f"{API}/pulls/5", PULL)
    web.route(f"{API}/issues/5/comments", [said(2, "Thanks.", 4)])
    web.route(
        f"{API}/pulls/5/reviews",
        [said(3, "", 2, state="COMMENTED"), said(4, "", 6, state="APPROVED")],
    )
    remark = said(5, "Why?", 2, path="a.py", line=7, diff_hunk="@@\n+seal()")
    web.route(f"{API}/pulls/5/comments", [said(6, "Because.", 5, in_reply_to_id=5), remark])
    content = advent.get_page(f"{SITE}/{kind}/5")["content"]
    assert "Pull request #5 · merged 2026-01-09 · labels: bug · u1:fix into main" in content
    assert content.endswith(
        "## u5 · 2026-01-02 · on a.py:7\n\n```diff\n@@\n+seal()\n```\n\nWhy?\n\n"
        "### u6 · 2026-01-05\n\nBecause.\n\n## u2 · 2026-01-04\n\nThanks.\n\n"
        "## u4 · 2026-01-06 · approved"
    )
    assert "u3" not in content


def test_a_lost_page_of_comments_is_told(web, advent):
    web.route(f"{API}/issues/5", ISSUE)
    web.route(
        f"{API}/issues/5/comments", paged(Reply({}, 403, headers={"x-ratelimit-remaining": "0"}))
    )
    page = advent.get_page(f"{SITE}/issues/5")
    assert "## u2" in page["content"]
    assert "Some comments are missing" in warned(page)
    assert "GITHUB_TOKEN" in warned(page)
    web.route(f"{API}/issues/5", ISSUE | {"comments": 9})
    assert "8 of 9 comments are missing" in warned(
        advent.get_page(f"{SITE}/issues/5", useCache=False)
    )


def test_the_token_goes_to_github_alone(web, start):
    web.route(f"{API}/issues/5", ISSUE)
    web.route(f"{API}/issues/5/comments", paged([], "https://other.example/?page=2"))
    page = start(GITHUB_TOKEN=TOKEN).get_page(f"{SITE}/issues/5")
    assert {(v.host, v.headers["Authorization"]) for v in web.seen} == {
        ("api.github.com", f"Bearer {TOKEN}")
    }
    assert "Some comments are missing" in warned(page)


def test_a_refused_token_is_set_aside(web, start):
    quiet = ISSUE | {"comments": 0}
    web.route(
        f"{API}/*", lambda visit: Reply({}, 401) if "Authorization" in visit.headers else quiet
    )
    page = start(GITHUB_TOKEN=TOKEN).get_page(f"{SITE}/issues/5")
    assert "It leaks." in page["content"]
    assert "refused GITHUB_TOKEN" in warned(page)
    assert len(web.seen) == 2


def test_a_renamed_repository(web, start):
    web.route(
        f"{API}/issues/5", Reply.redirect("https://api.github.com/repositories/9/issues/5", 301)
    )
    web.route("api.github.com/repositories/9/issues/5", ISSUE | {"comments": 0})
    assert start(GITHUB_TOKEN=TOKEN).get_page(f"{SITE}/issues/5")["title"] == "Leak"


def test_an_issue_that_has_become_a_discussion_is_left_to_the_page(web, advent):
    web.route(f"{API}/*", Reply({"message": "Gone"}, 410))
    web.route("github.com/*", "<p>Now a discussion.</p>")
    assert advent.get_page(f"{SITE}/issues/5")["content"] == "Now a discussion."


def test_a_missing_issue_names_the_token(web, advent):
    web.route(f"{API}/*", Reply({"message": "Not Found"}, 404))
    page = advent.get_page(f"{SITE}/issues/5")
    assert page["code"] == "not_found"
    assert "GITHUB_TOKEN" in page["hint"]


@pytest.mark.parametrize("name", ["a.py", "index.html", "data.csv", "package.json"])
def test_a_file_is_its_source(web, advent, name):
    source = "<!doctype html>\n    x = [a](b)\n\n{1,  2}\n"
    raw = f"raw.githubusercontent.com/tea/pot/fix/lid/{name}"
    web.route(raw, Reply(source, content_type="text/plain; charset=utf-8"))
    assert advent.get_page(f"{SITE}/blob/fix/lid/{name}")["content"] == source
    assert advent.get_page(f"{SITE}/blob/fix/lid/{name}#L2")["content"].startswith("    x = ")
    assert advent.get_page(f"{SITE}/blob/fix/lid/{name}#L2-L4")["content"].startswith("    x = ")


def test_a_private_file_takes_the_token(web, start):
    private = Reply("secret = 1", content_type="text/plain")
    web.route(
        "raw.*", lambda visit: private if "Authorization" in visit.headers else Reply("", 404)
    )
    assert start(GITHUB_TOKEN=TOKEN).get_page(f"{SITE}/blob/main/a.py")["content"] == "secret = 1"


@pytest.mark.parametrize("path", ["", ".git"])
def test_a_repository_has_its_readme_with_or_without_its_files(web, advent, path):
    content = base64.encodebytes("# 茶壶\n\nSee the [guide](docs/use.md).".encode()).decode()
    web.route(f"{API}/readme", {"content": content, "html_url": f"{SITE}/blob/main/README.md"})
    page = advent.get_page(SITE + path, includeLinks=True)
    assert page["content"] == f"# 茶壶\n\nSee the [guide]({SITE}/blob/main/docs/use.md)."
    web.route(f"{API}/git/trees/HEAD", {"tree": [{"path": "docs", "type": "tree"}]})
    content = advent.get_page(SITE + path, useCache=False)["content"]
    assert content.startswith("# tea/pot\n\n```\ndocs/") and f"{SITE}/tree/HEAD" in content
    assert content.endswith("## README\n\n### 茶壶\n\nSee the guide.")


@pytest.mark.parametrize("path", ["", "/blob/main/docs"])
def test_a_folder_is_left_to_the_page(web, advent, path):
    web.route("github.com/*", "<p>A list of files.</p>")
    assert advent.get_page(SITE + path)["content"] == "A list of files."


def test_a_recorded_issue(web, advent):
    names = [
        "github/issue-1136.json",
        "github/issue-1136-comments-page1.json",
        "github/issue-1136-comments-page2.json",
        "github/issue-1136-comments-page3.json",
    ]
    serve(web, names[0])
    pages = list(map(reply, names))
    web.route("api.github.com/*/comments", lambda visit: pages[int(visit.query.get("page", 1))])
    page = whole(advent, "https://github.com/PyGithub/PyGithub/issues/1136")
    assert_expected(page, *names)
    assert page["content"].count("\n## ") == 8


@pytest.mark.parametrize(
    ("number", "names"),
    [
        (31, ["pull-31", "pull-31-review-comments", "pull-31-issue-comments"]),
        (538, ["pull-538", "pull-538-reviews"]),
    ],
)
def test_recorded_pull_requests(web, advent, number, names):
    files = [f"github/{name}.json" for name in names]
    web.route("api.github.com/*", [])
    for file in files:
        serve(web, file)
    assert_expected(whole(advent, f"https://github.com/PyGithub/PyGithub/pull/{number}"), *files)


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("github/rate-limit-primary.json", "rate limit"),
        ("github/rate-limit-secondary.json", "rate limit"),
        ("github/bad-credentials.json", "Bad credentials"),
    ],
)
def test_recorded_refusals_fall_back_with_the_reason(web, advent, name, told):
    web.route(f"{API}/*", reply(name))
    web.route("github.com/*", "<p>The first post only.</p>")
    page = advent.get_page(f"{SITE}/issues/5")
    assert page["content"] == "The first post only."
    assert told in warned(page)


def test_a_recorded_missing_repository(web, advent):
    web.route(f"{API}/*", reply("github/not-found.json"))
    assert advent.get_page(f"{SITE}/issues/5")["code"] == "not_found"


@pytest.mark.parametrize("private", [False, True])
def test_a_private_repository_stays_out_of_library_search(web, start, private):
    web.route(API, {"private": private})
    web.route(f"{API}/issues/5", ISSUE | {"comments": 0})
    advent = start(GITHUB_TOKEN=TOKEN)
    assert advent.get_page(f"{SITE}/issues/5")["title"] == "Leak"
    assert len(advent.web("leaks", engines=["library"])["results"]) == (0 if private else 1)
