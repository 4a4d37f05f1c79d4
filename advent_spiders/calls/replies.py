"""What the operations give: typed for Python, and in the contract's JSON for everyone else."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any, cast

from advent_spiders.arguments import camel
from advent_spiders.errors import AdventError
from advent_spiders.invisible import cleaned

KEEP = {"keep": True}
"""Marks a field that is sent even when it is empty or false; only None leaves it out."""
HIDE = {"hide": True}
"""Marks a field that is no part of the JSON."""


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def on_one_line(json_text: str) -> str:
    """Escapes what JSON allows, but a terminal takes for a command or a reader for a line's end."""
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", json_text)


def json_size(value: Any) -> int:
    return len(to_json(value).encode(errors="replace"))


@dataclass(kw_only=True)
class Reply:
    """Fields go out in order, in camel case, so put status before long text."""

    def as_dict(self) -> dict[str, Any]:
        data, values = {}, vars(self)
        for name, key, keep in _layout(cast("type", type(self))):
            value = values[name]
            if value is not None and (keep or value or type(value) is int):
                # A page's text is clean already, and must match its offsets.
                is_clean = type(value) is str and (value.isascii() or name == "content")
                data[key] = value if is_clean else _plain(value)
        return data

    def masked(self, mask: Callable[[str], str]) -> Reply:
        """This reply with the secrets in its failures masked."""
        return self

    @property
    def failed(self) -> bool:
        return False

    @property
    def pictures(self) -> list[Picture]:
        return []


@cache
def _layout(kind: type) -> list[tuple[str, str, bool]]:
    shown = (each for each in fields(kind) if "hide" not in each.metadata)
    return [(each.name, camel(each.name), "keep" in each.metadata) for each in shown]


def _plain(value: Any) -> Any:
    if isinstance(value, Reply):
        return value.as_dict()
    return [_plain(each) for each in value] if isinstance(value, list) else cleaned(value)


@dataclass(frozen=True)
class Picture:
    data: bytes = field(repr=False)
    mime_type: str


@dataclass(kw_only=True)
class Failure(Reply):
    """One failed item of a batch."""

    error: AdventError
    query: str = ""
    url: str = ""

    def as_dict(self) -> dict[str, Any]:
        subject = {"query": self.query} if self.query or not self.url else {"url": self.url}
        return subject | self.error.reply()

    def masked(self, mask: Callable[[str], str]) -> Failure:
        return replace(self, error=self.error.masked(mask), url=mask(self.url))

    @property
    def failed(self) -> bool:
        return True


@dataclass(kw_only=True)
class Batch(Reply):
    count: int
    warnings: list[str] = field(default_factory=list)
    path: str = ""
    size: int | None = None
    results: list[Any] = field(metadata=KEEP)

    def masked(self, mask: Callable[[str], str]) -> Batch:
        return replace(self, results=[result.masked(mask) for result in self.results])

    def as_dict(self) -> dict[str, Any]:
        if not self.failed:
            return super().as_dict()
        first = self.results[0].error
        summary = {"error": f"All {self.count} failed.", "code": first.code, "hint": first.hint}
        return summary | super().as_dict()

    @property
    def failed(self) -> bool:
        return bool(self.results) and all(result.failed for result in self.results)

    @property
    def pictures(self) -> list[Picture]:
        return [picture for result in self.results for picture in result.pictures]


@dataclass(kw_only=True)
class Span(Reply):
    start_char: int
    end_char: int


@dataclass(kw_only=True)
class Snippet(Span):
    score: float = field(metadata=KEEP)
    terms: list[str] = field(metadata=KEEP)
    section: str = ""
    page: int | None = None
    table_head: str = ""
    """Where it begins among a table's rows."""
    context: str


@dataclass(kw_only=True)
class Match(Span):
    section: str = ""
    page: int | None = None
    hits: list[Span]
    context: str


@dataclass(kw_only=True)
class Section(Span):
    level: int
    title: str


@dataclass(kw_only=True)
class PageResult(Reply):
    url: str
    title: str = ""
    site: str = ""
    author: str = ""
    date: str = ""
    content_type: str = ""
    language: str = ""
    languages: list[str] = field(default_factory=list)
    status_code: int | None = None
    via: str = ""
    cached: bool = False
    retrieved: str = ""
    archived: str = ""
    refid: str = ""
    start_char: int | None = None
    end_char: int | None = None
    total_length: int = 0
    truncated: bool = field(default=False, metadata=KEEP)
    expanded: str = ""
    total_pages: int | None = None
    ended: str = ""
    """Why `pages` went no further."""
    next_url: str = ""
    hint: str = ""
    warnings: list[str] = field(default_factory=list)
    path: str = ""
    size: int | None = None
    find: str = ""
    total_matches: int | None = None
    total_windows: int | None = None
    matches: list[Match] | None = field(default=None, metadata=KEEP)
    prompt: str = ""
    answered_by: str = ""
    answer: str = ""
    highlights: str = ""
    total_snippets: int | None = None
    snippets: list[Snippet] | None = field(default=None, metadata=KEEP)
    total_headings: int | None = None
    outline: list[Section] | None = field(default=None, metadata=KEEP)
    total_elements: int | None = None
    total_records: int | None = None
    next_offset: int | None = None
    records: list[dict[str, Any]] | None = field(default=None, metadata=KEEP)
    data: dict[str, Any] | None = field(default=None, metadata=KEEP)
    product: dict[str, Any] | None = None
    controls: list[str] | None = field(default=None, metadata=KEEP)
    since: str = ""
    """When the copy that it is compared with was read."""
    changed: bool | None = field(default=None, metadata=KEEP)
    diff: str = ""
    content: str | None = field(default=None, metadata=KEEP)
    images: list[Picture] = field(default_factory=list, metadata=HIDE)

    @property
    def pictures(self) -> list[Picture]:
        return self.images


@dataclass(kw_only=True)
class Result(Reply):
    title: str = field(metadata=KEEP)
    url: str
    description: str = ""
    source: str = ""
    engine: str = ""
    engines: list[str] = field(default_factory=list)
    date: str = ""
    authors: list[str] = field(default_factory=list)
    venue: str = ""
    year: int | None = None
    doi: str = ""
    arxiv_id: str = ""
    citations: int | None = None
    open_url: str = ""
    image_url: str = ""
    thumbnail_url: str = ""
    width: int | None = None
    height: int | None = None
    summary: str = ""
    refid: str = ""
    read_error: dict[str, Any] = field(default_factory=dict)
    passages: list[Snippet] = field(default_factory=list)
    content_status: str = ""
    content: str = ""
    ranks: dict[str, int] = field(default_factory=dict, metadata=HIDE)
    """Its place in each engine's list, from 1."""


@dataclass(kw_only=True)
class EngineFailure(Reply):
    engine: str
    code: str
    message: str
    hint: str
    status_code: int | None = None
    retry_after_seconds: int | None = None
    tried: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Filters(Reply):
    freshness: str = ""
    freshness_window: str = ""
    freshness_by_engine: dict[str, str] = field(default_factory=dict)
    undated: int | None = None
    topic: str = ""
    topic_applied_by: list[str] | None = field(default=None, metadata=KEEP)
    language: str = ""
    language_by_engine: dict[str, str] = field(default_factory=dict)
    include_domains: list[str] = field(default_factory=list)
    exclude_domains: list[str] = field(default_factory=list)
    removed: dict[str, int] = field(default_factory=dict)


@dataclass(kw_only=True)
class SearchResult(Reply):
    query: str
    engines: list[str]
    total_results: int
    offset: int | None = None
    next_offset: int | None = None
    duplicates_removed: int = 0
    cached: bool = False
    retrieved: str = ""
    already_seen: int | None = None
    since: str = ""
    empty_engines: list[str] = field(default_factory=list)
    partial_failures: list[EngineFailure] = field(default_factory=list, metadata=KEEP)
    filters: Filters | None = None
    truncated: bool | None = None
    hint: str = ""
    warnings: list[str] = field(default_factory=list)
    engram_error: str = ""
    engram_memories: list[str] = field(default_factory=list)
    results: list[Result] = field(default_factory=list, metadata=KEEP)
