"""`advent library`."""

from __future__ import annotations

import argparse
from functools import partial
from typing import TYPE_CHECKING

from advent_spiders.environment.config import MEGABYTE
from advent_spiders.errors import invalid
from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_json, command, print_json
from mcp_front.tools.library import LibraryResult

if TYPE_CHECKING:
    from mcp_front.host import Host


def add(commands: Commands) -> None:
    parser = command(
        commands, "library", "Show, list, index, forget or clear the pages that are kept.", run
    )
    actions = ("stats", "list", "index", "forget", "clear")
    parser.add_argument("action", choices=actions, nargs="?", default="stats")
    parser.add_argument("named", nargs="?", metavar="SITE", help="A site, or a path under it.")
    parser.add_argument("--site", help="The same as SITE.")
    add_json(parser)


def run(advent: Advent, options: argparse.Namespace) -> None:
    data: dict[str, object]
    site = options.named or options.site or ""
    if site and options.action in ("stats", "index", "clear"):
        raise invalid(
            f"{options.action} is for the whole library, and takes no site.",
            "Use `advent library list SITE` or `advent library forget SITE`.",
        )
    if not advent.config.library:
        data, text = {"enabled": False}, "The library is off (ADVENT_LIBRARY=0)."
    elif options.action in ("list", "forget"):
        reply = advent.library(options.action, site)
        data, text = reply.as_dict(), _shown(reply)
    elif options.action == "index":
        data, text = _index(advent)
    elif options.action == "clear":
        removed = advent.do(lambda host: host.process.library.clear())
        data, text = {"removed": removed}, f"Removed {removed:,} pages."
    else:
        stats = advent.do(lambda host: host.process.library.stats())
        data = {"path": stats.path, "pages": stats.pages, "searchable": stats.searchable}
        data |= {"bytes": stats.bytes, "maxBytes": stats.max_bytes, "maxDays": stats.max_days}
        text = (
            f"{stats.path}\nPages: {stats.pages:,}, of which searchable: {stats.searchable:,}\n"
            f"{stats.bytes / MEGABYTE:.1f} of {stats.max_bytes / MEGABYTE:g} MB, "
            f"kept for {stats.max_days:g} days"
        )
    if options.json:
        print_json(data)
    else:
        print(text)


def _index(advent: Advent) -> tuple[dict[str, object], str]:
    from mcp_front.cli.terminal import progress_bar

    async def work(host: Host) -> tuple[dict[str, object], str]:
        library, model = host.process.library, host.process.model
        bar("indexing words", 0, 0)
        await library.settle()
        if library.embedding:
            bar("fetching the model", 0, 0)
            await model.get()
            await library.embedding.finish(partial(bar, "making vectors"))
        pages = (await library.stats()).searchable
        how = f"by words alone. {model.off}" if model.off else "by words and meaning."
        text = f"{pages:,} page{'s' * (pages != 1)} can be searched, {how}"
        return {"searchable": pages, "meaning": not model.off}, text

    with progress_bar() as bar:
        return advent.do(work)


def _shown(reply: LibraryResult) -> str:
    if reply.sites is None:
        return f"Removed {reply.removed:,} pages."
    rows = [f"{each.pages:>7,}  {each.newest[:10]}  {each.site}" for each in reply.sites]
    return "\n".join([*(rows or ["No pages are kept."]), *reply.warnings])
