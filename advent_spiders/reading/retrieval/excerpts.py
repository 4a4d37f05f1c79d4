"""The part of a passage that is worth showing for a query."""

from __future__ import annotations

from advent_spiders.reading.retrieval.bm25 import Ranking
from advent_spiders.reading.retrieval.question import Question


def excerpt(text: str, query: Question, most: int) -> tuple[int, int, list[str]]:
    """The best run of sentences within `most` characters, and the query's words that it holds."""
    ranking = Ranking(text, query)
    spans, scores = ranking.spans, ranking.scores
    if not spans:
        return 0, len(text), []
    first = last = max(
        range(len(spans)), key=lambda index: (text[spans[index][0]] != "#", scores[index])
    )
    while True:
        free = [
            index
            for index in (last + 1, first - 1)
            if 0 <= index < len(spans)
            and spans[max(index, last)][1] - spans[min(index, first)][0] <= most
        ]
        if not free:
            break
        index = max(free, key=scores.__getitem__)
        first, last = min(first, index), max(last, index)
    start, end = spans[first][0], spans[last][1]
    terms = [term for tally in ranking.tallies[first : last + 1] for term in tally.terms]
    if end - start > most:  # one long sentence or row: keep the part with its first match
        found = (text[start:end].lower().find(term) for term in terms)
        hit = start + min((place for place in found if place >= 0), default=0)
        if (wanted := min(hit - most // 4, end - most)) > start:
            start = text.find(" ", wanted, hit) + 1 or wanted
        if start + most < end:
            end = max(text.rfind(" ", start + most // 2, start + most), 0) or start + most
        terms = query.tally(text[start:end]).terms
    return start, end, list(dict.fromkeys(terms))
