"""An element's text or attribute as one plain value, for records and microdata."""

from __future__ import annotations

import re
from collections.abc import Iterator

from advent_spiders.reading.html.tree import BLOCKS, Element
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.reading.records.css import OWN_TEXT

_ADDRESSES = re.compile(r"(?:data-(?:\w+-)?)?(?:href|src|url|action|poster|cite|original)|data")
_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg"})
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        hidden = child.get("hidden") is not None or _HIDDEN.search(child.get("style", ""))
        gap = " " if child.tag in BLOCKS or child.tag in ("br", "option") else ""
        if not hidden and child.tag not in _UNSEEN:
            yield from (gap, *_pieces(child), gap)
        yield child.tail or ""


def value_of(element: Element, wanted: str, base_url: str) -> str:
    """Trimmed text, or the attribute `wanted`. An address is made absolute."""
    if wanted == OWN_TEXT:
        own = " ".join([element.text or "", *(child.tail or "" for child in element)])
        return " ".join(own.split()) or value_of(element, "", base_url)
    if not wanted:
        stated = {"meta": "content", "img": "alt", "input": "value"}.get(str(element.tag))
        return " ".join((element.get(stated, "") if stated else "".join(_pieces(element))).split())
    value = element.get(wanted, "").strip()
    if wanted.endswith("srcset"):
        return re.sub(r"(^|,\s+|(?<=\d[wx]),)(\S+)", lambda m: m[1] + _whole(m[2], base_url), value)
    return _whole(value, base_url) if value and _ADDRESSES.fullmatch(wanted) else value


def _whole(address: str, base_url: str) -> str:
    return absolute(base_url, address) or address
