"""Tables on a PDF page: those whose cells are ruled, and those that only white space parts."""

from __future__ import annotations

import itertools
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from advent_spiders.reading.formats.pdf.layout import SOFT_HYPHEN, Box, Line, Word, run_on

_NUMBER = re.compile(r"[^\w]*\d[\d\W⁰-⁹¹²³]*[a-zA-Z]?|[-–—†‡#*.$€£¥%]+|n\.?/?a\.?", re.IGNORECASE)
_MARKER = re.compile(r"\W|[(\[]?(\d{1,3}|[a-z]|[ivx]+)[.)\]]|\d+(\.\d+)+\.?|[o\d]", re.IGNORECASE)
_LEADER = re.compile(r"(?: ?[.…·_]){4,}")
_LONGEST_CELL = 1_500
_PROSE = 14  # in ems: the least width of a column of running text
_MAX_PIECES = 5_000

Row = list[list[Word]]


@dataclass
class Table:
    rows: list[Row]

    @property
    def words(self) -> list[Word]:
        return [word for row in self.rows for cell in row for word in cell]

    @property
    def texts(self) -> list[list[str]]:
        return [[_text(cell) for cell in row] for row in self.rows]


def _text(words: list[Word]) -> str:
    text = words[0].text if words else ""
    for before, word in itertools.pairwise(words):
        wrapped = before.y - word.y > word.size / 2
        text += (run_on(before.text, word.text) if wrapped else " ") + word.text
    text = re.sub(f"{SOFT_HYPHEN}(?=[a-z])", "", text).replace(SOFT_HYPHEN, "-")
    return _LEADER.sub("", text).strip()


def _numeric(words: list[Word]) -> bool:
    return bool(words) and all(_NUMBER.fullmatch(word.text) for word in words)


def _levels(pieces: list[Line]) -> list[list[Line]]:
    """`pieces` grouped by the height at which they stand, from the top and then the left."""
    levels: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.y):
        if levels and levels[-1][0].y - piece.y < 0.45 * piece.size:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    return [sorted(level, key=lambda piece: piece.left) for level in levels]


def _join_wrapped(rows: list[Row]) -> list[Row]:
    """Join the lines of text that belong to one row."""
    joined = rows[:1]
    for row in rows[1:]:
        above = joined[-1]
        first = next(cell[0] for cell in row if cell)
        step = min(word.y for cell in above for word in cell) - first.y
        clash = any(a and _numeric(b) and _numeric(a[-1:]) for a, b in zip(above, row, strict=True))
        goes_on = first.text[0].islower() or first.text[0] == "("
        # Beside a block that is half a line out of step, a label and its value start a row.
        under = [a[-1] for a, b in zip(above, row, strict=True) if a and b]
        is_pair = len(under) == sum(map(bool, row)) > 1 and not goes_on and step < 0.8 * first.size
        clash = clash or is_pair or (bool(row[0] and above[0]) and above[0][-1].text[-1] in ":：")
        # A label may wrap before its figures, after them, or on both sides.
        label_above = (
            not any(above[1:]) and (goes_on or not row[0]) and above[0][-1].text[-1] != ":"
        )
        fewer = sum(map(bool, row)) < sum(map(bool, above))
        rest = fewer and (goes_on or not row[0]) and not any(map(_numeric, row))
        close = step < 1.45 * first.size and (label_above or rest)
        if not clash and (step < 0.8 * first.size or close):
            joined[-1] = [a + b for a, b in zip(above, row, strict=True)]
        else:
            joined.append(row)
    return joined


def _unstacked(row: Row) -> list[Row]:
    """The rows that stand between two rules: many tables rule only their columns."""
    stacks = [[Line.of([word]) for word in cell] for cell in row]
    figures = [piece for n, stack in enumerate(stacks) if n and _numeric(row[n]) for piece in stack]
    if not 1 < len(_levels(figures)) <= len(_levels(next(filter(None, stacks)))):
        return [row]
    column = {id(word): number for number, cell in enumerate(row) for word in cell}
    rows: list[Row] = []
    for level in _levels([piece for stack in stacks for piece in stack]):
        rows.append([[] for _ in row])
        for piece in level:
            rows[-1][column[id(piece.words[0])]] += piece.words
    return _join_wrapped(rows)


def _edges(places: list[float]) -> list[float]:
    places.sort()
    return places[:1] + [b for a, b in itertools.pairwise(places) if b - a > 1]


def _two_cells(a: Word, b: Word) -> bool:
    """Whether a figure stands so far from the word before it that a rule is missing."""
    gap = (b.left - a.right) / a.size
    apart = gap > 1 and len(a.text) > 1 and abs(a.y - b.y) < 1
    return apart and _numeric([b] if gap > 2.5 else [a, b])


def ruled(cells: list[Box], words: list[Word]) -> Table | None:
    """The table whose rules make `cells`, unless they are a chart's, a frame's or too few."""
    lefts, tops = _edges([cell[0] for cell in cells]), _edges([-cell[3] for cell in cells])
    if len(lefts) * len(tops) > 20 * len(cells):
        return None
    owner: dict[tuple[int, int], tuple[int, int]] = {}
    for left, bottom, right, top in cells:
        down = range(bisect_right(tops, 1 - top) - 1, bisect_right(tops, -bottom - 1))
        across = range(bisect_right(lefts, left + 1) - 1, bisect_right(lefts, right - 1))
        owner |= dict.fromkeys(itertools.product(down, across), (down.start, across.start))
    floor, wall = min(cell[1] for cell in cells), max(cell[2] for cell in cells)
    rows: list[Row] = [[[] for _ in lefts] for _ in tops]
    for word in words:
        x, y = (word.left + word.right) / 2, word.y + word.size / 2
        if lefts[0] < x < wall and floor < y < -tops[0]:
            place = bisect_right(tops, -y) - 1, bisect_right(lefts, x) - 1
            row, column = owner.get(place, place)
            rows[row][column].append(word)
    filled = [cell for row in rows for cell in row if cell]
    crowded = sum(any(map(_two_cells, cell, cell[1:])) for cell in filled)
    if (
        sum(sum(map(bool, row)) > 1 for row in rows) < 2
        or len(filled) < 0.2 * len(cells)
        or crowded > 0.1 * len(filled)
    ):
        return None
    table = Table([part for row in rows if any(row) for part in _unstacked(row)])
    longest = max(sum(len(word.text) for word in cell) for row in table.rows for cell in row)
    return table if longest < _LONGEST_CELL else None


def _pieces(line: list[Word]) -> list[Line]:
    """A line, cut wherever the gap is wider than a space."""
    groups = [line[:1]]
    for before, word in itertools.pairwise(line):
        gap = max(word.left - before.right, before.left - word.right) / word.size
        if before.text in ("$", "€", "£", "¥") and word.text[-1].isdigit():
            gap = 0
        led = before.text.endswith("....") and word.text[0] != "."
        if gap > 0.9 or (gap > 0.45 and _numeric([before, word])) or led:
            groups.append([])
        groups[-1].append(word)
    return [Line.of(group) for group in groups]


def _wide(piece: Line) -> bool:
    return piece.right - piece.left > _PROSE * piece.size and not _LEADER.search(piece.text)


def _part_prose(lines: list[list[Line]]) -> tuple[list[Line], list[Line]]:
    """The pieces that make up paragraphs, and the rest, in which a wrapped cell is one piece."""
    stacks: list[list[Line]] = []
    cells: dict[int, float] = {}  # the height of its row, for each stack that is a cell
    rest: list[Line] = []
    label: Line | None = None  # the cell drawn last, which may have a long one beside it
    for line in lines:
        for piece in line:
            free = len(line) == 1 or _wide(line[-1])
            beside = (
                label and label.right < piece.left and -0.5 < (piece.y - label.y) / piece.size < 4
            )
            near = (n for n in range(len(stacks))[-4:] if free and _under(stacks[n][-1], piece))
            above = max(near, default=-1)
            if label and beside and free and _wide(piece) and cells.get(above) != label.y:
                cells[len(stacks)] = label.y
                stacks.append([piece])
            elif above >= 0:
                stacks[above].append(piece)
                label = label if above in cells else None
            elif free and _wide(piece):
                stacks.append([piece])
                label = None
            else:
                rest.append(piece)
                listed = piece is line[0] and (
                    piece.text.isdigit() or _MARKER.fullmatch(piece.text)
                )
                label = None if listed else piece
    prose: list[Line] = []
    for number, stack in enumerate(stacks):
        if number in cells:
            rest.append(cell := Line.of([word for piece in stack for word in piece.words]))
            cell.y, cell.right = cells[number], max(piece.right for piece in stack)
        else:
            (prose if len(stack) > 2 else rest).extend(stack)
    return prose, rest


def _under(above: Line, piece: Line) -> bool:
    near = 0 < above.y - piece.y < 2 * piece.size and abs(above.left - piece.left) < 3 * piece.size
    return near and _wide(above)


def _lines_up(level: list[Line], others: list[list[Line]]) -> bool:
    """Whether most of a row's later cells share an edge or a middle with a cell of `others`."""
    above = [piece for other in others for piece in other]
    aligned = sum(
        any(
            min(abs(a := piece.left - o.left), abs(b := piece.right - o.right), abs(a + b) / 2)
            < piece.size
            for o in above
        )
        for piece in level[1:]
    )
    return 2 * aligned > len(level) - 1


def _ends(run: list[list[Line]], level: list[Line], walls: list[Line]) -> bool:
    """Whether `level` is no part of the table that `run` may be."""
    above, first = run[-1][0], level[0]
    rows = [row for row in run[-12:] if len(row) > 1]
    if not rows:
        return True
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    foot = min(piece.words[-1].y for piece in run[-1])
    if foot - max(piece.words[0].y for piece in level) > 3.2 * first.size or any(
        first.y < wall.y < above.y and wall.left < right and left < wall.right for wall in walls
    ):
        return True
    if len(level) == 1:
        return first.right - first.left > 0.7 * (right - left)
    # Another table, or a list, may follow closely. A heading need not line up with its figures.
    body = [row for row in rows[-4:] if _numeric(row[-1].words) and not _numeric(row[0].words)]
    listed = len(run) > 3 and all(len(row) == 1 for row in run[-3:])
    return len(body) > 1 and not _lines_up(level, rows[-1:] if listed else rows)


def _runs(levels: list[list[Line]], walls: list[Line]) -> Iterator[list[list[Line]]]:
    """The stretches of neighbouring rows that begin with a row of several pieces."""
    run: list[list[Line]] = []
    for level in levels:
        if run and len(level) == 1 and level[0].left > max(row[-1].right for row in run[-12:]):
            continue  # it stands in the page's next column
        if run and _ends(run, level, walls):
            yield run
            run = []
        if len(level) > 1 or run:
            run.append(level)
    yield run


def _met(columns: list[list[float]], piece: Line | Word) -> list[int]:
    return [
        n for n, (left, right) in enumerate(columns) if left < piece.right and piece.left < right
    ]


def _columns(run: list[list[Line]]) -> list[list[float]]:
    """Their left and right edges. The fullest rows decide, since a heading may span several."""
    columns: list[list[float]] = []
    for level in sorted(run, key=len, reverse=True):
        for piece in level:
            met = _met(columns, piece)
            if not met and len(level) > 1:
                columns.append([piece.left, piece.right])
            elif len(met) == 1 and len(level) > 1:
                edges = columns[met[0]]
                edges[:] = min(edges[0], piece.left), max(edges[1], piece.right)
    return sorted(columns)


def _wraps(run: list[list[Line]]) -> bool:
    """Whether the last line only finishes a cell of the row above it."""
    last, above = run[-1][0], run[-2]
    return len(above) > 1 and last.text[0].islower() and above[0].y - last.y < 1.45 * last.size


def _spaced(run: list[list[Line]]) -> Table | None:
    while run and len(run[-1]) == 1 and not _wraps(run):
        run.pop()
    several = [level for level in run if len(level) > 1]
    if len(several) < 3 or len(several) < 0.4 * len(run):
        return None
    columns = _columns(run)
    rows: list[Row] = []
    spanning = 0
    for level in run:
        rows.append([[] for _ in columns])
        for piece in level:
            met = _met(columns, piece) or [max(bisect_right(columns, [piece.left]) - 1, 0)]
            spanning += len(met) > 1 and len(level) > 1
            apart = len(met) > 1 and _numeric(piece.words[-1:]) and len(level) > 1
            for word in piece.words:
                rows[-1][(_met(columns, word) or met)[0] if apart else met[0]].append(word)
    pieces = [piece for level in several for piece in level]
    listed = sum(len(level) == 2 and bool(_MARKER.fullmatch(level[0].text)) for level in several)
    wordy = sum(piece.right - piece.left > 11 * piece.size for piece in pieces)
    if (
        len(columns) < 2
        or len(pieces) < 0.45 * len(columns) * len(several)
        or spanning > 0.25 * len(pieces)
        or listed > 0.5 * len(several)
        or wordy > 0.6 * len(pieces)
    ):
        return None
    return Table(_join_wrapped(_join_heading(rows, columns)))


def _join_heading(rows: list[Row], columns: list[list[float]]) -> list[Row]:
    """Make one row of the lines above the first figures, bar those that span columns."""
    body = next((n for n, row in enumerate(rows[:8]) if row[0] and any(map(_numeric, row[1:]))), 0)
    while body and not any(rows[body - 1][1:]):
        body -= 1
    start = body
    while start and not any(
        len(_met(columns, Line.of(cell))) > 1 for cell in rows[start - 1] if cell
    ):
        start -= 1
        if start and _top(rows[start - 1]) - _top(rows[start]) > 1.5 * _size(rows[start]):
            break
    if body - start < 2:
        return rows
    heading = [list(itertools.chain(*cells)) for cells in zip(*rows[start:body], strict=True)]
    return [*rows[:start], heading, *rows[body:]]


def _top(row: Row) -> float:
    return max(word.y for cell in row for word in cell)


def _size(row: Row) -> float:
    return max(word.size for cell in row for word in cell)


def spaced(lines: list[list[Word]], walls: list[Line]) -> list[Table]:
    """The tables that are set without rules. None runs across one of `walls`."""
    cut = [_pieces(line) for line in lines]
    if sum(map(len, cut)) > _MAX_PIECES:
        return []
    prose, rest = _part_prose(cut)
    levels = _levels(rest)
    return [table for run in _runs(levels, prose + walls) if (table := _spaced(run))]
