"""MCP and SearXNG's API over HTTP, behind a token and checks of `Host` and `Origin`."""

from __future__ import annotations

import hmac
import json
import secrets
import signal
import socket
import sys
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import NoReturn

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from advent_spiders.environment.config import Config
from advent_spiders.environment.secrets import Secrets
from advent_spiders.environment.userfiles import write_private
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.network.addresses import literal
from advent_spiders.urls import authority, host_of
from mcp_front import searxng_api
from mcp_front.api import Advent
from mcp_front.server import leave, make_server, warmer

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Gate:
    """Keeps out web pages (by `Origin`), DNS rebinding (by `Host`) and anyone without the token."""

    def __init__(self, app: ASGIApp, token: str, bound: str, more_hosts: tuple[str, ...]) -> None:
        self._app, self._token = app, token
        self._names = {*_LOOPBACK, bound, *more_hosts}
        self._open = bound not in _LOOPBACK
        self._secrets = Secrets([token])
        self._secrets.guard_logs()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] != "lifespan" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers: dict[bytes, bytes] = dict(scope["headers"])
        host = host_of("//" + headers.get(b"host", b"").decode("latin-1"))
        # Rebinding needs a name, so a server open to the network answers to any bare address.
        if host not in self._names and not (self._open and literal(host)):
            return JSONResponse({"error": "This Host is not listed in ADVENT_HTTP_HOSTS."}, 421)
        origin = headers.get(b"origin")
        if origin is not None and host_of(origin.decode("latin-1")) not in self._names:
            return JSONResponse({"error": "This Origin is not listed in ADVENT_HTTP_HOSTS."}, 403)
        if not (self._take_from_path(scope) or any(map(self._is_token, _credentials(headers)))):
            error = "Send the header Authorization: Bearer, with ADVENT_HTTP_TOKEN."
            hint = "A SearXNG client that sends no header takes http://HOST:PORT/TOKEN/search."
            return JSONResponse({"error": error, "hint": hint}, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_token(self, given: bytes) -> bool:
        return hmac.compare_digest(given, self._token.encode())

    def _take_from_path(self, scope: Scope) -> bool:
        """Whether the token stands before a path of SearXNG's. Nothing behind the gate sees it."""
        path, end = scope["path"], len(self._token) + 1
        found = self._is_token(path[1:end].encode()) and path[end : end + 1] in ("", "/")
        # Clients join their base address and the path with any number of slashes.
        path = "/" + (path[end:] if found else path).strip("/")
        scope["path"], scope["raw_path"] = path, path.encode()
        return found and path != "/mcp"


def _credentials(headers: dict[bytes, bytes]) -> Iterator[bytes]:
    yield headers.get(b"x-api-key", b"")
    scheme, _, value = headers.get(b"authorization", b"").partition(b" ")
    if scheme.lower() == b"bearer":
        yield value.strip()
    elif scheme.lower() == b"basic":
        with suppress(ValueError):
            yield b64decode(value).partition(b":")[2]


def serve_http(advent: Advent, address: str) -> NoReturn:
    name, _, port = address.rpartition(":")
    host = name.strip("[]") or "127.0.0.1"
    if not port.isdecimal() or int(port) > 65535:
        raise invalid(f"--http is {address!r}, but must be PORT or HOST:PORT.", "Try --http 8765.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, int(port)), family=family)
    except OSError as error:
        message = f"Cannot listen on {host}:{port}: {error.strerror}."
        raise AdventError(Code.REFUSED, message, "Choose another address.") from None

    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # Gate does it
    app = make_server(advent).streamable_http_app(transport_security=unchecked)
    app.routes.extend(searxng_api.routes(advent))
    gate = Gate(app, _token(advent.config), host, advent.config.env.ADVENT_HTTP_HOSTS)
    # A path may hold the token, and uvicorn logs a WebSocket's even with no access log.
    config = uvicorn.Config(
        gate, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    # Uvicorn raises the signal again once it has stopped; the clean-up below must still run.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    root = f"http://{authority(host, listener.getsockname()[1])}"
    print(f"Serving MCP at {root}/mcp, and SearXNG's API at {root}/search", file=sys.stderr)
    print("All its clients share one set of logins and one library.", file=sys.stderr)
    warmer(advent)()
    server.run([listener])
    leave(advent)


def _token(config: Config) -> str:
    if token := config.env.ADVENT_HTTP_TOKEN:
        return token
    path = config.home / "http-token.json"
    try:
        if token := json.loads(path.read_bytes())["token"]:
            print(f"The bearer token is in {path}", file=sys.stderr)
            return str(token)
    except (OSError, ValueError, KeyError, TypeError):
        pass
    token = secrets.token_urlsafe(32)
    try:
        write_private(path, json.dumps({"version": 1, "token": token}))
        said = f"A bearer token was made, and is in {path}"
    except OSError as error:
        said = f"A bearer token could not be saved in {path}: {error.strerror}."
        if not sys.stderr.isatty():
            raise AdventError(Code.REFUSED, said, "Set ADVENT_HTTP_TOKEN.") from None
    # Anything but a terminal is some service's log.
    print(f"Bearer token: {token}\n{said}" if sys.stderr.isatty() else said, file=sys.stderr)
    return token
