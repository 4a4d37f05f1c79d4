"""Google's feed of news, whose links each take two requests to open."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._feed import NewsFeed
from advent_spiders.engines._html import Element
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.requests import get, post_form
from advent_spiders.services.text import line
from advent_spiders.urls import host_of

_HOST = "news.google.com"
_LINKS = Pace("google news links", gap=0.1, burst=8)
_SIGNATURE = [re.compile(rb'data-n-a-%s="([^"]+)"' % name) for name in (b"id", b"ts", b"sg")]
_ANSWER = re.compile(rb'"Fbv4je",\s*("(?:[^"\\]|\\.)*")')
# What the site's script says of its visitor. The answer does not depend on it.
_VISITOR = json.loads(
    '[["X","X",["X","X"],null,null,1,1,"US:en",null,1,null,null,null,null,null,0,1],'
    '"X","X",1,[1,1,1],1,1,null,0,0,null,0]'
)


class GoogleNewsSpider(NewsFeed):
    """Google News: headlines, with no descriptions."""

    name = "google_news"
    fallback: ClassVar = {"*": 0, "zh": 0}
    domain = "google.com"
    pace = Pace("google news", gap=1, burst=3, searches=2)
    freshness = Support.APPLIED
    operators = ("OR", "-word", "quotes")
    checked_against = "an item of a recording in English (2026); another client for the rest"

    def search(self, query: Query) -> Request:
        when = query.period("when:1d", "when:7d", "when:30d", "when:1y") or ""
        if window := query.date_range:
            when = f"after:{window.start - timedelta(1)} before:{window.end + timedelta(1)}"
        region, language = query.country, query.primary_language
        script = ("-Hant" if query.traditional else "-Hans") if query.chinese else ""
        params = {
            "q": f"{query.with_sites} {when}".strip(),
            "hl": f"{language}-{region}",
            "gl": region,
            "ceid": f"{region}:{language}{script}",
        }
        return get(f"https://{_HOST}/rss/search", params)

    def parse(self, response: Response, **_: Any) -> Iterator[Hit]:
        # The feed has a hundred, and only those that can reach the reply are worth opening.
        yield from [hit for hit in self.articles(response) if self.wanted(hit)][: self.query.limit]

    def finish(self, hit: Hit, item: Element) -> Hit:
        hit.venue = line(item.findtext("source"))
        hit.title = hit.title.removesuffix(f" - {hit.venue}")
        hit.wrapped = host_of(hit.url) == _HOST
        return hit

    async def unwrap(self, hit: Hit) -> str:
        meta = {"pace": _LINKS if self.config.engine_pacing else None, "ladder": False}
        page = await self.fetch(Request(hit.url, meta=meta))
        stated = [found[1].decode() for each in _SIGNATURE if (found := each.search(page.body))]
        if len(stated) < len(_SIGNATURE) or not stated[1].isdecimal():
            return ""
        call = json.dumps(["garturlreq", _VISITOR, stated[0], int(stated[1]), stated[2]])
        fields = {"f.req": json.dumps([[["Fbv4je", call, None, "generic"]]])}
        address = f"https://{_HOST}/_/DotsSplashUi/data/batchexecute"
        answer = _ANSWER.search((await self.fetch(post_form(address, fields, {}, meta=meta))).body)
        try:
            return line(json.loads(json.loads(answer[1]))[1]) if answer else ""
        except (ValueError, LookupError, TypeError):
            return ""
