"""Which lines and words of two texts differ, and how a pair of them is shown."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

_AROUND, _LONGEST, _LOOK_AHEAD = 50, 600, 4
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d\u2e80-\u9fff]+|\s+|.")
_EXACT_PAIRS = 250_000


def aligned(
    old: list[str], gone: range, new: list[str], come: range
) -> Iterator[tuple[int | None, int | None]]:
    """Each old line with the new one that it became, if any."""
    if len(gone) == len(come) == 1:
        yield gone[0], come[0]
        return
    for was in gone:
        likeness = [alike(old[was], new[now]) for now in come[:_LOOK_AHEAD]]
        if max(likeness, default=0) < 0.5:
            yield was, None
            continue
        best = likeness.index(max(likeness))
        yield from ((None, now) for now in come[:best])
        yield was, come[best]
        come = come[best + 1 :]
    yield from ((None, now) for now in come)


def alike(one: str, other: str) -> float:
    some, others = set(_WORD.findall(one)), set(_WORD.findall(other))
    return 2 * len(some & others) / (len(some) + len(others))


def differing(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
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


def pair(old: str, new: str, name: str = "") -> Iterator[str]:
    """An old and a new line, without the long stretches that they share."""
    if old and new:
        before, after = _WORD.findall(old), _WORD.findall(new)
        edits = list(differing(before, after))
        old, new = _around(before, [e[0] for e in edits]), _around(after, [e[1] for e in edits])
    for sign, text in (("-", old), ("+", new)):
        if text:
            yield f"{sign} {name}{cut(text, _LONGEST)}"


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


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def letters(text: str) -> str:
    """What is left of a text however its spaces, signs and links are written."""
    return re.sub(r"\]\(\S*\)|[\W_]", "", text)


def is_reworded(old: str, new: str) -> bool:
    """Whether each has letters that the other lacks. Another reading only adds, or leaves out."""
    shorter, longer = sorted((letters(old), letters(new)), key=len)
    rest = iter(longer)
    figures = [Counter(re.findall(r"\d+", text)) for text in (old, new)]
    refigured = figures[0] - figures[1] and figures[1] - figures[0] and shorter != longer
    return bool(refigured) or not all(letter in rest for letter in shorter)
