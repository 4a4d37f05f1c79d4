"""Feed exporters for `scrapy crawl -O` and `advent batch`: JSON Lines, CSV for Excel, Markdown."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any, Self
from urllib.parse import quote

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from advent_spiders.arguments import param_of
from advent_spiders.calls.replies import on_one_line
from advent_spiders.errors import AdventError
from advent_spiders.reading.variant import Variant, column_names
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
_JSON = ScrapyJSONEncoder(ensure_ascii=False)


class _Exporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], record_fields: Sequence[str] = (), **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self.file, self.record_fields = file, record_fields

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        arguments, fields = getattr(crawler.spider, "arguments", {}), None
        given = None if arguments.get("since") else arguments.get("fields")
        with suppress(AdventError):  # which the spider reports
            fields = param_of(Variant, "fields").read(given, lambda _: None)
        return cls(file, record_fields=column_names(fields or ()), **options)

    def rows(self, item: Any) -> list[Row]:
        return rows_of(ItemAdapter(item).asdict(), self.record_fields)

    def write(self, text: str) -> None:
        # A page can hold half of a surrogate pair, which must not cost the whole row.
        self.file.write(text.encode(self.encoding or "utf-8", "replace"))


class JsonLinesExporter(_Exporter):
    """One object a line, with its text unescaped."""

    def export_item(self, item: Any) -> None:
        has_records = self.record_fields or "records" in ItemAdapter(item)
        for row in self.rows(item) if has_records else [item]:
            self.write(on_one_line(_JSON.encode(dict(self.get_serialized_fields(row)))) + "\n")


class CsvExporter(_Exporter):
    """One row a result. Excel reads it as UTF-8, and finds no formula in it."""

    def __init__(self, file: IO[bytes], delimiter: str = ",", **options: Any) -> None:
        self._headed = not options.pop("include_headers_line", True) or _is_begun(file)
        super().__init__(file, **options)
        self._delimiter = delimiter

    def start_exporting(self) -> None:
        if self.record_fields and not self.fields_to_export:
            self.fields_to_export = _record_head(self.record_fields)
        if self.fields_to_export:
            self._head()

    def export_item(self, item: Any) -> None:
        for row in self.rows(item):
            if isinstance(row, Record):
                first = next(iter(ItemAdapter(item).get("records", ())), ())
                self.fields_to_export = self.fields_to_export or _record_head(list(first))
            else:
                self.fields_to_export = self.fields_to_export or columns_for(row)
                row |= {"passages": "\n\n".join(passages_of(row)), "error": error_of(row)}
                row.setdefault("content", row.get("data") or row.get("diff"))
            self._head()
            self._line([row.get(name) for name in self.fields_to_export])

    def _head(self) -> None:
        if not self._headed:
            self._headed = True
            if codecs.lookup(self.encoding or "utf-8").name == "utf-8":
                self.write("\ufeff")  # without it, Excel assumes the system's code page
            names = self.fields_to_export or ()
            self._line(list(names.values() if isinstance(names, Mapping) else names))

    def _line(self, values: list[Any]) -> None:
        line = io.StringIO()
        # All quoted, so that an import which also splits at tabs or semicolons keeps cells whole.
        writer = csv.writer(line, delimiter=self._delimiter, quoting=csv.QUOTE_ALL)
        cells: list[str] = []
        after = ""
        for value in reversed(values):
            cells.append(_cell(value, self._delimiter, after))
            after = f"{cells[-1]} {after}".partition("\n")[0][:EXCEL_CELL_UNITS]
        writer.writerow(reversed(cells))
        self.write(line.getvalue())


def _record_head(fields: Sequence[str]) -> list[str]:
    return [*fields, *record_columns(fields).values()]


def _is_begun(file: IO[bytes]) -> bool:
    try:
        return file.tell() > 0
    except (OSError, AttributeError):  # a pipe
        return False


def _cell(value: Any, delimiter: str, after: str) -> str:
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value)
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = ", ".join(value)
    text = value if isinstance(value, str) else _JSON.encode(value)
    text = _CONTROLS.sub("", re.sub("\r\n?", "\n", text))
    text = _disarmed(text[: EXCEL_CELL_UNITS + 1], delimiter, after)
    units = text.encode("utf-16-le", "replace")
    if len(units) > 2 * EXCEL_CELL_UNITS:
        return units[: 2 * (EXCEL_CELL_UNITS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    return text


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


class MarkdownExporter(_Exporter):
    """A report to read: a list of results under each query, or a section for each page."""

    _query: str | None = None

    def export_item(self, item: Any) -> None:
        reply = ItemAdapter(item).asdict()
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
            _facts(row.get("source"), when, authors, row.get("venue"), engines),
            *(_plain(row.get(name, "")) for name in ("description", "summary")),
            _failure(row),
            *map(_quoted, [*passages_of(row), row.get("content", "")]),
        ]
        return [heading, f"- {_link(row)}", *(re.sub("(?m)^(?=.)", "  ", each) for each in blocks)]


def _page(row: Row) -> list[str]:
    when = row.get("retrieved") and f"retrieved {row['retrieved']}"
    place = row.get("file") or row.get("path")
    content = row.get("content") or ""
    return [
        f"## {_link(row)}",
        _facts(row.get("change"), row.get("site"), row.get("author"), row.get("date"), when, place),
        _failure(row),
        _fenced(row.get("diff", "")),
        *map(_quoted, [row.get("answer", ""), *passages_of(row)]),
        _table(row["records"]) or _plain(row.get("hint", "")) if "records" in row else "",
        _quoted(_plain(_JSON.encode(row["data"]))) if "data" in row else "",
        # A text that was cut may end inside a code block, and would swallow the pages after it.
        _quoted(content) if row.get("truncated") else content.strip("\n"),
        "---",
    ]


def _fenced(diff: str) -> str:
    diff = _CONTROLS.sub("", diff)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", diff))])
    return diff and f"{fence}diff\n{diff}\n{fence}"


def _table(records: list[Row]) -> str:
    if not records:
        return ""
    cells = ([", ".join(v) if isinstance(v, list) else v for v in r.values()] for r in records)
    head, *rows = (f"| {' | '.join(map(_plain, row))} |" for row in (list(records[0]), *cells))
    return "\n".join([head, "|" + "---|" * len(records[0]), *rows])


def _plain(text: object) -> str:
    """Text on one line that no Markdown reader takes for markup."""
    escaped = re.sub(r"[\\`*_\[\]<>#|~$]|&(?=#?\w+;)", r"\\\g<0>", " ".join(str(text).split()))
    return re.sub(r"^(\d+(?=[.)])|(?=[-+=]))", r"\g<0>\\", escaped)


def _link(row: Row) -> str:
    url = row.get("url", "")
    label = _plain(row.get("title") or url)
    target = re.sub(r"[\s<>()\\]", lambda found: quote(found[0]), url)
    return f"[{label}]({target})" if is_web_url(url) else label


def _facts(*facts: object) -> str:
    return _plain(" · ".join(str(fact) for fact in facts if fact))


def _failure(row: Row) -> str:
    return f"**Failed:** {_plain(error)}" if (error := error_of(row)) else ""


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())
