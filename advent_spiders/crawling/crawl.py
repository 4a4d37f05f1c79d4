"""One crawl's state, which its spider, scheduler, middlewares and pipelines share."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler

from advent_spiders.calls.call import Call
from advent_spiders.core import output
from advent_spiders.core.process import Process
from advent_spiders.crawling import visiting
from advent_spiders.crawling.cluster import require_redis
from advent_spiders.crawling.history import History
from advent_spiders.crawling.ledger import DONE, TAKEN, WAITING, Ledger
from advent_spiders.crawling.limits import Limits
from advent_spiders.crawling.losses import Losses
from advent_spiders.crawling.output_folder import OutputFolder
from advent_spiders.crawling.politeness import Politeness
from advent_spiders.crawling.progress_file import progress_file
from advent_spiders.crawling.report import CrawlReport
from advent_spiders.crawling.request import CrawlRequest, CrawlResult, CrawlRow
from advent_spiders.crawling.revisits import CrawledPage, Memory
from advent_spiders.crawling.robots import Rules
from advent_spiders.crawling.scope import Address, Scope
from advent_spiders.crawling.visit import Entry, Outcome, Skip, Visit
from advent_spiders.errors import AdventError
from advent_spiders.stores.doubts import Outage
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import root_of

if TYPE_CHECKING:
    from advent_spiders.crawling.cluster.dispatch import Dispatcher

T = TypeVar("T")
OnPage = Callable[[CrawledPage], Awaitable[object]]
"""Awaited once for each page, never for two at a time. An error from it ends the crawl."""

_SLOW_DELAY_SECONDS, _MAX_SETTLED = 3, 10_000
# What is no fault of the site, and so not worth an example in the reply.
_ORDINARY = {"robots", "outOfScope", "otherSite", "excluded", "notPage"}
# Reasons for skipping a page that cannot have hidden the links to others.
_HIDE_NOTHING = _ORDINARY | {"notFound", "noindex", "duplicate", "maxDepth"}


class Crawl:
    def __init__(
        self,
        request: CrawlRequest,
        call: Call,
        on_page: OnPage | None = None,
        memory: Memory | None = None,
    ) -> None:
        self.request, self.call, self.on_page = request, call, on_page
        self._memory = memory or Memory()
        self.under_way: dict[Entry, Request] = {}
        """Each with its latest request: a redirect makes a new one."""
        self.stir = asyncio.Event()
        """Set to have the scheduler look at what is under way."""
        self.ending: BaseException | None = None
        """Why it must end early. Nothing more is asked for."""
        self.report: CrawlReport | None = None
        self.scope: Scope | None = None
        self.tree: OutputFolder | None = None
        self.dispatcher: Dispatcher | None = None
        self._file: Path | None = None
        self._settled: dict[bytes, int] = {}
        self._widening = asyncio.Lock()
        self._site_failed = self._exhausted = self._lists_failed = False
        self._limits, self._stack = Limits(request), AsyncExitStack()

    async def open(self, crawler: Crawler) -> None:
        process = self._process = Process.of(crawler)
        request, stack, self._crawler = self.request, self._stack, crawler
        if request.output_dir:
            self.tree = OutputFolder(
                output.output_path(request.output_dir, process.config, self.call)
            )
            request = self.request = replace(request, output_dir=str(self.tree.root))
        if request.output_file:
            self._file = output.output_path(request.output_file, process.config, self.call)
            output.exporter_for(self._file)
            output.refuse_existing(self._file, request.overwrite)
            output.check_writable(self._file)
        self.report = CrawlReport(request, process.secrets.mask(request.url), self.call.warnings)
        self.history = History(process.library, request, self._memory)
        stack.callback(self.history.save)
        await self.history.load(root_of(request.url))
        saving = progress_file(process.config.home, request)
        try:
            self._saved = await stack.enter_async_context(saving)
        except AdventError:
            if self.call.waits:
                raise
            # An agent did not ask for its progress to be saved, so it does without.
            unsaved = progress_file(process.config.home, replace(request, resume=None))
            self._saved = await stack.enter_async_context(unsaved)
        if self.tree:
            stack.callback(self.tree.tidy)
            await asyncio.to_thread(self.tree.prepare)
        throttle = None
        if request.redis:
            require_redis()
            from advent_spiders.crawling.cluster.dispatch import Dispatcher

            self.dispatcher = await stack.enter_async_context(Dispatcher(request, process))
            throttle = self.dispatcher.throttle
        self.politeness = Politeness(crawler, request.url, request.logins, throttle)
        self._doubts = await process.doubts(self._memory.name + self.history.name)
        self._losses = Losses(self.history, self._doubts, self.witness)
        self._ledger = await self._saved.database.run(lambda db: Ledger(db, request))
        self.stats = self._ledger.stats
        stack.push_async_callback(self._leave)
        self.call.progress("starting", 0, 0)
        if not (request.map_only or request.variant.is_part) and process.library.embedding:
            process.model.fetch_later(then=process.library.embedding.wake)
        if scope := self._ledger.scope:
            await self._use(scope)
            await self._resume(self.report)

    async def check(self, entry: Entry, outcome: Outcome) -> None:
        """Raises, and ends the crawl, if a page only stands in for a site that is down."""
        try:
            if not self.request.map_only:
                await self._losses.check(entry, outcome)
        except Outage as outage:
            await self._doubts.save()  # first, since the end calls this visit off
            self._fail(outage, for_good=not entry.id)
            raise

    async def witness(self, url: str) -> Snapshot:
        """A page, asked for outside the ledger."""
        visit = Visit(url, self.scope, variant=self.request.variant)
        while (outcome := await visiting.make(self._crawler, visit, self.politeness)).redirect:
            visit = replace(visit, url=outcome.redirect, stubs=visit.stubs + 1)
        if not outcome.snapshot:
            raise outcome.error or Skip("notPage", "It is a list.")
        return outcome.snapshot

    async def begin(self, start: Entry, outcome: Outcome) -> None:
        """Fix the scope from what the start address turned out to be."""
        request = self.request
        final = outcome.snapshot.url if outcome.snapshot else request.url
        links = (url for url, _ in outcome.links)
        scope = Scope.around(request.url, final, links, request.include, request.exclude)
        page = outcome.snapshot and outcome.snapshot.document
        if page and len(page.listed) > 2:
            scope = scope.of_listing(final)
        start.guide = outcome.is_list
        await self._use(scope)
        await self.on_ledger(
            lambda ledger: ledger.start(scope, start, bool(page and page.next_url))
        )

    async def hold(self, listed: list[str]) -> None:
        """A crawl that starts at a list is of the pages that it and its sublists name."""
        assert self.scope
        if not await self.on_ledger(lambda ledger: ledger.fact("from list")):
            return
        async with self._widening:
            empty = not self._ledger.pages.total()
            scope = await asyncio.to_thread(self.scope.holding, listed, empty)
            if scope != self.scope:
                await self._use(scope)
                await self.on_ledger(lambda ledger: ledger.use(scope))

    async def _use(self, scope: Scope) -> None:
        rules = await self.politeness.robots.rules(scope.origin)
        if rules.delay >= _SLOW_DELAY_SECONDS:
            self.call.warn(f"robots.txt asks for {rules.delay:g} s between pages, which is kept.")

        def place(url: str) -> Address:
            address = scope.place(url)
            allowed = address.refusal or rules.allow(address.url)
            return address if allowed else address._replace(refusal="robots")

        # Most links of a page are the site's menus, which every other page has too.
        self.scope, self.place = scope, lru_cache(4096)(place)
        self._settled.clear()
        await self.history.load(scope.origin)
        self._guessed = _guessed_guides(scope, rules)
        self.guides = self._guessed + rules.sitemaps

    def is_settled(self, url: str, depth: int) -> bool:
        """Whether a link can tell the ledger nothing new, so that its request can be spared."""
        # No other page can bring it nearer than that.
        known = self._settled.get(self.place(url).key, math.inf)
        return known <= min(depth, self._ledger.nearest + 1) and not self.request.query

    async def _resume(self, report: CrawlReport) -> None:
        report.rows = await self.on_ledger(Ledger.rows)
        report.failures = await self.on_ledger(lambda ledger: ledger.fact("failures")) or []
        self._lists_failed = bool(await self.on_ledger(lambda ledger: ledger.fact("unsure")))
        report.resumed = len(report.rows)
        if not (tree := self.tree):
            return
        for row in await asyncio.to_thread(tree.missing, report.rows):
            if copy := await self._process.library.get(row.refid):
                row.file = await asyncio.to_thread(tree.write, row.url, copy)
            else:
                row.file = ""
                self.call.warn("Files of the interrupted run are gone: crawl once more.")

    async def on_ledger(self, work: Callable[[Ledger], T]) -> T:
        """Run `work` on the ledger's thread, as one transaction."""
        return await self._saved.database.write(lambda _: work(self._ledger))

    def doubt(self) -> None:
        """A page may have hidden its links, so one that is not met is not thereby gone."""
        self._lists_failed = True

    def end(self, why: BaseException, *, for_good: bool = False) -> None:
        """Call off what is under way. Unless `for_good`, a later run may go on from here."""
        if not self.ending:
            self.ending, self._exhausted = why, for_good
        for request in self.under_way.values():
            request.meta["trip"].cancel()
        self.stir.set()

    def _fail(self, error: AdventError, *, for_good: bool = False) -> None:
        """End it for the site's fault, with the pages that it has."""
        if not self.ending:
            self._site_failed = True
            self.end(error.masked(self._process.secrets.mask), for_good=for_good)

    async def advance(self, finished: list[Entry], more: bool) -> list[Entry]:
        """Settle what has finished, and give what to visit next if `more` is wanted."""
        report, ledger = self.report, self._ledger
        assert report
        places = (self.dispatcher and self.dispatcher.places) or self.request.concurrency
        stops: list[AdventError] = []

        def work(_: Ledger) -> list[Entry]:
            for entry in filter(lambda entry: entry.id, finished):
                if entry.outcome and (stop := self._limits.watch(entry, entry.outcome)):
                    stops.append(stop)
                if stops and entry.outcome and entry.outcome.may_pass:
                    entry.outcome = None
                self._settle(entry, report)
            if self._lists_failed:
                ledger.note("unsure", True)
            entries = self._limits.take(ledger, places) if more and not stops else []
            report.count(ledger)
            return entries

        entries = await self.on_ledger(work)
        if stops:
            self._fail(stops[0])
        report.rows += (entry.row for entry in finished if entry.delivered and entry.row)
        known = sum(ledger.pages[state] for state in (DONE, TAKEN, WAITING))
        if self.scope:
            self.call.progress("crawling", len(report.rows), min(known, self.request.max_pages))
        return entries

    def _settle(self, entry: Entry, report: CrawlReport) -> None:
        mask, outcome = self._process.secrets.mask, entry.outcome
        state = self._ledger.record(entry)
        if not outcome or state == WAITING:
            return
        if len(self._settled) < _MAX_SETTLED and not outcome.is_list:
            for link in entry.found:
                depth = 0 if link.address.refusal else entry.depth + 1
                if depth <= 2 and not link.guide:
                    self._settled.setdefault(link.address.key, depth)
        self._lists_failed |= bool(entry.guide and (outcome.may_pass or outcome.warnings))
        if state == DONE or outcome.is_list:
            if outcome.snapshot and not self._process.privacy.may_search(outcome.snapshot):
                report.personal += state == DONE
                self._ledger.note_logins(outcome.snapshot.logins)
            if outcome.snapshot and not report.unmatched:
                report.unmatched = mask(outcome.snapshot.document.no_match)
            for warning in outcome.warnings:
                self.call.warn(mask(warning))
        elif outcome.error and not entry.guide and state not in _ORDINARY:
            report.failed(mask(entry.url), outcome.error.masked(mask))
            self._ledger.note("failures", report.failures)
        elif outcome.error and entry.guide and state != "robots" and entry.url not in self._guessed:
            why, self._lists_failed = outcome.error.message, True
            self.call.warn(mask(f"The sitemap {entry.url[:200]} was not read: {why}"))

    async def conclude(self, whole: bool) -> list[CrawlRow]:
        """Count what is left in line, and give the rows that a map takes from it."""
        report, mask = self.report, self._process.secrets.mask
        assert report
        room, whole = self.request.max_pages - len(report.rows), whole and not self.ending

        def work(ledger: Ledger) -> list[CrawlRow]:
            listed = ledger.unread(room) if self.request.map_only else []
            short = len(listed) < room
            report.count(ledger, "unvisited" if short else "maxPages", len(listed))
            if short and whole and (limit := self._limits.met(ledger)):
                self._lists_failed = True
                self.call.warn(limit)
            return [replace(row, url=mask(row.url)) for row in listed]

        rows = await self.on_ledger(work)
        report.rows += rows
        self._exhausted |= whole
        self.history.save()
        if self.scope and not self.request.map_only:
            sure = whole and report.skipped.keys() <= _HIDE_NOTHING and not self._lists_failed
            if not self._losses.outage:
                await self._drop_lost(len(report.rows), whole=whole, sure=sure)
            await self.history.audit(report)
        if self._file and report.rows and (whole or self._site_failed):
            await self._write(self._file, report, rows)
        return rows

    async def _write(self, whole: Path, report: CrawlReport, listed: list[CrawlRow]) -> None:
        # What is cut short must not pass for the whole, or replace it.
        partial = whole.with_stem(f"{whole.stem}.partial")
        path, overwrite = (partial, True) if self.ending else (whole, self.request.overwrite)
        # If the file cannot be written, the same crawl writes it.
        exhausted, self._exhausted = self._exhausted, False

        def write(ledger: Ledger) -> list[str]:
            rows = chain(ledger.for_file(), (row.as_dict() for row in listed))
            first = list(islice(rows, 3))
            data = output.exported(path, chain(first, rows), self.request.variant.columns)
            said = output.write_file(path, data, overwrite, self.call)
            report.sample = output.sample(each for row in first for each in row.get("records", ()))
            report.path, report.size = str(path), path.stat().st_size
            with suppress(OSError):
                if path == partial:
                    ledger.note("partial", partial.stat().st_mtime_ns)
                elif ledger.fact("partial") == partial.stat().st_mtime_ns:  # ours, and not edited
                    partial.unlink()
            return said

        self.call.warnings += await self.on_ledger(write)
        self._exhausted = exhausted

    async def _drop_lost(self, left: int, *, whole: bool, sure: bool) -> None:
        """Only a crawl that is `sure` shows that nothing leads to a page any more."""
        history, losses = self.history, self._losses
        unmet = set(history.own if sure else ())
        lost = await self.on_ledger(lambda ledger: ledger.lost(history.known, unmet))
        lists = await self.on_ledger(Ledger.lists)
        await history.drop(await losses.believed(lost, lists, left, sure=sure))
        if whole:  # one that is resumed would count what it saw once again
            await self._doubts.save()
        if losses.outage:
            self._fail(losses.outage, for_good=True)
        elif losses.warning:
            self.call.warn(losses.warning)

    async def close(self) -> None:
        try:
            await self._stack.aclose()
        except AdventError as error:
            self.ending, self._site_failed = error, False

    async def _leave(self) -> None:
        if self.tree and self.report and self.report.rows:
            self.report.index = str(
                await asyncio.to_thread(self.tree.write_index, self.report.rows)
            )
        self._saved.finished = self._exhausted

    def so_far(self) -> CrawlResult | None:
        return self.report.result("running") if self.report else None

    def result(self) -> CrawlResult:
        """Raises AdventError if no page was kept, or if the crawl's own machinery failed."""
        report, ending = self.report, self.ending
        if ending and not (self._site_failed and report and report.rows):
            raise ending
        assert report
        if not report.rows:
            raise report.nothing()
        stop = ending if isinstance(ending, AdventError) else None
        return report.result("failed" if stop else "completed", stop)


def _guessed_guides(scope: Scope, rules: Rules) -> list[str]:
    """Where a site may keep lists that robots.txt does not name."""
    folders = dict.fromkeys((scope.origin + quote(scope.folder), f"{scope.origin}/"))
    guessed = [f"{folder}{name}" for name in ("llms.txt", "sitemap.xml") for folder in folders]
    return guessed[:-1] if rules.sitemaps else guessed
