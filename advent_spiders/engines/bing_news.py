"""Bing's feed of news."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import dig
from advent_spiders.engines._feed import NewsFeed
from advent_spiders.engines._html import Element, tree
from advent_spiders.engines.bing import BingSpider, captcha
from advent_spiders.errors import AdventError
from advent_spiders.items import Hit, Support
from advent_spiders.query import Query
from advent_spiders.services.refusals import decoded
from advent_spiders.services.requests import get
from advent_spiders.services.text import line, plain
from advent_spiders.urls import host_of, is_web_url, within
from advent_spiders.verdict import Verdict

_MSN = re.compile(r"https://www\.msn\.com/([a-z]{2}-[a-z]{2})/[^?#]*/ar-([A-Za-z0-9]+)")
_MSN_SECONDS = 2


class BingNewsSpider(NewsFeed):
    """Bing News. MSN's copy of an article gives way to its publisher's address."""

    name = "bing_news"
    automatic = True
    domain = BingSpider.domain
    pace = BingSpider.pace
    max_pages = 4
    freshness = Support.BEST_EFFORT
    date_ranges = False
    operators = BingSpider.operators
    checked_against = (
        "two items of a recording in English (2026); other clients for filters, Chinese and MSN"
    )

    def page(self, query: Query, number: int) -> Request:
        # Mainland China has no market for news.
        market = f"{query.primary_language}-{query.country}".replace("zh-CN", "zh-HK")
        params = {
            "q": query.with_sites,
            "format": "rss",
            "setmkt": market,
            "qft": query.period('interval="7"', 'interval="8"', 'interval="9"', None),
            "first": len(self.hits) + 1 if self.hits else None,
        }
        return get("https://www.bing.com/news/search", params)

    def judge(self, response: Response) -> Verdict | None:
        return super().judge(response) or captcha(tree(response))

    def parse(self, response: Response, **_: Any) -> Iterator[Hit | Request]:
        yield from (hits := list(self.articles(response)))
        # A full page has ten to twelve.
        if self.searching and len(hits) >= 10:
            yield self.next_page(self.page(self.query, self.pages + 1))

    def finish(self, hit: Hit, item: Element) -> Hit:
        if within(host_of(hit.url), "bing.com"):
            hit.url = parse_qs(urlsplit(hit.url).query).get("url", [""])[0]
        hit.description = plain(item.findtext("description"))
        hit.venue = line(item.findtext("{*}Source")).removesuffix(" on MSN")
        hit.wrapped = bool(_MSN.match(hit.url)) and not self.query.include
        return hit

    async def unwrap(self, hit: Hit) -> str:
        """The original of MSN's copy, whose page is empty without scripts; or else that copy."""
        path = "/".join(_MSN.findall(hit.url)[0])
        meta = {"pace": None, "judge": None, "ladder": False}
        request = Request(f"https://assets.msn.com/content/view/v2/Detail/{path}", meta=meta)
        original = ""
        with suppress(AdventError, TimeoutError):
            async with asyncio.timeout(_MSN_SECONDS):
                original = line(dig(decoded(await self.fetch(request)), "sourceHref"))
        return original if is_web_url(original) else hit.url
