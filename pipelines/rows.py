"""A tool's reply as flat rows: one for each result or page."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Row = dict[str, Any]

# Fixed, so that a failure in the first row costs no column and a later run can append.
SEARCH_COLUMNS = (
    *("query", "rank", "title", "url", "description", "date", "source", "engines", "retrieved"),
    *("error", "authors", "venue", "year", "doi", "citations", "summary", "passages", "content"),
)
IMAGE_COLUMNS = (*SEARCH_COLUMNS, "imageUrl", "thumbnailUrl", "width", "height")
PAGE_COLUMNS = (
    *("url", "title", "change", "site", "author", "date", "retrieved", "error", "totalLength"),
    *("requested", "file", "answer", "passages", "content"),
)
CHANGE_COLUMNS = ("retrieved", "change", "title", "url", "diff", "since", "requested", "file")


class Record(Row):
    """A row whose names are the user's own, so that none means what it does in a reply."""


def record_columns(fields: Sequence[str]) -> dict[str, str]:
    """The columns after a record's own, by the reply's name for each. A field keeps its name."""
    columns = {"url": "pageUrl", "retrieved": "retrieved", "change": "change", "error": "error"}
    for source, name in columns.items():
        while columns[source] in fields:
            columns[source] = name = f"page{name[0].upper()}{name[1:]}"
    return columns


def record_rows(reply: Mapping[str, Any], fields: Sequence[str] = ()) -> list[Row]:
    """A page's records. A page that failed, or says why it has none, is a row with `error`."""
    records = reply.get("records") or ([reply["product"]] if reply.get("product") else [])
    error = error_of(dict(reply)) or ("" if records else reply.get("hint", ""))
    facts = {**reply, "error": error}
    columns = record_columns(fields or list(next(iter(records), ())))
    about = {column: facts[name] for name, column in columns.items() if facts.get(name)}
    return [
        Record(record | about) for record in records or [{}] * bool(error or reply.get("change"))
    ]


def rows_of(reply: Mapping[str, Any], fields: Sequence[str] = ()) -> list[Row]:
    """A search's results, each with its query, or a page's records. Any other reply is one row.

    `fields` names the records' own columns, where they are known beforehand.
    """
    if fields or "records" in reply:
        return record_rows(reply, fields)
    if "query" not in reply or "results" not in reply:
        return [dict(reply)]
    when = {"retrieved": reply["retrieved"]} if "retrieved" in reply else {}
    return [
        {"query": reply["query"], "rank": rank, **when, **result}
        for rank, result in enumerate(reply["results"], reply.get("offset", 0) + 1)
    ]


def columns_for(row: Row) -> Iterable[str]:
    """The columns of a table that starts with `row`."""
    if "query" in row:
        return IMAGE_COLUMNS if "imageUrl" in row else SEARCH_COLUMNS
    # A map's first page may have nothing but its address.
    if "url" in row and (row.keys() & {"totalLength", "error"} or row.keys() <= {"url", "title"}):
        return (*PAGE_COLUMNS, "path") if "path" in row else PAGE_COLUMNS
    return tuple(row)


def passages_of(row: Row) -> list[str]:
    """The pieces of a page that were picked out, whichever option picked them."""
    pieces = row.get("passages") or row.get("snippets") or row.get("matches") or ()
    headings = (f"{'#' * each['level']} {each['title']}" for each in row.get("outline") or ())
    return [*(piece["context"] for piece in pieces), *headings]


def error_of(row: Row) -> str:
    """Why the row has no result, or why its result could not be read."""
    failure = row.get("readError") or row
    return f"{failure['error']} ({failure.get('code')})" if failure.get("error") else ""
