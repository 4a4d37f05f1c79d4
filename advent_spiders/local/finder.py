"""One local search: chooses how it is done, and fits its reply."""

from __future__ import annotations

import asyncio

from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import json_size
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError, Code
from advent_spiders.local import everything, walk
from advent_spiders.local.request import LocalRequest, LocalResult
from advent_spiders.local.scope import Scope

_SPARE_SECONDS = 5
_HINT_BYTES = 120


async def find(request: LocalRequest, process: Process, call: Call) -> LocalResult:
    config = process.config
    scope = await asyncio.to_thread(Scope.of, config)
    seconds = config.env.ADVENT_LOCAL_SECONDS
    if not call.waits:
        seconds = min(seconds, call.remaining - _SPARE_SECONDS)
    if config.env.EVERYTHING_ES_PATH:
        if scope.roots and request.path:
            await asyncio.to_thread(scope.folders, str(request.path), "path")
        reply = await everything.search(request, scope, config, seconds)
    elif scope.roots:
        reply = await _walk(request, scope, process, seconds)
    else:
        raise AdventError(
            Code.UNSUPPORTED,
            "Local search is not set up.",
            "Set ADVENT_LOCAL_ROOTS to the folders to search, or EVERYTHING_ES_PATH to es.exe.",
        )
    gone = [f"ADVENT_LOCAL_ROOTS names {name}, which is not a folder." for name in scope.missing]
    reply.warnings[:0] = [*call.warnings, *gone]
    _fit(reply, call.budget)
    if (shown := request.offset + len(reply.results)) < reply.total_results:
        reply.truncated = True
        reply.hint = f"For the next results, call again with offset: {shown}."
    elif not reply.results:
        other = "" if request.content_search else ", or contentSearch to look inside files"
        nothing = f"Nothing matches. Try fewer words{other}."
        reply.hint = "offset is past the last result." if reply.total_results else nothing
    return reply


async def _walk(
    request: LocalRequest, scope: Scope, process: Process, seconds: float
) -> LocalResult:
    try:
        reply = await process.workers.run(
            walk.search, request, scope, seconds, seconds=seconds + _SPARE_SECONDS
        )
    except AdventError as error:
        if error.code is Code.TIMEOUT:
            error.message = "A folder did not answer in time; it may be on a lost network drive."
            error.hint = "Search another with `path`."
        raise
    return reply


def _fit(reply: LocalResult, budget: int | None) -> None:
    if not budget:
        return
    files, reply.results, reply.query = reply.results, [], reply.query[:200]
    room = budget - json_size(reply.as_dict()) - _HINT_BYTES
    for file in files:
        room -= json_size(file.as_dict()) + 1
        if room < 0 and reply.results:
            return
        reply.results.append(file)
