"""Serper's API for Google's results."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Fields, Json, google_tbs
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Support
from advent_spiders.query import Query
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import post_json

_PAGE = 10


class SerperSpider(ApiEngine):
    """Google's web and news results through Serper, at one credit for each ten."""

    name = "serper"
    needs = ("SERPER_API_KEY",)
    paid = automatic = True
    account = Account(
        "SERPER_API_KEY", "https://serper.dev", {"enough credits": Code.QUOTA_EXHAUSTED}
    )
    freshness = topic = Support.APPLIED
    language = domains = Support.BEST_EFFORT
    operators = ("OR", "-word", "quotes", "filetype:")
    checked_against = "Serper's example, recorded errors and other clients' source"
    fields = Fields(url="link", text="snippet", date="date")

    def page(self, query: Query, number: int) -> Request:
        chinese = "zh-tw" if query.traditional else "zh-cn"
        body = {
            "q": query.with_sites,
            "num": _PAGE,
            "page": number,
            "hl": chinese if query.chinese else query.primary_language,
            "tbs": google_tbs(query),
        }
        address = f"https://google.serper.dev/{'news' if query.news else 'search'}"
        return post_json(address, body, {"X-API-KEY": self.key})

    def failed(self, data: Json) -> bool:
        return "statusCode" in data and "message" in data

    def refusal(self, response: Response) -> AdventError:
        error = super().refusal(response)
        if b"pattern not allowed" in response.body:
            error.code = Code.UNSUPPORTED
            error.hint = "Serper's free plan may refuse quotes and sites. Use the engine startpage."
        return error

    def rows(self, data: Json) -> list[Any]:
        return self.list_at(data, "news" if self.query.news else "organic")

    def more(self, data: Json, number: int) -> bool:
        # Each page costs, so a short one is not made up for, and a nearly empty one is the last.
        return number * _PAGE < self.query.limit and len(self.rows(data)) > _PAGE // 2
