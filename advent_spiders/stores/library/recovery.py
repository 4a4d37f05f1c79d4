"""Copies the pages that survive in a damaged library into its replacement, and indexes them."""

from __future__ import annotations

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from advent_spiders.stores.database import transaction
from advent_spiders.stores.library import schema, steps

_TOLD_SECONDS = 86_400
_UNREADABLE = (sqlite3.Error, ValueError, KeyError, TypeError)
# Each reads another tree of the file, and damage to one leaves the others.
_LISTS = (
    "SELECT id FROM pages INDEXED BY pages_by_age ORDER BY stored",
    "SELECT id FROM pages INDEXED BY pages_by_url ORDER BY url",
    "SELECT id FROM pages INDEXED BY sqlite_autoindex_pages_1 ORDER BY refid",
)


def begin(db: sqlite3.Connection, aside: Path) -> None:
    numbers: set[int] = set()
    with suppress(sqlite3.Error), closing(_open(aside)) as old:
        for query in _LISTS:
            with suppress(sqlite3.Error):
                numbers.update(row[0] for row in old.execute(query))
    with transaction(db):
        facts = {"file": aside.name, "when": time.time(), "held": len(numbers), "saved": 0}
        steps.note(db, "damage", facts)
        steps.note(db, "rescue", sorted(numbers) or None)


def step(db: sqlite3.Connection, folder: Path) -> bool:
    """False if there was nothing to do."""
    if not steps.state(db, "rescue"):
        return False
    with transaction(db):
        left, facts = steps.state(db, "rescue") or [], steps.state(db, "damage")
        try:
            old = _open(folder / facts["file"])
        except sqlite3.Error:
            left = []
        else:
            with closing(old):
                for number in steps.for_a_step(left[::-1]):
                    left.pop()
                    facts["saved"] += _copy(old, db, number)
        steps.note(db, "damage", facts)
        steps.note(db, "rescue", left or None)
    return True


def report(db: sqlite3.Connection) -> str:
    """What to say of a recent damage."""
    facts, left = steps.state(db, "damage"), steps.state(db, "rescue")
    if not facts or (not left and time.time() - facts["when"] > _TOLD_SECONDS):
        return ""
    if left:
        outcome = f"{len(left):,} of its pages are still to be recovered, and are not yet searched"
    elif not facts["held"]:
        outcome = "No page could be read from it: crawl again"
    elif lost := facts["held"] - facts["saved"]:
        outcome = f"{lost:,} of its {facts['held']:,} pages were lost: crawl again to get them"
    else:
        outcome = f"All {facts['held']:,} pages were recovered"
    return f"The library was damaged, and is set aside as {facts['file']}. {outcome}."


def _open(path: Path) -> sqlite3.Connection:
    old = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    old.row_factory = sqlite3.Row
    old.execute("PRAGMA writable_schema = ON")  # reads a file that was cut short
    return old


def _copy(old: sqlite3.Connection, db: sqlite3.Connection, number: int) -> bool:
    try:
        row = old.execute("SELECT * FROM pages WHERE id = ?", (number,)).fetchone()
        page = schema.snapshot_of(row)
    except _UNREADABLE:
        return False
    if page.refid != row["refid"]:  # its text is no longer what was stored
        return False
    added = db.execute(
        "INSERT OR IGNORE INTO pages VALUES (NULL, ?, ?, ?, ?, ?, 0, ?, ?, ?) RETURNING id",
        (*row[1:6], *row[7:]),
    ).fetchall()
    if not added:
        return True
    newer = db.execute("SELECT 1 FROM pages WHERE url = ? AND indexed", (page.url,)).fetchone()
    if row["indexed"] and not newer:
        schema.index(db, page)
    for table, columns in (("addresses", "key, stamp, stored"), ("crawled", "url, crawl, memo")):
        rows = []
        with suppress(sqlite3.Error):
            query = f"SELECT {columns} FROM {table} WHERE page = ?"
            rows = old.execute(query, (number,)).fetchall()
        db.executemany(
            f"INSERT OR IGNORE INTO {table} (page, {columns}) VALUES (?, ?, ?, ?)",
            [(added[0][0], *each) for each in rows],
        )
    return True
