"""Reddit's JSON, which the archive shares, as a thread."""

from __future__ import annotations

from typing import Any
from urllib.parse import urljoin

from advent_spiders.reading.html.posts import counted, facts
from advent_spiders.services.dates import day_at
from advent_spiders.services.reddit import SITE, counts
from advent_spiders.sites._thread import Comment, More, Thread

Item = dict[str, Any]


def about(post: Item) -> str:
    return counts(post["subreddit"], post.get("score"), post.get("num_comments"))


def day(post: Item) -> str:
    return post.get("day") or day_at(post.get("created_utc"))


def opened(post: Item) -> Thread:
    text = post.get("html") or post.get("selftext") or ""
    opening = Comment(post["id"], post["author"] or "[deleted]", day(post), text)
    opening.markdown = "html" not in post
    link = urljoin(SITE, post.get("url") or "")
    is_own = link == SITE or f"/comments/{post['id']}" in link
    notice = post.get("notice") or (post.get("removed_by_category") and "deleted or removed")
    line = facts(about(post), post.get("link_flair_text"), notice, not is_own and link)
    return Thread(post["title"], opening, line, total=post.get("num_comments") or 0)


def grow(thread: Thread, things: list[Item]) -> None:
    """Add a tree of comments, and the stubs that stand for more of them."""
    waiting = list(things)
    for thing in waiting:
        item = thing["data"]
        if thing["kind"] == "more":
            # A stub without ids continues on its parent's own page.
            parent = item.get("parent_id", "")
            keys = item["children"] or [""] * parent.startswith("t1_")
            thread.more += (More("", key, parent) for key in keys)
            continue
        waiting += item["replies"]["data"]["children"] if item.get("replies") else ()
        score = not item.get("score_hidden") and counted(item.get("score"), "point")
        note = facts(item.get("distinguished"), score)
        key, author = f"t1_{item['id']}", item["author"] or "[deleted]"
        thread.add([Comment(key, author, day(item), item["body"], item["parent_id"], note, True)])
