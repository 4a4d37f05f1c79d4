"""Keeps each page in the library, and a line about it in the fetch log."""

from __future__ import annotations

from typing import Any

from advent_spiders.core.component import Component
from advent_spiders.fetching.fetch_log import FetchLog
from advent_spiders.fetching.outage import is_cut
from advent_spiders.items import Page
from advent_spiders.reading.document import StandIn
from pipelines.base import PagePipeline


class Keep(PagePipeline):
    async def run(self, item: Page) -> None:
        if item.cached or item.snapshot.document.image:
            return
        library, promise = self.process.library, item.request.keep_seconds
        snapshot = item.snapshot
        is_teaser = snapshot.document.stand_in is StandIn.TEASER and snapshot.searchable
        copy = await library.copy(snapshot.url) if is_teaser else None
        if copy and is_cut(copy, snapshot):
            snapshot.stands_in, item.cache_key = True, ""
            item.call.warn(f"A longer copy from before is the refid {copy.refid}.")
        if warning := await library.keep(item.snapshot, item.cache_key, item.stamp, promise):
            item.call.warn(warning)


class Log(Component):
    takes = Page

    async def process_item(self, item: Any) -> Any:
        if isinstance(page := self.behind(item), Page):
            self.process.part(FetchLog).read(page)
        return item
