"""A pretend internet on loopback: a proxy that answers for any host, and an origin server."""

import json
import socket
import ssl
import tempfile
import threading
import time
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import trustme


@dataclass
class Visit:
    method: str
    url: str
    headers: object
    body: bytes
    proxied: bool
    at: float = field(default_factory=time.monotonic)

    def __post_init__(self):
        parts = urlsplit(self.url)
        self.host, self.path = parts.hostname, parts.path
        self.query = dict(parse_qsl(parts.query, keep_blank_values=True))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def cookies(self):
        pairs = (pair.partition("=") for pair in self.headers.get("Cookie", "").split("; "))
        return {name: value for name, _, value in pairs if name}


@dataclass
class Reply:
    """`body` is text, bytes, a dict or list (sent as JSON), or an iterator of chunks."""

    body: object = b""
    status: int = 200
    content_type: str | None = None
    headers: dict | list = field(default_factory=list)
    delay: float = 0.0
    unframed: bool = False
    """End the body by hanging up, with no length."""

    @classmethod
    def redirect(cls, location, status=302, cookie=None):
        return cls(status=status, headers={"Location": location, "Set-Cookie": cookie})


RESET = Reply(status=0)
"""Hang up without a word."""


class Web:
    """`route("host/path*", reply)` takes a Reply, a bare body, or a function of the Visit."""

    def __init__(self):
        self.seen, self.tunnels, self.routes = [], [], []
        self.without_tls = set()
        """Hosts that hang up on a handshake."""
        self.authority = trustme.CA()
        self.closing = threading.Event()
        self._contexts = {}
        self._folder = tempfile.TemporaryDirectory()
        self.ca_file = str(Path(self._folder.name, "ca.pem"))
        self.authority.cert_pem.write_to_path(self.ca_file)
        self._server = _Server(("127.0.0.1", 0), _Connection)
        self._server.web = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def route(self, pattern, reply):
        self.routes.append((pattern, reply))

    def visits(self, pattern):
        return [visit for visit in self.seen if fnmatchcase(visit.host + visit.path, pattern)]

    def env(self):
        """Settings that send every request here, with nothing allowed to go directly."""
        return {
            "PROXY_URL": self.url,
            "ADVENT_PROXY_STRICT": "1",
            "DIRECT_DOMAINS": "none",
            "SSL_CERT_FILE": self.ca_file,
        }

    def tls(self, host):
        if host not in self._contexts:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.authority.issue_cert(host).configure_cert(context)
            self._contexts[host] = context
        return self._contexts[host]

    def answer(self, visit):
        self.seen.append(visit)
        for pattern, reply in reversed(self.routes):
            if fnmatchcase(visit.host + visit.path, pattern):
                reply = reply(visit) if callable(reply) else reply
                return reply if isinstance(reply, Reply) else Reply(reply)
        return Reply(f"nothing is routed at {visit.url}", 404, "text/plain")

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._folder.cleanup()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    origin = None
    direct_tls = False

    def handle(self):
        try:
            if self._starts_tls():
                self.direct_tls = True
                self._wrap("127.0.0.1")
            super().handle()
        except OSError:
            pass  # the client hung up
        finally:
            if isinstance(self.request, ssl.SSLSocket):
                self.request.close()

    def _starts_tls(self):
        return self.request.recv(1, socket.MSG_PEEK) == b"\x16"

    def _wrap(self, host):
        self.request = self.server.web.tls(host).wrap_socket(self.request, server_side=True)
        self.setup()

    def do_CONNECT(self):
        host, port = self.path.rsplit(":", 1)
        self.server.web.tunnels.append(host)
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.close_connection = False
        secure = self._starts_tls()
        if secure and host in self.server.web.without_tls:
            raise ConnectionAbortedError
        if secure:
            self._wrap(host)
        authority = host if port == ("443" if secure else "80") else self.path
        self.origin = f"{'https' if secure else 'http'}://{authority}"

    def do_GET(self):
        direct = self.path.startswith("/") and not self.origin
        scheme = "https" if self.direct_tls else "http"
        base = f"{scheme}://{self.headers['Host']}" if direct else self.origin or ""
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        web = self.server.web
        reply = web.answer(Visit(self.command, base + self.path, self.headers, body, not direct))
        web.closing.wait(reply.delay)
        if reply is RESET:
            self.close_connection = True
        else:
            self._send(reply)

    do_HEAD = do_POST = do_PUT = do_OPTIONS = do_GET

    def _send(self, reply):
        body, kind = reply.body, "text/html; charset=utf-8"
        if isinstance(body, dict | list):
            body, kind = json.dumps(body, ensure_ascii=False), "application/json"
        if isinstance(body, str):
            body = body.encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.content_type or kind)
        for name, value in (
            reply.headers.items() if isinstance(reply.headers, dict) else reply.headers
        ):
            if value is not None:
                self.send_header(name, value)
        if isinstance(body, bytes):
            self.close_connection |= reply.unframed
            if not reply.unframed:
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)
            return
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass
