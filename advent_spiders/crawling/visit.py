"""One address to fetch for a crawl, and what came of it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from advent_spiders.crawling.scope import Address, Scope
from advent_spiders.errors import AdventError, Code, expected
from advent_spiders.reading.document import PASSING
from advent_spiders.workers.pool import Crashed

if TYPE_CHECKING:
    from advent_spiders.crawling.duplicates import Gist
    from advent_spiders.crawling.request import CrawlRow
    from advent_spiders.crawling.traps import Shape
    from advent_spiders.items import Page
    from advent_spiders.reading.variant import Variant
    from advent_spiders.stores.snapshot import Snapshot

MAX_TRIES = 3
_PASSING = {Code.NETWORK_UNREACHABLE, Code.TIMEOUT, Code.RATE_LIMITED}


class Halt(AdventError):
    """A failure of the crawl's own machinery, which no page is to blame for."""


class Skip(AdventError):
    """The crawler's own rules forbid a request."""

    def __init__(self, reason: str, message: str, hint: str = "") -> None:
        super().__init__(Code.REFUSED, message, hint)
        self.reason = reason


@dataclass(frozen=True)
class Visit:
    """All that any machine needs to fetch and read an address."""

    url: str
    scope: Scope | None = None
    """Redirects must stay within it. The start page's may go anywhere."""
    guide: bool = False
    """It is a sitemap or llms.txt."""
    tries: int = 0
    stubs: int = 0
    """How many pages that only redirect led here."""
    variant: Variant = field(kw_only=True)
    copy_of: str = ""
    """The address that the two validators are of."""
    etag: str = ""
    last_modified: str = ""


@dataclass
class Outcome:
    snapshot: Snapshot | None = field(default=None, metadata=PASSING)
    links: list[tuple[str, str]] = field(default_factory=list)
    """(URL, label) of each link that may be followed."""
    sitemaps: list[str] = field(default_factory=list)
    is_list: bool = False
    """It only lists pages, whatever it was taken for."""
    canonical: str = ""
    gist: Gist | None = None
    """Where `snapshot` is only a part of the page."""
    redirect: str = ""
    """The page only leads there."""
    unchanged: bool = False
    """The site answered 304."""
    skipped: str = ""
    error: AdventError | None = field(default=None, metadata=PASSING)
    is_fresh: bool = field(default=False, metadata=PASSING)
    """No page before it had its records, or else its words and figures."""
    may_pass: bool = False
    """It failed in a way that another try may mend."""
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def failure(cls, raised: Exception) -> Outcome:
        error = expected(raised)
        if isinstance(error, Skip):
            return cls(skipped=error.reason, error=error)
        status = error.status or 0
        if error.code is Code.NOT_FOUND and 200 <= status < 300:  # no proof that it is gone
            return cls(skipped="standIn", error=error)
        passing = error.code in _PASSING or status == 429 or status >= 500
        return cls(
            skipped=re.sub("_(.)", lambda found: found[1].upper(), error.code),
            error=error,
            may_pass=isinstance(error, Crashed) or (passing and error.code is not Code.BLOCKED),
        )


class Role(Enum):
    ORDINARY = auto()
    NEXT = auto()  # the page goes on there, so it costs no depth and is no trap
    LISTED = auto()  # a product of the listing, wherever the site keeps it


class Found(NamedTuple):
    """A link as the ledger takes it."""

    address: Address
    label: str = ""
    guide: bool = False
    suspect: Shape | None = None
    priority: int = 0
    role: Role = Role.ORDINARY


@dataclass(eq=False)
class Entry:
    """An address of the ledger on its way through Scrapy. It lives in `meta["entry"]`."""

    id: int
    """0 for the start, until its page has fixed the scope."""
    url: str
    guide: bool = False
    tries: int = 0
    depth: int = 0
    outcome: Outcome | None = None
    """None if it was called off, and so stays in line."""
    found: list[Found] = field(default_factory=list)
    framing: list[tuple[str, str]] = field(default_factory=list)
    """The links of pages that only led on to this one."""
    page: Page | None = None
    row: CrawlRow | None = None
    delivered: bool = False
    """Its item came through every pipeline."""


@dataclass
class Link:
    """How a request was found. It lives in `meta["link"]`, from the callback to the scheduler."""

    on: Entry
    label: str = ""
    guide: bool = False
    role: Role = Role.ORDINARY
    suspect: Shape | None = None
    """What it shares with links that may be generated without end."""

    def refuse(self, address: Address, reason: str) -> None:
        """Have it counted under `skipped`, once however many pages hold it."""
        self.on.found.append(Found(address._replace(refusal=reason)))
