"""Requests to Bilibili's API, as the site's own script makes them."""

from __future__ import annotations

import asyncio
import hashlib
import json
import re
import time
import uuid
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlencode

from scrapy import Request

from advent_spiders.core.process import Process
from advent_spiders.core.spider import AdventSpider
from advent_spiders.errors import AdventError
from advent_spiders.services.requests import given

# The firewall answers 412 without these.
HEADERS = {
    "Accept": "application/json, text/plain, */*",
    "Origin": "https://www.bilibili.com",
    "Referer": "https://www.bilibili.com/",
    "Sec-Fetch-Dest": "empty",
    "Sec-Fetch-Mode": "cors",
    "Sec-Fetch-Site": "same-site",
}
_KEY_ORDER = (
    *(46, 47, 18, 2, 53, 8, 23, 32, 15, 50, 10, 31, 58, 3, 45, 35),
    *(27, 43, 5, 49, 33, 9, 42, 19, 29, 28, 14, 39, 12, 38, 41, 13),
)
_KEY_SECONDS = 3600
_FAULTS = (AdventError, TimeoutError, LookupError, TypeError, ValueError)


class Visitor:
    """The device cookie and the day's signing key, which the engine and the reader share."""

    def __init__(self, process: Process) -> None:
        self._cookies = process.cookies
        self._device, self._until = "", 0.0
        self.key = ""

    async def introduce(self, spider: AdventSpider) -> None:
        """Fetch both if they are due. The API often answers without."""

        async def data(path: str) -> Any:
            async with asyncio.timeout(spider.call.remaining / 5):
                return json.loads((await spider.fetch(self.request(path, {}))).body)["data"]

        if self._until > time.monotonic():
            return
        with suppress(*_FAULTS):
            self._device = (await data("frontend/finger/spi"))["b_3"]
        # It refuses a client without a device cookie, but may take any.
        self._device = self._device or f"{uuid.uuid4()}infoc"
        with suppress(*_FAULTS):
            # Without a login this is an error, which still carries the keys.
            keys = (await data("web-interface/nav"))["wbi_img"]
            both = "".join(PurePosixPath(keys[name]).stem for name in ("img_url", "sub_url"))
            self.key = "".join(both[index] for index in _KEY_ORDER)
            self._until = time.monotonic() + _KEY_SECONDS

    def forget(self) -> None:
        """After a refusal, which is also how a key that has expired shows."""
        self._until, self.key = 0.0, ""

    def request(self, path: str, params: dict[str, Any]) -> Request:
        """A request for `path`, signed if that has `wbi` in it."""
        params = given(params)
        signed = self.key and "/wbi/" in path
        if signed:
            # The signature leaves out these signs, so the values must too.
            pairs = sorted((params | {"wts": int(time.time())}).items())
            params = {n: re.sub(r"[!()*]", " ", str(v)).replace("'", "") for n, v in pairs}
        query = urlencode(params, quote_via=quote, errors="replace")
        if signed:
            digest = hashlib.md5((query + self.key).encode(), usedforsecurity=False)
            query += f"&w_rid={digest.hexdigest()}"
        ours = self._device and "buvid3" not in self._cookies.for_host("api.bilibili.com")
        url = f"https://api.bilibili.com/x/{path}?{query}".rstrip("?")
        return Request(url, headers=HEADERS, cookies={"buvid3": self._device} if ours else {})
