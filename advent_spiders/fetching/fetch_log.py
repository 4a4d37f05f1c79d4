"""The optional log of every page fetched: one JSON line each, with no bodies or cookie values."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from advent_spiders.calls.replies import Failure, PageResult, now, to_json
from advent_spiders.core.process import Process
from advent_spiders.environment.userfiles import make_private_folder
from advent_spiders.errors import AdventError
from advent_spiders.items import Page
from advent_spiders.urls import host_of

logger = logging.getLogger(__name__)

VERSION = 1


class FetchLog:
    def __init__(self, process: Process) -> None:
        env = process.config.env
        self._on = env.ADVENT_FETCH_LOG
        self._path = env.ADVENT_FETCH_LOG_PATH or process.config.home / "fetch-log.jsonl"
        self._max_bytes = env.ADVENT_FETCH_LOG_MB * 1024 * 1024
        self._concealed = process.secrets.concealed
        self._thread = ThreadPoolExecutor(1, "advent-log")

    def failed(self, url: str, error: AdventError, seconds: float) -> None:
        tried = error.details.get("tried", [])
        facts = {"status": error.status, "code": error.code, "error": error.message, "tried": tried}
        self._record(url, seconds, {"ok": False} | facts)

    def read(self, page: Page) -> None:
        request, reply, names = page.request, page.reply, page.snapshot.cookie_names
        if isinstance(reply, Failure):
            self.failed(request.url, reply.error, page.seconds)
        elif isinstance(reply, PageResult):
            windows = [*(reply.matches or ()), *(reply.snippets or ())]
            facts = {
                "ok": True,
                "site": reply.site,
                "mode": "highlights" if reply.highlights else "find" if reply.find else "content",
                "status": reply.status_code,
                "totalChars": reply.total_length,
                "returnedChars": len(reply.content or "") + sum(len(w.context) for w in windows),
                "truncated": reply.truncated,
                "via": reply.via,
                "cached": reply.cached,
                "cookies": len(names),
                "cookieNames": names,
            }
            self._record(request.url, page.seconds, facts)

    def _record(self, url: str, seconds: float, facts: Mapping[str, Any]) -> None:
        if self._on:
            line = {"v": VERSION, "ts": now(), "url": url, "host": host_of(url)}
            line |= {"ms": round(1000 * seconds), **facts}
            self._thread.submit(self._append, to_json(self._concealed(line)) + "\n")

    def _append(self, line: str) -> None:
        try:
            make_private_folder(self._path.parent)
            if self._path.exists() and self._path.stat().st_size > self._max_bytes:
                self._path.replace(self._path.with_name(f"{self._path.name}.1"))
            descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(descriptor, "ab") as file:
                file.write(line.encode(errors="replace"))
        except OSError as error:
            logger.warning("The fetch log %s cannot be written: %s", self._path, error.strerror)

    async def close(self) -> None:
        self._thread.shutdown()
