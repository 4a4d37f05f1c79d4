"""The base of every search engine."""

from __future__ import annotations

import asyncio
import importlib.util
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.replies import now
from advent_spiders.core.process import Process
from advent_spiders.core.spider import AdventSpider
from advent_spiders.errors import AdventError, Code, Congested, missing_extra
from advent_spiders.filters import Site
from advent_spiders.items import Answer, Hit, Support
from advent_spiders.network.addresses import Unreachable
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.urls import host_of, is_web_url, page_key, within
from advent_spiders.verdict import Kind, Verdict

logger = logging.getLogger(__name__)

_UNWRAPS_AT_ONCE = 4
_WARM_SECONDS = 1800
_WARM_UP_RETRY = 60


class EngineSpider(AdventSpider):
    """One engine, asked one query. Write `search` and `parse`; paging and errors are done here.

    `name`, `aliases`, `needs` and `extra` are read from the source before Scrapy is imported, to
    list the tools quickly, so write them as literals in the class itself.
    """

    aliases: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[tuple[str, ...]] = ()
    """Settings without which the engine is not offered."""
    options: ClassVar[tuple[str, ...]] = ()
    """Other settings that it reads."""
    extra: ClassVar[tuple[str, str] | None] = None
    """The optional part that it needs, and a module that shows it is installed."""
    paid: ClassVar[bool] = False
    """Asking spends the user's quota, so `all` leaves it out."""
    automatic: ClassVar[bool] = False
    """Asked when no engine is named, if it is set up."""
    fallback: ClassVar[dict[str, int]] = {}
    """Its place in the fall-over (lowest first), for Chinese queries (`zh`) and the rest (`*`)."""
    kinds: ClassVar[tuple[str, ...]] = ("general",)
    """The kinds of query (`Query.kind`) that it is chosen for. `NAME_news` and `NAME_images` also
    stand in for the engine `NAME`, and are switched off with it."""
    sites: ClassVar[tuple[str, ...]] = ()
    """The domains that it alone searches. A search that is kept to one of them asks it too."""
    covers: ClassVar[str] = "web"
    """`web`, `papers`, `code` and the like, for people choosing an engine."""
    chinese: ClassVar[bool] = False
    domain: ClassVar[str] = ""
    """New cookies for this domain end the engine's rest."""
    home: ClassVar[str] = ""
    """A page that is visited for its cookies before a search."""
    pace: ClassVar[Pace | None] = None
    max_pages: ClassVar[int] = 6
    seconds: ClassVar[float | None] = None
    """Time allowed, where the usual AGG_TIMEOUT_S is too little."""
    cacheable: ClassVar[bool] = True
    scraped: ClassVar[bool] = False
    """It answers with a page for people, so a probe takes results that miss it as a refusal."""
    decoys: ClassVar[bool] = False
    """It is known to send bots the results of other queries, and gets no benefit of the doubt."""

    freshness: ClassVar[Support] = Support.UNSUPPORTED
    date_ranges: ClassVar[bool] = True
    """False if it knows only periods, so that a range is sent as the period that holds it."""
    topic: ClassVar[Support] = Support.UNSUPPORTED
    language: ClassVar[Support] = Support.UNSUPPORTED
    domains: ClassVar[Support] = Support.UNSUPPORTED
    operators: ClassVar[tuple[str, ...]] = ()
    """Those of `query.OPERATORS` that keep their meaning; a query with another gets a warning."""

    checked_against: ClassVar[str] = ""
    """A recording, the vendor's spec or another client's source: for the docs."""
    probe: ClassVar[str] = "python programming"
    """A query that is sure to have results: for the doctor."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.hits: list[Hit] = []
        self.query = Query(str(arguments.get("q", "")))
        self.searching = False
        """False where a callback is run alone, as by `scrapy parse`: no search has a next page."""
        self.hint = ""
        """For the reply, about its hits as a whole."""
        self.pages = 1
        """The number of the page that is being read."""
        self._distinct_before = 0

    # What an engine writes

    def search(self, query: Query) -> Any:
        """The first request. Like any callback, it may also yield, or be `async`."""
        return self._from_home(query) if self.home else self.page(query, 1)

    def page(self, query: Query, number: int) -> Request:
        """In place of `search`: the request for any page, counted from 1."""
        raise NotImplementedError

    def judge(self, response: Response) -> Verdict | None:
        """Recognise the engine's own block page, so that the ladder can try to get past it."""
        return None

    async def unwrap(self, hit: Hit) -> str:
        """The real address of a hit that is marked `wrapped`."""
        raise NotImplementedError

    def freshness_for(self, query: Query) -> Support:
        """What was done with this query's window, where that depends on the window."""
        if self.date_ranges or not query.window or query.window.period:
            return self.freshness
        return Support.BEST_EFFORT if query.window.covering_period else Support.UNSUPPORTED

    def allowance(self) -> tuple[int, str] | None:
        """The requests that the service allows in any minute, and how to get more."""
        return None

    def applies_topic(self) -> bool:
        return self.serves(self.query.topic, self.process)

    @classmethod
    def serves(cls, kind: str, process: Process) -> bool:
        """Whether it keeps to that kind of query, with the settings in effect."""
        return kind in cls.kinds or (kind == "news" and cls.topic is not Support.UNSUPPORTED)

    @classmethod
    def route(cls, process: Process) -> type[EngineSpider] | None:
        """The engine that it asks through. A search that has both asks only that one."""
        return None

    @classmethod
    def spends(cls, process: Process) -> bool:
        """Whether asking spends the user's quota, with the settings in effect."""
        return cls.paid

    @classmethod
    def asked_first(cls, process: Process) -> bool:
        """Whether it is asked when no engine is named, with the settings in effect."""
        return cls.automatic

    @classmethod
    def searches(cls, site: Site) -> bool:
        """Whether `site` is one of its own, or a part of one."""
        return any(within(site.host, own) for own in cls.sites)

    def distrusted(self) -> None:
        """Its last answer was judged a decoy: drop whatever session led to that."""

    @classmethod
    def missing(cls, process: Process) -> AdventError | None:
        """Why the engine cannot be used yet, or None if it can."""
        if cls.extra and not importlib.util.find_spec(cls.extra[1]):
            return missing_extra(f"The {cls.name} engine", cls.extra[0])
        if unset := [name for name in cls.needs if not process.config.env.text(name)]:
            names = " and ".join(unset)
            return AdventError(
                Code.UNSUPPORTED,
                f"The {cls.name} engine is not set up: it needs {names}.",
                f"Set {names} in the server's environment and restart it, or use another engine.",
            )
        return None

    # What an engine uses

    @property
    def memory(self) -> dict[str, Any]:
        """This engine's notes, such as a token, which last as long as the process."""
        notes: dict[str, Any] = self.process.notes.setdefault(self.name, {})
        return notes

    def next_page(self, request: Request) -> Request:
        """Mark a request, yielded after a page's hits, to be sent only if more are wanted."""
        request.meta["next_page"] = True
        return request

    async def warm_up(self, url: str, read: Callable[[Response], str] = lambda _: "") -> str:
        """Visit `url` for its cookies at most every half hour; what `read` made of that visit.

        A visit that fails gives "", and the search goes on to meet the cause for itself; but a
        host that no route reaches is not waited for twice.
        """
        visit = self.process.notes.setdefault(url, {})
        async with visit.setdefault("turn", asyncio.Lock()):
            if time.monotonic() >= visit.get("until", 0):
                meta = {"ladder": ("egress",), "judge": None, "render": "never", "pace": None}
                seconds = min(self.config.connect_timeout + 2, self.call.remaining / 2)
                try:
                    async with asyncio.timeout(seconds):
                        home = await self.fetch(Request(url, meta=meta))
                    found, lasts = read(home), _WARM_SECONDS
                except (AdventError, TimeoutError) as error:
                    if isinstance(error, Unreachable):
                        visit.update(found="", until=time.monotonic() + _WARM_UP_RETRY)
                        raise
                    found, lasts = "", _WARM_UP_RETRY
                visit.update(found=found, until=time.monotonic() + lasts)
            return str(visit["found"])

    def cool(self, url: str) -> None:
        """Have the next search repeat the warm-up at `url`."""
        self.process.notes.get(url, {}).pop("until", None)

    def clipped(self, text: str, longest: int) -> str:
        """`text` within the engine's limit, since a refusal would rest the engine for everyone."""
        if len(text) > longest:
            self.call.warn(f"{self.name} takes {longest} characters, so the query was cut there.")
        return text[:longest]

    def at_most(self, most: int) -> int:
        """How many results to ask of an engine that has one page, of `most` results."""
        if self.query.limit > most:
            self.call.warn(f"{self.name} gives at most {most} results.")
        return min(self.query.limit, most)

    def common_wall(self, response: Response) -> Verdict | None:
        """A wall that any site may have, such as Cloudflare's. For an answer without results."""
        from advent_spiders.network.walls import classify  # slow to load

        verdict = classify(response)
        return verdict if verdict.kind in {Kind.BOT_WALL, Kind.CAPTCHA, Kind.RATE_LIMIT} else None

    def unreadable(self, what: str = "neither results nor its no-results notice") -> AdventError:
        return AdventError(Code.LAYOUT_CHANGED, f"{self.name} answered with {what}.")

    # The driver

    def policy(self) -> dict[str, Any]:
        render = {"request": "never", "auto": "auto", "playwright": "always"}
        return {
            "pace": self.pace if self.config.engine_pacing else None,
            "judge": self.judge,
            "render": render[self.query.search_mode],
        }

    async def _from_home(self, query: Query) -> Request:
        await self.warm_up(self.home)
        return self.page(query, 1)

    async def download(self, request: Request) -> Response:
        if self.config.engine_pacing and (allowance := self.allowance()):
            most, hint = allowance
            turns = self.memory.setdefault("turns", deque(maxlen=most))
            wait = max(turns[0] + 61 - time.monotonic(), 0) if len(turns) == most else 0
            if wait and wait > self.call.remaining - 3:
                message = f"{self.name} was not asked: it allows {most} requests a minute."
                raise Congested(Code.RATE_LIMITED, message, hint, retry_after=wait)
            turns.append(time.monotonic() + wait)
            await asyncio.sleep(wait)
        return await super().download(request)

    def follows(self, request: Request) -> bool:
        if not request.meta.get("next_page"):
            return True
        distinct = {page_key(hit.url) for hit in self.hits}
        # Past its end an engine may repeat a page for ever.
        stalled = len(distinct) == self._distinct_before
        if stalled or not self.wants_more():
            return False
        self.pages += 1
        self._distinct_before = len(distinct)
        return True

    def wants_more(self) -> bool:
        distinct = {page_key(hit.url): hit for hit in self.hits}
        enough = sum(map(self.wanted, distinct.values())) >= self.query.limit
        return not enough and self.pages < self.max_pages

    def wanted(self, hit: Hit) -> bool:
        """Whether it may pass the query's filters."""
        window = self.query.window
        if window and hit.date and not window.holds(hit.date):
            return False
        return hit.wrapped or not self.query.rejects(hit.url)

    async def ask(self, query: Query) -> Answer:
        """Run the search. A failure is part of the answer, never raised."""
        self.query, self.searching = query, True
        if unknown := [name for name in query.operators if name not in self.operators]:
            self.call.warn(
                f"{self.name} is not known to obey {' or '.join(unknown)}, so its results may not."
            )
        if query.news and not self.applies_topic():
            self.call.warn(f"{self.name} has no news search, so its results may not be news.")
        failure = None
        try:
            async for hit in self.drive(self.search(query)):
                if is_web_url(hit.url):
                    hit.title = hit.title or host_of(hit.url)
                    self.hits.append(hit)
        except AdventError as error:
            failure = error
        except Exception as error:
            logger.debug("%s could not read its answer", self.name, exc_info=True)
            failure = AdventError(
                Code.LAYOUT_CHANGED,
                f"{self.name} answered in a form that could not be read ({type(error).__name__}).",
            )
        failure = await self._unwrap_all() or failure
        return self.answer(failure)

    def answer(self, failure: AdventError | None) -> Answer:
        """What has been found so far; `failure` is what ended the search early, if anything."""
        hits = [hit for hit in self.hits if not hit.wrapped]
        if failure and hits:
            self.call.warn(f"{self.name} stopped after {len(hits)} results: {failure.message}")
        return Answer(
            self.name,
            hits,
            failure,
            chinese=self.chinese,
            freshness=self.freshness_for(self.query),
            applied_topic=self.applies_topic(),
            retrieved=now(),
            warnings=self.call.warnings,
            hint=self.hint,
        )

    async def _unwrap_all(self) -> AdventError | None:
        """Open the click-through links that can reach the reply; the failure if none opens."""
        wanted = {hit.url: hit for hit in reversed(self.hits) if self.wanted(hit)}
        reach = None if self.query.include or self.query.only_new else self.query.limit
        ranked = [hit for hit in self.hits if wanted.get(hit.url) is hit][:reach]
        wrapped = [hit for hit in ranked if hit.wrapped]
        failures: list[AdventError] = []
        turn = asyncio.Semaphore(_UNWRAPS_AT_ONCE)

        async def open_link(hit: Hit) -> None:
            async with turn:
                # After a block, each further request deepens it.
                if any(failure.code in (Code.BLOCKED, Code.RATE_LIMITED) for failure in failures):
                    return
                try:
                    if is_web_url(url := await self.unwrap(hit)):
                        hit.url, hit.wrapped = url, False
                except AdventError as error:
                    failures.append(error)

        await asyncio.gather(*map(open_link, wrapped))
        if not (lost := sum(hit.wrapped for hit in wrapped)):
            return None
        if any(not hit.wrapped for hit in self.hits):
            self.call.warn(f"{self.name}: {lost} results were left out; their links did not open.")
            return None
        nowhere = AdventError(Code.LAYOUT_CHANGED, f"{self.name}'s links led to no address.")
        return failures[0] if failures else nowhere

    async def start(self) -> AsyncIterator[Any]:
        """`scrapy crawl NAME -a q=…`: this engine alone, through the same pipelines."""
        from advent_spiders.searching.spider import SearchSpider

        searcher = SearchSpider.for_call(self.crawler, self.call)
        searcher.arguments = self.arguments | {"engines": [self.name]}
        async for item in searcher.start():
            yield item
