"""Reddit's pages and their fragments. Runs in worker processes."""

from __future__ import annotations

from typing import Any
from uuid import uuid4

from advent_spiders.reading.html.posts import counted, facts
from advent_spiders.reading.html.tree import Element
from advent_spiders.sites._thread import Comment, More, Thread, nested
from advent_spiders.sites._tree import Tree, first, markup, select, text_at, value_at

Item = dict[str, Any]


def read(
    body: bytes, content_type: str, url: str, include_links: bool
) -> tuple[list[Item], Thread]:
    """Its posts, with the names that they have in the API; and its comments."""
    root = Tree(body, content_type, url).root
    rows = select(root, "shreddit-comment")
    for row in rows:
        if row.get("thingid") == "t1_deleted":
            row.set("thingid", uuid4().hex)
    thread = Thread()
    thread.add(nested((int(row.get("depth") or 0), _comment(row)) for row in rows))
    thread.more = [
        More(form.attrib["src"], value_at(form, "input[name=cursor]", "value"), _around(form))
        for form in select(root, "faceplate-partial[src^='/svc/shreddit/more-comments/']")
    ]
    # Past some depth there is only a link, to the page of the last comment.
    with_form = {more.parent for more in thread.more}
    for link in select(root, "a[slot=more-comments-permalink][href^='/']"):
        if _around(link) not in with_form and select(link, "faceplate-number"):
            thread.more.append(More(link.attrib["href"].partition("?")[0], parent=_around(link)))
    return list(map(_post, select(root, "shreddit-post"))), thread


def _around(element: Element) -> str:
    return next((one.get("thingid", "") for one in element.iterancestors("shreddit-comment")), "")


def _comment(row: Element) -> Comment:
    key, author = row.attrib["thingid"], row.get("author") or "[deleted]"
    # A reply's text lies inside this element too.
    texts = select(row, "[slot=comment], [id$=-comment-rtjson-content]")
    text = next((one for one in texts if _around(one) == key), None)
    note = facts(
        "is-mod-distinguished" in row.attrib and "moderator",
        counted(int(row.get("score") or 0), "point"),
        text is None and "deleted or removed",
    )
    parent = _around(row) or row.get("parentid", "")
    return Comment(key, author, row.get("created", "")[:10], markup(text), parent, note)


def _post(post: Element) -> Item:
    return {
        "id": post.attrib["id"].removeprefix("t3_"),
        "title": post.attrib["post-title"],
        "author": post.get("author"),
        "day": post.get("created-timestamp", "")[:10],
        "subreddit": post.get("subreddit-name") or post.get("subreddit-prefixed-name", "")[2:],
        "score": int(post.get("score") or 0),
        "num_comments": int(post.get("comment-count") or 0),
        "permalink": post.get("permalink"),
        "url": post.get("content-href"),
        "html": markup(first(post, "[id$=-post-rtjson-content]")),
        "notice": text_at(post, "[slot=post-removed-banner]"),
    }
