"""What of a text is compared."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from advent_spiders.reading.changes.condition import Condition
from advent_spiders.reading.retrieval.find import find

LABEL = 60
"""A line shorter than this may need its neighbour to make sense."""
_NAMING = ("id", "name", "title", "key", "slug", "sku", "url")


@dataclass(frozen=True)
class Lens:
    records: bool = False
    ignore: Sequence[str] = ()
    find: str = ""
    regex: bool = False
    match_case: bool = False
    context: int | None = None
    product: bool = False
    when: Condition | None = None
    edits_only: bool = False
    """The old text was read by other rules, so what one side merely lacks is no change."""

    def wanted(self, text: str) -> Callable[[int, int], bool]:
        """Tells whether a span of `text` is compared."""
        spans = list(self._found(text)) if self.find else [(0, len(text))]

        def touches(start: int, end: int) -> bool:
            at = bisect_right(spans, start, key=lambda span: span[1])
            return at < len(spans) and spans[at][0] < end

        return touches

    def _found(self, text: str) -> Iterator[tuple[int, int]]:
        """Each match's line, and the next if it is only a label; or its window."""
        for found in find(
            text, self.find, regex=self.regex, match_case=self.match_case, context=self.context or 0
        ):
            start, end = found.start, found.end
            if self.context is None:
                start, end = text.rfind("\n", 0, start) + 1, _line_end(text, end - 1)
                if end - start < LABEL and not re.search(
                    r'[\d|]|[.。}]$|: (?:"|true|false)', text[start:end]
                ):
                    end = _line_end(text, end + 2)
            yield start, end

    def by_value(self, *texts: str) -> Sequence[str]:
        """JSON as a line for each value, unless `find` matches only the way that it is written."""
        flat = texts if self.records else tuple(map(_flattened, texts))
        if self.find and flat != texts and not any(any(self._found(text)) for text in flat):
            return texts
        return flat


def _line_end(text: str, start: int) -> int:
    return len(text) if (end := text.find("\n", start)) < 0 else end


def _flattened(text: str) -> str:
    for pieces in ([text], text.split("\n")) if text.startswith(("{", "[")) else ():
        try:
            data = [json.loads(piece, parse_float=Decimal, strict=False) for piece in pieces]
            return "\n".join(_values(data if len(data) > 1 else data[0], ""))
        except (ValueError, ArithmeticError, RecursionError):
            continue
    return text


def _values(data: Any, path: str) -> Iterator[str]:
    """`berths.free: 12`. An item is named rather than numbered, so a new one moves no other."""
    if data and isinstance(data, dict):
        for key in sorted(data):
            yield from _values(data[key], f"{path}.{key}" if path else key)
    elif data and isinstance(data, list):
        for name, item in zip(_names(data), data, strict=True):
            yield from _values(item, f"{path}[{name}]")
    else:
        yield f"{' '.join(path.split())}: {_written(data)}"


def _names(items: list[Any]) -> Sequence[object]:
    if not any(isinstance(item, dict | list) for item in items):
        return [""] * len(items)
    for key in _NAMING:
        names = [item.get(key) if isinstance(item, dict) else None for item in items]
        if all(isinstance(name, str | int) for name in names) and len(set(names)) == len(names):
            return [str(name)[:100] for name in names]
    return range(len(items))


def _written(value: Any) -> str:
    if not isinstance(value, Decimal):
        return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    digits = f"{value:f}" if abs(value.adjusted()) < 50 else str(value.normalize())
    return digits.rstrip("0").rstrip(".") if "." in digits and "E" not in digits else digits
