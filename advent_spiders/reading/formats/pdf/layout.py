"""The lines of a PDF's pages, put in reading order and joined into paragraphs and headings."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from advent_spiders.reading.markdown.links import plain

SOFT_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen that breaks a word
_MAX_FLOWS = 60
_ITEM = re.compile(r"[•◦▪●■·–-]\s|\(?\d{1,3}[.)]\s|\[\d+\]\s")
_WIDE = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_PAGE_NUMBER = re.compile(
    r"(?i)\W*(?:page|p\.|第)?\s*(\d{1,5})\s*页?\W*(?:(?:of|/|共)\s*\d+\s*页?)?"
)
_SHORTEST_COLUMN = 8  # in ems

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""


@dataclass(slots=True)
class Word:
    """`y` is its foot, and grows upward."""

    text: str
    left: float
    right: float
    y: float
    size: float


@dataclass(slots=True)
class Line:
    """A line, the part of one that stands in one column, or a whole table."""

    text: str
    left: float
    right: float
    y: float
    size: float
    words: list[Word]
    beside: bool = False  # it follows a gutter on its row
    depth: float = 0  # how far a table reaches below its first row

    @classmethod
    def of(cls, words: list[Word]) -> Line:
        first, last = words[0], words[-1]
        # A footnote's mark at either end is not the line's size.
        usual = sorted((first, words[len(words) // 2], last), key=lambda word: word.size)[1]
        left, right = min(first.left, last.left), max(first.right, last.right)
        return cls(" ".join([word.text for word in words]), left, right, usual.y, usual.size, words)


def turned(box: Box, quarters: int) -> Box:
    """`box` after the page is turned anticlockwise."""
    left, bottom, right, top = box
    for _ in range(quarters % 4):
        left, bottom, right, top = -top, left, -bottom, right
    return left, bottom, right, top


def by_column(words: list[Word]) -> list[Line]:
    """A row of words, cut where it jumps the gutter between two columns of text."""
    whole = Line.of(words)
    least, lines, start = _SHORTEST_COLUMN * whole.size, [], 0
    for number, (before, word) in enumerate(itertools.pairwise(words), 1):
        if word.left - before.right > 1.4 * whole.size:
            if before.right - words[start].left < least or whole.right - word.left < least:
                break
            lines.append(Line.of(words[start:number]))
            start = number
    lines.append(Line.of(words[start:]) if start else whole)
    for line in lines[1:]:
        line.beside = True
    return lines


def run_on(above: str, below: str) -> str:
    """What stands between the two halves of a wrapped line."""
    broken = above.endswith((SOFT_HYPHEN, "-")) and len(above) > 1 and below[0].isalpha()
    return "" if broken or (_WIDE.match(above[-1]) and _WIDE.match(below)) else " "


def _unzip_columns(lines: list[Line]) -> list[Line]:
    """Where columns were drawn row by row, finish each before the next."""
    edges = Counter(round(line.left / 4) for line in lines if line.beside)
    gutters = sorted(edge * 4 - 4 for edge, count in edges.items() if count >= 3)
    if not gutters:
        return lines
    ordered: list[Line] = []
    band: list[Line] = []
    for line in (*lines, None):
        if line and not any(line.left < gutter and gutter + 8 < line.right for gutter in gutters):
            band.append(line)
            continue
        ordered += sorted(band, key=lambda part: sum(part.left >= gutter for gutter in gutters))
        ordered += [line] if line else []
        band = []
    return ordered


def in_reading_order(lines: list[Line]) -> list[Line]:
    """The order of drawing, changed only where the layout plainly contradicts it."""
    flows: list[list[Line]] = []
    for line in _unzip_columns(lines):
        last = flows[-1][-1] if flows else None
        step = last.y - last.depth - line.y if last else 0
        if last and -line.size < step < 5 * line.size and line.right > last.left - 20:
            flows[-1].append(line)
        else:
            flows.append([line])
    if len(flows) > _MAX_FLOWS:
        return [line for flow in flows for line in flow]
    boxes = [
        (
            min(line.left for line in flow),
            max(line.right for line in flow),
            min(line.y - line.depth for line in flow),
            max(line.y + line.size / 2 for line in flow),
        )
        for flow in flows
    ]

    def precedes(a: int, b: int) -> bool:
        (left, right, bottom, top), (left_b, right_b, bottom_b, top_b) = boxes[a], boxes[b]
        if left < right_b and left_b < right:
            return bottom >= top_b
        columns = min(len(flows[a]), len(flows[b])) > 1 and bottom < top_b and bottom_b < top
        return columns and right <= left_b and not re.search("[\u0590-\u06ff]", flows[a][0].text)

    waiting = {
        b: {a for a in range(len(flows)) if a != b and precedes(a, b)} for b in range(len(flows))
    }
    ordered: list[Line] = []
    while waiting:
        ready = (b for b, before in waiting.items() if before.isdisjoint(waiting))
        index = next(ready, next(iter(waiting)))
        del waiting[index]
        ordered += flows[index]
    return ordered


def drop_running_heads(pages: list[list[Line]]) -> None:
    """Remove page numbers, and the repeats of a first or last line that never changes."""
    places: dict[tuple[str, int], list[tuple[int, Line]]] = {}
    for number, page in enumerate(pages):
        rows = sorted(page, key=lambda line: line.y)
        if len(rows) < 2:
            continue
        # Set apart from the text, unlike the first and last items of a long list.
        for end, beside in ((rows[0], rows[1]), (rows[-1], rows[-2])):
            apart = abs(end.y - beside.y) > 2 * end.size and end.size <= beside.size + 1
            if apart and not end.depth and len(end.text) < 100:
                key = re.sub(r"\d+", "0", end.text), round(end.y)
                places.setdefault(key, []).append((number, end))
    for found in (found for found in places.values() if len(found) >= 3):
        counts = [(_PAGE_NUMBER.fullmatch(line.text), number) for number, line in found]
        offsets = {int(count[1]) - number if count else None for count, number in counts}
        if len(offsets) == 1 and None not in offsets:
            repeats = found
        elif len({line.text for _, line in found}) == 1 and len(found) >= 0.8 * (len(pages) - 1):
            repeats = found[1:]
        else:
            continue
        for number, line in repeats:
            pages[number].remove(line)


def heading_levels(pages: list[list[Line]]) -> dict[int, int]:
    """Type sizes that stand out from the body's, and the level of heading that each marks."""
    sizes: Counter[int] = Counter()
    for page in pages:
        for line in page:
            sizes[round(line.size)] += 0 if line.depth else len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    large = (size for size in sizes if size > 1.15 * body and sizes[size] < 0.5 * sizes[body])
    return {size: min(rank, 4) for rank, size in enumerate(sorted(large, reverse=True), 1)}


def _joined(lines: list[Line], column: float) -> str:
    """A block's text. A line that fills its column was wrapped; a shorter one was ended."""
    width = max(column, *(line.right - line.left for line in lines))
    parts = [lines[0].text]
    for above, line in itertools.pairwise(lines):
        reach = above.right - above.left
        # A row of a table also spans the column, but with few letters.
        is_dense = reach < 0.7 * above.size * (len(above.text) + len(_WIDE.findall(above.text)))
        full = is_dense and reach > 0.8 * width and width > 12 * above.size
        if above.text.endswith((SOFT_HYPHEN, "-")) and line.text[0].isalpha():
            gap = ""
        elif not full or _ITEM.match(line.text):
            gap = "\n"
        else:
            gap = run_on(above.text, line.text)
        parts += (gap, line.text)
    text = re.sub(f"{SOFT_HYPHEN}(?=[A-Z0-9])", "-", "".join(parts)).replace(SOFT_HYPHEN, "")
    return plain(text)


def page_markdown(lines: list[Line], levels: dict[int, int]) -> str:
    pairs = list(itertools.pairwise(lines))
    steps = Counter(round(a.y - b.y) for a, b in pairs if 0 < a.y - b.y < 2.5 * b.size)
    leading = max(steps, key=steps.__getitem__, default=0)
    blocks = [lines[:1]] if lines else []
    for above, line in pairs:
        step = above.y - line.y
        level = levels.get(round(line.size))
        near = -line.size < step <= (1.5 * line.size if level else 1.25 * leading + 1)
        indented = 0.8 < (line.left - above.left) / line.size < 4 and above.text[-1] in ".。"
        tabular = above.depth or line.depth
        if near and not indented and not tabular and levels.get(round(above.size)) == level:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    widths = sorted(line.right - line.left for line in lines if not line.depth)
    column = widths[len(widths) * 4 // 5] if widths else 0
    written = []
    for block in blocks:
        text, level = _joined(block, column), levels.get(round(block[0].size))
        if block[0].depth:
            written.append(text)
        elif level and len(text) < 200 and re.search(r"[^\W\d]{2}", text) and ". . ." not in text:
            written.append(f"{'#' * level} {' '.join(text.split())}")
        else:
            written.append(re.sub(r"(?m)^(?=#{1,6} |```|~~~|[-=]{3,}$)", r"\\", text))
    return "\n\n".join(written)
