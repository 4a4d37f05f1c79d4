"""SOV2EX's search of V2EX, which has none of its own."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from scrapy import Request

from advent_spiders.engines._api import ApiEngine, Json
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import counted, facts
from advent_spiders.services.dates import CHINA
from advent_spiders.services.requests import get
from advent_spiders.services.text import brief, line, plain

_MOST = 50


class V2exSpider(ApiEngine):
    """V2EX topics and replies, through SOV2EX, a third party."""

    name = "v2ex"
    sites = ("v2ex.com",)
    covers = "forums"
    chinese = True
    pace = Pace("sov2ex", gap=1, burst=3)
    max_pages = 3
    freshness = Support.APPLIED
    checked_against = (
        "SOV2EX's API reference, its example and its source (2023): there is no recording"
    )

    def page(self, query: Query, number: int) -> Request:
        self.call.warn("v2ex searches through SOV2EX, a third party.")
        size = min(query.limit, _MOST)
        words = self.clipped(query.words, 100)
        params = {"q": words, "from": (number - 1) * size, "size": size, "operator": "and"}
        if query.window:
            params["gte"], params["lte"] = query.window.epochs(CHINA)
        return get("https://www.sov2ex.com/api/search", params)

    def rows(self, data: Json) -> list[Any]:
        if data.get("timed_out") and not data.get("hits"):
            raise AdventError(Code.TIMEOUT, "SOV2EX ran out of time.", "Try again.")
        return self.list_at(data, "hits")

    def hit(self, row: Json) -> Hit:
        topic, matches = row["_source"], row.get("highlight") or {}
        # What matched may be a reply or a postscript.
        found = [plain(text) for name in matches if name != "title" for text in matches[name]]
        about = facts(
            line(topic.get("member")),
            counted(topic.get("replies"), "reply", "replies"),
            " … ".join(found) or line(topic.get("content")),
        )
        day = datetime.fromisoformat(f"{topic['created']}Z").astimezone(CHINA).date().isoformat()
        url = f"https://www.v2ex.com/t/{int(topic['id'])}"
        return Hit(url, line(topic["title"]), brief(about), day)

    def more(self, data: Json, number: int) -> bool:
        return number * min(self.query.limit, _MOST) < (data.get("total") or 0)
