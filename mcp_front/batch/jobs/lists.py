"""Lists of queries or addresses, in text or CSV files as people and spreadsheets save them."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from advent_spiders.errors import AdventError, Code, invalid
from mcp_front.batch.jobs.encoding import SAVE, read_words

MAX_ITEMS = 100_000

Line = tuple[int, str]

# The better names come first, for a table that has several of them.
_QUERY_HEADS = (
    "query queries searchquery searchterm searchterms keyword keywords q search term terms "
    "关键词 关键字 搜索词 检索词 查询词 查询 關鍵詞 關鍵字"
)
_URL_HEADS = (
    "url urls pageurl link links webaddress address website page pages 网址 链接 地址 網址 連結"
)
_TOTALS = {"total", "totals", "grandtotal", "合计", "总计", "汇总"}
_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20
_INVISIBLE = "\ufeff\u200b\u2060"
_ADDRESS = re.compile(r"<?(https?://|www\.|[\w-]+(\.[\w-]+)*\.[a-z]{2,}(/|$))", re.IGNORECASE)


@dataclass(frozen=True)
class ListFile:
    path: Path
    of_urls: bool
    column: str = ""
    """The heading, or the number from 1, of the column to take."""
    encoding: str = ""

    def read(self, warn: Callable[[str], object] = lambda _: None) -> list[Line]:
        """Each item once, with the number of the line that first holds it."""
        cure = f'{SAVE}, or set the job\'s encoding, such as encoding = "gbk" or "windows-1252".'
        text = read_words(self.path, "The list", cure, warn, self.encoding)
        # A list copied from a chat comes in a code fence.
        text = re.sub(r"(?m)^```\w*[ \t]*$", "", text)
        if "\0" in text[:4096]:
            raise invalid(
                f"{self.path} is not a text file.",
                "Save a workbook as CSV UTF-8, and text in UTF-16 as UTF-8. Name that file.",
            )
        lines: dict[str, int] = {}
        for number, item in self._items(text):
            if (item := _trimmed(item)) and not self._is_comment(item):
                lines.setdefault(item, number)
        if len(lines) > MAX_ITEMS:
            raise AdventError(
                Code.TOO_LARGE, f"{self.path} has over {MAX_ITEMS:,} items.", "Split the list."
            )
        if not lines:
            what = "address" if self.of_urls else "query"
            raise invalid(f"{self.path} holds no {what}.", "Put one on each line.")
        return [(number, item) for item, number in lines.items()]

    def _is_comment(self, item: str) -> bool:
        # A hashtag or `#include` is a query.
        return bool(re.match("#" if self.of_urls else r"#+(\s|$)", item))

    def _items(self, text: str) -> list[Line]:
        if self.path.suffix.lower() in (".csv", ".tsv") or self.column:
            return self._table(text)
        lines = list(enumerate(text.split("\n"), 1))
        first = next((line for _, line in lines if _trimmed(line)), "")
        # Excel's text formats are tables too. A lone "search" or "page" may be a real item.
        heads = self._heads if "\t" in first.strip() else self._heads[:2]
        if any(_folded(cell) in heads for cell in first.split("\t")):
            return self._table(text, "\t")
        return lines

    @property
    def _heads(self) -> list[str]:
        if self.column:
            return [_folded(self.column)]
        return (_URL_HEADS if self.of_urls else _QUERY_HEADS).split()

    def _table(self, text: str, delimiters: str = _DELIMITERS) -> list[Line]:
        if declared := re.match(r'\s*"?sep=(.)"?[,;\t]*(?=\n)', text, re.IGNORECASE):
            text, delimiters = text[declared.end() :], declared[1]
        tops = {delimiter: _top(text, delimiter) for delimiter in delimiters}
        likeliest = sorted(tops, key=lambda each: -sum(len(row.cells) > 1 for row in tops[each]))
        try:
            for delimiter in likeliest:
                if heading := self._heading(tops[delimiter]):
                    return self._below(list(_records(text, delimiter)), *heading)
            return self._headless(list(_records(text, likeliest[0])))
        except csv.Error as error:
            raise invalid(f"{self.path} is not valid CSV: {error}.", "Check its quotes.") from None

    def _heading(self, top: list[_Record]) -> tuple[int, int] | None:
        """The row and the column of the heading, which may stand below a title."""
        for row, record in enumerate(top):
            names = [_folded(cell) for cell in record.cells]
            # In a single column, what stands above a word such as "search" is no title but items.
            heads = self._heads if row == 0 or len(names) > 1 else self._heads[:2]
            for place in (names.index(head) for head in heads if head in names):
                # "Page" or "Address" may head something else.
                vague = self.of_urls and names[place] not in self._heads[:2]
                if not vague or _has_address(top, place):
                    return row, place
        return None

    def _below(self, records: list[_Record], row: int, place: int) -> list[Line]:
        heads, items = records[row].cells, []
        if _is_total(records[-1]):
            records = records[:-1]
        for record in records[row + 1 :]:
            if len(heads) > 1 and any(map(_trimmed, record.cells[len(heads) :])):
                raise invalid(
                    f"Line {record.line} of {self.path} has more cells than its heading.",
                    "Put quotes around a cell that holds the separator.",
                )
            if record.cells != heads:
                items.append((record.line, record.cell(place) if len(heads) > 1 else record.whole))
        return items

    def _headless(self, records: list[_Record]) -> list[Line]:
        filled = sorted({n for row in records for n, cell in enumerate(row.cells) if cell.strip()})
        if self.column:
            filled = [int(self.column) - 1] if re.fullmatch(r"[1-9]\d?", self.column) else []
        elif self.of_urls and len(filled) > 1:
            # In ragged rows, a comma may as well be part of an address.
            even = len({len(row.cells) for row in records}) == 1
            filled = [place for place in filled if even and _has_address(records, place)]
        if records and len(filled) != 1:
            found = ", ".join(repr(cell[:30]) for cell in records[0].cells[:8])
            raise invalid(
                f"{self.path} has no column headed {self.column or self._heads[0]!r}; "
                f"its first row is {found}.",
                "Set column to the heading or the number of the column to use. If each whole "
                "line is one item, name the file .txt.",
            )
        items = [
            (row.line, row.whole if len(row.cells) == 1 and filled == [0] else row.cell(filled[0]))
            for row in records
        ]
        if self.of_urls and items and not re.search(r"[.:/]", items[0][1]):
            del items[0]  # a heading of the user's own
        return items


class _Record(NamedTuple):
    line: int
    cells: list[str]
    text: str

    def cell(self, place: int) -> str:
        return _unmarked(self.cells[place]) if place < len(self.cells) else ""

    @property
    def whole(self) -> str:
        """The row of a table with one column, where people type commas and quotes freely."""
        quoted = re.fullmatch(r'\s*"((?:[^"]|"")*)"[\s,;]*', self.text)
        return _unmarked(quoted[1].replace('""', '"') if quoted else self.text.rstrip(", "))


def _records(text: str, delimiter: str) -> Iterator[_Record]:
    """The rows that hold anything."""
    lines = text.split("\n")
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    done = 0
    for cells in reader:
        raw = "\n".join(lines[done : reader.line_num])
        if "\n" in raw and raw.count('"') % 2:  # it has swallowed the rows after it
            raise csv.Error(f"a quote opened on line {done + 1} is never closed")
        if any(map(_trimmed, cells)) and not re.match(r"\s*#\s", raw):
            yield _Record(done + 1, cells, raw)
        done = reader.line_num


def _top(text: str, delimiter: str) -> list[_Record]:
    top: list[_Record] = []
    with suppress(csv.Error):  # it may be the wrong delimiter
        top.extend(islice(_records(text, delimiter), _TITLE_ROWS))
    return top


def _is_total(record: _Record) -> bool:
    """Whether a last row sums up the others: a label, and nothing else but numbers."""
    label, *rest = filter(None, map(_trimmed, record.cells))
    numbers = rest and all(re.fullmatch(r"[\d\s.,%'-]+", cell) for cell in rest)
    return bool(numbers) and _folded(label) in _TOTALS


def _has_address(records: list[_Record], place: int) -> bool:
    return any(_ADDRESS.match(record.cell(place)) for record in records)


def _unmarked(cell: str) -> str:
    """A cell on one line, without the mark that makes it text for a spreadsheet."""
    text = " ".join(_trimmed(cell).split())
    marked = re.fullmatch(r"'([=+@-].*)|=\"(.+)\"", text)
    return (marked[1] or marked[2]) if marked else text


def _trimmed(text: str) -> str:
    return text.strip().strip(_INVISIBLE + "\x1a").strip()


def _folded(heading: str) -> str:
    return re.sub(rf"[\s_:*\"{_INVISIBLE}-]", "", unicodedata.normalize("NFKC", heading)).lower()
