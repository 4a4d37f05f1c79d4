"""The worker's side: makes the visits of any crawl, until it is stopped."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import saq
from scrapy.crawler import Crawler

from advent_spiders.core.process import Process
from advent_spiders.crawling import visiting
from advent_spiders.crawling.cluster import wire
from advent_spiders.crawling.cluster.queue import DEAD_SECONDS, SharedThrottle, Visits
from advent_spiders.crawling.politeness import Politeness

_CRAWLS_REMEMBERED = 32


async def work(crawler: Crawler, url: str, places: int, ready: Callable[[str], object]) -> None:
    """Raises if Redis cannot be used at the start; later it waits for Redis to come back."""
    process = Process.of(crawler)
    queue, mask = Visits(url, process), process.secrets.mask

    @lru_cache(_CRAWLS_REMEMBERED)
    def politeness(_crawl: str, start: str, gap: float) -> Politeness:
        """One for each crawl, so that each reads robots.txt afresh."""
        return Politeness(crawler, start, False, SharedThrottle(queue, gap))

    async def visit(
        context: Any, /, *, crawl: str, start: str, gap: float, visit: Any
    ) -> dict[str, Any]:
        its = politeness(crawl, start, gap)
        making = asyncio.create_task(visiting.make(crawler, wire.load_visit(visit), its))
        try:
            while not (await asyncio.wait([making], timeout=DEAD_SECONDS / 4))[0]:
                await context["job"].update()
        finally:
            making.cancel()
        outcome = making.result()
        outcome.error = outcome.error and outcome.error.masked(mask)
        outcome.warnings = list(map(mask, outcome.warnings))
        return wire.dump_outcome(outcome)

    worker = saq.Worker(
        queue,
        [("visit", visit)],
        concurrency=places,
        dequeue_timeout=5,
        metadata={"places": places},
    )
    worker.timers["worker_info"] = 2
    worker.SIGNALS = []  # the command handles them, on the main thread
    try:
        with queue.explained():
            await worker.worker_info(3)
        ready(queue.address)
        await worker.start()
    finally:
        await queue.disconnect()
