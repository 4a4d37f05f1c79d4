"""GitHub's API: its token, its pages and its refusals."""

from __future__ import annotations

import json
import re
import time
from dataclasses import replace
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.errors import Code
from advent_spiders.network.statuses import header, status_error
from advent_spiders.site_spider import MISREAD, SiteSpider
from advent_spiders.sites._github_text import Item
from advent_spiders.stores.snapshot import Snapshot

API = "https://api.github.com/"
_NEXT = re.compile(r'<([^<>]+)>;\s*rel="next"')


class GitHubApi(SiteSpider):
    token = repo = ""
    private = False
    """Only the token could read it, so it stays out of library search and from third parties."""

    def snapshot(self, *arguments: Any, **named: Any) -> Snapshot:
        snapshot = super().snapshot(*arguments, **named)
        return replace(snapshot, private=True, private_hosts=[]) if self.private else snapshot

    def check(self, response: Response) -> None:
        if response.status < 400:
            return
        try:
            said = str(json.loads(response.body)["message"])
        except MISREAD:
            said = ""
        spent = header(response, "x-ratelimit-remaining") == "0"
        slowed = header(response, "Retry-After") or "rate limit" in said.lower()
        if response.status in (403, 429) and (spent or slowed):
            more = (
                "" if self.token else " GITHUB_TOKEN raises it from 60 requests an hour to 5,000."
            )
            error = status_error(response, Code.RATE_LIMITED, f"its rate limit was reached.{more}")
            if spent and (reset := header(response, "x-ratelimit-reset")).isdecimal():
                error.retry_after = max(int(reset) - time.time(), 0)
            raise error
        hint = "Check the address. A private repository needs a GITHUB_TOKEN that can read it."
        if response.status in (404, 409, 422):  # also an empty repository, and an unknown commit
            raise status_error(response, Code.NOT_FOUND, said, hint)
        raise status_error(response, detail=said)

    def request(self, url: str, token: str) -> Request:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        meta = {"plain": True, "keyed": bool(token), "logins": False}
        return Request(url, headers=headers, meta=meta)

    async def _api(self, url: str) -> tuple[Any, str]:
        """The JSON at `url`, and the address of its next page."""
        response = await self.download(self.request(url, self.token))
        if response.status == 401 and self.token:
            self.call.warn("GitHub refused GITHUB_TOKEN, so it was not used. Replace the token.")
            self.token = ""
            return await self._api(url)
        self.check(response)
        following = _NEXT.search(header(response, "Link"))
        return json.loads(response.body), following[1] if following else ""

    async def get(self, path: str = "") -> Any:
        """What the API has at a path below the repository."""
        return (await self.first_page(path))[0]

    async def first_page(self, path: str) -> tuple[Any, str]:
        return await self._api(f"{API}repos/{self.repo}{path}")

    async def all(self, path: str, what: str) -> list[Item]:
        return await self.rest(f"{API}repos/{self.repo}{path}?per_page=100", what)

    async def rest(self, url: str, what: str, field: str = "") -> list[Item]:
        """The items of the page at `url` and of those after it, which may lie in its `field`."""
        items: list[Item] = []
        asked = set()
        async with self.optional(f"Some {what} are missing"):
            while url:
                # The token goes wherever the link leads.
                if not url.startswith(API) or url in asked:
                    raise ValueError(url)
                asked.add(url)
                page, url = await self._api(url)
                items += [dict(item) for item in (page[field] if field else page)]
        return items
