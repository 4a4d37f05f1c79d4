"""The fragments that Bing's image search loads as it scrolls."""

from __future__ import annotations

import json
import re
from typing import Any

from advent_spiders.engines._html import Element, Path
from advent_spiders.engines._images import picture
from advent_spiders.engines.bing import BingSpider
from advent_spiders.items import Hit
from advent_spiders.query import Query

_SIZE = Path("..//*[.img_info]/span[.nowrap]")


class BingImagesSpider(BingSpider):
    """Bing's image search."""

    name = "bing_images"
    aliases = ()
    kinds = ("images",)
    covers = "images"
    date_ranges = False
    checked_against = "the first row of a recording (2026); no results is unchecked"
    probe = "red panda"

    path = "/images/async"
    rows = Path("//a[.iusc][@m]")
    nothing_found = Path("//div[.dgControl][not(.//img)]")
    next_link = Path("//@data-nexturl")

    def own_params(self, query: Query) -> dict[str, Any]:
        days = query.period(1, 7, 30, 365)
        return {
            "async": 1,
            "first": 1,
            "count": 35,
            "qft": days and f"filterui:age-lt{days * 1440}",
        }

    def target(self, link: str) -> None:
        """A link that is found by the page's structure has no picture."""

    def hit(self, row: Element) -> Hit | None:
        try:
            facts = dict(json.loads(row.get("m", "")))
        except (ValueError, TypeError):
            return None
        page, image, thumbnail = map(facts.get, ("purl", "murl", "turl"))
        # Private characters mark the query's words.
        title, about = (re.sub("[\ue000\ue001]", "", facts.get(n) or "") for n in ("t", "desc"))
        size = re.search(r"(\d+) ?[x×] ?(\d+)", _SIZE.text(row))
        return picture(page, image, thumbnail, title, about, *(size.groups() if size else ()))
