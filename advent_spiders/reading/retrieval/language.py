"""The language of a text, as far as its script and its commonest words tell."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable

from advent_spiders.reading.retrieval.terms import runs

FUNCTION_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "a an and are as at be by can did do does for from how i in is it my not of on or "
        "should that the this to was what when where which who why will with you your",
        "de": "das dem den der die ein eine für ich im ist man mit nicht und von warum wie zu",
        "es": "como cómo con de del el en es la las los para por que qué un una y",
        "fr": "avec comment dans de des du en est et la le les pour pourquoi que qui sur un une",
        "it": "che come con del della di e gli il la le per perché un una è",
        "pt": "com como da de do dos e em na no não o os para por que um uma é",
    }.items()
}
ENGLISH = "English"
_NAMES = {"en": ENGLISH, "de": "German", "es": "Spanish", "fr": "French", "it": "Italian"}
_NAMES |= {"pt": "Portuguese", "CJK": "Chinese", "HIRAGANA": "Japanese", "HANGUL": "Korean"}
_SAMPLE, _QUESTION = 3000, 200


def by_function_words(words: Iterable[str]) -> set[str]:
    """The codes of the languages whose function words are commonest; none if there are none."""
    counts = Counter(code for word in words for code, its in FUNCTION_WORDS.items() if word in its)
    return {code for code, count in counts.items() if count == max(counts.values())}


def language_of(text: str) -> str:
    """Its name in English, or its script's; "" for Latin letters that could be any language."""
    if len(text) > _SAMPLE:  # a page may begin with code or a menu
        third = len(text) // 3
        text = " ".join(text[n * third : n * third + _SAMPLE // 3] for n in range(3))
    pieces = runs(text)
    scripts: Counter[str] = Counter()
    for letter in "".join([run or word[0] * (len(word) > 1) for run, word in pieces]):
        if letter.isalpha():
            scripts[unicodedata.name(letter, "LATIN").partition(" ")[0]] += 1
    # Text in any script has names and code in Latin letters, and an English question may quote it.
    latin = scripts.pop("LATIN", 0)
    words = [word for _, word in pieces]
    quotes = len(text) < _QUESTION and len(FUNCTION_WORDS["en"].intersection(words)) > 1
    if 4 * scripts.total() > latin and not quotes:
        script = (
            "HIRAGANA"
            if 10 * scripts["HIRAGANA"] > scripts["CJK"]
            else scripts.most_common(1)[0][0]
        )
        return _NAMES.get(script, f"{script.title()} script")
    codes = by_function_words(words)
    if "en" in codes:
        return ENGLISH
    # One such word may be a name, or English too, as `die` and `comment` are.
    sure = [code for code in codes if len(FUNCTION_WORDS[code].intersection(words)) > 1]
    return _NAMES[sure[0]] if len(sure) == 1 else ""


def may_be_english(text: str) -> bool:
    return language_of(text) in (ENGLISH, "")


def other_language(question: str, texts: Iterable[str]) -> str:
    """The commonest language of `texts`, if the question is in one that none of them is."""
    asked, written = language_of(question), Counter(filter(None, map(language_of, texts)))
    if not written or asked in written:
        return ""
    language = written.most_common(1)[0][0]
    latin = language in (_NAMES[code] for code in FUNCTION_WORDS)
    return "" if latin and not asked else language
