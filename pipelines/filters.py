"""Applies the domain and freshness filters, whatever the engines said they would do."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from advent_spiders.calls.replies import Result
from advent_spiders.items import Search, Support
from pipelines.base import SearchPipeline


class Filter(SearchPipeline):
    async def run(self, item: Search) -> None:
        query, window = item.query, item.query.window
        if not (query.include or query.exclude or window):
            return

        def stale(result: Result) -> bool:
            return bool(window and not window.holds(result.date))

        # An engine that returned old results did not apply the window, whatever it declares.
        ignored = {result.engine for result in item.results if stale(result)}
        item.answers = [
            replace(answer, freshness=Support.BEST_EFFORT)
            if answer.engine in ignored and answer.freshness is Support.APPLIED
            else answer
            for answer in item.answers
        ]
        reasons = [query.rejects(r.url) or ("freshness" if stale(r) else "") for r in item.results]
        item.removed = dict(Counter(filter(None, reasons)))
        item.results = [r for r, reason in zip(item.results, reasons, strict=True) if not reason]
