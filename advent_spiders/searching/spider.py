"""The `engine` spider: asks the chosen engines side by side and gathers one item a query."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from advent_spiders.arguments import one_or_many, read_arguments
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Failure, Reply
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.core.spider import AdventSpider
from advent_spiders.engine_spider import EngineSpider
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Answer, Search
from advent_spiders.query import Query
from advent_spiders.searching.asking import Asker, wanted_pages
from advent_spiders.searching.by_meaning import judge_fully
from advent_spiders.searching.choice import Choice, Engine, choose
from advent_spiders.searching.engram import Engram
from advent_spiders.searching.judging import Judged, Standing, judge

GRACE_SECONDS = 1.5
"""How long the other engines get once one has given good results."""
PATIENCE_SECONDS = 6.0
"""How long to wait with nothing good before the fall-over starts."""
SECOND_OPINION_SECONDS = 8.0
DEEPEST = 100
"""Most APIs refuse to give more results than this."""
_WAVE = 3


class SearchSpider(AdventSpider):
    """Searches several engines and ranks their results, as the `web` tool does."""

    name = "engine"

    async def start(self) -> AsyncIterator[Any]:
        try:
            arguments = read_arguments(SearchArguments, self.arguments, self.call.warn)
            items = one_or_many(arguments, "query", "queries")
        except AdventError as error:
            yield self.for_feed(Failure(error=error))
            return
        for outcome in await asyncio.gather(*(self._gather(item, arguments) for item in items)):
            yield self.for_feed(outcome)
        await self.items_exported()

    async def search(self, item: Any, arguments: SearchArguments, shared_by: int = 1) -> Reply:
        """The reply for one item of `queries`, which has `shared_by` items in all."""
        outcome = await self._gather(item, arguments, shared_by)
        return outcome if isinstance(outcome, Failure) else await self.pipe(outcome)

    async def _gather(
        self, item: Any, arguments: SearchArguments, shared_by: int = 1
    ) -> Search | Failure:
        call = self.call.part(shared_by=shared_by)
        call.warnings += self.call.warnings
        try:
            query = Query.of(item, arguments, call.warn)
            choice = choose(query, self.process)
        except AdventError as error:
            text = item.get("query") if isinstance(item, dict) else item
            return Failure(error=error, query=str(text or "")[:200])
        search = Search(query, [], call=call)
        async with self.process.part(Engram).alongside(search):
            search.answers = await _Round(self, query, call).run(choice)
        return search


class _Round:
    """The engines at work on one query."""

    def __init__(self, spider: AdventSpider, query: Query, call: Call) -> None:
        self._spider, self._query, self._call = spider, query, call
        self._asker = spider.process.part(Asker)
        self._asked: dict[asyncio.Task[Answer], EngineSpider] = {}

    async def run(self, choice: Choice) -> list[Answer]:
        self._ask(choice.first)
        try:
            if choice.automatic:
                await self._until_good(choice.reserve)
            await self._wait(GRACE_SECONDS if choice.automatic else None, asyncio.ALL_COMPLETED)
            await asyncio.gather(*(t for t, e in self._asked.items() if type(e) in choice.awaited))
            answers = [
                task.result() if task.done() else self._asker.gave_up(spider, GRACE_SECONDS)
                for task, spider in self._asked.items()
            ]
        finally:
            for task in self._asked:
                task.cancel()
        if _offline(answers):
            # No engine is at fault, and the first search after the network returns must work.
            for answer in answers:
                if _offline([answer]) and answer.error and answer.error.code is not Code.RESTING:
                    self._spider.process.health.wake(answer.engine)
        return answers

    async def _until_good(self, reserve: list[Engine]) -> None:
        next_wave = time.monotonic() + PATIENCE_SECONDS
        give_up = math.inf
        while not self._good(judged := judge(self._query, answers := self._answers())):
            if time.monotonic() >= give_up:
                return
            # With doubtful results in hand, a second opinion is worth only so long a wait.
            if give_up == math.inf and self._good(judged, Standing.UNCONFIRMED):
                give_up = time.monotonic() + SECOND_OPINION_SECONDS
            idle = len(answers) == len(self._asked)
            if reserve and (idle or time.monotonic() >= next_wave) and self._call.remaining > 3:
                if self._good(await judge_fully(self._query, answers, self._spider.process)):
                    return
                # With no network, waves would only add up their waits.
                size = len(reserve) if answers and _offline(answers) else _WAVE
                self._ask(reserve[:size])
                reserve, next_wave = reserve[size:], time.monotonic() + PATIENCE_SECONDS
            elif idle:
                return
            until = min(next_wave if reserve else math.inf, give_up)
            wait = None if until == math.inf else max(until - time.monotonic(), 0.1)
            await self._wait(wait, asyncio.FIRST_COMPLETED)

    def _ask(self, engines: list[Engine]) -> None:
        # Reading the results needs time of its own.
        reads = self._query.read or self._query.include_content
        seconds = self._call.remaining * 0.7 if reads else None
        depths = self._depths(engines)
        reach = min(self._query.offset + self._query.limit, DEEPEST)
        for engine in engines:
            query = replace(self._query, limit=depths.get(engine.name, reach), offset=0)
            spider = engine.for_call(self._spider.crawler, self._call.part(seconds))
            self._asked[asyncio.create_task(self._asker.ask(spider, query))] = spider

    async def _wait(self, seconds: float | None, until: str) -> None:
        if pending := [task for task in self._asked if not task.done()]:
            await asyncio.wait(pending, timeout=seconds, return_when=until)

    def _answers(self) -> list[Answer]:
        return [task.result() for task in self._asked if task.done()]

    def _good(self, judged: list[Judged], least: Standing = Standing.PLAUSIBLE) -> bool:
        """Whether an answer passes the filters and, by default, needs no second opinion."""
        return any(
            each.standing <= least and wanted_pages(self._query, each.answer) for each in judged
        )

    def _depths(self, engines: list[Engine]) -> dict[str, int]:
        """For each engine whose cached answer will do, the length that it was asked for."""
        query = self._query
        cached = [self._asker.cached(engine.name, query) for engine in engines if query.offset]
        pages = {page for _, answer in cached if answer for page in wanted_pages(query, answer)}
        if len(pages) < query.offset + query.limit:
            return {}
        return {answer.engine: asked for asked, answer in cached if answer}


def _offline(answers: list[Answer]) -> bool:
    codes = {answer.error.code if answer.error else None for answer in answers}
    return codes <= {Code.NETWORK_UNREACHABLE, Code.RESTING} and codes != {Code.RESTING}
