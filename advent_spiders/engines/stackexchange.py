"""The Stack Exchange API."""

from __future__ import annotations

import re
import time
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Json
from advent_spiders.errors import AdventError, Code
from advent_spiders.filters import Site
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import facts
from advent_spiders.services.dates import day_at
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import get
from advent_spiders.services.text import brief, line, plain


class StackExchangeSpider(ApiEngine):
    """Stack Overflow questions, or those of the Stack Exchange site in `includeDomains`."""

    name = "stackexchange"
    aliases = ("stackoverflow",)
    # Every error comes with status 400.
    account = Account(
        refusals={
            "throttle_violation": Code.RATE_LIMITED,
            "internal_error|temporarily_unavailable": Code.SERVER_ERROR,
        }
    )
    sites = (
        "stackoverflow.com",
        "stackexchange.com",
        "serverfault.com",
        "superuser.com",
        "askubuntu.com",
        "mathoverflow.net",
    )
    covers = "Q&A"
    pace = Pace("stackexchange search", gap=0.5, burst=3, searches=1)
    freshness = Support.APPLIED
    domains = Support.BEST_EFFORT
    checked_against = "the API's documentation and other clients' source: there is no recording"

    @classmethod
    def searches(cls, site: Site) -> bool:
        # The API takes one site of the network at a time.
        return site.host != "stackexchange.com" and super().searches(site)

    def page(self, query: Query, number: int) -> Request:
        # Asking during a back-off gets the address banned.
        if (wait := self.memory.get("quiet until", 0) - time.monotonic()) > 0:
            message = f"Stack Exchange asked for a pause, of which {wait:.0f} s are left."
            raise AdventError(Code.RATE_LIMITED, message, retry_after=wait)
        sites = (site.host for site in query.include if self.searches(site))
        start, end = query.window.epochs() if query.window else (None, None)
        params = {
            "q": query.words,
            "site": next(sites, "stackoverflow"),
            "sort": "relevance",
            "order": "desc",
            "pagesize": query.limit,
            "fromdate": start,
            "todate": end,
            "filter": "withbody",
        }
        return get("https://api.stackexchange.com/2.3/search/advanced", params)

    def failed(self, data: Json) -> bool:
        return "error_id" in data

    def refusal(self, response: Response) -> AdventError:
        error = super().refusal(response)
        if wait := re.search(r"available in (\d+) seconds", error.message):
            error.retry_after = min(int(wait[1]), 86_400)
        return error

    def rows(self, data: Json) -> list[Any]:
        if pause := data.get("backoff"):
            self.memory["quiet until"] = time.monotonic() + pause
        return self.list_at(data, "items")

    def hit(self, row: Json) -> Hit:
        about = facts(
            f"score {row.get('score', 0)}",
            f"{row.get('answer_count', 0)} answers",
            "one accepted" if "accepted_answer_id" in row else "",
            plain(row.get("body")),
        )
        day = day_at(row.get("creation_date"))
        return Hit(line(row.get("link")), plain(row.get("title")), brief(about), day)
