"""A paper's BibTeX entry, as arXiv or the DOI's registration agency writes it."""

from __future__ import annotations

import re
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.page_request import web_url
from advent_spiders.core.reader import PageReader
from advent_spiders.engines._html import Path, tree
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.filters import Paper
from advent_spiders.network.statuses import status_error
from advent_spiders.reading.document import Document
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import host_of

_BIBTEX = "application/x-bibtex"
_IN_ADDRESS = re.compile(r"^https?://[^?#]+/doi/(?:[a-z]+/)?(?=10\.)")
# The tags that publishers write for Google Scholar.
_DECLARED = Path("//meta[@name='citation_doi' or @name='citation_arxiv_id']/@content")
_FIND_IT = "Give its DOI or arXiv id. web with the engine crossref finds one by its title."


class BibtexReader(PageReader):
    name = "bibtex reader"
    probe = "10.1038/nature14539"

    def policy(self) -> dict[str, Any]:
        return {"plain": True, "render": "never", "logins": False}

    async def entry(self) -> Snapshot:
        if self.page.archive or self.page.render == "always":
            raise invalid("format: bibtex comes from a registry, not from a browser or an archive.")
        paper = Paper.parse(self.page.url) or await self._paper_at(web_url(self.page.url))
        arxiv, doi = paper.arxiv_id, f"https://doi.org/{paper.path}"
        url = f"https://arxiv.org/bibtex/{arxiv}" if arxiv else doi
        response = await self.download(Request(url, headers={"Accept": _BIBTEX}))
        _check(response, paper)
        document = Document(response.body.decode(errors="replace").strip(), _BIBTEX)
        document.drop_invisible()
        return self.snapshot(document, url=url, via=host_of(response.url))

    async def _paper_at(self, url: str) -> Paper:
        """The paper that a publisher's address or page names."""
        await self._refuse_personal(url)
        in_address = _IN_ADDRESS.sub("https://doi.org/", url)
        if paper := Paper.parse(in_address):
            return paper
        page = await self.fetch(Request(url, meta=self.page_meta() | {"plain": False}))
        await self._refuse_personal(url)
        if not (paper := Paper.parse(_DECLARED.text(tree(page)))):
            raise invalid("format: bibtex needs a paper, and this page declares none.", _FIND_IT)
        return paper

    async def _refuse_personal(self, url: str) -> None:
        if not await self.may_share(url):
            message = "This page is personal, so nobody else is told which paper it is."
            raise AdventError(Code.REFUSED, message, _FIND_IT)


def _check(response: Response, paper: Paper) -> None:
    host = host_of(response.url)
    if response.status < 300 and re.match(rb"\s*@\w+\s*\{", response.body):
        return
    if host in ("doi.org", "arxiv.org") and response.status in (400, 404):
        raise AdventError(Code.NOT_FOUND, f"{host} knows no paper {paper}.", _FIND_IT)
    if response.status == 429 or response.status >= 500:
        raise status_error(response)
    if host == "arxiv.org":
        code = Code.BLOCKED if response.status >= 400 else Code.LAYOUT_CHANGED
        raise status_error(response, code, "that is no BibTeX entry", "Try again later.")
    # An agency that has no BibTeX sends the request on to the publisher's page.
    raise AdventError(
        Code.UNSUPPORTED,
        f"{host} gave no BibTeX for {paper}: not every DOI's agency offers it.",
        "Read the DOI without `format`, and write the entry from that.",
    )
