"""Puts a search's pages and passages in order, by words and meaning together."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice

from advent_spiders.stores.library.index import BITS, IndexedPassage
from advent_spiders.stores.library.scores import Scored
from advent_spiders.stores.library.vectors import Nearness

# What counts for a page beside the square of its words, which outweighs all where they match well:
# the cosines of its best passage and of all of it, and its length.
_BEST, _WHOLE, _LENGTH = 190.0, 130.0, 4.0
_PASSAGE, _FEW_WORDS = 24.0, 3.0
"""What a passage's cosine counts for beside its words. It falls once the page has more than few."""
_NEAREST_PAGES, _OF_ONE_PAGE = 20, 4
_UNRELATED, _ANSWERS = 0.3, 0.45
"""Cosines: under the first a passage is not shown, and over the second it matches well."""
_MOST_WORDS, _LOWEST = 0.7, 2
"""The best page by words, if it has this share of them, stands no lower than third."""


@dataclass(eq=False)
class Candidate:
    passages: list[Scored]
    words: float
    """Its points, in units of the rarest word's worth, which grows with the library."""
    held: float
    """Its share of the question's words."""
    near: Nearness | None

    @property
    def page(self) -> int:
        return self.passages[0].page

    @property
    def score(self) -> float:
        return self.words**2 + (_meaning(self.near) if self.near else 0)

    @property
    def answers(self) -> bool:
        return self.held >= _MOST_WORDS or bool(self.near and self.near.best >= _ANSWERS)

    def best(self, unit: float) -> list[tuple[float, IndexedPassage]]:
        percents = self.near.percents if self.near else b""
        scored, weight = [], unit * _PASSAGE / max(self.words / _FEW_WORDS, 1) ** 2
        for each in self.passages:
            cosine = percents[each.place] / 100 if each.place < len(percents) else 0
            if each.points or cosine >= _UNRELATED:
                scored.append((each.points + weight * cosine, each.passage))
        return sorted(scored, key=lambda pair: -pair[0])


def _meaning(near: Nearness) -> float:
    return _BEST * near.best + _WHOLE * near.whole + _LENGTH * math.log(len(near.percents))


def candidates(
    near: Mapping[int, Nearness], limit: int, allowed: Callable[[int], bool]
) -> set[int]:
    """The rowids of the nearest passages of the nearest pages."""
    related = [page for page, its in near.items() if its.best >= _UNRELATED]
    nearest = sorted(related, key=lambda page: -_meaning(near[page]))
    return {
        page << BITS | place
        for page in islice(filter(allowed, nearest), max(limit, _NEAREST_PAGES))
        for place, _ in nlargest(_OF_ONE_PAGE, enumerate(near[page].percents), key=lambda p: p[1])
    }


def order(pages: list[Candidate], *, one_word: bool) -> list[Candidate]:
    """Contents pages come last. A page without vectors keeps the place that its words give it.

    So does one that has the word, where only one is asked for: that may be a name.
    """

    def moves(each: Candidate) -> bool:
        return bool(each.near) and not (one_word and each.words)

    matching = [each for each in pages if each.best(1)]
    by_words = sorted(
        matching, key=lambda each: (each.passages[0].passage.contents, -each.words, -each.page)
    )
    moving = iter(sorted(filter(moves, by_words), key=lambda each: -each.score))
    merged = [next(moving) if moves(each) else each for each in by_words]
    if by_words and by_words[0].held >= _MOST_WORDS and by_words[0] in merged[_LOWEST:]:
        # The model may not know the one word that matters.
        merged.remove(by_words[0])
        merged.insert(_LOWEST, by_words[0])
    prose = [each for each in merged if not each.passages[0].passage.contents]
    if any(each.near for each in prose) and not all(each.near for each in prose):
        # Or pages with a stray word would bury one that has the meaning.
        merged[: len(prose)] = sorted(prose, key=lambda each: not each.answers)
    return merged
