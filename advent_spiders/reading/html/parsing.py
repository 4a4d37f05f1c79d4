"""HTML to the tree that a browser builds, with each element's look noted on it."""

from __future__ import annotations

import re
from itertools import islice

from lxml import etree

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.html.tree import LOOK, Element, flatten_deep

MAX_TAGS = 1_000_000
_SHADOW, _MOST_SHADOWS = {"shadowrootmode", "shadowroot"}, 200
# Bare names are wanted. The serializer escapes `>` in text, so only a tag's own match.
_NAMESPACE = re.compile(rb' xmlns(?::[^\s="]*+)?="[^"]*+"(?=[^<>]*+>)')
_XHTML = re.compile(r"\s*<\?xml")
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)((?:\s[^<>]{0,2000})?)/>")
_OURS = re.compile(rf' (?:{LOOK}|data-advent-computed)="[^"]*+"')


def parse(html: str) -> Element:
    """The `html` element of a page or fragment, which always has a `body`."""
    import turbohtml  # the server itself parses few pages

    from advent_spiders.reading.html.style import note_looks

    if len(html) > MAX_TAGS and html.count("<") - html.count("</") > MAX_TAGS:
        raise AdventError(Code.TOO_LARGE, f"The page has more than {MAX_TAGS:,} elements.")
    if _XHTML.match(html):  # in HTML, `<script/>` or `<a/>` would stay open
        html = _SELF_CLOSED.sub(r"<\1\2></\1>", html)
    page = turbohtml.parse(
        html, positions=False, scripting=True, allow_declarative_shadow_roots=False
    ).root
    assert page is not None
    # Parsed apart, so that nothing in one ends the page's own elements.
    for fallback in page.select("body noscript"):
        inner = turbohtml.parse_fragment(fallback.text, positions=False)
        fallback.clear()
        fallback.extend(list(inner.children))
    note_looks(page)
    shadows = (t for t in page.iter_elements("template") if not _SHADOW.isdisjoint(t.attrs))
    for shadow in list(islice(shadows, _MOST_SHADOWS)):
        note_looks(shadow)
    parser = etree.XMLParser(
        recover=True, remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    xml = page.encode("utf-8", turbohtml.Html(xml=True))
    root: Element = etree.fromstring(_NAMESPACE.sub(b"", xml), parser)
    if root.find("body") is None:
        etree.SubElement(root, "body")
    flatten_deep(root)
    return root


def as_xhtml(html: str) -> str:
    """For markup that its label or its container says is XHTML."""
    return html if _XHTML.match(html) else f'<?xml version="1.0"?>{html}'


def without_looks(html: str) -> str:
    """Markup without the notes on style that are ours, not the page's."""
    return _OURS.sub("", html) if "data-advent-" in html else html
