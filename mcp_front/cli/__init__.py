"""The `advent` command. Each module here adds its own commands, and imports little until run."""

from __future__ import annotations

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from advent_spiders.environment.config import VERSION
from advent_spiders.errors import AdventError, Code
from mcp_front.api import Advent
from mcp_front.cli import (
    batch,
    completion,
    cookies,
    crawl,
    doctor,
    engines,
    get,
    library,
    local,
    search,
    seen,
    serve,
    setup,
)
from mcp_front.cli.options import print_json

COMMANDS = (
    search,
    get,
    crawl,
    batch,
    seen,
    local,
    serve,
    setup,
    doctor,
    engines,
    cookies,
    library,
    completion,
)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="advent",
        description="Search and read the English and Chinese web, for you or for an AI agent.",
        epilog="`advent COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"advent {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in COMMANDS:
        module.add(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> NoReturn:
    # Whatever the code page, pages are in every script.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser = make_parser()
    completion.answer_shell(parser)
    words = sys.argv[1:] if argv is None else argv
    if not words and not sys.stdin.isatty():
        words = ["serve"]
    options = parser.parse_args(words)
    if "run" not in options:
        parser.print_help()
        sys.exit(0)
    sys.exit(_run(options))


def _run(options: argparse.Namespace) -> int:
    try:
        with Advent(_lenient="lenient" in options) as advent:
            _start_logging(advent.config.env.ADVENT_LOG_LEVEL)
            status = int(options.run(advent, options) or 0)
            sys.stdout.flush()
            return status
    except AdventError as error:
        if getattr(options, "json", False):
            print_json(error.reply())
        else:
            from mcp_front.cli.terminal import show_reply

            show_reply(error.reply(), flags=options.run is not batch.run)
        return 2 if error.code is Code.INVALID_ARGUMENT else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _start_logging(level: str) -> None:
    logging.basicConfig(level=level, format="%(levelname)s %(name)s: %(message)s")
    # At debug level these print whole messages, and so the cookies that set_cookies is given.
    for name in ("mcp", "sse_starlette"):
        logging.getLogger(name).setLevel(max(logging.INFO, logging.getLogger().level))
