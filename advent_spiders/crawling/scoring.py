"""How likely a link is to lead to what a query asks for."""

from __future__ import annotations

from urllib.parse import unquote, urlsplit

from advent_spiders.reading.retrieval.question import Question
from advent_spiders.reading.retrieval.terms import terms

_SAMPLE_CHARS, _PER_HOP, _INHERITED = 20_000, 0.02, 0.25


class Scorer:
    def __init__(self, query: str) -> None:
        self._weights = {term: w for term, w in Question(query).weights.items() if " " not in term}
        self._total = sum(self._weights.values()) or 1

    def of_page(self, title: str, text: str) -> float:
        return (self._share(title) + self._share(text[:_SAMPLE_CHARS])) / 2

    def of_link(self, url: str, label: str, depth: int, found_on: float) -> float:
        """`found_on` is the score of the page that holds the link, which breaks ties."""
        parts = urlsplit(url)
        own = self._share(f"{label} {unquote(parts.path)} {unquote(parts.query)}")
        return own + _INHERITED * found_on - _PER_HOP * depth

    def _share(self, text: str) -> float:
        found = set(terms(text))
        held = (
            weight
            for term, weight in self._weights.items()
            if term in found or (not term.isascii() and term in text)
        )
        return sum(held) / self._total
