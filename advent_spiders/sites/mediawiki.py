"""MediaWiki, on any host."""

from __future__ import annotations

import json
import re
from urllib.parse import quote, unquote

from scrapy.http import Response

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.services.requests import get
from advent_spiders.site_spider import SiteSpider, UseGenericReader

_GENERATOR = re.compile(rb"<meta [^<>]{0,40}content=.MediaWiki \d")
# The page's settings script comes first, and grows with its categories.
_HEAD_BYTES = 100_000
_NAMESPACE = re.compile(r":[^_ ]")


class MediaWikiReader(SiteSpider):
    """Wiki pages with their tables and formulas. Farms that challenge bots are read by API."""

    name = "read_mediawiki"
    pattern = re.compile(
        r"https?://(?P<root>(?:[\w-]+\.)?minecraft\.wiki(?=/w/)"
        r"|(?!www\.)[\w-]+\.(?:fandom\.com|wiki\.gg)(?:/[a-z]{2,3}(?:-[a-z]+)?)?(?=/wiki/))"
        r"/\w+/(?P<title>[^?#]+)(?:#|$)",
        re.I,
    )
    examples = (
        "https://minecraft.wiki/w/Lantern",
        "https://terraria.wiki.gg/zh/wiki/%E7%81%AB%E6%8A%8A",
        "https://starwars.fandom.com/wiki/Yoda#Biography",
    )
    checked_against = "recorded pages (2020, 2026) and a MediaWiki 1.39 server's API replies"

    async def read(self, match: re.Match[str]) -> Document:
        from advent_spiders.sites import _wiki_page

        title = unquote(match["title"])
        if _NAMESPACE.search(title):
            raise UseGenericReader  # the API leaves out what category and special pages list
        params = {"action": "parse", "page": title, "prop": "text", "redirects": 1}
        params |= dict.fromkeys(("disableeditsection", "disabletoc", "disablelimitreport"), 1)
        params |= {"format": "json", "formatversion": 2}
        response = await self.download(get(f"https://{match['root']}/api.php", params))
        if response.status >= 400:
            raise UseGenericReader(f"The wiki's API answered {response.status}.")
        if response.body.lstrip().startswith(b'{"error"'):
            error = json.loads(response.body)["error"]
            # Only its pages, not its API, take a Chinese title in the other script.
            if error.get("code") == "missingtitle" and title.isascii():
                raise AdventError(Code.NOT_FOUND, f"The wiki has no page named {title!r}.")
            raise UseGenericReader
        self.via = "mediawiki-api"
        page_url = match.string[: match.start("title")] + quote(title)
        return await self.parsed(_wiki_page.read_api, response.replace(url=page_url))

    @classmethod
    def recognises(cls, response: Response) -> bool:
        return bool(_GENERATOR.search(response.body, 0, _HEAD_BYTES))

    async def read_recognised(self, response: Response) -> Document:
        from advent_spiders.sites import _wiki_page

        document = await self.parsed(_wiki_page.read, response)
        if document is None:
            raise UseGenericReader
        return document
