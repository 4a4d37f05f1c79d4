"""DeepSeek's model with its server-side search tool."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Fields, Json, listed
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit, Support
from advent_spiders.query import Query
from advent_spiders.services.deepseek import BackEnd
from advent_spiders.services.text import line, plain

_INSTRUCTION = (
    "Search the web once for the user's query. Then sum up what the results say in two to four "
    "sentences, in the query's language."
)
_LONGEST_SUMMARY = 2000
_TOOL_ERRORS = {"too_many_requests": Code.RATE_LIMITED, "unavailable": Code.SERVER_ERROR}


class DeepSeekSpider(ApiEngine):
    """A DeepSeek model searches, and its answer comes as the first result's `summary`."""

    name = "deepseek"
    needs = ("DEEPSEEK_API_KEY",)
    options = ("DEEPSEEK_API_MODE", "DEEPSEEK_MODEL")
    paid = True
    seconds = 42
    domains = Support.BEST_EFFORT
    checked_against = (
        "recorded errors, another client's source, and a recording of Anthropic's format, which "
        "DeepSeek imitates; no search of DeepSeek's own is recorded"
    )
    fields = Fields(date="page_age")

    def page(self, query: Query, number: int) -> Request:
        body = {
            "max_tokens": 2048,
            "system": _INSTRUCTION,
            "messages": [{"role": "user", "content": query.with_sites}],
            "tools": [{"type": "web_search_20250305", "name": "web_search"}],
            "tool_choice": {"type": "auto"},
        }
        return BackEnd.of(self.config).messages(body)

    def refusal(self, response: Response) -> AdventError:
        return BackEnd.of(self.config).account.refusal(response, self.config)

    def read(self, data: Json) -> list[Hit]:
        hits = super().read(data)
        blocks = self.list_at(data, "content")
        quoted: dict[str, str] = {}
        said = ""
        for block in blocks:
            # Words before a search only announce it.
            said = said + block["text"] if block["type"] == "text" else ""
            for citation in listed(block.get("citations")):
                quoted.setdefault(line(citation.get("url")), plain(citation.get("cited_text")))
        for hit in hits:
            hit.description = quoted.get(hit.url, "")
        if hits:
            hits[0].summary = said.strip()[:_LONGEST_SUMMARY]
        return hits

    def rows(self, data: Json) -> list[Any]:
        blocks = self.list_at(data, "content")
        searches = [b.get("content") for b in blocks if b["type"] == "web_search_tool_result"]
        if blocks and not searches:
            raise AdventError(
                Code.LAYOUT_CHANGED,
                "deepseek's model answered without searching.",
                "Word the query as a request for current information, or use another engine.",
            )
        outcomes = [outcome for search in searches for outcome in listed(search)]
        rows = [row for row in outcomes if "error_code" not in row]
        if outcomes and not rows:
            cause = line(outcomes[0]["error_code"])
            code = _TOOL_ERRORS.get(cause, Code.HTTP_ERROR)
            raise AdventError(code, f"deepseek's search tool failed: {cause}.", status=200)
        return rows
