"""Keeps a crawl's politeness while the browser runs one of its pages."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from playwright.async_api import Error, Page, Route
from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.trip import Trip
from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError
from advent_spiders.urls import is_web_url
from middlewares.transports.browser.path import browser_problem

_UNTRUE = ("content-encoding", "content-length", "transfer-encoding", "set-cookie", "refresh")


class CrawledPage:
    """The browser is handed the page that the crawl has fetched, and may not leave it.

    So it meets no refusal that the crawl has not met, and every move is the crawl's own request.
    """

    def __init__(self, request: Request, config: Config) -> None:
        if problem := browser_problem(config):
            raise problem
        self._source: Response | None = request.meta["source"]
        self._robots, self._trip = request.meta["politeness"].robots, Trip.of(request)
        self._reactor = asyncio.get_running_loop()

    async def hold(self, page: Page) -> None:
        async def decide(route: Route) -> None:
            asked = route.request
            with suppress(Error):
                if asked.is_navigation_request() and asked.frame == page.main_frame:
                    await self._navigate(route)
                elif await self._allowed(asked.url):
                    await route.fallback()
                else:
                    await route.abort()

        await page.route("**", decide)
        await page.context.route("**", lambda route: route.abort())  # windows that it opens

    async def _navigate(self, route: Route) -> None:
        source, self._source = self._source, None
        if not source:
            self._trip.result = route.request.url if route.request.method == "GET" else None
            await route.fulfill(status=204)
            return
        given = source.headers.to_unicode_dict().items()
        headers = {str(name): str(value) for name, value in given if name.lower() not in _UNTRUE}
        await route.fulfill(status=source.status, headers=headers, body=source.body)

    async def _allowed(self, url: str) -> bool:
        if not is_web_url(url):
            return False
        with suppress(AdventError):
            rules = asyncio.run_coroutine_threadsafe(self._robots.rules(url), self._reactor)
            if (await asyncio.wrap_future(rules)).allow(url):
                return True
            self._trip.call.warn("robots.txt forbids some of what the pages' scripts ask for.")
        return False
