"""A query, and how much of it a sentence holds."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from advent_spiders.reading.retrieval.terms import bigrams, runs, stem

MAX_QUERY = 500  # characters; the rest of a longer one is ignored

# What a match is worth, beside 1 for a term itself.
_MISSPELT, _SAME_ROOT, _PHRASE, _CHARACTER = 0.7, 0.3, 0.3, 0.5
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about an and any are as at be been being but by can could did do does for from had has
        have how i if in into is it its many may me much my of on or our should so some than that
        the their them there these they this those to was we were what when where which who whom
        whose why will with would you your""",
    )
)
_ASKING = re.compile(
    "[为為]?什[么麼]|甚麼|怎[么麼][样樣]?|如何|多少|哪一?[个個些里裡种種]?|[谁誰吗嗎呢]"
)
_WHAT_IS = re.compile(r"(?:what|who) (?:is|are|was|were) (?:an? |the )?(?:\w+[ -]){0,2}(\w+)\W*")


@dataclass(slots=True)
class Tally:
    """What one sentence holds of a query."""

    counts: dict[str, float]
    length: int
    terms: list[str]  # as the query spells them, or as the text does where one has a slip


def _one_slip_apart(a: str, b: str) -> bool:
    """Whether one letter added, dropped, changed or swapped turns `a` into `b`."""
    if abs(len(a) - len(b)) > 1:
        return False
    i = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    swapped = a[i : i + 2] == b[i : i + 2][::-1] and a[i + 2 :] == b[i + 2 :]
    return swapped or a[i + 1 :] in (b[i + 1 :], b[i:]) or a[i:] == b[i + 1 :]


class Question:
    def __init__(self, text: str) -> None:
        text = text[:MAX_QUERY]
        pieces = runs(text)
        telling = [(run, word) for run, word in pieces if word not in _STOP_WORDS] or pieces
        words = [word for _, word in telling if word]
        parts = [part for run, _ in telling for part in _ASKING.split(run) if part]
        if not words and not parts:
            parts = [run for run, _ in telling]

        self._spellings = {stem(word): word for word in words}
        self._whole = {gram for part in parts for gram in bigrams(part)}
        pairs = list(dict.fromkeys(gram for part in parts for gram in bigrams(part)))
        self.words, self.terms = [*self._spellings.values(), *pairs], [*self._spellings, *pairs]
        self.weights = dict.fromkeys("".join(parts), _CHARACTER)
        self.weights |= {gram: 1.0 for part in parts for gram in bigrams(part)}
        self._grams = list(self.weights)
        self.weights |= dict.fromkeys(self._spellings, 1.0)
        self.weights |= {f"{stem(a)} {stem(b)}": _PHRASE for a, b in pairwise(words)}
        self._matches: dict[str, tuple[str, float]] = {}

        asked = _WHAT_IS.fullmatch(" ".join(text.lower().split()))
        defined = r"\w{0,9}(?:\)|(?: \([^()]{1,99}\))? (?:is an?|is the|are|refers)\b)"
        self._definition = re.compile(re.escape(stem(asked[1])) + defined) if asked else None

    def is_defined_in(self, sentence: str) -> bool:
        """Whether the query asks what something is, and `sentence` has the form of an answer."""
        return bool(self._definition and self._definition.search(sentence.lower()))

    def _match(self, word: str) -> tuple[str, float]:
        root = stem(word)
        if root in self._spellings:
            return root, 1.0
        if len(root) >= 4 and root.isalpha():
            for term, spelling in self._spellings.items():
                if len(term) >= 4 and term[0] == root[0]:
                    # Not their stems: those of `methane` and `mechanism` differ by one letter.
                    if len(term) >= 6 and _one_slip_apart(spelling, word):
                        return term, _MISSPELT
                    if term.startswith(root[:5]) or root.startswith(term):
                        return term, _SAME_ROOT
        return "", 0.0

    def tally(self, sentence: str) -> Tally:
        counts: dict[str, float] = {}
        terms = []
        length, previous = 0, ""
        for run, word in runs(sentence):
            if run:
                length += len(run) // 2 + 1
                for gram in self._grams:
                    if gram in run:
                        counts[gram] = counts.get(gram, 0) + 1
                        if gram in self._whole:
                            terms.append(gram)
                continue
            length += 1
            match = self._matches.get(word)
            if match is None:
                match = self._matches[word] = self._match(word)
            term, worth = match
            if term:
                counts[term] = counts.get(term, 0) + worth
                if worth >= _MISSPELT:
                    terms.append(self._spellings[term] if worth == 1 else word)
                if previous and (phrase := f"{previous} {term}") in self.weights:
                    counts[phrase] = 1
                previous = term
            elif previous and word not in _STOP_WORDS:
                previous = ""
        return Tally(counts, length, terms)
