"""Reads a jobs file and checks all of it, so that a run never stops at a typing mistake."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PureWindowsPath
from typing import Any

import regex

from advent_spiders.arguments import folded
from advent_spiders.calls.page_request import PageArguments, PageRequest
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.core.output import check_writable, exporter_for
from advent_spiders.core.process import Process
from advent_spiders.crawling.request import CrawlArguments, CrawlRequest
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.query import Query
from advent_spiders.reading.changes.condition import Condition
from advent_spiders.reading.changes.noise import pattern_of
from advent_spiders.reading.variant import Variant
from advent_spiders.searching.choice import choose, unusable
from mcp_front.batch.jobs import keys
from mcp_front.batch.jobs.encoding import SAVE, read_words
from mcp_front.batch.jobs.job import PLACEHOLDER, Job, JobKind, Wanted
from mcp_front.batch.jobs.keys import Problems
from mcp_front.batch.jobs.lists import ListFile
from mcp_front.batch.jobs.notify_addresses import address_of
from mcp_front.batch.jobs.schedule import Schedule, time_zone

VERSION = 1
MAX_JOBS = 100

_NOT_COMPARED = ("highlights", "prompt", "start_char", "end_char", "max_length", "offset", "since")
_NOT_SET = {"select": "", "fields": (), "find": "", "when": ""}
_SINGLE_QUOTES = "Write a Windows path with forward slashes, or in single quotes."


@dataclass
class JobsFile:
    jobs: list[Job]
    warnings: list[str]


def load(path: Path, process: Process) -> JobsFile:
    """The jobs of a file; or one error that lists every problem in it."""
    warnings: list[str] = []
    document, problems = _parse(path, warnings), Problems()
    sections = [document.pop(key) for key in list(document) if folded(key) in ("job", "jobs")]
    top = keys.read_table(keys.FILE_KEYS, document, problems)
    if top.get("version", VERSION) > VERSION:
        raise invalid(
            f"{path} is a version {top['version']} jobs file; this Advent reads version {VERSION}.",
            "Upgrade Advent, or correct version.",
        )
    zone: tzinfo = UTC
    with problems.noted():
        zone = time_zone(top.get("timezone", ""))
    reader, loaded = _Reader(path.resolve(), zone, process, warnings), JobsFile([], [])
    for number, table in enumerate(_tables(sections, problems), 1):
        name = next((value for key, value in table.items() if folded(key) == "name"), "")
        here = problems.at(f"Job {str(name)[:60]!r}" if name else f"Job {number}")
        with here.noted():
            loaded.jobs.append(reader.job(table, here))
    _check_together(loaded.jobs, problems)
    loaded.warnings = list(dict.fromkeys(warnings))
    if found := list(dict.fromkeys(map(process.secrets.mask, problems.found))):
        raise AdventError(
            Code.INVALID_ARGUMENT,
            f"{path} cannot be run:" + "".join(f"\n- {problem}" for problem in found),
            "Nothing was started. Correct the file, then try it with --check.",
            details={"problems": found, "warnings": loaded.warnings},
        )
    return loaded


def _parse(path: Path, warnings: list[str]) -> dict[str, Any]:
    text = read_words(path, "The jobs file", f"{SAVE}.", warnings.append)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        at, lines = re.search(r"at line (\d+)", str(error)), text.split("\n")
        line = lines[int(at[1]) - 1] if at else ""
        hint = "Text needs quotes, true and false are lower case, and a job starts with [[job]]."
        if re.search("[“”‘’＝，\xa0\u3000]", line):
            hint = "That line has a curly quote, or a full-width or non-breaking character."
            hint += " Type the plain one."
        elif line.startswith("```"):
            hint = "Remove the lines of the code fence."
        elif "\\" in line:
            hint = _SINGLE_QUOTES
        raise invalid(f"{path} is not valid TOML: {error}.", hint) from None


def _tables(sections: list[Any], problems: Problems) -> list[dict[str, Any]]:
    """The jobs, whether written `[[job]]` or `[job]`."""
    tables = [t for each in sections for t in (each if isinstance(each, list) else [each])]
    if not tables or not all(isinstance(table, dict) for table in tables):
        problems.add("It holds no job. Start each with a [[job]] line.")
    elif len(tables) > MAX_JOBS:
        problems.add(f"It holds {len(tables)} jobs; the limit is {MAX_JOBS}. Split the file.")
    else:
        return tables
    return []


class _Reader:
    def __init__(self, source: Path, zone: tzinfo, process: Process, warnings: list[str]) -> None:
        self._source, self._zone, self._process = source, zone, process
        self.warnings = warnings

    def job(self, table: Mapping[str, Any], problems: Problems) -> Job:
        """The job, as far as it can be read."""
        kind = keys.kind_of(table)
        read = keys.read_table((*keys.TOOL_KEYS[kind], *keys.JOB_KEYS[kind]), table, problems)
        given = {folded(key) for key, value in table.items() if _is_given(value)}
        for key in sorted({"name", "output"} - given):
            problems.add(f"{key} is missing.")
        asked = {
            p.field_name: read.pop(p.field_name)
            for p in keys.TOOL_KEYS[kind]
            if p.field_name in read
        }
        arguments: SearchArguments | PageArguments | CrawlArguments = CrawlArguments()
        # A job that runs often wants today's answer.
        fresh: dict[str, Any] = {"use_cache": False, **asked}
        if kind is JobKind.SEARCH:
            arguments, read = SearchArguments(**fresh), {"concurrency": 1} | read
        elif kind is JobKind.PAGES:
            arguments = PageArguments(**fresh)
        output = read.pop("output", "")
        job = Job(**read, kind=kind, source=self._source, zone=self._zone, arguments=arguments)
        _check_watching(job, problems)
        for place, written in enumerate(job.notify, 1):
            with problems.noted():
                job.addresses.append(address_of(written, place, self._process))
        if job.schedule:
            with problems.noted():
                job = replace(job, timetable=Schedule.parse(job.schedule, self._zone))
        if output:
            with problems.noted():
                job = replace(job, output=_path(output, "output"))
                exporter_for(job.place(job.output), "output")
                check_writable(job.place(job.output, datetime.now(self._zone)))
        if isinstance(arguments, SearchArguments):
            return self._searches(job, arguments, asked, problems)
        if isinstance(arguments, PageArguments):
            return self._pages(job, arguments, problems)
        return self._crawl(job, asked, problems)

    def _crawl(self, job: Job, asked: dict[str, Any], problems: Problems) -> Job:
        if folder := asked.get("output_dir"):
            with problems.noted():
                folder = asked["output_dir"] = _path(folder, "output_dir")
                check_writable(job.place(folder, datetime.now(self._zone)), folder=True)
        with problems.noted():
            if not job.crawl:
                raise invalid("crawl must be the address to start at.")
            request = CrawlRequest(job.crawl, **asked)
            when = _condition(job.when, job, request.variant)
            return replace(job, arguments=request, inline=[request.url], condition=when)
        return job

    def _pages(self, job: Job, arguments: PageArguments, problems: Problems) -> Job:
        job = _listed(job, "urls", (arguments.url, *arguments.urls), job.urls_file, problems)
        if job.list_file or not all(isinstance(item, dict) for item in job.inline):
            job = replace(job, condition=_check_reading(job, arguments, job.when, problems))
        for place, item in enumerate(job.inline):
            if isinstance(item, dict):
                job.inline[place] = _page(item, job, arguments, problems.at(f"Item {place + 1}"))
        if job.columns and not all(each.columns for each in job.readings):
            problems.add(
                "Some pages give records and some text, which one file cannot hold. Use two jobs."
            )
        self._check_items(job, problems)
        return job

    def _searches(
        self, job: Job, arguments: SearchArguments, asked: Mapping[str, Any], problems: Problems
    ) -> Job:
        items = (arguments.query, *arguments.queries)
        job = _listed(job, "queries", items, job.queries_file, problems)
        self._check_search(asked, job, problems)
        for place, item in enumerate(job.inline):
            if isinstance(item, dict):
                job.inline[place] = self._query(item, job, problems.at(f"Item {place + 1}"))
        texts = [item.get("query") if isinstance(item, dict) else item for item in job.inline]
        self._check_items(replace(job, arguments=SearchArguments(), inline=texts), problems)
        return job

    def _check_items(self, job: Job, problems: Problems) -> None:
        """Options are checked apart, so that a wrong one is not said for every item."""
        with problems.noted():
            job.items(self.warnings.append)

    def _query(self, item: Mapping[str, Any], job: Job, problems: Problems) -> dict[str, Any]:
        """A table in `queries`, which overrides the job's options for one query."""
        own = keys.read_table(keys.QUERY_KEYS, item, problems)
        self._check_search(own, job, problems)
        # Its JSON is a stored key, so the names and their order must stay.
        return {p.name: own[p.field_name] for p in keys.QUERY_KEYS if p.field_name in own}

    def _check_search(self, options: Mapping[str, Any], job: Job, problems: Problems) -> None:
        # One option at a time, because `Query.of` stops at its first problem.
        for name in (p.field_name for p in keys.QUERY_KEYS if p.name != "query"):
            if name not in options:
                continue
            with problems.noted():
                query = Query.of("any", SearchArguments(**{name: options[name]}), lambda _: None)
                engines = choose(query, self._process).first if name == "engines" else ()
                for error in filter(None, (unusable(each, self._process) for each in engines)):
                    self.warnings.append(f"Job {job.name!r}: {error.message} {error.hint}")


def _listed(job: Job, key: str, items: Iterable[Any], file: str, problems: Problems) -> Job:
    job = replace(job, inline=[each for each in items if each not in (None, "")])
    if not job.inline and not file:
        problems.add(f"It needs {key} or {key}_file.")
    if file:
        with problems.noted():
            path = job.place(_path(file, f"{key}_file", dated=False))
            job = replace(job, list_file=ListFile(path, key == "urls", job.column, job.encoding))
    return job


def _is_given(value: Any) -> bool:
    return value != [] and str(value).strip().lower() not in ("", "{}", "null", "none", "undefined")


def _check_watching(job: Job, problems: Problems) -> None:
    if job.changes and job.only_new:
        problems.add("changes and only_new are two ways to report news. Keep one.")
    if job.ignore and (not job.changes or job.kind is JobKind.SEARCH):
        problems.add("ignore needs changes = true, on pages or a crawl.")
    for pattern in job.ignore:
        with problems.noted():
            pattern_of(pattern)


def _page(table: Mapping[str, Any], job: Job, shared: PageArguments, problems: Problems) -> Wanted:
    """A table in `urls`, which overrides the job's options for one page."""
    own = keys.read_table(keys.PAGE_KEYS, table, problems)
    emptied = {folded(key) for key, value in table.items() if not _is_given(value)}
    own = {name: empty for name, empty in _NOT_SET.items() if name in emptied} | own
    url, when = own.pop("url", ""), own.pop("when", job.when)
    # Records and formats exclude each other, so the table's choice displaces the job's.
    if "format" in own and (shared.fields or own["format"] == "product"):
        own = {"select": "", "fields": ()} | own
    elif own.get("fields") or (own.get("select") and shared.format == "product"):
        own = {"format": "article"} | own
    arguments = replace(shared, url="", urls=(), **own)
    return Wanted(url, arguments, _check_reading(job, arguments, when, problems))


def _condition(when: str, job: Job, variant: Variant) -> Condition | None:
    if not when:
        return None
    if not (job.changes and variant.columns):
        raise invalid('when needs changes = true, and fields or format = "product".')
    return Condition.parse(when, variant.columns)


def _check_reading(
    job: Job, arguments: PageArguments, when: str, problems: Problems
) -> Condition | None:
    given = [name for name in _NOT_COMPARED if getattr(arguments, name)]
    given += ['format = "outline"'] * (arguments.format == "outline")
    for key in given if job.changes else ():
        problems.add(f"{key} does not go with changes. Choose a part with select or find.")
    with problems.noted():
        PageRequest.of("example.org", arguments)
    if arguments.regex and arguments.find:
        try:
            regex.compile(arguments.find)
        except (regex.error, RecursionError) as error:
            problems.add(f"find is not a valid regular expression: {error}.")
    with problems.noted():
        return _condition(when, job, arguments)
    return None


def _path(text: str, key: str, *, dated: bool = True) -> str:
    """A path as any platform's user wrote it, for this one."""
    if re.search(r"[\x00-\x1f]", text):
        raise invalid(f"{key} is {text!r}, which holds a control character.", _SINGLE_QUOTES)
    if os.name != "nt" and PureWindowsPath(text.replace("//", "/")).drive:
        raise invalid(f"{key} is {text}, a Windows path.", "Give a path on this machine.")
    known = ("name", "date", "time") if dated else ("name",)
    for name in PLACEHOLDER.findall(text):
        if name.lower() not in known:
            valid = ", ".join(f"{{{each}}}" for each in known)
            raise invalid(f"{key} holds {{{name}}}, but may only hold {valid}.")
    try:
        Path(text).expanduser()
    except RuntimeError:
        raise invalid(f"{key} is {text}, but there is no such user.", "Start it with ./") from None
    return text.replace("\\", "/")


def _check_together(jobs: list[Job], problems: Problems) -> None:
    """Letter case is ignored, as Windows and macOS ignore it."""
    names: set[str] = set()
    taken = {str(job.source).casefold(): "the jobs file" for job in jobs}
    taken |= {
        str(j.list_file.path).casefold(): f"the list of {j.name!r}" for j in jobs if j.list_file
    }
    for job in jobs:
        here = problems.at(f"Job {job.name!r}")
        if job.name and job.name.casefold() in names:
            here.add("Another job has this name. Rename one.")
        names.add(job.name.casefold())
        if job.output:
            output = str(job.place(job.output)).casefold()
            if output in taken:
                here.add(f"output is also {taken[output]}. Give each job a file of its own.")
            taken[output] = f"the output of {job.name!r}"
