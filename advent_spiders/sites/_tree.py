"""A known site's page, cut by selectors. Runs in worker processes."""

from __future__ import annotations

from functools import cache

from lxml import etree
from lxml.cssselect import CSSSelector
from w3lib.encoding import html_to_unicode

from advent_spiders.reading.document import Document
from advent_spiders.reading.html import metadata
from advent_spiders.reading.html.embeds import assemble
from advent_spiders.reading.html.formulas import mark_formulas
from advent_spiders.reading.html.parsing import parse
from advent_spiders.reading.html.pictures import mark_pictures
from advent_spiders.reading.html.to_markdown import Writer
from advent_spiders.reading.html.tree import Element, empty_all, text_of
from advent_spiders.reading.html.visibility import remove_unseen
from advent_spiders.reading.markdown.links import absolute, affordable_base

_selector = cache(CSSSelector)


def select(element: Element, css: str) -> list[Element]:
    return list(_selector(css)(element))


def first(element: Element, css: str) -> Element | None:
    return next(iter(select(element, css)), None)


def text_at(element: Element, css: str) -> str:
    return next(filter(None, map(text_of, select(element, css))), "")


def value_at(element: Element, css: str, attribute: str) -> str:
    return next(filter(None, (found.get(attribute) for found in select(element, css))), "")


def markup(element: Element | None) -> str:
    if element is None:
        return ""
    return etree.tostring(element, method="html", encoding="unicode", with_tail=False)


class Tree:
    """A parsed page, and the document that its metadata describes."""

    def __init__(self, body: bytes, content_type: str, url: str) -> None:
        self.html = html_to_unicode(content_type, body)[1]
        self.root = parse(self.html)
        base_url = absolute(url, value_at(self.root, "head > base", "href")) or url
        self.base_url = affordable_base(base_url, self.html)
        self.document = Document("", "text/html")
        meta, stated = metadata.metas(self.root), metadata.linked_data(self.root)
        titles = metadata.stated_titles(self.root, meta)
        metadata.describe(self.document, meta, stated, titles, None)

    def write(self, content: Element, title: str, include_links: bool, drop: str = "") -> Document:
        """The document with `title` and all of `content`, less what `drop` selects."""
        if drop:
            empty_all(select(content, drop))
        assemble(content, self.html)
        mark_formulas(content, self.html)
        remove_unseen(content, whole_page=False)
        mark_pictures(content)
        heading = etree.Element("h1")
        heading.text = title
        writer = Writer(self.base_url, include_links)
        document = self.document
        document.title = title or document.title
        document.text, document.anchors = writer.write([heading, content]), writer.anchors
        document.anchor_ends = writer.anchor_ends
        return document
