"""Turns each engine's hits into results with tidy text and no tracking parameters."""

from __future__ import annotations

import re

from advent_spiders.calls.replies import Result
from advent_spiders.invisible import without_invisible
from advent_spiders.items import Hit, Search
from advent_spiders.urls import host_of, strip_tracking
from pipelines.base import SearchPipeline

MAX_TITLE, MAX_DESCRIPTION, MAX_AUTHORS = 300, 1000, 8
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\udfff]")


def shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    cut = text[: max(length - 1, 0)]
    if (space := cut.rfind(" ")) > 0.8 * length:
        cut = cut[:space]
    return f"{cut.rstrip()}…" if cut else ""


def _tidy(text: str, length: int) -> str:
    if not text.isprintable():
        text = _CONTROL.sub(" ", text)
    return shorten(" ".join(without_invisible(text).split()), length)


class Clean(SearchPipeline):
    async def run(self, item: Search) -> None:
        for answer in item.answers:
            for rank, hit in enumerate(answer.hits, 1):
                item.results.append(_result(hit, answer.engine, rank))


def _result(hit: Hit, engine: str, rank: int) -> Result:
    # A new object, since the hit may sit in the result cache.
    facts = dict(vars(hit))
    del facts["wrapped"]
    result = Result(**facts, engine=engine, engines=[engine], ranks={engine: rank})
    result.url = strip_tracking(hit.url)
    result.source = host_of(hit.url).removeprefix("www.")
    result.title = _tidy(hit.title, MAX_TITLE)
    result.description = _tidy(hit.description, MAX_DESCRIPTION)
    if len(hit.authors) > MAX_AUTHORS:
        result.authors = [*hit.authors[: MAX_AUTHORS - 1], "et al."]
    return result
