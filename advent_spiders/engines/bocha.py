"""Bocha's web search API."""

from __future__ import annotations

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json
from advent_spiders.errors import Code
from advent_spiders.items import Hit, Support
from advent_spiders.query import Query
from advent_spiders.services.dates import day_of
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import post_json
from advent_spiders.services.text import brief, line

_MOST_DOMAINS = 20


class BochaSpider(ApiEngine):
    """Bocha web search, for the Chinese web."""

    name = "bocha"
    aliases = ("博查",)
    needs = ("BOCHA_API_KEY",)
    paid = automatic = chinese = True
    account = Account(
        "BOCHA_API_KEY",
        "https://open.bochaai.com",
        {"enough money": Code.QUOTA_EXHAUSTED, "API KEY": Code.AUTH_FAILED},
    )
    freshness = domains = Support.APPLIED
    checked_against = "Bocha's API reference and its examples (2025), and one recorded error"
    probe = "人工智能"
    rows_at = ("data", "webPages", "value")

    def page(self, query: Query, number: int) -> Request:
        # Part of a longer list would hide results, and all are checked afterwards anyway.
        included, excluded = (
            "|".join(names) if names and len(names) <= _MOST_DOMAINS else None
            for names in (query.included_hosts, query.excluded_hosts)
        )
        recency = query.date_range or query.period("oneDay", "oneWeek", "oneMonth", "oneYear")
        body = {
            "query": query.words,
            "count": self.at_most(50),
            "summary": True,
            "freshness": str(recency or "noLimit"),
            "include": included,
            "exclude": excluded,
        }
        return post_json("https://api.bochaai.com/v1/web-search", body, self.bearer)

    def failed(self, data: Json) -> bool:
        return str(data.get("code", 200)) != "200"

    def hit(self, row: Json) -> Hit:
        # By Bocha's own account, `dateLastCrawled` is the day of publication.
        day = day_of(row.get("datePublished") or row.get("dateLastCrawled"))
        about = brief(row.get("summary") or row.get("snippet"))
        return Hit(line(row.get("url")), line(row.get("name")), about, day)
