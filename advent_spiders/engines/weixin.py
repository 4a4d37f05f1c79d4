"""Sogou's search of WeChat articles."""

from __future__ import annotations

import re
from typing import Any

from advent_spiders.engines._html import Element, Path
from advent_spiders.engines._sogou import SogouSite
from advent_spiders.items import Hit
from advent_spiders.query import Query
from advent_spiders.services.dates import CHINA, day_at

_SNIPPET = Path(".//p[.txt-info]")
_ACCOUNT = Path(".//span[.all-time-y2] | .//a[.account]")
_SCRIPT = Path(".//script[contains(., 'timeConvert')]/text()")


class WeixinSpider(SogouSite):
    """WeChat public-account articles, through Sogou. Their addresses expire."""

    name = "weixin"
    aliases = ("wechat", "微信", "公众号")
    sites = ("weixin.qq.com",)
    covers = "articles"
    checked_against = "recordings of results, a link and the captcha (2017, 2020); other clients"

    home = "https://weixin.sogou.com/"
    address = "https://weixin.sogou.com/weixin"
    rows = Path("//ul[.news-list]/li[.//h3//a]")

    def params(self, query: Query) -> dict[str, Any]:
        return {"type": 2, "query": query.words}

    def hit(self, row: Element) -> Hit | None:
        if hit := self.linked(row):
            hit.description = _SNIPPET.text(row)
            hit.authors = [account] if (account := _ACCOUNT.text(row)) else []
            if written := re.search(r"timeConvert\('?(\d+)", _SCRIPT.text(row)):
                hit.date = day_at(written[1], CHINA)
        return hit
