"""What earlier crawls of a site left in the library, and what this one changes in it."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from advent_spiders.crawling.request import CrawlRequest
from advent_spiders.crawling.revisits import CrawledPage, Memory
from advent_spiders.environment.config import VERSION
from advent_spiders.errors import AdventError
from advent_spiders.stores.library import crawl_memos
from advent_spiders.stores.library.copies import Copy
from advent_spiders.stores.library.library import Library

if TYPE_CHECKING:
    from advent_spiders.crawling.report import CrawlReport

_DROPS_AT_ONCE, _SAVE_SECONDS = 20, 0.25


class History:
    """A library that cannot be used only means that nothing is known."""

    def __init__(self, library: Library, request: CrawlRequest, memory: Memory) -> None:
        self._library, self._request, self._memory = library, request, memory
        self.name = json.dumps(
            [request.url, request.include, request.exclude, request.max_depth, request.render]
            + [request.format] * (request.format != "article")
        )
        """Crawls of one name reach the same pages of a site that has not changed."""
        self.known = dict.fromkeys(memory.had, self.name)
        """The name of the crawl that last kept each address."""
        self.removed: list[str] = []
        self._notes: list[tuple[str, str, str, str]] = []
        self._saved_at = 0.0

    @property
    def own(self) -> list[str]:
        """The addresses that this same crawl had before."""
        return [url for url, name in self.known.items() if name == self.name]

    async def load(self, origin: str) -> None:
        with suppress(AdventError):
            found = await self._library.searched.run(partial(crawl_memos.under, origin=origin))
            self.known = found | self.known

    async def recall(self, url: str) -> str | None:
        if self._memory.recall:
            return await self._memory.recall(url)
        if url not in self.known or self._request.logins:
            return None
        with suppress(AdventError):
            memo = await self._library.searched.run(partial(crawl_memos.memo, url=url))
            # A newer release may read the same bytes better.
            return memo if memo and json.loads(memo).get("by") == VERSION else None
        return None

    async def copy(self, url: str) -> Copy | None:
        own = self._memory.copy and await self._memory.copy(url)
        return own or await self._library.copy(url)

    def note(self, page: CrawledPage) -> None:
        if not (page.snapshot.logins or self._request.variant.is_part):
            self._notes.append((page.key, self.name, page.snapshot.refid, page.memo))
            if time.monotonic() > self._saved_at + _SAVE_SECONDS:
                self.save()

    def save(self) -> None:
        notes, self._notes, self._saved_at = self._notes, [], time.monotonic()
        if notes:
            self._library.searched.write_later(partial(crawl_memos.note, notes=notes))

    async def drop(self, urls: list[str]) -> None:
        self.removed = urls
        with suppress(AdventError):
            for first in range(0, len(urls), _DROPS_AT_ONCE):
                some = urls[first : first + _DROPS_AT_ONCE]
                await self._library.searched.write(partial(crawl_memos.drop, urls=some))

    async def audit(self, report: CrawlReport) -> None:
        """Have the report say what the library has dropped, or could not keep."""
        report.gone, held = len(self.removed) or None, {}
        refids = [row.refid for row in report.rows]
        await self._library.catch_up()
        if self._library.embedding:
            self._library.embedding.wake()
        with suppress(AdventError):
            held = await self._library.searched.run(partial(crawl_memos.indexed, refids=refids))
        lost = [row for row in report.rows if not held.get(row.refid)]
        if report.personal or self._request.variant.is_part:
            lost = [row for row in lost if row.refid not in held]
        for row in lost:
            if not await self._library.get(row.refid):
                row.refid = ""
        if lost:
            report.unsearchable = len(lost)
            report.warnings.insert(
                0,
                f"{len(lost):,} of the {len(report.rows):,} pages cannot be searched: the library "
                "is full, or cannot be written. Raise ADVENT_LIBRARY_MB or free some space, then "
                "crawl again.",
            )
