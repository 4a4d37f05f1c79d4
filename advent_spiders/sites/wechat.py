"""WeChat public-account posts."""

from __future__ import annotations

import re

from scrapy import Request

from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit
from advent_spiders.query import Query
from advent_spiders.reading.document import Document
from advent_spiders.site_spider import SiteSpider
from advent_spiders.urls import is_web_url

# Browsers other than WeChat's own are asked to verify themselves far sooner.
_HEADERS = {
    "User-Agent": (
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like "
        "Gecko) Mobile/15E148 MicroMessenger/8.0.70 NetType/WIFI Language/zh_CN"
    ),
    "Referer": "https://mp.weixin.qq.com/",
    "Accept-Language": "zh-CN,zh;q=0.9",
}


class WeChatReader(SiteSpider):
    """WeChat articles, picture and text posts, and Sogou's links to them; says why one is gone."""

    name = "read_wechat"
    pattern = re.compile(
        r"https?://(?:mp\.weixin\.qq\.com/s[/?]|(?P<sogou>weixin\.sogou\.com)/link\?)", re.I
    )
    examples = (
        "https://mp.weixin.qq.com/s/KDWh_qGpFN5Vu1TR9t30Mw",
        "https://mp.weixin.qq.com/s?__biz=MzA&mid=1&idx=1&sn=abc#rd",
        "https://weixin.sogou.com/link?url=abc&type=2",
    )
    falls_back = False
    checked_against = "eight recorded pages (2018, 2025) and a recorded Sogou link (2020)"

    async def read(self, match: re.Match[str]) -> Document:
        from advent_spiders.sites import _wechat_page

        url = await self._behind(match.string) if match["sogou"] else match.string
        response = await self.fetch(Request(url, headers=_HEADERS, meta=self.page_meta()))
        self.url = response.url
        return await self.parsed(_wechat_page.read, response) or await self.as_any_page(response)

    async def _behind(self, link: str) -> str:
        from advent_spiders.engines.weixin import WeixinSpider

        engine = WeixinSpider.for_call(self.crawler, self.call)
        engine.query = Query("", search_mode="request")
        # A link opens only with the cookies that Sogou gives a visitor.
        await engine.warm_up(engine.home)
        if not is_web_url(url := await engine.unwrap(Hit(link, ""))):
            raise AdventError(
                Code.NOT_FOUND,
                "This Sogou link has expired: it no longer names an article.",
                "Search again with the weixin engine for a fresh link.",
                details={"reason": "expired"},
            )
        return url
