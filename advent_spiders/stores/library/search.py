"""Finds the pages and passages that answer a question.

FTS5 picks candidates by the question's rarer words, which bounds the work in a large library.
`passage_scores` then weighs them by the whole question.
"""

from __future__ import annotations

import math
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from operator import itemgetter

from advent_spiders.reading.document import Document
from advent_spiders.stores.library import schema
from advent_spiders.stores.library.index import BITS, IndexedPassage
from advent_spiders.stores.library.scores import Scored, Scorer
from advent_spiders.stores.library.tokens import Sought, is_character

_ROWS = 8000
"""About how many passages FTS5 is asked to score."""
_CANDIDATES, _OF_ONE_PAGE = 150, 8


@dataclass
class Found:
    refid: str
    url: str
    document: Document
    passages: list[Scored]
    """Best first."""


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


def search(
    db: sqlite3.Connection,
    text: str,
    limit: int,
    wanted: Callable[[str], bool],
    frequencies: Frequencies,
) -> list[Found]:
    """The best pages whose address is `wanted`."""

    @cache
    def allowed(page: int) -> bool:
        row = db.execute("SELECT url FROM pages WHERE id = ?", (page,)).fetchone()
        return bool(row and wanted(row[0]))

    question = Sought.parse(text)
    if not question.weights:
        return []
    frequencies.refresh(db)
    counts = {token: frequencies.of(db, token) for token in (*question.weights, *question.names)}
    rarity = {token: frequencies.rarity(count) for token, count in counts.items()}
    for token, (other, *_) in filter(itemgetter(1), question.kin.items()):
        if " " in other:  # a name is no rarer than its two spellings together
            rarity[token] = frequencies.rarity(counts.get(token, 0) + frequencies.of(db, other))
    rowids = _candidates(db, question, counts, limit, allowed)
    query = f"SELECT rowid, * FROM passages WHERE rowid IN ({_listed(rowids)})"
    passages = {(row[0] >> BITS, IndexedPassage(*row[1:])) for row in db.execute(query)}

    scorer = Scorer(question, rarity)
    pages = scorer.by_page(passages)
    titles = db.execute(f"SELECT id, title FROM pages WHERE id IN ({_listed(pages)})").fetchall()
    found = []
    for page in scorer.order(pages, dict(titles))[:limit]:
        row = db.execute("SELECT * FROM pages WHERE id = ?", (page,)).fetchone()
        found.append(Found(row["refid"], row["url"], schema.snapshot_of(row).document, pages[page]))
    return found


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
    if kin := [other for token in rare for other in question.kin.get(token, ())]:
        take(f"heading: ({_any(kin)}) AND ({_any(held[:4])})", 20)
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
