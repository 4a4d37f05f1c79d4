"""The API behind Baidu's image search."""

from __future__ import annotations

import json
import re
from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Json, listed
from advent_spiders.engines._images import picture
from advent_spiders.engines.baidu import BaiduSpider
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit, Support
from advent_spiders.query import Query
from advent_spiders.services.requests import get
from advent_spiders.services.text import line

_PAGE = 30
_SIGNS = {"_z2C$q": ":", "_z&e3B": ".", "AzdH3F": "/"}
_LETTERS = str.maketrans("wkv1ju2it3hs4g5rq6fp7eo8dn9cm0bla", "abcdefghijklmnopqrstuvw1234567890")


class BaiduImagesSpider(ApiEngine):
    """Baidu's image search, for Chinese."""

    name = "baidu_images"
    kinds = ("images",)
    covers = "images"
    automatic = chinese = as_browser = True
    fallback: ClassVar = {"*": 1}
    domain = BaiduSpider.domain
    home = "https://image.baidu.com/"
    pace = BaiduSpider.pace
    domains = Support.BEST_EFFORT
    checked_against = "other clients' source only: there is no recording"
    probe = "熊猫"

    def page(self, query: Query, number: int) -> Request:
        params = {
            "tn": "resultjson_com",
            "word": query.with_one_site,
            "rn": _PAGE,
            "pn": (number - 1) * _PAGE,
        }
        return get(f"{self.home}search/acjson", params, headers={"Referer": self.home})

    def data(self, response: Response) -> Json:
        # It escapes apostrophes, and leaves control characters bare, which JSON forbids.
        body = re.sub(rb"(\\\\)|\\(')", rb"\1\2", response.body).decode(errors="replace")
        data = dict(json.loads(body, strict=False))
        if data.get("antiFlag") == 1:
            self.cool(self.home)
            raise AdventError(Code.BLOCKED, "Baidu's image search took the request for a bot's.")
        return data

    def rows(self, data: Json) -> list[Any]:
        return list(filter(None, self.list_at(data, "data")))  # the last is always empty

    def hit(self, row: Json) -> Hit:
        bare: Json = next(iter(listed(row.get("replaceUrl"))), {})
        return picture(
            bare.get("FromURL") or _deciphered(row.get("fromURL")),
            bare.get("ObjURL") or _deciphered(row.get("objURL")) or row.get("middleURL"),
            row.get("thumbURL"),
            row.get("fromPageTitle"),
            width=row.get("width"),
            height=row.get("height"),
        )

    def more(self, data: Json, number: int) -> bool:
        return len(self.rows(data)) > _PAGE // 2


def _deciphered(value: object) -> str:
    """An address, which may come with its letters swapped: `ippr` is `http`."""
    if not (url := line(value)).startswith("ippr"):
        return url
    for code, sign in _SIGNS.items():
        url = url.replace(code, sign)
    return url.translate(_LETTERS)
