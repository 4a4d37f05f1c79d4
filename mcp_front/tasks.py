"""Long work: answers directly if it ends soon, and otherwise goes on under a task id."""

from __future__ import annotations

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Reply, json_size, now
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError, Code, expected
from advent_spiders.stores.tasks import INTERRUPTED, TaskRecord, TaskStore
from mcp_front.task_pages import Plain, task_page

logger = logging.getLogger(__name__)

MAX_RUNNING = 16
_SAVE_SECONDS, _LISTED, _REMEMBERED = 2, 50, 20


@dataclass
class Work:
    """What the work sees of its task."""

    call: Call
    """Has hours, no reply budget, and a `progress` that the task reports."""
    so_far: Callable[[], Reply | None] = lambda: None
    """The work sets this to give its partial result."""
    listeners: list[Callable[[str, int, int], None]] = field(default_factory=list)


@dataclass
class _Running:
    record: TaskRecord
    job: Work
    work: asyncio.Future[Reply]
    minder: asyncio.Task[None] = field(init=False)


class Tasks:
    def __init__(self, process: Process) -> None:
        self.store = TaskStore(process.config.home)
        self._mask = process.secrets.mask
        self._direct_seconds = process.config.env.ADVENT_TASK_AFTER_SECONDS
        self._running: dict[str, _Running] = {}
        self._unsaved: dict[str, TaskRecord] = {}
        self._closing = False

    async def run(
        self,
        tool: str,
        call: Call,
        work: Callable[[Work], Awaitable[Reply]],
        *,
        named: bool = False,
    ) -> Reply:
        """Do `work`. With `named`, the reply has a `status` and a `taskId` even if it ends soon."""
        job = Work(call.extended())
        if call.waits:
            return await work(job)
        if len(self._running) >= MAX_RUNNING:
            raise AdventError(
                Code.RATE_LIMITED,
                f"{MAX_RUNNING} tasks are running already.",
                "Wait for one, or cancel one with task.",
            )
        record = TaskRecord(secrets.token_hex(5), tool, now())
        record.progress = {"stage": "starting", "done": 0, "total": 0}

        def progress(stage: str, done: int, total: int) -> None:
            record.progress = {"stage": stage, "done": done, "total": total}
            for listener in job.listeners:
                listener(stage, done, total)

        job.call.progress = progress
        running = self._running[record.id] = _Running(record, job, asyncio.ensure_future(work(job)))
        running.minder = asyncio.create_task(self._mind(running))
        try:
            await self._wait(running, call, min(self._direct_seconds, call.remaining - 1))
        except asyncio.CancelledError:
            running.work.cancel()  # nobody has its id, so nobody could
            raise
        if running.minder.done() and not running.work.cancelled():
            reply = running.work.result()
            fits = not call.budget or json_size(reply.as_dict()) <= call.budget
            if reply.failed or (fits and not named):
                return reply
        await self._save(self._refreshed(running))
        return task_page(record, 0, call.budget)

    async def status(self, task_id: str, call: Call, wait: float, offset: int) -> Reply:
        if running := self._running.get(task_id):
            await self._wait(running, call, wait)
            return task_page(self._refreshed(running), offset, call.budget)
        deadline = time.monotonic() + wait
        while record := self._unsaved.get(task_id) or await self.store.get(task_id):
            if record.status != "running" or time.monotonic() >= deadline:
                return task_page(record, offset, call.budget)
            await asyncio.sleep(0.25)  # another server is running it
        hint = "Tasks are kept for a day. action: list shows them."
        return Plain(data={"status": "not_found", "taskId": task_id, "hint": hint})

    async def cancel(self, task_id: str) -> None:
        if running := self._running.get(task_id):
            running.work.cancel()
            await asyncio.wait([running.minder], timeout=10)
        else:
            await self.store.ask_to_cancel(task_id)

    async def forget(self, domains: Mapping[str, Sequence[str]]) -> None:
        """Delete the results of each tool that may hold a page of one of its domains."""
        mentions = [(tool, domain) for tool, each in domains.items() for domain in each]
        self._unsaved = {
            task_id: record
            for task_id, record in self._unsaved.items()
            if not any(domain in str(record.data) for domain in domains.get(record.tool, ()))
        }
        if mentions:
            await self.store.forget(mentions)

    async def list(self) -> Reply:
        records = dict(self._unsaved)
        with suppress(AdventError):
            records |= {record.id: record for record in await self.store.latest(_LISTED)}
        records |= {task_id: running.record for task_id, running in self._running.items()}
        newest = sorted(records.values(), key=lambda record: record.started, reverse=True)
        rows = [
            {"taskId": r.id, "tool": r.tool, "status": r.status, "started": r.started}
            | {"progress": r.progress}
            for r in newest[:_LISTED]
        ]
        return Plain(data={"tasks": rows})

    async def close(self) -> None:
        self._closing = True
        for running in self._running.values():
            running.work.cancel()
        if self._running:
            await asyncio.wait([running.minder for running in self._running.values()], timeout=2)
        await self.store.close()

    async def _wait(self, running: _Running, call: Call, seconds: float) -> None:
        running.job.listeners.append(call.progress)
        try:
            await asyncio.wait([running.minder], timeout=seconds)
        finally:
            running.job.listeners.remove(call.progress)

    async def _mind(self, running: _Running) -> None:
        record, work = running.record, running.work
        while not (await asyncio.wait([work], timeout=_SAVE_SECONDS))[0]:
            if await self._save(self._refreshed(running)):
                work.cancel()
        self._refreshed(running)
        if work.cancelled():
            record.status = "failed" if self._closing else "cancelled"
            record.data |= INTERRUPTED if self._closing else {}
        elif isinstance(error := work.exception(), Exception):
            record.status = "failed"
            record.data |= expected(error).masked(self._mask).reply()
        else:
            record.status = "failed" if work.result().failed else "completed"
            record.data = work.result().masked(self._mask).as_dict()
        await self._save(record)
        del self._running[record.id]

    def _refreshed(self, running: _Running) -> TaskRecord:
        if running.record.status == "running" and (so_far := running.job.so_far()):
            running.record.data = so_far.masked(self._mask).as_dict()
        return running.record

    async def _save(self, record: TaskRecord) -> bool:
        try:
            cancel = await self.store.save(record)
        except AdventError as error:
            logger.warning("Task %s will not outlive this server: %s", record.id, error.message)
            self._unsaved[record.id] = record
            if len(self._unsaved) > _REMEMBERED:
                del self._unsaved[next(iter(self._unsaved))]
            return False
        self._unsaved.pop(record.id, None)
        return cancel
