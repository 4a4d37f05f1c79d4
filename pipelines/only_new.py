"""`onlyNew`: leaves out what was delivered before under a name, and notes what is delivered now."""

from __future__ import annotations

from advent_spiders.calls.replies import Result, SearchResult, now
from advent_spiders.items import Search
from pipelines.base import SearchPipeline
from pipelines.dedupe import identities


def seen_keys(results: list[Result]) -> dict[str, str]:
    """What to store so that these results count as delivered."""
    return {key: "" for result in results for key in _keys(result)}


def _keys(result: Result) -> list[str]:
    # WeChat signs its addresses anew for every search.
    if result.source == "mp.weixin.qq.com" and "signature=" in result.url:
        return [f"weixin {result.title} {result.date}"]
    return identities(result)


class DropSeen(SearchPipeline):
    async def run(self, item: Search) -> None:
        if name := item.query.only_new:
            seen, item.since = await self.process.seen.lookup(name, list(seen_keys(item.results)))
            new = [result for result in item.results if seen.keys().isdisjoint(_keys(result))]
            item.already_seen, item.results = len(item.results) - len(new), new


class MarkSeen(SearchPipeline):
    """Runs last, so that only what is really in the reply is marked."""

    async def run(self, item: Search) -> None:
        if (name := item.query.only_new) and isinstance(item.reply, SearchResult):
            keys = seen_keys(item.reply.results)
            if item.call.deliveries is None:
                await self.process.seen.mark(name, keys, now())
            else:
                item.call.deliveries.setdefault(name, {}).update(keys)
