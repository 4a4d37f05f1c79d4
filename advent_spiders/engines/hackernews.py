"""Algolia's search of Hacker News."""

from __future__ import annotations

from urllib.parse import quote

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import facts
from advent_spiders.services.dates import day_of
from advent_spiders.services.requests import get
from advent_spiders.services.text import brief, line, plain


class HackerNewsSpider(ApiEngine):
    """Hacker News stories; each description gives the address of the discussion."""

    name = "hackernews"
    aliases = ("hn",)
    sites = ("news.ycombinator.com",)
    covers = "tech news"
    pace = Pace("hackernews search", gap=0.4, burst=5)
    max_pages = 3
    freshness = Support.APPLIED
    operators = ("-word", "quotes")
    checked_against = "one recorded result (2026) and other clients' source"
    rows_at = ("hits",)

    def page(self, query: Query, number: int) -> Request:
        window = query.window
        params = {
            "query": self.clipped(query.words, 512),
            "tags": "story",
            "hitsPerPage": query.limit,
            "page": number - 1,
            "numericFilters": window
            and "created_at_i>={},created_at_i<={}".format(*window.epochs()),
        }
        return get("https://hn.algolia.com/api/v1/search", params)

    def hit(self, row: Json) -> Hit:
        thread = f"https://news.ycombinator.com/item?id={quote(str(row['objectID']))}"
        # A search that is kept to Hacker News wants the discussions themselves.
        url = "" if self.query.include and not self.query.rejects(thread) else line(row.get("url"))
        about = facts(
            f"{row.get('points') or 0} points",
            f"{row.get('num_comments') or 0} comments" + (f" at {thread}" if url else ""),
            plain(row.get("story_text")),
        )
        return Hit(
            url or thread, line(row.get("title")), brief(about), day_of(row.get("created_at"))
        )

    def more(self, data: Json, number: int) -> bool:
        return number < (data.get("nbPages") or 0)
