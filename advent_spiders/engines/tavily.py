"""Tavily's search API."""

from __future__ import annotations

from datetime import timedelta
from typing import ClassVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import Fields, KeylessApi, dig
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Support
from advent_spiders.query import Query
from advent_spiders.services.refusals import Account, decoded
from advent_spiders.services.requests import post_json


class TavilySpider(KeylessApi):
    """Tavily web and news search. Keyless within limits; TAVILY_API_KEY lifts them."""

    name = "tavily"
    options = ("TAVILY_API_KEY",)
    automatic = True
    fallback: ClassVar = {"*": 4, "zh": 6}
    account = Account("TAVILY_API_KEY", "https://app.tavily.com", {"^43[23]": Code.QUOTA_EXHAUSTED})
    freshness = topic = domains = Support.APPLIED
    checked_against = "recordings of results, Tavily's error examples and its own client"
    errors_at = ("detail", "error")
    fields = Fields(date="published_date")

    def page(self, query: Query, number: int) -> Request:
        # A period and dates together are refused.
        window = query.date_range
        body = {
            "query": self.clipped(query.words, 400),
            "max_results": self.at_most(20),
            "search_depth": "basic",
            "topic": query.topic,
            "time_range": (query.window and query.window.period) or None,
            "start_date": window and str(window.start),
            "end_date": window and str(window.end + timedelta(1)),
            "include_domains": query.included_hosts,
            "exclude_domains": query.excluded_hosts,
        }
        headers = self.bearer or {"X-Tavily-Access-Mode": "keyless"}
        return post_json("https://api.tavily.com/search", body, headers)

    def refusal(self, response: Response) -> AdventError:
        error, said = super().refusal(response), dig(decoded(response), "error")
        if not self.key and isinstance(wait := dig(said, "retry_after_seconds"), int | float):
            hint = self.account.hint(Code.RATE_LIMITED, keyed=False)
            error.code, error.hint, error.retry_after = Code.RATE_LIMITED, hint, wait
        return error
