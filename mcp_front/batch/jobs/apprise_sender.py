"""Apprise, with its logs off, since they quote addresses, and kept to the user's proxy."""

from __future__ import annotations

import logging
import socket
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any
from unittest.mock import patch

from apprise import Apprise, AppriseAsset, NotifyFormat
from python_socks.sync import Proxy

from advent_spiders.network.addresses import is_local
from advent_spiders.network.routes import Routes, tunnel_options, usable_proxy
from advent_spiders.urls import authority, host_of, origin_of

_ANYWHERE = "example.org"
_fenced = ContextVar("fenced", default=False)
# A socket is stopped as it is made: `connect` and `sendto` look a name up before they are audited.
_LEAVING = ("socket.__new__", "socket.getaddrinfo", "socket.gethostby")


@contextmanager
def _silent() -> Iterator[None]:
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


def knows(url: str) -> bool:
    with _silent():
        return Apprise.instantiate(url) is not None


def send(url: str, title: str, body: str, routes: Routes) -> bool:
    """Runs in a worker process, which does one thing at a time."""
    asset = AppriseAsset(async_mode=False)
    with _silent():
        service = Apprise.instantiate(url, asset=asset)
        with _routed(routes, getattr(service, "host", None) or ""):
            sender = Apprise(service, asset=asset)
            return bool(sender.notify(body, title, body_format=NotifyFormat.TEXT))


@contextmanager
def _routed(routes: Routes, service_host: str) -> Iterator[None]:
    """Apprise has no option for a proxy. HTTP and mail are given one; other protocols fail."""
    directly, led = socket.create_connection, False
    proxies: set[tuple[str, int]] = set()

    def proxy_for(url: str) -> str:
        proxy = "" if is_local(host_of(url)) else routes.proxy_for(url, led=led)
        return usable_proxy(proxy) or proxy

    def for_requests(url: str, **_: object) -> dict[str, str]:
        if not (proxy := proxy_for(url)).startswith("http"):
            return {}
        proxies.add(origin_of(proxy)[1:])
        return {"all": proxy}

    def connect(address: tuple[str, int], timeout: object = None, *_: Any, **__: Any) -> Any:
        nonlocal led
        host, port = address
        seconds = timeout if isinstance(timeout, int | float) else None
        proxy = proxy_for(f"https://{authority(host, port)}/")
        led |= bool(proxy)
        with _fence(False):
            if not proxy or address in proxies:
                return directly(address, seconds)
            return Proxy.from_url(**tunnel_options(proxy)).connect(host, port, seconds)

    with (
        patch("requests.sessions.get_environ_proxies", for_requests),
        patch("requests.utils.get_environ_proxies", for_requests),
        patch("urllib3.util.connection.create_connection", connect),
        patch("socket.create_connection", connect),
        patch("python_socks.sync._stream.SyncSocketStream.read", _read_head),
        _fence(bool(proxy_for(f"https://{service_host or _ANYWHERE}/"))),
    ):
        yield


def _read_head(stream: Any) -> bytes:
    """python-socks would read past a proxy's answer, and lose a mail server's greeting."""
    head = b""
    while not head.endswith((b"\n\r\n", b"\n\n")):
        head += stream.read_exactly(1)
    return head


@contextmanager
def _fence(closed: bool) -> Iterator[None]:
    _watch_sockets()
    before = _fenced.set(closed)
    try:
        yield
    finally:
        _fenced.reset(before)


@cache
def _watch_sockets() -> None:
    def refuse(event: str, arguments: tuple[object, ...]) -> None:
        # TLS only wraps a socket that is already open.
        if (
            event.startswith(_LEAVING)
            and _fenced.get()
            and not isinstance(arguments[0], ssl.SSLSocket)
        ):
            raise socket.gaierror("This would go around the proxy.")

    sys.addaudithook(refuse)
