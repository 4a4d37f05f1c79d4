"""What a notice says."""

from __future__ import annotations

import re
import secrets
from collections.abc import Callable
from typing import Any

from advent_spiders.calls.replies import json_size
from advent_spiders.reading.changes.records import shown
from advent_spiders.stores.doubts import RUNS
from advent_spiders.stores.notices import Notice
from mcp_front.batch.jobs.job import JobReport
from pipelines.rows import Row

VERSION = 1
MAX_ROWS = 100
_MAX_BYTES = 200_000
# WeCom takes 2,048 bytes, and Discord 2,000 characters.
_TEXT_BYTES = 1_800
_FIELDS = (
    "change",
    "query",
    "rank",
    "title",
    "url",
    "description",
    "date",
    "error",
    "diff",
    "product",
    "before",
)
_STOCK = {"InStock": "in stock", "OutOfStock": "out of stock"}


def brief(row: Row) -> Row:
    """A row without the page's whole text."""
    return {name: row[name] for name in _FIELDS if name in row}


def of_run(report: JobReport, rows: list[Row], recovered: bool, mended: list[str]) -> Notice:
    """`recovered` is said of the job, and `mended` names pages."""
    count = f"{report.rows:,} row{'s' * (report.rows != 1)}"
    said = ["works again"] * recovered + [count] * bool(report.rows)
    said += [f"{_pages(len(mended))} can be read again"] * bool(mended)
    rows = list(rows)
    while len(rows) > 1 and json_size(rows) > _MAX_BYTES:
        rows.pop()
    facts: dict[str, Any] = {"recovered": recovered or bool(mended), "totalRows": report.rows}
    facts |= {"recoveredUrls": mended[:MAX_ROWS]} if mended else {}
    facts |= {"totalFailures": report.total_failures}
    again = _cut("".join(f"Read again: {url}\n" for url in mended), _TEXT_BYTES // 4)
    body = again + (_digest(rows, report.rows, len(again.encode())) or "Nothing is new.")
    event = "rows" if rows else "recovered"
    return _notice(event, report, ", ".join(said), body, **facts, output=report.output, rows=rows)


def of_failure(report: JobReport) -> Notice:
    causes = (f"{f.get('query') or f.get('url')}: {f['error']}" for f in report.failures[:3])
    body = _cut("\n".join([report.error, *causes, report.hint]), _TEXT_BYTES)
    return _notice("failed", report, "failed", body, error=report.error, code=report.code)


def of_failing_pages(report: JobReport, failures: list[Row]) -> Notice:
    said = f"{_pages(len(failures))} could not be read in {RUNS} runs in a row"
    body = _cut("\n".join(f"{each['url']}: {each['error']}" for each in failures), _TEXT_BYTES)
    facts = {"error": f"{said}.", "code": failures[0]["code"], "failures": failures[:MAX_ROWS]}
    return _notice("failed", report, said, body, **facts)


def _pages(count: int) -> str:
    return f"{count:,} page{'s' * (count != 1)}"


def of_test(report: JobReport) -> Notice:
    return _notice("test", report, "a test", "This job's notices will arrive here.")


def without(notice: Notice, unwanted: Callable[[str], bool]) -> Notice:
    """The notice with the rows of `unwanted` addresses only counted."""
    rows = [row for row in notice.get("rows", ()) if not unwanted(row.get("url", ""))]
    if rows == notice.get("rows", []):
        return notice
    title, body = notice["text"].partition("\n")[0], _digest(rows, notice["totalRows"])
    return notice | {"rows": rows, "text": f"{title}\n\n{_inert(body)}"}


def _notice(event: str, report: JobReport, said: str, body: str, **facts: Any) -> Notice:
    title = _inert(" ".join(f"{report.job}: {said}".split()))
    head = {"version": VERSION, "id": secrets.token_hex(8), "event": event, "job": report.job}
    return head | {"started": report.started, "text": f"{title}\n\n{_inert(body)}"} | facts


def _digest(rows: list[Row], total: int, used: int = 0) -> str:
    blocks: list[str] = []
    room, each = _TEXT_BYTES - 100 - used, max(_TEXT_BYTES // max(len(rows), 1) - 150, 300)
    for row in rows:
        head = ": ".join(filter(None, (row.get("change"), _cut(row.get("title", ""), 150))))
        detail = row.get("error") or (row.get("diff", "") if row.get("change") == "changed" else "")
        if "product" in row:
            head, detail = _offer(row["product"], row.get("before", {})) or head, ""
        lines = (head, _cut(row.get("url") or row.get("query", ""), 300), _cut(detail, each))
        block = "\n".join(filter(None, lines))
        if (room := room - len(block.encode(errors="replace")) - 2) < 0 and blocks:
            break
        blocks.append(block)
    if more := total - len(blocks):
        blocks.append(f"… and {more:,} more in the job's output.")
    return "\n\n".join(blocks)


def _offer(new: Row, old: Row) -> str:
    """`Kettle: 49.00 → 39.00 GBP, in stock`"""

    def said(name: str) -> str:
        was, now = (_STOCK.get(value := shown(each.get(name, "")), value) for each in (old, new))
        return f"{was or 'none'} → {now or 'none'}" if old and was != now else now

    price = f"{said('price')} {said('currency')}".strip()
    others = (
        name for name in new | old if name not in ("name", "price", "currency", "availability")
    )
    rest = (f"{name} {said(name)}" for name in others if old and old.get(name) != new.get(name))
    facts = ", ".join(filter(None, (price, said("availability"), *rest)))
    return ": ".join(filter(None, (_cut(said("name"), 200), _cut(facts, 300))))


def _cut(text: str, most: int) -> str:
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= most else data[:most].decode(errors="ignore") + "…"


def _inert(text: str) -> str:
    """Chat services find tags, mentions and disguised links even in a plain message."""
    text = re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "", text)
    text = re.sub(r"<(?=[^\s\d=])", "＜", text)
    return re.sub(r"(?<![A-Za-z0-9/])@(?=\w)", "＠", text).replace("](", "] (")
