"""A page's tree, and small operations on it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

KEPT_DEPTH = 150  # structure below this is flattened, so that recursion over the tree is safe

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | frozenset(
    {
        *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd"),
        *("details", "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure"),
        *("footer", "form", "header", "hgroup", "hr", "html", "legend", "li", "main", "menu"),
        *("nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th"),
        *("thead", "tr", "ul"),
    }
)
_TOO_DEEP = etree.XPath("/*" * KEPT_DEPTH + "[*]")
# lxml holds these when it parses them, but refuses them when text is moved.
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STYLING = ("font", "span", "b", "i", "u", "em", "strong", "small", "big", "nobr", "tt")
_PILED = "advent-piled"
LOOK = "data-advent-look"
# The parser nests no deeper than this, and puts such an element's text after it.
_AT_THE_CAP = etree.XPath("/*" * 512 + f"[@{LOOK} or self::pre][not(node())]")


class Look:
    """The letters of an element's LOOK attribute, which say what its style means."""

    HIDDEN = "h"
    BLANK = "n"  # hidden by its letters' size or colour, which no click undoes
    TOGGLED = "t"  # a rule shows it in another state
    SPOKEN = "v"  # out of sight, but not of a screen reader
    MUTE = "m"  # its own text is hidden, though not all of its children's
    BLOCK, INLINE = "b", "i"
    APART, GAP_BEFORE, GAP_AFTER = "a", "(", ")"
    LINES, FLOWS = "l", "f"  # whether line breaks show
    MONOSPACE = "o"
    RAISED, LOWERED = "^", "_"
    STRUCK = "s"
    UNSELECTABLE = "u"
    CLICKABLE = "c"


def looks(element: Element | None, look: str) -> bool:
    return element is not None and look in element.get(LOOK, "")


def flatten_deep(element: Element) -> None:
    """Turn whatever lies below KEPT_DEPTH, anywhere in the element's tree, into paragraphs."""
    if not _TOO_DEEP(element):
        return
    for cut_off in _AT_THE_CAP(element):
        cut_off.text, cut_off.tail = cut_off.tail, None
    # Old pages open a <font> on every line and close none.
    for inner in list(element.iter(*_STYLING)):
        above = inner.getparent()
        if above is not None and above.tag in (*_STYLING, _PILED) and not inner.get(LOOK):
            inner.tag = _PILED
    etree.strip_tags(element, _PILED)
    for deep in _TOO_DEEP(element):
        _flatten(deep)


def _flatten(element: Element) -> None:
    etree.strip_elements(element, "script", "style", "template", with_tail=False)
    inner = element.iterdescendants()
    empty_all(e for e in inner if looks(e, Look.HIDDEN) or looks(e, Look.SPOKEN))
    for block in element.iterdescendants(*BLOCKS, "br"):
        block.text = "\u2029" + (block.text or "")
        block.tail = "\u2029" + (block.tail or "")
    first, *rest = raw_text(element).split("\u2029")
    del element[:]
    element.text = first
    for text in filter(str.strip, rest):
        etree.SubElement(element, "p").text = text


def body_of(root: Element) -> Element:
    body = root.find("body")
    return root if body is None else body


def is_within(element: Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def outermost(elements: list[Element]) -> list[Element]:
    chosen = set(elements)
    return [e for e in elements if chosen.isdisjoint(e.iterancestors())]


def raw_text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def text_of(element: Element) -> str:
    """The text under `element`, on one line."""
    return " ".join((raw_text(element) if len(element) else element.text or "").split())


def empty(element: Element) -> None:
    """Take an element out of the page. Its shell stays, so its tail need not be moved."""
    tag = "div" if element.tag in BLOCKS else "span"
    element.clear(keep_tail=True)
    element.tag = tag


def empty_all(elements: Iterable[Element]) -> None:
    # Innermost first: lxml walks a whole subtree each time that it detaches one.
    for element in reversed(list(elements)):
        empty(element)


def become(element: Element, tag: str, text: str) -> None:
    """Turn `element` into a leaf of another kind, keeping its id."""
    name = element.get("id")
    element.clear(keep_tail=True)
    element.tag, element.text = tag, _CONTROLS.sub("", text)
    if name:
        element.set("id", name)
