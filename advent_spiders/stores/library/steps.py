"""The library's long jobs, in steps so short that no call waits for one.

A job's state is a row of `chores`, so any server carries on where another stopped.
"""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

STEP_SECONDS = 0.03


def state(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT state FROM chores WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else None


def note(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("DELETE FROM chores WHERE name = ?", (name,))
    if value is not None:
        db.execute("INSERT INTO chores VALUES (?, ?)", (name, json.dumps(value)))


def for_a_step(things: Iterable[T]) -> Iterator[T]:
    """As many as there is time for, and at least one."""
    until = time.monotonic() + STEP_SECONDS
    for thing in things:
        yield thing
        if time.monotonic() >= until:
            return
