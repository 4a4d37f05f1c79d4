"""One fetch on its way through the middlewares."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from advent_spiders.calls.call import Call
from advent_spiders.errors import AdventError, Code
from advent_spiders.urls import host_of

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response


T = TypeVar("T")


@dataclass
class Trip:
    """One fetch, across its redirects, challenges and retries. Lives in `meta["trip"]`."""

    call: Call
    first: Request
    """The request as the spider made it; each rung of the ladder starts from it again."""
    via: str = "direct"
    sent: float | None = None
    """When it first left our queues."""
    tried: list[str] = field(default_factory=list)
    obstacle: AdventError | None = None
    """What the last rung met. It is the truer report if time runs out on the next."""
    private_hosts: set[str] = field(default_factory=set)
    """Those that its hops went to, as `AddressGuard.allows_again` takes them."""
    has_token: bool = False
    signs_in: bool = False
    """A hop held a token, so the cookies that it earns may be a session."""
    led: bool = False
    """A hop went to a site that is not tried directly first."""
    advice: str = ""
    """For the hint of its failure: a rung that the settings forbid."""
    logins: dict[str, list[str]] = field(default_factory=dict)
    """Names of the user's cookies that were sent, by their domain."""
    screenshot: bytes = b""
    result: Any = None
    """What the request's script gave in the browser."""
    expanded: str = ""
    """What ended `expand`."""
    cancelled: bool = False
    _waits: set[asyncio.Future[Any]] = field(default_factory=set)

    @property
    def private(self) -> bool:
        return self.has_token or bool(self.private_hosts)

    @classmethod
    def of(cls, request: Request) -> Trip:
        if "trip" not in request.meta:
            request.meta["trip"] = cls(Call(), request.copy())
        trip: Trip = request.meta["trip"]
        return trip

    async def send(
        self, crawler: Crawler, request: Request, seconds: float | None = None
    ) -> Response:
        """Download `request` past the scheduler. Cancelling this cancels the trip."""
        task = asyncio.ensure_future(crawler.engine.download_async(request))
        # After a cancellation nobody reads its failure, and asyncio would log that.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            await asyncio.wait([task], timeout=seconds)
        finally:
            if not task.done():
                self.cancel()
        if task.done():
            return task.result()
        raise self.obstacle or AdventError(
            Code.TIMEOUT, f"{host_of(request.url)} did not answer in time."
        )

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Await `work` inside the downloader so that `cancel` can stop it.

        Cancelling Scrapy's own task would leave the socket open and the request active.
        """
        if not self.cancelled:
            task = asyncio.ensure_future(work)
            self._waits.add(task)
            try:
                return await task
            except asyncio.CancelledError:
                if not self.cancelled:
                    raise
            finally:
                self._waits.discard(task)
        work.close()
        raise AdventError(Code.TIMEOUT, "The request was cancelled.")

    def explain(self, error: AdventError) -> AdventError:
        """Have `error` say what was tried, and what was not allowed."""
        error.details["tried"] = list(self.tried)
        if self.advice not in error.hint:
            error.hint += f" {self.advice}"
        return error

    def cancel(self) -> None:
        self.cancelled = True
        for task in self._waits:
            task.cancel()
