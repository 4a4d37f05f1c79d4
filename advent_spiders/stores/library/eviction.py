"""Keeps the library within its size and age, in steps."""

from __future__ import annotations

import sqlite3
import time
from itertools import count

from advent_spiders.stores.database import transaction
from advent_spiders.stores.library import schema
from advent_spiders.stores.library.steps import for_a_step, note, state

LOW_WATER = 0.9
"""A full library is trimmed to this share of its limit."""
INDEXED_SIZE = 4
"""About how many times the size of its text a searchable page takes up."""
_MERGED_BLOCKS = 60


def is_trimming(db: sqlite3.Connection, limit: int) -> bool:
    begun = "SELECT 1 FROM chores WHERE name IN ('trim', 'merge')"
    return schema.size(db) > limit or bool(db.execute(begun).fetchall())


def trim(db: sqlite3.Connection, limit: int) -> bool:
    """One step towards the size limit. False once there is no more to do."""
    return all(_trim_once(db, limit) for _ in for_a_step(count()))


def _trim_once(db: sqlite3.Connection, limit: int) -> bool:
    if not is_trimming(db, limit):
        return False
    with transaction(db):
        if owed := state(db, "trim"):
            note(db, "trim", _evict(db, owed) or None)
        elif state(db, "merge"):
            _merge(db)
        elif (size := schema.size(db)) > limit and db.execute("SELECT 1 FROM pages").fetchone():
            # What a deletion frees is only estimated, so a large excess goes in several rounds.
            note(db, "trim", min(size - int(LOW_WATER * limit), size // 4))
        else:
            return False
    if not state(db, "merge"):
        db.executescript("PRAGMA incremental_vacuum(500)")
    return True


def _evict(db: sqlite3.Connection, owed: int) -> int:
    """Delete towards `owed` bytes, and give what is left of them."""
    # Sources go first, since they only save a request; promised pages go last.
    sources = db.execute("SELECT page, length(body) FROM sources ORDER BY page LIMIT 500")
    for number, size in for_a_step(sources.fetchall()):
        db.execute("DELETE FROM sources WHERE page = ?", (number,))
        if (owed := owed - size) <= 0:
            return 0
    if db.execute("SELECT 1 FROM sources").fetchone():
        return owed
    oldest = "SELECT id FROM pages INDEXED BY pages_by_age WHERE {} ORDER BY stored LIMIT 200"
    for which in ("promised <= ?", "promised > ?"):
        if rows := db.execute(oldest.format(which), (time.time(),)).fetchall():
            break
    for (number,) in for_a_step(rows):
        # The room of its words comes back only with the merge, so it is estimated.
        query = "SELECT length(CAST(text AS BLOB)), indexed FROM pages WHERE id = ?"
        size, indexed = db.execute(query, (number,)).fetchone()
        schema.delete(db, number)
        note(db, "merge", "due")
        if (owed := owed - 500 - size * (INDEXED_SIZE if indexed else 1)) <= 0:
            return 0
    return owed if rows else 0


def expire(db: sqlite3.Connection, seconds: float) -> bool:
    """One step of deleting the pages that are older than this, and no longer promised."""
    now = time.time()
    aged = "SELECT id FROM pages WHERE stored < ? AND promised < ? LIMIT 200"
    with transaction(db):
        rows = db.execute(aged, (now - seconds, now)).fetchall()
        for (number,) in for_a_step(rows):
            schema.delete(db, number)
    return bool(rows)


def delete(db: sqlite3.Connection, number: int) -> None:
    """Delete a page, and have `trim` merge its words out of the index."""
    if db.execute("SELECT indexed FROM pages WHERE id = ?", (number,)).fetchone()[0]:
        note(db, "merge", "due")
    schema.delete(db, number)


def shrink(db: sqlite3.Connection) -> bool:
    """One step of giving free room back to the disk. The last empties the log of old blocks."""
    before = db.execute("PRAGMA freelist_count").fetchone()[0]
    db.executescript("PRAGMA incremental_vacuum(500)")
    if db.execute("PRAGMA freelist_count").fetchone()[0] < before:
        return True
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return False


def _merge(db: sqlite3.Connection) -> None:
    # A negative amount starts a merge of everything, and a positive one carries it on.
    blocks = -_MERGED_BLOCKS if state(db, "merge") == "due" else _MERGED_BLOCKS
    before = db.total_changes
    db.execute("INSERT INTO passages (passages, rank) VALUES ('merge', ?)", (blocks,))
    busy = db.total_changes - before > 1
    note(db, "merge", "begun" if busy else None)
