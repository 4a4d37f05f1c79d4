"""What is left of a paper when its publisher refuses us: an open copy, or else its record."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from scrapy import Request

from advent_spiders.core.reader import PageReader
from advent_spiders.errors import AdventError
from advent_spiders.filters import Paper
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, facts
from advent_spiders.services import openalex
from advent_spiders.services.requests import get
from advent_spiders.services.text import line, plain
from advent_spiders.site_spider import MISREAD

_DOI = re.compile(r"https?://(?:dx\.|www\.)?doi\.org/(10\.\d+(?:/|%2F)[^?#]+)", re.IGNORECASE)
_MOST_AUTHORS = 20
_SHORTEST_PAPER = 150


def doi_of(url: str) -> str:
    return unquote(match[1]) if (match := _DOI.match(url)) else ""


@dataclass
class Record:
    source: str
    title: str
    authors: list[str]
    venue: str
    date: str
    abstract: str
    copies: list[str] = field(default_factory=list)

    def may_be(self, text: str) -> bool:
        """Whether a copy's text could be the paper: a gate or a notice says next to nothing."""
        return len(text) > max(len(self.abstract), _SHORTEST_PAPER)

    def document(self, doi: str) -> Document:
        authors = ", ".join(self.authors[:_MOST_AUTHORS])
        authors += " et al." * (len(self.authors) > _MOST_AUTHORS)
        parts = [f"# {self.title}", facts(authors, self.venue, self.date, f"DOI {doi}")]
        parts += ["## Abstract", self.abstract] * bool(self.abstract)
        return Document("\n\n".join(parts), MARKDOWN, self.title, authors, self.date, self.venue)


class RecordReader(PageReader):
    name = "record reader"

    def policy(self) -> dict[str, Any]:
        return {"plain": True, "render": "never", "logins": False}

    async def record(self, doi: str) -> Record | None:
        """OpenAlex's, which knows the open copies, or else Crossref's."""
        for ask in (self._openalex, self._crossref):
            try:
                if (record := await ask(Paper(doi).path)).title:
                    return record
            except (AdventError, *MISREAD):
                continue
        return None

    async def _openalex(self, doi: str) -> Record:
        key = openalex.ACCOUNT.key(self.config)
        url = f"{openalex.WORKS}/doi:{doi}"
        request = get(url, {"api_key": key}, meta={"keyed": True}) if key else Request(url)
        work = json.loads((await self.fetch(request)).body)
        copies = openalex.open_copies(work)
        return Record(
            "openalex",
            plain(work.get("display_name")),
            openalex.authors_of(work),
            openalex.venue_of(work),
            line(work.get("publication_date")),
            openalex.abstract_of(work),
            # The DOI itself leads back to the refusal.
            [copy for copy in copies if Paper(doi_of(copy)).path.lower() != doi.lower()],
        )

    async def _crossref(self, doi: str) -> Record:
        response = await self.fetch(Request(f"https://api.crossref.org/works/{doi}"))
        work = json.loads(response.body)["message"]
        people = work.get("author") or ()
        issued = (work.get("issued") or {}).get("date-parts") or [[]]
        return Record(
            "crossref",
            plain(work["title"][0]),
            [line(p.get("name") or f"{p.get('given', '')} {p.get('family', '')}") for p in people],
            plain("".join(work.get("container-title", ())[:1])),
            "-".join(f"{part:02}" for part in issued[0] if part),
            plain(work.get("abstract")).removeprefix("Abstract "),
        )
