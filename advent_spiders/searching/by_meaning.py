"""Asks the model about the engines' answers, where their words leave doubt."""

from __future__ import annotations

from contextlib import suppress
from statistics import mean
from typing import TYPE_CHECKING

from advent_spiders import catalog
from advent_spiders.errors import AdventError
from advent_spiders.items import Answer
from advent_spiders.query import Query
from advent_spiders.reading.retrieval.language import may_be_english
from advent_spiders.searching.judging import Judged, Standing, judge

if TYPE_CHECKING:
    from advent_spiders.core.process import Process

_HITS, _NEAREST = 10, 3
# The mean cosine of the nearest hits. Answers to another query seldom reach the first, and honest
# ones seldom fall under the second.
_ABOUT_IT, _NOT_ABOUT_IT, _CLEARLY_NEARER = 0.4, 0.3, 0.1
_FEW_WORDS = 0.2
"""A score under which the words may be there by chance."""


async def judge_fully(query: Query, answers: list[Answer], process: Process) -> list[Judged]:
    """As `judge`, which alone decides without the model, or in another language."""
    every = judge(query, answers)
    doubted = [each for each in every if _in_doubt(each, every)]
    if query.citations or not (doubted and may_be_english(query.words) and process.model.paths):
        return every
    near: dict[Judged, float] = {}
    with suppress(AdventError):
        near = {each: await _nearness(query, each, process) for each in every if _is_english(each)}
    for each in filter(near.__contains__, doubted):
        if near[each] >= _ABOUT_IT:
            each.standing = min(each.standing, Standing.PLAUSIBLE)
        elif near[each] < min(_NOT_ABOUT_IT, max(near.values()) - _CLEARLY_NEARER):
            better = max(near, key=near.__getitem__)
            if better.standing < Standing.DOUBTFUL or (
                better in doubted and near[better] >= _ABOUT_IT
            ):
                each.standing = Standing.STRAY
    return every


def _in_doubt(each: Judged, every: list[Judged]) -> bool:
    others = [other for other in every if other is not each]
    if each.by_whole_text:
        return False
    if each.standing <= Standing.PLAUSIBLE:
        weak = each.match.score < _FEW_WORDS and not any(map(each.shares_pages, others))
        return weak and any(other.standing <= Standing.PLAUSIBLE for other in others)
    if not catalog.engines()[each.answer.engine].decoys:
        return True
    # A decoy for the first word alone is near in meaning too.
    settled = each.standing is Standing.STRAY and any(o.standing is Standing.FITS for o in others)
    return not (settled or each.match.first_word_alone)


def _is_english(each: Judged) -> bool:
    return may_be_english(" ".join(f"{hit.title} {hit.description}" for hit in each.match.hits))


async def _nearness(query: Query, each: Judged, process: Process) -> float:
    from advent_spiders.meaning.encoder import cosines

    answer = each.answer
    if answer.nearness is None:
        texts = [f"{hit.title}. {hit.description}" for hit in answer.hits[:_HITS]]
        found = await process.model.ask(cosines, query.words, texts)
        answer.nearness = mean(sorted(found)[-_NEAREST:])
    return answer.nearness
