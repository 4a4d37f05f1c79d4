"""Zhihu through Sogou's site search, since Zhihu's own needs a login."""

from __future__ import annotations

from typing import Any

from advent_spiders.engines._sogou import SogouWeb
from advent_spiders.query import Query


class ZhihuSpider(SogouWeb):
    """Zhihu questions and articles, through Sogou."""

    name = "zhihu"
    aliases = ("知乎",)
    sites = ("zhihu.com",)
    covers = "Q&A"
    checked_against = "one recording, from 2020; it also reads sogou's layout of 2026"

    address = "https://www.sogou.com/sogou"

    def params(self, query: Query) -> dict[str, Any]:
        return {"query": query.words, "insite": "zhihu.com"} | super().params(query)
