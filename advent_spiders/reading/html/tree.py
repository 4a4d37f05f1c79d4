"""HTML to a tree that holds only what a reader can see."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import TypeAlias

from lxml import etree

from advent_spiders.errors import AdventError, Code

Element: TypeAlias = etree._Element

MAX_DEPTH = 2_048  # the parser's own limit
MAX_TAGS = 1_000_000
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
_CONTROL_BYTES = bytes([*range(9), 11, *range(14, 32)])
_FORM_FEED = bytes.maketrans(b"\x0c", b" ")
_CONTROL_ENTITY = re.compile(
    rb"&#(?:0*+(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)"
    rb"|[xX]0*+(?i:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-fA-F]));?"
)
_STYLING = re.compile(
    rb"<(/?)(font|span|[bisu]|em|strong|small|big|center|nobr|tt)(?:\s[^<>]{0,500}+)?>",
    re.IGNORECASE,
)
_MOST_PILED = 8
_EARLY_END = re.compile(rb"</(?:body|html|BODY|HTML)\s*>")


def parse(html: str) -> Element:
    """The `html` element of a page or fragment, which always has a `body`."""
    data = html.encode("utf-8", "replace")
    if b"\xbf" in data and b"\xef\xbf" in data:
        data = data.replace("\ufffe".encode(), b"").replace("\uffff".encode(), b"")
    if len(data) > MAX_TAGS and data.count(b"<") - data.count(b"</") > MAX_TAGS:
        raise AdventError(Code.TOO_LARGE, f"The page has more than {MAX_TAGS:,} elements.")
    data = _CONTROL_ENTITY.sub(b"", data.translate(_FORM_FEED, _CONTROL_BYTES))
    # Browsers read on past a stray </body> or </html>; libxml2 does not.
    data = _EARLY_END.sub(b"", data)
    root, is_whole = _parsed(data)
    if not is_whole or _TOO_DEEP(root):
        root, is_whole = _parsed(_without_piled_styles(data))
        if not is_whole or _past_the_limit(root):
            message = f"The page nests more than {MAX_DEPTH:,} elements deep."
            raise AdventError(Code.TOO_LARGE, message)
        flatten_deep(root)
    return root


def _parsed(data: bytes) -> tuple[Element, bool]:
    """The tree, and whether the parser reached the end within its limit of depth."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    root: Element | None = etree.fromstring(data, parser) if data.strip() else None
    if root is None:
        root = etree.Element("html")
    _mend_body(root)
    return root, not any("depth" in e.message for e in parser.error_log.filter_from_fatals())


def _past_the_limit(root: Element) -> bool:
    """The libxml2 of lxml's Windows wheels has no limit, and then takes quadratic time."""
    steps = (1 if event == "start" else -1 for event, _ in etree.iterwalk(root, ("start", "end")))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))


def _without_piled_styles(data: bytes) -> bytes:
    """Old pages open a <font> on every line and close none. Past a few, another changes nothing."""
    depths: Counter[bytes] = Counter()

    def thin(tag: re.Match[bytes]) -> bytes:
        name = tag[2].lower()
        if re.search(b"none|hidden", tag[0]):
            depths[name] = 0
        depth = depths[name]
        depths[name] = max(depth - 1, 0) if tag[1] else depth + 1
        return tag[0] if max(depth, depths[name]) <= _MOST_PILED else b""

    return _STYLING.sub(thin, data)


def flatten_deep(element: Element) -> None:
    """Turn whatever lies below KEPT_DEPTH, anywhere in the element's tree, into paragraphs."""
    for deep in _TOO_DEEP(element):
        _flatten(deep)


def _mend_body(root: Element) -> None:
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    # libxml2 leaves tags that it does not know, such as <main>, in the head.
    in_head = ("title", "meta", "link", "base", "script", "style", "noscript", "template")
    strays = [child for child in root.iterfind("head/*") if child.tag not in in_head]
    if strays:
        strays[-1].tail, body.text = body.text, None
        body[:0] = strays
    body.extend(list(body.itersiblings()))


def _flatten(element: Element) -> None:
    etree.strip_elements(element, "script", "style", "template", with_tail=False)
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
