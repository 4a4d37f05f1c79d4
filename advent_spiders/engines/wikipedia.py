"""Wikipedia's search API."""

from __future__ import annotations

import re
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Json
from advent_spiders.environment.config import USER_AGENT
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit, Support
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import get
from advent_spiders.services.text import plain

_NAME_A_CONTACT = "Wait, or set ADVENT_CONTACT to your e-mail or web address for 200 a minute."


class WikipediaSpider(ApiEngine):
    """Wikipedia articles, from the edition in the query's language."""

    name = "wikipedia"
    aliases = ("wiki", "维基百科")
    options = ("ADVENT_CONTACT",)
    sites = ("wikipedia.org",)
    covers = "encyclopedia"
    account = Account(
        refusals={
            "ratelimited": Code.RATE_LIMITED,
            "cirrussearch-(too-busy|backend)": Code.SERVER_ERROR,
        }
    )
    pace = Pace("wikipedia", gap=0.35, burst=5)
    # Without a contact, a search may have to wait for the next minute.
    seconds = 80
    max_pages = 2
    language = Support.APPLIED
    operators = ("-word", "quotes")
    checked_against = "another client's source only: there is no recording"
    rows_at = ("query", "search")

    @property
    def _site(self) -> str:
        named = (site.host.partition(".")[0] for site in self.query.include if self.searches(site))
        tag = next((name for name in named if name != "wikipedia"), self.query.primary_language)
        edition = {"nb": "no"}.get(tag, tag) if re.fullmatch("[a-z-]{2,12}", tag) else "en"
        return f"https://{edition}.wikipedia.org"

    def page(self, query: Query, number: int) -> Request:
        params = {
            "action": "query",
            "list": "search",
            "srsearch": self.clipped(query.words, 300),
            "srlimit": query.limit,
            "sroffset": (number - 1) * query.limit,
            "srprop": "snippet",
            "format": "json",
        }
        agent = f"{USER_AGENT[:-1]}; {self._contact})" if self._contact else USER_AGENT
        return get(f"{self._site}/w/api.php", params, headers={"User-Agent": agent})

    @property
    def _contact(self) -> str:
        return self.config.env.ADVENT_CONTACT

    def allowance(self) -> tuple[int, str]:
        return 200 if self._contact else 10, _NAME_A_CONTACT

    def refusal(self, response: Response) -> AdventError:
        error = super().refusal(response)
        if error.code is Code.RATE_LIMITED and not self._contact:
            error.hint = _NAME_A_CONTACT
        return error

    def hit(self, row: Json) -> Hit:
        # Spelt as MediaWiki spells it, so that other engines' copies fold with this one.
        path = quote(row["title"].replace(" ", "_"), safe=";@$!*(),/~:")
        return Hit(f"{self._site}/wiki/{path}", row["title"], plain(row.get("snippet")))

    def more(self, data: Json, number: int) -> bool:
        return "continue" in data
