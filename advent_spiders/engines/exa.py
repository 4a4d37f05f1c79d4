"""Exa: its keyless MCP endpoint, or its API when there is a key."""

from __future__ import annotations

import json
import re
from datetime import timedelta
from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import Json, KeylessApi, listed
from advent_spiders.engines._mcp import tool_call, tool_texts
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import day_of
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import given, post_json
from advent_spiders.services.text import brief, line, unescaped

_EXCERPT = 600
_ROW = re.compile(
    r"Title: ?(?P<title>.*?)\nURL: (?P<url>\S+)\n?(?:Published: (?P<publishedDate>[^\n]*)\n?)?"
    r"(?:Author: (?P<author>[^\n]*)\n?)?(?:(?:Highlights|Text):)?(?P<text>.*)",
    re.DOTALL,
)


class ExaSpider(KeylessApi):
    """Exa's search by meaning. Keyless for about 50 searches a day; EXA_API_KEY lifts that."""

    name = "exa"
    options = ("EXA_API_KEY",)
    account = Account("EXA_API_KEY", "https://dashboard.exa.ai/api-keys")
    fallback: ClassVar = {"*": 1, "zh": 2}
    pace = Pace("exa", gap=0.5, burst=2)
    freshness = topic = domains = Support.APPLIED
    checked_against = "recordings of both (2026); Exa's server source for the keyless filters"

    def page(self, query: Query, number: int) -> Request:
        window = query.window
        filters = given(
            {
                "includeDomains": query.included_hosts,
                "excludeDomains": query.excluded_hosts,
                "startPublishedDate": window and str(window.start),
                "endPublishedDate": window and str(window.end + timedelta(1)),
                "category": "news" if query.news else None,
            }
        )
        arguments = {"query": query.words, "numResults": query.limit} | filters
        if self.key:
            arguments["contents"] = {"highlights": {"maxCharacters": _EXCERPT}}
            return post_json("https://api.exa.ai/search", arguments, {"x-api-key": self.key})
        # The basic tool drops filters without a word.
        tool = "web_search_advanced_exa" if filters else "web_search_exa"
        if filters:
            arguments["enableHighlights"] = True
            arguments["textMaxCharacters"] = arguments["highlightsMaxCharacters"] = _EXCERPT
        else:
            arguments["objective"] = query.words
        return tool_call(f"https://mcp.exa.ai/mcp?tools={tool}", tool, arguments)

    def data(self, response: Response) -> Json:
        if self.key:
            return super().data(response)
        text = "\n\n---\n\n".join(tool_texts(self, response))
        if text.startswith("Title:"):
            blocks = re.split(r"\n+---\n+(?=Title:)", text)
            return {"results": [_row(block) for block in blocks]}
        if text.startswith("{"):
            return dict(json.loads(text))
        if text.startswith("No search results found"):
            return {"results": []}
        raise self.unreadable()

    def rows(self, data: Json) -> list[Any]:
        # The keyless endpoint leaves out an empty list.
        is_empty = data.keys() & {"requestId", "searchTime"} and "results" not in data
        return [] if is_empty else super().rows(data)

    def hit(self, row: Json) -> Hit:
        return Hit(
            line(row.get("url")),
            line(row.get("title")),
            unescaped(brief(" … ".join(listed(row.get("highlights"))) or row.get("text"))),
            day_of(row.get("publishedDate")),
            authors=listed(line(row.get("author"))),
        )


def _row(block: str) -> Json:
    fields = match.groupdict() if (match := _ROW.match(block)) else {}
    return {name: value for name, value in fields.items() if value != "N/A"}
