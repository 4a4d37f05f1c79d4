"""The XML parts of an Office package."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from advent_spiders.reading.formats.xml import parse_xml
from advent_spiders.reading.html.tree import Element

Parts = dict[str, bytes]


def root_of(parts: Parts, name: str) -> Element:
    root = parse_xml(parts[name], recover=False)
    if root is None:
        raise ValueError(f"{name} is not XML")
    return root


@contextmanager
def edited(parts: Parts, name: str) -> Iterator[Element]:
    yield (root := root_of(parts, name))
    parts[name] = etree.tostring(root, encoding="utf-8")


def attribute(element: Element, name: str) -> str:
    """One that has a namespace, which differs between the standard's editions."""
    return next((str(v) for k, v in element.items() if str(k).endswith("}" + name)), "")


def inherited(styles: dict[str, Element], name: str, path: str) -> Element | None:
    """What `path` finds in a style, or in the nearest of those that it is based on."""
    for _ in range(10):
        if (style := styles.get(name)) is None:
            break
        if (found := style.find(path)) is not None:
            return found
        base = style.find("{*}basedOn")
        name = attribute(style, "parent-style-name") if base is None else attribute(base, "val")
    return None
