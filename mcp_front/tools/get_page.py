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
    from advent_spiders.core import output
    from advent_spiders.fetching.page import PageSpider

    urls = addresses(arguments)
    path = (
        output.output_path(arguments.output_file, host.config, call)
        if arguments.output_file
        else None
    )
    if path:
        output.refuse_existing(path, arguments.overwrite)
    is_one = len(urls) == 1 and not arguments.urls
    if path and not is_one:
        output.exporter_for(path)
    spider = await host.spider(PageSpider, call)
    if is_one:
        return (await spider.get_all(urls, arguments))[0]

    if path:
        call.budget = None
    batch = Batch(
        count=len(urls), results=await spider.get_all(urls, replace(arguments, output_file=""))
    )
    if not path or batch.failed:
        return batch
    whole = batch.masked(host.process.secrets.mask).as_dict()
    data: bytes | output.Writer = to_json(whole).encode(errors="replace")
    if output.format_of(path) != "json":
        data = output.exported(path, whole["results"], [] if arguments.since else arguments.columns)
    said = await asyncio.to_thread(output.write_file, path, data, arguments.overwrite, call)
    batch.path, batch.size, batch.warnings = str(path), path.stat().st_size, said
    batch.results = [each if each.failed else _briefly(each) for each in batch.results]
    return batch


def _briefly(page: PageResult) -> PageResult:
    names = ("url", "refid", "total_length", "total_records", "total_pages", "ended", "next_url")
    return PageResult(**{name: getattr(page, name) for name in names})


TOOL = Tool(
    "get_page",
    "Read pages",
    "Fetch a URL and read it as Markdown: a web page, PDF, Office file, image or a video's "
    "subtitles, past bot walls where possible. Gives whole threads of Reddit, Hacker News, X and "
    "forums, and knows GitHub, arXiv, wikis, Zhihu and WeChat. Can scrape records or a price. For "
    "a long page, highlights or find costs far fewer tokens than reading on. Pass a reply's refid "
    "as url to read more of the same text with no new request.",
    PageArguments,
    run,
)
