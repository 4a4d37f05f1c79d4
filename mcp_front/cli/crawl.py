"""`advent crawl` and `advent worker`."""

from __future__ import annotations

import argparse
import asyncio
import gc
import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from advent_spiders.arguments import param_of
from advent_spiders.calls.call import Call
from advent_spiders.crawling.cluster import require_redis
from advent_spiders.crawling.request import CrawlRequest, CrawlResult
from advent_spiders.settings import FILE_EXPORTERS
from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_options, command, print_json
from mcp_front.tools.crawl import USER_TOOL

if TYPE_CHECKING:
    from mcp_front.host import Host

_CONCURRENCY = param_of(CrawlRequest, "concurrency")
_DOWNLOAD_SECONDS = 30
# Refused as files. Any other ending may be a folder's, as in `-o example.org`.
_OTHER_FILES = ("xls", "ods", "tsv", "txt", "pdf", "html", "xml", "parquet", "db", "zip")


def add(commands: Commands) -> None:
    parser = command(commands, "crawl", "Read a site into the library, and into files.", crawl)
    parser.add_argument("url", metavar="URL", help="Where to start.")
    add_options(parser, USER_TOOL.params, skip=("url",))
    parser.add_argument(
        "-o", dest="output", metavar="PATH", help="A folder, or a file by its ending."
    )
    parser.set_defaults(resume=True)

    parser = command(commands, "worker", "Fetch pages for crawls that run with --redis.", worker)
    parser.add_argument("--redis", metavar="URL", required=True, help="The crawls' Redis server.")
    parser.add_argument("--concurrency", metavar="N", help=_CONCURRENCY.description)


def crawl(advent: Advent, options: argparse.Namespace) -> int:
    from mcp_front.cli.terminal import note, progress_bar

    arguments = {param.name: getattr(options, param.name) for param in USER_TOOL.params}
    if options.output:
        is_file = Path(options.output).suffix.lower()[1:] in (*FILE_EXPORTERS, *_OTHER_FILES)
        arguments["outputFile" if is_file else "outputDir"] = options.output
    gc.set_threshold(20_000, 10, 10)  # as in the server: a page is many short-lived objects
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress_bar() as progress:
            result = advent.run(USER_TOOL, arguments, Call(any_path=True, progress=progress))
    except KeyboardInterrupt:
        again = "command" if options.resume else "command without --no-resume"
        note(f"Interrupted. The same {again} goes on from here.", "yellow")
        raise
    assert isinstance(result, CrawlResult)
    if options.json:
        print_json(result.as_dict())
    else:
        _show(result, bool(options.mapOnly))
    if result.searchable and not result.failed:
        with suppress(KeyboardInterrupt):
            advent.do(_offer_meaning)
    return int(result.failed)


async def _offer_meaning(host: Host) -> None:
    """The command ends here, and with it the work that a server does in the background."""
    from mcp_front.cli.terminal import note

    process = host.process
    if download := process.model.arriving:
        note("The model for ranking by meaning is still arriving; Ctrl-C leaves it.")
        await asyncio.wait([download], timeout=_DOWNLOAD_SECONDS)
    if (embedding := process.library.embedding) and await embedding.lacking():
        note("To rank them by meaning too, run: advent library index")


def worker(advent: Advent, options: argparse.Namespace) -> None:
    from mcp_front.cli.terminal import note

    places = _CONCURRENCY.read(options.concurrency, note) or _CONCURRENCY.default

    async def serve(host: Host) -> None:
        require_redis()
        from advent_spiders.crawling.cluster.worker import work

        await host.warm_up()
        crawler = await host.crawler()
        await work(
            crawler, options.redis, places, lambda at: note(f"Working for {at}; Ctrl-C stops.")
        )

    # A service manager stops it this way, and its visits should go back to the queue at once.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        advent.do(serve)


def _show(result: CrawlResult, map_only: bool) -> None:
    """Pages go to standard output, and all else to standard error."""
    from mcp_front.cli.terminal import note, say, show_reply
    from pipelines.rows import rows_of

    for row in result.pages:
        if map_only:
            say(row.url)
        elif row.records is not None:
            for record in rows_of(row.as_dict()):
                print_json(record)
        elif row.passages or not result.index:
            say(f"{row.refid}  {row.url}  {row.title}".rstrip())
        for passage in row.passages:
            say(" ".join(passage["context"].split()), "dim", 4, wrap=True)
    show_reply({"failures": result.failures, "warnings": result.warnings})
    summary = f"{result.total_pages:,} page{'s' * (result.total_pages != 1)}"
    if result.resumed_pages is not None:
        summary += f" (resumed after {result.resumed_pages:,})"
    if result.gone_pages:
        summary += f"; {result.gone_pages:,} gone since the last crawl"
    if result.skipped:
        summary += "; skipped " + ", ".join(f"{n:,} {why}" for why, n in result.skipped.items())
    note(summary, "bold")
    if result.index:
        say(f"Saved {result.index}")
    if result.path:
        count = result.total_pages if result.total_records is None else result.total_records
        say(f"Saved {result.path} ({count:,} row{'s' * (count != 1)})")
    said = ("error", "code", "hint")
    show_reply({name: text for name in said if (text := getattr(result, name))})
