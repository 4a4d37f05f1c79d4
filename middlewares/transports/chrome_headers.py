"""The headers in which Chrome says what kind of request it makes, and from where.

curl_cffi imitates one kind only: reloading an address that was typed.
"""

from __future__ import annotations

import re

from scrapy import Request

from advent_spiders.urls import host_of, origin_of, registered_domain, root_of

_HINTS = ("sec-ch-ua", "sec-ch-ua-mobile", "sec-ch-ua-platform")
_FETCH = ("Sec-Fetch-Site", "Sec-Fetch-Mode", "Sec-Fetch-User", "Sec-Fetch-Dest")
_FIRST = ("Host", "Connection", "Content-Length", "Cache-Control")
_LAST = (*_FETCH, "Referer", "Accept-Encoding", "Accept-Language", "Cookie", "Priority")
_NAVIGATION = (
    *_HINTS,
    "Upgrade-Insecure-Requests",
    "Content-Type",
    "User-Agent",
    "Origin",
    "Accept",
)
_SCRIPT = (_HINTS[2], "User-Agent", _HINTS[0], "Content-Type", _HINTS[1], "Accept", "Origin")
_LOOPBACK = re.compile(r"(?:.*\.)?localhost|127(?:\.\d+){3}|::1")


def chrome_headers(request: Request) -> tuple[dict[str, str | None], list[str]]:
    """What differs from curl_cffi's headers, with None for those not sent; and the order of all."""

    def given(name: str) -> str:
        return (request.headers.get(name) or b"").decode("latin-1")

    accept, referer, posted = given("Accept"), given("Referer"), request.method == "POST"
    by_script = "json" in given("Content-Type") or bool(accept and "html" not in accept)
    site = _site(referer or given("Origin"), request.url)
    headers: dict[str, str | None] = {"Cache-Control": None, "Sec-Fetch-Site": site}
    if by_script:
        headers |= {
            # A script always runs on some page, and without a word we take it to be the site's.
            "Sec-Fetch-Site": "same-origin" if site == "none" else site,
            "Sec-Fetch-Mode": "cors",
            "Sec-Fetch-Dest": "empty",
            "Sec-Fetch-User": None,
            "Upgrade-Insecure-Requests": None,
            "Accept": "*/*",
            "Priority": "u=1, i",
        }
    elif posted:
        headers["Cache-Control"] = "max-age=0"
    if referer and (posted or (by_script and site != "same-origin")):
        headers["Origin"] = root_of(referer)
    if (agent := given("User-Agent")) and "Chrome/" not in agent:
        headers |= dict.fromkeys(_HINTS)  # no other browser sends these
    if request.url.startswith("http:") and not _LOOPBACK.fullmatch(host_of(request.url)):
        headers |= dict.fromkeys((*_HINTS, *_FETCH)) | {"Accept-Encoding": "gzip, deflate"}
    own = {name: value for name, value in headers.items() if name not in request.headers}
    return own, [*_FIRST, *(_SCRIPT if by_script else _NAVIGATION), *_LAST]


def _site(source: str, url: str) -> str:
    if not source:
        return "none"
    here, there = origin_of(source), origin_of(url)
    if here == there:
        return "same-origin"
    related = here[0] == there[0] and registered_domain(here[1]) == registered_domain(there[1])
    return "same-site" if related else "cross-site"
