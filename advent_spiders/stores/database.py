"""One SQLite file with a schema version, private to the user and shared safely by processes."""

from __future__ import annotations

import asyncio
import logging
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from advent_spiders.environment.userfiles import make_private_folder
from advent_spiders.errors import AdventError, Code

logger = logging.getLogger(__name__)

T = TypeVar("T")

_DAMAGED = {sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT}
_DAMAGE_MESSAGES = ("invalid fts5 file format", "vtable constructor failed", "Could not decode")
_WAIT_SECONDS = 10


class Database:
    """Runs queries on a thread of its own, so that the disk never blocks the reactor.

    `migrations[n]` takes the schema from version n to n + 1. With no path, it lives in memory,
    or if it `spills`, in a temporary file that SQLite deletes.
    A damaged file is set aside, and `replaced` is given the new database and the old one's path.
    """

    def __init__(
        self,
        path: Path | None,
        migrations: Sequence[str],
        replaced: Callable[[sqlite3.Connection, Path], None] = lambda db, aside: None,
        *,
        spills: bool = False,
    ) -> None:
        self.path, self._nameless = path, "" if spills else ":memory:"
        self._migrations, self._replaced = migrations, replaced
        self._opened: tuple[int, int] | None = None
        """Which file the connection is to: another server may have put a new one at the path."""
        self._connection: sqlite3.Connection | None = None
        self._thread = ThreadPoolExecutor(1, "advent-db")

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work`. A full disk, a read-only folder or a damaged file is an AdventError."""
        return await self.submit(work)

    def submit(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """As `run`, but queued at once."""
        return asyncio.get_running_loop().run_in_executor(self._thread, self._run, work)

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` as one transaction."""
        return await self.run(_as_transaction(work))

    async def erase(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """As `write`, and what `work` deletes leaves the log too."""
        await self.write(work)
        await self.run(lambda db: db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())

    def write_later(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """Queue a transaction that nobody waits for."""

        def report(done: Future[None]) -> None:
            if error := done.exception():
                logger.warning("%s", error)

        self._thread.submit(self._run, _as_transaction(work)).add_done_callback(report)

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        began = time.time()
        try:
            if self._connection and self._identity() != self._opened:
                self._disconnect()
            try:
                return work(self._connection or self._open())
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                return work(self._replace(began))
        except (sqlite3.Error, OSError) as error:
            raise AdventError(
                Code.REFUSED,
                f"{self.path} cannot be used: {getattr(error, 'strerror', None) or error}.",
                "Free some space, or set ADVENT_HOME to a folder that you can write to.",
            ) from error

    def _open(self) -> sqlite3.Connection:
        if self.path:
            make_private_folder(self.path.parent)
            # Closing a descriptor of an open database would drop this process's locks on it.
            with suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
        self._opened = self._identity()
        db = sqlite3.connect(
            self.path or self._nameless, timeout=_WAIT_SECONDS, isolation_level=None
        )
        try:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA auto_vacuum = INCREMENTAL")
            _use_wal(db)
            db.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                "PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8388608;"
            )
            if self.path:  # on a nearly full disk, the log must not take the last of it
                blocks = shutil.disk_usage(self.path.parent).free // 4096
                db.execute(f"PRAGMA wal_autocheckpoint = {min(blocks // 32 + 1, 1000)}")
            self._migrate(db)
        except BaseException:
            db.close()
            raise
        self._connection = db
        return db

    def _migrate(self, db: sqlite3.Connection) -> None:
        def version() -> int:
            return int(db.execute("PRAGMA user_version").fetchone()[0])

        if version() > len(self._migrations):
            raise AdventError(
                Code.UNSUPPORTED,
                f"{self.path} was written by a newer Advent, and is left untouched.",
                "Upgrade this installation, or give it an ADVENT_HOME of its own.",
            )
        if version() < len(self._migrations):
            with transaction(db):
                for script in self._migrations[version() :]:
                    for statement in _statements(script):
                        db.execute(statement)
                db.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _identity(self) -> tuple[int, int] | None:
        with suppress(FileNotFoundError):
            if self.path:
                facts = self.path.stat()
                return facts.st_dev, facts.st_ino
        return None

    def _replace(self, began: float) -> sqlite3.Connection:
        """Set the damaged file aside, unless another connection has since the work `began`."""
        from filelock import FileLock

        self._disconnect()
        if not self.path:
            return self._open()
        with FileLock(f"{self.path}.lock", timeout=_WAIT_SECONDS, mode=0o600):
            copies = self.path.parent.glob(f"{self.path.name}.damaged-*[0-9]")
            if self._identity() != self._opened or any(c.stat().st_mtime >= began for c in copies):
                return self._open()
            aside = Path(f"{self.path}.damaged-{time.time_ns()}")
            try:
                _transfer(os.replace, self.path, aside, ("", "-wal", "-shm"))
            except PermissionError:  # Windows moves no file that another connection has open
                _transfer(shutil.copy, self.path, aside, ("", "-wal"))
                self._empty(self.path)
                aside.touch()  # the file keeps its identity, so this time tells the others
            logger.warning("%s was damaged, and is set aside as %s", self.path, aside)
            self._replaced(db := self._open(), aside)
            return db

    def _empty(self, path: Path) -> None:
        """In one step, so that other connections never find it without its tables."""
        with (
            closing(Database(None, self._migrations)._open()) as fresh,
            closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as damaged,
        ):
            fresh.backup(damaged)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._disconnect)
        self._thread.shutdown(wait=False)


def _transfer(
    how: Callable[[str, str], object], old: Path, new: Path, suffixes: Sequence[str]
) -> None:
    for suffix in suffixes:
        with suppress(FileNotFoundError):
            how(f"{old}{suffix}", f"{new}{suffix}")


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    return code in _DAMAGED or (
        code == sqlite3.SQLITE_ERROR and str(error).startswith(_DAMAGE_MESSAGES)
    )


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    # IMMEDIATE waits for the write lock; a deferred transaction would fail on meeting it.
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction that they must run in."""
    statement = ""
    for piece in script.split(";"):
        if sqlite3.complete_statement(statement := f"{statement}{piece};"):
            yield statement
            statement = ""


def _as_transaction(work: Callable[[sqlite3.Connection], T]) -> Callable[[sqlite3.Connection], T]:
    def whole(db: sqlite3.Connection) -> T:
        with transaction(db):
            return work(db)

    return whole


def _use_wal(db: sqlite3.Connection) -> None:
    """Switching a new file to WAL ignores the busy timeout when two processes start at once."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
