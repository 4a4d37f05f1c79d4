"""A tool's arguments as command-line options, and running a tool for a command."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from advent_spiders.arguments import Param
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Reply, on_one_line, to_json
from mcp_front.api import Advent
from mcp_front.tools import TOOLS

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = Any

Runner = Callable[[Advent, argparse.Namespace], int | None]


def command(commands: Commands, name: str, summary: str, run: Runner) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(run=run)
    return parser


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print the reply as JSON.")


def print_json(data: Any) -> None:
    print(on_one_line(to_json(data)), flush=True)


def add_options(
    parser: argparse.ArgumentParser,
    params: Sequence[Param],
    skip: Collection[str] = (),
    short: Mapping[str, str] | None = None,
) -> None:
    """One option for each argument, in kebab case, and `--json`. The tool checks the values."""
    for param in params:
        if param.name in skip:
            continue
        flags = [param.flag]
        flags[:0] = [short[param.name]] if short and param.name in short else []
        how: dict[str, Any] = {"metavar": "N" if param.type in ("integer", "number") else "TEXT"}
        if param.type == "boolean":
            how = {"action": argparse.BooleanOptionalAction}
        elif param.type == "array":
            how["action"] = "append"
        elif param.choices:
            how = {"choices": param.choices, "type": str.lower}
        parser.add_argument(
            *flags, dest=param.name, help=param.description.replace("%", "%%"), **how
        )
    add_json(parser)


def run_tool(
    advent: Advent,
    tool: str,
    options: argparse.Namespace,
    show: Callable[[Any], object] | None = None,
    **arguments: Any,
) -> int:
    """Run `tool` with the options given, and print its reply, by `show` if it has one."""
    given = {param.name: getattr(options, param.name, None) for param in TOOLS[tool].params}
    call = Call(any_path=True, budget=advent.config.reply_bytes if options.json else None)
    reply: Reply = advent.run(tool, given | arguments, call)
    if options.json:
        print_json(reply.as_dict())
    elif show:
        show(reply)
    else:
        from mcp_front.cli.terminal import say, show_reply

        show_reply(data := reply.as_dict())
        if "path" in data:
            say(f"Saved {data['path']} ({data['size']:,} bytes)")
        elif reply.pictures:
            show_reply({"hint": "A terminal shows no pictures: -o FILE saves it."})
    return int(reply.failed)
