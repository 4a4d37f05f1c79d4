"""A job that reads a list of addresses."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Awaitable
from dataclasses import replace
from functools import partial
from typing import Literal

from advent_spiders.calls.call import Call
from advent_spiders.calls.page_request import PageArguments, PageRequest, web_url
from advent_spiders.calls.replies import Failure, to_json
from advent_spiders.errors import AdventError, Code
from advent_spiders.fetching.page import PageSpider
from advent_spiders.items import Page
from advent_spiders.reading.document import StandIn
from advent_spiders.stores.library.copies import Copy
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import page_key
from mcp_front.batch.jobs.job import Wanted
from mcp_front.batch.run import changes
from mcp_front.batch.run.changes import State, Watch, hashed
from mcp_front.batch.run.concurrency import in_order
from mcp_front.batch.run.job_run import JobRun
from mcp_front.batch.run.watched_sites import WatchedSites, site_of
from pipelines.rows import Row

_CONDITIONS = {"etag": "If-None-Match", "lastModified": "If-Modified-Since"}
# A long run of one site's pages must not keep the other sites waiting.
_AHEAD = 8

Visited = Row | Failure | Literal["missing"] | None
"""None for a page that has not changed. One that is missing is settled at the end."""


async def gather(run: JobRun, arguments: PageArguments, listed: list[str | Wanted]) -> None:
    job, pages = run.job, _Pages(run)
    items = [Wanted(e, arguments, job.condition) if isinstance(e, str) else e for e in listed]
    places = asyncio.Semaphore(job.concurrency)
    # Paced pages go one at a time, so that none spends its own deadline in the queue.
    each = 1 if run.host.config.site_gap else job.concurrency
    turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(each))

    if job.seen_name:
        pages.items = {item.request.url: item for item in items}
        doubts = await run.host.process.doubts(job.identity)
        pages.sites = WatchedSites(list(pages.items), doubts, pages.copy, pages.witness)

    async def settle(url: str, reading: Awaitable[Visited]) -> Visited:
        try:
            outcome = await reading
        except AdventError as error:
            if error.code is Code.REFUSED:  # the store, not the page
                raise
            return Failure(error=error, url=url)
        if isinstance(outcome, dict):
            return {"requested": run.host.process.secrets.mask(url)} | outcome
        return outcome

    async def read(item: Wanted) -> tuple[Wanted, Visited]:
        async with turns[site_of(item.url)], places:
            return item, await settle(item.request.url, pages.read(item))

    missing: dict[str, list[Wanted]] = defaultdict(list)

    async def take(visited: tuple[Wanted, Visited]) -> None:
        item, outcome = visited
        if isinstance(outcome, Failure):
            await run.fail(outcome)
        elif outcome == "missing":
            missing[item.request.url].append(item)
        else:
            run.succeeded += 1
            await run.add_if_any(outcome)

    await in_order(items, read, take, _AHEAD * job.concurrency)
    if pages.sites:
        for url, failure, gone in pages.sites.missing():
            for item in missing[url]:
                outcome = await settle(url, pages.remove(item, failure)) if gone else failure
                await take((item, outcome))
        await pages.sites.doubts.save()


class _Pages:
    def __init__(self, run: JobRun) -> None:
        self._run, self._job = run, run.job
        self.sites: WatchedSites | None = None
        """For a job that remembers."""
        self.items: dict[str, Wanted] = {}

    def _request(self, item: Wanted) -> PageRequest:
        if not self._job.seen_name:
            return item.request
        return replace(item.request, use_cache=False, watched=self._job.changes)

    async def _watch(self, item: Wanted) -> Watch:
        request = self._request(item)
        key = _key(request, self._job.changes)
        before = changes.stored(await self._run.recall(key)) if self._job.seen_name else {}
        return Watch(self._run, key, before, request, item.when)

    async def read(self, item: Wanted) -> Visited:
        run, job = self._run, self._job
        request, watch = self._request(item), await self._watch(item)
        spider, key, before = await run.host.spider(PageSpider, Call()), watch.key, watch.before
        page = await _visit(run, spider, request, before)
        if isinstance(page, Failure):
            if not (self.sites and before and page.error.status in (404, 410)):
                return page
            if page.error.status == 410 or not before.get("hash"):
                return await self.remove(item, page)
            self.sites.miss(request.url, page)
            return "missing"
        if self.sites:
            if page:
                _check_comparable(page, before)
            await self.sites.check(request.url, page)
            run.troubles.read(request.url)
        if page is None:
            if job.changes:
                run.marks[key] = to_json(before | {"retrieved": run.report.started})
            return None
        facts = _validators(page) | {"fellBack": bool(page.fell_back), "partial": _is_partial(page)}
        state = {"v": changes.STATE_VERSION, "refid": page.snapshot.refid, **facts}
        state["hash"] = hashed(page.snapshot.text, page.snapshot.document.image)
        if job.only_new and state["hash"] == before.get("hash"):
            run.marks[key] = to_json(state)
            return None
        if isinstance(reply := await spider.pipe(page), Failure):
            return reply
        if job.changes:
            return await watch.compare(page.snapshot, partial(self._again, item, page), **facts)
        if not job.only_new:
            return reply.as_dict()
        run.marks[key] = to_json(state)
        return {"change": "changed" if before else "new"} | reply.as_dict()

    async def remove(self, item: Wanted, failure: Failure) -> Visited:
        """Only `changes` has a row for a page that is gone. Under `when` it keeps failing."""
        run, watch = self._run, await self._watch(item)
        if copy := await changes.copy_of(run, watch.key):
            await run.host.process.library.withdraw([copy.url])
        return await watch.remove() if self._job.changes and not item.when else failure

    async def copy(self, url: str) -> Copy | None:
        return await changes.copy_of(self._run, _key(self.items[url].request, self._job.changes))

    async def witness(self, url: str) -> Snapshot:
        like = self.items.get(url) or next(iter(self.items.values()))
        return (await self._fresh(replace(like, url=url))).snapshot

    async def _again(self, item: Wanted, first: Page) -> Snapshot:
        page = await self._fresh(item)
        if (page.fell_back, _is_partial(page)) != (first.fell_back, _is_partial(first)):
            return first.snapshot
        return page.snapshot

    async def _fresh(self, item: Wanted) -> Page:
        spider = await self._run.host.spider(PageSpider, Call())
        return await spider.read_again(self._request(item))


def _is_partial(page: Page) -> bool:
    """A teaser, or under `full` any stand-in. A site that is down is judged by `WatchedSites`."""
    is_notice = page.snapshot.stands_in and not page.outage
    return is_notice or page.snapshot.document.stand_in is StandIn.TEASER


def _check_comparable(page: Page, before: State) -> None:
    if _is_partial(page) and before.get("hash") and before.get("partial") is False:
        is_missing = page.snapshot.document.stand_in in (None, StandIn.NOT_FOUND)
        code = Code.NOT_FOUND if is_missing else Code.LOGIN_REQUIRED
        raise AdventError(code, page.snapshot.document.warnings[-1])
    if error := changes.nothing_read(page.snapshot):
        raise error
    if page.fell_back and before.get("hash") and before.get("fellBack") is False:
        # The general reader's text differs throughout from that of the site's own.
        raise AdventError(Code.SERVER_ERROR, page.fell_back)


def _key(request: PageRequest, with_copy: bool) -> str:
    """A stored key, so its form must stay. Hashed, because an address may hold a secret."""
    asked: list[object] = [request.url, request.text_format, request.include_links]
    if request.is_part:
        asked += (request.select, request.fields)
    if with_copy:
        asked += (request.format, request.language)
    return f"{'copy' if with_copy else 'page'} {hashed(to_json([*asked, *request.further]))}"


async def _visit(
    run: JobRun, spider: PageSpider, request: PageRequest, before: State
) -> Page | Failure | None:
    """None if the site says that the page is as it was."""
    headers = {header: before[name] for name, header in _CONDITIONS.items() if before.get(name)}
    # What a watched page's 404 means is decided with those of the rest.
    read = partial(spider.read, withdraws=not before)
    is_outdated = request.watched and not changes.is_current(before)
    if headers and request.render != "always" and not is_outdated:
        asking = replace(request, headers=headers)
        page = await run.patiently(partial(read, asking))
        if not isinstance(page, Failure) or page.error.status != 304:
            return page
        # The question was about one address, and a redirect may have put it to another.
        if page_key(page.error.details.get("answeredBy", "")) == page_key(web_url(request.url)):
            return None
    return await run.patiently(partial(read, request))


def _validators(page: Page) -> State:
    """They speak for one response: not for where a redirect leads, nor for what scripts fetch."""
    snapshot = page.snapshot
    scripted = snapshot.via in ("browser", "firecrawl") or snapshot.document.shell
    if scripted or page_key(page.request.url) != page_key(snapshot.url):
        return {}
    return {"etag": snapshot.etag, "lastModified": snapshot.last_modified}
