"""The API behind Juejin's search page."""

from __future__ import annotations

import random

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json, dig, listed
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import CHINA, day_at
from advent_spiders.services.requests import get
from advent_spiders.services.text import line, plain

_ARTICLE = 2
_VISITOR = random.randrange(7 * 10**18, 8 * 10**18)


class JuejinSpider(ApiEngine):
    """Juejin's programming articles, in Chinese."""

    name = "juejin"
    aliases = ("掘金",)
    sites = ("juejin.cn",)
    covers = "programming"
    chinese = as_browser = True
    domain = "juejin.cn"
    pace = Pace("juejin", gap=0.5, burst=4)
    freshness = Support.BEST_EFFORT
    checked_against = "two other clients' source only: there is no recording"
    rows_at = ("data",)
    errors_at = ("err_no",)

    _cursor = "0"

    def page(self, query: Query, number: int) -> Request:
        params = {
            "query": query.words,
            "cursor": self._cursor,
            "limit": 20,
            "aid": 2608,
            "uuid": _VISITOR,
            "spider": 0,
            "id_type": _ARTICLE,
            # The last day, week or three months. A longer window is checked afterwards.
            "search_type": query.period(1, 2, 3, 0) or 0,
            "sort_type": 0,
            "version": 1,
        }
        headers = {"Content-Type": "application/json", "Referer": "https://juejin.cn/"}
        return get("https://api.juejin.cn/search_api/v1/search", params, headers=headers)

    def hit(self, row: Json) -> Hit | None:
        if row.get("result_type", _ARTICLE) != _ARTICLE:
            return None
        article = dig(row, "result_model", "article_info") or {}
        number = dig(row, "result_model", "article_id") or article.get("article_id")
        author = line(dig(row, "result_model", "author_user_info", "user_name"))
        return Hit(
            f"https://juejin.cn/post/{number}" if str(number).isdecimal() else "",
            line(article.get("title")) or plain(row.get("title_highlight")),
            plain(row.get("content_highlight")) or line(article.get("brief_content")),
            day_at(article.get("ctime"), CHINA),
            authors=listed(author),
        )

    def more(self, data: Json, number: int) -> bool:
        self._cursor = str(data.get("cursor") or "")
        return bool(data.get("has_more") and self._cursor)
