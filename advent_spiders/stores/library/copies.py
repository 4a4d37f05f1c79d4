"""The copy that the library holds of an address, to compare a new visit with."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from advent_spiders.stores.library import schema
from advent_spiders.urls import root_of

_COPY = "SELECT pages.url, title, substr(text, 1, 20000), refid FROM pages"


class Copy(NamedTuple):
    url: str
    title: str
    text: str
    refid: str = ""


def copy_of(db: sqlite3.Connection, url: str) -> Copy | None:
    """The one that search finds, or else what a crawl was given when it asked there."""
    searched = f"{_COPY} WHERE url = :url AND indexed"
    crawled = f"{_COPY} JOIN crawled ON page = id WHERE crawled.url = :url"
    row = db.execute(f"{searched} UNION ALL {crawled}", {"url": url}).fetchone()
    return Copy(*row) if row else None


def neighbours(db: sqlite3.Connection, url: str) -> list[str]:
    """The nearest addresses of its site that search finds."""
    origin = root_of(url)
    query = "SELECT url FROM pages WHERE indexed AND url > ? AND url < ? ORDER BY url {} LIMIT 3"
    after = db.execute(query.format("ASC"), (url, f"{origin}0")).fetchall()
    return [row[0] for row in (*after, *db.execute(query.format("DESC"), (origin, url)))]


def withdraw(db: sqlite3.Connection, urls: Iterable[str], cache_key: str = "") -> None:
    """Take a page that says it is gone out of search and the cache. Its refids last."""
    query = """
        SELECT id FROM pages WHERE url = :url OR url = (
            SELECT url FROM addresses JOIN pages ON id = page WHERE key = :key
        )"""
    for url in urls:
        for (page,) in db.execute(query, {"url": url, "key": cache_key}).fetchall():
            db.execute("DELETE FROM addresses WHERE page = ?", (page,))
            db.execute("DELETE FROM crawled WHERE page = ?", (page,))
            schema.unindex(db, page)
