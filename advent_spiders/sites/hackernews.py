"""Hacker News threads."""

from __future__ import annotations

import re
from functools import partial

from scrapy import Request

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.sites._forum import ForumReader
from advent_spiders.sites._thread import Thread

_MAX_PAGES = 20


class HackerNewsReader(ForumReader):
    """A story, poll or comment with every comment below it, and who answers whom."""

    name = "read_hackernews"
    site = "Hacker News"
    pattern = re.compile(
        r"https?://news\.ycombinator\.com/item\?(?:[^#]*?&)?id=(?P<id>\d{1,12})(?:[&#]|$)",
        re.I | re.A,
    )
    examples = ("https://news.ycombinator.com/item?id=8863",)
    spares = ("hn-algolia",)
    checked_against = (
        "excerpts of recorded pages and a recorded reply of Algolia's (2026); other clients' source"
    )

    async def read(self, match: re.Match[str]) -> Document:
        key = match["id"]
        url = f"https://news.ycombinator.com/item?id={key}"
        # The page is ranked and current. Algolia's copy is neither.
        sources = {"hn-page": partial(self._page, url), "hn-algolia": partial(self._algolia, key)}
        thread = await self.first_of(sources)
        how = f"They go on at {thread.more[0].url} (format: full)." if thread.more else ""
        return await self.write(thread, url, how or "The site hides flagged and delayed ones.")

    async def _page(self, url: str) -> Thread:
        thread = await self._one(url)
        async with self.optional("Later comments could not be read"):
            for _ in range(_MAX_PAGES):
                if not (thread.more and thread.more[0].url.startswith(url)):
                    break
                later = await self._one(thread.more[0].url)
                thread.add(later.comments.values())
                thread.more = later.more
        return thread

    async def _one(self, url: str) -> Thread:
        from advent_spiders.sites import _hackernews_page

        response = await self.download(Request(url))
        if response.body.startswith(b"No such item"):
            message, details = "Hacker News has no such item.", {"reason": "unavailable"}
            raise AdventError(Code.NOT_FOUND, message, "Check the address.", details=details)
        self.check(response)
        return await self.parsed(_hackernews_page.read, response)

    async def _algolia(self, key: str) -> Thread:
        from advent_spiders.sites import _hackernews_page

        request = Request(f"https://hn.algolia.com/api/v1/items/{key}")
        item = await self.ask_third_party("Algolia", request)
        thread = _hackernews_page.from_algolia(item)
        poll = " The poll's choices are missing." if item.get("options") else ""
        self.call.warn(
            f"Comments are in order of time, not rank, and the newest may be missing.{poll}"
        )
        return thread
