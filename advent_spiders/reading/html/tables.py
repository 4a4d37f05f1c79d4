"""Tables: telling data from layout, and writing pipe tables."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress, islice

from advent_spiders.reading import document
from advent_spiders.reading.html.tree import Element, raw_text, text_of

MAX_SPAN = 50
_MOST_PADDING = 20
_LONGEST_REPEATED = 60
_LONGEST_CELL = 600
_LONGEST_NESTING = 150


def pipe_rows(rows: Iterable[Sequence[str]]) -> list[str]:
    """The lines of a pipe table whose header is the first row. Blank rows are left out."""
    table = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    table = [row for row in table if any(row)]
    if not table:
        return []
    used = sorted({index for row in table for index, cell in enumerate(row) if cell})
    if len(used) * len(table) <= _MOST_PADDING * sum(map(len, table)):
        table = [[row[i] if i < len(row) else "" for i in used] for row in table]
    # Otherwise one long row would pad all the others; Markdown lets body rows fall short.
    width = max(map(len, table))
    table[0] += [""] * (width - len(table[0]))
    table.insert(1, ["---"] * width)
    return [f"| {' | '.join(row)} |" for row in table]


def pipe_table(rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(pipe_rows(rows))


def check_table(rows: Iterator[Sequence[str]]) -> None:
    """Refuse rows whose pipe table would pass the limit on text, without building it."""
    used: set[int] = set()
    letters = lines = cells = 0

    def length(places: int) -> int:
        return letters + 3 * places + 2 * lines

    # Batches keep the loops over cells in C.
    while batch := list(islice(rows, 200)):
        batch = list(compress(batch, map(str.strip, map("".join, batch))))
        texts = list(map(str.strip, chain.from_iterable(batch)))
        used.update(compress(chain.from_iterable(map(range, map(len, batch))), texts))
        text = " ".join("".join(texts).split())
        letters += len(text) + text.count("|")
        lines, cells = lines + len(batch), cells + len(texts)
        if length(min(len(used) * lines, cells)) > document.MAX_TEXT:
            deque(rows, maxlen=0)  # a file that proves to be no table may still fit as text
    padded = len(used) * lines
    document.check_length(length(padded if padded <= _MOST_PADDING * cells else cells))


def _parts(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements of these kinds under `element`, but none of an inner table's."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag != "table":
            yield from _parts(child, *tags)


def rows_of(table: Element) -> list[list[Element]]:
    rows = (list(_parts(row, "td", "th")) for row in _parts(table, "tr"))
    return [row for row in rows if row]


def has_header(rows: list[list[Element]]) -> bool:
    return len(rows) > 1 and len(rows[0]) > 1 and all(cell.tag == "th" for cell in rows[0][1:])


def _letters(element: Element) -> int:
    return len(text_of(element).replace(" ", ""))


def holds_data(table: Element, rows: list[list[Element]]) -> bool:
    """Whether `table` is rows of values, rather than a frame that lays out a page."""
    if table.get("role") == "presentation" or max(map(len, rows), default=0) < 2:
        return False
    if table.find(".//table") is not None and not has_header(rows):
        # Old pages are laid out in tables within tables, with uneven rows of menus and prose.
        cells = (cell for row in rows for cell in row)
        is_even = len(rows) > 1 and len(set(map(len, rows))) == 1
        if not is_even or any(len(text_of(cell)) > _LONGEST_NESTING for cell in cells):
            return False
    # Text outside the cells, or a cell in a cell, would be lost or repeated in a grid.
    parts = [*(cell for row in rows for cell in row), *table.findall("caption")[:1]]
    if _letters(table) != sum(map(_letters, parts)):
        return False
    if any("\n" in raw_text(pre).strip() for pre in table.iter("pre")):
        return False
    if len(rows) > 1 and any(cell.tag == "th" for cell in rows[0]):
        return True
    longest = max(len(text_of(cell)) for row in rows for cell in row)
    if len(rows) == 1:
        return longest < _LONGEST_REPEATED
    return longest <= _LONGEST_CELL or (
        len(rows) > 2 and len(set(map(len, rows))) == 1 and longest <= 3 * _LONGEST_CELL
    )


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    return min(max(int(value[:4]), 1), MAX_SPAN) if value.isdecimal() else 1


def grid(rows: list[list[Element]], write: Callable[[Element], str]) -> list[list[str]]:
    """The cells in their columns. A short cell repeats down the rows that it spans."""
    lines: list[list[str]] = []
    above: dict[int, tuple[int, str]] = {}  # column -> (last row covered, text)
    for number, row in enumerate(rows):
        line: list[str] = []
        for cell in (*row, None):
            while (held := above.get(len(line))) and held[0] >= number:
                line.append(held[1])
            if cell is None:
                break
            text, down = write(cell), _span(cell, "rowspan")
            for value in [text] + [""] * (_span(cell, "colspan") - 1):
                if down > 1 and len(line) < MAX_SPAN:
                    short = len(value) <= _LONGEST_REPEATED
                    above[len(line)] = (number + down - 1, value if short else "")
                line.append(value)
        lines.append(line)
    return lines
