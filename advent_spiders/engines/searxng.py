"""A SearXNG instance's JSON output."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.http import Response
from w3lib.http import basic_auth_header

from advent_spiders.engines._api import ApiEngine, Fields, Json, dig, listed
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.items import Support
from advent_spiders.network.statuses import status_error
from advent_spiders.query import Query
from advent_spiders.services.requests import get
from advent_spiders.services.text import line
from advent_spiders.urls import is_web_url


class SearxngSpider(ApiEngine):
    """Your own SearXNG instance, which must list `json` in its `search.formats`."""

    name = "searxng"
    aliases = ("searx",)
    needs = ("SEARXNG_BASE_URL",)
    automatic = True
    max_pages = 4
    # Its upstream engines differ in what they obey.
    freshness = language = domains = Support.BEST_EFFORT
    topic = Support.APPLIED
    date_ranges = False
    checked_against = "recordings of results (2024), no results and errors (2026)"
    fields = Fields(date="publishedDate")

    def page(self, query: Query, number: int) -> Request:
        base = self.config.env.SEARXNG_BASE_URL
        if not is_web_url(base):
            raise invalid(
                "SEARXNG_BASE_URL is not an http or https address.",
                "Set it to the instance's address, such as http://localhost:8080, and restart.",
            )
        parts = urlsplit(base)
        path = parts.path.rstrip("/").removesuffix("/search")
        headers: dict[str, str | bytes] = {"Accept": "application/json"}
        if parts.username:
            login = (unquote(parts.username), unquote(parts.password or ""))
            headers["Authorization"] = basic_auth_header(*login, encoding="utf-8")
        params = {
            # A leading ! or : would choose an engine or a language, and !! would redirect.
            "q": re.sub(r'(?<!\S)[!:<][^\s"]+', r'"\g<0>"', query.with_sites),
            "format": "json",
            "pageno": number,
            "categories": query.topic,
            "language": query.language if query.asked_language else None,
            "time_range": query.period("day", "week", "month", "year"),
        }
        return get(
            f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}/search",
            params,
            headers=headers,
            meta={"trusted": True, "keyed": bool(parts.username)},
        )

    def refusal(self, response: Response) -> AdventError:
        hints = {
            401: "Put the instance's login in SEARXNG_BASE_URL: https://user:password@host.",
            403: "Add `json` to `search.formats` in the instance's settings.yml, and restart it.",
            404: "Check that SEARXNG_BASE_URL is the address of a SearXNG instance.",
            429: "Wait, or add this address to `pass_ip` in the instance's limiter.toml.",
        }
        if response.status in hints:
            return status_error(response, hint=hints[response.status])
        return super().refusal(response)

    def rows(self, data: Json) -> list[Any]:
        rows = self.list_at(data, "results")
        if not rows and not self.hits:
            rows = [_infobox(box) for box in listed(data.get("infoboxes"))]
            rows = [row for row in rows if row["url"]]
        if not rows and not self.hits and (silent := data.get("unresponsive_engines")):
            causes = "; ".join(f"{engine}: {cause}" for engine, cause, *_ in silent)
            raise AdventError(
                Code.SERVER_ERROR,
                f"SearXNG has no results because its engines failed ({causes[:300]}).",
                "Wait, or switch on other engines in the instance's settings.yml.",
                status=200,
            )
        return rows

    def more(self, data: Json, number: int) -> bool:
        return bool(data.get("results"))


def _infobox(box: Json) -> Json:
    """An encyclopedia's answer comes as a box, and not among the results."""
    links = [line(box.get("id")), *(line(dig(link, "url")) for link in listed(box.get("urls")))]
    url = next(filter(is_web_url, links), "")
    return {"url": url, "title": box.get("infobox"), "content": box.get("content")}
