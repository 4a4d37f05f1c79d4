"""Advent for Python programs. The MCP server and the command line are thin callers of it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from advent_spiders.calls.call import Call
from advent_spiders.calls.download_request import DownloadArguments, DownloadResult
from advent_spiders.calls.page_request import PageArguments
from advent_spiders.calls.replies import Batch, PageResult, Picture, Reply, SearchResult, to_json
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.crawling.request import CrawlRequest, CrawlResult
from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code
from advent_spiders.local.request import LocalRequest, LocalResult
from mcp_front.methods import batch_methods, methods
from mcp_front.runtime import Runtime
from mcp_front.text import HEADER_BYTES, as_text
from mcp_front.tool import Tool
from mcp_front.tools import TOOLS, offered, unknown_tool
from mcp_front.tools.crawl import USER_TOOL as USER_CRAWL
from mcp_front.tools.engine_status import StatusArguments
from mcp_front.tools.library import LibraryArguments, LibraryResult
from mcp_front.tools.set_cookies import CookiesArguments, CookiesResult

if TYPE_CHECKING:
    from mcp_front.doctor.replies import StatusResult
    from mcp_front.host import Host
else:
    StatusResult = Reply  # the tool list need not wait for the doctor's classes

T = TypeVar("T")


@dataclass(frozen=True)
class ToolReply:
    """A tool's reply as an agent gets it."""

    data: dict[str, Any]
    failed: bool
    pictures: list[Picture] = field(default_factory=list)
    format: str = "json"

    @property
    def text(self) -> str:
        written = as_text(self.data) if self.format == "text" else to_json(self.data)
        # A page can hold half of a surrogate pair, which no pipe can carry.
        return written.encode(errors="replace").decode()


class Advent:
    """Search and read the web. Thread-safe; each method has an `async` twin that starts with `a`.

    Options are the tools' arguments, in snake case or as the tools spell them. Unlike an agent, a
    program gets whole pages, may write anywhere, waits for long work, and gets failures as
    `AdventError`. `env` replaces the process's environment as the source of settings.
    A `Batch` holds a result or a `Failure` for each item, in order.
    """

    def __init__(self, env: Mapping[str, str] | None = None, *, _lenient: bool = False) -> None:
        _refuse_namesakes()
        self.config = Config.load(env, lenient=_lenient)
        self.tools = offered(self.config)
        self.reply_format = self.config.env.ADVENT_REPLY_FORMAT
        self._runtime = Runtime(self.config)

    search, asearch = methods(TOOLS["web"], SearchArguments, SearchResult)
    search_many, asearch_many = batch_methods(TOOLS["web"], SearchArguments, Batch)
    get_page, aget_page = methods(TOOLS["get_page"], PageArguments, PageResult)
    get_pages, aget_pages = batch_methods(TOOLS["get_page"], PageArguments, Batch)
    crawl, acrawl = methods(USER_CRAWL, CrawlRequest, CrawlResult)
    download, adownload = methods(TOOLS["download"], DownloadArguments, DownloadResult)
    set_cookies, aset_cookies = methods(TOOLS["set_cookies"], CookiesArguments, CookiesResult)
    library, alibrary = methods(TOOLS["library"], LibraryArguments, LibraryResult)
    local, alocal = methods(TOOLS["local"], LocalRequest, LocalResult)
    engine_status, aengine_status = methods(TOOLS["engine_status"], StatusArguments, StatusResult)

    def run(
        self, tool: str | Tool[Any], arguments: Mapping[str, Any], call: Call | None = None
    ) -> Reply:
        """Any tool's typed result."""
        return self.do(self._work(tool, arguments, call))

    async def arun(
        self, tool: str | Tool[Any], arguments: Mapping[str, Any], call: Call | None = None
    ) -> Reply:
        return await self.ado(self._work(tool, arguments, call))

    def call(self, tool: str, arguments: Mapping[str, Any], call: Call | None = None) -> ToolReply:
        """A tool exactly as an agent gets it: budgeted, confined, and failing as a reply."""
        return self.do(self._as_agent(tool, arguments, call))

    async def acall(
        self, tool: str, arguments: Mapping[str, Any], call: Call | None = None
    ) -> ToolReply:
        return await self.ado(self._as_agent(tool, arguments, call))

    def agent_call(self) -> Call:
        spare = HEADER_BYTES if self.reply_format == "text" else 0
        return Call(budget=self.config.reply_bytes - spare, waits=False)

    def do(self, work: Callable[[Host], Coroutine[Any, Any, T]]) -> T:
        """Run a coroutine on the reactor and wait for it. Ctrl-C cancels it."""
        future = self.submit(work)
        try:
            while not future.done():
                # In steps, because Windows delivers Ctrl-C only between waits.
                wait([future], timeout=0.25)
            return future.result()
        finally:
            future.cancel()

    async def ado(self, work: Callable[[Host], Coroutine[Any, Any, T]]) -> T:
        return await asyncio.wrap_future(self.submit(work))

    def submit(self, work: Callable[[Host], Coroutine[Any, Any, T]]) -> Future[T]:
        return self._runtime.submit(work)

    def close(self) -> None:
        """Stop the workers and the browser. A later call starts afresh."""
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def _work(
        self, tool: str | Tool[Any], arguments: Mapping[str, Any], call: Call | None
    ) -> Callable[[Host], Coroutine[Any, Any, Reply]]:
        if isinstance(tool, str) and tool not in TOOLS:
            raise unknown_tool(tool, TOOLS)
        chosen = TOOLS[tool] if isinstance(tool, str) else tool
        return lambda host: host.run(chosen, arguments, call or Call(any_path=True))

    def _as_agent(
        self, tool: str, arguments: Mapping[str, Any], call: Call | None
    ) -> Callable[[Host], Coroutine[Any, Any, ToolReply]]:
        call = call or self.agent_call()

        async def work(host: Host) -> ToolReply:
            try:
                if tool not in self.tools:
                    raise unknown_tool(tool, self.tools)
                reply = await host.run(TOOLS[tool], arguments, call)
            except AdventError as error:
                return ToolReply(error.reply(), failed=True, format=self.reply_format)
            return ToolReply(reply.as_dict(), reply.failed, reply.pictures, self.reply_format)

        return work


def _refuse_namesakes() -> None:
    """A Scrapy user's own `middlewares.py` beside their script would be imported for ours."""
    for name in ("middlewares", "pipelines"):
        origin = (spec := find_spec(name)) and spec.origin
        if origin and Path(origin).resolve().parents[1] != Path(__file__).resolve().parents[1]:
            raise AdventError(
                Code.UNSUPPORTED,
                f"{origin} hides Advent's own `{name}` package from Python.",
                "Rename it, move it into a package, or run the script from another folder.",
            )
