"""The `engine_status` tool."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from advent_spiders.arguments import arg
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Reply
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host


@dataclass(frozen=True, kw_only=True)
class StatusArguments:
    live: bool = arg(False, "Send each free engine one test query.")
    paid: bool = arg(False, "With live, also test those that spend quota.")


async def run(host: Host, arguments: StatusArguments, call: Call) -> Reply:
    from mcp_front.doctor.status import status

    if arguments.paid and not arguments.live:
        call.warn("paid does nothing without `live`.")
    return await status(host, call, live=arguments.live, paid=arguments.paid)


TOOL = Tool(
    "engine_status",
    "Check the search engines",
    "Which engines are ready, resting after a failure (and why) or not set up, and the proxy and "
    "browser in use. Call it when searches keep failing.",
    StatusArguments,
    run,
)
