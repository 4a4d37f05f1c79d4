"""Sogou's web search."""

from __future__ import annotations

from typing import Any, ClassVar

from advent_spiders.engines._sogou import SogouWeb
from advent_spiders.items import Support
from advent_spiders.query import Query


class SogouSpider(SogouWeb):
    """Sogou web search, for the Chinese web."""

    name = "sogou"
    aliases = ("搜狗",)
    fallback: ClassVar = {"zh": 4}
    freshness = Support.APPLIED
    domains = Support.BEST_EFFORT
    operators = ("-word", "quotes", "filetype:")
    checked_against = "recordings of results (2022, 2026) and the captcha (2017); other clients"

    address = "https://www.sogou.com/web"

    def params(self, query: Query) -> dict[str, Any]:
        return {"query": query.with_one_site} | super().params(query)
