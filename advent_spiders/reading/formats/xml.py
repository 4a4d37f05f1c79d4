"""XML that is no feed."""

from __future__ import annotations

from lxml import etree

from advent_spiders.reading.document import Document
from advent_spiders.reading.html.tree import Element

_LONGEST_LINE = 2_000


def parse_xml(data: bytes, *, encoding: str | None = None, recover: bool = True) -> Element | None:
    """The root of an XML document. No entity is expanded and nothing outside it is loaded."""
    parser = etree.XMLParser(
        encoding=encoding, recover=recover, resolve_entities=False, no_network=True
    )
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError:
        return None


def read_xml(text: str, kind: str) -> Document:
    """XML as it is, but indented if it came on a few long lines."""
    if len(text) > _LONGEST_LINE * (text.count("\n") + 1):
        root = parse_xml(text.encode(), encoding="utf-8", recover=False)
        if root is not None:
            text = etree.tostring(root, encoding="unicode", pretty_print=True)
    return Document(text.strip(), kind)
