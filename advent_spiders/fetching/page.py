"""The `page` spider: gets one address's text from the library, a site reader or the web."""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Any

from scrapy.http import Response

from advent_spiders.arguments import read_arguments
from advent_spiders.calls.call import Call
from advent_spiders.calls.page_request import PageArguments, PageRequest, addresses, web_url
from advent_spiders.calls.replies import Failure, Reply, json_size
from advent_spiders.core.spider import AdventSpider
from advent_spiders.errors import AdventError, Code, expected, invalid
from advent_spiders.fetching.fetch_log import FetchLog
from advent_spiders.fetching.general_reader import GeneralReader
from advent_spiders.fetching.local_file import locate, may_be_path
from advent_spiders.fetching.next_pages import NextPages
from advent_spiders.fetching.outage import SecondLook, may_stand_in
from advent_spiders.fetching.page_fetch import PageFetch, claim_of, masked
from advent_spiders.items import Page
from advent_spiders.reading.formats.transcript import is_subtitles, transcript
from advent_spiders.sites._subtitles import in_language
from advent_spiders.stores.library.copies import Copy, neighbours
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import host_of, is_route, is_web_url, page_address

_PIPELINE_SECONDS = 1.0
_PARTS = ("part", "records", "data", "product")


class PageSpider(AdventSpider):
    """Reads pages as Markdown, as the `get_page` tool does."""

    name = "page"

    async def start(self) -> AsyncIterator[Any]:
        try:
            arguments = read_arguments(PageArguments, self.arguments, self.call.warn)
            outcomes = await self._read_all(addresses(arguments), arguments)
        except AdventError as error:
            outcomes = [Failure(error=error)]
        for outcome in outcomes:
            yield self.for_feed(outcome)
        await self.items_exported()

    async def get_all(self, urls: list[Any], arguments: PageArguments) -> list[Reply]:
        """The replies for several addresses, which share this call's budget."""
        outcomes = await self._read_all(urls, arguments)
        _share(self.call.budget, outcomes)
        return list(await asyncio.gather(*map(self._finish, outcomes)))

    async def get(self, request: PageRequest, call: Call) -> Reply:
        """One page through the pipelines: a `PageResult` or a `Failure`."""
        return await self._finish(await self.read(request, call))

    async def read(
        self, request: PageRequest, call: Call, *, withdraws: bool = True
    ) -> Page | Failure:
        """One page, ready for the pipelines. The library `withdraws` one that says it is gone."""
        started, reading = time.monotonic(), _Reading(self, request, call)
        try:
            page = await reading.page()
            if request.pages > 1:
                page = await NextPages(
                    page, partial(self.read, withdraws=False), self._keep
                ).joined()
        except Exception as raised:
            error = expected(raised)
            if withdraws and is_gone(error):
                await reading.withdraw(error)
            self.process.part(FetchLog).failed(request.url, error, time.monotonic() - started)
            if call.warnings:
                error.details = error.details | {"warnings": call.warnings}
            return Failure(error=error, url=request.url[:500])
        page.seconds = time.monotonic() - started
        return page

    async def read_again(self, request: PageRequest) -> Page:
        """To compare with a reading just made: a failure is raised, and withdraws nothing."""
        if isinstance(page := await self.read(request, self.call, withdraws=False), Failure):
            raise page.error
        return page

    async def _keep(self, page: Page) -> None:
        plain = PageRequest(page.snapshot.url, max_length=1, keep_seconds=page.request.keep_seconds)
        await self.pipe(replace(page, request=plain))

    async def _finish(self, outcome: Page | Failure) -> Reply:
        return outcome if isinstance(outcome, Failure) else await self.pipe(outcome)

    async def _read_all(self, urls: list[Any], arguments: PageArguments) -> list[Page | Failure]:
        async def one(url: Any) -> Page | Failure:
            try:
                request = PageRequest.of(url, arguments, may_be_file=True)
            except AdventError as error:
                return Failure(error=error, url=str(url)[:500])
            call = self.call.part()
            call.warnings += self.call.warnings
            return await self.read(request, call)

        return list(await asyncio.gather(*map(one, urls)))


def is_gone(error: AdventError) -> bool:
    """Whether the site says so: by its status, or in a notice that its reader knows."""
    return error.code is Code.NOT_FOUND and (
        error.status in (404, 410) or "reason" in error.details
    )


def _share(budget: int | None, outcomes: list[Page | Failure]) -> None:
    """Split the budget evenly, and give what short pages leave to the long ones."""
    if not budget or len(outcomes) == 1:
        return
    budget -= 50 + sum(json_size(o.as_dict()) + 1 for o in outcomes if isinstance(o, Failure))
    pages = sorted((o for o in outcomes if isinstance(o, Page)), key=lambda p: len(p.snapshot.text))
    for place, page in enumerate(pages):
        snapshot = page.snapshot
        whole = json_size([snapshot.text[:budget], snapshot.url, snapshot.document.title]) + 900
        plain = not (page.request.find or page.request.highlights or page.request.prompt)
        share = budget // (len(pages) - place)
        page.call.budget = max(min(share, whole) if plain else share, 2) - 1
        budget -= page.call.budget + 1


class _Reading:
    """One address: a copy from the library where that will do, and else a fresh one."""

    def __init__(self, spider: AdventSpider, request: PageRequest, call: Call) -> None:
        self._crawler, self._process = spider.crawler, spider.process
        self._request, self._whole_call = request, call
        seconds = request.timeout or spider.config.page_timeout
        self._call = call.part(min(seconds, call.remaining - _PIPELINE_SECONDS))
        self._call.warnings = call.warnings
        self._key = ""

    async def page(self) -> Page:
        page = await self._as_served()
        request, snapshot = self._request, page.snapshot
        wants_transcript = request.format == "transcript" and snapshot.text_format != "transcript"
        if wants_transcript and snapshot.document.tracks:
            snapshot = page.snapshot = await self._track(snapshot)
            page.cached, page.cache_key = False, ""
        elif wants_transcript and not is_subtitles(snapshot.text):
            has_many = "\nTranscript: http" in snapshot.text
            self._call.warn(
                "Give the Transcript address of one episode, with format: transcript."
                if has_many
                else "This page has no subtitles, so it is given as format: article."
            )
        if request.language and not snapshot.document.languages:
            self._call.warn("language was ignored: it chooses among a video's subtitles.")
        if wants_transcript and is_subtitles(snapshot.text):
            text = await self._process.workers.run(
                transcript, snapshot.text, seconds=self._call.remaining
            )
            document = replace(snapshot.document, text=text, content_type="text/plain")
            page.snapshot = replace(snapshot, document=document, text_format="transcript")
            page.cached = False
        return page

    async def _track(self, page: Snapshot) -> Snapshot:
        """The subtitles that a player or a feed names, under the page's title."""
        codes, urls = ([track[n] for track in page.document.tracks] for n in (0, 1))
        chosen = in_language(codes, self._request.language, self._call.warn)[0]
        request = PageRequest(web_url(urls[chosen]), render="never", meta={"led": True})
        track = await PageFetch(self._crawler, request, self._call).snapshot(None)
        document = replace(track.document, title=page.document.title, language=codes[chosen])
        document.languages = list(dict.fromkeys(filter(None, codes)))
        return replace(
            track,
            url=page.url,
            document=document,
            text_format="transcript" if not is_subtitles(track.text) else "article",
            private=page.private or track.private,
            logins=sorted({*page.logins, *track.logins}),
            source=b"",
        )

    async def _local(self) -> Page | None:
        request, config = self._request, self._process.config
        if not (request.may_be_file and may_be_path(request.url)):
            return None
        found = await asyncio.to_thread(locate, request.url, config, any_path=self._call.any_path)
        if not found:
            return None
        if request.format == "bibtex":
            raise invalid("format: bibtex takes a DOI or an arXiv id, not a file.")
        path, fragment = found
        request = self._request = replace(request, url=f"{path.as_uri()}#{fragment}")
        snapshot = await PageFetch(self._crawler, request, self._call).file(path)
        return Page(request, snapshot, call=self._whole_call)

    async def _as_served(self) -> Page:
        request = self._request
        if request.is_refid:
            return await self._from_refid()
        if page := await self._local():
            return page
        claim = None if request.archive else claim_of(request.url)
        if not claim or is_web_url(request.url):
            request = self._request = replace(request, url=web_url(request.url))
            claim = claim_of(request.url) if request.suits_site_readers else None

        # A reader, or a single-page site, may give only what the fragment names.
        whole = claim or is_route(request.fragment)
        address = request.url if whole else request.url.partition("#")[0]
        key = hashlib.sha256(
            repr((address, request.cached_as, bool(request.meta))).encode()
        ).hexdigest()
        if request.steps:  # the page where they end is not the one that any address gives
            key = ""
        elif request.use_cache and not request.screenshot:
            copy = await self._process.library.recent(key, self._process.config.cache_seconds)
            if copy and copy[1] == self._stamp(copy[0]):
                return Page(request, copy[0], cached=True, call=self._whole_call)

        fetch, self._key = PageFetch(self._crawler, request, self._call), key
        snapshot = await fetch.snapshot(claim)
        page = Page(request, snapshot, cache_key=key, call=self._whole_call)
        # No later call has this stamp, and the entry that it replaces is out of date.
        page.stamp = "no-store" if snapshot.no_store else self._stamp(snapshot)
        page.fell_back = fetch.fell_back
        if not (claim or request.archive or request.steps or snapshot.stands_in) and may_stand_in(
            snapshot
        ):
            await self._look_again(page)
        return page

    async def _look_again(self, page: Page) -> None:
        """Keep the library's copy from being replaced while its site is down."""
        library, url = self._process.library, page_address(self._request.url)

        async def others(copy: Copy) -> list[str]:
            return await library.searched.run(partial(neighbours, url=copy.url))

        async def read(other: str) -> Snapshot:
            render = "auto" if page.snapshot.via == "browser" else "never"
            asked = PageRequest(other, format=self._request.format, render=render)
            call = self._call.part(self._call.remaining / 3)
            return await PageFetch(self._crawler, asked, call).snapshot(None)

        if page.snapshot.searchable and await library.has(url):
            page.outage = await SecondLook(library.copy, others, read).at(url, page.snapshot)
        if page.outage and (copy := await library.copy(url)):
            page.snapshot.stands_in, page.cache_key = True, ""
            self._call.warn(f"{page.outage.message} Its earlier copy is the refid {copy.refid}.")

    async def withdraw(self, error: AdventError) -> None:
        if self._key and not self._request.archive:
            urls = [page_address(url) for url in (self._request.url, error.url) if url]
            await self._process.library.withdraw(urls, self._key)

    def _stamp(self, snapshot: Snapshot) -> str:
        hosts = {host_of(self._request.url), host_of(snapshot.url), *snapshot.logins} - {""}
        allowed = " ".join(self._process.config.env.ADVENT_ALLOW_PRIVATE_HOSTS)
        stamps = map(self._process.cookies.stamp, sorted(hosts))
        sessions = {each for host in hosts for each in self._process.privacy.sessions_for(host)}
        return "".join([*stamps, *sorted(sessions)]) + (allowed if snapshot.private else "")

    async def _from_refid(self) -> Page:
        request = self._request
        snapshot = await self._process.library.get(request.url)
        if not snapshot:
            raise AdventError(
                Code.NOT_FOUND,
                f"The refid {request.url} is unknown or has expired.",
                "Call get_page with the page's URL.",
            )
        other_format = request.text_format not in ("article", snapshot.text_format)
        other_format = other_format or bool(request.select)
        more_links = request.include_links and not snapshot.include_links
        if more_links and not other_format and snapshot.text_format in _PARTS:
            self._call.warn("includeLinks was ignored: this refid is a part, so give `select` too.")
            more_links = False
        anew = request.archive or (request.render == "always" and snapshot.via != "browser")
        anew = (anew and not snapshot.archived) or request.screenshot
        anew = anew or (request.expand and not snapshot.document.expanded)
        anew = anew or bool(request.language and snapshot.document.languages)
        anew = anew or bool(request.further) or (other_format and request.format == "bibtex")
        if not (other_format or more_links or anew):
            return Page(request, snapshot, cached=True, call=self._whole_call)

        if not other_format and request.format == "article" and snapshot.text_format not in _PARTS:
            request = replace(request, format=snapshot.text_format)
        self._request = request = replace(request, url=snapshot.url)
        whole = await self._process.library.get(snapshot.refid, with_source=True)
        # Asked for an article, a site may have sent Markdown in place of its page.
        no_markup = request.is_part and snapshot.document.content_type == "text/markdown"
        if anew or no_markup or not whole or not whole.source:
            if snapshot.private and snapshot.via == "browser":
                self._call.warn(
                    "The address was opened afresh, without any steps that led to this refid. "
                    "browser with action: act takes `screenshot`, `expand` and `select` too."
                )
            return await self._as_served()
        source = Response(whole.url, body=whole.source, headers={"Content-Type": whole.source_type})
        reader = PageFetch(self._crawler, request, self._call).reader(GeneralReader)
        document = await reader.document(source, whole.document.expanded)
        remade = replace(
            whole,
            document=document,
            text_format=request.kept_format,
            include_links=request.include_links,
        )
        masked(remade, self._process)
        return Page(request, remade, call=self._whole_call)
