"""The base of engines that answer with RSS."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lxml import etree
from scrapy.http import Response

from advent_spiders.engine_spider import EngineSpider
from advent_spiders.items import Hit, Support
from advent_spiders.services.dates import day_of
from advent_spiders.services.text import line
from advent_spiders.urls import is_web_url
from advent_spiders.verdict import Verdict

# Bing's namespace is the request's own address, which a query can make invalid.
_XML = etree.XMLParser(resolve_entities=False, recover=True)


class NewsFeed(EngineSpider):
    """Write the request, `parse`, and `finish` for what the feed has of its own."""

    kinds = ("news",)
    covers = "news"
    topic = Support.APPLIED
    language = domains = Support.BEST_EFFORT
    probe = "economy"

    def finish(self, hit: Hit, item: etree._Element) -> Hit:
        """`hit` has the item's link, title and date."""
        raise NotImplementedError

    def policy(self) -> dict[str, Any]:
        return super().policy() | {"render": "never"}

    def judge(self, response: Response) -> Verdict | None:
        return None if b"<rss" in response.body[:500] else self.common_wall(response)

    def articles(self, response: Response) -> Iterator[Hit]:
        feed = etree.fromstring(response.body, _XML) if b"<rss" in response.body[:500] else None
        if feed is None or feed.find("channel") is None:
            raise self.unreadable("something other than its feed")
        items, found = feed.findall("channel/item"), False
        for item in items:
            link, title, date = (line(item.findtext(name)) for name in ("link", "title", "pubDate"))
            hit = self.finish(Hit(link, title, date=day_of(date)), item)
            if is_web_url(hit.url):
                found = True
                yield hit
        if items and not found:
            raise self.unreadable("articles that have no addresses")
