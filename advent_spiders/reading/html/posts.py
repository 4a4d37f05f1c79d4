"""A thread or an article, put together from its parts. Runs in worker processes."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from advent_spiders.reading.document import Document
from advent_spiders.reading.markdown.fences import fence_spans
from advent_spiders.reading.markdown.links import plain, resolve_links, strip_links
from advent_spiders.reading.markdown.outline import heading_anchors, headings

MARKDOWN = "text/markdown"
_FENCE = re.compile(r"`{3,}|~{3,}")


@dataclass(frozen=True)
class Post:
    """One part of the text. With a heading, its own headings move below that."""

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


def facts(*parts: object) -> str:
    """The parts that are not empty, on one line."""
    return " · ".join(" ".join(str(part).split()) for part in parts if part)


def counted(number: object, noun: str) -> str:
    """`3 likes`, or "" for none."""
    return f"{number} {noun}{'' if number == 1 else 's'}" if number else ""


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
            text = f"{heading}\n\n{_demoted(text, post.level)}".rstrip()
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
    text = _closed(body.replace("\r\n", "\n").rstrip().lstrip("\n"))
    return resolve_links(text, base_url) if include_links else strip_links(text)


def _closed(text: str) -> str:
    """A fence that one post leaves open would swallow the posts after it."""
    spans = fence_spans(f"{text}\n")
    if spans and spans[-1][1] > len(text) and (fence := _FENCE.search(text, spans[-1][0])):
        return f"{text}\n{fence[0]}"
    return text


def _demoted(text: str, level: int) -> str:
    marked = [heading for heading in headings(text) if text.startswith("#", heading.start)]
    steps = level + 1 - min((heading.level for heading in marked), default=7)
    if steps <= 0:
        return text
    parts: list[str] = []
    position = 0
    for heading in marked:
        parts += (text[position : heading.start], "#" * min(steps, 6 - heading.level))
        position = heading.start
    return "".join(parts) + text[position:]
