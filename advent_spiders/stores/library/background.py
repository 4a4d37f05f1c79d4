"""Runs a library's chores in the background, leaving the file free between their steps."""

from __future__ import annotations

import asyncio
import logging
import shutil
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial

from advent_spiders.errors import AdventError
from advent_spiders.stores.database import Database
from advent_spiders.stores.library import eviction, index, recovery, schema, steps
from advent_spiders.stores.library.index import IndexedPassage, Source

logger = logging.getLogger(__name__)

Steps = Callable[[sqlite3.Connection], Iterator[None]]
Split = Callable[[list[Source]], Awaitable[list[list[IndexedPassage]]]]

_HOUR = 3600
_ROOM_TO_INDEX = 0.85
"""Older pages are indexed only below this share of the limit, so that it costs no page."""
_LAST_SECONDS = 1
_SPARE_DISK = 16 << 20
_LULL_SECONDS, _MOST_FRESH = 0.5, 100
_BATCH_CHARS = 1_000_000


class Background:
    def __init__(self, database: Database, limit: int, max_seconds: float) -> None:
        self.database, self.limit, self._max_seconds = database, limit, max_seconds
        self._task: asyncio.Task[None] | None = None
        self.trimming = False
        self._woken = self._closing = False
        self._expire_at = 0.0
        self._turn = asyncio.Lock()
        self._indexing: set[asyncio.Future[None]] = set()
        self._backlog = _Stepper(self._queued_pages)
        self.fresh: dict[str, None] = {}
        """Refids of pages just read, whose passages are indexed even in a full library."""
        self._lull: asyncio.TimerHandle | None = None

    def start(
        self, work: Callable[[sqlite3.Connection], None], *, awaited: bool = False
    ) -> asyncio.Future[None]:
        """Enter a new page for indexing. That is queued now, ahead of any later search."""

        def done(task: asyncio.Future[None]) -> None:
            self._indexing.discard(task)
            if not task.cancelled() and (error := task.exception()) and not awaited:
                logger.warning("%s", error)
            if not task.cancelled() and (self.trimming or not (self._indexing or self._lull)):
                self.wake()

        self._indexing.add(task := self.database.submit(work))
        task.add_done_callback(done)
        return task

    def put_off(self) -> None:
        """Index passages once calls pause or many pages wait: it takes Python's lock from calls."""
        self._end_lull()
        seconds = _LULL_SECONDS if len(self.fresh) < _MOST_FRESH else 0
        self._lull = asyncio.get_running_loop().call_later(seconds, self._hurry)

    async def index_fresh(self, split: Split, least: int) -> None:
        """While `least` pages are fresh, index them in batches, with `split` to cut them up."""

        def take(db: sqlite3.Connection) -> dict[str, Source]:
            pages: dict[str, Source] = {}
            for refid in list(self.fresh):
                del self.fresh[refid]
                if page := index.queued(db, refid):
                    pages[refid] = page
                if sum(len(text) for _, _, text in pages.values()) > _BATCH_CHARS:
                    break
            return pages

        while len(self.fresh) >= least:
            if pages := await self.database.run(take):
                passages = dict(zip(pages, await split([*pages.values()]), strict=True))
                await self.finish(_Stepper(partial(index.add, pages=passages)))
                await self.finish(self.trim)

    def _end_lull(self) -> None:
        if self._lull:
            self._lull.cancel()
        self._lull = None

    def _hurry(self) -> None:
        self._end_lull()
        self.wake()

    def wake(self) -> None:
        self._woken = True
        if not self._task or self._task.done():
            self._task = asyncio.ensure_future(self._work())

    async def calm(self) -> None:
        """Wait until pages have stopped coming."""
        while self._lull or self._indexing:
            await asyncio.sleep(_LULL_SECONDS / 5)

    async def wait(self, seconds: float | None) -> None:
        """Give the chores this long to finish."""
        self._hurry()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while tasks := self._tasks():
                    await asyncio.wait(tasks)

    async def finish(self, step: Callable[[sqlite3.Connection], bool]) -> None:
        while True:
            async with self._turn:
                if not await self.database.run(step):
                    return
                # Another server's writer only polls for the lock, so it must often find it free.
                await asyncio.sleep(steps.STEP_SECONDS / 2)

    def rescue(self, db: sqlite3.Connection) -> bool:
        return bool(self.database.path and recovery.step(db, self.database.path.parent))

    def trim(self, db: sqlite3.Connection) -> bool:
        self.trimming = eviction.trim(db, self.limit)
        return self.trimming

    def expire(self, db: sqlite3.Connection) -> bool:
        if time.time() < self._expire_at:
            return False
        if not (busy := eviction.expire(db, self._max_seconds)):
            self._expire_at = time.time() + _HOUR
        return busy

    def has_room(
        self, db: sqlite3.Connection, share: float = _ROOM_TO_INDEX, size: int = 0
    ) -> bool:
        return schema.size(db) + size < share * self.limit and self.disk_takes(db, size)

    def disk_takes(self, db: sqlite3.Connection, size: int) -> bool:
        """The disk's last room is left for a crawl's progress, and for deleting."""
        if not (path := self.database.path):
            return True
        disk = shutil.disk_usage(path.parent)
        if (spare := disk.free - min(_SPARE_DISK, disk.total // 4) - size) > _SPARE_DISK:
            return True
        # What is only in the log needs room in the file too.
        return spare > schema.size(db) - path.stat().st_size

    async def close(self) -> None:
        """A short command gives trimming a moment, or a library used only so would outgrow it."""
        self._closing = True
        if self.fresh or self._tasks():
            await self.wait(_LAST_SECONDS)
        self._end_lull()
        for task in self._tasks():
            task.cancel()
        await self.database.close()

    def _tasks(self) -> list[asyncio.Future[None]]:
        return [task for task in (self._task, *self._indexing) if task and not task.done()]

    async def _work(self) -> None:
        def step(db: sqlite3.Connection) -> bool:
            return self.rescue(db) or self.expire(db) or self.trim(db) or self._split(db)

        while self._woken:
            self._woken = False
            try:
                await self.finish(step)
            except AdventError as error:  # calls report it, and the next one tries again
                logger.debug("%s", error)

    def _split(self, db: sqlite3.Connection) -> bool:
        due = self.fresh or not (self._closing or self._indexing)
        return bool(due) and not self._lull and self._backlog(db)

    def _queued_pages(self, db: sqlite3.Connection) -> Iterator[None]:
        queued = (
            "SELECT refid FROM unsplit CROSS JOIN pages ON id = page ORDER BY page DESC LIMIT 1"
        )
        sources = "DELETE FROM sources WHERE page IN (SELECT page FROM sources LIMIT 5)"
        while row := db.execute(queued).fetchone():
            if self.fresh or self.has_room(db):
                refid = next(iter(self.fresh), row[0])
                if page := index.queued(db, refid):
                    yield from index.add(db, {refid: index.split(*page)})
                self.fresh.pop(refid, None)
            elif not db.execute(sources).rowcount:
                return
            yield
        self.fresh.clear()


class _Stepper:
    """Runs a job for a step's time at each call. It starts afresh on a new connection."""

    def __init__(self, job: Steps) -> None:
        self._job = job
        self._running: tuple[sqlite3.Connection, Iterator[None]] | None = None

    def __call__(self, db: sqlite3.Connection) -> bool:
        running, self._running = self._running, None
        rest = running[1] if running and running[0] is db else self._job(db)
        until = time.monotonic() + steps.STEP_SECONDS
        for _ in rest:
            if time.monotonic() > until:
                self._running = db, rest
                return True
        return False
