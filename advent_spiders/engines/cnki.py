"""The API behind scholar.cnki.net."""

from __future__ import annotations

import re
import time
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import ApiEngine, Json, dig, listed
from advent_spiders.engines._papers import paper
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit, Support
from advent_spiders.network.statuses import status_error
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.services.dates import day_of
from advent_spiders.services.requests import post_json
from advent_spiders.services.text import plain
from advent_spiders.verdict import Kind, Verdict

_SITE = "https://scholar.cnki.net"
# Public constants of the site's own script, the same for every visitor.
_CLIENT = "c5fd4ef0-d314-4888-b0a7-f6190eaefaf0"
_CIPHER_KEY = b"cf4e8f25360248f89248af06a55d21ea"
_ALL_DATABASES = "WD0FTY92"
_LONGEST_PAGE = 50


class CnkiSpider(ApiEngine):
    """CNKI's Chinese papers, matched by title, newest first."""

    name = "cnki"
    aliases = ("知网",)
    sites = ("cnki.net",)
    covers = "papers"
    chinese = as_browser = True
    domain = "cnki.net"
    pace = Pace("cnki", gap=1, burst=2, searches=2)
    max_pages = 3
    freshness = Support.BEST_EFFORT
    checked_against = "another client's source only: there is no recording"
    probe = "人工智能"

    def page(self, query: Query, number: int) -> Request:
        by_title = {"Key": "", "Title": "题名", "Logic": 0, "Field": "TI", "Operator": "FUZZY"}
        subject = _group("subject", [by_title | {"Value": query.words}], [])
        body = dict.fromkeys(("Resource", "Products", "KuaKuCode", "Rlang"), "") | {
            "Classid": _ALL_DATABASES,
            "QNode": {"QGroup": [_group("", [], [subject])]},
            "ExScope": "1",
            "SearchType": 2,
            "SearchFrom": 1,
            "sort": "PT",
            "sortType": "DESC",
            "pageNum": number,
            "pageSize": min(query.limit, _LONGEST_PAGE),
        }
        headers = {
            "Accept": "application/json, text/plain, */*",
            "Origin": _SITE,
            "Referer": f"{_SITE}/",
            "Version": "",
        }
        address = f"{_SITE}/restapi/kns8s-api/v2/criteria/query?vv={_stamp()}&clientId={_CLIENT}"
        return post_json(address, body, headers)

    def judge(self, response: Response) -> Verdict | None:
        if response.status != 418:
            return super().judge(response)
        hint = "CNKI refuses proxies and data centres: keep cnki in DIRECT_DOMAINS."
        return Verdict(Kind.BOT_WALL, "CNKI's refusal of this address", hint)

    def refusal(self, response: Response) -> AdventError:
        if response.status == 401:
            hint = "Check this computer's clock. If it is right, CNKI has changed its signature."
            return status_error(response, Code.AUTH_FAILED, "the signed time was refused", hint)
        return super().refusal(response)

    def failed(self, data: Json) -> bool:
        return str(data.get("code", 0)) != "0"

    def rows(self, data: Json) -> list[Any]:
        if "code" in data and dig(data, "data", "data") is None:
            return []
        return self.list_at(data, "data", "data")

    def hit(self, row: Json) -> Hit:
        fields = {field.get("name"): field.get("value") for field in listed(row.get("metadata"))}
        links = (
            link.get("url")
            for owner in (row, row.get("source"))
            for scope in ("ABSTRACT", "PUBLICATION")
            for link in listed(dig(owner, "relations"))
            if scope in str(link.get("scope"))
        )
        named = [author.get("title") for author in listed(row.get("authors"))]
        return paper(
            next(filter(None, links), ""),
            fields.get("TI") or fields.get("ENTI"),
            abstract=plain(fields.get("AB")),
            authors=named or re.split("[;；]", plain(fields.get("AU"))),
            venue=fields.get("LY") or dig(row, "source", "title"),
            date=day_of(fields.get("PT")) or fields.get("PT"),
            doi=fields.get("DOI"),
            citations=fields.get("CF"),
        )

    def more(self, data: Json, number: int) -> bool:
        size = min(self.query.limit, _LONGEST_PAGE)
        return number * size < int(dig(data, "data", "total") or 0)


def _group(key: str, items: list[Json], children: list[Json]) -> Json:
    return {"Key": key, "Title": "", "Logic": 0, "Items": items, "ChildItems": children}


def _stamp() -> str:
    """The present time, enciphered as the site's script does it."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    text = b'{"timestamp":%d}' % (time.time() * 1000)
    padding = 16 - len(text) % 16
    cipher = Cipher(algorithms.AES(_CIPHER_KEY), modes.ECB()).encryptor()
    return (cipher.update(text + bytes([padding]) * padding) + cipher.finalize()).hex()
