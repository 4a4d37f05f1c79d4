"""Baidu's results page."""

from __future__ import annotations

from typing import ClassVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._html import Element, HtmlEngine, Path
from advent_spiders.engines._links import is_link, open_link
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import CHINA, day_of, split_date
from advent_spiders.services.requests import get
from advent_spiders.urls import host_of, is_web_url
from advent_spiders.verdict import Kind, Verdict

_TITLE = Path(".//h3//a")
_LINK = Path(".//h3//a/@href")
# Encyclopedia and other cards have no abstract of the usual kind.
_CARD_TEXT = Path(".//p[normalize-space()] | .//*[contains(@class, 'summary-gap_')]")
_DATE = Path(".//*[contains(@class, 'prefix-time_')] | .//span[.c-color-gray2]")
_CAPTCHA_PAGE = Path("//title[normalize-space() = '百度安全验证']")
_CAPTCHA = Verdict(
    Kind.CAPTCHA,
    "Baidu's captcha",
    "Ask the user to search once on https://www.baidu.com and pass it, then store that browser's "
    "cookies with set_cookies for baidu.com. Or use another engine.",
)
# Baidu's own searches and adverts, and what it writes where a result has no address.
_NOT_TARGETS = {"www.baidu.com", "nourl.ubs.baidu.com", "nourl.baidu.com", "fakeurl.baidu.com"}


class BaiduSpider(HtmlEngine):
    """Baidu web search, for the Chinese web."""

    name = "baidu"
    aliases: ClassVar[tuple[str, ...]] = ("百度",)
    fallback: ClassVar[dict[str, int]] = {"zh": 1}
    chinese = True
    domain = "baidu.com"
    home = "https://www.baidu.com/"
    pace = Pace("baidu", gap=1.5, burst=2, searches=1)
    freshness = domains = Support.BEST_EFFORT
    operators = ("-word", "quotes", "filetype:")
    checked_against = "recordings of results, no results and the captcha (2026); other clients"
    probe = "人工智能"

    rows = Path(
        "//*[@id='content_left']/div[.c-container][.//h3//a]"
        "[not(descendant-or-self::*[@data-tuiguang or contains(@class, 'ec-tuiguang')])]"
    )
    nothing_found = Path("//div[.nors] | //div[.content_none]")
    next_link = Path("//*[@id='page']//a[contains(@href, 'rsv_page=1') or contains(., '下一页')]")
    snippet = Path(
        ".//*[@data-module='abstract'] | .//*[.c-abstract]"
        " | .//*[contains(@class, 'content-right_')]"
    )
    tab: ClassVar[str | None] = None

    def page(self, query: Query, number: int) -> Request:
        window = query.window
        params = {
            "wd": query.with_one_site,
            "tn": self.tab,
            "pn": 10 * (number - 1) or None,
            "ie": "utf-8",
            "gpc": window and "stf={},{}|stftype=2".format(*window.epochs(CHINA)),
        }
        headers = {"Referer": self.home, "Accept-Language": "zh-CN,zh;q=0.9"}
        return get(f"{self.home}s", params, headers=headers)

    def wall(self, page: Element, response: Response) -> Verdict | None:
        moved = host_of(response.url) == "wappass.baidu.com"
        return _CAPTCHA if moved or _CAPTCHA_PAGE.all(page) else None

    def target(self, link: str) -> Hit:
        return Hit(link, "", wrapped=is_link(link, self.domain))

    def hit(self, row: Element) -> Hit | None:
        links = (row.get("mu", ""), _LINK.text(row))
        url = next((u for u in links if is_web_url(u) and host_of(u) not in _NOT_TARGETS), "")
        wrapped = not url and is_link(links[1], self.domain)
        if not url and not wrapped:
            return None
        day, snippet = split_date(self.snippet.text(row) or _CARD_TEXT.text(row), CHINA)
        if stated := day_of(label := _DATE.text(row), CHINA):
            day, snippet = stated, snippet.removeprefix(label).strip()
        return Hit(url or links[1], _TITLE.text(row), snippet, day, wrapped=wrapped)

    async def unwrap(self, hit: Hit) -> str:
        return await open_link(self, hit.url, _CAPTCHA, "//wappass.")
