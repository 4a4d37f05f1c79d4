"""`since`: gives what differs from an earlier refid, in place of the page."""

from __future__ import annotations

from dataclasses import replace

from advent_spiders.calls.replies import PageResult, json_size
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.items import Page
from advent_spiders.reading.document import MAX_TEXT
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import page_key
from pipelines.base import PagePipeline
from pipelines.parts import budget_of

_HOW = {"part": "select", "records": "select and fields"}


class Since(PagePipeline):
    async def run(self, item: Page) -> None:
        request, reply, new = item.request, item.reply, item.snapshot
        if not request.since or not isinstance(reply, PageResult):
            return
        from advent_spiders.fetching.comparing import lens_of, steady  # slow to load
        from advent_spiders.reading.changes.diff import diff

        old = await self._earlier(request.since, new)
        if item.outage:
            raise AdventError(item.outage.code, item.outage.message, "Try again later.")
        if new.document.image or (old.text.strip() and not new.text.strip()):
            raise AdventError(
                Code.LAYOUT_CHANGED,
                "The page gave no text, so it was not compared.",
                reply.hint or "Call get_page without `since` to see what it gives.",
            )
        if page_key(old.url) != page_key(new.url):
            reply.warnings.append(f"since is a copy of another address: {old.url[:300]}")
        lens, (was, now) = lens_of(request), await self._alike(item, old, reply.warnings)

        async def differences(most: int) -> tuple[str, bool]:
            seconds = max(item.call.remaining, 1)
            return await self.process.workers.run(diff, was, now, lens, most, seconds=seconds)

        if not request.is_refid and now == new.compared and (await differences(1))[0]:
            now = await steady(
                self.process, was, new, lambda: self._again(item), lens, item.call.remaining
            )
            if now != new.compared:
                kept = replace(new, document=replace(new.document, view=now))
                await self.process.library.keep(kept)
                reply.refid = kept.refid
                reply.warnings.append("What differs with each request was left out.")
        reply.since, budget = old.retrieved, budget_of(item)
        room = budget and budget - json_size(reply.as_dict()) - 300
        most = request.max_length or room or 3 * MAX_TEXT
        while True:
            text, reply.truncated = await differences(most)
            if not room or json_size(text) <= room + 50 or most < 100:
                break
            most = int(0.9 * min(most, len(text)) * room / json_size(text))
        reply.changed, reply.diff = bool(text), text
        if reply.truncated:
            reply.hint = "More differs: raise maxLength, narrow it with `find`, or read the refid."

    async def _alike(self, item: Page, old: Snapshot, warnings: list[str]) -> list[str]:
        """All that a visitor saw each time; or the two texts, where that is not known of both."""
        from advent_spiders.fetching.comparing import reread

        pages = [old, item.snapshot]
        for place, page in enumerate(pages):
            if page.document.content_type == "text/html" and not page.document.view:
                again = await reread(self.process, page.refid, item.request, item.call.remaining)
                pages[place] = again or page
        viewed = [page for page in pages if page.document.view]
        is_page = len(viewed) == 1 and viewed[0].document.content_type == "text/html"
        if is_page and old.text_format in ("article", "full", "part"):
            warnings.append("Only the main content was compared: no more of the page was kept.")
            return [old.text, item.snapshot.text]
        return [page.compared for page in pages]

    async def _again(self, item: Page) -> Snapshot:
        from advent_spiders.fetching.page import PageSpider

        call = item.call.part(item.call.remaining / 2)
        return (await PageSpider.for_call(self.crawler, call).read_again(item.request)).snapshot

    async def _earlier(self, refid: str, new: Snapshot) -> Snapshot:
        if not (old := await self.process.library.get(refid)):
            raise AdventError(
                Code.NOT_FOUND,
                f"The refid {refid} in `since` is unknown or has expired.",
                "Call get_page without `since`, and keep that reply's refid.",
            )
        if (old.text_format, old.include_links) != (new.text_format, new.include_links):
            how = _HOW.get(old.text_format, f"format: {old.text_format}")
            raise invalid(
                f"since was read with {how}, and includeLinks: {str(old.include_links).lower()}.",
                "Read the page in the same way, so that like is compared with like.",
            )
        return old
