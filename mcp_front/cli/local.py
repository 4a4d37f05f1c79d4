"""`advent local`."""

from __future__ import annotations

import argparse
import os

from advent_spiders.local.request import LocalResult
from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_options, command, run_tool
from mcp_front.tools.local import TOOL


def add(commands: Commands) -> None:
    parser = command(commands, "local", "Find files on this computer.", run)
    parser.add_argument("words", nargs="+", metavar="QUERY", help=TOOL.params[0].description)
    add_options(parser, TOOL.params, skip=("query",), short={"maxResults": "-n"})


def run(advent: Advent, options: argparse.Namespace) -> int:
    # In a shell, a relative path starts at the working folder.
    given = {name: getattr(options, name) for name in ("path", "parentPath")}
    here = {n: os.path.abspath(p) for n, p in given.items() if p and os.path.isdir(p)}  # noqa: PTH100, PTH112
    return run_tool(advent, "local", options, show, query=" ".join(options.words), **here)


def show(reply: LocalResult) -> None:
    from mcp_front.cli.terminal import note, say, show_reply

    for file in reply.results:
        say(file.path)
    note(f"{len(reply.results):,} of {reply.total_results:,} results.")
    show_reply({"warnings": reply.warnings, "hint": reply.hint})
