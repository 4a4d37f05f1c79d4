"""GitHub's folders, releases, commits and diffs."""

import base64
from hashlib import sha256

import pytest

from tests.sites.recorded import warned
from tests.sites.test_github import API, PULL, SITE, TOKEN
from tests.support.web import Reply


def tree(*paths, **more):
    kinds = {True: "tree", False: "blob"}
    return {"tree": [{"path": p.rstrip("/"), "type": kinds[p[-1] == "/"]} for p in paths]} | more


def changed(name, **more):
    sizes = {"additions": 1, "deletions": 1, "changes": 2}
    return {"filename": name, "status": "modified", "patch": "@@\n-a\n+```"} | sizes | more


def commit(sha, **more):
    written = {"name": "Ann", "date": "2026-01-02T10:00:00Z"}
    stated = {"author": written, "message": "Seal the lid\n\nIt # leaks."}
    stats = {"additions": 2, "deletions": 2}
    return {"sha": sha, "commit": stated, "author": None, "parents": [], "stats": stats} | more


def release(tag, **more):
    stated = {"tag_name": tag, "name": tag, "published_at": "2026-01-02T10:00:00Z"}
    assets = [{"browser_download_url": f"{SITE}/releases/download/{tag}/a.zip", "size": 1200}]
    return stated | {"body": "# New\r\nA lid.", "assets": assets, "html_url": SITE} | more


def then(path):
    return {"Link": f'<https://{API}{path}>; rel="next"'}


def test_a_folder_on_a_branch_with_a_slash(web, advent):
    paths = "a.py", "docs/", "docs/__init__.py", "docs/api/", "docs/api/pot.md", "docs2/", "docs2/x"
    web.route(f"{API}/git/trees/fix/lid", tree(*paths))
    readme = {
        "content": base64.b64encode(b"Title\n# not one").decode(),
        "html_url": f"{SITE}/README",
    }
    web.route(f"{API}/readme/docs", readme)
    page = advent.get_page(f"{SITE}/tree/fix/lid/docs")
    assert page["content"] == (
        "# tea/pot: fix/lid/docs\n\n```\n__init__.py\napi/\n```\n\n"
        f"A file is at {SITE}/blob/fix/lid/docs/PATH\n\n"
        "## README\n\n```\nTitle\n# not one\n```\n\n## api/\n\n```\npot.md\n```"
    )
    assert web.seen[-1].query == {"ref": "fix/lid"}
    assert advent.get_page(f"{SITE}/tree/fix/lid/docs#api")["content"].startswith("## api/")
    assert advent.get_page(f"{SITE}/tree/fix/lid/nothing")["code"] == "not_found"


def test_a_tree_too_large_to_list(web, advent):
    web.route(f"{API}/git/trees/main", tree("a.py", truncated=True))
    web.route(f"{API}/git/trees/main:docs", tree("use.md"))
    assert "only a part" in warned(advent.get_page(f"{SITE}/tree/main"))
    page = advent.get_page(f"{SITE}/tree/main/docs")
    assert "\nuse.md\n" in page["content"] and not warned(page)


def test_releases(web, advent):
    listed = [release("v2", prerelease=True, name="Lids"), release("v1", assets=[])]
    web.route(f"{API}/releases", Reply(listed, headers=then("/releases?page=2")))
    page = advent.get_page(f"{SITE}/releases")
    assert page["content"] == (
        "# tea/pot: releases\n\n## v2 · Lids · 2026-01-02 · pre-release\n\n### New\nA lid.\n\n"
        f"1 asset: {SITE}\n\n## v1 · 2026-01-02\n\n### New\nA lid."
    )
    web.route(f"{API}/releases", [])
    assert "no more releases" in advent.get_page(page["nextUrl"])["content"]
    assert web.seen[-1].query["page"] == "2"


@pytest.mark.parametrize(("path", "asked"), [("latest", "latest"), ("tag/a/v1", "tags/a/v1")])
def test_one_release_has_its_assets(web, advent, path, asked):
    web.route(f"{API}/releases/{asked}", release("v1"))
    page = advent.get_page(f"{SITE}/releases/{path}")
    assert (page["title"], page["date"]) == ("tea/pot v1", "2026-01-02")
    assert page["content"].endswith(f"- {SITE}/releases/download/v1/a.zip · 1,200 bytes")


def test_a_commit_with_every_page_of_files(web, advent):
    first = Reply(
        commit("abcdef1", files=[changed("a.py")]), headers=then("/commits/abcdef1?page=2")
    )
    second = commit("abcdef1", files=[changed("b.py", status="renamed", previous_filename="c.py")])
    web.route(f"{API}/commits/abcdef1", lambda visit: second if visit.query else first)
    page = advent.get_page(f"{SITE}/commit/abcdef1")
    assert (page["title"], page["author"], page["date"]) == ("Seal the lid", "Ann", "2026-01-02")
    assert "It # leaks.\n```\n\n## 2 files\n\n```\na.py · modified · +1 −1\n" in page["content"]
    part = advent.get_page(f"{SITE}/pull/5/commits/abcdef1#diff-{sha256(b'b.py').hexdigest()}R2")
    assert part["content"] == "## b.py · renamed from c.py · +1 −1\n\n````diff\n@@\n-a\n+```\n````"
    web.route(f"{API}/commits/*", Reply({"message": "No commit found for SHA"}, 422))
    assert advent.get_page(f"{SITE}/commit/1234567")["code"] == "not_found"


def test_a_comparison_says_what_it_lacks(web, advent):
    found = {"status": "ahead", "ahead_by": 260, "behind_by": 0, "total_commits": 260}
    files = [changed(f"{n}.py") for n in range(299)] + [changed("big.json", patch=None)]
    web.route(f"{API}/compare/v1...bo:fix/lid", found | {"commits": [commit("a")], "files": files})
    page = advent.get_page(f"{SITE}/compare/v1...bo:fix/lid")
    assert "260 ahead, 0 behind\n\n## 1 commit\n\n- a · 2026-01-02 · Ann · Seal" in page["content"]
    for told in ("259 of 260 commits", "first 300 files", "1 of 300 diffs", "fix/lid.diff"):
        assert told in warned(page)


def test_a_pull_requests_files_and_commits(web, advent):
    web.route(f"{API}/pulls/5", PULL | {"changed_files": 3, "commits": 1, "comments": 0})
    web.route(f"{API}/pulls/5/files", [changed("a.py"), changed("a.png", patch=None, changes=0)])
    web.route(f"{API}/pulls/5/commits", [commit("abc")])
    assert f"diff: {SITE}/pull/5/files" in advent.get_page(f"{SITE}/pull/5")["content"]
    page = advent.get_page(f"{SITE}/pull/5/files")
    assert page["warnings"] == [f"1 of 3 files are missing. All are in {SITE}/pull/5.diff."]
    outline = advent.get_page(page["refid"], format="outline")
    assert "a.py · modified" in str(outline) and "a.png · modified" in str(outline)
    assert advent.get_page(f"{SITE}/pull/5/commits")["content"].endswith("Ann · Seal the lid")


@pytest.mark.parametrize("path", ["tree/main", "releases", "commit/abcdef1", "compare/a...b"])
def test_a_spent_allowance_and_a_changed_reply(web, advent, path):
    web.route("github.com/*", Reply("", 500))
    web.route(f"{API}/*", Reply({}, 403, headers={"x-ratelimit-remaining": "0"}))
    assert advent.get_page(f"{SITE}/{path}")["code"] == "rate_limited"
    web.route(f"{API}/*", {"other": 1})
    assert advent.get_page(f"{SITE}/{path}")["code"] == "layout_changed"


def test_a_private_commit_stays_out_of_library_search(web, start):
    web.route(API, {"private": True})
    web.route(f"{API}/commits/abcdef1", commit("abcdef1", files=[]))
    advent = start(GITHUB_TOKEN=TOKEN)
    assert advent.get_page(f"{SITE}/commit/abcdef1")["title"] == "Seal the lid"
    assert advent.web("seal the lid", engines=["library"])["results"] == []
