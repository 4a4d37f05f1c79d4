"""OpenAlex's search of works."""

from __future__ import annotations

import re
from typing import Any

from scrapy import Request

from advent_spiders.engines._api import Json, dig
from advent_spiders.engines._papers import Catalogue, paper
from advent_spiders.filters import Paper
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services import openalex
from advent_spiders.services.requests import get, given
from advent_spiders.services.text import line, plain

_FIELDS = (
    "id,doi,display_name,publication_date,publication_year,primary_location,authorships,"
    "cited_by_count,abstract_inverted_index,best_oa_location,open_access"
)


class OpenAlexSpider(Catalogue):
    """OpenAlex's papers in every field, with citations. About 100 searches a day without a key."""

    name = "openalex"
    options = ("OPENALEX_API_KEY",)
    account = openalex.ACCOUNT
    pace = Pace("openalex", gap=0.2, burst=5)
    freshness = Support.APPLIED
    # It guesses a paper's language from the abstract.
    language = Support.BEST_EFFORT
    operators = ("OR", "NOT", "quotes")
    checked_against = "a recording of results (2026); its documentation for filters and citations"
    probe = "attention mechanism"

    _linked: dict[str, str] | None = None

    async def search(self, query: Query) -> Request:
        if citations := query.citations:
            works = await self._records(citations.paper)
            ids = "|".join(work["id"].rpartition("/")[2] for work in works)
            self._linked = {"cites" if citations.incoming else "cited_by": ids}
            self._title = plain(works[0].get("display_name"))
        return self.page(query, 1)

    async def _records(self, paper: Paper) -> list[Json]:
        """A preprint may have been merged into its published version, under that DOI."""
        params = {"select": "id,display_name", "api_key": self.key or None}
        response = await self.download(get(f"{openalex.WORKS}/doi:{paper.path}", params))
        if response.status != 404:
            self.check(response)
            return [self.data(response)]
        if paper.arxiv_id:
            pages = "|".join(f"{s}://arxiv.org/abs/{paper.arxiv_id}" for s in ("http", "https"))
            params["filter"] = f"locations.landing_page_url:{pages}"
            if works := self.list_at(
                self.data(await self.fetch(get(openalex.WORKS, params))), "results"
            ):
                return works
        raise self.unknown(paper)

    def page(self, query: Query, number: int) -> Request:
        filters = (self._linked or {}) | {
            "from_publication_date": query.window and query.window.start,
            "to_publication_date": query.window and query.window.end,
            "language": query.only_language,
        }
        words = query.citations.words if query.citations else query.words
        params = {
            # These are operators there, and a question mark ends many a query.
            "search": line(re.sub(r"[?*!|]", " ", words)) or words or None,
            "per_page": query.limit,
            "filter": ",".join(f"{name}:{value}" for name, value in given(filters).items()) or None,
            "sort": self._linked and "cited_by_count:desc",
            "select": _FIELDS,
            "api_key": self.key or None,
        }
        return get(openalex.WORKS, params)

    def rows(self, data: Json) -> list[Any]:
        rows = self.list_at(data, "results")
        if self._linked:
            self.tell_count(dig(data, "meta", "count") or len(rows), f"“{self._title}”")
        return rows

    def hit(self, row: Json) -> Hit:
        location = row.get("primary_location")
        return paper(
            row.get("doi") or dig(location, "landing_page_url") or row.get("id"),
            row.get("display_name"),
            abstract=openalex.abstract_of(row),
            authors=openalex.authors_of(row),
            venue=openalex.venue_of(row),
            date=row.get("publication_date") or row.get("publication_year"),
            doi=row.get("doi"),
            citations=row.get("cited_by_count"),
            open_url=next(iter(openalex.open_copies(row)), ""),
        )
