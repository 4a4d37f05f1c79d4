"""The reactor's side of the front end: one crawler that stays open for all calls."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from advent_spiders import settings as project_settings
from advent_spiders.arguments import read_values
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Failure, Reply
from advent_spiders.core.process import Process
from advent_spiders.core.spider import AdventSpider
from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code, expected
from advent_spiders.searching.engram import Engram
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from advent_spiders.crawling.crawl import Crawl
    from advent_spiders.crawling.request import CrawlResult

S = TypeVar("S", bound=AdventSpider)

# No feed is written here, so these would only slow the start.
_SERVING = {"EXTENSIONS_BASE": {}, "STATS_DUMP": False}


class _Resident(AdventSpider):
    """Holds the crawler open; each call's own spider borrows it."""

    name = "resident"

    async def start(self) -> AsyncIterator[Any]:
        self.arguments["opened"].set_result(self.crawler)
        await self.arguments["closing"].wait()
        return
        yield


class Host:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.process = Process(config)
        self._opened: asyncio.Future[Crawler] = asyncio.get_running_loop().create_future()
        self._closing = asyncio.Event()
        self._crawling: asyncio.Task[None] | None = None

    def new_crawler(self, spider: type[AdventSpider], **overrides: Any) -> Crawler:
        """A crawler with the project's settings that shares this process."""
        settings = Settings()
        settings.setmodule(project_settings, priority="project")
        settings.setdict(_SERVING | overrides, priority="cmdline")
        crawler = Crawler(spider, settings)
        self.process.adopt(crawler)
        return crawler

    async def spider(self, kind: type[S], call: Call) -> S:
        """A spider for one call, on the open crawler."""
        return kind.for_call(await self.crawler(), call)

    async def crawler(self) -> Crawler:
        self._crawling = self._crawling or asyncio.create_task(self._keep_open())
        return await asyncio.shield(self._opened)

    async def _keep_open(self) -> None:
        try:
            uncounted = {"scrapy.downloadermiddlewares.stats.DownloaderStats": None}
            crawler = self.new_crawler(
                _Resident, SPIDER_MIDDLEWARES_BASE={}, DOWNLOADER_MIDDLEWARES=uncounted
            )
            await crawler.crawl_async(opened=self._opened, closing=self._closing)
        except Exception as error:
            if self._opened.done():
                raise
            self._opened.set_exception(error)

    async def crawl(self, crawl: Crawl) -> CrawlResult:
        """A crawl has a crawler of its own, so that its scheduler holds up no call."""
        from advent_spiders.crawling.spider import CrawlSpider

        running = asyncio.create_task(self.new_crawler(CrawlSpider).crawl_async(_crawl=crawl))
        try:
            await asyncio.shield(running)
        except asyncio.CancelledError as cancelled:
            crawl.end(cancelled)
            await asyncio.wait([running])
            raise
        return crawl.result()

    async def run(self, tool: Tool[Any], arguments: Mapping[str, Any], call: Call) -> Reply:
        """One call of a tool. A failure is raised, except as an item of a batch."""
        mask = self.process.secrets.mask
        try:
            read = tool.arguments(**read_values(tool.params, arguments, call.warn))
            # A last resort: each step keeps to the deadline itself, and says more when it stops.
            async with asyncio.timeout(None if call.waits else call.remaining + 1.5):
                reply = await tool.run(self, read, call)
        except TimeoutError:
            raise AdventError(Code.TIMEOUT, "The call ran out of time.") from None
        except Exception as error:
            raise expected(error).masked(mask) from None
        if isinstance(reply, Failure):
            raise reply.error.masked(mask)
        return reply.masked(mask)

    async def warm_up(self) -> None:
        """Open the crawler and start a worker, so that the first call finds them ready."""
        self.process.part(Engram).warm_up()
        await self.crawler()
        await asyncio.sleep(1)  # a call that was waiting for the crawler has the cores first
        self.process.workers.prepare()

    async def close(self) -> None:
        self._closing.set()
        await self.process.close()
        if self._crawling:
            await asyncio.wait([self._crawling], timeout=1)
