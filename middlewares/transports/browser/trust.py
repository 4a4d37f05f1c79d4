"""Makes SSL_CERT_FILE hold inside the browser, which has no option for extra authorities.

For a host that only those authorities vouch for, the gateway checks the certificate itself and
shows the browser a key made for this process. Every other host keeps the browser's own TLS.
"""

from __future__ import annotations

import asyncio
import base64
import hashlib
import socket
import ssl
import tempfile
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import certifi
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from advent_spiders.core.authorities import Authorities
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError, Code


class Trust:
    def __init__(self, process: Process) -> None:
        authorities = process.part(Authorities)
        self._active = bool(authorities.extra) and not process.config.ignore_ssl_errors
        self._needed: dict[tuple[str, int], bool] = {}
        self.launch_flags: list[str] = []
        if self._active:
            self._public = ssl.create_default_context(cafile=certifi.where())
            self._extended = ssl.create_default_context(cafile=authorities.bundle)
            # As lenient as curl, so that the rungs agree on a company's home-made authority.
            self._extended.verify_flags &= ~ssl.VERIFY_X509_STRICT
            self.toward_browser, pin = _own_identity()
            self.launch_flags = [f"--ignore-certificate-errors-spki-list={pin}"]

    async def is_needed(
        self, host: str, port: int, connect: Callable[[], Awaitable[socket.socket]]
    ) -> bool:
        if self._active and (host, port) not in self._needed:
            if len(self._needed) > 4096:
                self._needed.clear()
            needed = False
            try:
                _, writer = await asyncio.open_connection(
                    sock=await connect(), ssl=self._public, server_hostname=host
                )
                writer.transport.abort()
            except OSError as error:
                needed = isinstance(error, ssl.SSLCertVerificationError)
            self._needed[host, port] = needed
        return self._needed.get((host, port), False)

    async def open_upstream(
        self, upstream: socket.socket, verified_as: str
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """The bare connection, or with `verified_as`, TLS checked for that host."""
        if not verified_as:
            return await asyncio.open_connection(sock=upstream)
        try:
            return await asyncio.open_connection(
                sock=upstream, ssl=self._extended, server_hostname=verified_as
            )
        except ssl.SSLCertVerificationError as error:
            message = f"The certificate of {verified_as} is not trusted: {error.verify_message}."
            raise AdventError(Code.TLS_ERROR, message) from None


def _own_identity() -> tuple[ssl.SSLContext, str]:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Advent gateway")])
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now, now + timedelta(365)
    ).sign(key, hashes.SHA256())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        pem = Path(folder, "identity.pem")
        secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        pem.write_bytes(secret + certificate.public_bytes(Encoding.PEM))
        context.load_cert_chain(pem)
    public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return context, base64.b64encode(hashlib.sha256(public).digest()).decode()
