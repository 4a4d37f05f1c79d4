"""One checked job, and the report of one run of it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from enum import StrEnum
from pathlib import Path
from typing import Any

from advent_spiders import catalog
from advent_spiders.arguments import TRUTH, Param, arg
from advent_spiders.calls.page_request import MAX_URL_CHARS, PageArguments, PageRequest, web_url
from advent_spiders.calls.replies import KEEP, Reply
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.core.output import safe_name
from advent_spiders.crawling.request import CrawlArguments
from advent_spiders.errors import AdventError, invalid
from advent_spiders.query import Query
from advent_spiders.reading.changes.condition import Condition
from advent_spiders.reading.variant import Variant
from mcp_front.batch.jobs.lists import ListFile
from mcp_front.batch.jobs.notify_addresses import Address
from mcp_front.batch.jobs.schedule import Schedule

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_PROBLEMS_SHOWN = 10
_MAX_TEXTS = 100
_PLAIN_WORDS = re.compile(r"\w[^:]{0,500}")


class JobKind(StrEnum):
    SEARCH = "search"
    PAGES = "pages"
    CRAWL = "crawl"


def _texts(name: str) -> Any:
    """One text or a list, never split at commas, and never quoted back: it may be a secret."""

    def read(value: Any) -> list[str]:
        texts = value if isinstance(value, list) else [value]
        if len(texts) > _MAX_TEXTS or not all(isinstance(t, str) and len(t) < 4096 for t in texts):
            raise invalid(f"{name} must be a list of at most {_MAX_TEXTS} texts in quotes.")
        return list(dict.fromkeys(text for text in texts if text.strip()))

    return arg((), verbatim=True, reader=read)


def _switch_or_name(value: Any) -> Any:
    switch = TRUTH.get(str(value).strip().lower())
    return (
        Param("only_new", "string", most=200).read(value, lambda _: None)
        if switch is None
        else switch
    )


@dataclass(frozen=True)
class Wanted:
    """An address of a job, with the job's options or those of its own table."""

    url: str
    arguments: PageArguments
    when: Condition | None = None

    @property
    def request(self) -> PageRequest:
        return PageRequest.of(self.url, self.arguments)


@dataclass(frozen=True, kw_only=True)
class Job:
    """Its fields made by `arg` are the keys that a job has beside its tool's arguments."""

    name: str = arg("", most=100)
    output: str = arg("")
    """As the user wrote it, placeholders and all."""
    append: bool = arg(None)
    delimiter: str = arg(",", choices=(",", ";"))
    only_new: bool | str = arg("", reader=_switch_or_name)
    changes: bool = arg(False)
    ignore: Sequence[str] = _texts("ignore")
    when: str = arg("", most=300)
    notify: Sequence[str] = _texts("notify")
    schedule: str = arg("")
    strict: bool = arg(False)
    column: str = arg("")
    encoding: str = arg("", most=40)
    max_wait: float = arg(60, least=0, most=86_400)
    queries_file: str = arg("")
    urls_file: str = arg("")
    crawl: str = arg("", most=MAX_URL_CHARS)
    concurrency: int = arg(8, least=1, most=32)

    kind: JobKind
    source: Path
    """The jobs file."""
    zone: tzinfo
    arguments: SearchArguments | PageArguments | CrawlArguments
    inline: list[Any] = field(default_factory=list)
    list_file: ListFile | None = None
    addresses: list[Address] = field(default_factory=list)
    timetable: Schedule | None = None
    condition: Condition | None = None
    """`when`, for the pages that have no table."""

    def __post_init__(self) -> None:
        if self.append is None:  # replacing would lose the news of a run that nobody has read
            vars(self).update(append=bool(self.only_new or self.changes))

    def __repr__(self) -> str:
        """Without `notify`, which may hold a secret."""
        return f"Job({self.name!r})"

    @property
    def readings(self) -> list[Variant]:
        """How its pages are read: in the job's way, and in each table's."""
        own = [item.arguments for item in self.inline if isinstance(item, Wanted)]
        shared = [self.arguments] * bool(self.list_file or len(own) < len(self.inline))
        return [each.variant for each in shared + own if not isinstance(each, SearchArguments)]

    @property
    def columns(self) -> list[str]:
        """The names in its records; none where a row is a page, whose diff names the records."""
        if self.changes or (isinstance(self.arguments, PageArguments) and self.arguments.since):
            return []
        return list(dict.fromkeys(name for each in self.readings for name in each.columns))

    @property
    def identity(self) -> str:
        return digest(f"{self.source}\0{self.name.casefold()}")

    @property
    def seen_name(self) -> str:
        """The name that its marks are stored under; "" if it has none."""
        if self.changes or self.only_new is True:
            return f"batch {self.identity}"
        return self.only_new or ""

    def place(self, text: str, moment: datetime | None = None) -> Path:
        """Where a path in the jobs file leads for a run at `moment`, or at any time for None."""
        fills = {"name": safe_name(self.name)}
        if moment:
            fills |= {"date": f"{moment:%Y-%m-%d}", "time": f"{moment:%H%M%S}"}
        filled = PLACEHOLDER.sub(lambda found: fills.get(found[1].lower(), found[0]), text)
        return (self.source.parent / Path(filled).expanduser()).resolve()

    def items(self, warn: Callable[[str], object] = lambda _: None) -> list[Any]:
        """The queries or addresses, each checked. The list is read anew every time."""
        placed = [(f"Item {number}", item) for number, item in enumerate(self.inline, 1)]
        if listed := self.list_file:
            lines = listed.read(warn)
            placed += [(f"Line {number} of {listed.path}", item) for number, item in lines]
        items, problems = {}, []
        for place, item in placed:
            items[repr(item)] = item
            try:
                self._check(item)
            except AdventError as error:
                problems.append(f"{place}: {error.message}")
        if problems:
            more = len(problems) - _PROBLEMS_SHOWN
            shown = problems[:_PROBLEMS_SHOWN] + [f"{more:,} more are wrong too."] * (more > 0)
            raise invalid("\n".join(shown), "Correct or remove each.")
        return list(items.values())

    def _check(self, item: Any) -> None:
        if isinstance(self.arguments, SearchArguments):
            # The whole check is too slow for a list of 100,000, and plain words cannot fail it.
            if not (isinstance(item, str) and _PLAIN_WORDS.fullmatch(item)):
                Query.of(item, self.arguments, lambda _: None)
        elif isinstance(self.arguments, PageArguments):
            request = PageRequest.of(getattr(item, "url", item), PageArguments())
            patterns = filter(None, (reader.pattern for reader in catalog.readers().values()))
            try:
                web_url(request.url)
            except AdventError:
                if not request.is_refid and not any(p.match(request.url) for p in patterns):
                    raise


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


@dataclass(kw_only=True)
class JobReport(Reply):
    job: str
    status: str = "completed"
    """`completed`; `partial` if some items failed; `failed` if nothing was written or marked."""
    started: str
    seconds: float = field(default=0, metadata=KEEP)
    error: str = ""
    code: str = ""
    hint: str = ""
    output: str = ""
    appended: bool = False
    rows: int = 0
    already_seen: int | None = None
    """Results delivered before, and pages whose text is the same."""
    notified: int | None = None
    """Messages that an address took."""
    undelivered: int | None = None
    """Notices that wait for the next run."""
    total_failures: int = 0
    failures: list[dict[str, Any]] = field(default_factory=list)
    """The first few."""
    skipped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return self.status == "failed"
