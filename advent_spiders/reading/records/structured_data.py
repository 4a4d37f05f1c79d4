"""What a page states for machines: JSON-LD, microdata and OpenGraph."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from advent_spiders.reading.html.tree import Element
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.reading.records.values import value_of

_WRAPPING = re.compile(r"^\s*(?:<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?)")
_GRAPH_NAMES = re.compile(r"(?:og|article|book|profile|music|video|product|twitter):")
_VALUE_IN = {
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("a", "area", "link"), "href"),
    "object": "data",
    "data": "value",
    "meter": "value",
    "time": "datetime",
}
_MOST_NESTED = 20


def structured_data(
    scopes: list[Element], base_url: str, warnings: list[str]
) -> Iterator[dict[str, Any]]:
    """One entry for each thing stated, under the name of its notation."""
    graph: dict[str, Any] = {}
    for meta in (meta for scope in scopes for meta in scope.iter("meta")):
        name = (meta.get("property") or meta.get("name") or "").strip().lower()
        if _GRAPH_NAMES.match(name) and (content := meta.get("content", "").strip()):
            is_address = name.endswith((":image", ":url", ":video", ":audio"))
            _add(graph, name, _address(content, base_url) if is_address else content)
    if graph:
        yield {"openGraph": graph}
    for script in (script for scope in scopes for script in scope.iter("script")):
        if "ld+json" in script.get("type", "").lower() and (script.text or "").strip():
            try:
                yield from ({"jsonLd": thing} for thing in _linked(script.text or ""))
            except (ValueError, RecursionError):
                warnings.append("A JSON-LD block is no valid JSON; select: script gives its text.")
    items = [e for scope in scopes for e in scope.iter() if _is_item(e) and not e.get("itemprop")]
    if items:
        ids = {e.get("id", ""): e for e in items[0].getroottree().iterfind(".//*[@id]")}
        yield from ({"microdata": _item(item, ids, base_url, ())} for item in items)


def _address(text: str, base_url: str) -> str:
    return absolute(base_url, text) or text


def _linked(text: str) -> list[Any]:
    decoder = json.JSONDecoder(strict=False, parse_constant=str)
    data, _ = decoder.raw_decode(_WRAPPING.sub("", text).lstrip())
    things = []
    for each in data if isinstance(data, list) else [data]:
        is_wrapper = isinstance(each, dict) and each.keys() <= {"@context", "@graph"}
        inner = each.get("@graph", []) if is_wrapper else each
        things += inner if isinstance(inner, list) else [inner]
    return [thing for thing in things if isinstance(thing, dict)]


def _is_item(element: Element) -> bool:
    return element.get("itemscope") is not None


def _add(item: dict[str, Any], name: str, value: Any) -> None:
    if name not in item:
        item[name] = value
    elif isinstance(item[name], list):
        item[name].append(value)
    else:
        item[name] = [item[name], value]


def _properties(element: Element) -> Iterator[Element]:
    if element.get("itemprop"):
        yield element
    if not _is_item(element):
        for child in element:
            yield from _properties(child)


def _item(
    scope: Element, ids: dict[str, Element], base_url: str, within: tuple[Element, ...]
) -> dict[str, Any]:
    names = (("@type", scope.get("itemtype")), ("@id", scope.get("itemid")))
    item: dict[str, Any] = {name: value.strip() for name, value in names if value}
    if scope in within or len(within) > _MOST_NESTED:  # `itemref` can lead in a circle
        return item
    referred = [ids[name] for name in scope.get("itemref", "").split() if name in ids]
    for element in (found for each in (*scope, *referred) for found in _properties(each)):
        value: Any
        if _is_item(element):
            value = _item(element, ids, base_url, (*within, scope))
        else:
            holders = ("content", _VALUE_IN.get(str(element.tag), ""))
            wanted = next((name for name in holders if name and element.get(name)), "")
            value = value_of(element, wanted, base_url)
        for name in element.get("itemprop", "").split():
            _add(item, name, value)
    return item
