"""GitHub's search API."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Json
from advent_spiders.errors import AdventError, Code
from advent_spiders.filters import Site
from advent_spiders.items import Hit, Support
from advent_spiders.network.statuses import header
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.html.posts import facts
from advent_spiders.services.dates import day_of
from advent_spiders.services.refusals import Account
from advent_spiders.services.requests import get
from advent_spiders.services.text import brief, line

_KIND = re.compile(r"(?<!\S)(?:is|type):(?:issue|pr|pull-request)\b", re.IGNORECASE)
_OWNED = re.compile(r"/([\w-]+(/[\w.-]+)?)", re.ASCII)


class GitHubSpider(ApiEngine):
    """GitHub repositories, then issues. `is:issue` or `is:pr` in the query searches only those."""

    name = "github"
    options = ("GITHUB_TOKEN",)
    account = Account(
        "GITHUB_TOKEN",
        "https://github.com/settings/tokens",
        {"rate limit|abuse detection": Code.RATE_LIMITED},
    )
    sites = ("github.com",)
    covers = "code"
    pace = Pace("github search", searches=2)
    freshness = Support.APPLIED
    operators = ("OR", "NOT", "quotes")
    checked_against = "recordings of results (2014 on), none and errors"
    rows_at = ("items",)

    @classmethod
    def searches(cls, site: Site) -> bool:
        return site.host in cls.sites  # not its manuals or gists

    def allowance(self) -> tuple[int, str]:
        return 30 if self.key else 10, self.account.hint(Code.RATE_LIMITED, keyed=bool(self.key))

    def search(self, query: Query) -> Iterator[Request]:
        words = self.clipped(query.words, 256)
        if not (only_issues := _KIND.search(words)):
            yield self._request("repositories", words, "pushed")
        if len(self.hits) < query.limit:
            # Between qualifiers, OR needs the advanced syntax, in which AND binds tighter.
            either = "OR" in query.operators
            words = (f"({words})" if either else words) + ("" if only_issues else " is:issue")
            yield self._request("issues", words, "updated", advanced=either)

    def _request(self, kind: str, words: str, dated_by: str, *, advanced: bool = False) -> Request:
        window, sites = self.query.window, list(filter(self.searches, self.query.include))
        if len(sites) == 1 and (owned := _OWNED.match(sites[0].path)):
            words += f" {'repo' if owned[2] else 'user'}:{owned[1]}"
        params = {
            "q": f"{words} {dated_by}:{window}" if window else words,
            "per_page": self.query.limit - len(self.hits),
            "advanced_search": "true" if advanced else None,
        }
        headers = {"Accept": "application/vnd.github+json"} | self.bearer
        return get(f"https://api.github.com/search/{kind}", params, headers=headers)

    def refusal(self, response: Response) -> AdventError:
        error = super().refusal(response)
        reset = header(response, "X-RateLimit-Reset")
        if error.code is Code.RATE_LIMITED and not error.retry_after and reset.isdecimal():
            error.retry_after = min(max(int(reset) - time.time(), 1), 3600)
        return error

    def hit(self, row: Json) -> Hit:
        url = line(row.get("html_url"))
        if "full_name" in row:
            stars = f"{row.get('stargazers_count', 0)} stars"
            archived = "archived" if row.get("archived") else ""
            about = facts(brief(row.get("description")), row.get("language"), stars, archived)
            return Hit(url, row["full_name"], about, day_of(row.get("pushed_at")))
        repository = line(row.get("repository_url")).partition("/repos/")[2]
        comments = f"{row.get('comments', 0)} comments"
        about = facts(repository, row.get("state"), comments, line(row.get("body")))
        return Hit(url, line(row.get("title")), brief(about), day_of(row.get("updated_at")))
