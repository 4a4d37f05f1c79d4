"""A visit as a request, and its response as an outcome: the same here and on a worker."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from advent_spiders.calls.call import Call
from advent_spiders.calls.trip import Trip
from advent_spiders.core.process import Process
from advent_spiders.crawling.outcomes import as_fetched, as_page
from advent_spiders.crawling.politeness import Politeness
from advent_spiders.crawling.sitemaps import may_be_list
from advent_spiders.crawling.visit import Halt, Outcome, Visit
from advent_spiders.errors import AdventError
from advent_spiders.network.statuses import header
from advent_spiders.network.walls import classify
from advent_spiders.urls import page_address
from advent_spiders.verdict import Kind, Verdict
from advent_spiders.workers.pool import CORES

T = TypeVar("T")

_TABS = 3


def request_for(visit: Visit, politeness: Politeness, **more: Any) -> Request:
    asks = {"If-None-Match": visit.etag, "If-Modified-Since": visit.last_modified}
    meta = {**more.pop("meta", {}), **politeness.meta, "visit": visit}
    if not visit.guide:
        meta |= {"judge": _judge, "page": True, "given": not visit.scope}
    request = Request(visit.url, meta=meta, dont_filter=True, **more)
    request.headers.update({name: value for name, value in asks.items() if value})
    request.meta["trip"] = Trip(Call(), request.copy())
    return request


class _Slots:
    """Caps what crawls hold of the worker processes and the browser, so that calls get some."""

    def __init__(self, _: Process) -> None:
        self.for_agents = asyncio.Semaphore(max(CORES - 1, 1))
        self.for_users = asyncio.Semaphore(CORES)
        self.tabs = asyncio.Semaphore(_TABS)


async def read(crawler: Crawler, response: Response, *, for_agent: bool = False) -> Outcome:
    visit: Visit = response.meta["visit"]
    trip: Trip = response.meta["trip"]
    if response.status == 304 and (visit.etag or visit.last_modified):
        # The question was about one address, and a redirect may have put it to another.
        same = page_address(response.url) == visit.copy_of
        return Outcome(unchanged=True) if same else Outcome(redirect=response.url)
    slots = Process.of(crawler).part(_Slots)
    readers = slots.for_agents if for_agent else slots.for_users

    async def within(
        slot: asyncio.Semaphore, work: Callable[..., Awaitable[T]], page: Response
    ) -> T:
        async with slot:
            trip.call.deadline = response.meta["politeness"].deadline()
            return await work(crawler, visit, page)

    async def reading() -> Outcome:
        if not _surely_scripted(visit, response):
            outcome = await within(readers, as_fetched, response)
            if outcome.skipped != "needsBrowser" or visit.variant.render == "never":
                return outcome
        rendered = await within(slots.tabs, _rendered, response)
        return await within(readers, as_page, rendered)

    try:
        return await trip.run(reading())
    except Exception as error:
        return Outcome.failure(error)


async def make(crawler: Crawler, visit: Visit, politeness: Politeness) -> Outcome:
    """A visit past the scheduler."""
    request = request_for(visit, politeness)
    try:
        response = await request.meta["trip"].send(crawler, request)
    except Halt:
        raise
    except AdventError as error:
        return Outcome.failure(error)
    return await read(crawler, response)


def _surely_scripted(visit: Visit, response: Response) -> bool:
    wanted = visit.variant.render == "always" or (
        visit.variant.render == "auto" and "#" in visit.url
    )
    is_html = response.status < 300 and "html" in (kind := header(response, "Content-Type"))
    return (
        wanted and is_html and not (visit.guide or may_be_list(response.body, kind, response.url))
    )


async def _rendered(crawler: Crawler, visit: Visit, page: Response) -> Response:
    fetched: Trip = page.meta["trip"]
    meta = page.meta["politeness"].meta | {"judge": _judge, "turn": page.meta["turn"]}
    request = Request(page.url, meta=meta | {"source": page, "browser": True, "via": "browser"})
    trip = request.meta["trip"] = Trip(fetched.call, request.copy(), has_token=fetched.has_token)
    trip.logins, trip.private_hosts = fetched.logins, fetched.private_hosts
    response = await trip.send(crawler, request, max(trip.call.remaining, 0))
    return response.replace(request=request)


def _judge(response: Response) -> Verdict | None:
    """A shell is no refusal; reading the page finds it, and it gets a reason of its own."""
    return None if (verdict := classify(response)).kind is Kind.SHELL else verdict
