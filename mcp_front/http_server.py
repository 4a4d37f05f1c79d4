"""MCP over streamable HTTP, behind a token and checks of `Host` and `Origin`."""

from __future__ import annotations

import hmac
import json
import secrets
import signal
import socket
import sys
from typing import NoReturn

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from advent_spiders.environment.config import Config
from advent_spiders.environment.userfiles import write_private
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.network.addresses import literal
from advent_spiders.urls import authority, host_of
from mcp_front.api import Advent
from mcp_front.server import leave, make_server, warmer

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Gate:
    """Keeps out web pages (by `Origin`), DNS rebinding (by `Host`) and anyone without the token."""

    def __init__(self, app: ASGIApp, token: str, bound: str, more_hosts: tuple[str, ...]) -> None:
        self._app, self._token = app, token.encode()
        self._names = {*_LOOPBACK, bound, *more_hosts}
        self._open = bound not in _LOOPBACK

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(dict(scope["headers"])) if scope["type"] != "lifespan" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: dict[bytes, bytes]) -> JSONResponse | None:
        host = host_of("//" + headers.get(b"host", b"").decode("latin-1"))
        # Rebinding needs a name, so a server open to the network answers to any bare address.
        if host not in self._names and not (self._open and literal(host)):
            return JSONResponse({"error": "This Host is not listed in ADVENT_HTTP_HOSTS."}, 421)
        origin = headers.get(b"origin")
        if origin is not None and host_of(origin.decode("latin-1")) not in self._names:
            return JSONResponse({"error": "This Origin is not listed in ADVENT_HTTP_HOSTS."}, 403)
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer" or not hmac.compare_digest(token.strip(), self._token):
            error = {"error": "Send the header Authorization: Bearer, with ADVENT_HTTP_TOKEN."}
            return JSONResponse(error, 401, {"WWW-Authenticate": "Bearer"})
        return None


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
    gate = Gate(app, _token(advent.config), host, advent.config.env.ADVENT_HTTP_HOSTS)
    config = uvicorn.Config(gate, log_config=None, access_log=False, timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    # Uvicorn raises the signal again once it has stopped; the clean-up below must still run.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    print(
        f"Serving MCP at http://{authority(host, listener.getsockname()[1])}/mcp", file=sys.stderr
    )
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
    token, kept = secrets.token_urlsafe(32), f"It is kept in {path}"
    try:
        write_private(path, json.dumps({"version": 1, "token": token}))
    except OSError:
        kept = "It could not be saved; set ADVENT_HTTP_TOKEN to keep one."
    print(f"Bearer token: {token}\n{kept}", file=sys.stderr)
    return token
