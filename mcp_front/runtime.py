"""The only module that knows crochet and threads: carries work to the reactor and back."""

from __future__ import annotations

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code

if TYPE_CHECKING:
    from mcp_front.host import Host

T = TypeVar("T")
Work = Callable[["Host"], Coroutine[Any, Any, T]]

_CLOSE_SECONDS = 4
_starting = threading.Lock()


class Runtime:
    """Starts on first use, in the background, so that neither an import nor a caller waits."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._lock = threading.Lock()
        self._started: Future[Callable[..., object]] | None = None
        self._host: Host | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    def submit(self, work: Work[T]) -> Future[T]:
        """Run `work` on the reactor. Cancelling the future cancels the work."""
        future: Future[T] = Future()

        def send(started: Future[Callable[..., object]]) -> None:
            try:
                started.result()(self._spawn, work, future)
            except Exception as error:
                _settle(future.set_exception, error)

        with self._lock:
            if self._started is None:
                self._started = Future()
                threading.Thread(target=_start, args=(self._started,), daemon=True).start()
        self._started.add_done_callback(send)
        return future

    def close(self) -> None:
        """Stop every call, then the crawler, the workers and the browser. Blocks briefly."""

        async def close(host: Host) -> None:
            self._host = None
            if calls := self._tasks - {asyncio.current_task()}:
                for task in calls:
                    if not task.cancelling():  # a second time would cut its clean-up short
                        task.cancel()
                await asyncio.wait(calls, timeout=_CLOSE_SECONDS / 2)
            await host.close()

        if self._host:
            with suppress(TimeoutError):
                self.submit(close).result(_CLOSE_SECONDS)

    def _spawn(self, work: Work[T], future: Future[T]) -> None:
        async def run() -> T:
            from mcp_front.host import Host

            self._host = self._host or Host(self._config)
            return await work(self._host)

        def finished(task: asyncio.Task[T]) -> None:
            self._tasks.discard(task)
            if task.cancelled():
                future.cancel()
            elif error := task.exception():
                _settle(future.set_exception, error)
            else:
                _settle(future.set_result, task.result())

        loop = asyncio.get_running_loop()
        task = loop.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(finished)
        future.add_done_callback(lambda _: task.done() or loop.call_soon_threadsafe(task.cancel))


def _settle(setter: Callable[[Any], None], value: object) -> None:
    with suppress(InvalidStateError):  # the caller has cancelled
        setter(value)


def _start(started: Future[Callable[..., object]]) -> None:
    try:
        with _starting:
            import crochet
            from twisted.internet import asyncioreactor

            if "twisted.internet.reactor" not in sys.modules:
                # A loop of its own, and a selector loop: Windows' default cannot carry Twisted.
                asyncioreactor.install(asyncio.SelectorEventLoop())
            reactor: Any = sys.modules["twisted.internet.reactor"]
            if not isinstance(reactor, asyncioreactor.AsyncioSelectorReactor):
                raise AdventError(
                    Code.UNSUPPORTED,
                    f"This program has installed Twisted's {type(reactor).__name__}.",
                    "Advent needs the asyncio reactor: install that one, or none.",
                )
            if reactor.running:  # the program's own, or ours from an earlier start
                with suppress(RuntimeError):
                    crochet.no_setup()
            crochet.setup()
            import mcp_front.host  # noqa: F401 (imports Scrapy here rather than on the reactor)

        started.set_result(crochet.run_in_reactor(lambda function, *args: function(*args)))
    except Exception as error:
        started.set_exception(error)
