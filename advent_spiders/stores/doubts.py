"""What runs have seen, but may believe only once later runs agree. It holds no address or text."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

from advent_spiders.errors import AdventError, Code
from advent_spiders.stores.database import Database
from advent_spiders.stores.seen import KEEP_DAYS
from advent_spiders.urls import host_of

MIGRATIONS = (
    "CREATE TABLE doubts (subject TEXT PRIMARY KEY, saved REAL NOT NULL, state TEXT NOT NULL)",
)
RUNS, DAYS = 3, 7
_DAY = 86_400


class Doubt(IntEnum):
    NONE = 0
    """Believed at once, unless the last run doubted it."""
    SUDDEN = 1
    """Believed by the third run in a row that sees it."""
    PASSING = 2
    """Such a state may last for many runs, so it must also be a week old."""

    @property
    def terms(self) -> str:
        days = f" over {DAYS} days" if self is Doubt.PASSING else ""
        return f"It is believed once {RUNS} runs in a row agree{days}."


class Outage(AdventError):
    """A site seems to have lost its pages."""

    def __init__(self, url: str, what: str, doubt: Doubt) -> None:
        hint = f"Nothing counts as changed or gone, and the earlier copies stay. {doubt.terms}"
        super().__init__(Code.SERVER_ERROR, f"{host_of(url)} may be down: {what}.", hint)
        self.host, self.doubt = host_of(url), doubt

    def is_believed(self, doubts: Doubts) -> bool:
        return doubts.believes(f"{self.host} {self.doubt.name}", self.doubt)


def open_doubts(home: Path) -> Database:
    return Database(home / "doubts.db", MIGRATIONS)


class Doubts:
    """One run of one crawl or job. Where the file cannot be used, what is in doubt stays so."""

    def __init__(self, database: Database, subject: str) -> None:
        self._database, self._subject = database, _hashed(subject)
        self._before: dict[str, tuple[int, float]] = {}
        self._now: dict[str, tuple[int, float]] = {}
        """For each claim, how many runs have made it, and when the first did."""
        self._lists: list[str] | None = None

    async def load(self) -> None:
        query = "SELECT state FROM doubts WHERE subject = ?"
        with suppress(AdventError):
            rows = await self._database.run(lambda db: [*db.execute(query, [self._subject])])
            for state in (json.loads(row[0]) for row in rows):
                self._before, self._lists = state["claims"], state["lists"]

    def believes(self, claim: str, doubt: Doubt) -> bool:
        runs, since = self._before.get(key := _hashed(claim), (0, time.time()))
        if not (runs or doubt):
            return True
        self._now[key] = runs + 1, since
        return runs + 1 >= RUNS and (doubt < Doubt.PASSING or time.time() - since >= DAYS * _DAY)

    def had_list(self, url: str) -> bool:
        """Whether an earlier crawl found a list of pages there."""
        return _hashed(url) in (self._lists or ())

    def missed(self, lists: Mapping[str, str]) -> list[str]:
        """Why each list of an earlier crawl gave no pages, from this one's reasons by address."""
        if self._lists is None:  # any but a 404 may have been one
            return [why for why in lists.values() if why not in ("", "notFound", "robots")]
        reasons = {_hashed(url): why for url, why in lists.items()}
        return [why for each in self._lists if (why := reasons.get(each, "notFound"))]

    def note_lists(self, urls: Iterable[str], *, all_of_them: bool) -> None:
        if all_of_them or self._lists is not None:
            self._lists = sorted({*map(_hashed, urls), *(() if all_of_them else self._lists or ())})

    async def save(self) -> None:
        """A claim that this run did not make starts afresh."""
        state = json.dumps({"claims": self._now, "lists": self._lists})

        def write(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM doubts WHERE saved < ?", [time.time() - KEEP_DAYS * _DAY])
            db.execute("REPLACE INTO doubts VALUES (?, ?, ?)", (self._subject, time.time(), state))

        with suppress(AdventError):
            await self._database.write(write)


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
