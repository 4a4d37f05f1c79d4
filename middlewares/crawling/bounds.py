"""Where a crawl's requests may go. Both hold on every hop."""

from __future__ import annotations

from urllib.parse import urlsplit

from scrapy import Request

from advent_spiders.calls.trip import Trip
from advent_spiders.crawling.visit import Skip
from advent_spiders.site_spider import UseGenericReader
from advent_spiders.urls import origin_of


class Offsite:
    """Keeps a redirect within the crawl, and a site reader to the site of its page."""

    def process_request(self, request: Request) -> None:
        meta, url = request.meta, request.url
        if "beside" in meta and (origin_of(url) != origin_of(meta["beside"]) or meta.get("keyed")):
            raise UseGenericReader
        visit = meta.get("visit")
        if not visit or not (visit.stubs or "redirect_urls" in meta):
            return
        if "@" in urlsplit(url).netloc:
            raise Skip("otherSite", "A redirect led to an address with a user name in it.")
        if visit.scope and not visit.guide and (refusal := visit.scope.place(url).refusal):
            raise Skip(refusal, f"It redirects to {url[:300]}, which is outside the crawl.")


class RobotsTxt:
    """Scrapy's own allows everything when robots.txt fails, and knows no `Crawl-delay`."""

    async def process_request(self, request: Request) -> None:
        if not (politeness := request.meta.get("politeness")):
            return
        rules = await Trip.of(request).run(politeness.robots.rules(request.url))
        # A site reader may ask for more only where that is as welcome as a page.
        if "beside" in request.meta and (rules.delay or not rules.allow(request.url)):
            raise UseGenericReader
        rules.check(request.url)
