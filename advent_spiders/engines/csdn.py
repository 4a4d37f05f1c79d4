"""The API behind CSDN's search page."""

from __future__ import annotations

from typing import Any

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json, listed
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import CHINA, day_at, day_of
from advent_spiders.services.requests import get
from advent_spiders.services.text import brief, line, plain
from advent_spiders.urls import host_of, within


class CsdnSpider(ApiEngine):
    """CSDN's programming blogs, in Chinese."""

    name = "csdn"
    sites = ("csdn.net",)
    covers = "programming"
    chinese = as_browser = True
    domain = "csdn.net"
    pace = Pace("csdn", gap=0.5, burst=4)
    freshness = Support.APPLIED
    date_ranges = False
    checked_against = "a recording of results (2026); other clients for the time filter"

    def page(self, query: Query, number: int) -> Request:
        params = {"q": query.words, "t": "blog", "p": number, "tm": query.period(1, 2, 3, 5)}
        headers = {"Accept": "application/json", "Referer": "https://so.csdn.net/"}
        return get("https://so.csdn.net/api/v3/search", params, headers=headers)

    def rows(self, data: Json) -> list[Any]:
        return self.list_at({"result_vos": None} | data if "total" in data else data, "result_vos")

    def hit(self, row: Json) -> Hit:
        url = line(row.get("url") or row.get("url_location"))
        return Hit(
            # The path names the article; the rest tracks the search and differs each time.
            url.partition("?")[0] if within(host_of(url), self.domain) else url,
            plain(row.get("title")),
            brief(plain(row.get("digest") or row.get("description"))),
            day_at(row.get("create_time"), CHINA) or day_of(row.get("create_time_str")),
            authors=listed(line(row.get("nickname") or row.get("username"))),
        )

    def more(self, data: Json, number: int) -> bool:
        # A short page is not the last.
        return number < float(data.get("total_page") or 0)
