"""GitHub's files, commits, diffs and releases as parts of a text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256

from advent_spiders.reading.html.posts import Post, as_html, as_list, counted, facts
from advent_spiders.reading.markdown.fences import fenced
from advent_spiders.sites._github_text import Item


def verbatim(lines: Iterable[str], heading: str = "", *ids: str) -> Post:
    """Fenced, so that a name such as `__init__.py` stays as it is."""
    text = "\n".join(lines)
    return Post(text and fenced(text, ""), heading, ids, markdown=True)


def folders(entries: list[Item]) -> dict[str, list[str]]:
    """The names in each folder of a tree."""
    found = defaultdict(list)
    for entry in entries:
        folder, _, name = entry["path"].rpartition("/")
        found[folder].append(name + {"tree": "/", "commit": " (submodule)"}.get(entry["type"], ""))
    return found


def author(commit: Item) -> str:
    return str((commit.get("author") or {}).get("login") or commit["commit"]["author"]["name"])


def day(commit: Item) -> str:
    return str(commit["commit"]["author"]["date"][:10])


def subject(commit: Item) -> str:
    return str(commit["commit"]["message"].partition("\n")[0])


def log(commits: list[Item]) -> Post:
    lines = (facts(one["sha"][:10], day(one), author(one), subject(one)) for one in commits)
    return Post(as_list(lines), counted(len(commits), "commit"), ("commits",))


def _change(file: Item) -> str:
    status = file["status"]
    if before := file.get("previous_filename"):
        status += f" from {before}"
    return facts(file["filename"], status, f"+{file['additions']} −{file['deletions']}")


def diff(files: list[Item], fragment: str) -> list[Post]:
    """A list of the files, and a section for each."""
    posts = [verbatim(map(_change, files), counted(len(files), "file"), "files")]
    for file in files:
        # The site's own fragment, which may go on to name a line.
        key = f"diff-{sha256(file['filename'].encode('utf-8', 'ignore')).hexdigest()}"
        ids = (key, file["filename"], *[fragment] * fragment.startswith(key))
        text = fenced(file["patch"], "diff") if file.get("patch") else ""
        if not text and file["status"] != "renamed":
            text = "No diff: the file is binary, empty or too large."
        posts.append(Post(text, _change(file), ids, markdown=True))
    return posts if len(files) > 1 else posts[1:]


def release(item: Item, *, with_assets: bool) -> list[Post]:
    tag, assets = item["tag_name"], item.get("assets") or ()
    heading = facts(
        tag,
        item.get("name") != tag and item.get("name"),
        (item.get("published_at") or "")[:10],
        item.get("draft") and "draft",
        item.get("prerelease") and "pre-release",
    )
    posts = [Post(item.get("body") or "", heading, (tag,), markdown=True)]
    if assets and with_assets:
        lines = (facts(one["browser_download_url"], f"{one['size']:,} bytes") for one in assets)
        posts.append(Post(as_list(lines), "Assets", ("assets",)))
    elif assets:
        posts.append(Post(as_html(f"{counted(len(assets), 'asset')}: {item['html_url']}")))
    return posts
