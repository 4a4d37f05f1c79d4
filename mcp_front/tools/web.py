"""The `web` tool."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from advent_spiders.arguments import one_or_many
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Batch, Reply, json_size
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.engine_names import offered_engines
from advent_spiders.errors import AdventError
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host
    from mcp_front.tasks import Work


async def run(host: Host, arguments: SearchArguments, call: Call) -> Reply:
    from advent_spiders.query import Query
    from advent_spiders.searching.spider import SearchSpider
    from mcp_front.tasks import Tasks

    items = one_or_many(arguments, "query", "queries")

    async def search(call: Call) -> Reply:
        spider = await host.spider(SearchSpider, call)
        if not arguments.queries:
            return await spider.search(items[0], arguments)
        # The batch says its own warnings once, not in every item.
        batch = Batch(count=len(items), warnings=call.warnings[:], results=[])
        call.warnings.clear()
        call.budget = call.budget and call.budget - json_size(batch.as_dict()) - 300
        batch.results = await asyncio.gather(
            *(spider.search(i, arguments, len(items)) for i in items)
        )
        return batch

    async def search_and_read(job: Work) -> Reply:
        job.call.progress("searching", 0, len(items))
        found: list[Reply] = []
        job.call.early = found.append
        job.so_far = lambda: (
            Batch(count=len(items), results=found) if arguments.queries else next(iter(found), None)
        )
        return await search(job.call)

    def wants_content(item: Any) -> bool:
        with suppress(AdventError):  # the search reports it
            return Query.of(item, arguments, lambda _: None).include_content
        return False

    plain = not arguments.include_content and not arguments.queries
    if not plain and any(map(wants_content, items)):
        return await host.process.part(Tasks).run("web", call, search_and_read)
    return await search(call)


TOOL = Tool(
    "web",
    "Search the web",
    "Search the English and Chinese web, news, images, papers, code and forums; several engines' "
    "results are merged. For a question, set read: 10 to get the answering passages of the top "
    "pages in the same call. An engine that failed is named, so no results means that nothing was "
    "found. Name engines for papers (arxiv, openalex, crossref, dblp, europepmc, cnki), code "
    '(github, stackexchange), a library\'s manual (context7, as "react@18 useEffect"), forums '
    "(reddit, hackernews, v2ex), Chinese sites (weixin, zhihu, csdn), or the pages that were "
    "crawled or read (library, asked in the pages' language).",
    SearchArguments,
    run,
    details=lambda config: {"engines": f"Any of: {', '.join(offered_engines(config))}, all."},
)
