"""The state and results of long work, kept across restarts and visible to other servers."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from advent_spiders.stores.database import Database

KEEP_SECONDS = 86_400
SILENT_SECONDS = 30
"""A running task that has not been saved for this long has lost its server."""

MIGRATIONS = (
    """
    CREATE TABLE tasks (
        id TEXT PRIMARY KEY, tool TEXT NOT NULL, status TEXT NOT NULL, started TEXT NOT NULL,
        saved REAL NOT NULL, pid INTEGER NOT NULL, cancel INTEGER NOT NULL DEFAULT 0,
        progress TEXT NOT NULL, data TEXT NOT NULL
    )
    """,
)
INTERRUPTED = {
    "error": "The server stopped before this task ended.",
    "code": "server_error",
    "hint": "What it had found is shown. Call again for the rest: a crawl goes on.",
}


@dataclass
class TaskRecord:
    id: str
    tool: str
    started: str
    status: str = "running"
    progress: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    """The reply of the call that started it, as far as it exists."""


class TaskStore:
    def __init__(self, home: Path) -> None:
        self._database = Database(home / "tasks.db", MIGRATIONS)

    async def save(self, task: TaskRecord) -> bool:
        """Store `task`, and say whether another server has asked to cancel it."""

        def write(db: sqlite3.Connection) -> bool:
            db.execute("DELETE FROM tasks WHERE saved < ?", (time.time() - KEEP_SECONDS,))
            row = db.execute(
                "INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?) ON CONFLICT DO UPDATE SET "
                "status = excluded.status, saved = excluded.saved, progress = excluded.progress, "
                "data = excluded.data RETURNING cancel",
                (
                    *(task.id, task.tool, task.status, task.started, time.time(), os.getpid()),
                    *(json.dumps(task.progress), json.dumps(task.data)),
                ),
            ).fetchall()
            return bool(row[0][0])

        return await self._database.write(write)

    async def get(self, task_id: str) -> TaskRecord | None:
        query = "SELECT * FROM tasks WHERE id = ?"
        row = await self._database.run(lambda db: db.execute(query, (task_id,)).fetchone())
        return _record(row) if row else None

    async def latest(self, count: int) -> list[TaskRecord]:
        query = (
            "SELECT id, tool, status, started, saved, pid, progress, '{}' AS data FROM tasks "
            "ORDER BY started DESC LIMIT ?"
        )
        rows = await self._database.run(lambda db: db.execute(query, (count,)).fetchall())
        return [_record(row) for row in rows]

    async def ask_to_cancel(self, task_id: str) -> None:
        query = "UPDATE tasks SET cancel = 1 WHERE id = ?"
        await self._database.write(lambda db: db.execute(query, (task_id,)).rowcount)

    async def forget(self, mentions: list[tuple[str, str]]) -> None:
        """Delete the tasks of each tool whose results mention its domain."""
        query = "DELETE FROM tasks WHERE tool = ? AND instr(data, ?)"
        await self._database.erase(lambda db: db.executemany(query, mentions))

    async def close(self) -> None:
        await self._database.close()


def _record(row: sqlite3.Row) -> TaskRecord:
    from psutil import pid_exists

    progress, data = json.loads(row["progress"]), json.loads(row["data"])
    task = TaskRecord(row["id"], row["tool"], row["started"], row["status"], progress, data)
    silent = time.time() - row["saved"] > SILENT_SECONDS
    if task.status == "running" and (silent or not pid_exists(row["pid"])):
        task.status, task.data = "failed", task.data | INTERRUPTED
    return task
