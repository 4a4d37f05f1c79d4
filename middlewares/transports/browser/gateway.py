"""A loopback SOCKS5 proxy that every connection of a browser page goes through.

Playwright's `route` does not see redirect hops or sockets, so the guard and routing live here.
"""

from __future__ import annotations

import asyncio
import ipaddress
import re
import socket
import ssl
from collections import defaultdict
from contextlib import suppress
from typing import Self

from playwright.async_api import BrowserContext
from playwright.async_api import Request as PageRequest
from python_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError
from python_socks.async_.asyncio import Proxy
from scrapy import Request

from advent_spiders.calls.trip import Trip
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.addresses import Unreachable
from advent_spiders.network.routes import tunnel_options
from advent_spiders.urls import ascii_host, authority, host_of, is_web_url
from middlewares.transports.browser.trust import Trust
from middlewares.transports.responses import ProxyDown, proxy_down

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_ASKED_SECONDS = 10
# Playwright tells of a WebSocket only once it is connected, but only pages open them. Over TLS,
# one is known by its handshake, whose ALPN extension offers HTTP/1.1 alone.
_WEBSOCKET = re.compile(rb"\r\nUpgrade: websocket\r\n|\x00\x10\x00\x0b\x00\x09\x08http/1\.1")


class Gateway:
    """Lasts for one visit, so that what it sees belongs to one trip. Runs on the reactor."""

    def __init__(self, process: Process, request: Request, *, logins: bool = False) -> None:
        """With `logins`, the browser holds the user's stored cookies."""
        self.hosts: set[str] = set()
        self.visited: list[str] = []
        """The addresses that pages and frames have navigated to."""
        self.led: bool = request.meta.get("led", False)
        """The visit has been to a site that is not tried directly first."""
        self.failures: list[AdventError] = []
        self._process, self._trip, self._logins = process, Trip.of(request), logins
        self._route = request.meta.get("route", "")
        self._asked: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self.address = f"socks5://127.0.0.1:{self._listener.getsockname()[1]}"
        self._tasks: set[asyncio.Task[None]] = set()
        self._loop = asyncio.get_running_loop()

    def __enter__(self) -> Self:
        self._loop.add_reader(self._listener, self._accept)
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.remove_reader(self._listener)
        self._listener.close()
        for task in self._tasks:
            task.cancel()

    def follow(self, context: BrowserContext) -> None:
        """Admit only the hosts that pages ask for, and so none that the browser calls by itself.

        Runs on the browser's loop.
        """

        def asked(request: PageRequest) -> None:
            self._loop.call_soon_threadsafe(
                self._admit, request.url, request.is_navigation_request()
            )

        context.on("request", asked)

    def _admit(self, url: str, navigates: bool) -> None:
        if navigates and is_web_url(url):
            self.visited.append(url)
            self.led |= not self._process.routes.prefers_direct(url)
        self._asked[host_of(url)].set()

    def _accept(self) -> None:
        with suppress(OSError):
            client, _ = self._listener.accept()
            client.setblocking(False)
            task = self._loop.create_task(self._serve(client))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _serve(self, client: socket.socket) -> None:
        streams: list[Stream] = []
        try:
            host, port = await self._handshake(client)
            opening = await self._peek(client)
            if not _WEBSOCKET.search(opening):
                await asyncio.wait_for(self._asked[host].wait(), _ASKED_SECONDS)
            secure = opening.startswith(b"\x16")
            trust = self._process.part(Trust)
            try:
                if not secure and await self._exposes_login(host, port):
                    await self._send_to_https(client, host, port)
                    return
                own_tls = secure and await trust.is_needed(
                    host, port, lambda: self._connect(host, port, secure)
                )
                upstream = await self._connect(host, port, secure)
                streams.append(await trust.open_upstream(upstream, host if own_tls else ""))
            except AdventError as error:
                self.failures.append(error)
                return
            self.hosts.add(host)
            streams.append(await _accepted(client, trust.toward_browser if own_tls else None))
            await asyncio.gather(_pump(*streams), _pump(*reversed(streams)))
        except (OSError, EOFError, ValueError):
            pass  # either side may hang up at any time
        finally:
            for _, writer in streams:
                writer.transport.abort()
            if len(streams) < 2:
                client.close()

    async def _handshake(self, client: socket.socket) -> tuple[str, int]:
        async def take(count: int) -> bytes:
            data = b""
            while len(data) < count:
                if not (more := await self._loop.sock_recv(client, count - len(data))):
                    raise EOFError
                data += more
            return data

        await take((await take(2))[1])
        await self._loop.sock_sendall(client, b"\x05\x00")
        kind = (await take(4))[3]
        if kind == 3:
            host = ascii_host((await take((await take(1))[0])).decode().strip("[]"))
        else:
            host = str(ipaddress.ip_address(await take(4 if kind == 1 else 16)))
        port = int.from_bytes(await take(2))
        # Granted before it is checked, since only the first byte tells whether TLS follows.
        await self._loop.sock_sendall(client, b"\x05\x00\x00\x01" + bytes(6))
        return host, port

    async def _peek(self, client: socket.socket) -> bytes:
        readable = asyncio.Event()
        self._loop.add_reader(client, readable.set)
        try:
            await readable.wait()
        finally:
            self._loop.remove_reader(client)
        if not (first := client.recv(1 << 16, socket.MSG_PEEK)):
            raise EOFError
        return first

    async def _exposes_login(self, host: str, port: int) -> bool:
        """Marking cookies Secure would not do: a site may renew one without the mark."""
        if not (self._logins and self._process.cookies.is_secure(host)):
            return False
        proxy = self._proxy_for(host, port, secure=False)
        return not (await self._process.guard.clear(host, port, proxy=proxy, secure=False)).private

    async def _send_to_https(self, client: socket.socket, host: str, port: int) -> None:
        head = b""
        while b"\r\n\r\n" not in head and (more := await self._loop.sock_recv(client, 1 << 16)):
            head += more
        if asked := re.match(rb"\w+ (/\S*)", head):
            place = f"https://{authority(host, port).removesuffix(':80')}".encode() + asked[1]
            answer = b"HTTP/1.1 307 \r\nLocation: %s\r\nContent-Length: 0\r\n\r\n" % place
            await self._loop.sock_sendall(client, answer)

    def _proxy_for(self, host: str, port: int, secure: bool) -> str:
        url = f"{'https' if secure else 'http'}://{authority(host, port)}/"
        return self._process.routes.proxy_for(url, self._route, led=self.led)

    async def _connect(self, host: str, port: int, secure: bool) -> socket.socket:
        try:
            return await self._connect_by(self._proxy_for(host, port, secure), host, port, secure)
        except ProxyDown as down:
            if not self._process.routes.may_bypass:
                raise
            self._trip.call.warn(f"{down.message} The request went directly instead.")
            return await self._connect_by("", host, port, secure)

    async def _connect_by(self, proxy: str, host: str, port: int, secure: bool) -> socket.socket:
        clearance = await self._process.guard.clear(host, port, proxy=proxy, secure=secure)
        self._trip.private_hosts |= clearance.private
        seconds = 2 * self._process.config.connect_timeout
        if proxy:
            return await _through(proxy, host, port, seconds)
        for address in clearance.addresses or (host,):
            upstream = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
            upstream.setblocking(False)
            try:
                await asyncio.wait_for(self._loop.sock_connect(upstream, (address, port)), seconds)
            except BaseException as error:
                upstream.close()
                if not isinstance(error, OSError):
                    raise
            else:
                return upstream
        raise Unreachable(Code.NETWORK_UNREACHABLE, f"{host} could not be reached.")


async def _through(proxy: str, host: str, port: int, seconds: float) -> socket.socket:
    try:
        way = Proxy.from_url(**tunnel_options(proxy))
    except ValueError:
        raise proxy_down(proxy, "cannot carry the browser, which needs http or socks5") from None
    try:
        upstream: socket.socket = await way.connect(host, port, seconds)
    except ProxyConnectionError:
        raise proxy_down(proxy, "could not be reached") from None
    except (ProxyError, ProxyTimeoutError, OSError) as error:
        message = f"{host} could not be reached through the proxy: {error}."
        raise Unreachable(Code.NETWORK_UNREACHABLE, message) from None
    return upstream


async def _accepted(client: socket.socket, tls: ssl.SSLContext | None) -> Stream:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    transport, _ = await loop.connect_accepted_socket(lambda: protocol, client, ssl=tls)
    return reader, asyncio.StreamWriter(transport, protocol, reader, loop)


async def _pump(source: Stream, target: Stream) -> None:
    with suppress(OSError):
        while data := await source[0].read(1 << 16):
            target[1].write(data)
            await target[1].drain()
    target[1].close()
