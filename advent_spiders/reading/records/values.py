"""An element's text or attribute as one plain value, for records and microdata."""

from __future__ import annotations

import re
from collections.abc import Container

from advent_spiders.reading.html.scripts import is_script, script_of
from advent_spiders.reading.html.tree import BLOCKS, Element
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.reading.records.css import OWN_TEXT

_ADDRESSES = re.compile(r"(?:data-(?:\w+-)?)?(?:href|src|url|action|poster|cite|original)|data")
_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg"})


def _gather(element: Element, pieces: list[str], unseen: Container[Element]) -> None:
    pieces.append(element.text or "")
    for child in element:
        if is_script(child) and (text := script_of(child, "".join(pieces[-9:]))):
            pieces.append("" if child in unseen else text)
        elif child.tag not in _UNSEEN and child not in unseen:
            gap = [" "] if child.tag in BLOCKS or child.tag in ("br", "option") else []
            pieces += gap
            _gather(child, pieces, unseen)
            pieces += gap
        pieces.append(child.tail or "")


def value_of(element: Element, wanted: str, base_url: str, unseen: Container[Element] = ()) -> str:
    """Trimmed text, or the attribute `wanted`. An address is made absolute."""
    if wanted == OWN_TEXT:
        own = " ".join([element.text or "", *(child.tail or "" for child in element)])
        return " ".join(own.split()) or value_of(element, "", base_url, unseen)
    if not wanted:
        stated = {"meta": "content", "img": "alt", "input": "value"}.get(str(element.tag))
        pieces = [element.get(stated, "")] if stated else []
        if not stated:
            _gather(element, pieces, unseen)
        return " ".join("".join(pieces).split())
    value = element.get(wanted, "").strip()
    if wanted.endswith("srcset"):
        return re.sub(r"(^|,\s+|(?<=\d[wx]),)(\S+)", lambda m: m[1] + _whole(m[2], base_url), value)
    return _whole(value, base_url) if value and _ADDRESSES.fullmatch(wanted) else value


def _whole(address: str, base_url: str) -> str:
    return absolute(base_url, address) or address
