"""V2EX topics."""

from __future__ import annotations

import re
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.services.dates import CHINA, day_at
from advent_spiders.services.requests import get
from advent_spiders.services.text import plain
from advent_spiders.sites._forum import ForumReader
from advent_spiders.sites._thread import Comment, Thread

_SITE = "https://www.v2ex.com"
_MENTION = re.compile(r"(?<![\w.])@([\w-]+)(?: ?#(\d{1,6}))?", re.A)


class V2exReader(ForumReader):
    """A topic with its postscripts and every reply, and who answers whom."""

    name = "read_v2ex"
    site = "V2EX"
    pattern = re.compile(
        r"https?://(?:\w+\.)?v2ex\.com/(?:amp/)?t/(?P<id>\d{1,12})(?:[/?#]|$)", re.I | re.A
    )
    examples = ("https://www.v2ex.com/t/661469", "https://v2ex.com/t/710439?p=2#reply12")
    spares = ("v2ex-api",)
    checked_against = (
        "excerpts of recorded pages (2015 to 2024) and API replies (2020, 2026); other clients' "
        "source (2026)"
    )

    async def read(self, match: re.Match[str]) -> Document:
        key = match["id"]
        url = f"{_SITE}/t/{key}"
        # The API has no postscripts, and allows 120 requests an hour.
        sources = {"v2ex-page": partial(self._pages, url), "v2ex-api": partial(self._api, key)}
        thread = await self.first_of(sources)
        _link_replies(thread)
        how = f"Any that are not deleted are at {url}?p=N, 100 a page (format: full)."
        document = await self.write(thread, url, how)
        # In the site's own links this is the count of replies, not a place.
        if re.fullmatch(r"reply\d+", self.page.fragment):
            document.anchors[self.page.fragment] = 0
        return document

    async def _pages(self, url: str) -> Thread:
        thread = await self._page(url, 1)
        async with self.optional("Later replies could not be read"):
            for number in range(2, (thread.total + 99) // 100 + 1):
                thread.add((await self._page(url, number)).comments.values())
        return thread

    async def _page(self, url: str, number: int) -> Thread:
        from advent_spiders.sites import _v2ex_page

        response = await self.fetch(Request(f"{url}?p={number}"))
        if not urlsplit(response.url).path.startswith("/t/"):
            raise AdventError(Code.LOGIN_REQUIRED, "V2EX shows this topic only to some members.")
        return await self.parsed(_v2ex_page.read, response)

    async def _api(self, key: str) -> Thread:
        if (topics := await self._list("topics", id=key)) == []:
            raise AdventError(Code.NOT_FOUND, "V2EX's API has no such topic.", "Check the address.")
        topic = topics[0]
        thread = Thread(topic["title"], _comment(topic), topic["node"]["title"])
        thread.total = topic["replies"]
        async with self.optional("Replies could not be read"):
            for page in count(1):
                if (before := len(thread.comments)) >= thread.total:
                    break
                thread.add(map(_comment, await self._list("replies", topic_id=key, page=page)))
                if len(thread.comments) == before:
                    break
        for number, reply in enumerate(thread.comments.values(), 1):
            reply.number = number
        self.call.warn("The API leaves out any postscripts to the topic.")
        return thread

    async def _list(self, what: str, **params: object) -> Any:
        return await self.fetch_json(get(f"{_SITE}/api/{what}/show.json", params))


def _comment(item: dict[str, Any]) -> Comment:
    author, day = item["member"]["username"], day_at(item["created"], CHINA)
    return Comment(f"r_{item['id']}", author, day, item["content_rendered"])


def _link_replies(thread: Thread) -> None:
    """The site keeps no parent. A reply starts with `@name`, and often with that one's number."""
    earlier: dict[tuple[str, str], str] = {}
    for reply in thread.comments.values():
        if mention := _MENTION.search(plain(reply.body)):
            name = mention[1].lower()
            reply.parent = earlier.get((name, mention[2])) or earlier.get((name, ""), "")
        for number in ("", str(reply.number)):
            earlier[reply.author.lower(), number] = reply.key
