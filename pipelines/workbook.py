"""The feed exporter for Excel workbooks."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.reading.records.prices import whole_price
from pipelines.exporters import TableExporter, as_text, fitted, is_begun

_MOST_ROWS = 1_048_576
_MAKER = "Advent Search"
_PRICES = re.compile(r"price|cost|价", re.IGNORECASE)
# Excel reads this as the code of a character.
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


class WorkbookExporter(TableExporter):
    """One row a result. Rows wait in a temporary file, so any number takes the same memory."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        if is_begun(file):
            raise invalid("Nothing can be appended to a workbook.", "Use -O, not -o.")
        super().__init__(file, **options)
        self._book, self._count = Workbook(write_only=True), 0
        self._book.properties.creator = self._book.properties.lastModifiedBy = _MAKER
        self._sheet: Any = self._book.create_sheet("Rows")
        self._sheet.freeze_panes = "A2"

    def head(self, names: list[str]) -> None:
        self._prices = [bool(_PRICES.search(name)) for name in names]
        for place in range(len(names)):
            self._sheet.column_dimensions[get_column_letter(place + 1)].width = 20
        cells = [self._cell(as_text(name)) for name in names]
        for cell in cells:
            cell.font = Font(bold=True)
        self._append(cells)

    def line(self, values: list[Any]) -> None:
        self._append(list(map(self._value, values, self._prices)))

    def _value(self, value: Any, is_price: bool) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        text = as_text(value)
        if not (price := whole_price(text, bare=is_price)):
            return self._cell(fitted(_ESCAPE.sub("_x005F_", _NOT_XML.sub("\ufffd", text))))
        before, amount, after = price
        return self._cell(amount, f'"{before}"#,##0.00##"{after}"'.replace('""', ""))

    def _cell(self, value: Any, shown_as: str = "General") -> Any:
        cell = WriteOnlyCell(self._sheet, None if value == "" else value)
        if isinstance(cell.value, str):
            cell.data_type = "s"  # and never a formula or an error
        if shown_as != "General":
            cell.number_format = shown_as
        return cell

    def _append(self, cells: list[Any]) -> None:
        if (count := self._count + 1) > _MOST_ROWS:
            raise AdventError(Code.TOO_LARGE, f"A sheet holds {_MOST_ROWS:,} rows.", "Use .csv.")
        self._sheet.append(cells)
        self._count = count

    def finish_exporting(self) -> None:
        # A feed may be a pipe, or open for appending, and a zip file is written out of order.
        with tempfile.TemporaryFile() as whole:
            self._book.save(whole)
            whole.seek(0)
            shutil.copyfileobj(whole, self.file)

    def continues(self, earlier: Path) -> bool:
        """Not one that a person has saved: its styles, notes and other sheets would be lost."""
        with suppress(Exception), closing(_rows(earlier)) as rows:
            return [cell.value for cell in next(rows)] == self.names
        return False

    def carry_on(self, earlier: Path) -> None:
        self.start_exporting()
        for number, row in enumerate(_rows(earlier)):
            if number:
                self._append([self._cell(c.value, c.number_format or "General") for c in row])


def _rows(path: Path) -> Generator[Any, None, None]:
    with path.open("rb") as file:
        book = load_workbook(file, read_only=True)
        if book.properties.lastModifiedBy == _MAKER and len(book.worksheets) == 1:
            yield from book.worksheets[0].iter_rows()
