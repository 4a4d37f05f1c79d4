"""Gives each visit of a crawl its turn, and slows down for a site that struggles."""

from __future__ import annotations

import asyncio
import time

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from advent_spiders.calls.trip import Trip
from advent_spiders.core.component import Component
from advent_spiders.crawling.throttle import server_of
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import retry_after
from advent_spiders.verdict import Kind

_RETRY_SECONDS = 0.5
_NOTICE_BYTES = 20_000


class CrawlPace(Component):
    async def process_request(self, request: Request) -> None:
        # A redirect is part of the visit that has had its turn.
        if "politeness" in request.meta and "turn" not in request.meta:
            await Trip.of(request).run(self._take_turn(request))

    async def _take_turn(self, request: Request) -> None:
        meta, server = request.meta, server_of(request.url)
        politeness, visit = meta["politeness"], meta.get("visit")
        if visit and visit.tries:
            await asyncio.sleep(_RETRY_SECONDS * visit.tries)
        delay = (await politeness.robots.rules(request.url)).delay
        await politeness.throttle.wait(
            server, max(delay, self.crawler.settings.getfloat("DOWNLOAD_DELAY"))
        )
        meta["turn"] = (server, time.monotonic())
        if "beside" not in meta:
            meta["trip"].call.deadline = politeness.deadline()

    async def process_response(self, request: Request, response: Response) -> Response:
        meta = request.meta
        if "turn" not in meta or "source" in meta:
            return response
        throttle, (server, sent_at) = meta["politeness"].throttle, meta["turn"]
        may_be_notice = isinstance(response, HtmlResponse) or response.status >= 400
        judge = meta.get("judge") if may_be_notice and len(response.body) < _NOTICE_BYTES else None
        verdict = judge and judge(response.replace(request=request))
        if response.status in (429, 503) or (verdict and verdict.kind is Kind.RATE_LIMIT):
            await throttle.refused(server, sent_at, retry_after(response))
        elif response.status < 300 and meta.get("page"):
            throttle.answered(server, time.monotonic() - sent_at)
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        meta = request.meta
        slow = isinstance(exception, AdventError) and exception.code is Code.TIMEOUT
        if slow and "turn" in meta and not meta["trip"].cancelled:
            await meta["politeness"].throttle.refused(*meta["turn"], None)
