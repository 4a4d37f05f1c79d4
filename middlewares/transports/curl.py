"""HTTP through curl_cffi: one connection pool, HTTP/2, SOCKS, and Chrome's fingerprint."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from curl_cffi import (
    AsyncCurl,
    Curl,
    CurlECode,
    CurlError,
    CurlHttpVersion,
    CurlInfo,
    CurlMOpt,
    CurlOpt,
)
from curl_cffi.curl import CURL_WRITEFUNC_ERROR
from curl_cffi.requests.impersonate import DEFAULT_CHROME
from scrapy import Request
from scrapy.http import Headers, Response

from advent_spiders.calls.trip import Trip
from advent_spiders.core.authorities import Authorities
from advent_spiders.core.process import Process
from advent_spiders.environment.config import MEGABYTE, USER_AGENT, Config
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.addresses import Unreachable
from advent_spiders.network.sink import Sink
from advent_spiders.urls import authority, host_of, origin_of
from middlewares.transports.chrome_headers import chrome_headers
from middlewares.transports.responses import Dropped, make_response, proxy_down

_IDLE_CONNECTIONS = 64
_STALL_SECONDS = 60
_SAMPLE_BYTES = 256 * 1024
_CERTIFICATE = {CurlECode.PEER_FAILED_VERIFICATION, CurlECode.SSL_CACERT_BADFILE}
_NOT_HTTP = {
    CurlECode.UNSUPPORTED_PROTOCOL,
    CurlECode.WEIRD_SERVER_REPLY,
    CurlECode.BAD_CONTENT_ENCODING,
    CurlECode.TOO_LARGE,
}


class CurlTransport:
    def __init__(self, process: Process) -> None:
        self._config = process.config
        self._bundle = process.part(Authorities).bundle
        self._pool = AsyncCurl(self._bundle, asyncio.get_running_loop())
        self._pool.setopt(CurlMOpt.MAXCONNECTS, _IDLE_CONNECTIONS)

    async def download(self, request: Request, *, raw: bool = False) -> Response:
        """With `raw`, the body is kept as it is, whatever `Content-Encoding` says."""
        curl, incoming = Curl(self._bundle), _Incoming(request, self._config)
        try:
            self._prepare(curl, request)
            if raw or request.meta.get("raw"):
                curl.setopt(CurlOpt.HTTP_CONTENT_DECODING, 0)
            curl.setopt(CurlOpt.HEADERFUNCTION, incoming.on_header)
            curl.setopt(CurlOpt.WRITEFUNCTION, incoming.on_body)
            await self._pool.add_handle(curl)
        except CurlError as error:
            resendable = request.method == "GET" and not (raw or request.meta.get("keyed"))
            if "Unrecognized content encoding" in str(error) and resendable:
                # Browsers ignore a label such as `Content-Encoding: UTF-8`.
                return await self.download(request, raw=True)
            if "closed abruptly" not in str(error) or not incoming.ends_by_closing:
                raise incoming.failure or _failure(error, curl, request) from None
            Trip.of(request).call.warn(
                f"{host_of(request.url)} gave no length and just hung up, so its answer may be cut."
            )
        finally:
            # On cancellation this closes the one socket.
            with suppress(CurlError, TypeError):
                self._pool.remove_handle(curl)
            curl.close()
        body = b"".join(incoming.chunks)
        return make_response(request, request.url, incoming.status, incoming.headers, body)

    def _prepare(self, curl: Curl, request: Request) -> None:
        meta, parts = request.meta, urlsplit(request.url)
        scheme, host, port = origin_of(request.url)
        remaining = max(Trip.of(request).call.remaining, 0.001)
        connecting = self._config.connect_timeout * (2 if meta.get("page") else 1)
        path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        options: dict[CurlOpt, object] = {
            # Rebuilt from the parts that the guard saw, so that curl reads no other host in it.
            CurlOpt.URL: f"{scheme}://{authority(host, port)}{path}",
            CurlOpt.PROXY: meta.get("egress", ""),
            CurlOpt.NOPROXY: "",  # curl would read NO_PROXY by itself
            CurlOpt.SUPPRESS_CONNECT_HEADERS: 1,
            CurlOpt.CONNECTTIMEOUT_MS: int(1000 * connecting),
            CurlOpt.TIMEOUT_MS: int(1000 * min(remaining + 1, 86_400)),
            CurlOpt.LOW_SPEED_LIMIT: 1,
            CurlOpt.LOW_SPEED_TIME: _STALL_SECONDS,
            CurlOpt.ACCEPT_ENCODING: "gzip, deflate, br, zstd",
            # Otherwise a request in clear offers `Upgrade: h2c`, which Node takes for a WebSocket.
            CurlOpt.HTTP_VERSION: CurlHttpVersion.V2TLS,
        }
        lines = _header_lines(request)
        if meta.get("plain"):
            options[CurlOpt.USERAGENT] = USER_AGENT
        else:
            curl.impersonate(DEFAULT_CHROME)
            changes, order = chrome_headers(request)
            # A name without a value takes the header out.
            lines += (f"{name}: {value or ''}".strip().encode() for name, value in changes.items())
            options[CurlOpt.HTTPHEADER_ORDER] = ",".join(order)
        options[CurlOpt.HTTPHEADER] = lines
        if request.body or request.method == "POST":
            options |= {CurlOpt.POSTFIELDSIZE: len(request.body), CurlOpt.POSTFIELDS: request.body}
        if request.method == "HEAD":
            options[CurlOpt.NOBODY] = 1
        elif request.method != ("POST" if request.body else "GET"):
            options[CurlOpt.CUSTOMREQUEST] = request.method
        if parts.username:
            options[CurlOpt.USERNAME] = unquote(parts.username)
            options[CurlOpt.PASSWORD] = unquote(parts.password or "")
        if addresses := meta.get("addresses"):
            pinned = ",".join(f"[{each}]" if ":" in each else each for each in addresses)
            options[CurlOpt.RESOLVE] = [f"+{host}:{port}:{pinned}"]
        if self._config.ignore_ssl_errors:
            options |= {CurlOpt.SSL_VERIFYPEER: 0, CurlOpt.SSL_VERIFYHOST: 0}
        for option, value in options.items():
            curl.setopt(option, value)

    async def close(self) -> None:
        await self._pool.close()


def _header_lines(request: Request) -> list[bytes]:
    lines = [b"Expect:"] if request.body else []
    for name, values in request.headers.items():
        for value in values:
            value = re.sub(rb"[\x00\r\n]+", b" ", value).strip()
            lines.append(name + b": " + value if value else name + b";")
    return lines


class _Incoming:
    """Collects a response, and stops it as soon as it passes its size limit."""

    def __init__(self, request: Request, config: Config) -> None:
        self.status = 0
        self.headers = Headers()
        self.chunks: list[bytes] = []
        self.failure: AdventError | None = None
        self._request, self._config = request, config
        self._sink: Sink | None = None
        self._size = 0
        self._old_protocol = False

    @property
    def ends_by_closing(self) -> bool:
        """Old servers end a body by hanging up, and often without TLS's own goodbye."""
        framed = any(name in self.headers for name in ("Content-Length", "Transfer-Encoding"))
        return self._old_protocol and self._size > 0 and not framed

    def on_header(self, line: bytes) -> int:
        if status := re.match(rb"HTTP/\S+ (\d{3})", line):
            self.status, self.headers = int(status[1]), Headers()
            self._old_protocol = line.startswith(b"HTTP/1")
            self._sink = self._request.meta.get("sink") if self.status // 100 == 2 else None
        elif b":" in line:
            name, _, value = line.partition(b":")
            self.headers.appendlist(name.strip(), value.strip())
        elif not line.strip() and self._request.method != "HEAD":
            declared = self.headers.get("Content-Length") or b""
            length = int(declared) if declared.isdigit() and len(declared) < 20 else 0
            if self.status // 100 == 2 and self._too_large(length):
                return CURL_WRITEFUNC_ERROR
            if self._sink:
                self._sink.begin(length)
        return len(line)

    def on_body(self, chunk: bytes) -> int:
        kept = self._size < _SAMPLE_BYTES
        self._size += len(chunk)
        if self._too_large(self._size):
            return CURL_WRITEFUNC_ERROR
        if self._sink:
            try:
                self._sink.write(chunk)
            except AdventError as error:
                self.failure = error
                return CURL_WRITEFUNC_ERROR
        # The start of a download is kept, so that a wall is not saved as the file.
        if kept or not self._sink:
            self.chunks.append(chunk)
        return len(chunk)

    def _too_large(self, size: int) -> bool:
        limit, setting = self._config.max_page_bytes, "ADVENT_MAX_PAGE_MB"
        if self._sink:
            limit, setting = self._config.max_download_bytes, "ADVENT_MAX_DOWNLOAD_MB"
        if size > limit:
            self.failure = AdventError(
                Code.TOO_LARGE,
                f"The response from {host_of(self._request.url)} is over the limit of "
                f"{limit / MEGABYTE:g} MB ({setting}), so reading stopped.",
                f"Raise {setting}"
                + ("." if self._sink else ", or use `download` to save the file."),
            )
        return size > limit


def _failure(error: CurlError, curl: Curl, request: Request) -> AdventError:
    code, host, proxy = error.code, host_of(request.url), request.meta.get("egress", "")
    found = re.search(r"curl: \(\d+\) (.*?)\.? See https", str(error), re.DOTALL)
    detail = found[1] if found else "unknown error"
    tunnel = curl.getinfo(CurlInfo.HTTP_CONNECTCODE)
    sent = bool(curl.getinfo(CurlInfo.REQUEST_SIZE) and curl.getinfo(CurlInfo.PRETRANSFER_TIME))
    if code in _CERTIFICATE:
        return AdventError(Code.TLS_ERROR, f"The certificate of {host} is not trusted: {detail}.")
    if (
        proxy
        and not tunnel
        and code in (CurlECode.COULDNT_RESOLVE_PROXY, CurlECode.COULDNT_CONNECT)
    ):
        return proxy_down(proxy, "could not be reached")
    if tunnel == 407 or (code == CurlECode.PROXY and re.search("(?i)user|auth", detail)):
        return proxy_down(proxy, "refused the credentials")
    if proxy and not tunnel and re.search("(?i)proxy connect|initial socks|socks.*version", detail):
        return proxy_down(proxy, f"did not answer as a proxy ({detail})")
    if code in _NOT_HTTP:
        message = f"{host} sent an invalid response: {detail}."
        return AdventError(Code.HTTP_ERROR, message, "The fault is the site's. Check the address.")
    if code == CurlECode.SSL_CONNECT_ERROR and re.search("(?i)version|alert|handshake_f", detail):
        return AdventError(
            Code.TLS_ERROR,
            f"No secure connection to {host} could be made: {detail}.",
            "If the site has no HTTPS, give its address with http://.",
        )
    if code == CurlECode.SSL_CONNECT_ERROR or not sent or tunnel not in (0, 200):
        way = " through the proxy" if proxy else ""
        return Unreachable(Code.NETWORK_UNREACHABLE, f"{host} could not be reached{way}: {detail}.")
    if code == CurlECode.OPERATION_TIMEDOUT:
        return AdventError(Code.TIMEOUT, f"{host} did not answer in time.")
    return Dropped(
        Code.NETWORK_UNREACHABLE, f"The connection to {host} broke: {detail}.", "Try again."
    )
