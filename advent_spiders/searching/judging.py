"""Judges the engines' answers to one query together: by its words, and by one another."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from advent_spiders import catalog
from advent_spiders.items import Answer
from advent_spiders.query import Query
from advent_spiders.services.relevance import Fit, Match
from advent_spiders.urls import page_key

_LEADING = 0.5
"""The share of a fitting answer's hits that hold a term which any honest answer would."""
_TRACE = 0.35
"""Of that share: this much may be there by chance."""
_FAR_BEHIND = 0.65
"""Of the best answer's score."""
_SOME = 0.15
"""A score that is more than chance."""
_SAME_SUBJECT = 0.35
"""The cosine of two answers' recurring words."""


class Standing(IntEnum):
    """In the order of the reply."""

    FITS = 0
    PLAUSIBLE = 1
    """It has less of the query's words than another answer, but something speaks for it."""
    UNCONFIRMED = 2
    """It misses the query's words, and no answer does better."""
    DOUBTFUL = 3
    """It misses the words that another answer has, as a translation or a synonym might."""
    STRAY = 4


@dataclass(eq=False)
class Judged:
    answer: Answer
    match: Match
    standing: Standing = Standing.FITS

    @cached_property
    def pages(self) -> set[str]:
        return {page_key(hit.url) for hit in self.answer.hits}

    @property
    def by_whole_text(self) -> bool:
        """Pages from the library or a manual were matched by more than their descriptions."""
        return bool(self.answer.hits[0].refid or self.answer.hits[0].content)

    @cached_property
    def has_the_words(self) -> bool:
        if self.by_whole_text:
            return True
        return self.match.fit is Fit.RELATED and not self.match.partial

    def shares_pages(self, other: Judged) -> bool:
        shared = len(self.pages & other.pages)
        return shared > 1 or 3 * shared >= min(len(self.pages), len(other.pages))

    def shares_subject(self, other: Judged) -> bool:
        return _cosine(self.match.subjects, other.match.subjects) >= _SAME_SUBJECT

    def lacks_a_term_of(self, other: Judged) -> bool:
        pairs = zip(self.match.shares, other.match.shares, strict=True)
        return any(theirs >= _LEADING and own <= _TRACE * theirs for own, theirs in pairs)


def judge(query: Query, answers: list[Answer]) -> list[Judged]:
    """Each answer that has results, with its standing."""
    every = [Judged(answer, Match(query, answer.hits)) for answer in answers if answer.hits]
    if query.citations:  # they are chosen by the paper, whatever their words
        return every
    worded = [each for each in every if each.has_the_words]
    best = max(worded, key=lambda each: each.match.score, default=None)
    either = bool(best and best.match.either)
    fitting = [
        each
        for each in worded
        if either or each.by_whole_text or not (best and each.lacks_a_term_of(best))
    ]
    rest = [each for each in every if each not in fitting]
    # Honest results for a synonym or in another language are what other engines find too.
    agreed = [a for a in rest if any(a.shares_pages(b) for b in fitting or every if b is not a)]
    trusted = fitting + agreed
    for each in rest:
        if each not in agreed:
            others = [other for other in every if other is not each]
            each.standing = _standing(query, each, others, trusted, best)
    # Where none fits, an answer that is about one of the words beats one with next to none.
    left = [each for each in rest if each.standing < Standing.STRAY]
    if not trusted and (lead := max(left, key=lambda each: each.match.score, default=None)):
        for each in rest:
            own, most = each.match.score, lead.match.score
            if (each.lacks_a_term_of(lead) and own < _FAR_BEHIND * most) or (
                not own and most >= _SOME
            ):
                decoy = catalog.engines()[each.answer.engine].decoys
                each.standing = max(each.standing, Standing.STRAY if decoy else Standing.DOUBTFUL)
    return every


def _standing(
    query: Query, each: Judged, others: list[Judged], trusted: list[Judged], best: Judged | None
) -> Standing:
    engine, match = catalog.engines()[each.answer.engine], each.match
    unrelated = match.fit is Fit.UNRELATED
    if any(map(each.shares_pages, others)):
        return Standing.PLAUSIBLE
    if not trusted:
        if not unrelated and any(map(each.shares_subject, others)):
            return Standing.PLAUSIBLE
        # An engine that is not known for decoys may have matched by meaning.
        return Standing.STRAY if unrelated and engine.decoys else Standing.UNCONFIRMED
    close = best and match.score > _FAR_BEHIND * best.match.score
    close = close and best and (each.has_the_words or not each.lacks_a_term_of(best))
    wanted_language = query.asked_language and match.in_another_language and not unrelated
    if close or wanted_language or any(map(each.shares_subject, trusted)):
        return Standing.PLAUSIBLE
    if unrelated or (engine.decoys and match.fit is Fit.DOUBTFUL):
        return Standing.STRAY
    return Standing.DOUBTFUL


def _cosine(one: Counter[str], other: Counter[str]) -> float:
    product = sum(count * other[term] for term, count in one.items())
    return product and product / (math.hypot(*one.values()) * math.hypot(*other.values()))
