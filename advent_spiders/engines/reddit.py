"""Reddit's search."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engine_spider import EngineSpider
from advent_spiders.engines._html import Element, Path, tree
from advent_spiders.errors import AdventError
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import facts
from advent_spiders.services import reddit
from advent_spiders.services.dates import day_at, day_of
from advent_spiders.services.reddit import FRAGMENT, SITE, RedditClient, address_of, counts
from advent_spiders.services.refusals import decoded
from advent_spiders.services.requests import get
from advent_spiders.services.text import brief, line

_ROWS = Path("//search-telemetry-tracker[@view-events='search/view/post']")
_NONE = Path("//*[@view-events='search/view/no_results']")
_LINK = Path(".//a[@data-testid='post-title']/@href")
_TIME = Path(".//faceplate-timeago/@ts")
_COUNTS = Path(".//*[@data-testid='search-counter-row']//faceplate-number/@number")
_NEXT = Path("//faceplate-partial[starts-with(@src, '/svc/')][contains(@src, 'cursor=')]/@src")


class RedditSpider(RedditClient, EngineSpider):
    """Reddit posts. `site:reddit.com/r/NAME` keeps to one community."""

    name = "reddit"
    sites = ("reddit.com",)
    covers = "forums"
    domain = "reddit.com"
    pace = Pace("reddit search", gap=1.6, searches=2)
    seconds = 20
    freshness = Support.APPLIED
    date_ranges = False
    operators = ("OR", "NOT", "quotes")
    checked_against = (
        "excerpts of recorded results and no results (2026), and a recorded JSON reply (2016); "
        "the archive, its API reference"
    )

    async def search(self, query: Query) -> AsyncIterator[Hit]:
        failure = None
        for request in self._requests(query):
            if request.url.startswith(reddit.ARCHIVE):
                if not await self.may_share(SITE):
                    break
                self.call.warn("reddit: Arctic Shift, a third party, was asked in Reddit's place.")
            try:
                async for hit in self.drive(request):
                    yield hit
                return
            except AdventError as error:
                if self.hits or "reason" in error.details:
                    raise
                failure = failure or error
        assert failure
        raise failure

    def _requests(self, query: Query) -> Iterator[Request]:
        """The ways to search, in the order that they are tried."""
        own = [site.path for site in query.include if self.searches(site)]
        named = re.match(r"/r/(\w+)", own[0], re.A) if len(own) == 1 else None
        within = named[0] if named else ""
        params = {"q": self.clipped(query.words, 512), "sort": "relevance"}
        params["t"] = query.period("day", "week", "month", "year") or "all"
        if self.signed_in:
            more = {"limit": min(query.limit, 100), "restrict_sr": "on" if within else None}
            yield self.api(f"{within}/search.json", params | more).replace(callback=self._listing)
        yield get(
            f"{SITE}/svc/shreddit{within}/search/", params | {"type": "posts"}, headers=FRAGMENT
        )
        # The archive searches only one community at a time.
        if named:
            asked = {"query": query.words, "subreddit": named[1], "limit": min(query.limit, 100)}
            if query.window:
                asked["after"], asked["before"] = query.window.epochs()
            yield get(f"{reddit.ARCHIVE}/posts/search", asked, callback=self._archived)

    def parse(self, response: Response, **_: Any) -> Iterator[Hit | Request]:
        page = tree(response)
        if not (rows := _ROWS.all(page)) and not (self.hits or _NONE.all(page)):
            raise self.unreadable()
        yield from map(_shown, rows)
        if following := _NEXT.text(page):
            yield self.next_page(Request(SITE + following, headers=FRAGMENT))

    def _listing(self, response: Response) -> list[Hit]:
        try:
            return [_hit(row["data"]) for row in decoded(response)["data"]["children"]]
        except (LookupError, TypeError):
            raise self.unreadable("something other than its JSON") from None

    def _archived(self, response: Response) -> list[Hit]:
        # Finding nothing in it does not show that Reddit has nothing.
        if not (posts := json.loads(response.body)["data"]):
            raise self.unreadable()
        self.call.warn(f"reddit: Results are in order of time. {reddit.ARCHIVED}")
        return list(map(_hit, posts))


def _shown(row: Element) -> Hit:
    stated = json.loads(row.attrib["data-faceplate-tracking-context"])
    score, comments, *_ = *map(int, _COUNTS.all(row)), 0, 0
    community = stated.get("subreddit", {}).get("name")
    about = facts(counts(community, score, comments), line(stated["search"].get("snippet")))
    url = address_of({"permalink": _LINK.all(row)[0]})
    return Hit(url, line(stated["post"]["title"]), brief(about), day_of(_TIME.text(row)))


def _hit(post: dict[str, Any]) -> Hit:
    about = facts(
        counts(post["subreddit"], post.get("score"), post.get("num_comments")),
        line(post.get("selftext")),
    )
    return Hit(address_of(post), line(post["title"]), brief(about), day_at(post["created_utc"]))
