"""A job that crawls a site."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import partial

from advent_spiders.arguments import folded
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Failure, to_json
from advent_spiders.crawling.crawl import Crawl
from advent_spiders.crawling.request import CrawlRequest, CrawlResult
from advent_spiders.crawling.revisits import CrawledPage, Memory
from advent_spiders.errors import AdventError, Code
from advent_spiders.stores.library.copies import Copy
from mcp_front.batch.jobs.job import digest
from mcp_front.batch.run import changes
from mcp_front.batch.run.job_run import JobRun

# A crawl counts a page that failed under its error's code.
_FAILURES = {folded(code) for code in Code}


async def gather(run: JobRun, request: CrawlRequest) -> None:
    job = run.job
    if request.output_dir:
        request = replace(request, output_dir=str(job.place(str(request.output_dir), run.moment)))
    request = replace(request, watched=job.changes)
    pages = (_Changes if job.changes else _Pages)(run, request)
    recall = pages.recall if job.seen_name else None
    call = Call(any_path=True).extended()
    memory = Memory(job.identity, recall, await pages.had(), pages.copy)
    pages.crawl = Crawl(request, call, pages.take, memory)
    result = await run.host.crawl(pages.crawl)
    _account(run, result)
    await pages.finish()
    if request.map_only:
        await _take_map(run, result)


class _Pages:
    """Makes a row of each page, or with `only_new` of each whose text differs."""

    crawl: Crawl

    def __init__(self, run: JobRun, request: CrawlRequest) -> None:
        self._run, self._request = run, request
        self._known: set[str] = set()
        self._unread: list[Failure] = []

    async def had(self) -> list[str]:
        return []

    async def copy(self, url: str) -> Copy | None:
        return None

    async def recall(self, url: str) -> str | None:
        if memo := await self._run.recall(f"crawl {url}"):
            self._known.add(url)
        return memo

    async def take(self, page: CrawledPage) -> None:
        run, row = self._run, page.row.as_dict()
        if run.job.only_new:
            if error := changes.nothing_read(page.snapshot):
                if page.key in self._known and page.changed:
                    self._fail(page, error)
                return
            run.marks[f"crawl {page.key}"] = page.memo
            run.troubles.read(page.key)
            if not page.changed:
                run.seen_before()
                return
            row["change"] = "changed" if page.key in self._known else "new"
        text = {} if "records" in row or not page.snapshot.text else {"content": page.snapshot.text}
        await run.add([row | page.snapshot.facts | text])

    def _fail(self, page: CrawledPage, error: AdventError) -> None:
        self._unread.append(Failure(error=error, url=page.key))
        self.crawl.doubt()

    async def finish(self) -> None:
        self._run.succeeded -= len(self._unread)
        for failure in self._unread:
            await self._run.fail(failure)


class _Changes(_Pages):
    def _key(self, url: str) -> str:
        """A job that is given another scope or part starts afresh: nothing changed on the site."""
        asked = self._request
        scope = [asked.url, asked.include, asked.exclude, asked.max_depth]
        part = [asked.select, asked.fields, asked.include_links, *asked.variant.further]
        part += {asked.variant.format} - {"article"}
        return f"copy {digest(to_json([scope, part]))} {url}"

    async def _before(self, url: str) -> changes.State:
        return changes.stored(await self._run.recall(self._key(url)))

    async def had(self) -> list[str]:
        run, prefix = self._run, self._key("")
        keys = await run.host.process.seen.keys(run.job.seen_name, prefix)
        return [key.removeprefix(prefix) for key in keys]

    async def copy(self, url: str) -> Copy | None:
        return await changes.copy_of(self._run, self._key(url))

    async def recall(self, url: str) -> str | None:
        before = await self._before(url)
        return before.get("memo") if changes.is_current(before) else None

    async def _watch(self, url: str) -> changes.Watch:
        run, before = self._run, await self._before(url)
        return changes.Watch(run, self._key(url), before, self._request.variant, run.job.condition)

    async def take(self, page: CrawledPage) -> None:
        run, watch = self._run, await self._watch(page.key)
        key, before, again = watch.key, watch.before, partial(self.crawl.witness, page.key)
        if not (error := changes.nothing_read(page.snapshot)):
            try:
                row = await watch.compare(page.snapshot, again, memo=page.memo)
            except AdventError as failure:
                if failure.code is Code.REFUSED:  # the store, not the page
                    raise
                self._fail(page, failure)
            else:
                run.troubles.read(page.key)
                await run.add_if_any(
                    row and row | ({"file": page.row.file} if page.row.file else {})
                )
        elif before.get("hash") or (_links(before.get("memo")) and not _links(page.memo)):
            self._fail(page, error)
        else:  # it only leads to other pages
            run.marks[key] = to_json({"v": changes.STATE_VERSION, "memo": page.memo})

    async def finish(self) -> None:
        run, report = self._run, self._run.report
        gone = set()
        for url in self.crawl.history.removed:
            watch = await self._watch(url)
            if watch.before.get("hash") or watch.before.get("gone"):
                gone.add(run.host.process.secrets.mask(url))
            if row := await watch.remove():
                await run.add([row])
        # The 404 of a page that is reported as removed is news, and no failure.
        failures = [failure for failure in report.failures if failure.get("url") not in gone]
        report.total_failures -= len(report.failures) - len(failures)
        report.failures = failures
        await self._note_unread()
        await super().finish()

    async def _note_unread(self) -> None:
        """Only pages with a copy: a link that has always been dead is not watched."""
        report, mask = self._run.report, self._run.host.process.secrets.mask
        said = {failure["url"]: failure["error"] for failure in report.failures}
        # A crawl names only its first few failures.
        unnamed = report.total_failures > len(said) and "maxPages" not in report.skipped
        for url in await self.had() if report.total_failures else ():
            error = said.get(mask(url)[:300], "The crawl did not get it." * unnamed)
            if (
                error
                and self._key(url) not in self._run.marks
                and (await self._before(url)).get("hash")
            ):
                self._run.troubles.failed(
                    {"url": mask(url), "error": error, "code": Code.HTTP_ERROR.value}
                )


def _links(memo: str | None) -> bool:
    return bool(memo and json.loads(memo)["links"])


def _account(run: JobRun, result: CrawlResult) -> None:
    report = run.report
    run.succeeded, report.skipped = result.total_pages, result.skipped
    run.warn(result.warnings)
    report.failures = list(result.failures)
    counted = sum(count for why, count in result.skipped.items() if folded(why) in _FAILURES)
    report.total_failures = max(counted, len(result.failures))
    if result.failed:
        raise AdventError(Code(result.code), result.error, result.hint)


async def _take_map(run: JobRun, result: CrawlResult) -> None:
    """A map has no text, so only an address can be new."""
    rows = {f"map {row.url}": row.as_dict() for row in result.pages}
    if name := run.job.seen_name:
        seen, _ = await run.host.process.seen.lookup(name, list(rows))
        run.seen_before(len(seen))
        rows = {key: row | {"change": "new"} for key, row in rows.items() if key not in seen}
        run.marks |= dict.fromkeys(rows, "")
    await run.add(list(rows.values()))
