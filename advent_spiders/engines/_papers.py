"""Results that are papers, with the identifiers by which engines' copies fold into one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import quote

from advent_spiders.engines._api import ApiEngine
from advent_spiders.errors import AdventError, Code
from advent_spiders.filters import Paper
from advent_spiders.items import Hit
from advent_spiders.services.openalex import ungated
from advent_spiders.services.text import brief, line, plain
from advent_spiders.urls import is_web_url


class Catalogue(ApiEngine):
    """An index of papers that also answers `cites:` and `references:`."""

    kinds = ("general", "citations")
    covers = "papers"

    def unknown(self, paper: Paper) -> AdventError:
        hint = "Check the id. A search for the paper's title gives it."
        return AdventError(Code.NOT_FOUND, f"{self.name} has no paper {paper}.", hint)

    def tell_count(self, count: int, paper: str) -> None:
        citations = self.query.citations
        assert citations
        matching = " matching" * bool(citations.words or self.query.window)
        relation = "that cite" if citations.incoming else "cited by"
        self.hint = f"{self.name} lists {count:,}{matching} papers {relation} {paper}."
        if not (count or matching or citations.incoming):
            self.hint += " Its references may not be indexed: get_page reads the paper itself."


def paper(
    url: object,
    title: object,
    *,
    abstract: str = "",
    authors: Iterable[object] = (),
    venue: object = "",
    date: object = "",
    doi: object = "",
    citations: object = None,
    open_url: object = "",
) -> Hit:
    """A hit from fields as a catalogue gives them. `date` is an ISO day, month or year."""
    bare_doi = match[0] if (match := re.search(r"10\.\d+/\S+", line(doi))) else ""
    address = line(url) or (bare_doi and f"https://doi.org/{quote(bare_doi, safe='/():;')}")
    named = filter(None, map(Paper.parse, (address, bare_doi)))
    arxiv = next((each.arxiv_id for each in named if each.arxiv_id), "")
    free = ungated(line(open_url)) or (arxiv and f"https://arxiv.org/pdf/{arxiv}")
    dated = re.match(r"([12]\d{3})(?:-\d\d){0,2}", str(date))
    return Hit(
        address,
        plain(title),
        brief(abstract),
        dated[0] if dated else "",
        authors=list(filter(None, map(plain, authors))),
        venue=plain(venue),
        year=int(dated[1]) if dated else None,
        doi=bare_doi,
        arxiv_id=arxiv,
        citations=int(str(citations)) if str(citations).isdecimal() else None,
        open_url=free if is_web_url(free) else "",
    )
