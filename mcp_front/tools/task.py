"""The `task` tool."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from advent_spiders.arguments import arg
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Reply
from advent_spiders.errors import invalid
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host


@dataclass(frozen=True)
class TaskArguments:
    task_id: str = arg("", "From the call that started it.", most=100)
    action: str = arg("", "Default status.", choices=("status", "cancel", "list"))
    wait_seconds: float = arg(0, "Wait up to this long for it to end.", least=0, most=40)
    offset: int = arg(0, "Skip this many results.", least=0)


async def run(host: Host, arguments: TaskArguments, call: Call) -> Reply:
    from mcp_front.tasks import Tasks

    tasks, task_id = host.process.part(Tasks), arguments.task_id
    action = arguments.action or ("status" if task_id else "list")
    if action == "list":
        return await tasks.list()
    if not task_id:
        raise invalid(f"taskId is required for {action}.", "action: list shows the tasks.")
    if action == "cancel":
        await tasks.cancel(task_id)
    return await tasks.status(task_id, call, arguments.wait_seconds, arguments.offset)


TOOL = Tool(
    "task",
    "Follow long work",
    "Follow work that returned a taskId: wait for it, page through its results, cancel it, or list "
    "tasks.",
    TaskArguments,
    run,
    read_only=False,
    open_world=False,
)
