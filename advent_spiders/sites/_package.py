"""What the readers of package registries share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, Post, as_html, as_list
from advent_spiders.site_spider import SiteSpider


class PackageReader(SiteSpider):
    """Writes a release's facts above its README."""

    registry = ""

    def request(self, url: str, accept: str = "application/json", **meta: Any) -> Request:
        meta |= {"plain": True, "logins": False}
        return Request(url, headers={"Accept": accept}, meta=meta)

    async def api(self, url: str, **options: Any) -> Any:
        return await self.fetch_json(self.request(url, **options))

    def check(self, response: Response) -> None:
        if response.status == 404:
            raise self.unknown(404)
        super().check(response)

    def unknown(self, status: int | None = None) -> AdventError:
        message = f"{self.registry} has no such package or version."
        return AdventError(Code.NOT_FOUND, message, "Check the spelling.", status=status)

    async def write(
        self, title: str, day: str, summary: str | None, stated: Mapping[str, object], readme: Post
    ) -> Document:
        """Links are facts here, so they stay even where the README's become text."""
        lines = (f"{name}: {value}" for name, value in stated.items() if value)
        posts = [Post(as_html(summary or "") + as_list(lines))]
        if readme.body.strip():
            posts.append(readme)
        document = Document("", MARKDOWN, title, date=day, site=self.registry)
        return await self.compose(document, posts, self.url)
