"""Mojeek's results page."""

from __future__ import annotations

from urllib.parse import parse_qs, urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._html import Element, HtmlEngine, Path
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.requests import get
from advent_spiders.verdict import Kind, Verdict

_ADDRESS = "https://www.mojeek.com/search"
_TITLE = Path(".//h2/a | .//a[.title]")
_LINK = Path("(.//h2/a | .//a[.title])/@href")
_SNIPPET = Path(".//p[.s]")
_NEXT = Path("//div[.pagination]//li[last()]/a/@href")
_CAPTCHA = Path("//*[.captcha-wrap]")


class MojeekSpider(HtmlEngine):
    """Mojeek web search, from an index of its own. It nearly always asks for a browser check."""

    name = "mojeek"
    domain = "mojeek.com"
    pace = Pace("mojeek", gap=1.5, burst=2, searches=1)
    freshness = domains = Support.BEST_EFFORT
    operators = ("-word", "quotes")
    checked_against = "recordings of results and the captcha (2026); no results is unchecked"

    rows = Path("//ul[.results-standard]/li")
    nothing_found = Path(
        "//ul[.results-standard][not(li)] | //p[starts-with(normalize-space(), 'No pages found')]"
    )

    def search(self, query: Query) -> Request:
        # The first page has no `s`: sending 0 is taken for a bot.
        self._params = {
            "q": query.with_one_site,
            "since": query.window and f"{query.window.start:%Y%m%d}",
        }
        return get(_ADDRESS, self._params)

    def wall(self, page: Element, response: Response) -> Verdict | None:
        if _CAPTCHA.all(page):
            return Verdict(Kind.BOT_WALL, "Mojeek's browser check")
        return None

    def hit(self, row: Element) -> Hit:
        return Hit(_LINK.text(row), _TITLE.text(row), _SNIPPET.text(row))

    def following(self, page: Element, response: Response) -> Request | None:
        offset = parse_qs(urlsplit(_NEXT.text(page)).query).get("s")
        return get(_ADDRESS, self._params | {"s": offset[0]}) if offset else None
