"""Telling a site that is down behind status 200 from a page that has changed."""

from __future__ import annotations

import asyncio
import math
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

from advent_spiders.errors import AdventError
from advent_spiders.reading.retrieval.terms import terms
from advent_spiders.stores.doubts import Doubt, Outage
from advent_spiders.stores.library.copies import Copy
from advent_spiders.stores.snapshot import Snapshot

Held = Callable[[str], Awaitable[Copy | None]]
"""Gives the copy that an earlier visit left of an address."""

_SHORT_CHARS, _COMPARED_CHARS = 3_000, 20_000
_WITNESSES, _HEALTHY_SECONDS, _FEW = 3, 10, 3


def is_most(lost: int, left: int) -> bool:
    """Whether too much of a site has gone at once to be believed on sight."""
    return lost >= _FEW and lost > left


def vanished(url: str, lost: int, left: int) -> Outage:
    return Outage(url, f"{lost:,} of its pages went at once, and {left:,} stayed", Doubt.SUDDEN)


def may_stand_in(page: Snapshot) -> bool:
    return len(page.text) <= _SHORT_CHARS and not page.document.is_opaque


@dataclass
class SecondLook:
    """Where a short page takes the place of an unlike copy, it asks for other pages of the site."""

    held: Held
    others: Callable[[Copy], Awaitable[Sequence[str]]]
    """Addresses of that copy's site, which `held` may know."""
    read: Callable[[str], Awaitable[Snapshot]]

    def __post_init__(self) -> None:
        self.blanked = False
        """Some page has lost both its title and its words."""
        self._one_at_a_time = asyncio.Lock()
        self._outage: Outage | None = None
        self._holds_until = 0.0

    async def at(self, url: str, page: Snapshot) -> Outage | None:
        if not may_stand_in(page) or not (old := await self.held(url)):
            return None
        new = _as_copy(url, page)
        retitled, reworded = _unlike(old, new)
        # A selected part, such as "Sold out", is expected to change entirely.
        if not (retitled or (reworded and page.text_format not in ("part", "records", "product"))):
            return None
        self.blanked |= retitled and reworded
        async with self._one_at_a_time:
            if time.monotonic() > self._holds_until:
                self._outage = await self._ask(url, old, new)
                self._holds_until = time.monotonic() + (
                    math.inf if self._outage else _HEALTHY_SECONDS
                )
        return self._outage

    async def _ask(self, url: str, old: Copy, new: Copy) -> Outage | None:
        witnesses: dict[str, Copy | None] = dict(await self._witnesses(url, old, new))
        if not witnesses and 2 * len(new.text) < len(old.text):
            witnesses[urljoin(url, secrets.token_hex(4) + "0")] = None  # no site has this page
        shown = " ".join((new.title or new.text).split())[:80]
        statuses = []
        for other, theirs in witnesses.items():
            try:
                page = await self.read(other)
            except AdventError as error:
                statuses.append(error.status or 0)
                continue
            if may_stand_in(page) and _is_blanket(old, new, theirs, _as_copy(other, page)):
                return Outage(url, f'it gives one page, "{shown}", for all', Doubt.PASSING)
            return None
        if statuses.count(404) == _WITNESSES:
            return Outage(url, f'it shows "{shown}", and its other pages are gone', Doubt.SUDDEN)
        if len(statuses) > 1 and min(statuses) >= 500:
            return Outage(url, f'it shows "{shown}", and its other pages fail', Doubt.PASSING)
        return None

    async def _witnesses(self, url: str, old: Copy, new: Copy) -> list[tuple[str, Copy]]:
        """A copy that equals either text may be the same page at another address."""
        others = [each for each in await self.others(old) if each not in (url, old.url)]
        spread = others[:: max(len(others) // _WITNESSES, 1)][: 3 * _WITNESSES]
        found = []
        # A home page is the likeliest to come from a cache while the rest is down.
        for other in sorted(spread, key=lambda each: urlsplit(each).path == "/"):
            if (copy := await self.held(other)) and copy[1:3] not in (old[1:3], new[1:3]):
                found.append((other, copy))
        return found[:_WITNESSES]


def _as_copy(url: str, page: Snapshot) -> Copy:
    return Copy(url, page.document.title, page.text)


def _words(text: str) -> set[str]:
    """Without clocks, counters and request ids."""
    return {term for term in terms(text[:_COMPARED_CHARS]) if not any(map(str.isdigit, term))}


def _unlike(old: Copy, new: Copy) -> tuple[bool, bool]:
    """Whether the title is another, and whether most of the words are gone."""
    words = _words(old.text)
    retitled = _words(old.title[:200]) != _words(new.title[:200])
    return retitled, 2 * len(words & _words(new.text)) < len(words)


def _is_blanket(old: Copy, new: Copy, their_old: Copy | None, their_new: Copy) -> bool:
    """Whether two pages that were different have become the same."""
    if new[1:3] == their_new[1:3]:
        return True
    return _alike(new, their_new) and not (their_old and _alike(old, their_old))


def _alike(one: Copy, other: Copy) -> bool:
    """An error page may echo the address that it stands for."""
    echoes = _words(unquote(f"{one.url} {other.url}"))
    return one.title == other.title and _words(one.text) ^ _words(other.text) <= echoes


def is_cut(copy: Copy, teaser: Snapshot) -> bool:
    return len(copy.text) > 1.5 * len(teaser.text)


def is_same_page(one: Snapshot, other: Snapshot) -> bool:
    return _alike(_as_copy(one.url, one), _as_copy(other.url, other))
