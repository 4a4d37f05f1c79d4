"""Keeps results that are not about the query out of the top, and names their engine."""

from __future__ import annotations

from dataclasses import replace

from advent_spiders import catalog
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Result
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Search
from advent_spiders.searching.asking import Asker
from advent_spiders.searching.by_meaning import judge_fully
from advent_spiders.searching.judging import Judged, Standing
from pipelines.base import SearchPipeline

TOP = 5
"""Doubtful results come only after this many others."""


class Relevance(SearchPipeline):
    async def run(self, item: Search) -> None:
        if item.query.citations:
            return
        every = await judge_fully(item.query, item.answers, self.process)
        judged = {each.answer.engine: each for each in every}

        def standing(result: Result) -> Standing:
            if len(result.ranks) > 1:
                return min(Standing.PLAUSIBLE, *(judged[name].standing for name in result.ranks))
            each = judged[result.engine]
            return _of_one(each, result.ranks[result.engine], alone=len(judged) == 1)

        def order(result: Result) -> tuple[Standing, float, bool]:
            if (found := standing(result)) is not Standing.UNCONFIRMED:
                return found, 0, False
            # With nothing else to go by, even a trace of the query's words counts.
            score = round(judged[result.engine].match.score, 1)
            return found, -score, catalog.engines()[result.engine].decoys

        ordered = sorted(item.results, key=order)
        sound = [result for result in ordered if standing(result) < Standing.DOUBTFUL]
        # Under onlyNew, the tail would rise to the top once the rest had been seen.
        tail = len(sound) >= TOP and not item.query.only_new
        item.results = [r for r in ordered if standing(r) < Standing.STRAY] if tail else sound
        for each in judged.values():
            self._report(item, each, tail=tail)

    def _report(self, item: Search, each: Judged, *, tail: bool) -> None:
        name = each.answer.engine
        if each.standing is Standing.UNCONFIRMED:
            item.call.warn(
                f"{name}'s results share few words with the query, and no other engine confirms "
                "them. They may be translations or synonyms, or decoys."
            )
        if each.standing < Standing.DOUBTFUL:
            return
        stray = each.standing is Standing.STRAY
        what = "are not about the query" if stray else "miss words that another engine's have"
        fate = "come last" if tail and not stray else "were left out"
        error = AdventError(Code.UNRELATED, f"{name}'s results {what}, so they {fate}.")
        if stray:
            spider = catalog.engines()[name].for_call(self.crawler, Call())
            self.process.part(Asker).strayed(spider, item.query, error)
        # A new object, since the answer may sit in the result cache.
        failed = replace(each.answer, hits=[], error=error)
        item.answers = [failed if answer is each.answer else answer for answer in item.answers]


def _of_one(each: Judged, rank: int, *, alone: bool) -> Standing:
    """A result mostly stands as its engine does, but its own words may say otherwise."""
    if alone or rank > len(each.match.counts):
        return each.standing
    held = each.match.counts[rank - 1]
    if held == len(each.match.terms) > 1:
        return min(each.standing, Standing.PLAUSIBLE)
    unworded = not held and each.has_the_words and not each.by_whole_text
    return max(each.standing, Standing.PLAUSIBLE) if unworded else each.standing
