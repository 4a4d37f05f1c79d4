"""The arguments of `crawl`, the request that they make, and its reply."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from advent_spiders.arguments import PathText, arg, taken_from
from advent_spiders.calls.page_request import MAX_URL_CHARS, check_selectors, web_url
from advent_spiders.calls.replies import HIDE, KEEP, Reply
from advent_spiders.crawling.scope import without_section
from advent_spiders.errors import invalid
from advent_spiders.reading.variant import (
    LONGEST_SELECTOR,
    GivenFields,
    Variant,
    read_fields,
)
from advent_spiders.settings import FILE_EXPORTERS


def _max_pages(most: int) -> Any:
    return arg(
        0, "Default 20; 1000 with outputFile or format.", least=1, most=most, aliases=("limit",)
    )


@dataclass(frozen=True)
class CrawlArguments:
    """What an agent may ask for. One that is named as in `Variant` holds for every page."""

    url: str = arg("", "Where to start.", most=MAX_URL_CHARS, required=True)
    _: KW_ONLY
    max_pages: int = _max_pages(5000)
    max_depth: int = arg(2, "Link hops from url. Default 2.", least=0, most=10_000)
    include: Sequence[str] = arg(
        (), "Path globs to stay within, such as /docs/*. Default: url's folder.", most=100
    )
    exclude: Sequence[str] = arg((), "Path globs to leave out.", most=100)
    query: str = arg(
        "", "Read the links most promising for this first, and return passages.", verbatim=True
    )
    map_only: bool = arg(False, "Only list URLs, from sitemaps first.")
    output_dir: PathText = arg("", "Also write Markdown files and an index to this folder.")
    output_file: PathText = arg(
        "", "Write all rows to this .csv, .xlsx or .jsonl file; return a few."
    )
    overwrite: bool = arg(False, "Replace outputFile; an agent's call keeps a copy.")
    format: str = arg(
        "article",
        "product: a record for each product in url's listing.",
        choices=("article", "product"),
    )
    render: str = arg(
        "never",
        "Run scripts: never (default), auto (on empty pages), always.",
        choices=("never", "auto", "always"),
    )
    select: str = arg(
        "", "CSS selector: read only these elements of every page.", most=LONGEST_SELECTOR
    )
    fields: GivenFields = arg(
        (),
        'Make each selected element a record: ["title=h3","link=a::attr(href)"].',
        reader=read_fields,
    )
    include_links: bool = arg(False, "Keep links in the text. Default false.", listed=False)

    @cached_property
    def variant(self) -> Variant:
        return taken_from(self, Variant)


@dataclass(frozen=True, kw_only=True)
class CrawlRequest(CrawlArguments):
    """What the user may ask for: on the command line, in a jobs file or from Python."""

    max_pages: int = _max_pages(1_000_000)
    concurrency: int = arg(8, "Requests at once. Default 8.", least=1, most=64)
    logins: bool = arg(False, "Send your stored cookies. Default false.")
    resume: bool | None = arg(None, "Go on from an interruption; --no-resume starts afresh.")
    """True goes on from saved progress and False discards it; None saves none."""
    redis: str = arg("", "Have the workers at this redis:// URL fetch.", verbatim=True)
    watched: bool = False

    def __post_init__(self) -> None:
        url = without_section(web_url(self.url.strip("<>")), routes=self.render != "never")
        vars(self).update(url=url, query=self.query.strip(), redis=self.redis.strip())
        if "@" in urlsplit(url).netloc:
            raise invalid(
                "url holds a user name, which a crawl would copy into every address it stores.",
                "Leave it out. To crawl while signed in, store cookies and use --logins.",
            )
        if self.redis and self.logins:
            raise invalid(
                "logins cannot be used with `redis`: cookies never leave this machine.",
                "Leave out one of them.",
            )
        check_selectors(self.select, self.variant.named_selectors, self.format)
        if self.variant.is_part and self.map_only:
            other = "`select`" if self.select else "`format`"
            raise invalid(f"mapOnly reads no pages, so {other} has nothing to read.", "Give one.")
        is_export = self.output_file or self.format == "product"
        vars(self).update(max_pages=self.max_pages or (1000 if is_export else 20))
        if Path(self.output_dir).suffix.lower()[1:] in FILE_EXPORTERS:
            raise invalid(
                "outputDir names a file, but is a folder for Markdown.", "Use outputFile."
            )

    def __repr__(self) -> str:
        """Without `redis`, which may hold a password."""
        return self.identity

    @property
    def identity(self) -> str:
        """What makes it the same crawl. It names the progress file, so its form must stay."""
        # How the pages are fetched may change between runs; which pages may not.
        more: tuple[object, ...]
        more = (self.render.replace("never", ""), self.select, self.fields, self.variant.further)
        more += (self.format.replace("article", ""), bool(self.output_file))
        return (
            f"CrawlRequest(url={self.url!r}, max_pages={self.max_pages}, "
            f"max_depth={self.max_depth}, include={tuple(self.include)!r}, "
            f"exclude={tuple(self.exclude)!r}, query={self.query!r}, map_only={self.map_only}, "
            f"output_dir={str(self.output_dir)!r}, include_links={self.include_links}, "
            f"concurrency=0, logins={self.logins}, resume=None)"
        ) + "".join(map(repr, filter(None, more)))


@dataclass(kw_only=True)
class CrawlRow(Reply):
    """One page of a crawl."""

    url: str
    title: str = ""
    refid: str = ""
    total_length: int | None = None
    file: str = ""
    """Relative to the output folder."""
    passages: list[dict[str, Any]] = field(default_factory=list)
    total_records: int | None = None
    records: list[dict[str, Any]] | None = field(default=None, metadata=KEEP)
    for_file: dict[str, Any] | None = field(default=None, metadata=HIDE)
    """What `outputFile` holds of it besides. Only the ledger keeps this."""


@dataclass(kw_only=True)
class CrawlResult(Reply):
    status: str
    """`running`, `completed`, or `failed` where the site made the crawl stop early."""
    error: str = ""
    code: str = ""
    url: str
    total_pages: int
    total_records: int | None = None
    resumed_pages: int | None = None
    gone_pages: int | None = None
    """Pages of an earlier crawl that the site no longer has, and that search no longer finds."""
    unsearchable_pages: int | None = None
    """Pages that the library could not keep."""
    skipped: dict[str, int] = field(default_factory=dict)
    failures: list[dict[str, str]] = field(default_factory=list)
    """The first few pages that could not be read, and why."""
    output_dir: str = ""
    index: str = ""
    path: str = ""
    size: int | None = None
    hint: str = ""
    warnings: list[str] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    """The first few in `outputFile`."""
    pages: list[CrawlRow] = field(default_factory=list, metadata=KEEP)
    """Empty where they are in `outputFile`."""
    searchable: bool = field(default=False, metadata=HIDE)
    """Whether the `library` engine finds these pages."""
    unmatched: bool = field(default=False, metadata=HIDE)
    """`select` matched nothing, and `hint` says what would."""

    def as_dict(self) -> dict[str, Any]:
        return {k: v for k, v in super().as_dict().items() if k != "pages" or not self.path}

    @property
    def failed(self) -> bool:
        return self.status == "failed"
