"""What spiders hand to the pipelines."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import IO, TYPE_CHECKING

from advent_spiders.errors import AdventError
from advent_spiders.query import Query

if TYPE_CHECKING:
    from advent_spiders.calls.call import Call
    from advent_spiders.calls.page_request import PageRequest
    from advent_spiders.calls.replies import Reply, Result, Snippet
    from advent_spiders.stores.doubts import Outage
    from advent_spiders.stores.snapshot import Snapshot


class Support(StrEnum):
    """What an engine does with a filter."""

    APPLIED = "applied"
    BEST_EFFORT = "best_effort"
    UNSUPPORTED = "unsupported"


@dataclass
class Hit:
    """One result as an engine gave it. Text is plain: no tags, no entities."""

    url: str
    title: str
    description: str = ""
    date: str = ""
    """An ISO day, month or year, and only one that the source states."""
    authors: list[str] = field(default_factory=list)
    venue: str = ""
    year: int | None = None
    doi: str = ""
    arxiv_id: str = ""
    citations: int | None = None
    open_url: str = field(default="", kw_only=True)
    """A paper's free full text."""
    image_url: str = field(default="", kw_only=True)
    """The picture itself, where `url` is the page that shows it."""
    thumbnail_url: str = field(default="", kw_only=True)
    width: int | None = field(default=None, kw_only=True)
    height: int | None = field(default=None, kw_only=True)
    content: str = field(default="", kw_only=True)
    """The page's passages as Markdown, from an engine that answers with them."""
    summary: str = ""
    """A model's answer that came with the results."""
    refid: str = ""
    passages: list[Snippet] = field(default_factory=list, kw_only=True)
    """What matched in the page that `refid` names, best first."""
    wrapped: bool = False
    """`url` is a click-through link that only a request can open: see `EngineSpider.unwrap`."""


@dataclass
class Answer:
    """One engine's answer: hits, a true zero, or a failure."""

    engine: str
    hits: list[Hit] = field(default_factory=list)
    error: AdventError | None = None
    chinese: bool = False
    freshness: Support = Support.UNSUPPORTED
    applied_topic: bool = False
    cached: bool = False
    retrieved: str = ""
    warnings: list[str] = field(default_factory=list)
    nearness: float | None = None
    """How near its hits are to the query in meaning, once the model has been asked."""
    hint: str = ""
    """What the engine knows of its hits as a whole, such as what to try if they are poor."""


@dataclass(kw_only=True)
class Item:
    """What the pipelines work on. They leave their outcome in `reply`."""

    call: Call
    reply: Reply | None = None
    for_feed: bool = False
    """It ends in a feed export, which wants the reply's JSON rather than the item."""


@dataclass
class Search(Item):
    """All that the engines found for one query. The pipelines turn answers into results."""

    query: Query
    answers: list[Answer]
    results: list[Result] = field(default_factory=list)
    removed: dict[str, int] = field(default_factory=dict)
    duplicates: int = 0
    already_seen: int | None = None
    since: str = ""
    memories: list[str] = field(default_factory=list)
    memories_error: str = ""


@dataclass
class Joined:
    """What came of following `nextUrl`."""

    pages: int = 0
    ended: str = ""
    records: int = 0
    length: int = 0
    """These two count what is in `spool`."""
    spool: IO[str] | None = None
    """A line of JSON for each page, where its records go to a file and not into the text."""


@dataclass
class Page(Item):
    """A page that was read, and what the caller wants of it."""

    request: PageRequest
    snapshot: Snapshot
    cached: bool = False
    seconds: float = 0
    cache_key: str = ""
    stamp: str = ""
    """The cookies and permissions that it was read under; a cached copy needs the same."""
    fell_back: str = ""
    """Why the general reader stood in for the site's own."""
    outage: Outage | None = None
    """Why it may only stand in for a site that is down."""
    joined: Joined | None = None
