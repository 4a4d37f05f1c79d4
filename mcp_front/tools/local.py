"""The `local` tool."""

from __future__ import annotations

from typing import TYPE_CHECKING

from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Reply
from advent_spiders.environment.config import Config
from advent_spiders.local.request import LocalRequest
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host


async def run(host: Host, arguments: LocalRequest, call: Call) -> Reply:
    from advent_spiders.local.finder import find

    return await find(arguments, host.process, call)


def _details(config: Config) -> dict[str, str]:
    everything = config.env.EVERYTHING_ES_PATH
    return {"query": "All of Everything's syntax works."} if everything else {}


TOOL = Tool(
    "local",
    "Search local files",
    "Find files and folders on the user's computer by name or by the text in them. Gives paths, "
    "sizes and dates, not contents; get_page reads a path.",
    LocalRequest,
    run,
    open_world=False,
    set_up=lambda config: bool(config.env.EVERYTHING_ES_PATH or config.env.ADVENT_LOCAL_ROOTS),
    details=_details,
)
