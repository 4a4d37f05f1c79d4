"""What Advent uses of Scrapy beyond its documented API. Check each when Scrapy's bound moves."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler


def wake(crawler: Crawler) -> None:
    """Have the engine ask its scheduler for a request now."""
    assert crawler.engine._slot
    crawler.engine._slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    assert crawler.engine._slot
    return bool(crawler.engine._slot.closing)


def holds(crawler: Crawler, request: Request) -> bool:
    """Whether it is being downloaded, or its response is with a callback or a pipeline."""
    engine = crawler.engine
    assert engine.scraper.slot
    return request in engine.downloader.active or request in engine.scraper.slot.active


def is_scraping(crawler: Crawler) -> bool:
    slot = crawler.engine.scraper.slot
    return bool(slot and not slot.is_idle())


def pipelines(crawler: Crawler) -> tuple[Any, ...]:
    """Those that are switched on, in their order."""
    return tuple(crawler.engine.scraper.itemproc.middlewares)


async def pipe(crawler: Crawler, item: object) -> None:
    await crawler.engine.scraper.itemproc.process_item_async(item)
