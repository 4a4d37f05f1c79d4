"""Exporters for feeds, jobs and `outputFile`: JSON, JSON Lines, CSV for Excel, Markdown."""

from __future__ import annotations

import codecs
import csv
import io
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self
from urllib.parse import quote

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from advent_spiders.arguments import param_of
from advent_spiders.calls.replies import on_one_line
from advent_spiders.errors import AdventError
from advent_spiders.reading.html.posts import facts
from advent_spiders.reading.markdown.fences import fenced
from advent_spiders.reading.variant import Variant
from advent_spiders.urls import is_web_url
from pipelines.rows import Record, Row, columns_for, error_of, passages_of, record_columns, rows_of

EXCEL_CELL_UNITS = 32_767
"""UTF-16 units in one cell. Excel spills the rest into new rows, where it could be a formula."""

_CUT = " [cut to fit a cell]"
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f]")
# East Asian editions of Excel take the full-width signs too.
_SIGN = "[=+@＝＋－＠-]"
_FORMULA = re.compile(f"[\\s\ufeff\u200b]*{_SIGN}|\t")
_NEGATIVE = r"-[$€£¥]?\.?\d++(?:[.,]\d++)*+"
# A list mark, a rule, or a negative number that no operator follows.
_PROSE = re.compile(rf"\+ |-++(?![^\s,;])|{_NEGATIVE}(?! *+[-+*/^&=<>])")
# A function, another program, another workbook, or arithmetic.
_COMPUTES = re.compile(r"\w\(|\|[^|!]*+!|'!|![\w$']|\d ?[+*^] ?\d")
_OF_RECORDS = ("format", "fields")
_JSON = ScrapyJSONEncoder(ensure_ascii=False)


class Exporter(BaseItemExporter):
    line_end = b"\n"

    def __init__(self, file: IO[bytes], record_fields: Sequence[str] = (), **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file, self.record_fields = file, record_fields

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        given, columns = getattr(crawler.spider, "arguments", {}), []
        with suppress(AdventError):  # which the spider reports
            asked = {
                n: param_of(Variant, n).read(given.get(n), lambda _: None) for n in _OF_RECORDS
            }
            columns = Variant(**{name: v for name, v in asked.items() if v}).columns
        return cls(file, record_fields=[] if given.get("since") else columns, **options)

    def rows(self, item: Any) -> list[Row]:
        return rows_of(
            item if type(item) is dict else ItemAdapter(item).asdict(), self.record_fields
        )

    def write(self, text: str) -> None:
        # A page can hold half of a surrogate pair, which must not cost the whole row.
        self.file.write(text.encode(self.encoding or "utf-8", "replace"))

    def continues(self, earlier: Path) -> bool:
        """Whether rows can follow those of an earlier file without garbling it."""
        return b"\0" not in _first_line(earlier)

    def carry_on(self, earlier: Path) -> None:
        """In place of `start_exporting`: begin with all that the earlier file holds."""
        with earlier.open("rb") as file:
            shutil.copyfileobj(file, self.file)
            file.seek(-1, io.SEEK_END)
            self.file.write(b"" if file.read() == b"\n" else self.line_end)


class JsonLinesExporter(Exporter):
    """One object a line, with its text unescaped."""

    def export_item(self, item: Any) -> None:
        for line in self.lines(item):
            self.write(f"{line}\n")

    def lines(self, item: Any) -> list[str]:
        has_records = self.record_fields or "records" in ItemAdapter(item)
        rows = self.rows(item) if has_records else [item]
        return [on_one_line(_JSON.encode(dict(self.get_serialized_fields(row)))) for row in rows]


class JsonExporter(JsonLinesExporter):
    """The same objects in one list."""

    _before = "["

    def export_item(self, item: Any) -> None:
        for line in self.lines(item):
            self.write(f"{self._before}\n{line}")
            self._before = ","

    def finish_exporting(self) -> None:
        self.write("[]\n" if self._before == "[" else "\n]\n")

    def continues(self, earlier: Path) -> bool:
        is_list = _first_line(earlier).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")
        return super().continues(earlier) and is_list and _ending(earlier) is not None

    def carry_on(self, earlier: Path) -> None:
        if (ending := _ending(earlier)) and not ending[1]:
            super().carry_on(earlier)
            self.file.seek(ending[0])
            self.file.truncate()
            self._before = ","


def _ending(path: Path) -> tuple[int, bool] | None:
    """Where the last entry of a JSON list ends, and whether it has none."""
    with path.open("rb") as file:
        start = file.seek(max(file.seek(0, io.SEEK_END) - 200, 0))
        found = re.search(rb"(\S)\s*\]\s*\Z", file.read())
    return found and (start + found.end(1), found[1] == b"[")


def _first_line(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.readline(16_384)


class TableExporter(Exporter):
    """One row a result, under a head that the first of them decides if nothing else does."""

    headed = False

    @property
    def names(self) -> list[str]:
        names = self.fields_to_export or _record_head(self.record_fields)
        return list(names.values() if isinstance(names, Mapping) else names)

    def start_exporting(self) -> None:
        if self.record_fields and not self.fields_to_export:
            self.fields_to_export = _record_head(self.record_fields)
        if self.fields_to_export and not self.headed:
            self.headed = True
            self.head(self.names)

    def export_item(self, item: Any) -> None:
        for row in self.rows(item):
            if isinstance(row, Record):
                first = next(iter(ItemAdapter(item).get("records", ())), ())
                self.fields_to_export = self.fields_to_export or _record_head(
                    self.record_fields or list(first)
                )
            else:
                self.fields_to_export = self.fields_to_export or columns_for(row)
                row |= {"passages": "\n\n".join(passages_of(row)), "error": error_of(row)}
                row.setdefault("content", row.get("data") or row.get("diff"))
            self.start_exporting()
            self.line([row.get(name) for name in self.fields_to_export])

    def head(self, names: list[str]) -> None:
        raise NotImplementedError

    def line(self, values: list[Any]) -> None:
        raise NotImplementedError


class CsvExporter(TableExporter):
    """Excel reads it as UTF-8, and finds no formula in it."""

    line_end = b"\r\n"

    def __init__(self, file: IO[bytes], delimiter: str = ",", **options: Any) -> None:
        self.headed = not options.pop("include_headers_line", True) or is_begun(file)
        super().__init__(file, **options)
        self._delimiter = delimiter

    def head(self, names: list[str]) -> None:
        if codecs.lookup(self.encoding or "utf-8").name == "utf-8":
            self.write("\ufeff")  # without it, Excel assumes the system's code page
        self.line(names)

    def line(self, values: list[Any]) -> None:
        self.write(self._text(values))

    def _text(self, values: list[Any]) -> str:
        line = io.StringIO()
        # All quoted, so that an import which also splits at tabs or semicolons keeps cells whole.
        writer = csv.writer(line, delimiter=self._delimiter, quoting=csv.QUOTE_ALL)
        cells: list[str] = []
        after = ""
        for value in reversed(values):
            cells.append(_cell(value, self._delimiter, after))
            after = f"{cells[-1]} {after}".partition("\n")[0][:EXCEL_CELL_UNITS]
        writer.writerow(reversed(cells))
        return line.getvalue()

    def continues(self, earlier: Path) -> bool:
        # A spreadsheet that saves the file again drops the quotes, which does no harm.
        heads = (_first_line(earlier), f"\ufeff{self._text(self.names)}".encode())
        return len({head.replace(b'"', b"").strip() for head in heads}) == 1

    def carry_on(self, earlier: Path) -> None:
        self.headed = True
        super().carry_on(earlier)


def _record_head(fields: Sequence[str]) -> list[str]:
    return [*fields, *record_columns(fields).values()]


def is_begun(file: IO[bytes]) -> bool:
    try:
        return file.tell() > 0
    except (OSError, AttributeError):  # a pipe
        return False


def as_text(value: Any) -> str:
    """What a cell shows, though it may be too long for one."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = ", ".join(value)
    text = value if isinstance(value, str) else _JSON.encode(value)
    return _CONTROLS.sub("", re.sub("\r\n?", "\n", text))[: EXCEL_CELL_UNITS + 1]


def fitted(text: str) -> str:
    units = text.encode("utf-16-le", "replace")
    if len(units) > 2 * EXCEL_CELL_UNITS:
        return units[: 2 * (EXCEL_CELL_UNITS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    return text


def _cell(value: Any, delimiter: str, after: str) -> str:
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value)
    return fitted(_disarmed(as_text(value), delimiter, after))


def _disarmed(text: str, delimiter: str, after: str) -> str:
    """Put `'` wherever a formula could start. `after` is the rest of the file's line.

    A spreadsheet that expects another delimiter ignores the quotes: it starts a cell at each of
    its own delimiters and at each line, and runs it on into the cells that follow.
    """
    breaks = "\n" + ",;\t".replace(delimiter, "")
    starts = re.compile(rf'[{breaks}](?:[^\S{breaks}]|["\ufeff\u200b])*+(?={_SIGN})')

    def marked(line: str, after: str = "") -> str:
        def mark(start: re.Match[str]) -> str:
            is_prose = start.end() > reach and _PROSE.match(line, start.end())
            return start[0] if is_prose else f"{start[0]}'"

        reach = max((found.start() for found in _COMPUTES.finditer(f"{line} {after}")), default=0)
        return starts.sub(mark, line)

    if _FORMULA.match(text) and not re.fullmatch(_NEGATIVE, text):
        text = f"'{text}"
    if not starts.search(text):
        return text
    *lines, last = re.split("(?=\n)", text)
    return "".join([*map(marked, lines), marked(last, after)])


class MarkdownExporter(Exporter):
    """A report to read: a list of results under each query, or a section for each page."""

    _query: str | None = None

    def export_item(self, item: Any) -> None:
        reply = ItemAdapter(item).asdict()
        if "product" in reply:
            reply["records"] = [reply["product"]]
        for row in [reply] if "records" in reply else rows_of(reply):
            blocks = self._result(row) if "query" in row else _page(row)
            self.write(_CONTROLS.sub("", "".join(f"{block}\n\n" for block in blocks if block)))

    def _result(self, row: Row) -> list[str]:
        heading = f"## {_plain(row['query'])}" if row["query"] != self._query else ""
        self._query = row["query"]
        if "url" not in row:
            return [heading, _failure(row)]
        authors, engines = ", ".join(row.get("authors", ())), " + ".join(row.get("engines", ()))
        when = row.get("date") or row.get("year")
        blocks = [
            _plain(facts(row.get("source"), when, authors, row.get("venue"), engines)),
            *(_plain(row.get(name, "")) for name in ("description", "summary")),
            _failure(row),
            *map(_quoted, [*passages_of(row), row.get("content", "")]),
        ]
        return [heading, f"- {_link(row)}", *(re.sub("(?m)^(?=.)", "  ", each) for each in blocks)]


def _page(row: Row) -> list[str]:
    when = row.get("retrieved") and f"retrieved {row['retrieved']}"
    place = row.get("file") or row.get("path")
    content, diff = row.get("content") or "", _CONTROLS.sub("", row.get("diff", ""))
    return [
        f"## {_link(row)}",
        _plain(facts(*map(row.get, ("change", "site", "author", "date")), when, place)),
        _failure(row),
        diff and fenced(diff, "diff"),
        *map(_quoted, [row.get("answer", ""), *passages_of(row)]),
        _table(row["records"]) or _plain(row.get("hint", "")) if "records" in row else "",
        _quoted(_plain(_JSON.encode(row["data"]))) if "data" in row else "",
        # A text that was cut may end inside a code block, and would swallow the pages after it.
        _quoted(content) if row.get("truncated") else content.strip("\n"),
        "---",
    ]


def _table(records: list[Row]) -> str:
    if not records:
        return ""
    cells = ([", ".join(v) if isinstance(v, list) else v for v in r.values()] for r in records)
    head, *rows = (f"| {' | '.join(map(_plain, row))} |" for row in (list(records[0]), *cells))
    return "\n".join([head, "|" + "---|" * len(records[0]), *rows])


def _plain(text: object) -> str:
    """Text on one line that no Markdown reader takes for markup."""
    escaped = re.sub(r"[\\`*_\[\]<>#|~$]|&(?=#?\w+;)", r"\\\g<0>", " ".join(str(text).split()))
    return re.sub(r"^(\d+(?=[.)](?!\d))|(?=[-+=]))", r"\g<0>\\", escaped)


def _link(row: Row) -> str:
    url = row.get("url", "")
    label = _plain(row.get("title") or url)
    target = re.sub(r"[\s<>()\\]", lambda found: quote(found[0]), url)
    return f"[{label}]({target})" if is_web_url(url) else label


def _failure(row: Row) -> str:
    return f"**Failed:** {_plain(error)}" if (error := error_of(row)) else ""


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())
