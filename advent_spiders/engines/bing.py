"""Bing's results page."""

from __future__ import annotations

import base64
import re
from datetime import date
from typing import Any, ClassVar
from urllib.parse import parse_qs, urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._html import Element, HtmlEngine, Path
from advent_spiders.filters import Window
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import OPERATORS, Query
from advent_spiders.services.dates import day_of, split_date
from advent_spiders.services.requests import get
from advent_spiders.urls import host_of, within
from advent_spiders.verdict import Kind, Verdict

_HOST = "www.bing.com"
_HOME = f"https://{_HOST}/"
_TITLE = Path(".//h2//a")
_LINK = Path(".//h2//a/@href")
_SNIPPET = Path(".//*[.b_caption]//p | .//p[contains(@class, 'b_lineclamp')] | .//p[.b_paractl]")
_LABEL = Path(".//span[.algoSlug_icon]")
_DATE = Path(".//span[.news_dt]")
_CAPTCHA = Path("//div[.captcha]")
_PERIODS = {"day": "ez1", "week": "ez2", "month": "ez3"}


class BingSpider(HtmlEngine):
    """Bing web search, with its decoy pages recognised."""

    name = "bing"
    aliases: ClassVar[tuple[str, ...]] = ("必应",)
    automatic = decoys = True
    domain = "bing.com"
    pace = Pace("bing", gap=0.5, burst=6, searches=4)
    freshness = language = domains = Support.BEST_EFFORT
    operators = OPERATORS
    checked_against = "recordings of results, decoys, no results and the captcha (2022 to 2026)"

    rows = Path("//li[.b_algo][not(ancestor-or-self::*[.b_ad])]")
    nothing_found = Path("//li[.b_no]")
    next_link = Path("//a[.sb_pagN]/@href")
    path = "/search"

    async def search(self, query: Query) -> Request:
        # Decoys go to clients without the home page's cookies, without `form`, or with `count`.
        # In mainland China the home page moves to cn.bing.com, and the search must go there too.
        host = await self.warm_up(_HOME, lambda home: host_of(home.url))
        self._address = f"https://{host if within(host, 'bing.com') else _HOST}{self.path}"
        # `mkt` draws decoys only without those cookies (free-search-mcp's trial of 2026-09-21).
        localised = query.asked_language or query.language != "en"
        self._params = {
            "q": query.with_sites,
            # Dates come in the language of the interface.
            "setlang": "zh-CN" if query.chinese else "en",
            "mkt": f"{query.primary_language}-{query.country}" if localised else None,
        } | self.own_params(query)
        return get(self._address, self._params, headers={"Referer": _HOME})

    def own_params(self, query: Query) -> dict[str, Any]:
        return {"form": "QBRE", "filters": query.window and f'ex1:"{_interval(query.window)}"'}

    def wall(self, page: Element, response: Response) -> Verdict | None:
        return captcha(page)

    def distrusted(self) -> None:
        self.cool(_HOME)

    def target(self, link: str) -> Hit | None:
        return Hit(_target(link), "")

    def hit(self, row: Element) -> Hit | None:
        for label in _LABEL.all(row):
            label.text = ""
        day, snippet = split_date(_SNIPPET.text(row))
        if stated := _DATE.text(row):
            day, snippet = day_of(stated), snippet.removeprefix(stated).lstrip(" ·")
        return Hit(_target(_LINK.text(row)), _TITLE.text(row), snippet, day)

    def following(self, page: Element, response: Response) -> Request | None:
        # Bing's own link carries the paging token, but not our language.
        link = {
            name: v[0] for name, v in parse_qs(urlsplit(self.next_link.text(page)).query).items()
        }
        if "first" not in link:
            return None
        params = link | self._params | {"form": None, "first": link["first"]}
        return get(self._address, params, headers={"Referer": response.url})


def captcha(page: Element) -> Verdict | None:
    return Verdict(Kind.BOT_WALL, "Bing's captcha") if _CAPTCHA.all(page) else None


def _interval(window: Window) -> str:
    start, end = (max((day - date(1970, 1, 1)).days, 0) for day in (window.start, window.end))
    return _PERIODS.get(window.period, f"ez5_{start}_{end}")


def _target(link: str) -> str:
    """The address inside a click-through link; "" for an advert or a link that holds none."""
    if link.startswith("http") and not within(host_of(link), "bing.com"):
        return link
    if not (match := re.search(r"/ck/a\?(?:.*&)?u=a1([\w-]+)", link, re.ASCII)):
        return "" if re.search(r"/(?:ck/a|acl(?:ic)?k)\b", link) else link
    try:
        return base64.urlsafe_b64decode(f"{match[1]}==").decode()
    except ValueError:
        return ""
