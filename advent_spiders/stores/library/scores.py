"""Scores a search's candidate passages, and their pages, by words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from advent_spiders.stores.library.index import BITS, IndexedPassage
from advent_spiders.stores.library.tokens import Sought, is_character, tokens

_K1, _B, _USUAL_CHARS = 1.2, 0.5, 400
# What a word counts for elsewhere, beside 1 in the passage itself.
_ABOUT, _HEADING = 1.0, 2.0
# What a passage gains, as shares of the worth of the words concerned.
_PAIR, _NEAR, _LEAD, _NAME, _IN_PASSAGE, _IN_SECTION = 0.5, 0.3, 0.6, 2.0, 0.5, 1.0
_NEAR_CHARS, _CITED, _CITING = 80, 0.45, 10
# What a page gains beside its best passage.
_SECOND, _TITLE, _IN_PAGE = 0.1, 1.0, 1.0


@dataclass
class Scored:
    page: int
    place: int
    passage: IndexedPassage
    points: float
    held: dict[str, float]
    """The worth of each of the question's tokens that it has."""


class Scorer:
    def __init__(self, question: Sought, rarity: Mapping[str, float]) -> None:
        worth = self._worth = {token: w * rarity[token] for token, w in question.weights.items()}
        self._names = {name: w * w * rarity[name] for name, w in question.names.items()}
        self._sought = [
            (f" {word}{'' if is_character(word) else ' '}", token)
            for token in worth
            for word in dict.fromkeys((token, question.spaced.get(token, token)))
        ]
        self._pairs = {
            f" {pair} ": _PAIR * min(worth.get(token, 1) for token in pair.split())
            for pair in question.pairs
        }
        self._pairs |= {f" {phrase} ": 3 * sum(worth.values()) for phrase in question.phrases}

    def by_page(self, every: list[Scored]) -> dict[int, list[Scored]]:
        """Adds what passages gain from one another. Best first."""
        sections = defaultdict(list)
        for scored in every:
            sections[scored.page, scored.passage.section].append(scored)
        for section in sections.values():
            together = _IN_SECTION * _held(section)
            for scored in section:
                scored.points += together
        citing = sorted(every, key=_best_first)[:_CITING]
        for scored, gain in [(scored, _cited(scored.passage, citing)) for scored in every]:
            scored.points += _CITED * gain
        pages = defaultdict(list)
        for scored in sorted(every, key=_best_first):
            pages[scored.page].append(scored)
        return pages

    def of_page(self, passages: list[Scored], title: str) -> float:
        first, *others = passages
        points = first.points + _SECOND * (others[0].points if others else 0)
        points += _IN_PAGE * _held(passages[:4])
        return points + _TITLE * self._is_about(f" {tokens(title[:200])} ")

    def share_held(self, passages: list[Scored]) -> float:
        """How much of the question a page's best passages have between them."""
        return _held(passages[:4]) / sum(self._worth.values())

    def score(self, rowid: int, passage: IndexedPassage) -> Scored:
        about, heading, body, _, lead = (f" {field} " for field in passage[:5])
        norm = 1 - _B + _B * max(len(body), _USUAL_CHARS / 3) / _USUAL_CHARS
        counts: dict[str, float] = {}
        held: dict[str, float] = {}
        places = []
        for word, token in self._sought:
            count, place = _ABOUT * (word in about) + _HEADING * (word in heading), -1
            worth = self._worth[token]
            while (place := body.find(word, place + 1)) >= 0:
                count += 1 / norm
                places.append((place, token, worth))
            if count:
                counts[token] = counts.get(token, 0) + count
                held[token] = worth
        points = sum(self._worth[t] * n * (_K1 + 1) / (n + _K1) for t, n in counts.items())
        points += sum(gain for pair, gain in self._pairs.items() if pair in body or pair in heading)
        points += _IN_PASSAGE * sum(held.values()) + _NEAR * _densest(places)
        points += _LEAD * self._is_about(lead) if passage.lead else 0
        points += _NAME * max((self._names.get(n, 0) for n in passage.names.split()), default=0)
        return Scored(*divmod(rowid, 1 << BITS), passage, points, held)

    def _is_about(self, line: str) -> float:
        """The worth of the question's words in a short line, by how much of it they are."""
        found = [self._worth[token] for word, token in self._sought if word in line]
        return sum(found) * min(len(found) / max(line.count(" ") - 1, 1), 1)


def _best_first(scored: Scored) -> float:
    return -scored.points


def _held(passages: list[Scored]) -> float:
    """The worth of the question's words that they have between them."""
    return sum({token: worth for each in passages for token, worth in each.held.items()}.values())


def _densest(places: list[tuple[int, str, float]]) -> float:
    """The most that different words are worth within a few of one another, less the best one."""
    best = 0.0
    latest: dict[str, tuple[int, float]] = {}
    for place, token, worth in sorted(places):
        latest[token] = place, worth
        near = [value for seen, value in latest.values() if place - seen <= _NEAR_CHARS]
        best = max(best, sum(near) - max(near))
    return best


def _cited(entry: IndexedPassage, best: list[Scored]) -> float:
    """An answer often only names the entry that has the details, which then shares its score."""
    name = entry.names.partition(" ")[0].removeprefix("=")
    if not name or name.isalnum():
        return 0
    others = (each for each in best if each.passage.section != entry.section)
    return next((each.points for each in others if f" {name} " in f"{each.passage.body} "), 0)
