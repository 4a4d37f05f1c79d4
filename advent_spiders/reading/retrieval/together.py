"""Chooses among the passages of several pages, within one budget."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from advent_spiders.reading.retrieval.question import Question
from advent_spiders.reading.retrieval.terms import terms

# What a passage's score on its own page counts for, and a term in the page's title.
_OWN, _TITLE = 0.3, 0.4
# Each further passage of a page, and each lower result, is less likely to add the answer.
_FURTHER, _LOWER = 0.8, 0.97
_LEAD, _LEAD_CHARS, _DESCRIPTION = 1.3, 500, 0.7
_REPEATS = 0.85
"""The share of its terms that a better one has."""


@dataclass(eq=False)
class Piece:
    """A page's passage, or an engine's description of the page."""

    text: str
    cost: int
    result: int
    title: str
    place: int = 0
    """Among the passages of its page."""
    start: int | None = None
    """None for a description."""
    score: float = 0


def best_of(pieces: Sequence[Piece], query: str, budget: int) -> list[tuple[int, float]]:
    """The index and the new score of each that is chosen, best first."""
    question = Question(query)
    tallies = [question.tally(piece.text).counts for piece in pieces]
    spread = Counter(term for counts in tallies for term in counts)

    def score(piece: Piece, counts: dict[str, float]) -> float:
        held = dict.fromkeys(question.tally(piece.title).counts, _TITLE) | counts
        worth = sum(
            question.weights[term] * min(count, 1) * math.log(1 + len(pieces) / (spread[term] or 1))
            for term, count in held.items()
        )
        kind = _DESCRIPTION if piece.start is None else _LEAD if piece.start < _LEAD_CHARS else 1
        return (worth + _OWN * piece.score) * kind * _FURTHER**piece.place * _LOWER**piece.result

    scores = list(map(score, pieces, tallies))
    chosen: dict[int, set[str]] = {}
    for index in sorted(range(len(pieces)), key=lambda index: -scores[index]):
        piece, own = pieces[index], set(terms(pieces[index].text))
        if chosen and piece.cost > budget:
            continue
        described = [other for other in chosen if pieces[other].start is None]
        # A passage can be cited, so it takes the place of a description that says the same.
        rivals = chosen.keys() - (described if piece.start is not None else ())
        if any(_repeats(own, chosen[other]) for other in rivals):
            continue
        for other in described:
            if _repeats(chosen[other], own):
                del chosen[other]
                budget += pieces[other].cost
        chosen[index], budget = own, budget - piece.cost
    return [(index, scores[index]) for index in chosen]


def _repeats(own: set[str], other: set[str]) -> bool:
    """One that differs in a figure is no repeat: it may be the newer, or the right one."""
    new = own - other
    return len(new) <= (1 - _REPEATS) * len(own) and not any(term[0].isdigit() for term in new)
