"""The portable search: one walk of the allowed folders. It runs in a worker process."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any

from advent_spiders.errors import AdventError, Code
from advent_spiders.local.entry import Candidate
from advent_spiders.local.request import LocalFile, LocalRequest, LocalResult
from advent_spiders.local.scope import Scope
from advent_spiders.local.syntax import compile_query

_Found = os.DirEntry[str]


def _facts(found: _Found) -> os.stat_result:
    return found.stat(follow_symlinks=False)


_KEYS: dict[str, Callable[[Candidate], Any]] = {
    "name": lambda entry: entry.name.casefold(),
    "path": lambda entry: entry.path.casefold(),
    "extension": lambda entry: (entry.extension, entry.name.casefold()),
    "size": lambda entry: -1 if entry.folder else _facts(entry.found).st_size,
    "date-modified": lambda entry: _facts(entry.found).st_mtime,
    "date-accessed": lambda entry: _facts(entry.found).st_atime,
}


def search(request: LocalRequest, scope: Scope, seconds: float) -> LocalResult:
    if not (key := _KEYS.get(request.order)):
        raise AdventError(
            Code.UNSUPPORTED,
            f"Only Everything sorts by {request.order}.",
            f"Sort by one of: {', '.join(_KEYS)}.",
        )
    deadline = time.monotonic() + seconds
    matches = compile_query(request, deadline).holds
    skipped: Counter[str] = Counter()
    reply = LocalResult(query=request.query, total_results=0)
    best: list[tuple[Any, _Found, bool]] = []
    wanted = request.offset + request.max_results

    def keep_best() -> None:
        best.sort(key=itemgetter(0), reverse=request.descending)
        del best[wanted:]

    try:
        for entry in _entries(request, scope, skipped):
            if time.monotonic() > deadline:
                raise TimeoutError
            if not (request.files_only if entry.folder else request.folders_only) and matches(
                entry
            ):
                with suppress(OSError):  # deleted meanwhile
                    best.append(((key(entry), entry.found.path), entry.found, entry.folder))
                    reply.total_results += 1
                if len(best) > 2 * wanted + 1000:
                    keep_best()
    except TimeoutError:
        reply.truncated = True
        reply.warnings.append(
            f"The search stopped after {seconds:.3g} s (ADVENT_LOCAL_SECONDS), so there may be "
            "more. Narrow it with `path` or ext:."
        )
    keep_best()
    reply.results = [_described(found, folder) for _, found, folder in best[request.offset :]]
    reply.warnings += [f"{reason}: {count}." for reason, count in skipped.items()]
    return reply


def _entries(request: LocalRequest, scope: Scope, skipped: Counter[str]) -> Iterator[Candidate]:
    """Shallow entries first, so that a search which runs out of time has seen the likeliest."""
    starts = scope.folders(str(request.path or "."), "path")
    if request.parent_path:
        parents = scope.folders(str(request.parent_path), "parentPath")
        starts = [parent for parent in parents if any(map(parent.is_relative_to, starts))]
    waiting, hidden = deque(map(str, starts)), set(map(str, scope.hidden))
    while waiting:
        try:
            with os.scandir(waiting.popleft()) as listing:
                for found in listing:
                    if found.path in hidden:
                        continue
                    if not _is_link(found):
                        folder = found.is_dir(follow_symlinks=False)
                        if folder and not request.parent_path:
                            waiting.append(found.path)
                        yield Candidate(found, folder, skipped)
                    elif scope.allows(Path(os.path.realpath(found))):
                        # Never followed: what it leads to is met under its own name.
                        yield Candidate(found, os.path.isdir(found), skipped)  # noqa: PTH112
        except OSError:
            skipped["Folders that could not be read"] += 1


def _is_link(found: _Found) -> bool:
    if sys.platform == "win32" and _facts(found).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True  # a junction
    return found.is_symlink()


def _described(found: _Found, folder: bool) -> LocalFile:
    file = LocalFile(path=found.path.encode(errors="replace").decode(), folder=folder)
    with suppress(OSError, ValueError, OverflowError):
        facts = found.stat()
        file.size = None if folder else facts.st_size
        file.modified = f"{datetime.fromtimestamp(facts.st_mtime, UTC):%Y-%m-%dT%H:%M:%SZ}"
    return file
