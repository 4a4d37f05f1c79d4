"""Word, PowerPoint and Excel files, old and new, with OpenDocument and RTF, to Markdown."""

from __future__ import annotations

import io
import re

import anydoc

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document, check_length
from advent_spiders.reading.formats.office_code import with_listings
from advent_spiders.reading.markdown.links import resolve_links, strip_links
from advent_spiders.reading.markdown.outline import heading_anchors

_MAX_CELLS = 1_000_000

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN = "application/vnd.oasis.opendocument."
KINDS: dict[anydoc.Format, tuple[str, str]] = {
    "docx": ("Word", _OFFICE + "wordprocessingml.document"),
    "pptx": ("PowerPoint", _OFFICE + "presentationml.presentation"),
    "xlsx": ("Excel", _OFFICE + "spreadsheetml.sheet"),
    "odt": ("OpenDocument", _OPEN + "text"),
    "odp": ("OpenDocument", _OPEN + "presentation"),
    "ods": ("OpenDocument", _OPEN + "spreadsheet"),
    "doc": ("Word", "application/msword"),
    "ppt": ("PowerPoint", "application/vnd.ms-powerpoint"),
    "rtf": ("RTF", "application/rtf"),
}
_BLANK_HEADER = re.compile(r"(?m)^\|(?:  \|)++\n(\|(?: --- \|)++\n)(?:\|(?:  \|)++\n)*+(\|.*\n)")
_BLANK_ROW = re.compile(r"(?m)^\|(?:  \|)++\n(?!\| --- )")


def format_of(body: bytes) -> anydoc.Format | None:
    found = anydoc.format_from_bytes(body)
    return found if found in KINDS else None


def check_cells(cells: int) -> None:
    if cells > _MAX_CELLS:
        raise AdventError(
            Code.TOO_LARGE,
            f"The workbook has more than {_MAX_CELLS:,} cells.",
            "Use `download` to save it.",
        )


def locked(name: str) -> AdventError:
    return AdventError(
        Code.UNSUPPORTED,
        f"The {name} file is locked with a password.",
        "Use `download` to save it, and open it with its password.",
    )


def read_office(
    body: bytes, format: anydoc.Format, url: str, include_links: bool, heading: str = ""
) -> Document:
    """`heading` is for a workbook of one sheet, which the library leaves unnamed."""
    name, kind = KINDS[format]
    try:
        text = anydoc.to_markdown_bytes(body, format)
    except anydoc.EncryptedError:
        raise locked(name) from None
    except anydoc.ResourceLimitError as error:
        raise AdventError(
            Code.TOO_LARGE, f"The {name} file is too large: {error}.", "Use `download` to save it."
        ) from None
    except anydoc.ConvertError as error:
        raise AdventError(Code.UNSUPPORTED, f"The {name} file is damaged.") from error
    text = _BLANK_ROW.sub("", _BLANK_HEADER.sub(r"\2\1", text))
    if heading and not text.startswith("## "):
        text = f"## {heading}\n\n{text}"
    text = (resolve_links(text, url) if include_links else strip_links(text)).strip("\n")
    text = with_listings(text)
    document = Document(text, kind, anchors=heading_anchors(text))
    if not text:
        document.warnings.append(f"The {name} file has no text: it is empty, or only pictures.")
    return document


def read_old_office(body: bytes, url: str, include_links: bool) -> Document | None:
    """An RTF, .doc, .xls or .ppt file, or None if it only has the same container."""
    if "EncryptedPackage".encode("utf-16-le") in body:
        raise locked("Office")
    if not (format := format_of(body)):
        return None
    if format == "xlsx":
        return _old_workbook(body, url, include_links)
    return read_office(body, format, url, include_links)


def _old_workbook(body: bytes, url: str, include_links: bool) -> Document:
    """xlrd measures it first: it keeps one copy of a text that many cells share."""
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=body, logfile=io.StringIO(), ragged_rows=True)
    except Exception as error:  # it fails in many ways on a damaged file
        if "encrypted" in str(error):
            raise locked("Excel") from None
        raise AdventError(Code.UNSUPPORTED, "The Excel file is damaged.") from error
    rows = [sheet.row_values(n) for sheet in book.sheets() for n in range(sheet.nrows)]
    check_cells(sum(map(len, rows)))
    check_length(sum(len(cell) for row in rows for cell in row if isinstance(cell, str)))
    shown = [" ".join(sheet.name.split()) for sheet in book.sheets() if not sheet.visibility]
    document = read_office(body, "xlsx", url, include_links, "".join(shown[:1]))
    document.content_type = "application/vnd.ms-excel"
    if len(shown) < book.nsheets:
        document.warnings.append("Hidden sheets are left out.")
    return document
