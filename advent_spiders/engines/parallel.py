"""Parallel: its keyless MCP endpoint, or its API when there is a key."""

from __future__ import annotations

import json
from typing import ClassVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import Json, KeylessApi, listed
from advent_spiders.engines._mcp import tool_call, tool_texts
from advent_spiders.items import Hit, Support
from advent_spiders.query import Query
from advent_spiders.services.dates import day_of
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import given, post_json
from advent_spiders.services.text import brief, line


class ParallelSpider(KeylessApi):
    """Parallel web search. Keyless within limits; PARALLEL_API_KEY lifts them and adds filters."""

    name = "parallel"
    options = ("PARALLEL_API_KEY",)
    fallback: ClassVar = {"*": 2, "zh": 3}
    account = Account("PARALLEL_API_KEY", "https://platform.parallel.ai")
    freshness = domains = Support.APPLIED
    checked_against = (
        "Parallel's OpenAPI spec and examples (2026) and one recorded error; keyless, other clients"
    )

    def freshness_for(self, query: Query) -> Support:
        if not self.spends(self.process):
            return Support.UNSUPPORTED
        # It takes a first day but no last.
        return Support.BEST_EFFORT if query.date_range else self.freshness

    def page(self, query: Query, number: int) -> Request:
        if not self.key:
            # It takes no filters, but the objective steers it.
            words = {"objective": query.with_sites, "search_queries": [query.with_sites[:200]]}
            return tool_call("https://search.parallel.ai/mcp", "web_search", words)
        sources = {
            "include_domains": query.included_hosts,
            "exclude_domains": query.excluded_hosts,
            "after_date": query.window and str(query.window.start),
        }
        settings = {
            "max_results": query.limit,
            "excerpt_settings": {"max_chars_per_result": 1000},
            "source_policy": given(sources) or None,
        }
        body = {
            "objective": query.words,
            "search_queries": [query.words[:200]],
            "mode": "basic",
            "advanced_settings": given(settings),
        }
        return post_json("https://api.parallel.ai/v1/search", body, {"x-api-key": self.key})

    def data(self, response: Response) -> Json:
        return super().data(response) if self.key else json.loads(tool_texts(self, response)[0])

    def hit(self, row: Json) -> Hit:
        excerpts = brief(" … ".join(listed(row.get("excerpts"))))
        return Hit(
            line(row.get("url")), line(row.get("title")), excerpts, day_of(row.get("publish_date"))
        )
