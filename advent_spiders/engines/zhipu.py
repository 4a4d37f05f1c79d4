"""Zhipu's web search API."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Fields, Json, dig
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.items import Support
from advent_spiders.query import Query
from advent_spiders.services.refusals import Account, decoded
from advent_spiders.services.requests import post_json

_WITH_LINKS = "search_pro_sogou"
_BACK_ENDS = ("search_std", "search_pro", _WITH_LINKS, "search_pro_quark")


class ZhipuSpider(ApiEngine):
    """Zhipu web search, for the Chinese web. ZHIPU_SEARCH_ENGINE chooses its back end."""

    name = "zhipu"
    aliases = ("智谱",)
    needs = ("ZHIPU_API_KEY",)
    options = ("ZHIPU_SEARCH_ENGINE",)
    paid = automatic = chinese = True
    # An empty account is also a 429; only the code in the body tells.
    account = Account(
        "ZHIPU_API_KEY",
        "https://open.bigmodel.cn",
        {
            r'"code": ?"?100\d\b': Code.AUTH_FAILED,
            r'"code": ?"?(1113|130[89]|131[046-9]|132[01])\b': Code.QUOTA_EXHAUSTED,
            r'"code": ?"?(130[25]|1701)\b': Code.RATE_LIMITED,
            r'"code": ?"?1702\b': Code.SERVER_ERROR,
        },
    )
    freshness = Support.APPLIED
    date_ranges = False
    domains = Support.BEST_EFFORT
    checked_against = "a recording from its international host (2025) and its OpenAPI spec (2026)"
    probe = "人工智能"
    fields = Fields(url="link", date="publish_date")

    _linkless = False

    def search(self, query: Query) -> Iterator[Request]:
        back_end = self.config.env.ZHIPU_SEARCH_ENGINE.lower()
        if back_end not in _BACK_ENDS:
            raise invalid(
                f"ZHIPU_SEARCH_ENGINE is {back_end!r}, but must be one of {', '.join(_BACK_ENDS)}.",
                "Correct it in the server's environment, then restart it.",
            )
        yield self._request(query, back_end)
        said = f"Zhipu's {back_end} gave texts without their addresses"
        if self._linkless and not self.config.env.text("ZHIPU_SEARCH_ENGINE"):
            self.call.warn(f"{said}, so {_WITH_LINKS} was asked, at five times the price.")
            yield self._request(query, _WITH_LINKS)
        if self._linkless:
            raise AdventError(
                Code.LAYOUT_CHANGED,
                f"{said}.",
                f"Set ZHIPU_SEARCH_ENGINE to {_WITH_LINKS} (dearer), or use another engine.",
            )

    def _request(self, query: Query, back_end: str) -> Request:
        included, count = query.included_hosts, self.at_most(50)
        body = {
            "search_query": self.clipped(query.words, 70),
            "search_engine": back_end,
            "search_intent": False,
            # Sogou's back end counts only in tens.
            "count": -(-count // 10) * 10 if back_end == _WITH_LINKS else count,
            "search_domain_filter": included[0] if included and len(included) == 1 else None,
            "search_recency_filter": query.period("oneDay", "oneWeek", "oneMonth", "oneYear"),
        }
        return post_json("https://open.bigmodel.cn/api/paas/v4/web_search", body, self.bearer)

    def check(self, response: Response) -> None:
        if not _found_nothing(response):
            super().check(response)

    def data(self, response: Response) -> Json:
        return {"search_result": []} if _found_nothing(response) else super().data(response)

    def rows(self, data: Json) -> list[Any]:
        rows = self.list_at(data, "search_result")
        linked = [row for row in rows if dig(row, "link") != ""]
        self._linkless = bool(rows) and not linked
        return linked


def _found_nothing(response: Response) -> bool:
    """Zhipu reports an empty search as error 1703."""
    return b"1703" in response.body and str(dig(decoded(response), "error", "code")) == "1703"
