"""A discussion, and who answers whom in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from advent_spiders.reading.html.posts import Post, as_html, facts


@dataclass
class Comment:
    key: str
    author: str
    day: str
    body: str
    parent: str = ""
    """The key of the comment that it answers."""
    note: str = ""
    markdown: bool = False
    number: int = 0
    """Its place, where the site numbers comments itself."""


@dataclass
class Thread:
    title: str = ""
    opening: Comment | None = None
    about: str = ""
    """Its score, its link and the like."""
    postscripts: list[Post] = field(default_factory=list)
    comments: dict[str, Comment] = field(default_factory=dict)
    total: int = 0
    """How many comments the site counts."""
    more: list[More] = field(default_factory=list)

    def add(self, comments: Iterable[Comment]) -> None:
        for comment in comments:
            self.comments.setdefault(comment.key, comment)

    def posts(self) -> list[Post]:
        assert self.opening
        opening = Post(self.opening.body, level=1, markdown=self.opening.markdown)
        posts = [Post(as_html(self.about)), opening, *self.postscripts]
        is_numbered = all(comment.number for comment in self.comments.values())
        comments = list(self.comments.values() if is_numbered else self._tree())
        numbers = {one.key: one.number or place for place, one in enumerate(comments, 1)}
        for one in comments:
            parent = self.comments.get(one.parent)
            heading = facts(
                f"#{numbers[one.key]} {one.author}",
                one.author == self.opening.author not in ("", "[deleted]") and "OP",
                one.day,
                parent and f"reply to #{numbers[parent.key]} {parent.author}",
                one.note,
            )
            level = 3 if parent and not is_numbered else 2
            posts.append(Post(one.body, heading, (one.key,), level, one.markdown))
        return posts

    def _tree(self) -> Iterator[Comment]:
        """Each comment, and then its replies."""
        replies = defaultdict(list)
        for comment in reversed(self.comments.values()):
            replies[comment.parent if comment.parent in self.comments else None].append(comment)
        waiting = replies[None]
        while waiting:
            yield (comment := waiting.pop())
            waiting += replies[comment.key]


@dataclass(frozen=True)
class More:
    """Where further comments are."""

    url: str
    cursor: str = ""
    parent: str = ""


def nested(rows: Iterable[tuple[int, Comment]]) -> list[Comment]:
    """Comments in the order of a page, each given the parent that its depth shows."""
    last: dict[int, str] = {}
    comments = []
    for depth, comment in rows:
        comment.parent = comment.parent or last.get(depth - 1, "")
        last[depth] = comment.key
        comments.append(comment)
    return comments
