"""Spider middlewares that drop the links which a crawl must not follow, and count them."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from scrapy import Request
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from advent_spiders.crawling import traps
from advent_spiders.crawling.scope import Address
from advent_spiders.crawling.visit import Link, Role

if TYPE_CHECKING:
    from advent_spiders.crawling.spider import CrawlSpider


class _LinkFilter(BaseSpiderMiddleware):
    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        link: Link | None = request.meta.get("link")
        if not link or link.guide:
            return request
        address = cast("CrawlSpider", self.crawler.spider).crawl.place(request.url)
        if reason := self.refusal(address, link):
            link.refuse(address, reason)
            return None
        return request

    def refusal(self, address: Address, link: Link) -> str:
        raise NotImplementedError


class InScope(_LinkFilter):
    """One site, its wanted paths, and only what its robots.txt allows."""

    def refusal(self, address: Address, link: Link) -> str:
        is_excused = link.role is not Role.ORDINARY and address.refusal == "outOfScope"
        return "" if is_excused else address.refusal


class Traps(_LinkFilter):
    """Drops what a loop plainly made, and marks what may be endless, for the ledger to ration."""

    def refusal(self, address: Address, link: Link) -> str:
        if not link.on.guide and link.role is Role.ORDINARY:
            link.suspect = traps.bred(traps.shape_of(link.on.url), address.url, link.on.depth + 1)
        return "trap" if traps.absurd(address.url) else ""
