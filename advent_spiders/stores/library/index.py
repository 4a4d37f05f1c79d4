"""How pages enter the passage index. Triggers queue them in `unsplit`, and take them out again."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from advent_spiders.reading.markdown.links import strip_links
from advent_spiders.reading.retrieval.chunks import chunks, is_contents
from advent_spiders.stores.database import transaction
from advent_spiders.stores.library.tokens import names, tokens

BITS = 20
"""A passage's rowid is its page's id, then this many bits for its place on the page."""
_AT_ONCE = 200
_STALE = -1
"""The mark of a page whose passages are an older version's."""
_LEAD = re.compile(r"\s*+(?:```[^`]*+```\s*+)?((?:[^.;。\n]|\.\w){1,200})")


class IndexedPassage(NamedTuple):
    """The first five are tokens."""

    about: str
    heading: str
    body: str
    names: str
    lead: str
    """The first sentence of a section, which says what it is about."""
    start: int
    stop: int
    section: str
    contents: bool


Source = tuple[str, str, str]
"""A page's address, title and text."""

_QUEUED = "FROM unsplit JOIN pages ON id = page WHERE refid = ?"
_INSERT = f"INSERT INTO passages (rowid, {', '.join(IndexedPassage._fields)}) VALUES"


def split(url: str, title: str, text: str) -> Iterator[IndexedPassage]:
    path = unquote(urlsplit(url).path)
    page = tokens(f"{title[:200]} {path[-200:].rsplit('.', 1)[0]}").split()
    contents = is_contents(url, title, text)
    under, about, heading, section = None, "", "", ""
    for chunk in islice(chunks(text), 1 << BITS):
        if chunk.path is not under:
            under = chunk.path
            titles = [each.title[:200] for each in under]
            about = " ".join(dict.fromkeys(page + tokens(" ".join(titles[:-1])).split()))
            heading, section = tokens("".join(titles[-1:])), " > ".join(titles)
        body = text[chunk.start : chunk.end]
        defined = names(under[-1].title[:200]) if chunk.opens and under[-1].is_entry else ""
        if chunk.opens and body[0] == "#":
            body = body.partition("\n")[2] if len(under[-1].title) <= 200 else body
        body = strip_links(body) if "](" in body else body
        lead = _LEAD.match(body) if chunk.opens else None
        fields = (about, heading, tokens(body), defined, tokens(lead[1]) if lead else "")
        passage = IndexedPassage(*fields, chunk.start, chunk.end, section, contents)
        yield _as_definition(passage, chunk.terms, body) if chunk.terms else passage


def _as_definition(passage: IndexedPassage, terms: list[str], body: str) -> IndexedPassage:
    """A term stands for a heading."""
    title = ", ".join(dict.fromkeys(terms))[:200]
    lead = _LEAD.match(body[body.find(terms[-1]) :].partition("\n\n")[2])
    return passage._replace(
        about=f"{passage.about} {passage.heading}",
        heading=tokens(title),
        names=f"{passage.names} {names(title)}".lstrip(),
        lead=tokens(lead[1]) if lead else "",
        section=f"{passage.section} > {title}".removeprefix(" > "),
    )


def split_all(url: str, title: str, text: str) -> list[IndexedPassage]:
    return list(split(url, title, text))


def queued(db: sqlite3.Connection, refid: str) -> Source | None:
    row = db.execute(f"SELECT url, title, text {_QUEUED}", (refid,)).fetchone()
    return tuple(row) if row else None


def add(db: sqlite3.Connection, pages: Mapping[str, Iterable[IndexedPassage]]) -> Iterator[None]:
    """Index queued pages by refid, a transaction a step. Another server may be at the same ones."""
    ended = (enumerate(chain(passages, [None])) for passages in pages.values())
    rest = ((refid, *row) for refid, rows in zip(pages, ended, strict=True) for row in rows)
    while some := list(islice(rest, _AT_ONCE)):
        with transaction(db):
            pieces = groupby(some, itemgetter(0))
            if rows := [row for refid, piece in pieces for row in _due(db, refid, list(piece))]:
                # One statement, since a thread waits for Python's lock again after each.
                marks = ", ".join([f"(?{', ?' * len(IndexedPassage._fields)})"] * len(rows))
                db.execute(f"{_INSERT} {marks}", list(chain(*rows)))
        yield


def _due(
    db: sqlite3.Connection, refid: str, piece: list[tuple[str, int, IndexedPassage | None]]
) -> list[tuple[object, ...]]:
    """Move a page's mark past this piece, which None ends, and give the rows that it lacks."""
    now = db.execute(f"SELECT id, done {_QUEUED}", (refid,)).fetchone()
    if not now or piece[0][1] > max(now["done"], 0):
        return []
    (number, done), (_, last, more) = now, piece[-1]
    if done == _STALE:
        rowids = (number << BITS, (number + 1) << BITS)
        db.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", rowids)
    if more:
        db.execute("UPDATE unsplit SET done = ? WHERE page = ?", (max(done, last + 1), number))
    else:
        db.execute("DELETE FROM unsplit WHERE page = ?", (number,))
    return [(number << BITS | place, *row) for _, place, row in piece if row and place >= done]


def waiting(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM unsplit WHERE done != ?", [_STALE]).fetchone()[0])


def has_queue(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM unsplit").fetchone())
