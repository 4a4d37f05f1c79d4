"""The passages of a text that best answer a query."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from advent_spiders.reading.markdown.outline import PAGE_MARK, section_at
from advent_spiders.reading.retrieval.bm25 import Ranking
from advent_spiders.reading.retrieval.question import Question

# A passage grows until it has the first size, and never by a unit that takes it past the second.
# The best one is likeliest to hold the answer, so it gets room for an answer of several sentences.
_FIRST_SIZES, _OTHER_SIZES = (350, 700), (180, 400)
_ROWS_TO_HEAD = 30
_LEAD_SHARE = 0.15
_GAP = "\n\n[…]\n\n"


@dataclass(slots=True)
class Passage:
    start: int
    end: int
    score: float
    terms: list[str]
    section: str


def estimate_tokens(text: str) -> int:
    """About how many tokens a language model makes of `text`."""
    narrow = len(text.encode("ascii", "ignore"))
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return math.ceil(narrow / 4 + extra_bytes / 2)


def _grown(text: str, ranking: Ranking, seed: int, used: set[int], context: int | None) -> range:
    """The units around `seed` that make it a passage, within its section."""
    least, most = _OTHER_SIZES if used else _FIRST_SIZES
    if context is not None:
        least, most = 2 * context, 3 * context

    def size(index: int) -> int:  # a Chinese character counts double
        unit = text[slice(*ranking.spans[index])]
        return (len(unit) + len(unit.encode("utf-8", "replace"))) // 2

    def appeal(index: int) -> tuple[float, int]:
        together = ranking.paragraphs[index] == ranking.paragraphs[seed]
        return ranking.scores[index] * (1 if together else 0.1), index

    first = last = seed
    total = size(seed)
    if (head := ranking.heads.get(seed)) and seed - head.start < _ROWS_TO_HEAD:
        above = range(head.start, seed)
        if used.isdisjoint(above) and total + sum(map(size, above)) < most:
            first, total = head.start, total + sum(map(size, above))
    while True:
        # A heading, or a sentence that ends in a colon, is no use without what follows.
        opens = ranking.sections[last] == last or text[ranking.spans[last][1] - 1] in ":："
        free = [
            index
            for index in ((last + 1,) if opens else (first - 1, last + 1))
            if 0 <= index < len(ranking.spans)
            and index not in used
            and not PAGE_MARK.match(text, ranking.spans[index][0])
            and ranking.sections[index] == ranking.sections[seed]
            and (not head or ranking.paragraphs[index] == ranking.paragraphs[seed])
            and (total + size(index) < most or (opens and total < most))
        ]
        if not free or (total >= least and not opens):
            return range(first, last + 1)
        index = max(free, key=appeal)
        first, last, total = min(first, index), max(last, index), total + size(index)


def _ranked(
    text: str, ranking: Ranking, context: int | None = None
) -> Iterator[tuple[range, float]]:
    used: set[int] = set()
    seeds = [index for index, score in enumerate(ranking.scores) if score]
    for seed in sorted(seeds, key=lambda index: -ranking.scores[index]):
        if seed not in used:
            run = _grown(text, ranking, seed, used, context)
            if any(ranking.tallies[index].terms for index in run):
                used.update(run)
                yield run, ranking.scores[seed]


def best_passages(text: str, query: str, limit: int, context: int | None = None) -> list[Passage]:
    """Up to `limit` passages, best first and never overlapping; none if no term matches.

    With `context`, each is the whole sentences of about twice that many characters.
    """
    ranking = Ranking(text, Question(query))
    passages = []
    for run, score in islice(_ranked(text, ranking, context), max(limit, 0)):
        start, end = ranking.spans[run[0]][0], ranking.spans[run[-1]][1]
        terms = dict.fromkeys(term for index in run for term in ranking.tallies[index].terms)
        section = section_at(ranking.outline, start)
        passages.append(Passage(start, end, round(score, 3), list(terms), section))
    return passages


def condense(text: str, query: str, max_tokens: int) -> str:
    """The lead and the best passages with their headings, in document order, within about
    `max_tokens`. `[…]` marks each cut, and room that is left goes to the start of the text.
    """
    if estimate_tokens(text) <= max_tokens:
        return text
    ranking = Ranking(text, Question(query))
    chosen: set[int] = set()
    spent = 0

    def take(indexes: list[int], limit: float) -> bool:
        nonlocal spent
        new = {index for index in indexes if index >= 0} - chosen
        cost = sum(estimate_tokens(text[slice(*ranking.spans[index])]) + 1 for index in new)
        cost += sum(
            3 for index in new if index and index - 1 not in new and index - 1 not in chosen
        )
        if fits := spent + cost <= limit:
            chosen.update(new)
            spent += cost
        return fits

    def take_from_start(limit: float) -> None:
        all(take([index], limit) for index in range(len(ranking.spans)))

    take_from_start(_LEAD_SHARE * max_tokens)
    for run, _ in islice(_ranked(text, ranking), max(max_tokens // 10, 1)):
        take([*run, ranking.sections[run[0]]], max_tokens)
    take_from_start(max_tokens)
    if not chosen:  # not even one sentence fits
        return text[: len(text) * max(max_tokens, 0) // estimate_tokens(text)]
    parts: list[str] = []
    for index in sorted(chosen):
        start, end = ranking.spans[index]
        if index - 1 in chosen:
            start = ranking.spans[index - 1][1]
        elif parts:
            parts.append(_GAP)
        parts.append(text[start:end])
    return "".join(parts)
