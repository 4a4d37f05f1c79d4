"""Whether a page of results is about its query.

An engine may answer a suspected bot with well-formed results for another query, or for the first
word alone. Only their text gives them away, and honest results may share no word with the query
either, so there are three verdicts.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from enum import Enum, auto
from functools import cached_property, lru_cache
from urllib.parse import unquote

from advent_spiders.items import Hit
from advent_spiders.query import Query
from advent_spiders.reading.retrieval.language import FUNCTION_WORDS, by_function_words
from advent_spiders.reading.retrieval.terms import bigrams, runs, stem

Piece = tuple[str, str]


class Fit(Enum):
    RELATED = auto()
    DOUBTFUL = auto()
    """The words differ, as they would for a translation or a synonym."""
    UNRELATED = auto()


_ANY_FUNCTION_WORD = frozenset().union(*FUNCTION_WORDS.values())
_CHINESE_FUNCTION_WORD = re.compile(
    "如何|怎[么麼][样樣办辦]?|怎[样樣]|[为為]?什[么麼]|哪[些个里]|有多|[的是谁吗呢]"
)
_OPERATOR = re.compile(
    r'(?<!\S)(?:(?:-|(?:AND)?NOT )(?:"[^"]*"|\S+)'
    r"|\(?(?i:site|filetype|ext|lang(?:uage)?|loc|is|cat|cites|references):\S+)"
)
_DICTIONARY = re.compile(r"\b(?:dictionary|definition|meaning)\b|词典|意思", re.I)

_FEWEST_HITS, _MOST_HITS = 3, 20
_COMMON = 0.4
"""The share of hits that hold a term when it is their subject, and not there by chance."""
_ENOUGH_TERMS, _MOST_TERMS = 3, 16
_SHORTEST_LOOSE = 5
"""Shorter words resemble too many others to be matched loosely."""


class _Text:
    """One hit, as the terms of a query are looked for in it."""

    def __init__(self, prose: str, url: str) -> None:
        self.prose = runs(prose)
        pieces = self.prose + runs(unquote(url))
        self.words = {word for _, word in pieces}
        self.stems = set(map(stem, self.words - {""}))
        self.joined = "".join([run or word for run, word in pieces])

    def holds(self, piece: Piece) -> bool:
        run, word = piece
        if run:
            return run in self.joined
        return stem(word) in self.stems or (len(word) >= _SHORTEST_LOOSE and word in self.joined)

    def abbreviates_to(self, word: str) -> bool:
        return len(word) > 2 and word in "".join(word[:1] for _, word in self.prose)


@lru_cache(maxsize=256)
def _text(title: str, description: str, url: str) -> _Text:
    return _Text(f"{title} {description}", url)


class Match:
    """The terms of a query, and which of an engine's first hits hold each."""

    def __init__(self, query: Query, hits: Sequence[Hit]) -> None:
        self._query, self.hits = query, hits[:_MOST_HITS]
        self._pieces = runs(_CHINESE_FUNCTION_WORD.sub(" ", _OPERATOR.sub(" ", query.text)))
        self._telling = [p for p in dict.fromkeys(self._pieces) if p[1] not in _ANY_FUNCTION_WORD]
        self._texts = [_text(hit.title, hit.description, hit.url) for hit in self.hits]
        self.terms = [term for piece in self._telling for term in _terms(piece)][:_MOST_TERMS]
        self.either = "OR" in query.operators or "|" in query.text
        self._held = [self._holders(term) for term in self.terms]
        self.shares = [sum(held) / max(len(held), 1) for held in self._held]
        """For each term, the share of hits that hold it."""
        self.counts = [sum(by_hit) for by_hit in zip(*self._held, strict=True)]
        """For each hit, the number of terms that it holds."""

    def _holders(self, term: Piece) -> list[bool]:
        held = [text.holds(term) for text in self._texts]
        if not (word := term[1]) or not word.isalpha() or any(held):
            return held
        if len(word) < _SHORTEST_LOOSE:
            return [text.abbreviates_to(word) for text in self._texts]
        # A slip seldom changes the first letter, and this spares most of the comparisons.
        near = {other for text in self._texts for other in text.words if other[:1] == word[0]}
        meant = get_close_matches(word, near, 8, 0.8)
        return [not text.words.isdisjoint(meant) for text in self._texts]

    @property
    def score(self) -> float:
        """The share of the query's terms in an average hit."""
        return sum(self.shares) / len(self.shares) if self.shares else 1

    @property
    def partial(self) -> bool:
        """Whether half of the query's terms, numbers apart, are in no hit, and few are left."""
        pairs = zip(self.terms, self.shares, strict=True)
        shares = [share for (_, word), share in pairs if not word.isdecimal()]
        if self.either or len(self.hits) < _FEWEST_HITS:
            return bool(shares) and not any(shares)
        # The pairs of characters that straddle two words are seldom found.
        least = 0.7 if all(run for run, _ in self.terms) else 0.5
        absent = shares.count(0)
        return absent >= max(least * len(shares), 1) and len(shares) - absent < _ENOUGH_TERMS

    @cached_property
    def subjects(self) -> Counter[str]:
        """The other terms that recur, with the number of hits that hold each."""
        asked = {run or stem(word) for run, word in self.terms}
        counts = Counter(
            term
            for text in self._texts
            for term in {
                run or stem(word)
                for piece in text.prose
                if piece[1] not in _ANY_FUNCTION_WORD and not piece[1].isdecimal()
                for run, word in _terms(piece)
            }
            - asked
        )
        return Counter({term: count for term, count in counts.items() if count > 1})

    @cached_property
    def fit(self) -> Fit:
        if not self.terms or len(self.hits) < _FEWEST_HITS or (overlap := self._overlap()) is None:
            return Fit.RELATED
        if self._defines_first_word():
            return Fit.UNRELATED
        # A word of Chinese is about two characters. One or two words may all have synonyms.
        words = sum((len(run) + 1) // 2 if run else 1 for run, _ in self._telling)
        return Fit.DOUBTFUL if words <= 2 or self.in_another_language else overlap

    @property
    def first_word_alone(self) -> bool:
        """Whether the hits are about the query's first word, and about none of the others."""
        if self._defines_first_word():
            return True
        return len(self.shares) > 1 and self.shares[0] >= _COMMON > max(self.shares[1:])

    def _overlap(self) -> Fit | None:
        """What the shared terms alone say against the hits, if anything."""
        first_word = 1 if len(self._telling) == 1 else len(_terms(self._telling[0]))
        if any(share >= _COMMON for share in self.shares[0 if self.either else first_word :]):
            return None
        holding_most = sum(2 * count > len(self.terms) for count in self.counts)
        if len(self.terms) in self.counts or holding_most > 1:
            return None
        # One hit in a page may hold several common words by chance.
        return Fit.DOUBTFUL if holding_most else Fit.UNRELATED

    def _defines_first_word(self) -> bool:
        """Whether a dictionary's entry for it is there, as when it is searched alone."""
        if len(self._pieces) < 2 or _DICTIONARY.search(self._query.text):
            return False
        titles = (hit.title for hit in self.hits if _DICTIONARY.search(hit.title))
        return any(self._pieces[0] in runs(title)[:2] for title in titles)

    @cached_property
    def in_another_language(self) -> bool:
        prose = " ".join(f"{hit.title} {hit.description}" for hit in self.hits)
        if _script(self._query.words) != _script(prose):
            return True
        written = by_function_words(word for text in self._texts for _, word in text.prose)
        if asked := by_function_words(word for _, word in self._pieces):
            return bool(written) and not asked & written
        return self._query.asked_language != "" and self._query.primary_language in written - {"en"}


def fit(query: Query, hits: Sequence[Hit]) -> Fit:
    """How one page of `hits` stands to `query`."""
    return Match(query, hits).fit


def has_words(hit: Hit, words: str) -> bool:
    """Whether it has all of `words` that tell anything, in some inflection."""
    pieces = [piece for piece in runs(words) if piece[1] not in _ANY_FUNCTION_WORD]
    return not pieces or all(map(_Text(f"{hit.title} {hit.description}", "").holds, pieces))


def _terms(piece: Piece) -> list[Piece]:
    return [(pair, "") for pair in bigrams(piece[0])] if piece[0] else [piece]


def _script(text: str) -> int:
    """A number for the script of most of the letters. Han and kana count thrice, being denser."""
    letters: Counter[int] = Counter()
    for code in map(ord, filter(str.isalpha, text)):
        if 0x3040 <= code <= 0x9FFF:
            letters[0x30] += 3
        else:
            letters[0 if code < 0x250 or code >> 8 == 0x1E else min(code >> 8, 0xAC)] += 1
    return max(letters, key=letters.__getitem__, default=0)
