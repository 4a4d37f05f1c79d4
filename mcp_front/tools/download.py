"""The `download` tool."""

from __future__ import annotations

from typing import TYPE_CHECKING

from advent_spiders.calls.call import Call
from advent_spiders.calls.download_request import DownloadArguments
from advent_spiders.calls.replies import Reply
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host
    from mcp_front.tasks import Work


async def run(host: Host, arguments: DownloadArguments, call: Call) -> Reply:
    from advent_spiders.fetching.download import DownloadSpider
    from mcp_front.tasks import Tasks

    async def download(job: Work) -> Reply:
        return await (await host.spider(DownloadSpider, job.call)).save(arguments)

    return await host.process.part(Tasks).run("download", call, download)


TOOL = Tool(
    "download",
    "Save a file",
    "Save a URL to a file on this machine, as it is. A slow download returns a taskId.",
    DownloadArguments,
    run,
    read_only=False,
    destructive=True,
)
