"""Keeps the responses of failed probes, without credentials, for a bug report."""

from __future__ import annotations

import asyncio
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.replies import now, to_json
from advent_spiders.core.process import Process
from advent_spiders.environment.secrets import Secrets
from advent_spiders.environment.userfiles import make_private_folder
from advent_spiders.errors import invalid
from advent_spiders.network.statuses import header
from advent_spiders.stores.cookies.parsing import header_pairs
from mcp_front.doctor.replies import Probe

Exchange = tuple[Request, Response]

INDEX = "index.jsonl"
_CREDENTIAL = re.compile("cookie|auth|token|key|session|csrf|secret", re.IGNORECASE)


class Evidence:
    """A file for each body, and a line about it in the index. Earlier runs' files stay."""

    def __init__(self, folder: Path, process: Process) -> None:
        self._folder, self._process = folder, process
        self._stamp = time.strftime("%Y%m%d-%H%M%S")
        self._writing = threading.Lock()
        # Before any request, so that no quota is spent on responses that cannot be kept.
        self._write(INDEX, b"")

    async def keep(self, name: str, probe: Probe, exchanges: list[Exchange]) -> list[str]:
        """The paths written."""
        known = self._process.config.secrets()
        for entry in self._process.cookies.entries().values():
            known |= {cookie.value for cookie in entry.scoped}
        return await asyncio.to_thread(self._keep, name, probe, list(exchanges), known)

    def _keep(
        self, name: str, probe: Probe, exchanges: list[Exchange], known: set[str]
    ) -> list[str]:
        values = known | {value for exchange in exchanges for value in _credentials(*exchange)}
        mask = Secrets(values).mask
        stem, paths = re.sub(r"[^\w-]", "_", name), []
        for number, (request, response) in enumerate(exchanges, 1):
            kind = re.search("json|html|xml|pdf", header(response, "Content-Type").lower())
            file = f"{stem}-{self._stamp}-{number}.{kind[0] if kind else 'txt'}"
            # Whatever the encoding, every byte but the secrets' stays as it came.
            body = mask(response.body.decode(errors="surrogateescape"))
            self._write(file, body.encode(errors="surrogateescape"))
            facts = {
                "file": file,
                "name": name,
                "verdict": probe.verdict,
                "detail": mask(probe.detail),
                "retrieved": now(),
                "method": request.method,
                "url": mask(request.url),
                "status": response.status,
                "headers": {k: mask(v) for k, v in _headers(response) if not _CREDENTIAL.search(k)},
            }
            self._write(INDEX, to_json(facts).encode(errors="replace") + b"\n")
            paths.append(str(self._folder / file))
        return paths

    def _write(self, name: str, data: bytes) -> None:
        try:
            make_private_folder(self._folder)
            with self._writing, (self._folder / name).open("ab" if name == INDEX else "wb") as file:
                file.write(data)
        except OSError as error:
            raise invalid(
                f"Nothing can be saved in {self._folder}: {error.strerror}.",
                "Give --save a folder that you can write to.",
            ) from None


def _headers(message: Request | Response) -> Iterator[tuple[str, str]]:
    for name, values in message.headers.items():
        for value in values:
            yield name.decode(errors="replace"), value.decode(errors="replace")


def _credentials(request: Request, response: Response) -> Iterator[str]:
    """Those that a site handed out along the way, which a page may repeat."""
    for name, value in (*_headers(request), *_headers(response)):
        if name.lower() == "cookie":
            yield from header_pairs(value).values()
        elif name.lower() == "set-cookie":
            yield value.partition(";")[0].partition("=")[2].strip()
        elif _CREDENTIAL.search(name) and not name.lower().startswith("www-"):
            yield value.rpartition(" ")[2]
