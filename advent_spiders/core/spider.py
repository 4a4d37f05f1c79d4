"""The spider that all of ours extend, and the driver that runs its callbacks for one call.

Calls await `engine.download_async` instead of going through the scheduler, which has no end for
one call and lets a stalled request hold up the others.
A request's policy travels in its `meta`: see `meta.py`.
"""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterator, Iterable
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider
from scrapy.http import Response

from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Failure, Reply
from advent_spiders.calls.trip import Trip
from advent_spiders.core import scrapy_internals
from advent_spiders.core.process import Process
from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError
from advent_spiders.items import Item
from advent_spiders.network.statuses import status_error

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class AdventSpider(Spider):
    """A spider that works for one call. Under `scrapy crawl`, its arguments make the call."""

    call: Call
    arguments: dict[str, Any]

    def __init__(self, **arguments: Any) -> None:
        # `-a` values stay out of the attributes: `-a topic=news` must not rewrite the class.
        super().__init__()
        self.arguments = {name: v for name, v in arguments.items() if not name.startswith("_")}
        self.call = Call(any_path=True)
        self.trips: list[Trip] = []

    @classmethod
    def for_call(cls, crawler: Crawler, call: Call) -> Self:
        """An instance that borrows a crawler which is already open."""
        spider = cls()
        spider.crawler, spider.settings, spider.call = crawler, crawler.settings, call
        return spider

    @property
    def process(self) -> Process:
        return Process.of(self.crawler)

    @property
    def config(self) -> Config:
        return self.process.config

    def policy(self) -> dict[str, Any]:
        """Default `meta` for this spider's requests."""
        return {}

    def check(self, response: Response) -> None:
        """Raise the failure that a response reports. Runs before every callback."""
        if response.status >= 400:
            raise status_error(response)

    async def download(self, request: Request) -> Response:
        """The response to `request`, through every middleware, whatever its status."""
        meta = self.policy() | request.meta
        meta.pop("trip", None)
        request = request.replace(meta=meta)
        trip = request.meta["trip"] = self.trip_for(request)
        self.trips.append(trip)
        return await trip.send(self.crawler, request, max(self.call.remaining, 0))

    def trip_for(self, request: Request) -> Trip:
        return Trip(self.call, request.copy())

    async def fetch(self, request: Request) -> Response:
        """`download`, then `check`."""
        response = await self.download(request)
        try:
            self.check(response)
        except AdventError as error:
            if (trip := response.meta["trip"]).tried:
                trip.explain(error)
            raise
        return response

    async def may_share(self, url: str) -> bool:
        """Whether a third party may have `url`, given how this spider's last request went."""
        return await self.process.privacy.may_share(url, self.trips[-1] if self.trips else None)

    def follows(self, request: Request) -> bool:
        """Whether the driver sends a request that a callback yielded."""
        return True

    async def drive(self, output: Any) -> AsyncIterator[Any]:
        """The items that come of a callback's output, sending its requests in order."""
        async for thing in _each(output):
            if not isinstance(thing, Request):
                yield thing
            elif self.follows(thing):
                callback = thing.callback or self.parse
                async for item in self.drive(callback(await self.fetch(thing), **thing.cb_kwargs)):
                    yield item

    async def pipe(self, item: Item) -> Reply:
        """What the item pipelines make of `item`."""
        await scrapy_internals.pipe(self.crawler, item)
        assert item.reply is not None
        return item.reply

    async def items_exported(self) -> None:
        """Wait for the items from `start`; if it ends first, Scrapy idles for five seconds."""
        while scrapy_internals.is_scraping(self.crawler):
            await asyncio.sleep(0.01)

    def for_feed(self, outcome: Item | Failure) -> Item | dict[str, Any]:
        """What `start` yields for an item, or for the failure that came in its place."""
        if isinstance(outcome, Failure):
            self.logger.error("%s %s", outcome.error.message, outcome.error.hint)
            return outcome.masked(self.process.secrets.mask).as_dict()
        outcome.for_feed = True
        return outcome


async def _each(output: Any) -> AsyncIterator[Any]:
    """A callback may return nothing, one thing or many, plainly or asynchronously."""
    if inspect.isawaitable(output):
        output = await output
    if isinstance(output, AsyncIterator):
        async for thing in output:
            yield thing
    elif isinstance(output, Iterable):
        for thing in output:
            yield thing
    elif output is not None:
        yield output
