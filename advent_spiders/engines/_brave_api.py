"""Brave's API, which the brave engine hands a search to when there is a key."""

from __future__ import annotations

from typing import Any

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json, dig
from advent_spiders.errors import Code
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import day_of
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import get
from advent_spiders.services.text import line, plain

_MOST_WORDS = 50
# Any other value is refused.
_LANGUAGES = {
    tag: tag
    for tag in "ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr "  # noqa: SIM905
    "ms nb nl pa pl ro ru sk sl sr sv ta te th tr uk vi".split()
} | {"ja": "jp", "pt": "pt-br", "zh": "zh-hans"}


def time_filter(query: Query) -> str | None:
    window = query.date_range
    return f"{window.start}to{window.end}" if window else query.period("pd", "pw", "pm", "py")


class BraveApi(ApiEngine):
    account = Account(
        "BRAVE_API_KEY",
        "https://api-dashboard.search.brave.com",
        {
            "SUBSCRIPTION_TOKEN_INVALID": Code.AUTH_FAILED,
            "QUOTA_LIMITED|USAGE_LIMIT_EXCEEDED": Code.QUOTA_EXHAUSTED,
        },
    )
    # The smallest plan allows one request a second.
    pace = Pace("brave api", gap=1.1)
    freshness = Support.APPLIED

    def __init__(self) -> None:
        # Named here, since Scrapy would list a class with a name as a spider of its own.
        self.name = "brave"
        super().__init__()

    @property
    def _size(self) -> int:
        return min(self.query.limit, 50 if self.query.news else 20)

    def page(self, query: Query, number: int) -> Request:
        longest = len(" ".join(query.with_sites.split()[:_MOST_WORDS]))
        language = _LANGUAGES.get(query.primary_language)
        params = {
            "q": self.clipped(query.with_sites, min(longest, 400)),
            "count": self._size,
            "offset": number - 1 or None,
            "freshness": time_filter(query),
            "search_lang": "zh-hant" if query.traditional else language,
        }
        return get(
            f"https://api.search.brave.com/res/v1/{'news' if query.news else 'web'}/search",
            params,
            headers={"Accept": "application/json", "X-Subscription-Token": self.key},
        )

    def rows(self, data: Json) -> list[Any]:
        if "web" in data:
            return self.list_at(data, "web", "results")
        return [] if data.get("type") == "search" else super().rows(data)

    def hit(self, row: Json) -> Hit:
        day = day_of(row.get("page_age")) or day_of(row.get("age"))
        return Hit(
            line(row.get("url")), plain(row.get("title")), plain(row.get("description")), day
        )

    def more(self, data: Json, number: int) -> bool:
        # Each page costs, so a short one is not made up for.
        wanted = number * self._size < self.query.limit
        return wanted and bool(dig(data, "query", "more_results_available"))
