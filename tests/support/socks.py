"""A proxy on loopback, for SOCKS5 and CONNECT, that sends every connection to one test server."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class _Connection(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        if self.request.recv(1, socket.MSG_PEEK) == b"C":
            head = list(iter(self.rfile.readline, b"\r\n"))
            self.server.asked.append(head[0].split()[1].decode().rpartition(":")[0])
            self._join(b"HTTP/1.1 200 OK\r\n\r\n")
            return
        take, server = self.rfile.read, self.server
        take(take(2)[1])
        self.wfile.write(b"\x05\x02" if server.login else b"\x05\x00")
        if server.login:
            login = (take(take(2)[1]).decode(), take(take(1)[0]).decode())
            self.wfile.write(b"\x01" + bytes([login != server.login]))
            if login != server.login:
                return
        named = take(4)[3] == 3
        server.asked.append(take(take(1)[0]).decode() if named else socket.inet_ntoa(take(4)))
        take(2)
        self._join(b"\x05\x00\x00\x01" + bytes(6))

    def _join(self, granted):
        with socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            self.wfile.write(granted + (upstream.recv(999) if self.server.greets else b""))
            threading.Thread(target=_copy, args=(upstream, self.request), daemon=True).start()
            _copy(self.request, upstream)


def _copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def socks_proxy(target_port, login=None, greets=False):
    """With `greets`, the server speaks first, and that comes in one packet with the grant."""
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Connection)
    server.daemon_threads, server.block_on_close = True, False
    server.target, server.login, server.asked = target_port, login, []
    server.greets = greets
    server.port = server.server_address[1]
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
