"""Windows of text around the matches of a string or pattern."""

from __future__ import annotations

import heapq
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from advent_spiders.errors import invalid
from advent_spiders.reading.markdown.fences import prose_spans
from advent_spiders.reading.markdown.outline import headings, section_at
from advent_spiders.reading.markdown.plain_text import Visible, skeleton

MAX_WINDOW = 2_000
MAX_HITS = 100_000
MAX_PATTERN = 1_000
MAX_REPEATS = 100_000
REGEX_SECONDS = 1.0
_STRETCH = 4_000
_WIDE = "[\u2e80-\u9fff\uff00-\uffef]"


@dataclass(slots=True)
class Window:
    start: int
    end: int
    hits: list[tuple[int, int]]


def _check_size(pattern: str) -> None:
    # The engine unrolls counted repeats while compiling, which no timeout covers.
    repeats = 1
    nested = 1
    for match in re.finditer(r"(\)?)\s*\{\s*(\d+)", pattern):
        count = max(int(match[2]), 1)
        if match[1]:
            nested *= count
        else:
            repeats = max(repeats, count)
    if repeats * nested > MAX_REPEATS:
        raise invalid(
            f"The pattern in `find` repeats more than {MAX_REPEATS:,} times.",
            "Use smaller counts in {…}, or + and *.",
        )


def _literal(needle: str) -> str:
    """A pattern for `needle` that forgives the kind of space and of quotation mark."""
    words = [re.escape(word) for word in needle.split()]
    if not words:
        return re.escape(needle)
    lead, trail = (r"\s" if edge.isspace() else "" for edge in (needle[0], needle[-1]))
    pattern = lead + r"\s++".join(words) + trail
    # Chinese may be broken between any two characters, and has no spaces to show where.
    gap = rf"(?<={_WIDE})(?:\\s\+\+)?(?={_WIDE})|(?<={_WIDE})(?=\w)|(?<=\w)(?={_WIDE})"
    pattern = re.sub(gap, r"\\s*+", pattern)
    return re.sub('["“”]', '["“”]', re.sub("['‘’]", "['‘’]", pattern))


def _hits(text: str, needle: str, is_regex: bool, match_case: bool) -> Iterator[tuple[int, int]]:
    import regex  # slow to import, and most calls never search

    if len(needle) > MAX_PATTERN:
        raise invalid(
            f"`find` is longer than {MAX_PATTERN:,} characters.", "Search for a shorter part."
        )
    flags = regex.MULTILINE | (0 if match_case else regex.IGNORECASE | regex.FULLCASE)
    if is_regex:
        _check_size(needle)
    try:
        pattern = regex.compile(needle if is_regex else _literal(needle), flags)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise invalid(
            f"`find` is not a valid regular expression: {error}.",
            "Correct the pattern, or leave out `regex` to search for it as plain text.",
        ) from None
    deadline = time.process_time() + REGEX_SECONDS
    try:
        matches = pattern.finditer(text, timeout=REGEX_SECONDS, concurrent=True)
        for count, match in enumerate(matches, 1):
            if count % 4096 == 0 and time.process_time() > deadline:
                raise TimeoutError
            if match.end() > match.start():
                yield match.span()
    except (TimeoutError, MemoryError):
        raise invalid(
            f"The pattern in `find` took more than {REGEX_SECONDS:g} s on this page.",
            "Simplify it: avoid nested repeats such as (a+)+, and begin with fixed text.",
        ) from None


def _across(
    text: str, needle: str, match_case: bool, written: list[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """The matches that markup interrupts. Only a stretch that may hold one is read closely."""
    edges = [0, *chain.from_iterable(written), len(text)]
    gaps = (
        text[a:b] + "\1" * (c - b)
        for a, b, c in zip(edges[::2], edges[1::2], [*edges[2::2], 0], strict=True)
    )
    rest, prose = "".join(gaps), None
    folds = any(sign.lower() != sign.upper() for sign in needle if not sign.isascii())
    wanted, start = skeleton(needle, folds), 0
    while start < len(text):
        end = _break_after(text, start + _STRETCH)
        reach = _break_after(text, end + 10 * len(needle))
        if wanted in skeleton(rest[start:reach], folds):
            visible = Visible(text, prose := prose or prose_spans(text), start, reach)
            hits = (
                visible.source_span(*hit) for hit in _hits(visible.text, needle, False, match_case)
            )
            yield from (hit for hit in hits if hit[0] < end)
        start = end


def _break_after(text: str, offset: int) -> int:
    """Where the next paragraph starts, or failing that a line or a word."""
    found = (
        at + len(m)
        for m in ("\n\n", "\n", " ")
        if (at := text.find(m, offset, offset + _STRETCH)) >= 0
    )
    return next(found, min(offset + _STRETCH, len(text)))


def _seen(text: str, needle: str, match_case: bool) -> Iterator[tuple[int, int]]:
    """The matches in the text as it is written, and those that only its markup interrupts."""
    written = list(islice(_hits(text, needle, False, match_case), MAX_HITS + 1))
    across = _across(text, needle, match_case, written) if len(written) <= MAX_HITS else ()
    reached = 0
    for start, end in heapq.merge(written, across):
        if start >= reached:
            yield start, (reached := end)


def find(
    text: str, needle: str, *, regex: bool = False, match_case: bool = False, context: int = 200
) -> list[Window]:
    """The matches of `needle`, in windows that never overlap.

    Windows that touch are merged up to MAX_WINDOW characters; a single match is never cut.
    """
    if not needle:
        return []
    context = max(context, 0)
    longest = max(MAX_WINDOW, 3 * context)
    windows: list[Window] = []
    hits = _hits(text, needle, True, match_case) if regex else _seen(text, needle, match_case)
    for count, (start, end) in enumerate(hits):
        if count == MAX_HITS:
            raise invalid(
                f"`find` matches more than {MAX_HITS:,} times.", "Search for something rarer."
            )
        left, right = max(start - context, 0), min(end + context, len(text))
        if windows and left <= (last := windows[-1]).end:
            if right - last.start <= longest:
                last.end = right
                last.hits.append((start, end))
                continue
            last.end = left = (last.hits[-1][1] + start) // 2
        windows.append(Window(left, right, [(start, end)]))
    return windows


def some_windows(
    text: str, needle: str, regex: bool, match_case: bool, context: int, skip: int, most: int
) -> tuple[int, int, list[Window], list[str]]:
    """The numbers of matches and of windows, then the chosen windows and their sections."""
    windows = find(text, needle, regex=regex, match_case=match_case, context=context)
    chosen = windows[skip : skip + most]
    outline = headings(text) if chosen else []
    sections = [section_at(outline, window.hits[0][0]) for window in chosen]
    return sum(len(window.hits) for window in windows), len(windows), chosen, sections
