"""Answers a request for a local file. No handler takes `file:`, so no redirect reaches one."""

from __future__ import annotations

import asyncio
import os
import stat
from pathlib import Path

from scrapy import Request
from scrapy.http import Response

from advent_spiders.core.component import Component
from advent_spiders.errors import AdventError, Code, invalid

# A pipe must not block, and a link put in the checked file's place must not be followed.
_FLAGS = sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_NOFOLLOW"))


def _read(path: Path, limit: int) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise invalid(f"{path} is a folder or a device, not a file.", "Name a file in it.")
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _FLAGS)) as file:
            is_small = os.fstat(file.fileno()).st_size <= limit
            body = file.read(limit + 1) if is_small else b""
    except (FileNotFoundError, NotADirectoryError):
        raise AdventError(Code.NOT_FOUND, f"There is no file {path}.", "Check the path.") from None
    except OSError as error:
        message = f"{path} cannot be read: {error.strerror}."
        raise invalid(message, "Check the path and the file's permissions.") from None
    if not is_small or len(body) > limit:
        raise AdventError(
            Code.TOO_LARGE, f"{path} is over {limit:,} bytes.", "Raise ADVENT_MAX_PAGE_MB."
        )
    return body


class Files(Component):
    async def process_request(self, request: Request) -> Response | None:
        if not (path := request.meta.get("file")):
            return None
        body = await asyncio.to_thread(_read, path, self.config.max_page_bytes)
        is_page = path.suffix.lower() in (".html", ".htm", ".xhtml")
        return Response(request.url, body=body, headers={"Content-Type": "text/html" * is_page})
