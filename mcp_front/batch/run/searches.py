"""A job of searches."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Failure, Reply, SearchResult, to_json
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.searching.spider import SearchSpider
from mcp_front.batch.run.changes import STATE_VERSION, hashed, stored
from mcp_front.batch.run.concurrency import in_order
from mcp_front.batch.run.job_run import JobRun
from pipelines.only_new import seen_keys
from pipelines.rows import Row, rows_of

_MAX_KEPT = 2_000


async def gather(run: JobRun, arguments: SearchArguments, items: list[Any]) -> None:
    job = run.job
    arguments = replace(arguments, only_new=job.seen_name if job.only_new else "")

    async def search(item: Any) -> tuple[Any, Reply]:
        async def attempt(call: Call) -> Reply:
            own = item if isinstance(item, dict) else {}
            if own.get("includeContent", arguments.include_content):
                call = call.extended()
            spider = await run.host.spider(SearchSpider, call)
            return await spider.search(item, arguments)

        return item, await run.patiently(attempt)

    async def take(answered: tuple[Any, Reply]) -> None:
        item, reply = answered
        if isinstance(reply, Failure):
            await run.fail(reply)
        elif isinstance(reply, SearchResult):
            run.succeeded += 1
            run.warn(reply.warnings)
            run.warn(f"{f.engine} failed at times ({f.code})." for f in reply.partial_failures)
            if job.only_new:
                _drop_repeats(run, reply)
            rows = rows_of(reply.as_dict())
            await run.add(await _entered(run, item, reply, rows) if job.changes else rows)

    await in_order(items, search, take, job.concurrency)


async def _entered(run: JobRun, item: Any, reply: SearchResult, rows: list[Row]) -> list[Row]:
    """The rows of the results that were not in this query's last answer."""
    key = f"top {hashed(to_json(item))}"
    before = set(stored(await run.recall(key)).get("top", ()))
    top = set(seen_keys(reply.results))
    # What a failed engine would have given has not left the top, and must not enter it again.
    if reply.partial_failures or reply.empty_engines or not top:
        kept = [*sorted(top), *sorted(before - top)][:_MAX_KEPT]
    else:
        kept = sorted(top)
    run.marks[key] = to_json({"v": STATE_VERSION, "top": kept})
    pairs = zip(rows, reply.results, strict=True)
    new = [{"change": "new"} | row for row, each in pairs if before.isdisjoint(seen_keys([each]))]
    run.seen_before(len(rows) - len(new))
    return new


def _drop_repeats(run: JobRun, reply: SearchResult) -> None:
    """The pipelines know what earlier runs delivered, but not what this run's queries did."""
    new = [each for each in reply.results if run.marks.keys().isdisjoint(seen_keys([each]))]
    run.seen_before((reply.already_seen or 0) + len(reply.results) - len(new))
    run.marks |= seen_keys(reply.results)
    reply.results = new
