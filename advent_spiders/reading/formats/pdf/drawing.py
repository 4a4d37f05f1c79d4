"""What is drawn on a PDF page: the cells that its rules enclose, and its pictures."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from ctypes import c_float, c_int
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from advent_spiders.reading.formats.pdf.layout import Box, turned

_MAX_RULES = 5_000  # more are a map or a drawing, in which the search for cells is slow
_MAX_CROSSINGS = 20_000
_MAX_POINTS = 2_000
_THIN = 3  # in points


def _matrix(thing: Any, outer: Any) -> Any:
    pdfium.FPDFPageObj_GetMatrix(thing, raw := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(raw).multiply(outer) if outer else PdfMatrix.from_raw(raw)


def _strokes(path: Any, outer: Any) -> Iterator[Box]:
    """The straight lines of a path. A rule is as often a thin filled box as a line."""
    sides = c_float(), c_float(), c_float(), c_float()
    pdfium.FPDFPageObj_GetBounds(path, *sides)
    box = sides[0].value, sides[1].value, sides[2].value, sides[3].value
    left, bottom, right, top = box = outer.on_rect(*box) if outer else box
    if min(right - left, top - bottom) < _THIN:
        yield box
        return
    count = pdfium.FPDFPath_CountSegments(path)
    pdfium.FPDFPath_GetDrawMode(path, c_int(), stroked := c_int())
    if count > _MAX_POINTS or (not stroked.value and count < 8):
        return  # a drawing, or a cell's shading
    matrix, (x, y) = _matrix(path, outer), sides[:2]
    parts: list[list[tuple[float, float]]] = [[]]
    for number in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, number)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind != pdfium.FPDF_SEGMENT_LINETO:
            parts.append([])
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        parts[-1].append(matrix.on_point(x.value, y.value))
    for part in parts:
        for ends in itertools.pairwise(part) if stroked.value else [part] * (len(part) > 3):
            across, up = zip(*ends, strict=True)
            if min(max(across) - min(across), max(up) - min(up)) < _THIN:
                yield min(across), min(up), max(across), max(up)


class Drawing:
    def __init__(self, page: Any) -> None:
        self._rules: list[Box] = []
        area = 0.0
        holders = [(page.raw, pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject, None)]
        for holder, count, get, outer in holders:
            for number in range(count(holder)):
                kind = pdfium.FPDFPageObj_GetType(thing := get(holder, number))
                if kind == pdfium.FPDF_PAGEOBJ_PATH and len(self._rules) <= _MAX_RULES:
                    self._rules += _strokes(thing, outer)
                elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                    matrix = _matrix(thing, outer)
                    area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
                elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                    inner = pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject
                    holders.append((thing, *inner, _matrix(thing, outer)))
        self.pictured = area / max(math.prod(page.get_size()), 1)
        """The share of the page that pictures cover."""

    def grids(self, quarters: int) -> list[list[Box]]:
        """The cells of each ruled table, on the page turned by `quarters`."""
        rules = [turned(rule, quarters) for rule in self._rules]
        flat = [(a, (b + d) / 2, c, (b + d) / 2) for a, b, c, d in rules if c - a > d - b]
        upright = [((a + c) / 2, b, (a + c) / 2, d) for a, b, c, d in rules if c - a < d - b]
        crossings = len({rule[1] // _THIN for rule in flat}) * len(
            {rule[0] // _THIN for rule in upright}
        )
        if not 1 < crossings <= _MAX_CROSSINGS or len(rules) > _MAX_RULES:
            return []
        import tablers

        tables = tablers.find_tables(
            extract_text=False,
            horizontal_strategy="explicit",
            vertical_strategy="explicit",
            explicit_h_edges=[tablers.Edge("h", *rule) for rule in flat],
            explicit_v_edges=[tablers.Edge("v", *rule) for rule in upright],
            min_rows=2,
            min_columns=2,
            close_unclosed_boundaries=True,
            extend_partial_outer_boundaries=True,
        )
        return [[cell.bbox for cell in table.cells] for table in tables]
