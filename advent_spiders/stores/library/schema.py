"""The library's schema, and how one page goes into it and comes out."""

from __future__ import annotations

import json
import sqlite3
import time
import zlib
from typing import Any

from advent_spiders.stores.library.index import BITS
from advent_spiders.stores.snapshot import Snapshot

_MAX_SOURCE_BYTES = 4 << 20
_COLUMNS = ("url", "title", "text")
"""A page's other kept fields are JSON in `facts`."""

PASSAGES = """
    CREATE VIRTUAL TABLE passages USING fts5 (
        about, heading, body, names, lead UNINDEXED,
        start UNINDEXED, stop UNINDEXED, section UNINDEXED, contents UNINDEXED,
        tokenize = "ascii tokenchars '+#._='"
    )
"""
_DROP_PASSAGES = f"""
    DELETE FROM passages WHERE rowid >= old.id << {BITS} AND rowid < (old.id + 1) << {BITS};
    DELETE FROM unsplit WHERE page = old.id;
"""

MIGRATIONS = (
    """
    CREATE TABLE pages (
        id INTEGER PRIMARY KEY, refid TEXT NOT NULL UNIQUE, url TEXT NOT NULL,
        stored REAL NOT NULL, promised REAL NOT NULL, logins TEXT NOT NULL,
        indexed INTEGER NOT NULL, title TEXT NOT NULL, facts TEXT NOT NULL, text TEXT NOT NULL
    );
    CREATE INDEX pages_by_url ON pages (url, indexed);
    CREATE INDEX pages_by_age ON pages (stored, promised);
    CREATE TABLE sources (
        page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, body BLOB NOT NULL
    );
    CREATE TABLE addresses (
        key TEXT PRIMARY KEY, page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
        stamp TEXT NOT NULL, stored REAL NOT NULL
    );
    CREATE INDEX addresses_by_page ON addresses (page);
    CREATE VIRTUAL TABLE words USING fts5 (
        title, text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
    )
    """,
    f"""
    CREATE TABLE crawled (
        url TEXT PRIMARY KEY, crawl TEXT NOT NULL,
        page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, memo BLOB NOT NULL
    );
    CREATE INDEX crawled_by_page ON crawled (page);
    CREATE TABLE chores (name TEXT PRIMARY KEY, state TEXT NOT NULL);
    CREATE TABLE unsplit (page INTEGER PRIMARY KEY, done INTEGER NOT NULL DEFAULT 0);
    INSERT INTO unsplit (page) SELECT id FROM pages WHERE indexed;
    {PASSAGES};
    CREATE TRIGGER page_indexed AFTER UPDATE OF indexed ON pages WHEN new.indexed > old.indexed
    BEGIN INSERT OR IGNORE INTO unsplit (page) VALUES (new.id); END;
    CREATE TRIGGER page_unindexed AFTER UPDATE OF indexed ON pages WHEN new.indexed < old.indexed
    BEGIN {_DROP_PASSAGES} END;
    CREATE TRIGGER page_deleted AFTER DELETE ON pages WHEN old.indexed BEGIN {_DROP_PASSAGES} END
    """,
    "DROP TABLE words",
    # Older passages lack the terms that they define. They serve until they are cut again.
    """
    UPDATE unsplit SET done = -1 WHERE done;
    INSERT OR IGNORE INTO unsplit SELECT id, -1 FROM pages WHERE indexed;
    CREATE TABLE vectors (
        page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
        model TEXT NOT NULL, length REAL NOT NULL, vectors BLOB NOT NULL
    );
    CREATE INDEX vectors_by_model ON vectors (model);
    CREATE TABLE private_hosts (
        page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, hosts TEXT NOT NULL
    );
    CREATE TRIGGER page_unembedded AFTER UPDATE OF indexed ON pages WHEN new.indexed < old.indexed
    BEGIN
        DELETE FROM vectors WHERE page = old.id;
        DELETE FROM private_hosts WHERE page = old.id;
    END
    """,
)


def size(db: sqlite3.Connection) -> int:
    query = (
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(db.execute(query).fetchall()[0][0])


def insert(db: sqlite3.Connection, page: Snapshot, key: str, stamp: str, promise: float) -> None:
    now = time.time()
    facts = {name: fact for name, fact in page.kept().items() if name not in _COLUMNS}
    [(number,)] = db.execute(
        "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, 0, ?, ?, ?) ON CONFLICT (refid) DO UPDATE "
        "SET stored = excluded.stored, facts = excluded.facts, "
        "promised = max(promised, excluded.promised) RETURNING id",
        (
            *(page.refid, page.url, now, now + promise, " ".join(page.logins)),
            *(page.document.title, json.dumps(facts), page.text),
        ),
    )
    if key:
        db.execute("REPLACE INTO addresses VALUES (?, ?, ?, ?)", (key, number, stamp, now))


def index(db: sqlite3.Connection, page: Snapshot) -> None:
    """Add a stored page's source, and queue it for the passage index."""
    row = db.execute("SELECT id, indexed FROM pages WHERE refid = ?", (page.refid,)).fetchone()
    if not row:
        return
    number = row["id"]
    if 0 < len(page.source) <= _MAX_SOURCE_BYTES:
        db.execute("REPLACE INTO sources VALUES (?, ?)", (number, zlib.compress(page.source, 1)))
    if row["indexed"] or not page.searchable:
        return
    # Only the latest copy of an address is searched; it inherits the older one's promise.
    older = db.execute("SELECT id, promised FROM pages WHERE url = ? AND indexed", (page.url,))
    promises = dict(older.fetchall())
    for old in promises:
        unindex(db, old)
    db.execute(
        "UPDATE pages SET indexed = 1, promised = max(promised, ?) WHERE id = ?",
        (max(promises.values(), default=0), number),
    )
    if page.private_hosts:
        db.execute(
            "REPLACE INTO private_hosts VALUES (?, ?)", (number, " ".join(page.private_hosts))
        )


def unindex(db: sqlite3.Connection, number: int) -> None:
    db.execute("UPDATE pages SET indexed = 0 WHERE id = ? AND indexed", (number,))


def delete(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM pages WHERE id = ?", (number,))


def snapshot_of(row: sqlite3.Row) -> Snapshot:
    kept = json.loads(row["facts"]) | {name: row[name] for name in _COLUMNS}
    return Snapshot.from_kept(kept if "no_match" in kept else _migrated(kept))


def _migrated(kept: dict[str, Any]) -> dict[str, Any]:
    """Versions 1 and 2 held these in words. A row changes as it is read, also a recovered one."""
    parts = [name for name in kept["anchors"] if name.startswith("part ")]
    hints = [each for each in kept["warnings"] if each.startswith("select matches nothing.")]
    return kept | {
        "part_starts": [
            kept["anchors"].pop(name) for name in parts if kept["text_format"] == "part"
        ],
        "no_match": "".join(hints),
        "warnings": [each for each in kept["warnings"] if each not in hints],
        "binary": kept["text"].startswith("Binary file: "),
    }
