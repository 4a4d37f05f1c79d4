"""The pages that Advent has read or crawled."""

from __future__ import annotations

from bisect import bisect_right

from advent_spiders.calls.replies import Snippet
from advent_spiders.engine_spider import EngineSpider
from advent_spiders.items import Hit, Support
from advent_spiders.query import Query
from advent_spiders.reading.markdown.table_heads import missing_head
from advent_spiders.stores.library.search import Found

_LEAD_CHARS, _PASSAGES = 100, 4


class LibrarySpider(EngineSpider):
    """Offline search of every page that was read or crawled, by words and by meaning."""

    name = "library"
    covers = "pages read"
    cacheable = False
    domains = Support.APPLIED
    checked_against = "Needs no request"

    async def search(self, query: Query) -> list[Hit]:
        # Filters that run later must still find enough.
        wanted = query.limit * (5 if query.window or query.only_new else 1)
        may_read = self.process.guard.allows_again
        pages, warnings, self.hint = await self.process.library.search(
            query.words, wanted, lambda url, hosts: not query.rejects(url) and may_read(hosts)
        )
        for warning in warnings:
            self.call.warn(warning)
        return list(map(_hit, pages))


def _hit(found: Found) -> Hit:
    page = found.document
    passages = [
        Snippet(
            start_char=passage.start,
            end_char=passage.stop,
            score=round(score, 1),
            terms=[],
            section=passage.section,
            page=bisect_right(page.page_starts, passage.start) or None,
            table_head=missing_head(page.text, passage.start),
            context=page.text[passage.start : passage.stop],
        )
        for score, passage in found.passages[:_PASSAGES]
    ]
    title = page.title or found.url
    return Hit(found.url, title, _lead(page.text), page.date, refid=found.refid, passages=passages)


def _lead(text: str) -> str:
    """The passages answer the query, so this only says what the page is."""
    prose = (line for line in text[:4000].splitlines() if line[:1].isalnum())
    lead = next(prose, "")
    return lead if len(lead) <= _LEAD_CHARS else f"{lead[:_LEAD_CHARS].rstrip()}…"
