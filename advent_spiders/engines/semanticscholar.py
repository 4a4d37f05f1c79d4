"""Semantic Scholar's graph of papers."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import Json, dig, listed
from advent_spiders.engines._papers import Catalogue, paper
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.refusals import Account
from advent_spiders.services.relevance import has_words
from advent_spiders.services.requests import get
from advent_spiders.services.text import line

_PAPERS = "https://api.semanticscholar.org/graph/v1/paper"
_FIELDS = (
    "url,externalIds,title,abstract,authors,venue,year,publicationDate,citationCount,openAccessPdf"
)
_LONGEST_LIST = 1000


class SemanticScholarSpider(Catalogue):
    """Semantic Scholar's papers, with citations. Without a key it is often too busy."""

    name = "semanticscholar"
    options = ("SEMANTIC_SCHOLAR_API_KEY",)
    account = Account("SEMANTIC_SCHOLAR_API_KEY", "https://www.semanticscholar.org/product/api")
    pace = Pace("semanticscholar", gap=1, searches=1)
    freshness = Support.APPLIED
    checked_against = "recordings of a search, of citations and of references (2026)"
    probe = "attention mechanism"

    def page(self, query: Query, number: int) -> Request:
        params: dict[str, Any] = {"fields": _FIELDS, "limit": _LONGEST_LIST}
        if linked := query.citations:
            arxiv = linked.paper.arxiv_id
            path = f"ARXIV:{arxiv}" if arxiv else f"DOI:{linked.paper.path}"
            path += "/citations" if linked.incoming else "/references"
        else:
            path, window = "search", query.window
            params |= {
                "query": query.words.replace("-", " "),  # a hyphenated word matches nothing
                "limit": query.limit,
                "publicationDateOrYear": window and f"{window.start}:{window.end}",
            }
        return get(f"{_PAPERS}/{path}", params, headers={"x-api-key": self.key} if self.key else {})

    def check(self, response: Response) -> None:
        if response.status == 404 and self.query.citations:
            raise self.unknown(self.query.citations.paper)
        super().check(response)

    def rows(self, data: Json) -> list[Any]:
        rows = [] if data.get("total") == 0 else self.list_at(data, "data")
        if not (linked := self.query.citations):
            return rows
        # A reference that it could not match to a paper is only a title.
        papers = (row["citingPaper" if linked.incoming else "citedPaper"] for row in rows)
        return [each for each in papers if each.get("paperId")]

    def read(self, data: Json) -> list[Hit]:
        """It neither sorts nor searches a paper's citations, so that is done here."""
        hits = super().read(data)
        if not (linked := self.query.citations):
            return hits
        hits = [hit for hit in hits if self.wanted(hit) and has_words(hit, linked.words)]
        if "next" in data:
            self.call.warn(
                f"{self.name} gave only {len(data['data']):,} of a longer list, the newest as a "
                "rule, so the most cited papers may be missing."
            )
        else:
            self.tell_count(len(hits), str(linked.paper))
        return sorted(hits, key=lambda hit: -(hit.citations or 0))[: self.query.limit]

    def hit(self, row: Json) -> Hit:
        doi, arxiv = (line(dig(row, "externalIds", name)) for name in ("DOI", "ArXiv"))
        return paper(
            f"https://arxiv.org/abs/{arxiv}" if arxiv else "" if doi else row.get("url"),
            row.get("title"),
            abstract=line(row.get("abstract")),
            authors=(author.get("name") for author in listed(row.get("authors"))),
            venue=row.get("venue"),
            date=row.get("publicationDate") or row.get("year"),
            doi=doi,
            citations=row.get("citationCount"),
            open_url=dig(row, "openAccessPdf", "url"),
        )
