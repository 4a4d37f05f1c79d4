"""`since`: gives what differs from an earlier refid, in place of the page."""

from __future__ import annotations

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
        from advent_spiders.reading.changes.diff import Lens, diff

        old = await self._earlier(request.since, new)
        if item.outage:
            raise AdventError(item.outage.code, item.outage.message, "Try again later.")
        if new.document.image or (old.text.strip() and not new.text.strip()):
            raise AdventError(
                Code.LAYOUT_CHANGED,
                "The page gave no text, so it was not compared.",
                reply.hint or "Call get_page without since to see what it gives.",
            )
        if page_key(old.url) != page_key(new.url):
            reply.warnings.append(f"since is a copy of another address: {old.url[:300]}")
        how = (request.find, request.regex, request.match_case, request.context_chars)
        lens = Lens(new.text_format == "records", (), *how)
        reply.since, budget = old.retrieved, budget_of(item)
        room = budget and budget - json_size(reply.as_dict()) - 300
        most = request.max_length or room or 3 * MAX_TEXT
        while True:
            text, reply.truncated = await self.process.workers.run(
                diff, old.text, new.text, lens, most, seconds=max(item.call.remaining, 1)
            )
            if not room or json_size(text) <= room + 50 or most < 100:
                break
            most = int(0.9 * min(most, len(text)) * room / json_size(text))
        reply.changed, reply.diff = bool(text), text
        if reply.truncated:
            reply.hint = "More differs: raise maxLength, narrow it with find, or read the refid."

    async def _earlier(self, refid: str, new: Snapshot) -> Snapshot:
        if not (old := await self.process.library.get(refid)):
            raise AdventError(
                Code.NOT_FOUND,
                f"The refid {refid} in since is unknown or has expired.",
                "Call get_page without since, and keep that reply's refid.",
            )
        if (old.text_format, old.include_links) != (new.text_format, new.include_links):
            how = _HOW.get(old.text_format, f"format: {old.text_format}")
            raise invalid(
                f"since was read with {how}, and includeLinks: {str(old.include_links).lower()}.",
                "Read the page in the same way, so that like is compared with like.",
            )
        return old
