"""CSDN blog articles."""

from __future__ import annotations

import re

from scrapy import Request

from advent_spiders.reading.document import Document
from advent_spiders.site_spider import SiteSpider


class CsdnReader(SiteSpider):
    """CSDN blog articles with their code and formulas, and a warning on a paid preview."""

    name = "read_csdn"
    pattern = re.compile(
        r"https?://(?:[\w-]+\.)?blog\.csdn\.net/(?:[\w.-]+/)?article/details/\d+(?:[/?#]|$)", re.I
    )
    examples = (
        "https://blog.csdn.net/moon_sky1999/article/details/52744845",
        "https://example.blog.csdn.net/article/details/1?spm=1001",
    )
    falls_back = False
    checked_against = "two recorded articles (2025); the paid preview, other clients' source"

    async def read(self, match: re.Match[str]) -> Document:
        from advent_spiders.sites import _csdn_page

        headers = {"Referer": "https://blog.csdn.net/"}
        response = await self.fetch(Request(match.string, headers=headers, meta=self.page_meta()))
        return await self.parsed(_csdn_page.read, response) or await self.as_any_page(response)
