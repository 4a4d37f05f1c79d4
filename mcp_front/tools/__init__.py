"""One file a tool: arguments in, reply out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, invalid
from mcp_front.tool import Tool
from mcp_front.tools import (
    browser,
    crawl,
    download,
    engine_status,
    get_page,
    import_cookies,
    library,
    local,
    set_cookies,
    task,
    web,
)

# Clients cache the list, so its order stays the same.
TOOLS: dict[str, Tool[Any]] = {
    module.TOOL.name: module.TOOL
    for module in (
        web,
        get_page,
        crawl,
        task,
        download,
        browser,
        engine_status,
        set_cookies,
        import_cookies,
        local,
        library,
    )
}


REPLACED = {
    "advanced_fetch": "get_page, or browser for eval and elicit",
    "read_image": "get_page",
    "web_search": "web",
    "start_vertical_search": "web, with engines for platform and limit for max_results",
    "get_search_status": "task",
    "cancel_search": "task with action: cancel",
}


def unknown_tool(name: str, among: Iterable[str]) -> AdventError:
    """The error for a call to `name`, which may be a tool of a server that this one replaces."""
    if ours := REPLACED.get(name):
        return invalid(
            f"{name} was another server's tool; here, call {ours}.", "See docs/migrating.md."
        )
    return invalid(f"There is no tool {name[:40]!r} here; the tools are: {', '.join(among)}.")


def offered(config: Config) -> dict[str, Tool[Any]]:
    """The tools that an agent may call."""
    wanted = config.env.ADVENT_TOOLS
    if unknown := [name for name in wanted if name not in TOOLS]:
        raise invalid(
            f"ADVENT_TOOLS names {unknown[0]!r}, but the tools are: {', '.join(TOOLS)}.",
            "Correct the setting.",
        )
    return {n: tool for n, tool in TOOLS.items() if tool.set_up(config) and n in (wanted or TOOLS)}
