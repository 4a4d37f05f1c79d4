"""Where a crawl's ledger lives: in a file that the same crawl finds again, or in memory."""

from __future__ import annotations

import asyncio
import hashlib
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from advent_spiders.crawling.ledger import MIGRATIONS
from advent_spiders.crawling.request import CrawlRequest
from advent_spiders.environment.userfiles import make_private_folder
from advent_spiders.errors import AdventError, Code
from advent_spiders.stores.database import Database

KEPT_SECONDS = 7 * 86_400


class ProgressFile:
    def __init__(self, path: Path | None, spills: bool) -> None:
        self.database = Database(path, MIGRATIONS, spills=spills)
        self.finished = False
        """Set when there is nothing to go on with, so the file is deleted."""


@asynccontextmanager
async def progress_file(home: Path, request: CrawlRequest) -> AsyncIterator[ProgressFile]:
    path = lock = None
    if request.resume is not None:
        name = hashlib.sha256(request.identity.encode(errors="replace")).hexdigest()[:16]
        path = home / "crawls" / f"{name}.db"
        lock = await asyncio.to_thread(_lock, path, request.resume)
    file = ProgressFile(path, spills=bool(request.output_file))
    try:
        yield file
    finally:
        try:
            await file.database.close()
            if path and file.finished:
                _delete(path)
        finally:
            if lock:
                lock.release()


def forget_crawls(home: Path, unwanted: Callable[[str, list[str] | None], bool]) -> int:
    """Delete the progress of crawls by their site and logins. Gives how many are still running."""
    running = 0
    for path in (home / "crawls").glob("*.db"):
        facts: dict[str, Any] = {}
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as db:
            facts = {name: json.loads(value) for name, value in db.execute("SELECT * FROM facts")}
        if "scope" in facts and unwanted(facts["scope"]["origin"], facts.get("logins")):
            try:
                with FileLock(path.with_suffix(".lock"), timeout=0):
                    _delete(path)
            except Timeout:
                running += 1
    return running


def _lock(path: Path, resume: bool) -> FileLock:
    lock = FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)
    try:
        make_private_folder(path.parent)
        lock.acquire()
        for old in path.parent.glob("*.db"):
            with suppress(OSError):  # another crawl may end, and delete its own, at any moment
                written = old.stat().st_mtime
                if (log := Path(f"{old}-wal")).exists():
                    written = max(written, log.stat().st_mtime)
                if written < time.time() - KEPT_SECONDS or (old == path and not resume):
                    _delete(old)
    except Timeout:
        raise AdventError(
            Code.REFUSED, "The same crawl is running already.", "Wait for it, or stop it first."
        ) from None
    except OSError as error:
        raise AdventError(
            Code.REFUSED,
            f"The crawl's progress cannot be saved in {path.parent}: {error.strerror}.",
            "Set ADVENT_HOME to a folder that you can write to.",
        ) from error
    return lock


def _delete(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            Path(f"{path}{suffix}").unlink()
