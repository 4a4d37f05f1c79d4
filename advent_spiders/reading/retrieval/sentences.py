"""Cut Markdown into the units that a passage may begin and end at."""

from __future__ import annotations

import re
from collections.abc import Iterator

from advent_spiders.reading.markdown.fences import prose_spans
from advent_spiders.reading.markdown.outline import ENTRY_END

Span = tuple[int, int]

MAX_UNIT = 700
_MAX_CODE = 1_200
_LINE = re.compile(r"\S(?:.*\S)?")
_END = re.compile(r"(?<![.!?])[.!?]++[\"'”’)\]*]*+(?=\s)|[。！？।؟۔]++[”’」』）)*]*+")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|Figs?|Eq|No|Vol|vs|al|cf|ca|approx|e\.g|i\.e|Inc)"
    r"|^\W*\d+)$"
)
_NEXT = re.compile(r"\s*+(.)")
_BLOCK_MARKS = "|#>-*+"


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """One unit, or several if it is overlong: cut at a line, else a clause, else a word."""
    while end - start > MAX_UNIT:
        low, high = start + MAX_UNIT // 3, start + MAX_UNIT
        cuts = (text.rfind(mark, low, high) for mark in ("\n", "; ", "；", ", ", "，", " "))
        cut = next((cut + 1 for cut in cuts if cut >= 0), high)
        if piece := text[start:cut].rstrip():
            yield start, start + len(piece)
        following = _NEXT.match(text, cut, end)
        start = following.start(1) if following else end
    if start < end:
        yield start, end


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _END.finditer(text, start, end):
        following = _NEXT.match(text, match.end(), end)
        if not following:
            break
        if match[0] == "." and (
            following[1].islower()
            or _ABBREVIATION.search(text[max(start, match.start() - 8) : match.start()])
        ):
            continue
        yield from _pieces(text, start, match.end())
        start = following.start(1)
    yield from _pieces(text, start, end)


def _paragraphs(text: str, start: int, end: int) -> Iterator[Span]:
    """Lines, with those that merely wrap a sentence joined."""
    first = last = -1
    wraps = False
    for line in _LINE.finditer(text, start, end):
        marked = line[0][0] in _BLOCK_MARKS or line[0][:4].rstrip(" ").endswith(".")
        if not (wraps and not marked and text.count("\n", last, line.start()) == 1):
            if first >= 0:
                yield first, last
            first = line.start()
        last = line.end()
        wraps = 40 < len(line[0]) < 130 and line[0][0] not in "|#"
    if first >= 0:
        yield first, last


def units(text: str) -> list[Span]:
    """Sentences, table rows, headings and code blocks, in order and without outer space."""
    found: list[Span] = []
    position = 0
    for start, end in prose_spans(text):
        if start - position > _MAX_CODE:
            found += _pieces(text, position, start)
        elif start > position:
            found.append((position, start))
        for first, last in _paragraphs(text, start, end):
            if text[first:last] == ENTRY_END:
                continue
            if text[first] in "|#" and last - first <= _MAX_CODE:
                found.append((first, last))
            else:
                found += _sentences(text, first, last)
        position = end
    return found
