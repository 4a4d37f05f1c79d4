"""X (Twitter)."""

from __future__ import annotations

from collections.abc import AsyncIterator
from datetime import timedelta

from advent_spiders.core.process import Process
from advent_spiders.engine_spider import EngineSpider
from advent_spiders.errors import AdventError
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import facts
from advent_spiders.services.text import brief
from advent_spiders.services.x_session import Session, obstacle


class XSpider(EngineSpider):
    """The latest posts on X. Needs the x.com cookies auth_token and ct0."""

    name = "x"
    aliases = ("twitter",)
    extra = ("x", "twscrape")
    covers = "posts"
    domain = "x.com"
    # X throttles, then locks, accounts that search quickly.
    pace = Pace("x", gap=2, searches=1)
    max_pages = 3
    seconds = 35
    freshness = Support.BEST_EFFORT
    language = Support.APPLIED
    operators = ("OR", "-word", "quotes")
    checked_against = "a recorded search (2026); the requests are twscrape 0.20's"

    @classmethod
    def missing(cls, process: Process) -> AdventError | None:
        return super().missing(process) or obstacle(process)

    async def search(self, query: Query) -> AsyncIterator[Hit]:
        text = query.words
        if window := query.window:
            # `until` leaves its own day out.
            text += f" since:{window.start} until:{window.end + timedelta(1)}"
        if query.asked_language:
            text += f" lang:{query.primary_language}"
        session = await Session.open(self)
        seen: set[int] = set()
        cursor = None
        for _ in range(self.max_pages):
            posts, cursor = await session.search(text, cursor)
            fresh = [post for post in posts if post.key not in seen]
            seen.update(post.key for post in fresh)
            for post in fresh:
                words = brief(post.article.get("preview_text") or post.text)
                description = facts(f"@{post.author}", words, post.tally)
                yield Hit(post.url, post.title, description, post.day)
            if not fresh or not cursor or len(seen) >= query.limit:
                return
