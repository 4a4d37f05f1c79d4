"""Which passages a search shows, and how much of each."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from advent_spiders.calls.replies import Result, Snippet
from advent_spiders.items import Search
from advent_spiders.reading.markdown.table_heads import missing_head
from advent_spiders.reading.retrieval.excerpts import excerpt
from advent_spiders.reading.retrieval.question import Question
from advent_spiders.reading.retrieval.together import Piece, best_of
from pipelines.clean import shorten

_BUDGET, _OF_ONE_PAGE = 4850, 1200
"""Characters that `read` adds to a reply."""
_FIELDS = 65
_HEADING = re.compile(r"#{1,6} .{1,200}+(?:\n\s*+|\Z)")
_WHOLE, _SENTENCE = 900, 80
_SHOWN: Sequence[Sequence[int]] = (
    *((_WHOLE, 300, 200, 200), (400, 200, 150, 150)),
    *((300, 200), (250,), (200,)),
)
"""The characters of each passage that the library's first results show; the rest get a sentence."""
_CLOSE = 0.8
"""A further passage is shown only with this share of its page's best score."""


def choose_together(item: Search, texts: Mapping[int, str]) -> None:
    """Leave the best passages of the pages that were read, whose `texts` go by their place."""
    pieces: list[tuple[Piece, Snippet | None]] = []
    for rank in texts:
        result = item.results[rank]
        for place, each in enumerate(result.passages):
            if not _without_heading(each) and len(result.passages) > 1:
                continue
            each.section = "" if each.section == result.title else each.section
            piece = Piece(
                each.context, _cost(each), rank, result.title, place, each.start_char, each.score
            )
            pieces.append((piece, each))
        # A page that says nothing of the query may not be what the engine saw.
        if result.passages and (said := result.description):
            pieces.append((Piece(said, len(said) + _FIELDS // 4, rank, result.title), None))
            result.description = ""
        result.passages = []
    budget = min(_BUDGET, _OF_ONE_PAGE * item.query.read)
    for index, score in best_of([piece for piece, _ in pieces], item.query.words, budget):
        piece, passage = pieces[index]
        result = item.results[piece.result]
        if passage:
            passage.score = round(score, 1)
            _add(result, passage, texts[piece.result])
        else:
            result.description = piece.text


def _without_heading(passage: Snippet) -> bool:
    """Its section names that already. False if it has nothing else."""
    if not (heading := _HEADING.match(passage.context)):
        return True
    if rest := passage.context[heading.end() :]:
        passage.start_char, passage.context = passage.start_char + heading.end(), rest
    return bool(rest)


def _cost(passage: Snippet) -> int:
    texts = (passage.context, passage.section, passage.table_head, *passage.terms)
    return _FIELDS + sum(map(len, texts)) + 3 * len(passage.terms)


def _add(result: Result, new: Snippet, text: str) -> None:
    """Passages that touch become one."""
    for old in result.passages:
        first, second = sorted((old, new), key=lambda each: each.start_char)
        between = text[first.end_char : second.start_char]
        if (old.section, old.page) == (new.section, new.page) and not between.strip():
            old.start_char, old.end_char = first.start_char, second.end_char
            old.context, old.table_head = text[old.start_char : old.end_char], first.table_head
            old.terms = list(dict.fromkeys([*old.terms, *new.terms]))
            return
    result.passages.append(new)


def excerpt_library(item: Search) -> None:
    """The library's results come with passages. The lower a result stands, the less is shown."""
    query, results = Question(item.query.words), [r for r in item.results if r.passages]
    read = [each for r in item.results[: item.query.read] for each in r.passages]
    whole, room = set(), min(_BUDGET, 3 * _WHOLE * item.query.read)
    for each in sorted(read, key=lambda each: -each.score):
        if (room := room - _cost(each)) >= 0:
            whole.add(id(each))
    for place, result in enumerate(results):
        sizes = _SHOWN[place] if place < len(_SHOWN) else (_SENTENCE,)
        if place and result.engines == [result.engine]:
            result.description = shorten(result.description, 40)
        passages, result.passages = result.passages, []
        for number, passage in enumerate(passages):
            # Where the first has the question's words, there is no need to guess.
            unsure = len(passages[0].terms) < _CLOSE * len(query.words)
            close = unsure and passage.score >= _CLOSE * passages[0].score
            if id(passage) in whole:
                _cut(passage, query, len(passage.context))
            elif (close or number <= (place == 0)) and number < len(sizes):
                _cut(passage, query, sizes[number])
            else:
                continue
            # Below the first results, the last heading is enough beside the title.
            section = passage.section if place < 3 else passage.section.rpartition(" > ")[2]
            passage.section = "" if section == result.title else shorten(section, 200)
            passage.table_head *= place < len(_SHOWN)
            result.passages.append(passage)


def _cut(passage: Snippet, query: Question, size: int) -> None:
    chunk = passage.context
    start, end, passage.terms = excerpt(chunk, query, size)
    if "\n\n" in chunk[:start] or not passage.table_head:
        passage.table_head = missing_head(chunk, start)
    passage.context = chunk[start:end]
    passage.start_char += start
    passage.end_char = passage.start_char + len(passage.context)
