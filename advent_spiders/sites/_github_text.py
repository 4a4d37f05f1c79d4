"""GitHub's issues, comments and reviews as parts of a text."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from advent_spiders.reading.html.posts import Post, as_html, counted, facts
from advent_spiders.reading.markdown.fences import fenced

Item = dict[str, Any]

_HUNK_LINES = 6
_VERDICTS = {"APPROVED": "approved", "CHANGES_REQUESTED": "requested changes"}


def login(item: Item) -> str:
    return str((item.get("user") or {}).get("login") or "ghost")


def moment(item: Item) -> str:
    return str(item.get("created_at") or item.get("submitted_at") or "")


def _post(item: Item, fragment: str, note: str = "", body: str = "", level: int = 2) -> Post:
    role = item.get("author_association")
    heading = facts(
        login(item),
        role in ("OWNER", "MEMBER", "COLLABORATOR") and str(role).lower(),
        moment(item)[:10],
        note,
        counted((item.get("reactions") or {}).get("+1"), "upvote"),
    )
    text = f"{body}\n\n{item.get('body') or ''}"
    return Post(text, heading, (f"{fragment}{item.get('id')}",), level, markdown=True)


def opening(issue: Item, diff: str = "") -> list[Post]:
    """The state of an issue or pull request, and its first post."""
    state = "merged" if issue.get("merged_at") else issue["state"]
    if state != "open":
        state += f" {(issue.get('closed_at') or '')[:10]}"
        if reason := issue.get("state_reason"):
            state += f" as {reason.replace('_', ' ')}"
    labels = ", ".join(label["name"] for label in issue.get("labels") or ())
    parts = [f"Issue #{issue['number']}", state, labels and f"labels: {labels}"]
    if "head" in issue:
        parts[0] = f"{'Draft pull' if issue.get('draft') else 'Pull'} request #{issue['number']}"
        parts.append(
            f"{issue['head']['label'] or issue['head']['ref']} into {issue['base']['ref']}"
        )
        if files := counted(issue.get("changed_files"), "file"):
            parts.append(f"+{issue.get('additions')} −{issue.get('deletions')} in {files}")
            parts.append(diff and f"diff: {diff}")
    return [Post(as_html(facts(*parts))), _post(issue, "issue-")]


def conversation(comments: list[Item], reviews: list[Item], remarks: list[Item]) -> list[Post]:
    """Everything said, in order of time. Replies to a remark on the code stay with it."""
    entries = [(moment(comment), [_post(comment, "issuecomment-")]) for comment in comments]
    for review in reviews:
        verdict = _VERDICTS.get(review.get("state", ""))
        if verdict or review.get("body"):
            note = verdict or ("review, dismissed" if review["state"] == "DISMISSED" else "review")
            entries.append((moment(review), [_post(review, "pullrequestreview-", note)]))
    threads: dict[int, list[Item]] = defaultdict(list)
    for remark in sorted(remarks, key=moment):
        threads[remark.get("in_reply_to_id") or remark["id"]].append(remark)
    for root, *replies in threads.values():
        line = root.get("line") or root.get("original_line")
        place = f"on {root['path']}" + (f":{line}" if line else "")
        # A hunk ends at the line that the remark is about.
        hunk = "\n".join((root.get("diff_hunk") or "").splitlines()[-_HUNK_LINES:])
        posts = [_post(root, "discussion_r", place, hunk and fenced(hunk, "diff"))]
        posts += (_post(reply, "discussion_r", level=3) for reply in replies)
        entries.append((moment(root), posts))
    return [post for _, posts in sorted(entries, key=lambda entry: entry[0]) for post in posts]
