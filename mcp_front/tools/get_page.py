"""The `get_page` tool."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from advent_spiders.calls.call import Call
from advent_spiders.calls.page_request import PageArguments, addresses
from advent_spiders.calls.replies import Batch, PageResult, Reply, to_json
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host


async def run(host: Host, arguments: PageArguments, call: Call) -> Reply:
    from advent_spiders.core.output import output_path, refuse_existing, write_file
    from advent_spiders.fetching.page import PageSpider

    urls = addresses(arguments)
    path = output_path(arguments.output_file, host.config, call) if arguments.output_file else None
    if path:
        refuse_existing(path, arguments.overwrite)
    spider = await host.spider(PageSpider, call)
    if len(urls) == 1 and not arguments.urls:
        return (await spider.get_all(urls, arguments))[0]

    if path:
        call.budget = None
    batch = Batch(
        count=len(urls), results=await spider.get_all(urls, replace(arguments, output_file=""))
    )
    if not path or batch.failed:
        return batch
    # Several pages make one file, so it holds the whole reply.
    data = to_json(batch.as_dict()).encode(errors="replace")
    batch.warnings += await asyncio.to_thread(write_file, path, data, arguments.overwrite, call)
    batch.path, batch.size = str(path), len(data)
    batch.results = [
        r if r.failed else PageResult(url=r.url, refid=r.refid, total_length=r.total_length)
        for r in batch.results
    ]
    return batch


TOOL = Tool(
    "get_page",
    "Read pages",
    "Read a page, PDF, document or image as Markdown, getting past bot walls where possible. "
    "Knows GitHub, arXiv, Stack Exchange, wikis, forums, Zhihu, WeChat, CSDN, and YouTube and "
    "Bilibili subtitles. For a long page, highlights or find costs far fewer tokens than reading "
    "on. Pass a reply's refid as url to read more of the same text with no new request.",
    PageArguments,
    run,
)
