"""Fits a search into its reply budget: shorter descriptions first, fewer results last."""

from __future__ import annotations

from dataclasses import replace
from operator import attrgetter

from advent_spiders.calls.replies import SearchResult, json_size
from advent_spiders.items import Search
from advent_spiders.reading.markdown.fences import closed
from pipelines.base import SearchPipeline
from pipelines.clean import shorten


class Budget(SearchPipeline):
    async def run(self, item: Search) -> None:
        if item.call.budget and isinstance(item.reply, SearchResult):
            fit(item.reply, item.call.budget)


def fit(reply: SearchResult, budget: int) -> None:
    def fits() -> bool:
        return json_size(reply.as_dict()) <= budget

    if _surely_fits(reply, budget) or fits():
        return
    reply.truncated = True
    reply.hint = "Shortened to fit the reply. Ask for fewer queries or results to get more of each."
    # Passages are what `read` was asked for, so each result's best outlasts the descriptions.
    for length, passages in ((400, 3), (240, 3), (160, 2), (100, 2), (60, 1), (0, 1)):
        for result in reply.results:
            result.description = shorten(result.description, length)
            result.summary = shorten(result.summary, max(8 * length, 300))
            del result.passages[passages:]
        if fits():
            return
    for failure in reply.partial_failures:
        failure.message, failure.hint, failure.tried = shorten(failure.message, 60), "", []
    found = len(reply.results)
    for result in reversed(reply.results):
        if fits():
            return
        result.passages = []
    while not fits() and reply.results:
        # A manual's passages are the answer, so the last page is cut before it is given up.
        if len(reply.results) == 1 and len((last := reply.results[0]).content) > 200:
            last.content = closed(shorten(last.content, len(last.content) * 3 // 4))
            last.content_status = "truncated"
            continue
        reply.results.pop()
        reply.total_results = len(reply.results)
        if reply.next_offset:
            reply.next_offset = (reply.offset or 0) + len(reply.results)
        reply.hint = (
            f"{found - len(reply.results)} of {found} results were dropped to fit the reply. Send "
            "this query alone, or raise ADVENT_REPLY_BYTES."
        )


def _surely_fits(reply: SearchResult, budget: int) -> bool:
    """Spares most searches from being written out twice."""
    more = attrgetter("refid", "read_error", "summary", "authors", "venue", "content", "image_url")
    if any(any(more(result)) for result in reply.results):
        return False
    # A character takes at most four bytes, and the other fields are short.
    results = sum(
        4 * len(r.title + r.description + r.url + r.source + r.doi + r.open_url)
        + 20 * len(r.engines)
        + 250
        for r in reply.results
    )
    return results + json_size(replace(reply, results=[]).as_dict()) <= budget
