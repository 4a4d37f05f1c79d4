"""dblp's search API. Its Anubis challenge is solved before a response gets here."""

from __future__ import annotations

import asyncio
import re
from typing import Any

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json, dig, listed
from advent_spiders.engines._papers import paper
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import facts
from advent_spiders.services.requests import get
from advent_spiders.services.text import line, plain

_HOSTS = ("dblp.org", "dblp.uni-trier.de")
_MOST_YEARS = 12


class DblpSpider(ApiEngine):
    """The dblp bibliography of computer science: no abstracts, dates by year."""

    name = "dblp"
    covers = "papers"
    domain = "dblp.org"
    # The delay that its robots.txt asks for.
    pace = Pace("dblp", gap=4, burst=2, searches=2)
    max_pages = 2
    seconds = 30
    freshness = Support.BEST_EFFORT
    checked_against = "recordings of results (2026); other clients for the year filter"
    probe = "attention mechanism"

    async def search(self, query: Query) -> list[Hit | Request]:
        """Ask the host that answered last, and the other if it fails."""
        self._host = self.memory.get("host", _HOSTS[0])
        try:
            async with asyncio.timeout(self.call.remaining / 2):
                return await self._first_page()
        except (AdventError, TimeoutError) as error:
            # Both hosts are one service, so its request to slow down holds for both.
            if isinstance(error, AdventError) and error.code is Code.RATE_LIMITED:
                raise
        self._host = next(host for host in _HOSTS if host != self._host)
        return await self._first_page()

    async def _first_page(self) -> list[Hit | Request]:
        found = list(self.parse(await self.fetch(self.page(self.query, 1))))
        self.memory["host"] = self._host
        return found

    def page(self, query: Query, number: int) -> Request:
        text = query.words
        if window := query.window:
            years = range(window.start.year, window.end.year + 1)
            if len(years) <= _MOST_YEARS:
                text += " " + "|".join(f"year:{year}:" for year in years)
        params = {"q": text, "format": "json", "h": query.limit, "f": (number - 1) * query.limit}
        # Offering Brotli has drawn a 500.
        headers = {"Accept-Encoding": "gzip"}
        return get(f"https://{self._host}/search/publ/api", params | {"c": 0}, headers=headers)

    def rows(self, data: Json) -> list[Any]:
        if not isinstance(hits := dig(data, "result", "hits"), dict):
            raise self.unreadable()
        return listed(hits.get("hit"))

    def hit(self, row: Json) -> Hit:
        info = row.get("info") or {}
        authors = (dig(one, "text") or one for one in listed(dig(info, "authors", "author")))
        edition = next(iter(listed(info.get("ee"))), "")
        hit = paper(
            edition or info.get("url"),
            info.get("title"),
            # A number tells namesakes apart.
            authors=(re.sub(r" \d{4}$", "", line(name)) for name in authors),
            venue=", ".join(listed(info.get("venue"))),
            date=info.get("year"),
            doi=info.get("doi"),
            open_url=edition if info.get("access") == "open" else "",
        )
        hit.description = facts(plain(info.get("type")), hit.venue, hit.year)
        return hit

    def more(self, data: Json, number: int) -> bool:
        return number * self.query.limit < int(dig(data, "result", "hits", "@total") or 0)
