"""`advent setup`."""

from __future__ import annotations

import argparse
import re
from importlib.resources import files

from advent_spiders.errors import invalid
from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_json, command, print_json


def add(commands: Commands) -> None:
    summary = "Print the configuration that adds Advent to an MCP client, or its agent skill."
    parser = command(commands, "setup", summary, run)
    parser.add_argument(
        "client",
        nargs="?",
        default="skill",
        metavar="CLIENT",
        help="claude-code, claude-desktop, cursor, vscode, opencode, codex, antigravity or "
        "gemini-cli. "
        "Without one, or with skill, the SKILL.md that teaches an agent the command line.",
    )
    add_json(parser)


def run(advent: Advent, options: argparse.Namespace) -> None:
    from mcp_front.cli.terminal import note
    from mcp_front.doctor.clients import CLIENTS, setup

    if _folded(options.client) == "skill":
        return _skill(options.json)
    known = {_folded(name): name for name in CLIENTS}
    if not (client := known.get(_folded(options.client))):
        raise invalid(
            f"There is no client {options.client[:40]!r}; the clients are: {', '.join(CLIENTS)}.",
            "Most others take what `advent setup cursor` prints.",
        )
    reply = setup(client, advent.config)
    if options.json:
        print_json(reply.as_dict())
        return None
    # Only the configuration goes to standard output, so that it can be piped.
    note(f"Merge this into {', or for one project '.join(reply.files)}:\n", "bold")
    print(reply.config, flush=True)
    for text in (reply.add_command and f"Or run: {reply.add_command}", *reply.notes):
        if text:
            note(f"\n{text}", "")
    return None


def _skill(as_json: bool) -> None:
    from mcp_front.cli.terminal import note

    text = files("mcp_front").joinpath("SKILL.md").read_text(encoding="utf-8")
    places = [f"~/{folder}/skills/advent/SKILL.md" for folder in (".claude", ".agents")]
    if as_json:
        print_json({"client": "skill", "files": places, "config": text})
        return
    print(text, end="", flush=True)
    note(
        f"\nSave this as {places[0]} for Claude Code, or as {places[1]} for most other agents.",
        "bold",
    )
    note("It needs `advent` on the PATH. For MCP instead, run: advent setup CLIENT", "")


def _folded(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower()).removesuffix("cli")
