"""What binds every request of a crawl. The middlewares in `middlewares/crawling` enforce it."""

from __future__ import annotations

import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from advent_spiders.calls.call import Call
from advent_spiders.core.meta import Meta
from advent_spiders.core.process import Process
from advent_spiders.core.spider import AdventSpider
from advent_spiders.crawling.robots import Robots
from advent_spiders.crawling.throttle import Throttle, process_throttle
from advent_spiders.urls import host_of, registered_domain


class Politeness:
    """One crawl's robots.txt files and pace, on this machine. It lives in `meta["politeness"]`."""

    def __init__(
        self, crawler: Crawler, start: str, logins: bool, throttle: Throttle | None = None
    ) -> None:
        self._crawler, self._process = crawler, Process.of(crawler)
        self.throttle = throttle or self._process.part(process_throttle)
        self.robots = Robots(self._robots_txt)
        self._openly = Meta(
            plain=True, ladder=False, anubis=False, render="never", pace=None, logins=logins
        )
        self._openly["site"] = registered_domain(host_of(start))

    @property
    def meta(self) -> Meta:
        """A crawl says what it is, and never works around a refusal."""
        return self._openly | Meta(politeness=self)

    def deadline(self) -> float:
        """For a page whose turn has come."""
        return time.monotonic() + self._process.config.page_timeout + 1

    async def _robots_txt(self, url: str) -> Response:
        spider = _RobotsSpider.for_call(self._crawler, Call(deadline=self.deadline()))
        return await spider.download(Request(url, meta=dict(self._openly)))


class _RobotsSpider(AdventSpider):
    name = "robots.txt"
