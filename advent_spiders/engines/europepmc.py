"""Europe PMC's search, which holds all of PubMed."""

from __future__ import annotations

from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Json, dig, listed
from advent_spiders.engines._papers import paper
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.refusals import decoded
from advent_spiders.services.requests import get
from advent_spiders.services.text import line, plain, unescaped
from advent_spiders.verdict import Kind, Verdict

_OPEN_OR_FREE = ("OA", "F")


class EuropePmcSpider(ApiEngine):
    """Europe PMC: PubMed's papers and preprints in the life sciences, with citations."""

    name = "europepmc"
    aliases = ("pubmed",)
    sites = ("europepmc.org",)
    covers = "papers"
    pace = Pace("europepmc", gap=0.2, burst=5)
    freshness = Support.APPLIED
    operators = ("OR", "NOT", "-word", "quotes")
    checked_against = "a recording of results (2026); other clients for its lapses and its PDFs"
    probe = "caffeine sleep"
    rows_at = ("resultList", "result")
    errors_at = ("errCode", "error")

    def page(self, query: Query, number: int) -> Request:
        # A question mark is a wildcard there.
        text = line(query.words.replace("?", " ")) or query.words
        if window := query.window:
            text = f"({text}) AND FIRST_PDATE:[{window.start} TO {window.end}]"
        params = {"query": text, "format": "json", "resultType": "core", "pageSize": query.limit}
        return get("https://www.ebi.ac.uk/europepmc/webservices/rest/search", params)

    def judge(self, response: Response) -> Verdict | None:
        return Verdict(Kind.FAULT) if _lapsed(response) else super().judge(response)

    def check(self, response: Response) -> None:
        if _lapsed(response):
            message = "Europe PMC answered without a result, as it does now and then."
            raise AdventError(Code.SERVER_ERROR, message, "Search again.", retry_after=0)
        super().check(response)

    def hit(self, row: Json) -> Hit:
        record = "/".join(quote(str(row[name]), safe="") for name in ("source", "id"))
        copies = listed(dig(row, "fullTextUrlList", "fullTextUrl"))
        free = [copy for copy in copies if copy.get("availabilityCode") in _OPEN_OR_FREE]
        # Its own pages are drawn by scripts, so a PDF reads best.
        free.sort(key=lambda copy: copy.get("documentStyle") != "pdf")
        return paper(
            f"https://europepmc.org/article/{record}",
            unescaped(line(row.get("title"))),
            abstract=plain(row.get("abstractText")),
            authors=line(row.get("authorString")).rstrip(".").split(", "),
            venue=dig(row, "journalInfo", "journal", "title"),
            date=row.get("firstPublicationDate") or row.get("pubYear"),
            doi=row.get("doi"),
            citations=row.get("citedByCount"),
            open_url=free[0].get("url") if free else "",
        )


def _lapsed(response: Response) -> bool:
    """A valid query may get a 404, or nothing but the API's version. A second try works."""
    data = decoded(response) if len(response.body) < 100 else None
    return response.status == 404 or (isinstance(data, dict) and list(data) == ["version"])
