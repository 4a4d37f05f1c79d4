"""Building Scrapy responses, and the failures that the transports share."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Headers, HtmlResponse, JsonResponse, Response, TextResponse, XmlResponse

from advent_spiders.errors import AdventError, Code
from advent_spiders.network.addresses import Unreachable
from advent_spiders.network.routes import FIX_PROXY, shown_proxy


class ProxyDown(Unreachable):
    """The proxy itself failed, as against the site behind it."""


class Dropped(AdventError):
    """The connection broke after the request went out; another try may work."""


def proxy_down(proxy: str, why: str) -> ProxyDown:
    return ProxyDown(Code.NETWORK_UNREACHABLE, f"The proxy {shown_proxy(proxy)} {why}.", FIX_PROXY)


def make_response(
    request: Request, url: str, status: int, headers: Headers, body: bytes
) -> Response:
    """Always a text response, so that a parser given the wrong kind fails as a parser."""
    label = (headers.get("Content-Type") or b"").lower()
    kind: type[TextResponse] = HtmlResponse
    if b"json" in label:
        kind = JsonResponse
    elif b"xml" in label and b"html" not in label:
        kind = XmlResponse
    elif label and b"html" not in label:
        kind = TextResponse
    return kind(url, status=status, headers=headers, body=body, request=request)
