"""The notices of a job that have not reached all of its addresses, in `seen.db`."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Collection
from typing import Any

Notice = dict[str, Any]


def set_failing(db: sqlite3.Connection, job: str, failing: bool) -> bool:
    """Whether that is news."""
    change = "INSERT OR IGNORE INTO failing VALUES (?)"
    return bool(
        db.execute(change if failing else "DELETE FROM failing WHERE job = ?", (job,)).rowcount
    )


def add(db: sqlite3.Connection, job: str, notice: Notice) -> None:
    query = "INSERT INTO notices (job, body, made) VALUES (?, ?, strftime('%s', 'now') / 86400)"
    db.execute(query, (job, json.dumps(notice)))


def rewrite(db: sqlite3.Connection, change: Callable[[Notice], Notice]) -> None:
    for number, body in db.execute("SELECT id, body FROM notices").fetchall():
        changed = json.dumps(change(json.loads(body)))
        db.execute("UPDATE notices SET body = ? WHERE id = ?", (changed, number))


def next_for(
    db: sqlite3.Connection, job: str, address: str, after: int
) -> tuple[int, Notice] | None:
    """`address` is a digest: the address itself is never stored."""
    query = (
        "SELECT id, body FROM notices WHERE job = ? AND id > ? AND NOT instr(told, ?) ORDER BY id"
    )
    row = db.execute(query, (job, after, address)).fetchone()
    return (row[0], json.loads(row[1])) if row else None


def told(db: sqlite3.Connection, number: int, address: str) -> None:
    db.execute("UPDATE notices SET told = told || ' ' || ? WHERE id = ?", (address, number))


def clear(db: sqlite3.Connection, job: str, addresses: Collection[str]) -> int:
    """Drop what all of `addresses` have, and count the rest. So a corrected address gets them."""
    rows = db.execute("SELECT id, told FROM notices WHERE job = ?", (job,)).fetchall()
    done = [(number,) for number, had in rows if set(addresses) <= set(had.split())]
    db.executemany("DELETE FROM notices WHERE id = ?", done)
    return len(rows) - len(done)
