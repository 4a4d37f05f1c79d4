"""Worker processes for slow work, so that it neither blocks the reactor nor outlives its call.

`concurrent.futures` cannot stop one job, and one crash breaks its whole pool.
"""

from __future__ import annotations

import asyncio
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple

from advent_spiders.errors import AdventError, Code
from advent_spiders.urls import suffix_list

R = TypeVar("R")
Ts = TypeVarTuple("Ts")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_MOST = max(12, CORES + 4)
_KEPT = min(CORES, 4)
_SLOW_SECONDS = 0.5
IDLE_SECONDS = 60
_BIG_JOB_BYTES = 4 << 20
# Not `multiprocessing`, which would run the user's own script again in each worker.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from advent_spiders.workers.child import main; main()"
)


class Crashed(AdventError):
    """The worker died. The content may be to blame, or whatever killed it."""


class _Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.spent = False

    def exchange(self, function: object, calls: Sequence[Sequence[Any]]) -> Any:
        """Blocks, so it runs in a thread: Windows' selector loop cannot watch pipes."""
        try:
            if self.process is None:
                self.process = subprocess.Popen(
                    [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            assert self.process.stdin and self.process.stdout
            job = pickle.dumps((function, calls), pickle.HIGHEST_PROTOCOL)
            if self.spent:
                raise EOFError
            self.process.stdin.write(job)
            self.process.stdin.flush()
            answer = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.spent = True
            return Crashed(Code.UNSUPPORTED, "The content crashed the reader.")
        # Python seldom returns a large heap to the system.
        self.spent |= len(job) > _BIG_JOB_BYTES
        return answer

    @property
    def alive(self) -> bool:
        return not self.spent and self.process is not None and self.process.poll() is None

    def kill(self) -> None:
        self.spent = True
        if self.process:
            self.process.kill()

    def bury(self) -> None:
        self.kill()
        if self.process:
            with suppress(OSError):
                self.process.__exit__(None, None, None)


class Workers:
    """One job for each core. A slow job gives up its turn, so that it holds up no other."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._turns = asyncio.Semaphore(CORES)
        self._places = asyncio.Semaphore(_MOST)
        self._threads = ThreadPoolExecutor(2 * _MOST, "advent-worker")
        self._trimming: asyncio.TimerHandle | None = None
        self._resting: asyncio.TimerHandle | None = None
        self._starting: asyncio.Task[None] | None = None
        self._closed = False

    def prepare(self) -> None:
        """Start a worker if there is none, so that it loads while a page is on its way."""
        from advent_spiders.reading.read import read

        async def start() -> None:
            page = (b"<p>Ready.</p>", "text/html", "https://example.org/")
            with suppress(AdventError):
                await self.run(read, *page, seconds=30)

        if not (self._idle or self._busy or (self._starting and not self._starting.done())):
            self._starting = asyncio.create_task(start())

    async def run(self, function: Callable[[*Ts], R], *arguments: *Ts, seconds: float) -> R:
        """Call `function` in a worker, which imports it by name. Its module needs no Scrapy."""
        return (await self.map(function, [arguments], seconds=seconds))[0]

    async def map(
        self, function: Callable[[*Ts], R], calls: Sequence[tuple[*Ts]], *, seconds: float
    ) -> list[R]:
        """Call one function with each of several argument lists, as one job."""
        try:
            async with asyncio.timeout(seconds), self._places:
                answer = await self._in_turn(function, calls)
        except TimeoutError:
            raise AdventError(
                Code.TIMEOUT,
                "Reading the content took too long.",
                "Use `download` to save the file, or try format: html.",
            ) from None
        if isinstance(answer, AdventError):
            raise answer
        return list(answer)

    async def _in_turn(self, function: object, calls: Sequence[Sequence[Any]]) -> Any:
        loop = asyncio.get_running_loop()
        async with self._turns:
            worker = self._take()
            job = loop.run_in_executor(self._threads, worker.exchange, function, calls)
            job.add_done_callback(lambda _: self._give_back(worker))
            try:
                await asyncio.wait([job], timeout=_SLOW_SECONDS)
            except asyncio.CancelledError:
                # Most jobs end sooner than a new worker starts.
                loop.call_later(_SLOW_SECONDS, lambda: None if job.done() else worker.kill())
                raise
        try:
            return await asyncio.shield(job)
        finally:
            if not job.done():
                worker.kill()

    def _take(self) -> _Worker:
        while self._idle and not self._idle[-1].alive:
            self._idle.pop().bury()
        worker = self._idle.pop() if self._idle else _Worker()
        self._busy.add(worker)
        return worker

    def _give_back(self, worker: _Worker) -> None:
        self._busy.discard(worker)
        if self._closed:
            worker.bury()
            return
        if self._resting:
            self._resting.cancel()
        self._resting = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._rest)
        if not worker.alive:
            self._threads.submit(worker.bury)
        else:
            self._idle.append(worker)
            if len(self._idle) > _KEPT and not self._trimming:
                self._trimming = asyncio.get_running_loop().call_later(2, self._trim)

    def _trim(self, kept: int = _KEPT) -> None:
        self._trimming = None
        while len(self._idle) > kept:
            self._threads.submit(self._idle.pop(0).bury)

    def _rest(self) -> None:
        """A server idles in every open editor window, so it gives back what it can."""
        self._trim(kept=0)
        suffix_list.cache_clear()
        gc.collect()
        if sys.platform == "linux":
            import ctypes

            # glibc keeps what Python has freed. Other C libraries lack the call.
            getattr(ctypes.CDLL(None), "malloc_trim", int)(0)

    async def close(self) -> None:
        self._closed = True
        if self._starting and sys.platform == "win32":
            # Killed while it is being created, a process may hold its pipes for good.
            await asyncio.wait([self._starting], timeout=1.5)
        for pending in (self._starting, self._trimming, self._resting):
            if pending:
                pending.cancel()
        for worker in self._busy:
            worker.kill()
        while self._idle:
            self._idle.pop().bury()
        self._threads.shutdown(wait=False)
