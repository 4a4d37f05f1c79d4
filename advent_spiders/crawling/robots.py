"""What a site's robots.txt lets the crawler do (RFC 9309)."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from protego import Protego
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from advent_spiders.crawling.visit import Skip
from advent_spiders.environment.config import USER_AGENT
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import retry_after
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.urls import host_of, origin_of

AGENT = USER_AGENT.partition("/")[0]
# A site's owner copies the name from their logs, with whatever version it had.
_AS_LOGGED = re.compile(rf"(?im)^([ \t]*user-agent[ \t]*:[ \t]*)[\"']?(?={AGENT}\b).*")
_MAX_BYTES = 512 * 1024
_KEEP_SECONDS, _KEEP_FAILURE_SECONDS = 86_400, 0.4


class Rules:
    def __init__(self, text: str, url: str) -> None:
        self._parsed = parsed = Protego.parse(_AS_LOGGED.sub(rf"\1{AGENT}", text))
        delay, rate = parsed.crawl_delay(AGENT) or 0, parsed.request_rate(AGENT)
        if rate and rate.requests > 0:
            delay = max(delay, rate.seconds / rate.requests)
        self.delay: float = delay if math.isfinite(delay) and delay > 0 else 0
        self.sitemaps = [found for each in parsed.sitemaps if (found := absolute(url, each))]

    def allow(self, url: str) -> bool:
        return self._parsed.can_fetch(url, AGENT)

    def check(self, url: str) -> None:
        if not self.allow(url):
            raise Skip(
                "robots",
                f"The robots.txt of {host_of(url)} does not let crawlers read {url[:300]}.",
                "No setting overrides robots.txt. get_page reads single pages for a user.",
            )


class Robots:
    """The rules of each origin, fetched once."""

    def __init__(self, download: Callable[[str], Awaitable[Response]]) -> None:
        self._download = download
        self._known: dict[object, tuple[float, Rules | AdventError]] = {}
        self._lock = asyncio.Lock()

    def known(self, url: str) -> Rules | None:
        until, rules = self._known.get(origin_of(url), (0, None))
        if time.monotonic() >= until:
            return None
        if isinstance(rules, AdventError):
            raise rules.with_traceback(None)
        return rules

    async def rules(self, url: str) -> Rules:
        if rules := self.known(url):
            return rules
        async with self._lock:
            if rules := self.known(url):
                return rules
            try:
                rules = await self._fetch(url)
            except AdventError as error:
                rest = max(error.retry_after or 0, _KEEP_FAILURE_SECONDS)
                self._known[origin_of(url)] = (time.monotonic() + rest, error)
                raise
            self._known[origin_of(url)] = (time.monotonic() + _KEEP_SECONDS, rules)
            return rules

    async def _fetch(self, url: str) -> Rules:
        address = urlsplit(url)._replace(path="/robots.txt", query="", fragment="").geturl()
        try:
            response = await self._download(address)
        except AdventError as error:
            if error.code is Code.TOO_MANY_REDIRECTS:
                return Rules("", address)
            raise
        if response.status >= 500 or response.status == 429:
            raise AdventError(
                Code.REFUSED,
                f"{address} answered {response.status}, so it is unknown what may be crawled.",
                "Try again later. get_page reads single pages without robots.txt.",
                status=response.status,
                retry_after=retry_after(response),
            )
        body = response.body[:_MAX_BYTES] if response.status < 300 else b""
        _, text = html_to_unicode("text/plain; charset=utf-8", body)
        return await asyncio.to_thread(Rules, text, address)
