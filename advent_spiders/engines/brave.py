"""Brave Search: its results page, or its API when there is a key."""

from __future__ import annotations

from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.core.process import Process
from advent_spiders.engines._brave_api import BraveApi, time_filter
from advent_spiders.engines._html import Element, HtmlEngine, Path
from advent_spiders.errors import Code
from advent_spiders.items import Hit, Support
from advent_spiders.network.statuses import status_error
from advent_spiders.pace import Pace
from advent_spiders.query import OPERATORS, Query
from advent_spiders.services.dates import split_date
from advent_spiders.services.requests import get

_TITLE = Path(".//a//*[.title]")
_LINK = Path(".//a[.//*[.title]]/@href")
_SNIPPET = Path(".//*[.content] | .//*[.snippet-description] | .//*[.description]")
_OFFSETS = Path("//a[contains(@href, 'offset=')]/@href")


class BraveSpider(HtmlEngine):
    """Brave web search. BRAVE_API_KEY switches to its API, which adds news and languages."""

    name = "brave"
    options = ("BRAVE_API_KEY",)
    fallback: ClassVar = {"*": 5, "zh": 7}
    domain = "brave.com"
    pace = Pace("brave", gap=1.5, burst=2, searches=1)
    freshness = domains = Support.BEST_EFFORT
    operators = OPERATORS
    checked_against = (
        "recordings of the page (2026) and the API (2024 to 2026), and Brave's own client; "
        "the page's captcha and no-results notice are unchecked"
    )

    rows = Path("//div[@data-type='web']")
    # Scripts on every page hold these words too.
    nothing_found = Path(
        "//body//text()[contains(., 'No results found') or contains(., 'Not many great matches')"
        " or contains(., 'Too few matches')][not(parent::script)]"
    )

    @classmethod
    def spends(cls, process: Process) -> bool:
        return bool(process.config.env.text(BraveApi.account.variable))

    @classmethod
    def serves(cls, kind: str, process: Process) -> bool:
        return kind == "general" or (kind == "news" and cls.spends(process))

    def freshness_for(self, query: Query) -> Support:
        return BraveApi.freshness if self.spends(self.process) else self.freshness

    def search(self, query: Query) -> Any:
        if self.spends(self.process):
            api = BraveApi.for_call(self.crawler, self.call)
            api.query, api.hits, api.trips = query, self.hits, self.trips
            api.searching = True
            return api.drive(api.search(query))
        return self.page(query, 1)

    def page(self, query: Query, number: int) -> Request:
        params = {
            "q": query.with_sites,
            "source": "web",
            "tf": time_filter(query),
            "offset": number - 1 or None,
        }
        return get("https://search.brave.com/search", params)

    def following(self, page: Element, response: Response) -> Request | None:
        offered = any(f"offset={self.pages}" in link for link in _OFFSETS.all(page))
        return self.page(self.query, self.pages + 1) if offered else None

    def check(self, response: Response) -> None:
        if response.status == 429:
            raise status_error(response, hint=BraveApi.account.hint(Code.RATE_LIMITED, keyed=False))
        super().check(response)

    def hit(self, row: Element) -> Hit:
        day, snippet = split_date(_SNIPPET.text(row))
        return Hit(_LINK.text(row), _TITLE.text(row), snippet, day)
