"""Startpage's results page. Its Anubis challenge is solved before a response gets here."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, ClassVar
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._html import Element, HtmlEngine, Path, hidden_fields, tree
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import split_date
from advent_spiders.services.requests import post_form
from advent_spiders.services.text import plain
from advent_spiders.verdict import Kind, Verdict

_SITE = "https://www.startpage.com"
_TOKEN = Path("//form//input[@name='sc']/@value")
_TITLE = Path(".//a[.result-title]")
_LINK = Path(".//a[.result-title]/@href")
_SNIPPET = Path(".//p[.description]")
_PAGERS = Path("//form[@action='/sp/search'][input[@name='page']]")
_DENIED = Path("//title[normalize-space() = 'Access Denied - Startpage']")
_PROPS = re.compile(r"createElement\(UIStartpage\.AppSerpWeb,\s*(?=\{)")
_INTERIM = re.compile(r"var data\s*=\s*(?=\{)")
_LANGUAGES = {
    "ar": "arabic", "de": "deutsch", "en": "english", "es": "espanol", "fr": "francais",
    "hi": "hindi", "id": "indonesian", "it": "italiano", "ja": "nihongo", "ko": "hangul",
    "nl": "nederlands", "pl": "polski", "pt": "portugues", "ru": "russian", "sv": "svenska",
    "th": "thai", "tr": "turkce", "uk": "ukrainian", "vi": "vietnamese", "zh": "jiantizhongwen",
}  # fmt: skip


class StartpageSpider(HtmlEngine):
    """Google's results through Startpage, which often refuses programs."""

    name = "startpage"
    fallback: ClassVar = {"*": 6}
    domain = "startpage.com"
    pace = Pace("startpage", gap=1, burst=2, searches=2)
    # The proof of work can take many seconds.
    seconds = 35
    freshness = language = domains = Support.BEST_EFFORT
    date_ranges = False
    operators = ("OR", "-word", "quotes", "filetype:")
    checked_against = "recordings of results, Anubis and a refusal (2026); no results is unchecked"

    rows = Path("//div[.result][not(ancestor::*[@id='sponsored'])]")
    nothing_found = Path("//*[.no-results]")

    _relayed = False

    async def search(self, query: Query) -> Request:
        token = await self.warm_up(f"{_SITE}/", lambda home: _TOKEN.text(tree(home)))
        language = _LANGUAGES.get(query.only_language or "")
        self._fields = {
            "query": query.with_sites,
            "cat": "web",
            "t": "device",
            "sc": token or None,
            "abp": 1,
            "abd": 1,
            "abe": 1,
            "lui": "english",
            "language": "fantizhengwen" if query.traditional else language,
            "with_date": query.period("d", "w", "m", "y"),
        }
        return _post(self._fields)

    def wall(self, page: Element, response: Response) -> Verdict | None:
        if urlsplit(response.url).path.startswith("/sp/captcha"):
            verdict = Verdict(Kind.CAPTCHA, "Startpage's captcha")
        elif _DENIED.all(page):
            hint = "Startpage refuses many proxy and data-centre addresses. Use another engine."
            verdict = Verdict(Kind.BOT_WALL, "Startpage's refusal of this address", hint)
        else:
            return None
        self.cool(f"{_SITE}/")
        return verdict

    def parse(self, response: Response, **_: Any) -> Iterator[Hit | Request]:
        # A page without rows may hold the data that it was drawn from, or a form to send back.
        page = "" if self._parse_once(response)[1] else response.body.decode("utf-8", "replace")
        if props := _object_after(_PROPS, page):
            for part in props["render"]["presenter"]["regions"]["mainline"]:
                if part["display_type"].startswith("web"):
                    for row in part["results"] or ():
                        day, snippet = split_date(plain(row.get("description")))
                        yield Hit(row["clickUrl"], plain(row.get("title")), snippet, day)
        elif "query" in (fields := _object_after(_INTERIM, page)) and not self._relayed:
            self._relayed = True
            yield _post(fields)
        else:
            yield from super().parse(response)

    def hit(self, row: Element) -> Hit:
        day, snippet = split_date(_SNIPPET.text(row))
        return Hit(_LINK.text(row), _TITLE.text(row), snippet, day)

    def following(self, page: Element, response: Response) -> Request | None:
        self._relayed = False
        for fields in map(hidden_fields, _PAGERS.all(page)):
            if fields.get("page") == str(self.pages + 1):
                return _post(self._fields | fields)
        return None


def _post(fields: dict[str, Any]) -> Request:
    return post_form(f"{_SITE}/sp/search", fields, {"Origin": _SITE, "Referer": f"{_SITE}/"})


def _object_after(marker: re.Pattern[str], page: str) -> dict[str, Any]:
    try:
        match = marker.search(page)
        return dict(json.JSONDecoder().raw_decode(page, match.end())[0]) if match else {}
    except ValueError:
        return {}
