"""Google's Custom Search JSON API."""

from __future__ import annotations

from datetime import date
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Json, dig
from advent_spiders.engines._filters import (
    asked_language,
    date_range,
    period,
    traditional,
)
from advent_spiders.errors import AdventError, Code
from advent_spiders.filters import today
from advent_spiders.items import Hit, Support
from advent_spiders.query import Query
from advent_spiders.services.dates import split_date
from advent_spiders.services.refusals import Account, decoded
from advent_spiders.services.requests import get
from advent_spiders.services.text import line

_PAGE = 10
_END = date(2027, 1, 1)
_INSTEAD = "For Google's results, use the engine serper (SERPER_API_KEY) or startpage."
# Any other is refused.
_LANGUAGES = (
    "ar bg ca cs da de el en es et fi fr hr hu id is it iw ja ko lt lv nl no pl pt ro ru sk sl "
    "sr sv tr"
)


class GoogleSpider(ApiEngine):
    """Google's Custom Search JSON API, closed to new customers, and to all from 2027-01-01."""

    name = "google"
    needs = ("GOOGLE_API_KEY", "GOOGLE_SEARCH_ID")
    paid = True
    account = Account(
        "GOOGLE_API_KEY",
        "https://console.cloud.google.com/apis/api/customsearch.googleapis.com",
        {
            "per day|dailyLimitExceeded": Code.QUOTA_EXHAUSTED,
            "rateLimitExceeded": Code.RATE_LIMITED,
            "API key (not valid|expired)|keyInvalid": Code.AUTH_FAILED,
        },
    )
    freshness = language = Support.APPLIED
    domains = Support.BEST_EFFORT
    operators = ("OR", "-word", "quotes", "filetype:")
    checked_against = "recordings of results and errors (2016 to 2026) and Google's API spec"

    def freshness_for(self, query: Query) -> Support:
        # A range works only on pages whose date Google has estimated.
        return Support.BEST_EFFORT if date_range(query) else self.freshness

    def page(self, query: Query, number: int) -> Request:
        window, before = date_range(query), (number - 1) * _PAGE
        params = {
            "q": query.with_sites,
            "cx": self.config.env.GOOGLE_SEARCH_ID,
            "num": min(query.limit - before, _PAGE),
            "start": before + 1,
            "dateRestrict": None if window else period(query, "d1", "w1", "m1", "y1"),
            "sort": window and f"date:r:{window.start:%Y%m%d}:{window.end:%Y%m%d}",
            "lr": _language(query),
            "key": self.key,
        }
        return get("https://www.googleapis.com/customsearch/v1", params)

    def data(self, response: Response) -> Json:
        if today() >= _END and not isinstance(decoded(response), dict):
            raise self.refusal(response)  # a notice in place of the API
        return super().data(response)

    def refusal(self, response: Response) -> AdventError:
        error = super().refusal(response)
        if today() >= _END and error.code is not Code.RATE_LIMITED:
            error.message = f"Google ended its Custom Search JSON API on {_END}. {error.message}"
            error.hint = f"No key or setting brings it back. {_INSTEAD}"
        elif b"does not have the access" in response.body:
            error.hint = (
                "Google has closed this API to new projects, GOOGLE_API_KEY's among them, and ends "
                f"it for all on {_END}. {_INSTEAD}"
            )
        elif error.status in {400, 404} and error.code is not Code.AUTH_FAILED:
            error.hint = "Check GOOGLE_SEARCH_ID at https://programmablesearchengine.google.com."
        if _INSTEAD not in error.hint:
            error.hint += f" Google ends this API on {_END}. {_INSTEAD}"
        return error

    def rows(self, data: Json) -> list[Any]:
        found_nothing = "searchInformation" in data and "items" not in data
        return [] if found_nothing else self.list_at(data, "items")

    def hit(self, row: Json) -> Hit:
        day, snippet = split_date(line(row.get("snippet")))
        return Hit(line(row.get("link")), line(row.get("title")), snippet, day)

    def more(self, data: Json, number: int) -> bool:
        # Each page costs, so a short one is not made up for.
        return number * _PAGE < self.query.limit and bool(dig(data, "queries", "nextPage"))


def _language(query: Query) -> str | None:
    tag = asked_language(query) or ""
    if tag == "zh":
        return "lang_zh-TW" if traditional(query) else "lang_zh-CN"
    tag = {"he": "iw", "nb": "no"}.get(tag, tag)
    return f"lang_{tag}" if tag in _LANGUAGES.split() else None
