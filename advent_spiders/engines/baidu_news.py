"""The news tab of Baidu's results page."""

from __future__ import annotations

from typing import ClassVar

from advent_spiders.engines._html import Element, Path
from advent_spiders.engines.baidu import BaiduSpider
from advent_spiders.items import Hit, Support

_PUBLISHER = Path(".//span[.c-color-gray]")


class BaiduNewsSpider(BaiduSpider):
    """Baidu's news search, for Chinese."""

    name = "baidu_news"
    aliases = ()
    kinds = ("news",)
    covers = "news"
    automatic = True
    fallback: ClassVar = {}
    topic = Support.APPLIED
    checked_against = "other clients' source (2022 to 2026): there is no recording"

    tab = "news"
    rows = Path("//h3[contains(@class, 'news-title')]/ancestor::div[.new-pmd][1]")
    snippet = Path(".//span[.c-color-text]")

    def hit(self, row: Element) -> Hit | None:
        if hit := super().hit(row):
            hit.venue = _PUBLISHER.text(row)
        return hit
