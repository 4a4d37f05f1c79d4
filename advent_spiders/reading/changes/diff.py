"""What differs between two texts of a page, in few lines.

`§` starts the name of a section or a record, `-` the old text, `+` the new, and a space context.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from advent_spiders.reading.changes.noise import blanked, essence
from advent_spiders.reading.markdown.outline import headings, section_at
from advent_spiders.reading.retrieval.find import find

Span = tuple[int, int]

_AROUND, _LABEL, _LONGEST, _LOOK_AHEAD = 50, 60, 600, 4
_UNIT = re.compile(r"^[|#].*|\S.*?(?:[.!?](?= +[^a-z\s\d])|[。！？]|$)", re.MULTILINE)
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d\u2e80-\u9fff]+|\s+|.")
_EXACT_PAIRS = 250_000


@dataclass(frozen=True)
class Lens:
    """What is compared."""

    records: bool = False
    ignore: Sequence[str] = ()
    find: str = ""
    regex: bool = False
    match_case: bool = False
    context: int | None = None

    def spans(self, text: str) -> list[Span]:
        """With `find`: each match's line, and the next if it is only a label; or its window."""
        if not self.find:
            return [(0, len(text))]
        around, spans = self.context or 0, []
        for found in find(
            text, self.find, regex=self.regex, match_case=self.match_case, context=around
        ):
            start, end = found.start, found.end
            if self.context is None:
                start, end = text.rfind("\n", 0, start) + 1, _line_end(text, end - 1)
                if end - start < _LABEL and not re.search(r"[\d|]|[.。}]$", text[start:end]):
                    end = _line_end(text, end + 2)
            spans.append((start, end))
        return spans


def diff(old: str, new: str, lens: Lens, most: int) -> tuple[str, bool]:
    """The differences in about `most` characters, and whether some were left out."""
    if old == new:
        return "", False
    lines = list((_records if lens.records else _texts)(old, new, lens))
    shown, size = 0, 0
    while shown < len(lines) and (size := size + len(lines[shown]) + 1) <= most:
        shown += 1
    shown = max(shown, 2)
    more = sum(line[0] in "+-" for line in lines[shown:])
    rest = [f"… and {more:,} more line{'s' * (more > 1)}"] if more else []
    return "\n".join(lines[:shown] + rest), bool(more)


def _line_end(text: str, start: int) -> int:
    return len(text) if (end := text.find("\n", start)) < 0 else end


def _touches(spans: list[Span], start: int, end: int) -> bool:
    at = bisect_right(spans, start, key=lambda span: span[1])
    return at < len(spans) and spans[at][0] < end


class _Side:
    """One text as its sentences, lines and table rows."""

    def __init__(self, text: str, lens: Lens) -> None:
        self._text, self._wanted, self._headings = text, lens.spans(text), headings(text)
        blank = blanked(text, lens.ignore)
        # Cut where the noise is blank, so that it moves no boundary.
        keyed = ((unit.span(), essence(unit[0])) for unit in _UNIT.finditer(blank))
        kept = [(span, key) for span, key in keyed if key.strip("-*>·•|#_ ")]
        self._spans, self.keys = [span for span, _ in kept], [key for _, key in kept]
        self._heads = list(range(len(kept)))
        for place in range(1, len(kept)):
            if self.keys[place][0] == self.keys[place - 1][0] == "|":
                self._heads[place] = self._heads[place - 1]

    def __getitem__(self, place: int) -> str:
        return " ".join(self._text[slice(*self._spans[place])].split())

    def wanted(self, place: int) -> bool:
        return _touches(self._wanted, *self._spans[place])

    def section(self, place: int) -> str:
        return section_at(self._headings, self._spans[place][0])

    def lead(self, place: int) -> str:
        """What gives a line its meaning: its table's head, or what comes before a short one."""
        first = self._heads[place]
        if first == place and place and len(self.keys[place]) < _LABEL:
            first -= 1
        return "" if first == place or self.keys[first][0] == "#" else self[first]


def _texts(old_text: str, new_text: str, lens: Lens) -> Iterator[str]:
    old, new = _Side(old_text, lens), _Side(new_text, lens)
    section, led = "", ""
    for gone, come in _differing(old.keys, new.keys):
        if " ".join(old.keys[n] for n in gone) == " ".join(new.keys[n] for n in come):
            continue  # only wrapped anew
        first = True
        for was, now in _aligned(old.keys, gone, new.keys, come):
            sides = [(side, n) for side, n in ((old, was), (new, now)) if n is not None]
            same = was is not None and now is not None and old.keys[was] == new.keys[now]
            if same or not any(side.wanted(n) for side, n in sides):
                continue
            side, place = sides[-1]
            if (here := side.section(place)) != section:
                section, led = here, ""
                yield f"§ {_cut(here, 150)}".rstrip()
            if first and (lead := side.lead(place)) and lead != led:
                led = lead
                yield f"  {_cut(lead, 2 * _LABEL)}"
            first = False
            yield from _pair("" if was is None else old[was], "" if now is None else new[now])


def _aligned(
    old: list[str], gone: range, new: list[str], come: range
) -> Iterator[tuple[int | None, int | None]]:
    """Each old line with the new one that it became, if any."""
    if len(gone) == len(come) == 1:
        yield gone[0], come[0]
        return
    for was in gone:
        words = set(_WORD.findall(old[was]))
        likeness = [_shared(words, set(_WORD.findall(new[now]))) for now in come[:_LOOK_AHEAD]]
        if max(likeness, default=0) < 0.5:
            yield was, None
            continue
        best = likeness.index(max(likeness))
        yield from ((None, now) for now in come[:best])
        yield was, come[best]
        come = come[best + 1 :]
    yield from ((None, now) for now in come)


def _shared(some: set[str], others: set[str]) -> float:
    return 2 * len(some & others) / (len(some) + len(others))


def _differing(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """difflib is quadratic, so it gets only what lies between lines that are surely the same."""
    a = c = 0
    for b, d in (*_anchors(old, new), (len(old), len(new))):
        following = b + 1, d + 1
        while a < b and c < d and old[a] == new[c]:
            a, c = a + 1, c + 1
        while a < b and c < d and old[b - 1] == new[d - 1]:
            b, d = b - 1, d - 1
        if 0 < (b - a) * (d - c) <= _EXACT_PAIRS:
            edits = SequenceMatcher(None, old[a:b], new[c:d], autojunk=False).get_opcodes()
            for kind, i, j, k, m in edits:
                if kind != "equal":
                    yield range(a + i, a + j), range(c + k, c + m)
        elif a < b or c < d:
            yield range(a, b), range(c, d)
        a, c = following


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run, in the same order, of lines that each side has once."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: place for place, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    ends: list[tuple[int, int, Any]] = []  # the end of the best run of each length
    for place, line in enumerate(old):
        if line in places:
            length = bisect_right(ends, places[line], key=lambda end: end[1])
            ends[length : length + 1] = [
                (place, places[line], ends[length - 1] if length else None)
            ]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last[:2])
        last = last[2]
    return run[::-1]


def _pair(old: str, new: str, name: str = "") -> Iterator[str]:
    """An old and a new line, without the long stretches that they share."""
    if old and new:
        before, after = _WORD.findall(old), _WORD.findall(new)
        edits = list(_differing(before, after))
        old, new = _around(before, [e[0] for e in edits]), _around(after, [e[1] for e in edits])
    for sign, text in (("-", old), ("+", new)):
        if text:
            yield f"{sign} {name}{_cut(text, _LONGEST)}"


def _around(words: list[str], edits: list[range]) -> str:
    shown, reached = [], 0
    for number, edit in enumerate([*edits, range(len(words), len(words))]):
        same = "".join(words[reached : edit.start])
        # A row's first cell names it.
        keep_start, keep_end = number > 0 or same.startswith("|"), number < len(edits)
        if len(same) > _AROUND * (keep_start + keep_end) + 30:
            start = re.sub(r" [!-~]*$", " ", same[:_AROUND]) if keep_start else ""
            end = re.sub(r"^[!-~]* ", " ", same[-_AROUND:]) if keep_end else ""
            same = f"{start}…{end}"
        shown += [same, *words[edit.start : edit.stop]]
        reached = edit.stop
    return "".join(shown)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


@dataclass(eq=False)
class _Record:
    values: dict[str, str]
    keys: dict[str, str]
    wanted: bool

    @classmethod
    def all(cls, text: str, lens: Lens) -> list[_Record]:
        wanted, found = lens.spans(text), []
        for line in re.finditer(".+", text):
            values = {name: _flat(value) for name, value in json.loads(line[0]).items()}
            # The name says whether a number is a counter; a pattern may also match a whole value.
            keys = {
                name: essence(blanked(value, lens.ignore))
                if essence(blanked(f"{name}: {value}", lens.ignore))
                else ""
                for name, value in values.items()
            }
            found.append(cls(values, keys, _touches(wanted, *line.span())))
        return found


def _flat(value: Any) -> str:
    return " ".join((", ".join(value) if isinstance(value, list) else str(value or "")).split())


def _records(old_text: str, new_text: str, lens: Lens) -> Iterator[str]:
    """Records are matched by what they hold, so their order is no change."""
    old, new = _Record.all(old_text, lens), _Record.all(new_text, lens)
    if not (old or new):
        return
    names = list((new or old)[0].keys)
    label = max(names, key=lambda name: _naming(name, old) + _naming(name, new))
    partners: dict[_Record, _Record] = {}
    left = dict.fromkeys(old)
    others = [name for name in names if name != label]
    # All fields the same; the same name; renamed; or the page's only record.
    ways = [names, [label], *[others] * (len(others) > 1), *[[]] * (len(old) == len(new) == 1)]
    for fields in ways:
        waiting: dict[tuple[str, ...], list[_Record]] = {}
        for record in reversed(left):
            waiting.setdefault(tuple(record.keys.get(n, "") for n in fields), []).append(record)
        for record in (each for each in new if each not in partners):
            if same := waiting.get(tuple(record.keys[name] for name in fields)):
                partners[record] = same.pop()
                del left[partners[record]]
    nothing = _Record({}, {}, False)
    pairs = [(partners.get(each, nothing), each) for each in new]
    for was, now in [*pairs, *((each, nothing) for each in left)]:
        changed = [name for name in names if was.keys.get(name, "") != now.keys.get(name, "")]
        if changed and (was.wanted or now.wanted):
            state = " (new)" if was is nothing else " (removed)" if now is nothing else ""
            yield f"§ {_cut((now.values or was.values).get(label) or 'Record', 150)}{state}"
            for name in changed:
                yield from _pair(was.values.get(name, ""), now.values.get(name, ""), f"{name}: ")


def _naming(name: str, records: list[_Record]) -> float:
    """How well a field names records: its values differ, and are words rather than figures."""
    values = Counter(record.keys.get(name, "") for record in records)
    del values[""]
    return sum(0.4 if re.match(r"\W*\d|https?:", value) else 1 for value in values)
