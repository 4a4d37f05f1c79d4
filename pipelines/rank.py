"""Orders results by weighted reciprocal rank fusion, and cuts out those that were asked for."""

from __future__ import annotations

import time
from typing import Any

from scrapy.utils.datatypes import LocalCache

from advent_spiders.calls.replies import Result
from advent_spiders.items import Search
from advent_spiders.searching.asking import as_engines_see_it
from advent_spiders.urls import page_key
from pipelines.base import SearchPipeline

K = 60
AGREEMENT_BONUS = 0.25
HOME_WEIGHT = 1.3
"""For Chinese engines on a Chinese query, and for the others on any other."""
_ORDERS, _ORDER_SECONDS = 256, 3600


class Rank(SearchPipeline):
    async def run(self, item: Search) -> None:
        chinese = item.query.chinese
        weights = {a.engine: HOME_WEIGHT if a.chinese == chinese else 1 for a in item.answers}

        def score(result: Result) -> float:
            fused = sum(weights[engine] / (K + rank) for engine, rank in result.ranks.items())
            return fused + AGREEMENT_BONUS * (len(result.ranks) - 1)

        item.results.sort(key=score, reverse=True)
        if item.query.citations:
            item.results.sort(key=lambda result: result.citations or 0, reverse=True)
        for result in item.results:
            result.engines = [engine for engine in weights if engine in result.ranks]


def _key(result: Result) -> str:
    return result.image_url or page_key(result.url)


class Cut(SearchPipeline):
    async def run(self, item: Search) -> None:
        query, results = item.query, item.results
        # For each recent search: when it ran, and the place of each page that it reached.
        orders: dict[Any, Any] = self.process.notes.setdefault("orders", LocalCache(_ORDERS))
        key = (as_engines_see_it(query), query.engines)
        when, places = orders.pop(key, (0.0, {}))
        if query.offset and time.monotonic() - when < _ORDER_SECONDS:
            # Deeper answers may rank differently, but what was skipped must be what was given.
            results.sort(key=lambda r: min(places.get(_key(r), query.offset), query.offset))
        end = query.offset + query.limit
        reached = {_key(result): place for place, result in enumerate(results[:end])}
        orders[key] = (time.monotonic(), reached)
        kept, rest = results[query.offset : end], results[end:]
        # A model's summary answers the whole query, and must not go with the result that bore it.
        if kept and not query.offset and not any(result.summary for result in kept):
            kept[0].summary = next((result.summary for result in rest if result.summary), "")
        item.results = kept
