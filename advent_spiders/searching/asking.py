"""Asking one engine, with the result cache, its health and its family's limit."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from scrapy.utils.datatypes import LocalCache

from advent_spiders.core.process import Process
from advent_spiders.engine_spider import EngineSpider
from advent_spiders.errors import AdventError, Code, Congested
from advent_spiders.items import Answer
from advent_spiders.query import Query
from advent_spiders.searching.choice import unsuited, unusable
from advent_spiders.urls import page_key

_CACHED_ANSWERS = 256
_LATE_BEFORE_REST = 3
_ABOUT_PAGES = AdventError(Code.NOT_FOUND, "").hint


class Asker:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._cache = LocalCache[tuple[str, Query], tuple[float, int, Answer]](_CACHED_ANSWERS)
        """When each answer came, and how many results were asked for."""
        self._families: dict[str, asyncio.Semaphore] = {}

    async def ask(self, spider: EngineSpider, query: Query, *, wake: bool = False) -> Answer:
        """The engine's answer. `wake` asks it even if it is resting."""
        name, process = spider.name, self._process
        spider.query = query
        if problem := unusable(type(spider), process) or unsuited(type(spider), query, process):
            return Answer(name, error=problem)
        key = (name, as_engines_see_it(query))
        asked, answer = self.cached(name, query)
        if answer and query.limit <= max(asked, len(wanted_pages(query, answer))):
            return replace(answer, cached=True)
        try:
            async with self._family_turn(spider):
                # Checked in turn: the search ahead of this one may have just been blocked.
                if not wake and (resting := self._resting(spider)):
                    return Answer(name, error=resting)
                started = time.monotonic()
                seconds = spider.seconds or process.config.engine_timeout
                spider.call.deadline = min(spider.call.deadline, started + seconds)
                answer = await spider.ask(query)
        except Congested as error:
            return Answer(name, error=error)

        if answer.error:
            if answer.error.hint == _ABOUT_PAGES:
                answer.error.hint = "The engine's address may have changed. Use another engine."
            self._failed(spider, answer.error)
        else:
            process.health.succeeded(name, time.monotonic() - started)
            if spider.cacheable:
                self._cache.pop(key, None)  # so that it goes last
                self._cache[key] = (time.monotonic(), query.limit, answer)
        return answer

    def cached(self, engine: str, query: Query) -> tuple[int, Answer | None]:
        """How many results were last asked for, and the answer, if that may be reused."""
        key = (engine, as_engines_see_it(query))
        stored, asked, answer = self._cache.get(key, (-math.inf, 0, None))
        fresh = time.monotonic() - stored < self._process.config.cache_seconds
        return (asked, answer) if fresh and query.use_cache else (0, None)

    def strayed(self, spider: EngineSpider, query: Query, error: AdventError) -> None:
        """Take back an answer that turned out not to be about its query."""
        self._cache.pop((spider.name, as_engines_see_it(query)), None)
        spider.distrusted()
        if spider.decoys:
            self._failed(spider, error)

    def gave_up(self, spider: EngineSpider, grace: float) -> Answer:
        """The answer of an engine that was still at work when the grace ran out."""
        error = spider.trips[-1].obstacle if spider.trips else None
        record = self._process.health.records[spider.name]
        # Waiting for its turn under our own pacing is not the engine's lateness.
        sent = spider.trips[-1].sent if spider.trips else None
        slow = sent is not None and time.monotonic() - sent > grace / 2
        record.late += slow and not spider.hits
        doing = "had not answered" if slow else "was still waiting for its turn"
        late = AdventError(
            Code.TIMEOUT,
            f"{spider.name} {doing} shortly after another engine answered, so it was left out.",
            "To wait for it, name it in `engines`.",
        )
        # An engine that is always late would cost every search the whole grace.
        if error or (slow and record.late >= _LATE_BEFORE_REST):
            self._failed(spider, error or late)
            record.only_late = not error
        return spider.answer(error or late)

    def _failed(self, spider: EngineSpider, error: AdventError) -> None:
        if not isinstance(error, Congested):
            self._process.health.failed(spider.name, error, self.cookie_stamp(type(spider)))

    def cookie_stamp(self, engine: type[EngineSpider]) -> str:
        return self._process.cookies.stamp(engine.domain) if engine.domain else ""

    def _resting(self, spider: EngineSpider) -> AdventError | None:
        health = self._process.health
        if not (cause := health.records[spider.name].error):
            return None
        if health.records[spider.name].only_late and spider.query.engines:
            return None  # whoever names it is willing to wait
        if not (seconds := health.resting_seconds(spider.name, self.cookie_stamp(type(spider)))):
            return None
        return AdventError(
            Code.RESTING,
            f"{spider.name} was not asked: it rests for another {math.ceil(seconds)} s after "
            f"failing ({cause.code}: {cause.message})",
            "" if cause.code is Code.UNRELATED else cause.hint,
            retry_after=math.ceil(seconds),
        )

    @asynccontextmanager
    async def _family_turn(self, spider: EngineSpider) -> AsyncIterator[None]:
        pace = spider.pace
        if not pace or not self._process.config.engine_pacing:
            yield
            return
        turn = self._families.setdefault(pace.family, asyncio.Semaphore(pace.searches))
        try:
            async with asyncio.timeout(spider.call.remaining - 2):
                await turn.acquire()
        except TimeoutError:
            raise Congested(
                Code.RATE_LIMITED,
                f"{spider.name} was not asked: too many searches were waiting for their turn.",
                "Send fewer queries at once, or use another engine.",
            ) from None
        try:
            yield
        finally:
            turn.release()


def wanted_pages(query: Query, answer: Answer) -> set[str]:
    """The answer's pages that pass the query's filters."""
    window = query.window
    return {
        hit.image_url or page_key(hit.url)
        for hit in answer.hits
        if not query.rejects(hit.url) and (not window or window.holds(hit.date))
    }


def as_engines_see_it(query: Query) -> Query:
    """`query` without its length, and without the options that only the pipelines act on."""
    return Query(
        query.text,
        search_mode=query.search_mode,
        window=query.window,
        topic=query.topic,
        asked_language=query.asked_language,
        include=query.include,
        exclude=query.exclude,
    )
