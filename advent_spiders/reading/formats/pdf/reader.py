"""PDF files to Markdown, with a mark at each page."""

from __future__ import annotations

import re
from contextlib import closing
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document, check_length, step
from advent_spiders.reading.formats.pdf import layout, tables
from advent_spiders.reading.formats.pdf.drawing import Drawing
from advent_spiders.reading.formats.pdf.layout import Box, Line, Word
from advent_spiders.reading.formats.pdf.words import PageText, clean
from advent_spiders.reading.html.tables import pipe_table

MAX_PAGES = 2_000
_BLANK = "have no text (scanned, blank or damaged)"
_GARBLED = "use a font that does not say which letters it shows, so their text may be noise"
_UNTABLED = "could not be searched for tables, so any stand as plain lines"
_PICTURE = "are mostly picture, whose words are missing or were guessed by OCR"


def _open(body: bytes) -> Any:
    try:
        pdf = pypdfium2.PdfDocument(body)
        pdf.init_forms()
        return pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise AdventError(
                Code.UNSUPPORTED,
                "The PDF is locked with a password.",
                "Use `download` to save it, and open it with its password.",
            ) from None
        raise AdventError(Code.UNSUPPORTED, "The PDF is damaged or cut short.") from None


def _lines(rows: list[list[Word]], grids: list[list[Box]] | None) -> list[Line]:
    """The page's lines, with each table where its first word was drawn. No `grids`, no tables."""
    owner: dict[int, Line] = {}

    def take(table: tables.Table) -> Line:
        words = table.words
        heights = [word.y for word in words]
        left, right = min(word.left for word in words), max(word.right for word in words)
        line = Line(pipe_table(table.texts), left, right, max(heights), words[0].size, [])
        line.depth = line.y - min(heights) or 1
        owner.update(dict.fromkeys(map(id, words), line))
        return line

    def free(row: list[Word]) -> list[Word]:
        return [word for word in row if id(word) not in owner] if owner else row

    walls = []
    for cells in grids or ():
        if table := tables.ruled(cells, [word for row in rows for word in free(row)]):
            walls.append(take(table))
    for table in () if grids is None else tables.spaced(list(filter(None, map(free, rows))), walls):
        take(table)
    lines: dict[int, Line] = {}
    for row in rows:
        held = [owner[id(word)] for word in row if id(word) in owner]
        rest = layout.by_column(words) if (words := free(row)) else []
        lines |= {id(line): line for line in (*held, *rest)}
    for line in lines.values():
        line.words = []  # a long book's words would take hundreds of megabytes
    return layout.in_reading_order(list(lines.values()))


def _page(pdf: Any, number: int) -> tuple[list[Line], str]:
    """A page's lines, and the reason to doubt them, if any."""
    with step("A page", []), closing(pdf[number]) as page:
        text = PageText(page, pdf.formenv)
        if not text.lines:
            return [], _BLANK
        with step("Tables", []):
            drawing = Drawing(page)
            doubt = _GARBLED if text.garbled else _PICTURE if drawing.pictured > 0.5 else ""
            return _lines(text.lines, drawing.grids(text.quarters)), doubt
        return _lines(text.lines, None), _UNTABLED
    return [], _BLANK


def _stated(pdf: Any, key: str) -> str:
    try:
        return " ".join(clean(pdf.get_metadata_value(key)).split())[:300]
    except UnicodeDecodeError:
        return ""


def read_pdf(body: bytes) -> Document:
    with closing(_open(body)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise AdventError(
                Code.TOO_LARGE, f"The PDF has {len(pdf):,} pages; the limit is {MAX_PAGES:,}."
            )
        pages: list[list[Line]] = []
        doubts: dict[str, list[str]] = {}
        length = 0
        for number in range(len(pdf)):
            lines, doubt = _page(pdf, number)
            pages.append(lines)
            doubts.setdefault(doubt, []).append(str(number + 1))
            check_length(length := length + sum(len(line.text) for line in lines))
        document = Document("", "application/pdf", _stated(pdf, "Title"), _stated(pdf, "Author"))
        document.date = iso_day(_stated(pdf, "CreationDate"))
        if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            document.warnings.append("The PDF is an XFA form, whose fields cannot be read.")
    if not any(pages):
        raise AdventError(
            Code.UNSUPPORTED,
            "The PDF has no text layer: its pages are scanned images, or blank.",
            "Pass `screenshot` to see a page, with #page=N on the address, or use `download`.",
        )
    for doubt in filter(None, doubts):
        listed = ", ".join(doubts[doubt][:20]) + (", …" if len(doubts[doubt]) > 20 else "")
        document.warnings.append(
            f"These pages {doubt}: {listed}. To see one, pass `screenshot` with #page=N."
        )
    layout.drop_running_heads(pages)
    levels = layout.heading_levels(pages)
    parts, offset = [], 0
    for number, page in enumerate(pages, 1):
        parts.append(f"[Page {number}]\n\n{layout.page_markdown(page, levels)}".rstrip())
        document.page_starts.append(offset)
        document.anchors[f"page={number}"] = offset
        offset += len(parts[-1]) + 2
    document.text = "\n\n".join(parts)
    if not document.title and (heading := re.search(r"(?m)^# (.+)", parts[0])):
        document.title = heading[1]
    return document


def picture(body: bytes, number: int) -> bytes:
    """Page `number` as a PNG that a model can read."""
    from advent_spiders.reading.formats.images import MAX_SIDE, small_png

    with closing(_open(body)) as pdf:
        if not 1 <= number <= len(pdf):
            raise invalid(f"The PDF has no page {number}: its last is {len(pdf):,}.")
        try:
            with closing(pdf[number - 1]) as page:
                return small_png(page.render(scale=(MAX_SIDE - 1) / max(page.get_size())).to_pil())
        except pypdfium2.PdfiumError:
            raise AdventError(Code.UNSUPPORTED, f"Page {number} of the PDF is damaged.") from None
