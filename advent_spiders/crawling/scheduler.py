"""Scrapy's scheduler for a crawl: the ledger is its queue and its duplicate filter."""

from __future__ import annotations

import asyncio
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from advent_spiders.core import scrapy_internals
from advent_spiders.crawling.crawl import Crawl
from advent_spiders.crawling.visit import Entry, Found, Link, Outcome

if TYPE_CHECKING:
    from advent_spiders.crawling.spider import CrawlSpider

_TICK_SECONDS = 0.25
_OURS = ("link", "depth", "depth_reset", "verbatim_url")


class LedgerScheduler(BaseScheduler):
    """Scrapy calls it on the reactor, which must not wait for the disk, so `run` does that part.

    A page's links enter the ledger in one transaction with its row, once its item has passed the
    pipelines. So a killed crawl loses only the pages under way.
    """

    _spider: CrawlSpider

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._stats = crawler, crawler.stats
        self._ready: deque[Request] = deque()
        self._extras: dict[str, dict[str, Any]] = {}
        """What another's middleware put on a link's request, until that link's turn."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Any) -> None:
        self._spider = spider

    @property
    def _crawl(self) -> Crawl:
        return self._spider.crawl

    def enqueue_request(self, request: Request) -> bool:
        meta = request.meta
        if link := meta.get("link"):
            self._note(request, link)
            return True
        if "entry" in meta:  # the start, or a redirect
            self._crawl.under_way[meta["entry"]] = request
        meta.update(self._crawl.politeness.meta)
        self._ready.append(request)
        self._stats.inc_value("scheduler/enqueued")
        return True

    def _note(self, request: Request, link: Link) -> None:
        address = self._crawl.place(request.url)._replace(refusal="")
        if link.guide:
            address = address._replace(url=request.url)
        found = Found(address, link.label, link.guide, link.suspect, request.priority, link.role)
        link.on.found.append(found)
        meta = {name: value for name, value in request.meta.items() if name not in _OURS}
        if request.headers or meta:
            self._extras.setdefault(address.url, {"headers": request.headers, "meta": meta})

    def next_request(self) -> Request | None:
        if self._ready:
            self._stats.inc_value("scheduler/dequeued")
            return self._ready.popleft()
        if self._spider.opened and self._finished():
            self._crawl.stir.set()
        return None

    def has_pending_requests(self) -> bool:
        return bool(self._ready)

    def _finished(self) -> list[Entry]:
        """Those that Scrapy no longer holds, whatever a middleware or pipeline did with them."""
        return [
            entry
            for entry, request in self._crawl.under_way.items()
            if not (scrapy_internals.holds(self._crawler, request) or request in self._ready)
        ]

    async def run(self) -> bool:
        """Move entries between the ledger and Scrapy. True if it went on until none was left."""
        crawl = self._crawl
        while True:
            crawl.stir.clear()
            if leaving := bool(crawl.ending or scrapy_internals.is_closing(self._crawler)):
                self._ready.clear()
                for request in crawl.under_way.values():
                    if crawl.ending or not request.meta["trip"].sent:
                        request.meta["trip"].cancel()
            for entry in (finished := self._finished()):
                if not (entry.outcome or crawl.under_way[entry].meta["trip"].cancelled):
                    entry.outcome = Outcome(skipped="dropped")
            for entry in await crawl.advance(finished, more=not leaving):
                extras = self._extras.pop(entry.url, {})
                self._ready.append(request := await self._spider.request_for(entry, **extras))
                crawl.under_way[entry] = request
            for entry in finished:
                del crawl.under_way[entry]
                # Requests outlive their use in reference cycles, and must not keep the text.
                entry.found, entry.outcome, entry.page = [], None, None
            while crawl.stats:
                self._stats.inc_value(*crawl.stats.popitem())
            if not crawl.under_way:
                return not leaving
            if not scrapy_internals.is_closing(self._crawler):
                scrapy_internals.wake(self._crawler)
            # In steps, so that workers who join are given visits.
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await crawl.stir.wait()
