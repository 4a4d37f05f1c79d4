"""Finds the pages and passages that answer a question.

FTS5 picks candidates by the question's rarer words, which bounds the work in a large library.
The passages that are nearest in meaning join them, and all are weighed by the whole question.
"""

from __future__ import annotations

import math
import random
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from advent_spiders.reading.document import Document
from advent_spiders.reading.retrieval.language import other_language
from advent_spiders.stores.library import fusion, schema
from advent_spiders.stores.library.fusion import Candidate
from advent_spiders.stores.library.index import BITS, IndexedPassage
from advent_spiders.stores.library.scores import Scored, Scorer
from advent_spiders.stores.library.tokens import Sought, is_character
from advent_spiders.stores.library.vectors import Nearness

_ROWS = 8000
"""About how many passages FTS5 is asked to score."""
_CANDIDATES, _OF_ONE_PAGE, _SAMPLE = 150, 8, 30
_ACCESS = (
    "SELECT refid, url, hosts FROM pages LEFT JOIN private_hosts ON page = id "
    "WHERE id = ? AND indexed"
)


@dataclass
class Found:
    refid: str
    url: str
    document: Document
    passages: list[tuple[float, IndexedPassage]]
    """With their scores, best first."""
    answers: bool
    """It matches well, by words or by meaning."""


class Frequencies:
    """How many passages hold a token. Counting takes a scan, so large counts are remembered."""

    def __init__(self) -> None:
        self.total = 0
        self._counts: dict[str, int] = {}

    def refresh(self, db: sqlite3.Connection) -> None:
        # FTS5 keeps its number of rows here, as the first varint.
        record = db.execute("SELECT block FROM passages_data WHERE id = 1").fetchone()
        total = 0
        for byte in record[0] if record else b"":
            total = total << 7 | byte & 0x7F
            if byte < 0x80:
                break
        if abs(total - self.total) > 0.02 * self.total or len(self._counts) > 20_000:
            self.total, self._counts = total, {}

    def of(self, db: sqlite3.Connection, token: str) -> int:
        if token in self._counts:
            return self._counts[token]
        query = "SELECT count(*) FROM passages WHERE passages MATCH ?"
        count: int = db.execute(query, (_any([token]),)).fetchone()[0]
        if count > 200:
            self._counts[token] = count
        return count

    def rarity(self, count: int) -> float:
        return math.log(1 + (max(self.total - count, 0) + 0.5) / (count + 0.5))


class Search:
    """In two steps, so that the model works during the first."""

    def __init__(
        self,
        question: Sought,
        limit: int,
        wanted: Callable[[str, list[str]], bool],
        frequencies: Frequencies,
    ) -> None:
        """`wanted` judges a page by its address and its private hosts."""
        self.question, self._limit, self._frequencies = question, limit, frequencies
        self._wanted = wanted
        self._scored: dict[int, Scored] = {}
        self._refids: dict[int, str] = {}

    def match(self, db: sqlite3.Connection) -> None:
        question, frequencies = self.question, self._frequencies
        frequencies.refresh(db)
        counts = {t: frequencies.of(db, t) for t in (*question.weights, *question.names)}
        rarity = {token: frequencies.rarity(count) for token, count in counts.items()}
        for token, other in question.spaced.items():  # no rarer than its two spellings together
            rarity[token] = frequencies.rarity(counts.get(token, 0) + frequencies.of(db, other))
        self._scorer, self._scored, self._refids = Scorer(question, rarity), {}, {}
        self._score(db, _candidates(db, question, counts, self._limit, self._allowed(db)))

    def _score(self, db: sqlite3.Connection, rowids: set[int]) -> None:
        new = _listed(rowids - self._scored.keys())
        query = f"SELECT rowid, * FROM passages WHERE rowid IN ({new})"
        for rowid, *fields in db.execute(query):
            self._scored[rowid] = self._scorer.score(rowid, IndexedPassage(*fields))

    def rank(self, db: sqlite3.Connection, near: Mapping[int, Nearness]) -> list[Found]:
        allowed, scorer = self._allowed(db), self._scorer
        self._score(db, fusion.candidates(near, self._limit, allowed))
        by_page = scorer.by_page([replace(each) for _, each in sorted(self._scored.items())])
        titles = db.execute(f"SELECT id, title FROM pages WHERE id IN ({_listed(by_page)})")
        unit = self._frequencies.rarity(1)
        pages = [
            Candidate(
                by_page[page],
                words=scorer.of_page(by_page[page], title) / unit,
                held=scorer.share_held(by_page[page]),
                near=near.get(page),
            )
            for page, title in titles.fetchall()
            if allowed(page)
        ]
        found = []
        for each in fusion.order(pages, one_word=len(self.question.weights) == 1)[: self._limit]:
            row = db.execute("SELECT * FROM pages WHERE id = ?", (each.page,)).fetchone()
            page = schema.snapshot_of(row).document
            found.append(Found(row["refid"], row["url"], page, each.best(unit), each.answers))
        return found

    def advice(self, db: sqlite3.Connection, found: list[Found]) -> str:
        """What to try, unless the pages answer."""
        if any(each.answers for each in found[:5]):
            return ""
        text, texts = self.question.text, [each.document.text for each in found[:5]]
        doubt = not found or other_language(text, texts)
        if doubt and (language := other_language(text, texts + self._sample(db))):
            return f"The library's pages are in {language}: ask in {language}."
        if found:
            return (
                "Nothing in the library matches this well, and these are only the nearest. "
                "Try the words that the pages would use, or other engines."
            )
        return ""

    def _sample(self, db: sqlite3.Connection) -> list[str]:
        """Texts of some of the wanted pages, from all over the library."""
        pages = [
            row[0]
            for row in db.execute("SELECT id FROM pages INDEXED BY pages_by_url WHERE indexed")
        ]
        random.Random(0).shuffle(pages)
        some = _listed(islice(filter(self._allowed(db), pages), _SAMPLE))
        query = f"SELECT substr(text, 1, 20000) FROM pages WHERE id IN ({some})"
        return [row[0] for row in db.execute(query)]

    def _allowed(self, db: sqlite3.Connection) -> Callable[[int], bool]:
        @cache
        def allowed(page: int) -> bool:
            row = db.execute(_ACCESS, (page,)).fetchone()
            # Between the steps, a page may have gone and left its number to another.
            same = row and self._refids.setdefault(page, row["refid"]) == row["refid"]
            return bool(same and self._wanted(row["url"], (row["hosts"] or "").split()))

        return allowed


def _candidates(
    db: sqlite3.Connection,
    question: Sought,
    counts: dict[str, int],
    limit: int,
    allowed: Callable[[int], bool],
) -> set[int]:
    rowids: set[int] = set()
    taken: Counter[int] = Counter()

    def take(expression: str, most: int, pages: int = 0) -> None:
        most += len(rowids)
        for (rowid,) in db.execute(
            "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 1, 2, 1, 2)",
            (expression,),
        ):
            page = rowid >> BITS
            room = _OF_ONE_PAGE if len(rowids) < most else 1
            if rowid not in rowids and taken[page] < room and allowed(page):
                rowids.add(rowid)
                taken[page] += 1
            if len(rowids) >= most and len(taken) >= pages:
                break

    held = sorted((token for token in question.weights if counts[token]), key=counts.__getitem__)
    if sure := [name for name, weight in question.names.items() if counts[name] and weight > 0.25]:
        take(_any(sure), 30)
    for phrase in question.phrases[:4]:
        take(f'"{phrase}"', 30)
    rare: list[str] = []
    rows = 0
    for token in held:
        if (rows := rows + counts[token]) <= _ROWS or not rare:
            rare.append(token)
    if rare:
        take(_any(rare), _CANDIDATES, limit)
    if spaced := [question.spaced[token] for token in rare if token in question.spaced]:
        take(f"heading: ({_any(spaced)}) AND ({_any(held[:4])})", 20)
    if common := held[len(rare) :]:
        # Commoner words count beside a rare one, or if there is little else.
        if len(taken) < limit:
            take(_any(held), _CANDIDATES, limit)
        else:
            take(f"({_any(rare)}) AND ({_any(common[:2])})", 50)
    return rowids


def _any(tokens: Iterable[str]) -> str:
    # Tokens hold no quotation marks, so nothing in a question becomes syntax.
    return " OR ".join(f'"{token}"{"*" * is_character(token)}' for token in tokens)


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))
