"""Text to index terms, in any script."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

import snowballstemmer

# Scripts written without spaces (and Korean, whose particles cling to words).
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005\u3007\u3041-\u3096"
    "\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
)
# Vowel signs and points, which `\w` does not count as letters.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
# C, C++ and C# are three words; `c++17` is two, and `a+b` or `page#top` has no sign of its own.
_SIGNS = r"(?:(?<![a-z0-9].)(?:(?<=[cg])\+\+(?![+a-z])|(?<=[a-gjq])#(?![#a-z])))?"
_ASCII_WORD = re.compile(rf"[a-z0-9]+{_SIGNS}")
_LONGEST_STEMMED = 40


@cache
def _pattern() -> re.Pattern[str]:
    # Compiled on first use: the wide classes cost more than the rest of the import.
    return re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]+|[{_MARKS}]+)+{_SIGNS})")


@cache
def _stemmer(language: str) -> Any:
    return snowballstemmer.stemmer(language)  # PyStemmer's C version, where that is installed


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """The stem of a case-folded word, without its accents."""
    if len(word) > _LONGEST_STEMMED:
        return word
    language = "english"
    if not word.isascii():
        if "\u0400" <= word[0] <= "\u04ff":
            language = "russian"
        elif "\u0600" <= word[0] <= "\u06ff":
            language = "arabic"
        elif word[0] < "\u0600" or "\u1e00" <= word[0] <= "\u1fff":
            letters = unicodedata.normalize("NFD", word)
            word = "".join(c for c in letters if not unicodedata.combining(c)) or word
    return str(_stemmer(language).stemWord(word)) or word


def runs(text: str) -> list[tuple[str, str]]:
    """Case-folded pieces of `text`, each `(unspaced run, "")` or `("", word)`."""
    if text.isascii():
        return [("", word) for word in _ASCII_WORD.findall(text.lower())]
    return _pattern().findall(unicodedata.normalize("NFKC", text).casefold())


def bigrams(run: str) -> list[str]:
    """The overlapping pairs of characters in `run`; a lone character stands for itself."""
    return [run[i : i + 2] for i in range(max(len(run) - 1, 1))]


def terms(text: str) -> list[str]:
    """Stemmed words and, for scripts without spaces, pairs of characters, in order."""
    found: list[str] = []
    for run, word in runs(text):
        if word:
            found.append(stem(word))
        else:
            found += bigrams(run)
    return found
