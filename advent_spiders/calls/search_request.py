"""The arguments of `web`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from advent_spiders.arguments import arg

MAX_QUERY_CHARS = 2000
MAX_OFFSET = 90


@dataclass(frozen=True)
class SearchArguments:
    query: str = arg(
        "",
        "What to search for. cites:ID or references:ID follows a DOI's or arXiv id's citations.",
        most=MAX_QUERY_CHARS,
        verbatim=True,
        aliases=("q",),
        plural="queries",
    )
    _: KW_ONLY
    queries: Sequence[str | Mapping[str, Any]] = arg(
        (), "1-10 searches in one call, instead of query.", most=10, verbatim=True
    )
    limit: int = arg(10, "Results per query. Default 10.", least=1, most=50)
    offset: int = arg(
        0, "Results to skip: an earlier reply's nextOffset.", least=0, most=MAX_OFFSET
    )
    engines: Sequence[str] = arg((), "Leave out to choose automatically.", aliases=("engine",))
    read: int = arg(
        0,
        "Also read this many top results and attach the best passages among them. Default 0.",
        least=0,
        most=10,
    )
    freshness: str = arg("", "day, week, month, year or YYYY-MM-DD..YYYY-MM-DD.")
    topic: str = arg("general", "Default general.", choices=("general", "news", "images"))
    language: str = arg("", "A tag such as en or zh-CN. Default: detected from the query.")
    include_domains: Sequence[str] = arg(
        (), "Only these domains and subdomains; may have a path.", most=50
    )
    exclude_domains: Sequence[str] = arg((), "Drop these domains.", most=50)
    include_content: bool = arg(
        False, "Attach each result's whole text, condensed past 3,000 tokens. Costly: prefer read."
    )
    only_new: str = arg(
        "", "Any name: return only results that no earlier search under it gave.", most=200
    )
    search_mode: str = arg(
        "auto",
        "When to use a browser: request (never), auto (after a block; default), playwright.",
        choices=("request", "auto", "playwright"),
    )
    dedupe: bool = arg(True, "Fold duplicates. Default true.")
    use_cache: bool = arg(True, "false asks afresh. Default true.")
    include_engram: bool = arg(True, "Attach Engram memories, if set up. Default true.")
