"""The API behind Bilibili's search page."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Json, dig, listed
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import facts
from advent_spiders.services.bilibili import Visitor
from advent_spiders.services.dates import CHINA, day_at
from advent_spiders.services.refusals import Account
from advent_spiders.services.text import brief, line, plain
from advent_spiders.verdict import Kind, Verdict


class BilibiliSpider(ApiEngine):
    """Bilibili videos, whose subtitles `get_page` reads."""

    name = "bilibili"
    aliases = ("b站", "哔哩哔哩")
    sites = ("bilibili.com",)
    covers = "videos"
    chinese = as_browser = True
    domain = "bilibili.com"
    account = Account(
        refusals={
            r'"code": ?-(352|412)\b': Code.BLOCKED,
            r'"code": ?-(509|799)\b': Code.RATE_LIMITED,
        }
    )
    pace = Pace("bilibili search", gap=1, burst=3, searches=2)
    freshness = Support.APPLIED
    checked_against = "other clients' source only, the signature too: there is no recording"
    probe = "人工智能"
    errors_at = ("code",)

    @property
    def _visitor(self) -> Visitor:
        return self.process.part(Visitor)

    async def search(self, query: Query) -> Request:
        await self._visitor.introduce(self)
        return self.page(query, 1)

    def page(self, query: Query, number: int) -> Request:
        start, end = query.window.epochs(CHINA) if query.window else (None, None)
        params = {
            "search_type": "video",
            "keyword": query.words,
            "page": number,
            "pubtime_begin_s": start,
            "pubtime_end_s": end,
        }
        # Without the day's key, only the older address can answer.
        path = "wbi/search/type" if self._visitor.key else "search/type"
        return self._visitor.request(f"web-interface/{path}", params)

    def judge(self, response: Response) -> Verdict | None:
        if response.status == 412:
            return Verdict(Kind.BOT_WALL, "its firewall's refusal (412)")
        return super().judge(response)

    def refusal(self, response: Response) -> AdventError:
        self._visitor.forget()
        return super().refusal(response)

    def rows(self, data: Json) -> list[Any]:
        if dig(data, "data", "v_voucher"):
            self._visitor.forget()
            raise AdventError(Code.BLOCKED, "Bilibili's risk control asks for a captcha.")
        return [] if dig(data, "data", "numResults") == 0 else self.list_at(data, "data", "result")

    def hit(self, row: Json) -> Hit | None:
        # Courses and live rooms are mixed in, and have no video's id.
        if not (video := line(row.get("bvid"))):
            return None
        return Hit(
            f"https://www.bilibili.com/video/{quote(video, safe='')}",
            plain(row.get("title")),
            brief(facts(line(row.get("duration")), plain(row.get("description")).strip("-"))),
            day_at(row.get("pubdate"), CHINA),
            authors=listed(line(row.get("author"))),
        )

    def more(self, data: Json, number: int) -> bool:
        return number < int(dig(data, "data", "numPages") or 0)
