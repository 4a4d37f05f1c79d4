"""The `crawl` spider: reads a site's pages into the library, and into a folder if asked."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from advent_spiders.arguments import params_of, read_values
from advent_spiders.calls.call import Call
from advent_spiders.calls.page_request import PageRequest
from advent_spiders.calls.replies import Failure
from advent_spiders.core.spider import AdventSpider
from advent_spiders.crawling import visiting
from advent_spiders.crawling.crawl import Crawl
from advent_spiders.crawling.ledger import Ledger
from advent_spiders.crawling.limits import ON_REFUSAL
from advent_spiders.crawling.request import CrawlRequest, CrawlRow
from advent_spiders.crawling.revisits import Earlier
from advent_spiders.crawling.roles import roles_of
from advent_spiders.crawling.scheduler import LedgerScheduler
from advent_spiders.crawling.visit import MAX_TRIES, Entry, Halt, Link, Outcome, Role, Visit
from advent_spiders.errors import AdventError, Code, expected, invalid
from advent_spiders.fetching.fetch_log import FetchLog
from advent_spiders.items import Page
from advent_spiders.stores.library.library import CRAWLED_SECONDS

_PASSAGES = 2
_NEEDS_NO_ESCAPES = re.compile(r"https?://[a-z0-9.-]+/[\w./~-]*", re.ASCII)
# Scrapy's settings that stand in for an argument which was left out.
_DEFAULTS = {"max_depth": "DEPTH_LIMIT", "concurrency": "CONCURRENT_REQUESTS"}


class CrawlSpider(AdventSpider):
    """Crawls a site, as the `crawl` tool does."""

    name = "crawl"
    custom_settings = {  # noqa: RUF012 (Scrapy's declaration)
        "SCHEDULER": "advent_spiders.crawling.scheduler.LedgerScheduler",
        "SPIDER_MIDDLEWARES_BASE": {
            "scrapy.spidermiddlewares.depth.DepthMiddleware": 900,
            "middlewares.crawling.links.Traps": 940,
            "middlewares.crawling.links.InScope": 950,
        },
        # A response has one item, and Scrapy would start a hundred tasks for it.
        "CONCURRENT_ITEMS": 4,
        # `concurrency` bounds the responses in hand.
        "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 1 << 40,
    }

    crawl: Crawl
    opened = False
    _running: asyncio.Task[list[CrawlRow]] | None = None

    def __init__(self, _crawl: object = None, **arguments: Any) -> None:
        """The front end gives its own `_crawl`, and reads the result from that."""
        super().__init__(**arguments)
        self._given = _crawl if isinstance(_crawl, Crawl) else None

    async def start(self) -> AsyncIterator[Any]:
        """The start page's request; at the end, a map's rows or the crawl's failure."""
        try:
            self.crawl = self._given or self._from_arguments()
        except AdventError as error:
            yield self.for_feed(Failure(error=error))
            return
        crawl, self.call = self.crawl, self.crawl.call
        self.crawler.signals.connect(self._delivered, signals.item_scraped)
        try:
            await crawl.open(self.crawler)
            self.opened = True
            if not crawl.scope:
                yield await self.request_for(Entry(0, crawl.request.url))
        except Exception as error:
            crawl.end(error)
        self._running = asyncio.create_task(self._run())
        listed = await asyncio.shield(self._running)
        if not self._given:
            for row in listed:
                yield row.as_dict()
            if failure := self._log_result():
                yield self.for_feed(Failure(error=failure))
            await self.items_exported()

    def _from_arguments(self) -> Crawl:
        if not isinstance(self.crawler.engine.scheduler, LedgerScheduler):
            raise invalid("A crawl needs its own SCHEDULER.", "Leave it out; see resume and redis.")
        call = self.call.extended()
        defaults = {name: self.settings.getint(setting) for name, setting in _DEFAULTS.items()}
        given = read_values(params_of(CrawlRequest), self.arguments, call.warn)
        given = {name: value for name, value in defaults.items() if value} | given
        return Crawl(CrawlRequest(**given), call)

    async def _run(self) -> list[CrawlRow]:
        crawl, scheduler = self.crawl, self.crawler.engine.scheduler
        try:
            if self.opened and isinstance(scheduler, LedgerScheduler):
                return await crawl.conclude(whole=await scheduler.run())
        except Exception as error:
            crawl.end(error)
        finally:
            await crawl.close()
        return []

    async def closed(self, reason: str) -> None:
        """Scrapy closes a spider early on Ctrl-C or `CLOSESPIDER_*`, and Scrapyd on a cancel."""
        if self._running:
            await asyncio.wait([self._running])
        elif hasattr(self, "crawl"):
            await self.crawl.close()

    async def request_for(self, entry: Entry, **extras: Any) -> Request:
        crawl, earlier = self.crawl, None
        scope = crawl.scope if entry.id and entry.url != crawl.request.url else None
        if scope and not entry.guide and crawl.place(entry.url).refusal:
            scope = replace(scope, folder="/", include=())  # its role brought it in
        visit = Visit(entry.url, scope, entry.guide, entry.tries, variant=crawl.request.variant)
        if not entry.guide:
            earlier = await Earlier.of(entry.url, crawl.history.recall, self.process.library)
        extras["meta"] = extras.get("meta", {}) | {"earlier": earlier}
        return self._request(entry, earlier.conditional(visit) if earlier else visit, **extras)

    def _request(self, entry: Entry, visit: Visit, meta: dict[str, Any], **more: Any) -> Request:
        meta = meta | {"entry": entry, "depth": entry.depth, "dispatcher": self.crawl.dispatcher}
        return visiting.request_for(
            visit,
            self.crawl.politeness,
            meta=meta,
            callback=self.parse,
            errback=self.failed,
            **more,
        )

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        """The page's item, with its text, and a request for each of its links."""
        if "entry" not in response.meta:
            self.logger.warning("%s is no link of the crawl: give it a callback.", response.url)
            return
        outcome = response.meta.get("outcome") or await visiting.read(
            self.crawler, response, for_agent=not self.call.waits
        )
        async for each in self._handle(response.meta, outcome):
            yield each

    async def failed(self, failure: TwistedFailure) -> AsyncIterator[Any]:
        error, meta = failure.value, failure.request.meta  # type: ignore[attr-defined]
        if isinstance(error, Halt):
            self.crawl.end(error)
        ours = isinstance(error, AdventError)
        outcome = Outcome.failure(error) if ours else Outcome(skipped="dropped")  # type: ignore[arg-type]
        if not (ours or failure.check(IgnoreRequest)):
            self.logger.error("%s was dropped: %s", meta["visit"].url, failure.getTraceback())
        async for each in self._handle(meta, meta.get("outcome") or outcome):
            yield each

    async def _handle(self, meta: dict[str, Any], outcome: Outcome) -> AsyncIterator[Any]:
        crawl, entry, visit, trip = self.crawl, meta["entry"], meta["visit"], meta["trip"]
        if trip.cancelled:
            return
        seconds = time.monotonic() - (trip.sent or time.monotonic())
        if outcome.error:
            self.process.part(FetchLog).failed(visit.url, outcome.error, seconds)
        if following := self._following(entry, visit, outcome):
            entry.framing += outcome.links
            yield self._request(entry, following, {"earlier": meta["earlier"], "depth_reset": True})
            return
        if earlier := meta["earlier"]:
            earlier.complete(outcome)
        outcome.links = list(dict([*outcome.links, *entry.framing]).items())
        try:
            await trip.run(crawl.check(entry, outcome))
            if not entry.id and not await self._begin(entry, outcome):
                return
            if outcome.is_list:
                await crawl.hold([url for url, _ in outcome.links])
            elif outcome.snapshot:
                outcome = await crawl.on_ledger(partial(Ledger.claim, entry=entry, outcome=outcome))
        except AdventError as error:
            crawl.end(error)
            return
        entry.outcome = outcome
        if outcome.snapshot and not outcome.skipped:
            yield self._item(entry, outcome, seconds)
        for request in self._links(entry, outcome):
            yield request

    def _following(self, entry: Entry, visit: Visit, outcome: Outcome) -> Visit | None:
        """The visit that the same entry goes on with, if any."""
        if outcome.redirect:
            stubs = visit.stubs + 1
            return replace(visit, url=outcome.redirect, stubs=stubs, etag="", last_modified="")
        if entry.id or not (outcome.may_pass and outcome.error) or visit.tries + 1 >= MAX_TRIES:
            return None
        # The start is in no line yet, and its caller would rather hear of a failure soon.
        slow = outcome.error.code is Code.TIMEOUT or (outcome.error.retry_after or 0) > 10
        return None if slow else replace(visit, tries=visit.tries + 1)

    async def _begin(self, entry: Entry, outcome: Outcome) -> bool:
        # A home page that needs scripts may still have a sitemap.
        if (error := outcome.error) and outcome.skipped != "needsBrowser":
            if error.code in (Code.BLOCKED, Code.LOGIN_REQUIRED) or error.status == 403:
                error.hint = ON_REFUSAL
            if error.status == 410:
                await self.crawl.history.drop([entry.url])
            self.crawl.end(error, for_good=True)
            return False
        await self.crawl.begin(entry, outcome)
        return True

    def _item(self, entry: Entry, outcome: Outcome, seconds: float) -> dict[str, Any]:
        snapshot, request = outcome.snapshot, self.crawl.request
        assert snapshot
        url = self.process.secrets.mask(snapshot.url)
        row = entry.row = CrawlRow(url=url, title=snapshot.document.title[:300])
        if request.map_only:
            return row.as_dict()
        row.refid, row.total_length = snapshot.refid, len(snapshot.text)
        wanted = PageRequest(
            url, highlights=request.query, max_highlights=_PASSAGES, keep_seconds=CRAWLED_SECONDS
        )
        call = Call(deadline=time.monotonic() + 60, warnings=self.call.warnings)
        entry.page = Page(wanted, snapshot, seconds=seconds, call=call)
        more: dict[str, Any] = {"content": snapshot.text}
        if request.variant.columns:
            more = {"records": snapshot.document.entries, "retrieved": snapshot.retrieved}
            row.total_records = len(more["records"])
        if request.output_file:
            row.for_file = snapshot.facts | {"met": entry.id} | more
        else:
            row.records = more.get("records")
        return row.as_dict() | more

    def _links(self, entry: Entry, outcome: Outcome) -> Iterator[Request]:
        guides = outcome.sitemaps
        if not (entry.depth or entry.guide) and self.crawl.request.max_depth:
            guides = self.crawl.guides
        roles = roles_of(entry, outcome, self.crawl.scope) if self.crawl.scope else {}
        for url, label in outcome.links:
            role = roles.get(url, Role.ORDINARY)
            if (
                role is Role.ORDINARY
                and not outcome.is_list
                and self.crawl.is_settled(url, entry.depth + 1)
            ):
                self.crawler.stats.inc_value("dupefilter/filtered")
                continue
            with suppress(ValueError):
                plain = bool(_NEEDS_NO_ESCAPES.fullmatch(url))  # and Scrapy is slow to see that
                meta = {"link": Link(entry, label, role=role), "verbatim_url": plain}
                yield Request(url, meta=meta | ({"depth_reset": True} if role is Role.NEXT else {}))
        for url in guides:
            with suppress(ValueError):
                yield Request(url, meta={"link": Link(entry, guide=True), "depth_reset": True})

    def entry_of(self, item: Any) -> Entry | None:
        """The entry whose page a plain item holds, also if a pipeline has made a copy of it."""
        if type(item) is not dict:  # every pipeline asks, and the adapter is slow
            item = ItemAdapter(item) if ItemAdapter.is_item(item) else {}
        refid = item.get("refid")
        under_way = self.crawl.under_way if self.opened and refid else ()
        return next((each for each in under_way if each.row and each.row.refid == refid), None)

    def page_behind(self, item: Any) -> Any:
        return entry.page if (entry := self.entry_of(item)) else item

    def _delivered(self, response: Response | None) -> None:
        if isinstance(response, Response) and "entry" in response.meta:
            response.meta["entry"].delivered = True

    def _log_result(self) -> AdventError | None:
        try:
            result = self.crawl.result()
        except Exception as error:
            return expected(error)
        for why, count in result.skipped.items():
            self.crawler.stats.set_value(f"crawl/skipped/{why}", count)
        for warning in result.warnings:
            self.logger.warning("%s", warning)
        if result.failed:
            self.logger.error("%s %s", result.error, result.hint)
        self.logger.info("Crawled %d pages; skipped: %s", result.total_pages, result.skipped)
        return None
