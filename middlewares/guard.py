"""Refuses private addresses, and notes personal ones, on every hop."""

from __future__ import annotations

from scrapy import Request

from advent_spiders.calls.trip import Trip
from advent_spiders.core.component import Component
from advent_spiders.urls import origin_of


class Guard(Component):
    async def process_request(self, request: Request) -> None:
        trip, meta, guard = Trip.of(request), request.meta, self.process.guard
        scheme, host, port = origin = origin_of(request.url)
        proxy = meta.get("egress", "")
        # Trust is in the address that the user set, not in where it redirects.
        trusted = bool(meta.get("trusted")) and origin == origin_of(trip.first.url)
        self.process.privacy.note_hop(trip, request.url, given=meta.get("given", False))
        clearance = await trip.run(
            guard.clear(host, port, proxy=proxy, secure=scheme == "https", trusted=trusted)
        )
        meta["addresses"], meta["private"] = clearance.addresses, bool(clearance.private)
        trip.private_hosts |= clearance.private
        if proxy and meta.get("page") and not (clearance.private or trip.has_token):
            trip.private_hosts |= await trip.run(guard.intranet(host, port, proxy))
