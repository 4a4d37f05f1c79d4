"""`advent get`, `advent act` and `advent download`."""

from __future__ import annotations

import argparse

from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_options, command, run_tool
from mcp_front.tools import TOOLS


def add(commands: Commands) -> None:
    params = TOOLS["get_page"].params
    parser = command(commands, "get", "Read pages as Markdown.", get)
    parser.add_argument("addresses", nargs="+", metavar="URL", help=params[0].description)
    add_options(
        parser, params, skip=("url", "urls"), short={"outputFile": "-o", "highlights": "--query"}
    )

    parser = command(commands, "act", "Run steps in a browser and read the page.", act)
    parser.add_argument("url", metavar="URL")
    add_options(parser, TOOLS["browser"].params, skip=("url", "action", "script"))

    parser = command(commands, "download", "Save a file.", download)
    parser.add_argument("url", metavar="URL")
    parser.add_argument(
        "target", nargs="?", metavar="PATH", help="A file or folder. Default: here."
    )
    add_options(parser, TOOLS["download"].params, skip=("url",), short={"path": "-o"})


def get(advent: Advent, options: argparse.Namespace) -> int:
    first, *more = options.addresses
    where = {"urls": options.addresses} if more else {"url": first}
    return run_tool(advent, "get_page", options, **where)


def act(advent: Advent, options: argparse.Namespace) -> int:
    return run_tool(advent, "browser", options, action="act")


def download(advent: Advent, options: argparse.Namespace) -> int:
    return run_tool(advent, "download", options, path=options.path or options.target)
