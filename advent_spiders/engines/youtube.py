"""The API behind YouTube's search page."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json, dig, listed
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import facts
from advent_spiders.services.dates import day_of
from advent_spiders.services.requests import post_json
from advent_spiders.services.text import brief, line

_SITE = "https://www.youtube.com"
_VERSION = "2.20260708.00.00"


class YouTubeSpider(ApiEngine):
    """YouTube videos, whose subtitles `get_page` reads."""

    name = "youtube"
    sites = ("youtube.com",)
    covers = "videos"
    as_browser = True
    domain = "youtube.com"
    pace = Pace("youtube search", gap=1, burst=3, searches=2)
    freshness = Support.BEST_EFFORT
    date_ranges = False
    checked_against = "ten recorded searches (2026)"

    _token = ""

    def policy(self) -> dict[str, Any]:
        # A login would need its requests signed.
        return super().policy() | {"logins": False}

    def page(self, query: Query, number: int) -> Request:
        # Dates come in the language of the interface.
        client = {"clientName": "WEB", "clientVersion": _VERSION, "hl": "en"}
        if query.asked_language and query.country != "CN":
            client["gl"] = query.country
        body: Json = {"context": {"client": client}}
        if number == 1:
            body |= {"query": query.words, "params": _filters(query)}
        else:
            body["continuation"] = self._token
        headers = {
            "Referer": f"{_SITE}/",
            "X-YouTube-Client-Name": "1",
            "X-YouTube-Client-Version": _VERSION,
        }
        return post_json(f"{_SITE}/youtubei/v1/search?prettyPrint=false", body, headers)

    def rows(self, data: Json) -> list[Any]:
        videos = list(_each(data, "videoRenderer"))
        ended = "backgroundPromoRenderer", "messageRenderer"
        if videos or data.get("estimatedResults") == "0" or any(any(_each(data, n)) for n in ended):
            return videos
        raise self.unreadable()

    def hit(self, row: Json) -> Hit:
        snippets = (each.get("snippetText") for each in listed(row.get("detailedMetadataSnippets")))
        about = _text(row.get("descriptionSnippet") or next(snippets, None))
        return Hit(
            f"{_SITE}/watch?v={quote(row['videoId'], safe='')}",
            _text(row.get("title")),
            brief(facts(_text(row.get("lengthText")), _text(row.get("viewCountText")), about)),
            day_of(_text(row.get("publishedTimeText")).removeprefix("Streamed ")),
            authors=listed(_text(row.get("ownerText"))),
        )

    def more(self, data: Json, number: int) -> bool:
        button = next(_each(data, "continuationItemRenderer"), None)
        self._token = line(dig(button, "continuationEndpoint", "continuationCommand", "token"))
        return bool(self._token)


def _filters(query: Query) -> str:
    """A protocol buffer that asks for videos only, and for their age."""
    age = query.period(2, 3, 4, 5)
    fields = bytes([8, age] if age else []) + bytes([16, 1])
    return base64.b64encode(bytes([18, len(fields)]) + fields).decode()


def _each(value: Any, name: str) -> Iterator[Json]:
    """Every object called `name`, however it is wrapped, but for adverts and suggestions."""
    if isinstance(value, list):
        for item in value:
            yield from _each(item, name)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key == name:
                yield item
            elif key not in ("adSlotRenderer", "searchPyvRenderer", "shelfRenderer", "header"):
                yield from _each(item, name)


def _text(value: Any) -> str:
    pieces = (run.get("text", "") for run in listed(dig(value, "runs")))
    return line(dig(value, "simpleText") or "".join(pieces))
