"""Gets a page from the web: by its site's reader if there is one, and else by the general one."""

from __future__ import annotations

import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.http import Response

from advent_spiders import catalog
from advent_spiders.calls.call import Call
from advent_spiders.calls.page_request import PageRequest, web_url
from advent_spiders.core.process import Process
from advent_spiders.core.reader import PageReader
from advent_spiders.errors import AdventError, Code
from advent_spiders.fetching import stand_ins
from advent_spiders.fetching.bibtex import BibtexReader
from advent_spiders.fetching.general_reader import GeneralReader
from advent_spiders.fetching.local_file import FileReader
from advent_spiders.fetching.open_copy import RecordReader, doi_of
from advent_spiders.reading.document import Document, check_length
from advent_spiders.site_spider import SiteSpider, UseGenericReader
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import is_web_url

logger = logging.getLogger(__name__)

# The general reader would meet the same, or hide it behind a login page.
_FINAL = {Code.NOT_FOUND, Code.LOGIN_REQUIRED, Code.INVALID_ARGUMENT, Code.REFUSED, Code.TOO_LARGE}
MAX_STUBS = 5
_MOST_COPIES = 3

R = TypeVar("R", bound=PageReader)
Claim = tuple[type[SiteSpider], re.Match[str]]


class PageFetch:
    def __init__(self, crawler: Crawler, request: PageRequest, call: Call) -> None:
        self._crawler, self._request, self._call = crawler, request, call
        self.fell_back = ""

    def reader(self, kind: type[R]) -> R:
        reader = kind.for_call(self._crawler, self._call)
        reader.page = self._request
        return reader

    async def snapshot(self, claim: Claim | None) -> Snapshot:
        return await self._finished(self._fresh(claim))

    async def crawled(self, response: Response) -> Snapshot:
        """A page that a crawl has fetched. It may turn out to be a shell, or only a redirect."""
        return await self._finished(self._from_response(response))

    async def _finished(self, reading: Awaitable[Snapshot]) -> Snapshot:
        process, said_before = Process.of(self._crawler), len(self._call.warnings)
        snapshot = await reading
        check_length(len(snapshot.text))
        # What is missing from a page is still missing when its copy is read again.
        snapshot.document.warnings += map(process.secrets.mask, self._call.warnings[said_before:])
        return masked(snapshot, process)

    async def _from_response(self, response: Response) -> Snapshot:
        general = self.reader(GeneralReader)
        general.trips.append(response.meta["trip"])
        general.check(response)
        snapshot = general.snapshot(await general.document(response), response)
        stand_ins.judge(snapshot, self._request, response.url)
        if not (snapshot.document.shell or snapshot.document.redirect or self._request.is_part):
            await self._improve(snapshot, general, response)
        return snapshot

    async def _fresh(self, claim: Claim | None) -> Snapshot:
        if self._request.format == "bibtex":
            return await self.reader(BibtexReader).entry()
        if self._request.archive:
            return await self.reader(GeneralReader).from_archive()
        if not claim:
            doi = doi_of(self._request.url) if self._request.suits_site_readers else ""
            return await (self._paper(doi) if doi else self._general(self._request.url))
        kind, match = claim
        reader = self.reader(kind)
        outcome = await self._try(reader, lambda: reader.read(match))
        if isinstance(outcome, Snapshot):
            return outcome
        url = self._request.url if is_web_url(self._request.url) else reader.url
        if not url:
            raise outcome or AdventError(Code.NOT_FOUND, f"Nothing is known as {match[0]}.")
        try:
            return await self._general(url, kind)
        except AdventError as error:
            # The reader knows the site, so its account says more.
            raise outcome or error from None

    async def _paper(self, doi: str) -> Snapshot:
        """The publisher's page; if it refuses, an open copy, and else the paper's record."""
        try:
            return await self._within(0.55, self._request.url)._general(self._request.url)
        except AdventError as error:
            if error.code in (Code.REFUSED, Code.TOO_LARGE, Code.UNSUPPORTED):
                raise
            refusal = error
        reader = self._within(0.4, self._request.url).reader(RecordReader)
        if not (record := await reader.record(doi)):
            raise refusal
        unread = f"The publisher's page was not read: {refusal.message}"
        for url in record.copies[:_MOST_COPIES]:
            with suppress(AdventError):
                copy = await self._within(0.7, web_url(url))._open_copy()
                if record.may_be(copy.text):
                    self._call.warn(
                        f"{unread} This is an open copy that OpenAlex lists, which may be an "
                        "earlier version."
                    )
                    return copy
        what = "abstract and record" if record.abstract else "record, with no abstract"
        copies = f" Its open copy was not read either: {record.copies[0]}" if record.copies else ""
        self._call.warn(f"{unread} This is only the paper's {what}.{copies}")
        (document := record.document(doi)).drop_invisible()
        return reader.snapshot(document, via=f"{record.source}-record")

    async def _open_copy(self) -> Snapshot:
        url = self._request.url
        claim = claim_of(url)
        return await (self._fresh(claim) if claim else self._general(url))

    def _within(self, share: float, url: str) -> PageFetch:
        """A fetch of `url` that leaves time for what comes after it."""
        call = self._call.part(self._call.remaining * share)
        call.warnings = self._call.warnings
        return PageFetch(self._crawler, replace(self._request, url=url), call)

    async def _general(self, url: str, tried: type[SiteSpider] | None = None) -> Snapshot:
        general, asked = self.reader(GeneralReader), url
        said: list[str] = []  # a frameset names its other frames
        if (claim := claim_of(url)) and self._request.render != "always":
            general.page = replace(self._request, meta={**claim[0].manners, **self._request.meta})
        for _ in range(MAX_STUBS):
            response = await general.get(url)
            if self._request.suits_site_readers and (
                found := await self._hand_over(general, response, tried)
            ):
                return found
            response, document = await general.read(url, response)
            said = document.warnings = said + document.warnings
            if not document.redirect or self._request.kept_format == "html" or self._request.steps:
                snapshot = general.snapshot(document, response)
                if not (self._request.steps or self._request.is_part):
                    await stand_ins.settle_doubt(snapshot, partial(self._as_it_is, snapshot))
                stand_ins.judge(snapshot, self._request, asked)
                return snapshot
            url = web_url(document.redirect)
        raise AdventError(Code.TOO_MANY_REDIRECTS, f"{url} is one of too many redirects.")

    async def _as_it_is(self, like: Snapshot, url: str) -> Snapshot:
        """Another address of the site, read in the same way, with no second look."""
        render = "always" if like.via == "browser" else "never"
        request = PageRequest(
            url,
            format=self._request.text_format,
            render=render,
            include_links=like.include_links,
            meta=self._request.meta,
        )
        call = self._call.part(self._call.remaining / 3)
        reader = PageFetch(self._crawler, request, call).reader(GeneralReader)
        response = await reader.get(url, ladder=render == "always", given=False)
        return reader.snapshot(await reader.document(response), response)

    async def file(self, path: Path) -> Snapshot:
        return await self._finished(self.reader(FileReader).read_file(path))

    async def _hand_over(
        self, general: GeneralReader, response: Response, tried: type[SiteSpider] | None
    ) -> Snapshot | None:
        """A site reader's version of a page that led to its site, or that runs its software."""
        claim = claim_of(response.url) if response.url != general.trips[0].first.url else None
        readers = (kind for kind in catalog.readers().values() if kind.recognises(response))
        kind = claim[0] if claim else next(readers, None)
        if not kind or kind is tried:
            return None
        reader = self.reader(kind)
        reader.trips += general.trips
        reader.url = response.url
        outcome = await self._try(
            reader, lambda: reader.read(claim[1]) if claim else reader.read_recognised(response)
        )
        return outcome if isinstance(outcome, Snapshot) else None

    async def _improve(self, snapshot: Snapshot, general: GeneralReader, page: Response) -> None:
        """Give a crawled page its site reader's text. The links stay those of the whole page."""
        kind = next((kind for kind in catalog.readers().values() if kind.recognises(page)), None)
        claim = None if kind else claim_of(page.url)
        if claim and not claim[0].signs_in:
            kind = claim[0]
        if not kind:
            return
        reader = self.reader(kind)
        reader.trips += general.trips
        reader.url, reader.in_hand = page.url, page
        with suppress(AdventError):
            better = await self._try(
                reader, lambda: reader.read(claim[1]) if claim else reader.read_recognised(page)
            )
            if isinstance(better, Snapshot):
                whole, text = snapshot.document, better.document
                text.links, text.noindex, text.nofollow = whole.links, whole.noindex, whole.nofollow
                snapshot.document, snapshot.via = text, better.via

    async def _try(
        self, reader: SiteSpider, begin: Callable[[], Any]
    ) -> Snapshot | AdventError | None:
        """A reader's page; or, where the general reader should go on, its failure if any."""
        # A stalled API must leave the general reader time.
        if reader.falls_back:
            reader.call = self._call.part(self._call.remaining * 0.7)
            reader.call.warnings = self._call.warnings
        failure, reason = None, "it found nothing"
        try:
            async for document in reader.drive(begin()):
                if isinstance(document, Document):
                    document.drop_invisible()  # for any other page, its worker has
                    return reader.snapshot(document, url=reader.url, via=reader.via)
        except UseGenericReader as leaving:
            reason = str(leaving)
        except AdventError as error:
            if error.code in _FINAL or not reader.falls_back:
                raise
            failure, reason = error, error.message
        except Exception as error:
            logger.debug("%s failed", reader.name, exc_info=True)
            reason = f"its answer could not be read ({type(error).__name__})"
            failure = AdventError(
                Code.LAYOUT_CHANGED,
                f"The site's reader failed: {reason}.",
                "Try format: full, which reads the page itself.",
            )
            if not reader.falls_back:
                raise failure from error
        if reason:
            site = reader.name.removeprefix("read_")
            self.fell_back = f"The {site} reader was not used, so parts may be missing: {reason}"
            self._call.warn(self.fell_back)
        return failure


def masked(snapshot: Snapshot, process: Process) -> Snapshot:
    """Hide any key, and any cookie that was sent for this page, that the page echoes."""
    entries, document = process.cookies.entries(), snapshot.document
    sent = [c.value for name in snapshot.logins if name in entries for c in entries[name].scoped]
    snapshot.url = process.secrets.mask_page(snapshot.url, sent)
    for name in ("text", "view", "title", "author", "site", "next_url"):
        setattr(document, name, process.secrets.mask_page(getattr(document, name), sent))
    return snapshot


def claim_of(address: str) -> Claim | None:
    for kind in catalog.readers().values():
        if kind.pattern and (match := kind.pattern.match(address)):
            return kind, match
    return None
