"""A vector for each passage, kept in one row a page: what is embedded, and how it is compared."""

from __future__ import annotations

import re
import sqlite3
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from advent_spiders.meaning.encoder import DIMENSIONS, SCALE, encoder
from advent_spiders.meaning.files import REPOSITORY, Paths
from advent_spiders.reading.markdown.links import strip_links
from advent_spiders.reading.retrieval.language import may_be_english
from advent_spiders.stores.library.index import BITS

MODEL = f"{REPOSITORY} quantised, gist 1"
"""Vectors of another name are not compared, and are made again."""
_MOST_PASSAGES = 5000
_READ_CHARS, _GIST_CHARS = 1000, 90
_CODE = re.compile(r"```.*?(?:```|\Z)|^#.*?$|^\[Page \d+\]$", re.DOTALL | re.MULTILINE)
_MARKS = re.compile(r"[`*\\|>]++|-{3,}+")
_NUMBERING = re.compile(r"^(?:Chapter )?(?:[A-Z]\.)?[\d.]*\d\.?\s+")
_SENTENCE_END = re.compile(r"[.!?](?= |$)")

_LACKING = """
    FROM pages INDEXED BY pages_by_url WHERE indexed
    AND id NOT IN (SELECT page FROM vectors INDEXED BY vectors_by_model WHERE model = :model)
"""
_USABLE = "FROM vectors WHERE model = ? AND length"
_READY = """
    FROM pages WHERE id = :page AND indexed AND id NOT IN (SELECT page FROM unsplit)
    AND NOT EXISTS (SELECT 1 FROM vectors WHERE page = id AND model = :model)
"""


class Nearness(NamedTuple):
    """A page's cosines with a question."""

    best: float
    whole: float
    """Of the sum of its passages' vectors."""
    percents: bytes
    """Of each passage, by its place."""


class Comparison(NamedTuple):
    """Every page's `Nearness` in columns, which are quick to send."""

    pages: list[int]
    best: list[float]
    whole: list[float]
    bounds: list[int]
    percents: bytes

    def by_page(self) -> dict[int, Nearness]:
        parts = (self.percents[start:end] for start, end in pairwise(self.bounds))
        return dict(zip(self.pages, map(Nearness, self.best, self.whole, parts), strict=True))


def lacking(db: sqlite3.Connection) -> list[int]:
    return [row[0] for row in db.execute(f"SELECT id {_LACKING}", {"model": MODEL})]


def census(db: sqlite3.Connection) -> tuple[int, bool]:
    """How many pages lack vectors, and whether any has them."""
    [(count,)] = db.execute(f"SELECT count(*) {_LACKING}", {"model": MODEL})
    return count, bool(db.execute(f"SELECT 1 {_USABLE}", [MODEL]).fetchone())


def meet_damage(db: sqlite3.Connection) -> None:
    db.execute("SELECT max(substr(vectors, -1)) FROM vectors").fetchall()


def gists(db: sqlite3.Connection, page: int) -> tuple[str, list[str]] | None:
    """A page's refid, and what to embed for each passage. None if it is not due."""
    row = db.execute(f"SELECT refid, title, text {_READY}", {"page": page, "model": MODEL})
    if not (found := row.fetchone()):
        return None
    refid, title, text = found
    passages = db.execute(
        "SELECT start, stop, section FROM passages "
        "WHERE rowid >= ? AND rowid < ? AND NOT contents ORDER BY rowid",
        (page << BITS, (page << BITS) + _MOST_PASSAGES * may_be_english(text)),
    )
    made, above = [], None
    for start, stop, section in passages:
        heading = _NUMBERING.sub("", section.rpartition(" > ")[2] or title[:200])
        body = text[start : min(stop, start + _READ_CHARS)]
        made.append(_gist(heading if section != above else "", body))
        above = section
    return refid, made


def _gist(heading: str, body: str) -> str:
    """The first sentences, since a short text is cheap and has one meaning."""
    prose = " ".join(_MARKS.sub("", strip_links(_CODE.sub(" ", body))).split())
    end = _SENTENCE_END.search(prose, _GIST_CHARS)
    return f"{_MARKS.sub('', heading)}: {prose[: end and end.end()]}".strip(": ")


def store(db: sqlite3.Connection, page: int, refid: str, length: float, vectors: bytes) -> None:
    """Unless the page has gone meanwhile, or another server was quicker."""
    db.execute(
        f"REPLACE INTO vectors SELECT id, :model, :length, :vectors {_READY} AND refid = :refid",
        {"page": page, "model": MODEL, "length": length, "vectors": vectors, "refid": refid},
    )


def length_of_sum(_: Paths, vectors: bytes) -> float:
    import numpy as np

    rows = np.frombuffer(vectors, np.int8).reshape(-1, DIMENSIONS)
    return float(np.linalg.norm(rows.sum(axis=0))) / SCALE


def compare(paths: Paths, library: Path, question: str) -> Comparison:
    """For the model's worker, which reads the file itself: no process holds all the vectors."""
    asked = encoder(paths).vector(question) / SCALE
    import numpy as np  # after the encoder, which limits its threads

    pages, lengths, parts = [], [], []
    with closing(sqlite3.connect(f"{library.as_uri()}?mode=ro", uri=True)) as db:
        for page, length, vectors in db.execute(f"SELECT page, length, vectors {_USABLE}", [MODEL]):
            pages.append(page)
            lengths.append(length)
            parts.append(
                np.frombuffer(vectors, np.int8).reshape(-1, DIMENSIONS).astype("f4") @ asked
            )
    bounds, cosines = np.cumsum([0, *map(len, parts)]), np.concatenate([*parts, [0]])
    return Comparison(
        pages,
        np.maximum.reduceat(cosines, bounds)[:-1].tolist(),
        (np.add.reduceat(cosines, bounds)[:-1] / lengths).tolist(),
        bounds.tolist(),
        (100 * cosines.clip(0, 1)).round().astype(np.uint8).tobytes(),
    )
