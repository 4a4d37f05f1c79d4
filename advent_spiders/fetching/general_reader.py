"""Reads any page that no site reader claims, live or from the Wayback Machine."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

from scrapy import Request
from scrapy.http import Response

from advent_spiders.core.reader import PageReader
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import header, status_error
from advent_spiders.reading.document import Document
from advent_spiders.reading.read import picture_of_pdf
from advent_spiders.reading.sniffing import binary_type
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import host_of, page_address

_MARKDOWN_FIRST = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
# The closest copy to a far date is the latest, and `id_` leaves the page as it was saved.
_WAYBACK = "https://web.archive.org/web/99991231id_/"
_REFRESH = re.compile(r"\s*\d\s*[;,]\s*url\s*=\s*[\"']?([^\"'\[\]]+)", re.IGNORECASE)
_STUB_CHARS = 400
_PDF = "application/pdf"
_MAY_BE_PDF = re.compile(r"\bpdf\b|#page=\d", re.IGNORECASE)


class GeneralReader(PageReader):
    name = "general reader"

    @staticmethod
    def is_pdf(response: Response) -> bool:
        return binary_type(response.body, header(response, "Content-Type")) == _PDF

    def check(self, response: Response) -> None:
        if response.status == 304 and self.page.headers:
            unchanged = status_error(response)
            unchanged.details["answeredBy"] = page_address(response.url)
            raise unchanged
        if response.status >= 300:
            code = {401: Code.LOGIN_REQUIRED, 402: Code.HTTP_ERROR}.get(response.status)
            raise status_error(response, code)

    async def get(self, url: str, **meta: object) -> Response:
        headers = dict(self.page.headers)
        # A site's Markdown lacks its banners. `since` asks as the earlier call did.
        if self.page.kept_format == "article" and (self.page.since or not self.page.watched):
            headers["Accept"] = _MARKDOWN_FIRST
        meta = self.page_meta() | meta
        if self.page.expand:
            meta["expand"] = True
        if self.page.steps:
            return await self._after_steps(url, meta | {"screenshot": self.page.screenshot})
        if self.page.screenshot and _MAY_BE_PDF.search(url):  # whose picture needs no browser
            response = await self.fetch(
                Request(url, headers=headers, meta=meta | {"render": "auto"})
            )
            if self.is_pdf(response):
                return response
        meta["screenshot"] = self.page.screenshot
        return await self.fetch(Request(url, headers=headers, meta=meta))

    async def _after_steps(self, url: str, meta: dict[str, Any]) -> Response:
        logins = self.config.env.ADVENT_ALLOW_EVAL_WITH_LOGINS
        # Steps may submit a form, so nothing may send the request a second time.
        once = {"steps": self.page.steps, "ladder": False, "anubis": False, "logins": logins}
        response = await self.fetch(Request(url, meta=meta | once))
        if file := self.trips[-1].result:
            return await self.fetch(Request(file, meta={"logins": logins}))
        return response

    async def pictured_pdf(self, response: Response) -> Document:
        asked = re.search(r"(?:^|&)page=(\d{1,9})", self.page.fragment)
        self.trips[-1].screenshot = await self.process.workers.run(
            picture_of_pdf,
            response.body,
            int(asked[1]) if asked else 1,
            seconds=self.call.remaining,
        )
        try:
            return await self.document(response)
        except AdventError as error:
            if error.code is not Code.UNSUPPORTED:
                raise
            return Document("", _PDF, anchors={self.page.fragment: 0}, warnings=[error.message])

    async def document(self, response: Response, expanded: str = "") -> Document:
        document = await super().document(response, expanded)
        if self.page.expand and not document.expanded:
            document.warnings.append(
                "expand did nothing: this was not read as a page in a browser."
            )
        refresh = _REFRESH.match(header(response, "Refresh"))
        if refresh and len(document.text) < _STUB_CHARS:
            document.redirect = urljoin(response.url, refresh[1])
        return document

    async def read(self, url: str, response: Response) -> tuple[Response, Document]:
        """The document, from a browser if the page turns out to need one."""
        if self.page.screenshot and self.is_pdf(response):
            return response, await self.pictured_pdf(response)
        document = await self.document(response)
        if document.redirect:
            return response, document
        as_sent = self.page.kept_format == "html"
        if document.shell and self.trips[-1].via != "browser" and not as_sent:
            response = await self.get(url, shell=self.trips[-1].via)
            document = await self.document(response)
        # The ladder has judged the rendered page, so any text now is its own, however short.
        empty = document.shell and not document.text.strip()
        if empty and not (as_sent or self.page.screenshot or self.page.is_part):
            raise AdventError(
                Code.BLOCKED,
                f"{host_of(url)} showed no content, even after its scripts had run.",
                "Try screenshot: true to see it; it may need a login (browser with action: login).",
            )
        return response, document

    async def from_archive(self) -> Snapshot:
        url = page_address(self.page.url)
        if not await self.process.privacy.may_share(self.page.url):
            raise AdventError(
                Code.REFUSED,
                "An address with a token or a private name is not sent to the Wayback Machine.",
                "Leave out `archive`.",
            )
        try:
            response = await self.get(_WAYBACK + url, render="never", page=False)
        except AdventError as error:
            if error.code is Code.NOT_FOUND:
                error.message = f"The Wayback Machine has no copy of {url}."
                error.hint = "Check the address, or look for the page with `web`."
            raise
        saved = re.match(r"[^/]*//[^/]+/web/(\d{4})(\d\d)(\d\d)\d*[a-z_]*/(.+)", response.url)
        # Its links are relative to where the page lived.
        document = await self.document(response.replace(url=saved[4] if saved else url))
        snapshot = self.snapshot(document, url=response.url.replace("id_/", "/", 1), via="archive")
        day = "-".join(saved.groups()[:3]) if saved and saved[1] != "9999" else ""
        document.warnings.append(f"This is the Wayback Machine's copy of {day or 'unknown date'}.")
        return replace(snapshot, archived=day)
