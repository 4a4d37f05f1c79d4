"""Score each sentence of a text: BM25, with credit for terms nearby and in its heading."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise

from advent_spiders.reading.markdown.outline import headings
from advent_spiders.reading.markdown.table_heads import head_above
from advent_spiders.reading.retrieval.question import Question
from advent_spiders.reading.retrieval.sentences import units

_K1, _B = 0.6, 0.5
_REACH = 4  # sentences
# What a term elsewhere adds to its count in a sentence.
_FROM_BEFORE, _FROM_AFTER, _FROM_HEADING = 0.27, 0.22, 0.4
_ACROSS_PARAGRAPHS = 0.3
_FROM_TABLE_HEAD, _HEAD_ALONE = 1.0, 0.5
_DEFINITION = 1.5


class Ranking:
    """A text's units (sentences, rows, code blocks), as parallel lists."""

    def __init__(self, text: str, query: Question) -> None:
        self.spans = units(text)
        self.outline = headings(text)
        self.tallies = [query.tally(text[start:end]) for start, end in self.spans]
        ends = {heading.start: heading.end for heading in self.outline}
        self.paragraphs = [0]
        for (_, end), (start, _) in pairwise(self.spans):
            self.paragraphs.append(self.paragraphs[-1] + (text.count("\n", end, start) > 1))
        self.sections: list[int] = []  # the index of each unit's heading, or -1
        around = [(-1, len(text))]
        for index, (start, _) in enumerate(self.spans):
            while around[-1][1] <= start:
                around.pop()
            if start in ends:
                around.append((index, ends[start]))
            self.sections.append(around[-1][0])
        self.heads = self._heads(text)
        """For each row with a term of its own, the units of its table's head."""
        self.scores = self._scores(query)
        for index in {index for head in self.heads.values() for index in head}:
            self.scores[index] *= _HEAD_ALONE
        for index, (start, end) in enumerate(self.spans):
            if self.tallies[index].terms and query.is_defined_in(text[start:end]):
                self.scores[index] *= _DEFINITION

    def _heads(self, text: str) -> dict[int, range]:
        heads, tables = {}, dict[int, tuple[int, int] | None]()
        for index, (start, _) in enumerate(self.spans):
            if self.tallies[index].terms and text[start] == "|":
                table = self.paragraphs[index]
                span = tables[table] = tables.get(table) or head_above(text, start)
                if span and start > span[1]:
                    heads[index] = range(*(bisect_left(self.spans, (edge, 0)) for edge in span))
        return heads

    def _frequencies(self, index: int, mean_length: float) -> dict[str, float]:
        tally, section = self.tallies[index], self.sections[index]
        norm = 1 - _B + _B * max(tally.length, mean_length / 3) / mean_length
        found = {term: count / norm for term, count in tally.counts.items()}
        sources = [(section, _FROM_HEADING)] if 0 <= section != index else []
        sources += [(other, _FROM_TABLE_HEAD) for other in self.heads.get(index, ())]
        for other in range(max(index - _REACH, 0), min(index + _REACH + 1, len(self.spans))):
            if self.tallies[other].counts and other != index and self.sections[other] == section:
                weight = (_FROM_BEFORE if other < index else _FROM_AFTER) / abs(index - other)
                apart = self.paragraphs[other] != self.paragraphs[index]
                sources.append((other, weight * _ACROSS_PARAGRAPHS if apart else weight))
        for other, weight in sources:
            for term, count in self.tallies[other].counts.items():
                found[term] = found.get(term, 0) + weight * min(count, 1)
        return found

    def _scores(self, query: Question) -> list[float]:
        total = len(self.spans)
        spread: defaultdict[str, float] = defaultdict(float)
        for tally in self.tallies:
            for term, count in tally.counts.items():
                spread[term] += min(count, 1)
        if not spread:
            return [0.0] * total
        worth = {
            term: query.weights[term] * (_K1 + 1) * math.log((total + 1) / (count + 0.5))
            for term, count in spread.items()
        }
        mean_length = sum(tally.length for tally in self.tallies) / total
        return [
            sum(worth[t] * f / (f + _K1) for t, f in self._frequencies(index, mean_length).items())
            for index in range(total)
        ]
