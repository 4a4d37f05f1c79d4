"""Firecrawl's search API."""

from __future__ import annotations

from typing import Any, ClassVar

from scrapy import Request

from advent_spiders.engines._api import Json, KeylessApi, google_tbs
from advent_spiders.items import Hit, Support
from advent_spiders.query import Query
from advent_spiders.services.dates import day_of, split_date
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import post_json
from advent_spiders.services.text import brief, line


class FirecrawlSpider(KeylessApi):
    """Firecrawl web and news search. Keyless within limits; FIRECRAWL_API_KEY lifts them."""

    name = "firecrawl"
    options = ("FIRECRAWL_API_KEY",)
    fallback: ClassVar = {"*": 3, "zh": 5}
    account = Account("FIRECRAWL_API_KEY", "https://www.firecrawl.dev/app")
    freshness = topic = domains = Support.APPLIED
    operators = ("-word", "quotes", "filetype:")
    checked_against = (
        "a recording of results (2025) and Firecrawl's OpenAPI spec (2026); keyless, other clients"
    )

    @property
    def _source(self) -> str:
        return "news" if self.query.news else "web"

    def freshness_for(self, query: Query) -> Support:
        # The spec gives a time filter to the web source alone.
        return self.freshness if self._source == "web" else Support.BEST_EFFORT

    def page(self, query: Query, number: int) -> Request:
        body = {
            "query": self.clipped(query.words, 500),
            "limit": query.limit,
            "sources": [{"type": self._source}],
            "tbs": google_tbs(query),
            "includeDomains": query.included_hosts,
            "excludeDomains": query.excluded_hosts,
        }
        return post_json("https://api.firecrawl.dev/v2/search", body, self.bearer)

    def failed(self, data: Json) -> bool:
        return data.get("success") is False

    def rows(self, data: Json) -> list[Any]:
        return [] if data.get("data") == {} else self.list_at(data, "data", self._source)

    def hit(self, row: Json) -> Hit:
        day, snippet = split_date(brief(row.get("description") or row.get("snippet")))
        return Hit(
            line(row.get("url")), line(row.get("title")), snippet, day_of(row.get("date")) or day
        )
