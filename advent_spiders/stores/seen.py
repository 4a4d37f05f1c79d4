"""What has been delivered under each name, the copies that `changes` compares, and notices.

They share a file so that one transaction settles a run.
"""

from __future__ import annotations

import sqlite3
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from advent_spiders.stores.database import Database

KEEP_DAYS = 400
"""How long a mark lasts after it was last met. A yearly job keeps its own."""
MAX_MARKS = 1_000_000
"""Under one name, beside those of the latest run."""

MIGRATIONS = (
    """
    CREATE TABLE names (name TEXT PRIMARY KEY, last_run TEXT NOT NULL);
    CREATE TABLE seen (
        name TEXT NOT NULL, key TEXT NOT NULL, state TEXT NOT NULL, PRIMARY KEY (name, key)
    ) WITHOUT ROWID
    """,
    """
    ALTER TABLE names ADD COLUMN label TEXT NOT NULL DEFAULT '';
    ALTER TABLE seen ADD COLUMN met INTEGER NOT NULL DEFAULT 0;
    UPDATE seen SET met = strftime('%s', 'now') / 86400;
    CREATE INDEX seen_by_day ON seen (met);
    CREATE TABLE copies (
        name TEXT NOT NULL, key TEXT NOT NULL, text BLOB NOT NULL, PRIMARY KEY (name, key),
        FOREIGN KEY (name, key) REFERENCES seen ON DELETE CASCADE
    );
    CREATE TABLE failing (job TEXT PRIMARY KEY);
    CREATE TABLE notices (
        id INTEGER PRIMARY KEY, job TEXT NOT NULL, body TEXT NOT NULL, made INTEGER NOT NULL,
        told TEXT NOT NULL DEFAULT ''
    )
    """,
)
# A run's copies wait here, outside memory, and vanish if it is killed.
_DRAFTS = "CREATE TEMP TABLE IF NOT EXISTS drafts (name, key, text, PRIMARY KEY (name, key))"


def _today() -> int:
    return int(time.time() // 86_400)


class Seen:
    """Kept apart from the library, so that clearing that does not make everything new again."""

    def __init__(self, home: Path) -> None:
        self.database = Database(home / "seen.db", MIGRATIONS)

    async def lookup(self, name: str, keys: Sequence[str]) -> tuple[dict[str, str], str]:
        """The state stored with each key that was seen, and when `name` last ran."""

        def read(db: sqlite3.Connection) -> tuple[list[sqlite3.Row], str]:
            query = "SELECT key, state, met FROM seen WHERE name = ? AND key = ?"
            found = [row for key in keys for row in db.execute(query, (name, key))]
            last = db.execute("SELECT last_run FROM names WHERE name = ?", (name,)).fetchone()
            return found, last[0] if last else ""

        def renew(db: sqlite3.Connection) -> None:
            db.executemany("UPDATE seen SET met = ? WHERE name = ? AND key = ?", stale)

        found, last = await self.database.run(read)
        if stale := [(_today(), name, key) for key, _, met in found if met < _today()]:
            self.database.write_later(renew)
        return {key: state for key, state, _ in found}, last

    async def keys(self, name: str, prefix: str) -> list[str]:
        query = "SELECT key FROM seen WHERE name = ? AND substr(key, 1, ?) = ?"
        asked = (name, len(prefix), prefix)
        return await self.database.run(lambda db: [row[0] for row in db.execute(query, asked)])

    async def copy(self, name: str, key: str) -> str:
        def read(db: sqlite3.Connection) -> str:
            query = "SELECT text FROM copies WHERE name = ? AND key = ?"
            row = db.execute(query, (name, key)).fetchone()
            return zlib.decompress(row[0]).decode(errors="surrogatepass") if row else ""

        return await self.database.run(read)

    async def draft(self, name: str, key: str, text: str) -> None:
        """A copy that takes the stored one's place when `key` is next marked."""

        def write(db: sqlite3.Connection) -> None:
            db.execute(_DRAFTS)
            packed = zlib.compress(text.encode(errors="surrogatepass"))
            db.execute("REPLACE INTO drafts VALUES (?, ?, ?)", (name, key, packed))

        await self.database.run(write)

    async def drop_drafts(self, name: str) -> None:
        await self.database.run(lambda db: _drop_drafts(db, name))

    async def mark(self, name: str, states: Mapping[str, str], when: str) -> None:
        await self.database.write(lambda db: mark(db, name, states, when))

    async def names(self) -> list[dict[str, Any]]:
        query = """
            SELECT name, label AS job, last_run AS lastRun,
                (SELECT count(*) FROM seen WHERE name = names.name) AS marks,
                (SELECT count(*) FROM copies WHERE name = names.name) AS copies
            FROM names ORDER BY last_run DESC"""
        return await self.database.run(lambda db: [dict(row) for row in db.execute(query)])

    async def forget(self, name: str) -> int:
        def write(db: sqlite3.Connection) -> int:
            db.execute("DELETE FROM names WHERE name = ?", (name,))
            return db.execute("DELETE FROM seen WHERE name = ?", (name,)).rowcount

        return await self.database.write(write)

    async def close(self) -> None:
        await self.database.close()


def mark(
    db: sqlite3.Connection, name: str, states: Mapping[str, str], when: str, label: str = ""
) -> None:
    today = _today()
    db.execute("DELETE FROM seen WHERE met < ?", (today - KEEP_DAYS,))
    db.execute("DELETE FROM notices WHERE made < ?", (today - KEEP_DAYS,))
    db.execute("DELETE FROM names WHERE last_run < date('now', ?)", (f"-{KEEP_DAYS + 1} days",))
    held = db.execute("SELECT count(*) FROM seen WHERE name = ?", (name,)).fetchone()[0]
    if held > MAX_MARKS:
        oldest = "SELECT key FROM seen WHERE name = :name ORDER BY met LIMIT :over"
        asked = {"name": name, "over": held - MAX_MARKS}
        db.execute(f"DELETE FROM seen WHERE name = :name AND key IN ({oldest})", asked)
    db.execute("REPLACE INTO names VALUES (?, ?, ?)", (name, when, label))
    db.executemany(
        "INSERT INTO seen VALUES (?, ?, ?, ?) "
        "ON CONFLICT (name, key) DO UPDATE SET state = excluded.state, met = excluded.met",
        ((name, key, state, today) for key, state in states.items()),
    )
    db.execute(_DRAFTS)
    db.execute("REPLACE INTO copies SELECT * FROM drafts WHERE name = ?", (name,))
    _drop_drafts(db, name)


def delete_marks(db: sqlite3.Connection, unwanted: Callable[[str, str], bool]) -> None:
    """Those whose key and state are `unwanted`, with their copies."""
    rows = db.execute("SELECT name, key, state FROM seen WHERE state != ''")
    doomed = [(name, key) for name, key, state in rows if unwanted(key, state)]
    db.executemany("DELETE FROM seen WHERE name = ? AND key = ?", doomed)


def _drop_drafts(db: sqlite3.Connection, name: str) -> None:
    db.execute(_DRAFTS)
    db.execute("DELETE FROM drafts WHERE name = ?", (name,))
