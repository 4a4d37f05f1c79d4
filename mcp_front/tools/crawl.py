"""The `crawl` tool."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from advent_spiders.arguments import taken_from
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Reply
from advent_spiders.crawling.request import CrawlArguments, CrawlRequest
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host
    from mcp_front.tasks import Work


async def run(host: Host, arguments: CrawlArguments, call: Call) -> Reply:
    from advent_spiders.crawling.crawl import Crawl
    from mcp_front.tasks import Tasks

    # An agent cannot give `resume`. Without a library, the earlier pages would be lost.
    resume = getattr(arguments, "resume", host.config.library or None)
    request = taken_from(arguments, CrawlRequest, resume=resume)

    async def crawl(job: Work) -> Reply:
        crawl = Crawl(request, job.call)
        job.so_far = crawl.so_far
        return await host.crawl(crawl)

    return await host.process.part(Tasks).run("crawl", call, crawl, named=True)


TOOL = Tool(
    "crawl",
    "Crawl a site",
    "Read many pages of one site, such as its documentation, by following links, sitemaps and "
    "llms.txt within robots.txt. Returns a refid for each page, not its text; then search them "
    'offline with web (engines: ["library"]). Or scrapes a shop or listing into a spreadsheet: '
    "give outputFile, and format: product or select with fields. A long crawl returns a taskId "
    "for the task tool.",
    CrawlArguments,
    run,
    read_only=False,
)

USER_TOOL = replace(TOOL, arguments=CrawlRequest)
"""With the options that only the user may choose. Never offered to an agent."""
