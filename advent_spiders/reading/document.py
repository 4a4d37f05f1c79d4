"""What reading a response gives."""

from __future__ import annotations

import json
import logging
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from itertools import accumulate
from typing import Any

from advent_spiders.errors import AdventError, Code
from advent_spiders.invisible import RUN, kept_of, without_invisible

logger = logging.getLogger(__name__)

MAX_TEXT = 20_000_000
"""The most characters that one page or file may become."""
PASSING = {"kept": False}
"""Marks a field that is not stored or sent with the others."""


def check_length(characters: int) -> None:
    """Refuse a text past the limit. A reader that can tell early asks before it builds one."""
    if characters > MAX_TEXT:
        raise AdventError(
            Code.TOO_LARGE,
            f"Its text would be over {MAX_TEXT:,} characters, the limit for one page or file.",
            "Use `download` to save it.",
        )


@contextmanager
def step(what: str, warnings: list[str]) -> Iterator[None]:
    """A fault in one step of reading costs that step and a warning, never the file."""
    try:
        yield
    except AdventError:
        raise
    except Exception as error:
        logger.debug("%s could not be read", what, exc_info=True)
        warnings.append(f"{what} could not be read properly ({type(error).__name__}).")


def kept_fields(kind: Any) -> tuple[str, ...]:
    return tuple(each.name for each in fields(kind) if each.metadata != PASSING)


class StandIn(Enum):
    NOT_FOUND = auto()
    DOUBTFUL = auto()  # as short and aimless as a notice; a second look decides
    SIGN_IN = auto()
    TEASER = auto()


@dataclass
class Document:
    """A page or file as text, with what its source states about it."""

    text: str
    content_type: str  # the real one, decided by the bytes as well as the label
    title: str = ""
    author: str = ""
    date: str = ""  # ISO day; only what the source states
    site: str = ""
    next_url: str = ""
    redirect: str = field(default="", metadata=PASSING)  # the target, if the page is only a stub
    anchors: dict[str, int] = field(default_factory=dict)  # fragment id -> offset in text
    anchor_ends: dict[str, int] = field(default_factory=dict)  # of those that name one entry
    page_starts: list[int] = field(default_factory=list)  # offset of each page of a PDF
    links: list[tuple[str, str]] = field(default_factory=list, metadata=PASSING)  # URL, label
    listed: list[str] = field(default_factory=list)  # the products on a page that is not one's own
    language: str = ""  # of the subtitles that were read
    languages: list[str] = field(default_factory=list)  # of those on offer
    tracks: list[list[str]] = field(default_factory=list)  # each one's language and address
    expanded: str = ""  # what ended `expand`
    image: bytes = field(default=b"", metadata=PASSING)
    image_type: str = field(default="", metadata=PASSING)
    shell: bool = field(default=False, metadata=PASSING)  # empty until a browser runs it
    stand_in: StandIn | None = field(default=None, metadata=PASSING)
    noindex: bool = field(default=False, metadata=PASSING)
    nofollow: bool = field(default=False, metadata=PASSING)
    warnings: list[str] = field(default_factory=list)
    binary: bool = False  # the text only names a file that cannot be read
    part_starts: list[int] = field(default_factory=list)  # offset of each selected element
    view: str = ""  # all that a visitor sees, where a watch compares that in place of the text
    no_match: str = ""  # the hint, where `select` matches nothing
    scripted: bool = field(default=False, metadata=PASSING)  # a browser might find a match
    more_behind: str = field(default="", metadata=PASSING)  # the label of a "load more" control

    def drop_invisible(self) -> None:
        """Take out the characters that no reader sees. Offsets move with the text."""
        for name in ("title", "author", "site", "view"):
            setattr(self, name, without_invisible(getattr(self, name)))
        self.links = [(url, without_invisible(label)) for url, label in self.links]
        if (text := without_invisible(self.text)) == self.text:
            return
        runs = list(RUN.finditer(self.text))
        ends = [run.end() for run in runs]
        lost = [0, *accumulate(len(run[0]) - len(kept_of(run)) for run in runs)]

        def moved(offset: int) -> int:
            return offset - lost[bisect_right(ends, offset)]

        for places in (self.anchors, self.anchor_ends):
            places.update({name: moved(offset) for name, offset in places.items()})
        for starts in (self.page_starts, self.part_starts):
            starts[:] = map(moved, starts)
        self.text = text

    @property
    def is_opaque(self) -> bool:
        """A picture or another file with no text of its own."""
        return bool(self.image) or self.binary

    @property
    def entries(self) -> list[dict[str, Any]]:
        """Records and stated data, whose text is JSON Lines."""
        return [json.loads(line) for line in self.text.split("\n") if line]
