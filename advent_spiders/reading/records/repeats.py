"""The blocks that a page repeats, as selectors that a caller can try."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from advent_spiders.reading.html.tree import Element, body_of, is_within
from advent_spiders.reading.records.css import Css
from advent_spiders.reading.records.values import value_of

_NAME = re.compile(r"[^\W\d][\w-]{0,39}")
_NOT_BLOCKS = frozenset({"script", "style", "br", "option", "td", "th", "path", "meta", "link"})
_MOST_SHOWN, _MOST_INSIDE = 5, 6


def _classes(element: Element) -> list[str]:
    return [name for name in element.get("class", "").split() if _NAME.fullmatch(name)]


def _name(element: Element) -> str:
    return ".".join([str(element.tag), *_classes(element)[:1]])


def _selector(rows: list[Element]) -> str:
    """What the rows have in common; where that is only a tag, their place too."""
    shared = [name for name in _classes(rows[0]) if all(name in _classes(row) for row in rows)]
    if shared:
        return ".".join([str(rows[0].tag), *shared[:2]])
    steps = [str(rows[0].tag)]
    for parent in list(rows[0].iterancestors())[:3]:
        has_id = _NAME.fullmatch(parent.get("id", ""))
        steps.insert(0, f"#{parent.get('id')}" if has_id else _name(parent))
        if has_id or _classes(parent):
            break
    return " > ".join(steps)


def repeated_blocks(root: Element) -> list[str]:
    """The likeliest first, each with its number, its first words and what it holds."""
    weights: Counter[str] = Counter()
    first: dict[str, Element] = {}
    for parent in body_of(root).iter():
        kinds: dict[str, list[Element]] = defaultdict(list)
        for child in parent if len(parent) > 1 else ():
            if child.tag not in _NOT_BLOCKS and _NAME.fullmatch(str(child.tag)):
                kinds[_name(child)].append(child)
        for rows in (rows for rows in kinds.values() if len(rows) > 1):
            selector = _selector(rows)
            in_menu = is_within(parent, "nav", "header", "footer")
            # A row is worth more for having parts, but a column of the layout is no row.
            sizes = (min(len(value_of(row, "", "")), 200) * (1 + bool(len(row))) for row in rows)
            weights[selector] += sum(sizes) // (10 if in_menu or parent.tag == "nav" else 1)
            first.setdefault(selector, rows[len(rows) > 2])  # the first may be a table's head
    return [
        _described(selector, first[selector], root)
        for selector, weight in weights.most_common(_MOST_SHOWN)
        if weight
    ]


def _described(selector: str, row: Element, root: Element) -> str:
    parts = (e for e in row.iterdescendants() if (e.text or "").strip() or e.tag in ("a", "img"))
    inside = list(dict.fromkeys(_name(e) for e in parts if e.tag not in ("script", "style")))
    holds = f", holding {', '.join(inside[:_MOST_INSIDE])}" if inside else ""
    count = len(Css(selector).elements(root))
    return f'{selector} ({count}, such as "{value_of(row, "", "")[:40]}"{holds})'
