"""Finds a proxy on this machine when none is set and a host cannot be reached."""

from __future__ import annotations

import asyncio
import time
import urllib.request
from typing import TYPE_CHECKING

from scrapy import Request

from advent_spiders.calls.call import Call
from advent_spiders.calls.trip import Trip
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError
from advent_spiders.network.routes import is_public_name, usable_proxy
from advent_spiders.urls import host_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

_PROBE_SECONDS, _REMEMBER_SECONDS = 3, 60


class ProxySearch:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._ports = process.config.env.ADVENT_PROXY_PORTS
        self._searches: dict[str, tuple[float, asyncio.Task[bool]]] = {}

    def applies_to(self, url: str) -> bool:
        routes = self._process.routes
        if routes.strict or routes.configured or "none" in self._ports:
            return False
        local = not is_public_name(host_of(url)) or routes.prefers_direct(url)
        return routes.may_proxy(url) and not local

    async def find(self, crawler: Crawler, url: str) -> bool:
        """Whether a proxy was found that reaches the host of `url`. It is then in the routes."""
        now, host = time.monotonic(), host_of(url)
        self._searches = {h: s for h, s in self._searches.items() if now - s[0] < _REMEMBER_SECONDS}
        if host not in self._searches:
            self._searches[host] = (now, asyncio.create_task(self._search(crawler, host)))
        return await asyncio.shield(self._searches[host][1]) and bool(self._process.routes.found)

    async def _search(self, crawler: Crawler, host: str) -> bool:
        system = await asyncio.to_thread(_system_proxies)
        candidates = [*system, *(f"http://127.0.0.1:{p}" for p in self._ports if p.isdigit())]
        proofs = [asyncio.create_task(_reaches(crawler, proxy, host)) for proxy in candidates]
        for proxy, proof in zip(candidates, proofs, strict=True):
            if await proof:
                self._process.routes.found = proxy
                return True
        return False


def _system_proxies() -> list[str]:
    """What Windows or macOS is set to use. The variables were read already."""
    for name in ("getproxies_registry", "getproxies_macosx_sysconf"):
        if read := getattr(urllib.request, name, None):
            found = (usable_proxy(read().get(scheme, "")) for scheme in ("https", "http"))
            return list(dict.fromkeys(filter(None, found)))
    return []


async def _reaches(crawler: Crawler, proxy: str, host: str) -> bool:
    """An open port proves nothing: only a tunnel with the host's own certificate does."""
    meta = {"through": proxy, "ladder": False, "dont_redirect": True, "keyed": True, "pace": None}
    request = Request(f"https://{host}/", method="HEAD", meta=meta)
    request.meta["trip"] = Trip(Call().part(_PROBE_SECONDS), request)
    try:
        await crawler.engine.download_async(request)
    except AdventError:
        return False
    return True
