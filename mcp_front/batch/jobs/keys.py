"""The keys of a jobs file, and reading one table of them while noting every problem."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from advent_spiders.arguments import Param, by_name, folded, nearest, param_of, params_of
from advent_spiders.calls.page_request import PageArguments
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.crawling.request import CrawlRequest
from advent_spiders.errors import AdventError, invalid
from mcp_front.batch.jobs.job import Job, JobKind
from mcp_front.batch.jobs.lists import MAX_ITEMS

FILE_KEYS = (Param("version", "integer", least=1), Param("timezone", "string"))
# What a search's own table in `queries` may set. The job's marks belong to the job.
QUERY_KEYS = tuple(p for p in params_of(SearchArguments) if p.name not in ("queries", "onlyNew"))


def _keys(arguments: type, *left_out: str, **changes: dict[str, Any]) -> tuple[Param, ...]:
    kept = (param for param in params_of(arguments) if param.name not in left_out)
    return tuple(replace(param, **changes.get(param.name, {})) for param in kept)


_LONG_LIST = {"most": MAX_ITEMS}
TOOL_KEYS = {
    JobKind.SEARCH: _keys(SearchArguments, "onlyNew", queries=_LONG_LIST),
    JobKind.PAGES: _keys(
        PageArguments,
        *("outputFile", "overwrite", "screenshot"),
        urls=_LONG_LIST,
        highlights={"aliases": ()},  # in a job, `query` means a search
    ),
    # A resumed crawl would skip the pages whose rows the failed run dropped.
    JobKind.CRAWL: _keys(CrawlRequest, "url", "resume", "outputFile", "overwrite"),
}
PAGE_KEYS = (*(p for p in TOOL_KEYS[JobKind.PAGES] if p.name != "urls"), param_of(Job, "when"))
"""What a page's own table in `urls` may set."""
_OF_LISTS = ("column", "encoding", "maxWait", "queriesFile", "urlsFile", "concurrency")
JOB_KEYS = {
    JobKind.SEARCH: _keys(Job, "urlsFile", "crawl", "when", concurrency={"most": 16}),
    JobKind.PAGES: _keys(Job, "queriesFile", "crawl"),
    JobKind.CRAWL: _keys(Job, *_OF_LISTS),
}
_SUBJECTS = {
    JobKind.CRAWL: {"crawl"},
    JobKind.PAGES: {"url", "urls", "urlsfile"},
    JobKind.SEARCH: {"q", "query", "queries", "queriesfile"},
}


@dataclass
class Problems:
    """What is wrong with a jobs file, each under the place where it was found."""

    place: str = ""
    found: list[str] = field(default_factory=list)

    def at(self, place: str) -> Problems:
        return Problems(f"{self.place}{place}: ", self.found)

    def add(self, text: str) -> None:
        self.found += (self.place + line for line in text.split("\n"))

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except AdventError as error:
            plain = error.hint == invalid("").hint or "\n" in error.message
            self.add(error.message if plain else f"{error.message} {error.hint}")


def kind_of(table: Mapping[str, Any]) -> JobKind:
    """A job's kind, by the key that names its subject or else by the nearest misspelling."""
    keys = set(map(folded, table))
    for kind, subjects in _SUBJECTS.items():
        if keys & subjects:
            return kind
    for kind, subjects in _SUBJECTS.items():
        if any(difflib.get_close_matches(key, subjects, 1, 0.8) for key in keys):
            return kind
    raise invalid(
        "It has nothing to do.", "Give it queries, queries_file, urls, urls_file or crawl."
    )


def read_table(
    params: Sequence[Param], table: Mapping[str, Any], problems: Problems
) -> dict[str, Any]:
    """Like `read_values`, but nothing is ignored or lowered: nobody watches a batch run."""
    known, values = by_name(params), {}
    given: dict[str, str] = {}
    for key, value in table.items():
        if not (param := known.get(folded(key))):
            problems.add(_unknown(key, known))
        elif param.name in given:
            problems.add(f"{given[param.name]} and {key} are the same key. Keep one.")
        else:
            given[param.name] = key
            with problems.noted():
                if (value := _read(replace(param, name=key), value)) is not None:
                    values[param.field_name] = value
    return values


def _read(param: Param, value: Any) -> Any:
    def refuse(_: str) -> None:
        raise invalid(f"{param.name} is {value}, but must be at most {param.most}.")

    if value == 0 and param.least:
        raise invalid(f"{param.name} is 0, but must be at least {param.least}.")
    return param.read(value, refuse)


def _unknown(key: str, known: Mapping[str, Param]) -> str:
    for kind in JobKind:
        if folded(key) in (folded(param.name) for param in (*TOOL_KEYS[kind], *JOB_KEYS[kind])):
            return f"{key} does not belong here; it is a key of {kind} jobs."
    if folded(key) in (param.name for param in FILE_KEYS):
        return f"{key} belongs at the top of the file, above the first job."
    advice = f"; did you mean {close.field_name}?" if (close := nearest(key, known)) else "."
    return f"The key {key[:40]!r} is unknown{advice}"
