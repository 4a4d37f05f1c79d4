"""Sends each hop directly or through the proxy."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.trip import Trip
from advent_spiders.core.component import Component
from advent_spiders.network.addresses import is_local
from advent_spiders.network.routes import BYPASS, shown_proxy, usable_proxy
from advent_spiders.urls import host_of, within
from middlewares.transports.responses import ProxyDown, proxy_down


class Routing(Component):
    """Reads `meta["route"]` (`direct` or `proxy`, from the ladder) and sets `meta["egress"]`."""

    def process_request(self, request: Request) -> None:
        routes, meta, trip = self.process.routes, request.meta, Trip.of(request)
        host = host_of(request.url)
        if not (routes.prefers_direct(request.url) and within(host, meta.get("site", host))):
            trip.led = meta["led"] = True
        proxy = routes.proxy_for(request.url, meta.get("route", ""), led=meta.get("led", False))
        if meta.get("trusted") and is_local(host):
            proxy = ""
        proxy = meta.get("through", proxy)
        meta["egress"] = proxy and (usable_proxy(proxy) or proxy)
        if proxy and not usable_proxy(proxy):
            raise proxy_down(proxy, "is not an http, https or socks5 address")
        if proxy and proxy == routes.found:
            trip.call.warn(
                f"Used the proxy found at {shown_proxy(proxy)}; set HTTPS_PROXY to choose one."
            )
        trip.via = meta.get("via") or ("proxy" if proxy else "direct")

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status == 407 and request.meta.get("egress"):
            down = proxy_down(request.meta["egress"], "refused the credentials")
            if direct := self.process_exception(request, down):
                return direct
            raise down
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        routes, meta = self.process.routes, request.meta
        if not isinstance(exception, ProxyDown) or "through" in meta:
            return None
        if meta["egress"] == routes.found:
            routes.found = ""
        if meta.get("route") == "proxy":
            return None  # the ladder has been the direct way already
        if not routes.may_bypass:
            exception.hint += f" {BYPASS}"
            return None
        Trip.of(request).call.warn(f"{exception.message} The request went directly instead.")
        return request.replace(meta=meta | {"route": "direct", "proxy_down": True})
