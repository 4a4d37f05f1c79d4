"""What the readers of discussions share."""

from __future__ import annotations

from collections.abc import Callable

from scrapy.http import Response

from advent_spiders.errors import Code
from advent_spiders.network.statuses import status_error
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN
from advent_spiders.site_spider import SiteSpider, T, tolerated
from advent_spiders.sites._thread import Thread


class ForumReader(SiteSpider):
    site = ""

    def check(self, response: Response) -> None:
        if response.status == 403:
            is_limit = b"rate limit" in response.body[:500].lower()
            raise status_error(response, Code.RATE_LIMITED if is_limit else Code.BLOCKED)
        super().check(response)

    async def parsed(self, read: Callable[[bytes, str, str, bool], T], response: Response) -> T:
        with tolerated(Code.UNSUPPORTED):
            return await super().parsed(read, response)
        raise ValueError(response.url)

    async def write(self, thread: Thread, url: str, how: str) -> Document:
        """`how` is the way to the comments that are missing."""
        assert thread.opening
        self.cut(len(thread.comments), thread.total, "comments", how)
        author, day = thread.opening.author, thread.opening.day
        document = Document("", MARKDOWN, thread.title, author, day, self.site)
        return await self.compose(document, thread.posts(), url)
