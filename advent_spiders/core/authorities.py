"""The certificate authorities that every rung trusts."""

from __future__ import annotations

import hashlib
import shutil
import ssl
import tempfile
from pathlib import Path

import certifi

from advent_spiders.core.process import Process
from advent_spiders.environment.userfiles import read_text, write_private
from advent_spiders.errors import AdventError, Code


class Authorities:
    """Mozilla's authorities and those in SSL_CERT_FILE, which would otherwise replace them."""

    def __init__(self, process: Process) -> None:
        self.extra = ""
        """The user's authorities, as PEM."""
        self.bundle = certifi.where()
        self._scratch = ""
        if path := process.config.env.SSL_CERT_FILE:
            self.extra = _read_pem(path)
            self.bundle = self._merge(process.config.home)

    def _merge(self, home: Path) -> str:
        merged = f"{self.extra}\n{certifi.contents()}"
        path = home / f"authorities-{hashlib.sha256(merged.encode()).hexdigest()[:12]}.pem"
        try:
            if not path.exists():
                write_private(path, merged)
        except OSError:
            self._scratch = tempfile.mkdtemp(prefix="advent-")
            write_private(path := Path(self._scratch, path.name), merged)
        return str(path)

    async def close(self) -> None:
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)


def _read_pem(path: Path) -> str:
    text = read_text(path, "SSL_CERT_FILE")
    if "BEGIN CERTIFICATE" in text:
        return text
    if (binary := path.read_bytes()).startswith(b"\x30\x82"):  # Windows exports DER by default
        return ssl.DER_cert_to_PEM_cert(binary)
    raise AdventError(
        Code.TLS_ERROR,
        f"SSL_CERT_FILE {path} holds no certificate.",
        "Point it at the authority's certificate, in PEM or DER form.",
    )
