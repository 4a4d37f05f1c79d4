"""Sends each usable engine and site reader one known request."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from scrapy import Request, signals
from scrapy.http import Response

from advent_spiders import catalog
from advent_spiders.calls.call import Call
from advent_spiders.calls.page_request import PageRequest
from advent_spiders.calls.replies import Failure
from advent_spiders.calls.trip import Trip
from advent_spiders.errors import AdventError, Code
from advent_spiders.fetching.bibtex import BibtexReader
from advent_spiders.fetching.page import PageSpider
from advent_spiders.query import Query
from advent_spiders.searching.asking import Asker
from advent_spiders.searching.choice import Engine, usable
from advent_spiders.searching.engram import Engram
from advent_spiders.searching.judging import judge
from advent_spiders.site_spider import SiteSpider
from advent_spiders.stores.cookies.parsing import KEY_COOKIES
from advent_spiders.urls import host_of, registered_domain
from mcp_front.doctor.evidence import Evidence, Exchange
from mcp_front.doctor.replies import OK, SKIPPED, Probe
from mcp_front.host import Host

# Few enough that no engine turns a page.
_RESULTS = 3
_REPORT = "Report it, with the responses that `advent doctor --save DIR` keeps."
# The request is a known one, so these mean that the site has changed, not that it was mistyped.
_OUTDATED = {Code.NOT_FOUND, Code.HTTP_ERROR, Code.LAYOUT_CHANGED}


@dataclass
class _Watched(Call):
    """A call whose parts all share one list of what was sent and answered."""

    exchanges: list[Exchange] = field(default_factory=list)


def _overhear(request: Request, response: Response) -> None:
    if isinstance(call := Trip.of(request).call, _Watched):
        call.exchanges.append((request, response))


class Prober:
    def __init__(
        self, host: Host, call: Call, *, paid: bool, evidence: Evidence | None = None
    ) -> None:
        self._host, self._process, self._call = host, host.process, call
        self._paid, self._evidence = paid, evidence

    async def engines(self) -> list[Probe]:
        engines = [engine for engine in usable(self._process) if engine.name != "library"]
        probes = await asyncio.gather(*(self._run(e.name, "engine", self._engine) for e in engines))
        if all(probe.verdict != OK for probe in probes):
            # The network is at fault, and the first search after it returns must work.
            for probe in probes:
                if probe.verdict == Code.NETWORK_UNREACHABLE:
                    self._process.health.wake(probe.name)
        return list(probes)

    async def readers(self) -> list[Probe]:
        probes = []
        for name, reader in catalog.readers().items():
            probes.append(self._run(name, "reader", partial(self._reader, reader)))
            probes += (self._run(n, "spare", partial(self._reader, reader)) for n in reader.spares)
        return list(await asyncio.gather(*probes))

    async def papers(self) -> list[Probe]:
        """Citations and BibTeX, which an engine's or a reader's own probe does not reach."""
        able = [e.name for e in usable(self._process) if "citations" in e.kinds]
        cites = partial(self._engine, text=f"cites:{BibtexReader.probe}")
        bibtex = partial(self._page, BibtexReader.probe, format="bibtex")
        probes = [self._run(name, "citations", cites) for name in able]
        return list(await asyncio.gather(*probes, self._run("doi.org", "bibtex", bibtex)))

    async def memories(self) -> list[Probe]:
        engram = self._process.part(Engram)

        async def recall(*_: object) -> Probe:
            return Probe(verdict=OK, detail=f"{len(await engram.recall('search'))} memories")

        return [await self._run("engram", "memories", recall)] if engram.enabled else []

    async def _run(
        self, name: str, kind: str, send: Callable[[str, Call], Awaitable[Probe]]
    ) -> Probe:
        call = _Watched(deadline=self._call.deadline)
        crawler = (await self._host.spider(PageSpider, call)).crawler
        if self._evidence:
            crawler.signals.connect(_overhear, signals.response_downloaded)
        started = time.monotonic()
        try:
            probe = await send(name, call)
        except AdventError as error:
            hint = _REPORT if error.code in _OUTDATED else error.hint
            probe = Probe(verdict=error.code.value, detail=error.message, hint=hint)
        mask = self._process.secrets.mask
        probe.name, probe.kind = name.removeprefix("read_"), kind
        probe.detail, probe.hint = mask(probe.detail), mask(probe.hint)
        if probe.verdict != SKIPPED:
            probe.ms = round(1000 * (time.monotonic() - started))
        if self._evidence and probe.failed:
            probe.saved = await self._evidence.keep(name, probe, call.exchanges)
        return probe

    async def _engine(self, name: str, call: Call, text: str = "") -> Probe:
        engine: Engine = catalog.engines()[name]
        if engine.spends(self._process) and not self._paid:
            return Probe(verdict=SKIPPED, detail="It spends quota, so it is asked only with paid.")
        spider = await self._host.spider(engine, call)
        query = Query(text or engine.probe, limit=_RESULTS, use_cache=False)
        answer = await self._process.part(Asker).ask(spider, query, wake=True)
        if engine.scraped and any(each.standing for each in judge(query, [answer])):
            raise AdventError(Code.UNRELATED, f"Its results are not about {query.text!r}.")
        if answer.hits:
            found = f"{len(answer.hits)} results."
            return Probe(verdict=OK, detail=" ".join([found, *answer.warnings]))
        if answer.error:
            raise answer.error
        return Probe(verdict="empty", detail=f"It found nothing for {query.text!r}.", hint=_REPORT)

    async def _reader(self, reader: type[SiteSpider], name: str, call: Call) -> Probe:
        """`name` is the reader's, or that of one of its spare sources."""
        if not reader.examples:
            return Probe(verdict=SKIPPED, detail="It lists no example address.")
        url = reader.examples[0]
        domain = registered_domain(host_of(url))
        needs_login = domain in KEY_COOKIES and not reader.spares
        if needs_login and not self._process.cookies.covering(host_of(url)):
            return Probe(
                verdict=SKIPPED,
                detail=f"It needs a login to {domain}.",
                hint=f"Store one with: advent cookies set {domain}",
            )
        return await self._page(url, name, call, spares=reader.spares)

    async def _page(
        self, url: str, name: str, call: Call, format: str = "article", spares: tuple[str, ...] = ()
    ) -> Probe:
        # Only a request marked as a page goes on to Firecrawl, which costs a credit.
        meta: dict[str, object] = {} if self._paid else {"page": False}
        if name in spares:
            meta["spare"] = name
        request = PageRequest(url, format=format, use_cache=False, meta=meta)
        page = await (await self._host.spider(PageSpider, call)).read(request, call)
        if isinstance(page, Failure):
            raise page.error
        if page.fell_back or page.snapshot.via in set(spares) - {name}:
            detail = page.fell_back or " ".join(call.warnings)
            return Probe(verdict="fell_back", detail=detail, hint=_REPORT)
        read = f"{len(page.snapshot.text):,} characters by {page.snapshot.via}."
        return Probe(verdict=OK, detail=" ".join([read, *call.warnings]))
