"""arXiv's query API, which answers in Atom."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from lxml import etree
from scrapy import Request
from scrapy.http import Response

from advent_spiders.engine_spider import EngineSpider
from advent_spiders.engines._papers import paper
from advent_spiders.errors import Code, invalid
from advent_spiders.items import Hit, Support
from advent_spiders.network.statuses import status_error
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.retrieval.language import FUNCTION_WORDS
from advent_spiders.services.requests import get

_SPACES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
_PARSER = etree.XMLParser(resolve_entities=False)
_FIELD = re.compile(r"(?<![^\s(])(?:ti|au|abs|co|jr|cat|rn|all):\S")
_PIECE = re.compile(r'((?<!\S)-(?!\d))?("[^"]*\w[^"]*"|\w+(?:[.-]\w+)*)')
_IDENTIFIER = re.compile(r"(?:arxiv:)?(\d{4}\.\d{4,5}(?:v\d+)?)", re.IGNORECASE)


class ArxivSpider(EngineSpider):
    """arXiv preprints. Its own fields work in a query: `ti:`, `au:`, `cat:`."""

    name = "arxiv"
    sites = ("arxiv.org",)
    covers = "papers"
    # The rate that its terms of use allow.
    pace = Pace("arxiv", gap=3, searches=1)
    freshness = Support.APPLIED
    operators = ("OR", "NOT", "-word", "quotes")
    checked_against = "a recording of results (2026); another client for the date filter"
    probe = "attention mechanism"

    def policy(self) -> dict[str, Any]:
        return super().policy() | {"plain": True, "render": "never"}

    def search(self, query: Query) -> Request | None:
        params: dict[str, Any]
        if identifier := _IDENTIFIER.fullmatch(query.words):
            params = {"id_list": identifier[1]}
        elif terms := _terms(query.words):
            if window := query.window:
                dates = f"{window.start:%Y%m%d}0000 TO {window.end:%Y%m%d}2359"
                terms = f"({terms}) AND submittedDate:[{dates}]"
            params = {"search_query": terms, "sortBy": "relevance", "max_results": query.limit}
        else:
            return None
        return get("https://export.arxiv.org/api/query", params)

    def check(self, response: Response) -> None:
        if response.status == 406:
            raise status_error(response, Code.RATE_LIMITED, "its edge refuses for a time")
        super().check(response)

    def parse(self, response: Response, **_: Any) -> Iterator[Hit]:
        feed = etree.fromstring(response.body, _PARSER)
        if feed.tag != f"{{{_SPACES['']}}}feed":
            raise self.unreadable("something other than its feed")
        for entry in feed.iterfind("entry", _SPACES):
            text = partial(entry.findtext, default="", namespaces=_SPACES)
            address, abstract = text("id"), text("summary")
            if "/api/errors" in address:
                raise status_error(response, detail=abstract)
            yield paper(
                re.sub("^http:", "https:", address.strip()),
                text("title"),
                abstract=abstract,
                authors=(name.text for name in entry.iterfind("author/name", _SPACES)),
                venue=text("arxiv:journal_ref"),
                date=text("published"),
                doi=text("arxiv:doi"),
            )


def _terms(words: str) -> str:
    """The query in arXiv's syntax. Words are joined by AND: arXiv would join them by OR."""
    if _FIELD.search(words):
        return words
    groups: list[list[str]] = []
    unwanted: list[str] = []
    pieces = _PIECE.findall(re.sub(r"(?i)\bfiletype:\w+", "", words))
    pieces = [(minus, "NOT" if piece == "ANDNOT" else piece) for minus, piece in pieces]
    for before, (minus, piece) in pairwise([("", ""), *pieces]):
        if piece in ("OR", "NOT", "AND") and len(pieces) > 1:
            continue
        if minus or before[1] == "NOT":
            unwanted.append(piece.lower())
        elif before[1] == "OR" and groups:
            groups[-1].append(piece.lower())
        else:
            groups.append([piece.lower()])
    telling = [group for group in groups if not FUNCTION_WORDS["en"].issuperset(group)]
    if unwanted and not groups:
        raise invalid("arxiv needs a word to search for, besides those to leave out.")
    either = [(" OR ".join(f"all:{p}" for p in group), len(group)) for group in telling or groups]
    wanted = " AND ".join(f"({text})" if count > 1 else text for text, count in either)
    return " ANDNOT all:".join([wanted, *unwanted])
