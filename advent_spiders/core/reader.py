"""The base of every spider that reads a page."""

from __future__ import annotations

from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.page_request import PageRequest
from advent_spiders.calls.replies import now
from advent_spiders.calls.trip import Trip
from advent_spiders.core.spider import AdventSpider
from advent_spiders.environment.tokens import has_token
from advent_spiders.network.statuses import header
from advent_spiders.reading.document import Document
from advent_spiders.reading.read import read_variant
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import page_address

HAS_MORE = "The page has more than it shows"
EXPAND = "expand: true loads it."


class PageReader(AdventSpider):
    """What the general reader and the site readers share."""

    page: PageRequest
    in_hand: Response | None = None
    """The page itself, where a crawl has fetched it already."""

    async def download(self, request: Request) -> Response:
        if self.in_hand and (request.method, request.url) == ("GET", self.in_hand.url):
            return self.in_hand
        # No reader may loosen what the caller demands of every request.
        request.meta.update(self.page.meta)
        return await super().download(request)

    def trip_for(self, request: Request) -> Trip:
        """A refresh, or a reader that takes over, goes on as a redirect would."""
        if any(trip.led for trip in self.trips):
            request.meta["led"] = True
        trip = super().trip_for(request)
        trip.has_token = any(each.has_token for each in self.trips)
        trip.private_hosts.update(*(each.private_hosts for each in self.trips))
        trip.signs_in = any(each.signs_in for each in self.trips)
        trip.logins = {domain: [] for each in self.trips for domain in each.logins}
        return trip

    def page_meta(self) -> dict[str, Any]:
        """The `meta` for an HTML page, as against an API: it climbs the whole ladder."""
        from advent_spiders.network.walls import classify  # slow to load

        return {"judge": classify, "page": True, "given": True, "render": self.page.render}

    async def document(self, response: Response, expanded: str = "") -> Document:
        """`response` as the general reader reads it, in a worker process."""
        source = (response.body, header(response, "Content-Type"), response.url)
        read = partial(read_variant, collect_links=self.page.collect_links)
        document = await self.process.workers.run(
            read, *source, self.page.variant, seconds=self.call.remaining
        )
        document.expanded = expanded or (self.trips[-1].expanded if self.trips else "")
        if document.more_behind and not document.expanded:
            document.warnings.append(f'{HAS_MORE}, behind "{document.more_behind}": {EXPAND}')
        if document.scripted and not (self.trips and self.trips[-1].via == "browser"):
            document.no_match += " What scripts add needs render: always."
        return document

    def snapshot(
        self, document: Document, response: Response | None = None, url: str = "", via: str = ""
    ) -> Snapshot:
        """`document` with the facts of how it was fetched. `response` is its whole source."""
        # Steps may have signed in, or typed what is not for others.
        secret = bool(self.page.steps) or has_token(self.page.url)
        secret = secret or any(trip.has_token for trip in self.trips)
        hosts = sorted({host for trip in self.trips for host in trip.private_hosts})
        snapshot = Snapshot(
            page_address(response.url if response else url or self.page.url),
            document,
            via or (self.trips[-1].via if self.trips else "direct"),
            now(),
            text_format=self.page.kept_format,
            include_links=self.page.include_links,
            private=secret or bool(hosts),
            private_hosts=[] if secret else hosts,
            logins=sorted({domain for trip in self.trips for domain in trip.logins}),
            cookie_names=sorted({n for t in self.trips for ns in t.logins.values() for n in ns}),
            screenshot=self.trips[-1].screenshot if self.trips else b"",
        )
        if response:
            snapshot.status = response.status
            snapshot.source, snapshot.source_type = response.body, header(response, "Content-Type")
            snapshot.etag = header(response, "ETag")
            snapshot.last_modified = header(response, "Last-Modified")
            said = b",".join(response.headers.getlist("Cache-Control")).lower()
            snapshot.no_store = b"no-store" in said
        return snapshot
