"""Markdown and subtitles as a reader sees them, with the way back to the source's offsets."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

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
_SKIPPED = [
    (opening, re.compile(pattern.encode()))
    for opening, pattern in (
        (b"](", _TARGET),
        (b" --> ", rf"(?m)^(?:[^\n]{{1,40}}+\n)?{_TIME} --> [^\n]*+"),
        (b"[", r"\[(?:[Pp]age \d++|\d++:\d\d(?::\d\d)?)\]"),
        (b"<", rf"<(?<!\\<)/?(?:[biu]|c[.\w]*+|v [^<>\n]{{1,40}}+|{_TIME})>"),
        *((sign.encode(), sign) for sign in "\xa0\u2009\u202f\u3000“”‘’"),
    )
]
_SIGNS = b" \t\r\n*_~`\\[]!|>\"'"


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


def skeleton(text: str, folds: bool) -> bytes:
    """`text` without any sign that may be markup, made in a small part of `Visible`'s time."""
    data = (text.casefold() if folds else text).encode(errors="replace")
    for opening, pattern in _SKIPPED:
        data = pattern.sub(b"", data) if opening in data else data
    return data.translate(None, _SIGNS).lower()


class Visible:
    """What a reader sees of a stretch of `source`, whose `prose_spans` are given."""

    def __init__(self, source: str, prose: list[tuple[int, int]], start: int, end: int) -> None:
        first, last = (bisect_right(prose, (offset,)) for offset in (start, end))
        spans = [(max(a, start), min(b, end)) for a, b in prose[max(first - 1, 0) : last]]
        marks = sorted(mark for span in spans for mark in _marks(source, *span))
        parts: list[str] = []
        self._starts: list[int] = []
        self._origins: list[int] = []
        origin, length = start, 0
        for left, right in (*marks, (end, end)):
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
