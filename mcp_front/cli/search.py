"""`advent search`."""

from __future__ import annotations

import argparse

from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_options, command, run_tool
from mcp_front.tools.web import TOOL


def add(commands: Commands) -> None:
    parser = command(commands, "search", "Search the web.", run)
    parser.add_argument("words", nargs="*", metavar="QUERY", help="What to search for.")
    add_options(parser, TOOL.params, skip=("query",), short={"engines": "-e", "limit": "-n"})


def run(advent: Advent, options: argparse.Namespace) -> int:
    return run_tool(advent, "web", options, query=" ".join(options.words))
