"""arXiv papers."""

from __future__ import annotations

import re

from scrapy import Request

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.site_spider import SiteSpider

_ID = r"(?P<id>\d{4}\.\d{4,5}|[a-z]+(?:-[a-z]+)?(?:\.[a-z]{2})?/\d\d[01]\d{4})(?P<version>v\d+)?"


class ArxivReader(SiteSpider):
    """The full text of an arXiv paper: its HTML, else ar5iv's, else the PDF."""

    name = "read_arxiv"
    pattern = re.compile(
        r"(?:https?://(?:(?:www\.|export\.|ar5iv\.labs\.)?arxiv|ar5iv)\.org/(?:abs|html|pdf)/"
        r"|(?:https?://(?:dx\.)?doi\.org/|doi: ?)?10\.48550/arxiv\.|arxiv: ?)?"
        # Only the PDF has the pages that `#page=` names.
        rf"{_ID}(?:\.pdf)?/?(?:\?|#(?!page=)|$)",
        re.I,
    )
    examples = (
        "1706.03762",
        "arXiv:2501.11120v1",
        "hep-th/9711200",
        "https://arxiv.org/abs/math.GT/0309136",
        "https://arxiv.org/pdf/2405.05966v2.pdf",
        "https://doi.org/10.48550/arXiv.2405.05966",
    )
    falls_back = False
    checked_against = (
        "a recorded paper (2026) and abstract page (2024); ar5iv's failures, other clients' source"
    )

    async def read(self, match: re.Match[str]) -> Document:
        version = (match["version"] or "").lower()
        # The subject class of an old id, as in math.GT/0309136, is no part of its address.
        number = re.sub(r"\.[a-z]{2}/", "/", match["id"].lower())
        paper = number + version
        if document := await self._html(f"https://arxiv.org/html/{paper}", "arxiv-html"):
            return document
        if document := await self._html(f"https://ar5iv.labs.arxiv.org/html/{number}", "ar5iv"):
            asked = version or "the latest"
            self.call.warn(f"ar5iv keeps one version of a paper, which may not be {asked}.")
            return document
        try:
            return await self._general(f"https://arxiv.org/pdf/{paper}", "arxiv-pdf")
        except AdventError as error:
            if error.code not in (Code.NOT_FOUND, Code.TOO_LARGE):
                raise
            document = await self._general(f"https://arxiv.org/abs/{paper}", "arxiv-abstract")
            self.call.warn(f"This is only the abstract, as the PDF was not read: {error.message}")
            return document

    async def _html(self, url: str, via: str) -> Document | None:
        # With no rendering, ar5iv sends us to the abstract, which `parsed` turns down.
        from advent_spiders.sites import _arxiv_page

        async with self.optional("", share=0.4):
            response = await self.fetch(Request(url))
            document = await self.parsed(_arxiv_page.read, response)
            self.url, self.via = response.url, via
            return document
        return None

    async def _general(self, url: str, via: str) -> Document:
        response = await self.fetch(Request(url, meta=self.page_meta()))
        self.url, self.via = response.url, via
        document = await self.document(response)
        # A withdrawn paper, or one still being built, has a notice at its PDF's address.
        if via == "arxiv-pdf" and document.content_type != "application/pdf":
            raise AdventError(Code.NOT_FOUND, "arXiv gave a notice in its place.")
        document.site = "arXiv"
        return document
