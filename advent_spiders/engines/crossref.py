"""Crossref's search of works."""

from __future__ import annotations

from typing import Any

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json, dig, listed
from advent_spiders.engines._papers import paper
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.requests import get
from advent_spiders.services.text import line, plain

_FIELDS = "DOI,type,title,author,container-title,issued,abstract,is-referenced-by-count"


class CrossrefSpider(ApiEngine):
    """Crossref's record of papers and books that have a DOI, with citations."""

    name = "crossref"
    covers = "papers"
    pace = Pace("crossref", gap=1, searches=1)
    freshness = Support.APPLIED
    checked_against = "a recording of results (2026); another client for the date filter"
    probe = "attention mechanism"
    rows_at = ("message", "items")

    def page(self, query: Query, number: int) -> Request:
        window = query.window
        params = {
            "query": query.words,
            "rows": query.limit,
            "offset": (number - 1) * query.limit or None,
            "filter": window and f"from-pub-date:{window.start},until-pub-date:{window.end}",
            "select": _FIELDS,
        }
        return get("https://api.crossref.org/works", params)

    def failed(self, data: Json) -> bool:
        return data.get("status") in {"failed", "error"}

    def hit(self, row: Json) -> Hit | None:
        if row.get("type") == "component":  # a figure or a table with a DOI of its own
            return None
        issued = _first(dig(row, "issued", "date-parts")) or []
        return paper(
            "",
            _first(row.get("title")),
            abstract=plain(row.get("abstract")).removeprefix("Abstract "),
            authors=(
                one.get("name") or f"{line(one.get('given'))} {line(one.get('family'))}"
                for one in listed(row.get("author"))
            ),
            venue=_first(row.get("container-title")),
            date="-".join(f"{part:02}" for part in issued if part),
            doi=row.get("DOI"),
            citations=row.get("is-referenced-by-count"),
        )

    def more(self, data: Json, number: int) -> bool:
        return len(self.rows(data)) == self.query.limit and len(self.hits) < self.query.limit


def _first(values: object) -> Any:
    return next(iter(listed(values)), None)
