"""Octen's search API."""

from __future__ import annotations

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Fields
from advent_spiders.errors import Code
from advent_spiders.items import Support
from advent_spiders.query import Query
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import post_json

# Any other is refused.
_LANGUAGES = "ar de en es fr hi id it ja ko nl pl pt ru th tr vi zh"


class OctenSpider(ApiEngine):
    """Octen web search."""

    name = "octen"
    needs = ("OCTEN_API_KEY",)
    paid = True
    account = Account("OCTEN_API_KEY", "https://octen.ai", {"^403": Code.QUOTA_EXHAUSTED})
    freshness = language = domains = Support.APPLIED
    checked_against = "Octen's OpenAPI spec and its examples (2026): there is no recording"
    rows_at = ("data", "results")
    errors_at = ("code",)
    fields = Fields(text="highlight", date="time_published")

    def page(self, query: Query, number: int) -> Request:
        window, language = query.window, query.only_language
        body = {
            "query": self.clipped(query.words, 500),
            "count": query.limit,
            "include_domains": query.included_hosts,
            "exclude_domains": query.excluded_hosts,
            "time_basis": window and "published",
            "start_time": window and f"{window.start}T00:00:00Z",
            "end_time": window and f"{window.end}T23:59:59Z",
            "language": [language] if language in _LANGUAGES.split() else None,
            "highlight": {"enable": True, "max_tokens": 200},
        }
        return post_json("https://api.octen.ai/search", body, {"x-api-key": self.key})
