"""What one run of a job gathers: rows, failures, and the marks to store once the rows are safe."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime
from typing import TypeVar

from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Failure
from advent_spiders.errors import AdventError, Code, Congested
from mcp_front.batch.jobs.job import Job, JobReport
from mcp_front.batch.jobs.output import Output
from mcp_front.batch.run import notices
from mcp_front.batch.run.concurrency import on_disk
from mcp_front.batch.run.troubles import Troubles
from mcp_front.host import Host
from pipelines.rows import Row, rows_of

T = TypeVar("T")

_SHOWN = 20
_TRIES_WHEN_CONGESTED, _TRIES_WHEN_LIMITED = 300, 3


class JobRun:
    def __init__(
        self, host: Host, job: Job, moment: datetime, output: Output, report: JobReport
    ) -> None:
        self.host, self.job, self.moment, self.report = host, job, moment, report
        self.marks: dict[str, str] = {}
        self.succeeded = 0
        self.news: list[Row] = []
        """The first rows, for a notice."""
        self.troubles = Troubles(host.process.secrets.mask)
        self._output, self._columns = output, job.columns
        self._waited, self._waiting_until = 0.0, 0.0

    async def add(self, rows: list[Row]) -> None:
        if rows:
            await on_disk(self._output.write, rows)
            columns = self._columns  # in the file, each record is a row
            self.report.rows += (
                sum(len(rows_of(row, columns)) for row in rows) if columns else len(rows)
            )
            self.news += map(notices.brief, rows[: notices.MAX_ROWS - len(self.news)])

    async def add_if_any(self, row: Row | None) -> None:
        """None stands for a page that has not changed."""
        if row is None:
            self.seen_before()
        else:
            await self.add([row])

    def seen_before(self, count: int = 1) -> None:
        self.report.already_seen = (self.report.already_seen or 0) + count

    async def fail(self, failure: Failure) -> None:
        failure = failure.masked(self.host.process.secrets.mask)
        self.report.total_failures += 1
        if len(self.report.failures) < _SHOWN:
            self.report.failures.append(failure.as_dict())
        # A dead link is no news, and would be appended again by every run.
        if self.job.seen_name:
            self.troubles.failed(failure.as_dict())
        else:
            await self.add([failure.as_dict()])

    def warn(self, warnings: Iterable[str]) -> None:
        known = self.report.warnings
        for warning in map(self.host.process.secrets.mask, warnings):
            if warning not in known and len(known) < _SHOWN:
                known.append(warning)

    async def recall(self, key: str) -> str | None:
        """The state that an earlier run stored under `key`."""
        found, _ = await self.host.process.seen.lookup(self.job.seen_name, [key])
        return found.get(key)

    async def patiently(self, attempt: Callable[[Call], Awaitable[T | Failure]]) -> T | Failure:
        """`attempt` with a deadline of its own, and again where waiting will mend its failure."""
        tries = 0
        while True:
            tries += 1
            outcome = await attempt(Call(any_path=True, deliveries={}))
            if not isinstance(outcome, Failure) or not (pause := self._pause(outcome.error, tries)):
                return outcome
            await asyncio.sleep(pause)

    def _pause(self, error: AdventError, tries: int) -> float:
        if error.code not in (Code.RATE_LIMITED, Code.RESTING):
            return 0
        if isinstance(error, Congested):
            return 2 if tries < _TRIES_WHEN_CONGESTED else 0
        if tries >= _TRIES_WHEN_LIMITED:
            return 0
        pause, now = (error.retry_after or 1) + 0.1, time.monotonic()
        # Items that wait side by side spend the job's allowance once.
        cost = max(now + pause - max(self._waiting_until, now), 0)
        if self._waited + cost > self.job.max_wait:
            return 0
        self._waited += cost
        self._waiting_until = max(self._waiting_until, now + pause)
        return pause
