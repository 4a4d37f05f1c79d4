"""Telling endless calendars and parameter mazes from large honest sites."""

from __future__ import annotations

import calendar
import hashlib
import re
import sqlite3
import time
from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

MAX_PARAMETER_SETS = 16
"""Different sets of parameter names on one path. Filters multiply them; content does not."""
MAX_VIEWS = 24
"""Addresses on one path that only sort, filter or restyle it."""
MAX_STALE_DATES, MAX_STALE = 24, 60
"""Pages in a row with no new wording."""

_MAX_CHARS, _MAX_SEGMENTS, _MAX_PARAMETERS, _MAX_REPEATS, _YEARS_AHEAD = 2000, 24, 10, 3, 3
_DEEP = 5
_MONTH = re.compile(r"(?<![\w.])((?:19|2[01])\d\d)[-/](?:0?[1-9]|1[0-2])(?!\w)")
_CALENDAR = re.compile(r"calendar|[?&](?:date|day|week|month|year|ym|yr)=", re.IGNORECASE)
_VIEW = re.compile(r"(?:sort|order|filter|facet)(?:_?by|[_\[].*)?|dir|layout|display|per_?page")
_WORD = re.compile(r"[^\W\d_]+")
_DATE_WORDS = frozenset(
    name.lower()
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for name in names
)


class Shape(NamedTuple):
    """What addresses that may be generated without end have in common."""

    path: str
    family: str
    """The path and the names of the parameters."""
    is_view: bool
    max_stale: int


class Tally:
    """What each shape has cost so far, in the ledger's `counts` table."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def saw(self, shape: Shape, *, fresh: bool) -> None:
        for name in (shape.path, shape.family):
            self._count(f"stale {name}", reset=fresh)

    def is_stale(self, shape: Shape | None) -> bool:
        return shape is not None and any(
            self._counted(f"stale {name}") >= shape.max_stale for name in (shape.family, shape.path)
        )

    def refuses(self, shape: Shape) -> bool:
        """Count a new link of this shape, and say whether it is one too many."""
        if self.is_stale(shape) or (
            shape.is_view and self._count(f"views {shape.path}") > MAX_VIEWS
        ):
            return True
        if not self._counted(f"set {shape.family}"):
            if self._count(f"sets {shape.path}") > MAX_PARAMETER_SETS:
                return True
            self._count(f"set {shape.family}")
        return False

    def _counted(self, name: str) -> int:
        row = self._db.execute("SELECT count FROM counts WHERE name = ?", (name,)).fetchone()
        return int(row[0]) if row else 0

    def _count(self, name: str, reset: bool = False) -> int:
        count = 0 if reset else self._counted(name) + 1
        self._db.execute("REPLACE INTO counts VALUES (?, ?)", (name, count))
        return count


def absurd(url: str) -> bool:
    """Whether the address alone shows that a loop made it."""
    parts = urlsplit(url)
    segments = [segment for segment in parts.path.split("/") if segment]
    pairs = parts.query.split("&")
    if len(url) > _MAX_CHARS or len(segments) > _MAX_SEGMENTS or len(pairs) > _MAX_PARAMETERS:
        return True
    words = [segment for segment in segments if len(segment) > 2 or not segment.isdigit()]
    if max(Counter(words + _names(parts.query)).values(), default=0) > _MAX_REPEATS:
        return True
    month = _MONTH.search(url) if _CALENDAR.search(url) else None
    return bool(month and int(month[1]) > time.gmtime().tm_year + _YEARS_AHEAD)


def shape_of(url: str) -> Shape | None:
    """None for an address with neither parameters nor a date."""
    parts = urlsplit(url)
    dated = _MONTH.search(parts.path) or _CALENDAR.search(parts.path)
    if not (parts.query or dated):
        return None
    path = re.sub(r"\d+", "0", parts.path) if dated else parts.path
    names = sorted(set(_names(parts.query)))
    most = MAX_STALE_DATES if _MONTH.search(url) or _CALENDAR.search(url) else MAX_STALE
    return Shape(path, f"{path}?{'&'.join(names)}", any(map(_VIEW.fullmatch, names)), most)


def bred(parent: Shape | None, url: str, depth: int) -> Shape | None:
    """The shape of a link that its own kind produced. What an index lists is finite anyway."""
    shape = shape_of(url) if parent else None
    return shape if shape and parent and (shape.path == parent.path or depth > _DEEP) else None


def wording(url: str, text: str) -> bytes:
    """Equal for pages that differ only in numbers, dates, order and echoes of their address."""
    words = set(_WORD.findall(text.lower())) - _DATE_WORDS
    words -= set(_WORD.findall(unquote(url).lower()))
    return hashlib.sha256(" ".join(sorted(words)).encode(errors="replace")).digest()[:12]


def contents(url: str, text: str) -> bytes:
    """Equal for a list's pages that differ only in the page numbers near their own."""
    own = [int(figure[:9]) for figure in re.findall(r"\d+", url.split("/", 3)[-1])]
    near = {str(number + step) for number in (1, *own) for step in range(-10, 11)}
    told = " ".join(word for word in re.findall(r"\w+(?:[.,:]\d+)*", text) if word not in near)
    return hashlib.sha256(told.encode(errors="replace")).digest()[:12]


def _names(query: str) -> list[str]:
    return [unquote(pair.partition("=")[0]).lower() for pair in query.split("&") if pair]
