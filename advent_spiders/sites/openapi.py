"""Pages that only draw an OpenAPI spec, on any host."""

from __future__ import annotations

import re
from html import unescape

from scrapy import Request
from scrapy.http import Response

from advent_spiders.network.visible_text import MAX_BYTES, visible_text
from advent_spiders.reading.document import Document
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.reading.signs import SPEC_VIEWER
from advent_spiders.site_spider import SiteSpider, UseGenericReader

_STRING = r"""\s*["'`]([^"'`\s${}]{1,2000})["'`](?!\s*\+)"""
_STATED = re.compile(
    rf"""(?:\bspec-?url\s*=|\bapiDescriptionUrl\s*=|\bRedoc\.init\(|(?<![\w.])["']?url["']?\s*:"""
    rf"""(?:\s*(?:window\.)?location\.origin\s*\+)?){_STRING}""",
    re.IGNORECASE,
)
_CONFIG = re.compile(rf"""\bconfigUrl["']?\s*:{_STRING}""")
_SCRIPT = re.compile(r"""<script[^<>]{0,200}src=["']([^"'<>]*(?:init[\w-]*|\bindex)\.js[^"'<>]*)""")
_COMMENT = re.compile(r"(?m)^\s*//.*")
# What an untouched copy of Swagger UI shows, unless its address or server says otherwise.
_SAMPLE = "https://petstore.swagger.io/"


class OpenApiReader(SiteSpider):
    """The spec behind a page of Swagger UI, Redoc, RapiDoc or Stoplight Elements."""

    name = "read_openapi"
    examples = ("https://petstore3.swagger.io/",)
    checked_against = "the pages and scripts that FastAPI, springdoc and other projects write"

    @classmethod
    def recognises(cls, response: Response) -> bool:
        if len(response.body) > MAX_BYTES or not SPEC_VIEWER.search(response.body):
            return False
        page = visible_text(response.body.decode(errors="replace"))
        return page is not None and response.body.lstrip(b"\xef\xbb\xbf \r\n\t")[:1] == b"<"

    async def _text(self, page: Response, address: str) -> str:
        if not (url := absolute(page.url, unescape(address))).startswith("http"):
            raise UseGenericReader
        return (await self.fetch(Request(url))).body[:MAX_BYTES].decode(errors="replace")

    async def read_recognised(self, response: Response) -> Document:
        setup = response.body.decode(errors="replace")
        if not _STATED.search(setup) and (script := _SCRIPT.search(setup)):
            setup = await self._text(response, script[1])
        if config := _CONFIG.search(setup := _COMMENT.sub("", setup)):
            setup = await self._text(response, config[1]) + setup
        named = (absolute(response.url, unescape(each)) for each in _STATED.findall(setup))
        specs = [url for url in dict.fromkeys(named) if url.startswith("http")]
        specs = [url for url in specs if response.url.startswith(_SAMPLE) or _SAMPLE not in url]
        if not specs:
            raise UseGenericReader
        document = await self.document(await self.fetch(Request(specs[0])))
        if not document.content_type.startswith("application/openapi"):
            raise UseGenericReader("what the page names is no OpenAPI spec.")
        self.url, self.via = response.url, "openapi-spec"
        others = f" It also offers {', '.join(specs[1:10])}." if specs[1:] else ""
        self.call.warn(f"This is the spec that the page draws, {specs[0]}.{others}")
        return document

    def check(self, response: Response) -> None:
        if response.status >= 400:  # the page itself is there
            raise UseGenericReader(f"{response.url[:300]} answered {response.status}.")
