"""Memories from Engram, a child MCP server that is asked alongside each search."""

from __future__ import annotations

import asyncio
import json
import logging
import math
import os
import re
import shutil
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future, wait
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from advent_spiders.core.process import Process
from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.items import Search

if TYPE_CHECKING:
    from mcp.client.session import ClientSession

MEMORIES = 2
LEAST_SECONDS = 0.25
"""Less than a search of the web takes, but lets Engram answer beside an offline one."""
STUCK_SECONDS = 12.0
"""A child that leaves a request unanswered for this long is replaced."""
_LEAVING_SECONDS = 7
_KEPT_ANSWERS, _TITLE_CHARS = 256, 200
# Releases that know none of these options ignore them.
_OPTIONS = {"match_mode": "any", "all_projects": True, "response_format": "compact"}
_LISTED = re.compile(r"^\[\d+\] #(\d+) \([^)\n]*\) — (.*)", re.MULTILINE)
_CHECK = "Check ENGRAM_MCP_COMMAND and ENGRAM_MCP_ARGS_JSON, then restart the server."


Message = dict[str, Any]


class _Child:
    """The SDK's client on a loop of its own: on Windows, the reactor's cannot start a process."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.started = math.inf
        """When the SDK had loaded, which in a short command takes longer than Engram does."""
        self.waiting: list[float] = []
        """When each request that has no answer was made."""
        self._output: Any = None
        self._loop = asyncio.new_event_loop()
        self._session: asyncio.Future[ClientSession] = self._loop.create_future()
        self._life = self._loop.create_task(self._live(command, environment))
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def ended(self) -> bool:
        closed = self._output and not self._output.statistics().open_send_streams
        return bool(closed or self._life.done())

    def search(self, arguments: Message) -> Future[Message]:
        return asyncio.run_coroutine_threadsafe(self._search(arguments), self._loop)

    def close(self) -> None:
        """Blocks until the child has left, or has been killed."""

        async def end() -> None:
            self._life.cancel()
            others = [each for each in asyncio.all_tasks() if each is not asyncio.current_task()]
            await asyncio.wait([self._life, *others], timeout=_LEAVING_SECONDS)
            self._loop.stop()

        asyncio.run_coroutine_threadsafe(end(), self._loop)
        self._thread.join()
        self._loop.close()

    async def _live(self, command: list[str], environment: dict[str, str]) -> None:
        try:
            from mcp.client.session import ClientSession
            from mcp.client.stdio import StdioServerParameters, stdio_client

            self.started = time.monotonic()
            # A launcher may print lines of its own, and each would be logged as an error.
            logging.getLogger("mcp.client.stdio").disabled = True
            server = StdioServerParameters(command=command[0], args=command[1:], env=environment)
            with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
                async with stdio_client(server, nowhere) as pipes, ClientSession(*pipes) as session:
                    self._output = pipes[0]
                    await session.initialize()
                    self._session.set_result(session)
                    await asyncio.Event().wait()
        except (Exception, asyncio.CancelledError) as error:
            self.started = 0
            if not self._session.done():
                self._session.set_exception(
                    error if isinstance(error, Exception) else EOFError("stopped")
                )
                self._session.exception()  # there may be no search to take it

    async def _search(self, arguments: Message) -> Message:
        self.waiting.append(sent := time.monotonic())
        try:
            result = await (await asyncio.shield(self._session)).call_tool("mem_search", arguments)
        finally:
            self.waiting.remove(sent)
        return result.model_dump(by_alias=True, exclude_none=True)


class Engram:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._child: _Child | None = None
        self._command: list[str] = []
        self._asked: dict[str, Future[Message]] = {}

    @property
    def enabled(self) -> bool:
        return self._process.config.env.ADVENT_ENGRAM_ENABLED

    def warm_up(self) -> None:
        """Start the child, if it is wanted. The first search reports any failure."""
        with suppress(AdventError):
            if self.enabled:
                self._running()

    @asynccontextmanager
    async def alongside(self, search: Search) -> AsyncIterator[None]:
        """Ask while the body runs, and take what has come by its end."""
        text, asked, started = search.query.text, None, time.monotonic()
        earlier = self._asked.get(text) if search.query.use_cache else None
        try:
            if search.query.include_engram and self.enabled:
                asked = self._ask(text)
        except AdventError as error:
            search.memories_error = f"{error.message} {error.hint}"
        yield
        if not asked:
            return
        # Cached results are ready before any child could answer, so its last answer stands in.
        if not asked.done() and earlier and earlier.done() and not earlier.exception():
            self._asked[text] = asked = earlier
        while not asked.done() and (child := self._child):
            if time.monotonic() - max(started, child.started) >= LEAST_SECONDS:
                break
            await asyncio.sleep(0.005)
        try:
            search.memories = self._memories(asked)
        except AdventError as error:
            search.memories_error = f"{error.message} {error.hint}"

    async def recall(self, text: str) -> list[str]:
        """The memories for `text`, waited for: the doctor's check."""
        asked = self._ask(text)
        await asyncio.to_thread(wait, [asked], STUCK_SECONDS)
        return self._memories(asked)

    async def close(self) -> None:
        if self._child:
            await asyncio.to_thread(self._child.close)

    def _ask(self, text: str) -> Future[Message]:
        arguments = {"query": text, "limit": MEMORIES, **_OPTIONS}
        asked = self._asked[text] = self._running().search(arguments)
        if len(self._asked) > _KEPT_ANSWERS:
            del self._asked[next(iter(self._asked))]
        return asked

    def _running(self) -> _Child:
        config = self._process.config
        stuck = time.monotonic() - STUCK_SECONDS
        if (child := self._child) and (child.ended or min(child.waiting, default=math.inf) < stuck):
            threading.Thread(target=child.close, daemon=True).start()
            self._child = None
        self._command = self._command or engram_command(config)
        self._child = self._child or _Child(self._command, config.child_environment())
        return self._child

    def _memories(self, asked: Future[Message]) -> list[str]:
        mask = self._process.secrets.mask
        if not asked.done():
            raise AdventError(
                Code.TIMEOUT,
                "Engram had not answered when the results were ready.",
                "They do not wait for it; search again for its memories.",
            )
        if error := asked.exception():
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            said = mask(str(getattr(error, "strerror", None) or error))[:200].rstrip(".")
            raise AdventError(Code.SERVER_ERROR, f"Engram did not answer: {said}.", _CHECK)
        found = _titles(asked.result())[:MEMORIES]
        return [
            mask(f"#{number} {' '.join(title.split())}")[:_TITLE_CHARS] for number, title in found
        ]


def engram_command(config: Config) -> list[str]:
    try:
        words = json.loads(config.env.ENGRAM_MCP_ARGS_JSON)
    except (ValueError, RecursionError):
        words = None
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise invalid(
            "ENGRAM_MCP_ARGS_JSON is not a JSON list of strings.",
            'Write it like ["mcp","--tools=agent"], with each backslash doubled.',
        )
    named = os.path.expanduser(config.env.ENGRAM_MCP_COMMAND.strip('"'))  # noqa: PTH111
    if not (program := shutil.which(named, path=config.env.values.get("PATH"))):
        raise AdventError(
            Code.UNSUPPORTED,
            f"Engram's program {named!r} was not found.",
            "Install Engram, or set ENGRAM_MCP_COMMAND to its whole path.",
        )
    return [program, *words]


def _titles(result: Message) -> list[tuple[Any, str]]:
    """Early releases list memories as text; later ones send JSON, with that text or with rows."""
    with suppress(LookupError, TypeError, AttributeError, RecursionError):
        text = "\n".join(block.get("text", "") for block in result.get("content", []))
        if result.get("isError"):
            said = " ".join(text.split())[:200].rstrip(".")
            raise AdventError(Code.SERVER_ERROR, f"Engram failed: {said}.", "Try other words.")
        data = result.get("structuredContent") or {}
        if "results" not in data:
            with suppress(ValueError):
                data = json.loads(text)
        if "results" in data:
            return [(row["id"], str(row.get("title", ""))) for row in data["results"] or []]
        text = data.get("result", text)
        if (listed := _LISTED.findall(text)) or "No memories found" in text:
            return listed
    raise AdventError(Code.LAYOUT_CHANGED, "Engram answered in an unknown form.", _CHECK)
