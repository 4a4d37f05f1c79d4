"""What sogou, weixin and zhihu share: one site, one pace, one captcha."""

from __future__ import annotations

from typing import Any, ClassVar
from urllib.parse import urljoin, urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._html import Element, HtmlEngine, Path, text_of
from advent_spiders.engines._links import is_link, open_link
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import CHINA, day_of, split_date
from advent_spiders.services.requests import get
from advent_spiders.urls import host_of, is_web_url
from advent_spiders.verdict import Kind, Verdict

TITLE = Path(".//h3//a[@href]")
_LINK = Path(".//h3//a/@href")
_CAPTCHA_PAGE = Path(
    "//*[@id='seccodeForm' or @id='seccodeInput'] | //link[contains(@href, 'anti.min.css')]"
)
_CAPTCHA = Verdict(
    Kind.CAPTCHA,
    "Sogou's captcha",
    "Ask the user to open https://www.sogou.com/web?query=test and solve it, then store that "
    "browser's cookies (SNUID is the pass, good for about 20 minutes) with set_cookies for "
    "sogou.com. Sogou also challenges proxies: keep sogou in DIRECT_DOMAINS.",
    # Asking again turns the captcha into an outright refusal.
    final=True,
)

_TARGETS = Path(".//@data-url")
_OWN_TARGET = Path("(.//*[.r-sech] | following-sibling::*[1][.r-sech])/@data-url")
_SNIPPETS = [
    Path(path)
    for path in (
        ".//*[.space-txt]",
        ".//*[.star-wiki] | .//*[.str_info] | .//*[.ft] | .//*[.str-text-info]",
        ".//*[.text-layout]/p[not(self::*[.zhihu-msg])]",
        ".//*[.text-layout]",
    )
]
_VOTES = Path(".//i[.font-laud]")
_DATES = Path(".//*[.cite-date] | .//*[.citeLinkClass]/span[last()] | .//cite")


class SogouSite(HtmlEngine):
    """One of Sogou's search pages."""

    address: ClassVar[str]

    chinese = True
    domain = "sogou.com"
    pace = Pace("sogou", gap=3, searches=1)
    seconds = 35
    probe = "人工智能"

    nothing_found = Path("//*[@id='noresult_part1_container'] | //*[.noresult_part1_container]")
    next_link = Path("//a[@id='sogou_next']")

    def params(self, query: Query) -> dict[str, Any]:
        raise NotImplementedError

    def page(self, query: Query, number: int) -> Request:
        params = self.params(query) | {"page": number, "ie": "utf8"}
        headers = {"Referer": self.home, "Accept-Language": "zh-CN,zh;q=0.9"}
        return get(self.address, params, headers=headers)

    def wall(self, page: Element, response: Response) -> Verdict | None:
        blocked = (
            response.status == 403
            or urlsplit(response.url).path.startswith("/antispider")
            or _CAPTCHA_PAGE.all(page)
        )
        return _CAPTCHA if blocked else None

    def target(self, link: str) -> Hit | None:
        url = urljoin(self.address, link)
        wrapped = is_link(url, self.domain)
        if host_of(url) in {"www.sogou.com", "weixin.sogou.com"} and not wrapped:
            return None
        return Hit(url, "", wrapped=wrapped)

    def linked(self, row: Element) -> Hit | None:
        """A hit with the row's title and link; None for Sogou's own pages and its adverts."""
        if hit := self.target(_LINK.text(row)):
            hit.title = TITLE.text(row)
        return hit

    async def unwrap(self, hit: Hit) -> str:
        return await open_link(self, hit.url, _CAPTCHA, "/antispider")


class SogouWeb(SogouSite):
    """Sogou's web results, for the whole web or one site."""

    home = "https://www.sogou.com/"
    date_ranges = False
    freshness = Support.BEST_EFFORT

    rows = Path(
        "(//div[.vrwrap] | //div[.rb])[.//h3//a][not(contains(@class, 'hintBox'))]"
        "[not(ancestor-or-self::*[contains(@class, 'sponsor')])]"
    )

    def params(self, query: Query) -> dict[str, Any]:
        since = query.period("day", "week", "month", "year")
        return {"tsn": query.period(1, 2, 3, 4), "sourceid": since and f"inttime_{since}"}

    def hit(self, row: Element) -> Hit | None:
        if not (hit := self.linked(row)):
            return None
        # Several targets belong to the links inside the result, and not to the result.
        targets = set(filter(is_web_url, _OWN_TARGET.all(row) or _TARGETS.all(row)))
        if hit.wrapped and len(targets) == 1 and not is_link(url := targets.pop(), self.domain):
            hit.url, hit.wrapped = url, False
        for votes in _VOTES.all(row):
            votes.text = ""
        snippet = next(filter(None, (path.text(row) for path in _SNIPPETS)), "")
        hit.date, hit.description = split_date(snippet, CHINA)
        cited = (text_of(cite).rpartition(" ")[2].lstrip("-") for cite in _DATES.all(row))
        hit.date = next(filter(None, (day_of(text, CHINA) for text in cited)), hit.date)
        return hit
