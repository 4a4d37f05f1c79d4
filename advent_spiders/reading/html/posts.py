"""A thread or an article, put together from its parts. Runs in worker processes."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from advent_spiders.reading.document import Document
from advent_spiders.reading.markdown.fences import closed, without_comments
from advent_spiders.reading.markdown.links import plain, resolve_links, strip_links
from advent_spiders.reading.markdown.outline import demoted, heading_anchors

MARKDOWN = "text/markdown"


@dataclass(frozen=True)
class Post:
    """One part of the text. Its own headings move below its heading, or at level 1 the title."""

    body: str
    heading: str = ""
    ids: tuple[str, ...] = ()
    """Fragments that lead here."""
    level: int = 2
    markdown: bool = False
    """The body is Markdown already, not HTML."""
    base_url: str = ""
    """Where its relative links start, if not at the page."""


def as_html(text: str) -> str:
    """Plain text as a paragraph that keeps its lines."""
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>"


def as_list(lines: Iterable[str]) -> str:
    """Lines of plain text as a list."""
    return f"<ul>{''.join(f'<li>{html.escape(line)}</li>' for line in lines)}</ul>"


def facts(*parts: object) -> str:
    """The parts that are not empty, on one line."""
    return " · ".join(" ".join(str(part).split()) for part in parts if part)


def counted(number: object, noun: str, plural: str = "") -> str:
    """`3 likes`, or "" for none."""
    return f"{number} {noun if str(number) == '1' else plural or f'{noun}s'}" if number else ""


def compose(
    document: Document, posts: Sequence[Post], base_url: str, include_links: bool
) -> Document:
    """Write the title and `posts` into `document`."""
    document.title = facts(document.title)
    blocks = [f"# {plain(document.title)}"] if document.title else []
    offset = sum(len(block) + 2 for block in blocks)
    for post in posts:
        text = _written(post, post.base_url or base_url, include_links)
        if post.heading:
            heading = f"{'#' * post.level} {plain(facts(post.heading))}"
            text = f"{heading}\n\n{demoted(text, post.level)}".rstrip()
        elif post.level == 1:
            text = demoted(text, 1)
        if text:
            document.anchors |= dict.fromkeys(post.ids, offset)
            blocks.append(text)
            offset += len(text) + 2
    document.text = "\n\n".join(blocks)
    document.anchors = heading_anchors(document.text) | document.anchors
    return document


def _written(post: Post, base_url: str, include_links: bool) -> str:
    # JSON may spell half a surrogate pair, which no reply could encode.
    body = post.body.encode("utf-8", "ignore").decode()
    if not post.markdown:
        from advent_spiders.reading.html.to_markdown import html_to_markdown  # only workers need it

        return html_to_markdown(body, base_url, include_links) if body else ""
    text = closed(without_comments(body.replace("\r\n", "\n")).rstrip().lstrip("\n"))
    return resolve_links(text, base_url) if include_links else strip_links(text)
