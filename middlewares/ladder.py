"""The escalation ladder: when a request fails, tries the rungs that can help, cheapest first."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.trip import Trip
from advent_spiders.core.component import Component
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.addresses import Unreachable
from advent_spiders.network.routes import BYPASS
from advent_spiders.network.statuses import retry_after, status_error
from advent_spiders.urls import host_of, origin_of
from advent_spiders.verdict import CONTENT, Kind, Verdict
from middlewares import firecrawl
from middlewares.proxy_search import ProxySearch
from middlewares.transports.browser.path import browser_problem
from middlewares.transports.responses import Dropped, ProxyDown

UNREACHABLE = "unreachable"
_HELPS: dict[str, tuple[str, ...]] = {
    Kind.FAULT: ("retry", "egress"),
    Kind.RATE_LIMIT: ("retry", "egress"),
    Kind.BOT_WALL: ("egress", "impersonate", "browser", "firecrawl"),
    Kind.CAPTCHA: ("egress", "firecrawl"),
    Kind.SHELL: ("browser", "firecrawl"),
    UNREACHABLE: ("egress",),
}
_WALLS = {Kind.BOT_WALL, Kind.CAPTCHA, Kind.LOGIN_WALL, Kind.SHELL}
_LEAST_SECONDS = {"browser": 2, "firecrawl": 3}
_REMEMBER_SECONDS, _REMEMBER_HOSTS = 1800, 1024


@dataclass
class _Climb:
    rung: str = "first"
    done: set[str] = field(default_factory=set)
    remembered: bool = False
    """The present rung was taken from memory, so the ones below it are untried."""
    way: dict[str, Any] = field(default_factory=dict)
    """The route that the higher rungs keep, because the usual one does not reach the host."""
    other_route: str = ""
    trouble: str = ""
    outcome: Response | AdventError | None = None
    """The most telling failure so far: a site's own answer beats a failure to connect."""


class _Memory(dict[object, tuple[float, str, dict[str, Any]]]):
    """For each origin, or page: when a rung worked, which, and by what route."""

    def __init__(self, _: Process) -> None:
        super().__init__()


class Ladder(Component):
    async def process_request(self, request: Request) -> Request | None:
        meta, trip = request.meta, Trip.of(request)
        if "climb" in meta:
            return None
        climb = meta["climb"] = _Climb()
        if meta.get("render") == "always" and not (meta.get("keyed") or meta.get("plain")):
            if problem := browser_problem(self.config):
                raise problem
            return self._request("browser", trip, climb)
        if meta.get("shell"):
            # Only reading the page showed that it is a shell.
            shell = Verdict(Kind.SHELL, "a page that is empty until its scripts run")
            climb.trouble, climb.outcome = Kind.SHELL, self._wall(shell, request, None)
            trip.tried.append(f"{meta['shell']}: {shell.kind}")
            if not (rung := await self._next(trip, climb)):
                raise trip.explain(climb.outcome)
            return self._request(rung, trip, climb)
        memory = self.process.part(_Memory)
        when, rung, way = memory.get(_page_of(request)) or memory.get(
            origin_of(request.url), (0.0, "", {})
        )
        if rung and time.monotonic() - when < _REMEMBER_SECONDS:
            climb.other_route = way.get("route", "")
            if await self._possible(rung, trip, climb):
                climb.remembered, climb.way = True, way
                return self._request(rung, trip, climb)
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        trip, climb = Trip.of(request), request.meta["climb"]
        if request.meta.get("settled"):
            return response
        if climb.rung == "firecrawl":
            try:
                response = firecrawl.scraped_page(trip.first, response)
            except AdventError as error:
                return await self._failed(request, error, UNREACHABLE, error.message)
        response.request = response.request or request
        judge = trip.first.meta.get("judge")
        verdict = (judge(response) if judge else None) or _by_status(response)
        if verdict.kind in (Kind.CONTENT, Kind.GONE):
            self._worked(trip, climb)
            return response
        outcome = self._wall(verdict, request, response) if verdict.kind in _WALLS else response
        if verdict.kind is Kind.RATE_LIMIT and response.status != 429 and judge:
            detail = verdict.reason or "too many requests"
            outcome = status_error(response, Code.RATE_LIMITED, detail, verdict.hint)
        summary = f"{verdict.kind} ({response.status})"
        return await self._failed(request, outcome, "" if verdict.final else verdict.kind, summary)

    async def process_exception(
        self, request: Request, exception: Exception
    ) -> Request | Response | None:
        trip, climb = Trip.of(request), request.meta.get("climb")
        if not isinstance(exception, AdventError) or trip.cancelled or not climb:
            return None
        if exception is climb.outcome:
            return None  # our own verdict, from `process_request`
        if isinstance(exception, Dropped):
            trouble: str = Kind.FAULT
        elif isinstance(exception, Unreachable) and not request.meta.get("proxy_down"):
            trouble = "" if isinstance(exception, ProxyDown) else UNREACHABLE
        elif (climb.outcome or climb.remembered) and exception.code is not Code.REFUSED:
            trouble = ""
        else:
            return None
        if climb.rung == "browser" and trip.first.meta.get("render") == "always":
            return None
        return await self._failed(request, exception, trouble, exception.message)

    async def _failed(
        self, request: Request, outcome: Response | AdventError, trouble: str, summary: str
    ) -> Request | Response:
        trip = Trip.of(request)
        climb: _Climb = request.meta["climb"]
        label = "retry" if climb.rung == "retry" else trip.via
        trip.tried.append(f"{label}: {self.process.secrets.mask(summary)}")
        answered = isinstance(outcome, Response) or outcome.status is not None
        if climb.remembered:
            for place in (origin_of(trip.first.url), _page_of(trip.first)):
                self.process.part(_Memory).pop(place, None)
            if not trip.first.meta.get("keyed") or trouble == UNREACHABLE:
                climb.remembered, climb.way = False, {}
                return self._request("first", trip, climb)
        ours = climb.rung == "firecrawl" and trouble == UNREACHABLE
        if not climb.outcome or (answered and not ours):
            if climb.trouble == UNREACHABLE and "route" in request.meta:
                climb.way = {"route": request.meta["route"]}
            if not (climb.trouble in _WALLS and trouble in (Kind.FAULT, Kind.RATE_LIMIT)):
                climb.trouble, climb.outcome = trouble, outcome
        if climb.rung == "first":
            climb.other_route = await self._other_route(request, trip, trouble)

        failure = climb.outcome or outcome
        trip.obstacle = status_error(failure) if isinstance(failure, Response) else failure
        trip.explain(trip.obstacle)
        if rung := await self._next(trip, climb):
            if rung == "retry":
                await trip.run(asyncio.sleep(_pause(failure)))
            return self._request(rung, trip, climb)
        if isinstance(failure, AdventError):
            raise failure
        # Whoever asked knows best what the service's own error means.
        request.meta["settled"] = True
        return failure

    async def _other_route(self, request: Request, trip: Trip, trouble: str) -> str:
        routes, url = self.process.routes, request.url
        if request.meta.get("proxy_down") or not _allows(trip, "egress"):
            return ""
        if request.meta.get("egress"):
            if not routes.may_bypass and "egress" in _HELPS.get(trouble, ()):
                trip.advice = BYPASS
            return "direct" if routes.may_bypass else ""
        search, private = self.process.part(ProxySearch), request.meta.get("private")
        if trouble == UNREACHABLE and search.applies_to(url) and not private:
            await trip.run(search.find(self.crawler, url))
        # An intranet address is not handed to a proxy that was only found, never chosen.
        return "proxy" if routes.spare_proxy(url) and not (private and routes.found) else ""

    async def _next(self, trip: Trip, climb: _Climb) -> str:
        for rung in _HELPS.get(climb.trouble, ()):
            if rung not in climb.done and await self._possible(rung, trip, climb):
                return rung
        return ""

    async def _possible(self, rung: str, trip: Trip, climb: _Climb) -> bool:
        meta, url = trip.first.meta, trip.first.url
        if not _allows(trip, rung):
            return False
        if trip.call.remaining < _LEAST_SECONDS.get(rung, 0.2):
            return False
        if meta.get("keyed"):
            # The service may have charged for anything that reached it.
            unsent = climb.trouble in ("", UNREACHABLE)
            return rung == "egress" and unsent and bool(climb.other_route)
        if rung == "retry":
            # A search has other engines to turn to; a page has only its own site.
            patience = min(10 if meta.get("page") else 1, trip.call.remaining - 2)
            told = isinstance(climb.outcome, Response) and retry_after(climb.outcome) is not None
            futile = climb.trouble == Kind.RATE_LIMIT and not told and not meta.get("page")
            return _pause(climb.outcome) <= patience and not futile
        if rung == "egress":
            # Only a gateway's fault, or a broken connection, can be the route's doing.
            sites_own = isinstance(climb.outcome, Response) and climb.outcome.status in (500, 501)
            return bool(climb.other_route) and not sites_own
        if rung == "impersonate":
            return bool(meta.get("plain"))
        if rung == "browser":
            wanted = meta.get("render", "never") != "never" and "sink" not in meta
            return wanted and not browser_problem(self.config)
        if not (meta.get("page") and self.config.env.FIRECRAWL_API_KEY):
            return False
        # From memory, this rung comes before any cookie has been sent.
        signed_in = self.process.cookies.covering(host_of(url))
        return not signed_in and await self.process.privacy.may_share(url, trip)

    def _request(self, rung: str, trip: Trip, climb: _Climb) -> Request:
        climb.rung = rung
        climb.done.add(rung)
        if rung == "firecrawl":
            request = firecrawl.scrape_request(trip, self.config.env.FIRECRAWL_API_KEY)
            request.meta["climb"] = climb
            return request
        changes: dict[str, dict[str, Any]] = {
            "egress": {"route": climb.other_route},
            "impersonate": {"plain": False, "via": "impersonate"},
            "browser": {"browser": True, "via": "browser"},
        }
        meta = trip.first.meta | {"trip": trip, "climb": climb} | climb.way | changes.get(rung, {})
        request = trip.first.replace(meta=meta)
        if rung in ("impersonate", "browser"):
            request.headers.pop("User-Agent", None)
        return request

    def _worked(self, trip: Trip, climb: _Climb) -> None:
        trip.obstacle = None
        if climb.rung == "egress" and climb.other_route == "direct":
            trip.call.warn(
                f"{host_of(trip.first.url)} failed through the proxy, so it was read directly."
            )
        if climb.outcome and climb.rung not in ("first", "retry"):
            memory = self.process.part(_Memory)
            if len(memory) >= _REMEMBER_HOSTS:
                del memory[next(iter(memory))]
            way = {"route": climb.other_route} if climb.rung == "egress" else climb.way
            # These cost seconds or credits, and the site's other pages may need neither.
            costly = climb.rung in _LEAST_SECONDS
            place = _page_of(trip.first) if costly else origin_of(trip.first.url)
            memory[place] = (time.monotonic(), climb.rung, way)

    def _wall(self, verdict: Verdict, request: Request, response: Response | None) -> AdventError:
        first = Trip.of(request).first
        # After a redirect, the wall is that of the site which it led to.
        meta, host = first.meta, host_of(response.url if response else first.url)
        code = Code.LOGIN_REQUIRED if verdict.kind is Kind.LOGIN_WALL else Code.BLOCKED
        error = AdventError(
            code,
            f"{host} answered with {verdict.reason or f'a {verdict.kind}'} instead of its content.",
            verdict.hint,
            status=response.status if response else 200,
            retry_after=retry_after(response) if response else None,
        )
        if "browser" in _HELPS.get(verdict.kind, ()) and not verdict.hint and "sink" not in meta:
            # A shell needs nothing but a browser, so that advice replaces the usual.
            usual = "" if verdict.kind is Kind.SHELL else f" {error.hint}"
            if problem := browser_problem(self.config):
                error.hint = f"A browser may get it. {problem.hint}{usual}"
            elif meta.get("render") == "never" and meta.get("page"):
                error.hint = f"A browser may get it: call again with render: auto.{usual}"
        if meta.get("page") and code is Code.BLOCKED and not Trip.of(request).private:
            error.hint += " Or try archive: true for a saved copy."
        return error


def _page_of(request: Request) -> str:
    """An engine's results are one page, whatever the query."""
    url = request.url.partition("#")[0]
    return url if request.meta.get("page") else url.partition("?")[0]


def _allows(trip: Trip, rung: str) -> bool:
    allowed = trip.first.meta.get("ladder", True)
    return allowed is True or rung in (allowed or ())


def _by_status(response: Response) -> Verdict:
    if response.status == 429:
        return Verdict(Kind.RATE_LIMIT)
    return Verdict(Kind.FAULT) if response.status >= 500 or response.status == 408 else CONTENT


def _pause(failure: Response | AdventError | None) -> float:
    if isinstance(failure, Response):
        asked = retry_after(failure)
        return asked if asked is not None else 1 if failure.status == 429 else 0.25
    return failure.retry_after or 1 if failure and failure.code is Code.RATE_LIMITED else 0.25
