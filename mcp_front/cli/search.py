"""`advent search`."""

from __future__ import annotations

import argparse

from advent_spiders.calls.replies import Batch, Failure, Reply, Result, SearchResult
from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_options, command, run_tool
from mcp_front.tools.web import TOOL


def add(commands: Commands) -> None:
    parser = command(commands, "search", "Search the web.", run)
    parser.add_argument("words", nargs="*", metavar="QUERY", help="What to search for.")
    add_options(parser, TOOL.params, skip=("query",), short={"engines": "-e", "limit": "-n"})


def run(advent: Advent, options: argparse.Namespace) -> int:
    return run_tool(advent, "web", options, show, query=" ".join(options.words))


def show(reply: Reply) -> None:
    from mcp_front.cli.terminal import note, say, show_error, show_warnings

    if isinstance(reply, Batch):
        show_warnings(reply.warnings)
        for each in reply.results:
            say(f"# {each.query}\n", "bold magenta")
            show(each)
    elif isinstance(reply, Failure):
        show_error(reply.error)
    elif isinstance(reply, SearchResult):
        for number, result in enumerate(reply.results, (reply.offset or 0) + 1):
            _show_result(number, result)
        for memory in reply.engram_memories:
            say(f"memory {memory}", "cyan")
        failed = {failure.engine for failure in reply.partial_failures}
        answered = ", ".join(engine for engine in reply.engines if engine not in failed)
        seen = f", {reply.already_seen} seen before" if reply.already_seen else ""
        count = f"{reply.total_results} result{'s' * (reply.total_results != 1)}"
        note(f"{count} from {answered}{seen}. {reply.hint}".rstrip())
        for failure in reply.partial_failures:
            note(f"{failure.engine} failed ({failure.code}): {failure.message}", "yellow")
        show_warnings(filter(None, [*reply.warnings, reply.engram_error]))


def _show_result(number: int, result: Result) -> None:
    from mcp_front.cli.terminal import say

    say(f"{number:>2}. {result.title}", "bold")
    say(result.url, "blue underline", 4)
    if result.open_url not in ("", result.url):
        say(f"free: {result.open_url}", "blue", 4)
    if result.image_url:
        size = f" ({result.width}x{result.height})" if result.width and result.height else ""
        say(f"image: {result.image_url}{size}", "blue", 4)
    cited = f"cited by {result.citations}" if result.citations else ""
    when = result.date or str(result.year or "")
    facts = (when, ", ".join(result.authors), result.venue, cited, " + ".join(result.engines))
    say(" · ".join(filter(None, facts)), "dim", 4, wrap=True)
    for text in filter(None, (result.description, result.summary)):
        say(text, "", 4, wrap=True)
    if result.content:
        say(result.content, "", 4)
    for passage in result.passages:
        if passage.table_head:
            say(f"> {' '.join(passage.table_head.split())}", "dim", 4, wrap=True)
        say(f"> {' '.join(passage.context.split())}", "green", 4, wrap=True)
    if result.read_error:
        say(f"not read: {result.read_error['error']}", "yellow", 4, wrap=True)
    say("")
