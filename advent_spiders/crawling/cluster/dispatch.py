"""The crawl's side: posts visits for the workers and gathers their outcomes."""

from __future__ import annotations

import asyncio
import secrets
import time
from contextlib import suppress
from itertools import count
from typing import Self

from saq import Job, Status

from advent_spiders.core.process import Process
from advent_spiders.crawling.cluster import wire
from advent_spiders.crawling.cluster.queue import DEAD_SECONDS, SharedThrottle, Visits
from advent_spiders.crawling.request import CrawlRequest
from advent_spiders.crawling.visit import MAX_TRIES, Halt, Outcome, Visit
from advent_spiders.errors import Code
from advent_spiders.urls import root_of

_POLL_SECONDS, _POLLS_A_ROLL_CALL = 0.05, 10
_UNTAKEN_SECONDS, _RESULT_SECONDS = 60, 3600


class Dispatcher:
    """It lives in `meta["dispatcher"]`."""

    def __init__(self, request: CrawlRequest, process: Process) -> None:
        self._queue, self._gap = Visits(request.redis, process), process.config.site_gap
        self._start = f"{root_of(request.url)}/"
        self.throttle = SharedThrottle(self._queue, self._gap)
        self.places = 0
        """How many visits the workers can usefully have; 0 while none is alive."""
        self._name = secrets.token_hex(8)
        self._posted: dict[Job, asyncio.Future[Outcome | None]] = {}

    async def __aenter__(self) -> Self:
        try:
            with self._queue.explained():
                await self._roll_call()
        except Halt:
            await self._queue.disconnect()
            raise
        self._polling = asyncio.create_task(self._poll())
        return self

    async def __aexit__(self, *_: object) -> None:
        # On Python 3.11, a cancellation is lost if it comes just as Redis is written to.
        while self._polling.cancel():
            await asyncio.wait([self._polling], timeout=_POLL_SECONDS)
        await asyncio.gather(self._polling, return_exceptions=True)
        with suppress(Halt), self._queue.explained():
            for job in list(self._posted):
                await self._forget(job)
        await self._queue.disconnect()

    async def visit(self, visit: Visit) -> Outcome | None:
        """None if no worker made it, so that it goes back in line."""
        crawl = {"crawl": self._name, "start": self._start, "gap": self._gap}
        given = crawl | {"visit": wire.dump_visit(visit)}
        job = Job("visit", given, timeout=0, heartbeat=DEAD_SECONDS, ttl=_RESULT_SECONDS)
        with self._queue.explained():
            await self._queue.enqueue(job, retries=MAX_TRIES)
        answer = self._posted[job] = asyncio.get_running_loop().create_future()
        waits: list[asyncio.Future[Outcome | None] | asyncio.Task[None]] = [answer, self._polling]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        return answer.result() if answer.done() else self._polling.result()

    async def _poll(self) -> None:
        with self._queue.explained():
            for polls in count(1):
                await asyncio.sleep(_POLL_SECONDS)
                if polls % _POLLS_A_ROLL_CALL == 0:
                    await self._roll_call()
                posted = list(self._posted)
                states = await self._queue.jobs(job.key for job in posted)
                for job, state in zip(posted, states, strict=True):
                    await self._follow(job, state)

    async def _follow(self, job: Job, now: Job | None) -> None:
        """`now` is None if Redis has lost the job."""
        if now and now.stuck and now.retryable:
            return await now.retry("its worker is gone")
        if now and now.status is Status.ACTIVE and not now.stuck:
            return None
        if now and now.status is Status.QUEUED and self.places:
            # A worker that dies in the act of taking a job leaves it looking queued.
            since = max(now.queued, now.touched) / 1000
            if time.time() - since < _UNTAKEN_SECONDS:
                return None
        outcome = None
        if now and now.status is Status.COMPLETE:
            outcome = _readable(now.result)
        elif now and now.status is not Status.QUEUED:
            outcome = Outcome.failure(Halt(Code.TIMEOUT, f"{MAX_TRIES} workers failed on it."))
        answer = self._posted[job]
        await self._forget(job, ended=bool(now and now.completed))
        return answer.set_result(outcome)

    async def _forget(self, job: Job, ended: bool = False) -> None:
        if not ended:
            await job.abort("withdrawn")
        await self._queue.redis.delete(job.id)
        del self._posted[job]

    async def _roll_call(self) -> None:
        workers = (await self._queue.info())["workers"].values()
        # Twice theirs, so that a worker finds its next visit waiting.
        self.places = 2 * sum((worker["metadata"] or {}).get("places", 0) for worker in workers)


def _readable(result: object) -> Outcome:
    try:
        return wire.load_outcome(result)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Halt(
            Code.UNSUPPORTED,
            "A worker sent a result that cannot be read.",
            "Run the same version of Advent on every machine.",
        ) from None
