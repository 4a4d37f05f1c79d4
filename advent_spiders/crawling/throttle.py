"""How fast crawls may ask one host. `get_page` has its own queue, which they never enter."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass, field

from scrapy.utils.datatypes import LocalCache

from advent_spiders.core.process import Process
from advent_spiders.urls import origin_of

MAX_PAUSE_SECONDS = 120
"""A site that asks for a longer rest ends the crawl."""
_BURST, _FIRST_PENALTY, _MAX_PENALTY, _MAX_HOSTS = 4, 0.5, 10.0, 256


@dataclass
class _Host:
    line: asyncio.Lock = field(default_factory=asyncio.Lock)
    whole_at: float = 0
    """When the burst would be whole again."""
    held_until: float = 0
    penalty: float = 0
    penalised_at: float = 0
    latency: float = 0
    usual: float = 0

    @property
    def extra_gap(self) -> float:
        # A site that has become much slower than it was gets about two requests at a time.
        strained = self.latency > 3 * self.usual + 0.5
        return max(self.penalty, min(self.latency / 2, _MAX_PENALTY) if strained else 0)


class Throttle:
    def __init__(self, gap: float) -> None:
        self._gap = gap
        self._hosts = LocalCache[str, _Host](_MAX_HOSTS)

    async def wait(self, name: str, delay: float) -> None:
        """Wait for a turn. `delay` is the site's `Crawl-delay`."""
        host = self._host(name)
        async with host.line:
            # Asked again after each sleep, since the site may have asked for a rest meanwhile.
            while True:
                strict = self.gap(name, delay)
                seconds = await self.take(name, max(strict, self._gap), 1 if strict else _BURST)
                if seconds <= 0:
                    return
                await asyncio.sleep(seconds)

    def gap(self, name: str, delay: float) -> float:
        """The seconds between requests that the site has asked for, or seems to need."""
        return max(delay, self._host(name).extra_gap)

    def answered(self, name: str, seconds: float) -> None:
        host = self._host(name)
        host.latency = 0.7 * host.latency + 0.3 * seconds if host.latency else seconds
        host.usual = min(host.usual * 1.02 or host.latency, host.latency)
        host.penalty = host.penalty * 0.8 if host.penalty > 0.05 else 0

    async def refused(self, name: str, sent_at: float, retry_after: float | None) -> None:
        """The site said that it is overloaded."""
        host = self._host(name)
        # Requests that were already on their way say nothing about the new pace.
        if sent_at >= host.penalised_at:
            host.penalised_at = time.monotonic()
            host.penalty = min(max(2 * host.penalty, 2 * self._gap, _FIRST_PENALTY), _MAX_PENALTY)
        await self.hold(name, min(max(retry_after or 0, host.penalty), MAX_PAUSE_SECONDS))

    async def take(self, name: str, gap: float, burst: int) -> float:
        """Take a turn and give 0, or give the seconds until there may be one."""
        host, now = self._host(name), time.monotonic()
        seconds = max(host.held_until, host.whole_at - (burst - 1) * gap) - now
        if seconds <= 0:
            host.whole_at = max(host.whole_at, now) + gap
        return seconds

    async def hold(self, name: str, seconds: float) -> None:
        host = self._host(name)
        host.held_until = max(host.held_until, time.monotonic() + seconds)

    def _host(self, name: str) -> _Host:
        # Put back last, so that the one longest unused is the first to go.
        host = self._hosts[name] = self._hosts.pop(name) if name in self._hosts else _Host()
        return host


def server_of(url: str) -> str:
    _, host, port = origin_of(url)
    return host if port in (80, 443) else f"{host}:{port}"


def process_throttle(process: Process) -> Throttle:
    """For `Process.part`: the one that all the crawls of a process share."""
    return Throttle(process.config.site_gap)
