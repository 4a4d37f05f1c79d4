"""Everything that was read: backs `refid`, the page cache and the `library` engine."""

from __future__ import annotations

import asyncio
import errno
import sqlite3
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from advent_spiders.environment.config import MEGABYTE, Config
from advent_spiders.errors import AdventError
from advent_spiders.meaning.model import Model
from advent_spiders.reading.retrieval.language import may_be_english
from advent_spiders.stores.database import Database, transaction
from advent_spiders.stores.library import eviction, index, recovery, schema, steps
from advent_spiders.stores.library.background import Background, Split
from advent_spiders.stores.library.copies import Copy, copy_of, withdraw
from advent_spiders.stores.library.embedding import Embedding
from advent_spiders.stores.library.search import Found, Frequencies, Search
from advent_spiders.stores.library.tokens import Sought
from advent_spiders.stores.library.vectors import Nearness
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import host_of

T = TypeVar("T")

DAY = 86_400
REFID_SECONDS, CRAWLED_SECONDS = DAY, 30 * DAY
_MEMORY_BYTES = 64 * MEGABYTE
_BYTES_A_STEP, _MOST_STEPS, _PAGES_AT_ONCE = 10_000, 8, 24
_REPLY_SECONDS = 0.009
_ONE_PAGE = 0.4
"""The most of the library that one page may take up."""
_INDEXING_SECONDS, _RESCUE_SECONDS = 0.3, 5
"""How long a search waits for them."""


@dataclass(frozen=True)
class LibraryStats:
    path: str
    pages: int
    searchable: int
    bytes: int
    max_bytes: int
    max_days: float


class Findings(NamedTuple):
    pages: list[Found]
    warnings: list[str]
    """What keeps the answer from being whole."""
    hint: str


class Library:
    """Pages go to memory while the file is switched off or cannot be written."""

    def __init__(self, config: Config, split: Split, model: Model) -> None:
        """`split` cuts a crawl's pages into passages, away from this process."""
        self._split = split
        self._max_bytes = int(config.env.ADVENT_LIBRARY_MB * MEGABYTE)
        self._max_days = config.env.ADVENT_LIBRARY_DAYS
        seconds, path = self._max_days * DAY, config.home / "library.db"
        self._memory = Background(Database(None, schema.MIGRATIONS), _MEMORY_BYTES, seconds)
        self._file = self._cache = None
        if config.library:
            connect = partial(Database, path, schema.MIGRATIONS, recovery.begin)
            self._file = Background(connect(), self._max_bytes, seconds)
            # A connection of its own, so that a cache check does not queue behind indexing.
            self._cache = connect()
        self._main = self._file or self._memory
        self._places = [self._main]
        self.embedding = Embedding(self._file, model) if self._file and not model.off else None
        """None where pages are ranked by words alone."""
        self._frequencies = Frequencies()
        self._told = ""

    async def keep(
        self,
        snapshot: Snapshot,
        key: str = "",
        stamp: str = "",
        promise: float = 0,
    ) -> str:
        """Store a page for a day, or `promise` seconds. Gives a warning if it was not kept whole.

        With a `key`, `recent` finds it again, along with the `stamp` of its circumstances.
        """
        promise = max(promise, REFID_SECONDS)
        size = len(snapshot.text.encode(errors="replace"))

        async def into(place: Background, *, indexed: bool) -> None:
            # A crawl waits for it all, and must not outrun the trimming. A call needs its refid.
            crawled = promise > REFID_SECONDS

            def store(db: sqlite3.Connection) -> None:
                if not place.disk_takes(db, 2 * eviction.INDEXED_SIZE * size):
                    raise OSError(errno.ENOSPC, "the disk is almost full")
                schema.insert(db, snapshot, key, stamp, promise)

            def rest(db: sqlite3.Connection) -> None:
                with transaction(db):
                    if crawled:
                        store(db)
                    if indexed:
                        schema.index(db, snapshot)
                if indexed:
                    place.fresh[snapshot.refid] = None
                place.trimming = eviction.is_trimming(db, place.limit)
                # Each page pays for some of its room, so that trimming keeps up with a stream.
                for _ in range(0 if crawled else min(1 + size // _BYTES_A_STEP, _MOST_STEPS)):
                    if schema.size(db) > place.limit:
                        place.trim(db)

            if crawled:
                await asyncio.shield(place.start(rest, awaited=True))
                place.put_off()
                await self.catch_up(_PAGES_AT_ONCE)
            else:
                await place.database.write(store)
                # The reply leaves first, with no indexing to take the processor from it.
                due = time.monotonic() + _REPLY_SECONDS
                place.database.submit(lambda _: time.sleep(max(due - time.monotonic(), 0)))
                place.start(rest)
                place.put_off()

        room = _ONE_PAGE * self._main.limit
        fits = size * eviction.INDEXED_SIZE <= room
        larger = "Raise ADVENT_LIBRARY_MB to change that."
        if not self._file or size <= room:
            try:
                await into(self._main, indexed=fits)
                if fits or not snapshot.searchable:
                    return ""
                return f"This page is too large for the library to search. {larger}"
            except AdventError as error:
                warning = f"{error.message} This refid lasts only until the server restarts."
        else:
            warning = (
                "This page is too large for the library, so its refid lasts only until the server "
                f"restarts. {larger}"
            )
        self._places = list(dict.fromkeys([self._memory, self._main]))
        await into(self._memory, indexed=False)
        return warning

    async def catch_up(self, least: int = 1) -> None:
        """Index passages once `least` pages wait, and trim. A crawl leaves no pause for that."""
        for place in self._places:
            with suppress(AdventError):  # the work stays queued
                await place.index_fresh(self._split, least)
                if place.trimming:
                    await place.finish(place.trim)

    async def settle(self) -> None:
        """Do all the work that is queued, as far as there is room."""
        await self._main.wait(None)

    async def get(self, refid: str, *, with_source: bool = False) -> Snapshot | None:
        def read(db: sqlite3.Connection) -> Snapshot | None:
            row = db.execute("SELECT * FROM pages WHERE refid = ?", (refid,)).fetchone()
            snapshot = schema.snapshot_of(row) if row else None
            if snapshot and with_source:
                source = db.execute("SELECT body FROM sources WHERE page = ?", (row["id"],))
                snapshot.source = b"".join(zlib.decompress(body) for (body,) in source)
            return snapshot

        found = await self._first(read)
        if not found and self._file:
            with suppress(AdventError):
                await self._file.finish(self._file.rescue)
            found = await self._first(read)
        return found

    async def recent(self, key: str, seconds: float) -> tuple[Snapshot, str] | None:
        """The copy stored under `key` within the last `seconds`, and its stamp."""

        def read(db: sqlite3.Connection) -> tuple[Snapshot, str] | None:
            row = db.execute(
                "SELECT pages.*, stamp FROM addresses JOIN pages ON id = page "
                "WHERE key = ? AND addresses.stored > ?",
                (key, time.time() - seconds),
            ).fetchone()
            return (schema.snapshot_of(row), row["stamp"]) if row else None

        return await self._first(read, self._cache)

    async def has(self, url: str) -> bool:
        """Whether any copy is held. It does not wait behind indexing."""
        query = "SELECT 1 FROM pages WHERE url = ?"
        return bool(await self._first(lambda db: db.execute(query, [url]).fetchone(), self._cache))

    async def copy(self, url: str) -> Copy | None:
        return await self._first(partial(copy_of, url=url))

    async def withdraw(self, urls: list[str], cache_key: str = "") -> None:
        for place in self._places:
            with suppress(AdventError):
                await place.database.write(lambda db: withdraw(db, urls, cache_key))

    async def search(
        self, text: str, limit: int, wanted: Callable[[str, list[str]], bool]
    ) -> Findings:
        """The best pages that are `wanted`, by their address and their private hosts."""
        place, question = self._main, Sought.parse(text)
        if not question.weights:
            return Findings([], [], "")
        if waiting := await self.searched.run(index.waiting):
            await place.wait(_INDEXING_SECONDS * (1 + min(waiting, 100) / 10))
        asking = Search(question, limit, wanted, self._frequencies)
        findings, damage = await self._find(asking)
        if damage and damage != self._told:
            # What was found may be from the file that was set aside.
            await place.wait(_RESCUE_SECONDS)
            findings, damage = await self._find(asking)
            findings.warnings[:0] = [damage] if damage else []
        self._told = damage
        if await self.searched.run(index.has_queue):
            place.wake()
        return findings

    async def _find(self, asking: Search) -> tuple[Findings, str]:
        """Also gives what to say of a recent damage."""

        async def compare() -> tuple[dict[int, Nearness], str]:
            text = asking.question.text
            if self.embedding and not asking.question.literal and may_be_english(text):
                return await self.embedding.compare(text)
            return {}, ""

        comparing = asyncio.create_task(compare())
        try:
            await asyncio.sleep(0)  # its short look at the file goes first
            await self.searched.run(_in_one_view(asking.match))
            near, lack = await comparing
        finally:
            comparing.cancel()

        def rank(db: sqlite3.Connection) -> tuple[Findings, str]:
            found = asking.rank(db, near)
            warnings = list(filter(None, (_not_indexed(db, self._main), lack)))
            return Findings(found, warnings, asking.advice(db, found)), recovery.report(db)

        return await self.searched.run(_in_one_view(rank))

    @property
    def searched(self) -> Database:
        """Where the pages are that search finds."""
        return self._main.database

    async def sites(
        self, wanted: Callable[[str], bool]
    ) -> tuple[dict[str, tuple[int, float]], str]:
        """Each host's number of addresses and the time of its newest, and any recent damage."""

        def read(db: sqlite3.Connection) -> dict[str, float]:
            rows = db.execute("SELECT url, max(stored) FROM pages GROUP BY url")
            return {url: when for url, when in rows if wanted(url)}

        stored: dict[str, float] = {}
        for place in self._places:
            await place.database.run(read)  # meets any damage, so that the rescue comes first
            await place.finish(place.rescue)
            stored |= await place.database.run(read)
        sites: dict[str, tuple[int, float]] = {}
        for url, when in stored.items():
            pages, newest = sites.get(host := host_of(url).removeprefix("www."), (0, 0))
            sites[host] = pages + 1, max(newest, when)
        return sites, await self.searched.run(recovery.report)

    async def forget(self, unwanted: Callable[[str], bool]) -> int:
        """Delete every copy of these addresses, and give their number."""
        query = "SELECT refid, url FROM pages"
        return len(await self._erase(query, unwanted))

    async def forget_logins(self, domains: list[str]) -> None:
        """Delete the pages that were read with these domains' cookies; `*` for any."""
        query = "SELECT refid, logins FROM pages WHERE logins != ''"
        await self._erase(query, lambda logins: bool({"*", *logins.split()} & set(domains)))

    async def _erase(self, query: str, unwanted: Callable[[str], bool]) -> set[str]:
        """`query` gives refids, each with a value to judge it by. No trace stays in the file."""
        left: list[str] = []
        values: set[str] = set()

        def choose(db: sqlite3.Connection) -> None:
            rows = {refid: value for refid, value in db.execute(query) if unwanted(value)}
            left.extend(rows)
            values.update(rows.values())

        def delete(db: sqlite3.Connection) -> bool:
            with transaction(db):
                for refid in steps.for_a_step(left[::-1]):
                    row = db.execute("SELECT id FROM pages WHERE refid = ?", (refid,)).fetchone()
                    if row:
                        eviction.delete(db, row[0])
                    left.pop()
            return bool(left)

        for place in self._places:
            while True:  # until none is left, since damage met on the way brings pages back
                await place.finish(place.rescue)
                await place.database.run(choose)
                if not left and not await place.database.run(partial(steps.state, name="rescue")):
                    break
                await place.finish(delete)
                await place.finish(place.trim)
            await place.finish(eviction.shrink)
        return values

    async def stats(self) -> LibraryStats:
        database = self.searched

        def read(db: sqlite3.Connection) -> LibraryStats:
            pages, indexed = db.execute("SELECT count(*), total(indexed) FROM pages").fetchone()
            where = str(database.path or "")
            return LibraryStats(
                where, pages, int(indexed), schema.size(db), self._max_bytes, self._max_days
            )

        await database.run(read)  # meets any damage, so that the rescue comes first
        await self._main.finish(self._main.rescue)
        return await database.run(read)

    async def clear(self) -> int:
        """Delete every page, and give their number."""

        def clear(db: sqlite3.Connection) -> int:
            with transaction(db):
                # Dropping the passages spares the triggers from deleting them one by one.
                db.execute("DROP TABLE passages")
                db.execute(schema.PASSAGES)
                count = db.execute("DELETE FROM pages").rowcount
                db.execute("DELETE FROM chores")
            db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")
            return count

        return sum([await place.database.run(clear) for place in self._places])

    async def close(self) -> None:
        if self.embedding:
            await self.embedding.stop()
        if self._cache:
            await self._cache.close()
        for place in filter(None, (self._file, self._memory)):
            await place.close()

    async def _first(
        self, read: Callable[[sqlite3.Connection], T | None], file: Database | None = None
    ) -> T | None:
        for place in self._places:
            database = file if file and place is self._file else place.database
            # A file that cannot be read is a cache miss; `keep` reports it.
            with suppress(AdventError):
                if found := await database.run(read):
                    return found
        return None


def _in_one_view(read: Callable[[sqlite3.Connection], T]) -> Callable[[sqlite3.Connection], T]:
    """Another server may be changing the file."""

    def whole(db: sqlite3.Connection) -> T:
        db.execute("BEGIN")
        with db:
            return read(db)

    return whole


def _not_indexed(db: sqlite3.Connection, place: Background) -> str:
    if not (waiting := index.waiting(db)):
        return ""
    more_room = "Raise ADVENT_LIBRARY_MB, or free disk space."
    return f"{waiting:,} of the library's pages are not yet indexed, so this may miss them. " + (
        "Ask again soon." if place.has_room(db) else more_room
    )
