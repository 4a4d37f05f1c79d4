"""Markdown and subtitles as a reader sees them, with the way back to the source's offsets."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from advent_spiders.reading.markdown.fences import prose_spans

_TIME = r"(?:\d++:)?\d\d:\d\d[.,]\d{3}"
_TARGET = r"\]\((?:[^()\s]++|\([^()\s]*+\)){0,20}+(?: \"[^\"\n]{0,500}+\")?\)"
_MARKS = re.compile(
    rf"""
      (?P<drop>
          ^(?:[^\n]{{1,40}}+\n)?{_TIME}\ -->\ {_TIME}[^\n]*+\n   # a cue's number and times
        | ^\[(?:Page\ \d++|\d++:\d\d(?::\d\d)?)\]               # a page's or paragraph's mark
        | ^\ {{0,9}}+(?:>\ ?)++
        | </?(?:[biu]|c[.\w]*+|v\ [^<>\n]{{1,40}}+|{_TIME})>
        | \\$
      )
    | (?P<escape>\\[!-/:-@\[-`{{-~])
    | (?P<code>(?P<ticks>`{{1,8}}+)[^\n]{{1,1000}}?(?<!`)(?P=ticks)(?!`))
    | (?P<label>!?\[)
    | (?P<target>{_TARGET.replace(" ", "[ ]")})
    | (?P<stress>\*++|_++|~~)
    | (?P<pipe>\|)
    | (?P<gap>\n(?=\n))
    """,
    re.MULTILINE | re.VERBOSE,
)


def _marks(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans of prose that are markup, in no order."""
    opened: dict[str, list[int]] = {}
    labels: list[tuple[int, int]] = []
    for match in _MARKS.finditer(text, start, end):
        kind, (left, right) = match.lastgroup, match.span()
        if kind in ("drop", "pipe"):
            if kind == "drop" or " " in (text[left - 1 : left], text[right : right + 1]):
                yield left, right
        elif kind == "escape":
            yield left, left + 1
        elif kind == "code":
            yield from ((left, match.end("ticks")), (right - len(match["ticks"]), right))
        elif kind == "label":
            labels.append((left, right))
        elif kind == "target" and labels:
            yield from (labels.pop(), (left, right))
        elif kind == "gap":
            opened, labels = {}, []
        elif kind == "stress":
            # Only a pair is emphasis: 2*3 and snake_case keep their signs.
            before, after = text[left - 1 : left] or " ", text[right : right + 1] or " "
            waiting, plain = opened.setdefault(match[0][0], []), match[0][0] != "_"
            if not before.isspace() and (plain or not after.isalnum()):
                while waiting and left < right:
                    yield from (((first := waiting.pop()), first + 1), (left, left + 1))
                    left += 1
            if not after.isspace() and (plain or not before.isalnum()):
                waiting += range(left, min(right, left + 3))


class Visible:
    def __init__(self, source: str) -> None:
        marks = sorted(mark for span in prose_spans(source) for mark in _marks(source, *span))
        parts: list[str] = []
        self._starts: list[int] = []
        self._origins: list[int] = []
        origin = length = 0
        for left, right in (*marks, (len(source), len(source))):
            if left > origin:
                parts.append(source[origin:left])
                self._starts.append(length)
                self._origins.append(origin)
                length += left - origin
            origin = right
        self.text = "".join(parts)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        return self._origin(start), self._origin(end - 1) + 1

    def _origin(self, offset: int) -> int:
        part = bisect_right(self._starts, offset) - 1
        return self._origins[part] + offset - self._starts[part]
