"""What the library knows of the addresses that crawls have asked for."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterable, Sequence

from advent_spiders.stores.library import schema


def note(db: sqlite3.Connection, notes: Iterable[tuple[str, str, str, str]]) -> None:
    """Each says that `url` gave the page `refid`, in the crawl named `crawl`."""
    for url, crawl, refid, memo in notes:
        before = db.execute("SELECT page FROM crawled WHERE url = ?", (url,)).fetchone()
        db.execute(
            "REPLACE INTO crawled SELECT ?, ?, id, ? FROM pages WHERE refid = ?",
            (url, crawl, zlib.compress(memo.encode()), refid),
        )
        if before:  # it may have moved, and left its old copy under another address
            _release(db, before["page"])


def memo(db: sqlite3.Connection, url: str) -> str | None:
    row = db.execute("SELECT memo FROM crawled WHERE url = ?", (url,)).fetchone()
    return zlib.decompress(row["memo"]).decode() if row else None


def under(db: sqlite3.Connection, origin: str) -> dict[str, str]:
    """The crawl that last asked for each address of a site."""
    query = "SELECT url, crawl FROM crawled WHERE url >= ? AND url < ?"
    return dict(db.execute(query, (f"{origin}/", f"{origin}0")).fetchall())


def drop(db: sqlite3.Connection, urls: Iterable[str]) -> None:
    """Take pages that are gone out of search and the cache. Their refids last as promised."""
    for url in urls:
        pages = db.execute("DELETE FROM crawled WHERE url = ? RETURNING page", (url,)).fetchall()
        pages += db.execute("SELECT id FROM pages WHERE url = ?", (url,)).fetchall()
        for (page,) in pages:
            db.execute("DELETE FROM addresses WHERE page = ?", (page,))
            _release(db, page)


def indexed(db: sqlite3.Connection, refids: Sequence[str]) -> dict[str, bool]:
    """Of those that are held, whether search finds their address."""
    query = """
        SELECT refid, EXISTS (SELECT 1 FROM pages AS any WHERE any.url = pages.url AND any.indexed)
        FROM pages WHERE refid IN (SELECT value FROM json_each(?))
    """
    return {refid: bool(found) for refid, found in db.execute(query, (json.dumps(refids),))}


def _release(db: sqlite3.Connection, page: int) -> None:
    if not db.execute("SELECT 1 FROM crawled WHERE page = ?", (page,)).fetchone():
        schema.unindex(db, page)
