"""What differs between two lists of records. Their order is no change."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from advent_spiders.reading.changes.edits import cut, is_reworded, pair
from advent_spiders.reading.changes.lens import Lens
from advent_spiders.reading.changes.noise import blanked, essence


@dataclass(eq=False)
class Record:
    entry: dict[str, Any]
    keys: dict[str, str]
    """Each value without its noise."""
    wanted: bool

    @classmethod
    def all(cls, text: str, lens: Lens) -> list[Record]:
        def key(name: str, value: str) -> str:
            if lens.when and name == lens.when.field:
                return value
            # The name says whether a number is a counter; a pattern may also match a whole value.
            named = essence(blanked(f"{name}: {value}", lens.ignore))
            return named and essence(blanked(value, lens.ignore))

        wanted, found = lens.wanted(text), []
        for line in re.finditer(".+", text):
            entry = json.loads(line[0])
            keys = {name: key(name, shown(value)) for name, value in entry.items()}
            found.append(cls(entry, keys, wanted(*line.span())))
        return found

    def __getitem__(self, name: str) -> str:
        return shown(self.entry.get(name, ""))


NONE = Record({}, {}, False)


def shown(value: Any) -> str:
    if isinstance(value, float):  # a price
        return f"{value:.2f}" if round(value, 2) == value else str(value)
    return " ".join((", ".join(value) if isinstance(value, list) else str(value)).split())


def matched(old: list[Record], new: list[Record]) -> tuple[str, list[tuple[Record, Record]]]:
    """The field that names the records, and each old one with what it became."""
    names = list(dict.fromkeys(name for record in (*new, *old) for name in record.keys))
    label = max(names, key=lambda name: _naming(name, old) + _naming(name, new), default="")
    partners: dict[Record, Record] = {}
    left = dict.fromkeys(old)
    others = [name for name in names if name != label]
    # All fields the same; the same name; renamed; or the page's only record.
    ways = [names, [label], *[others] * (len(others) > 1), *[[]] * (len(old) == len(new) == 1)]
    for fields in ways:
        waiting: dict[tuple[str, ...], list[Record]] = {}
        for record in reversed(left):
            waiting.setdefault(tuple(record.keys.get(n, "") for n in fields), []).append(record)
        for record in (each for each in new if each not in partners):
            if same := waiting.get(tuple(record.keys.get(n, "") for n in fields)):
                partners[record] = same.pop()
                del left[partners[record]]
    return label, [*((partners.get(each, NONE), each) for each in new), *((r, NONE) for r in left)]


def _naming(name: str, records: list[Record]) -> float:
    """How well a field names records: its values differ, and are words rather than figures."""
    values = Counter(record.keys.get(name, "") for record in records)
    del values[""]
    return sum(0.4 if re.match(r"\W*\d|https?:", value) else 1 for value in values)


def record_changes(old: str, new: str, lens: Lens) -> Iterator[str]:
    label, pairs = matched(Record.all(old, lens), Record.all(new, lens))
    for was, now in pairs:
        changed = [n for n in now.keys | was.keys if was.keys.get(n, "") != now.keys.get(n, "")]
        if lens.edits_only and was is not NONE:
            changed = [name for name in changed if is_reworded(was[name], now[name])]
        is_met = not lens.when or (now is not NONE and lens.when.holds(now.entry))
        if not (changed and is_met and (was.wanted or now.wanted)):
            continue
        state = " (new)" if was is NONE else " (removed)" if now is NONE else ""
        yield f"§ {cut(now[label] or was[label] or 'Record', 150)}{state}"
        for name in changed:
            yield from pair(was[name], now[name], f"{name}: ")
        for name in ("price", "availability") if lens.product else ():
            if now[name] and name not in changed:
                yield f"  {name}: {now[name]}"
