"""DuckDuckGo's page for browsers without scripts."""

from __future__ import annotations

import re
from urllib.parse import unquote

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._html import Element, HtmlEngine, Path, hidden_fields
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import day_of
from advent_spiders.services.requests import get, post_form
from advent_spiders.verdict import Kind, Verdict

_ADDRESS = "https://html.duckduckgo.com/html/"
_HEADERS = {"Referer": "https://html.duckduckgo.com/"}
_TITLE = Path(".//a[.result__a]")
_LINK = Path(".//a[.result__a]/@href")
_SNIPPET = Path(".//*[.result__snippet]")
_DATE = Path(".//div[.result__extras__url]/span[not(@class)]")
_PAGERS = Path("//div[.nav-link]/form")
_CHALLENGE = Path("//form[@id='challenge-form']")
_WRAPPER = re.compile(r"(?:(?:https?:)?//(?:\w+\.)?duckduckgo\.com)?/l/\?(?:.*?&)??uddg=([^&]*)")
_ADVERT = re.compile(r"(?:https?:)?//(?:\w+\.)?duckduckgo\.com/y\.js")
# Regions that are not named country-language.
_REGIONS = {
    "gb-en": "uk-en", "jp-ja": "jp-jp", "kr-ko": "kr-kr", "no-nb": "no-no", "sa-ar": "xa-ar",
    "si-sl": "sl-sl", "id-id": "id-en", "il-he": "il-en", "in-hi": "in-en", "th-th": "th-en",
    "vn-vi": "vn-en",
}  # fmt: skip


class DuckDuckGoSpider(HtmlEngine):
    """DuckDuckGo web search."""

    name = "duckduckgo"
    aliases = ("ddg",)
    automatic = True
    domain = "duckduckgo.com"
    pace = Pace("duckduckgo", gap=1, burst=3, searches=1)
    freshness = language = domains = Support.BEST_EFFORT
    date_ranges = False
    operators = ("OR", "-word", "quotes", "filetype:")
    checked_against = "recordings of results and the challenge (2026); other clients for no results"

    rows = Path("//div[.result][not(self::*[.result--ad])]")
    nothing_found = Path("//*[.no-results] | //div[.result--no-result]")

    def search(self, query: Query) -> Request:
        # A bare !bang would redirect to another site.
        text = re.sub(r"(?<!\S)![^\s\"]+", r'"\g<0>"', query.with_sites)
        self._params = {
            "q": self.clipped(text, 499),
            "kl": _region(query) if query.asked_language else "wt-wt",
            "df": query.period("d", "w", "m", "y"),
        }
        self._offset = 0
        return get(_ADDRESS, self._params, headers=_HEADERS)

    def wall(self, page: Element, response: Response) -> Verdict | None:
        if response.status == 202 or _CHALLENGE.all(page):
            return Verdict(
                Kind.CAPTCHA,
                "DuckDuckGo's bot challenge",
                "DuckDuckGo challenges an IP address after a burst of searches. Wait a few "
                "minutes, or use another engine.",
            )
        return None

    def target(self, link: str) -> Hit | None:
        url = unquote(wrapper[1]) if (wrapper := _WRAPPER.match(link)) else link
        return None if _ADVERT.match(url) else Hit(url, "")

    def hit(self, row: Element) -> Hit | None:
        hit = self.target(_LINK.text(row))
        return hit and Hit(hit.url, _TITLE.text(row), _SNIPPET.text(row), day_of(_DATE.text(row)))

    def following(self, page: Element, response: Response) -> Request | None:
        # Later pages also have a form that leads back. Both hold the token that paging needs.
        for fields in map(hidden_fields, _PAGERS.all(page)):
            if fields.get("s", "").isdecimal() and int(fields["s"]) > self._offset:
                self._offset = int(fields["s"])
                return post_form(_ADDRESS, self._params | fields, _HEADERS)
        return None


def _region(query: Query) -> str:
    region = f"{query.country}-{'tzh' if query.traditional else query.primary_language}".lower()
    return _REGIONS.get(region, region)
