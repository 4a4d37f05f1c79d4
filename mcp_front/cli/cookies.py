"""`advent cookies`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from advent_spiders.environment.userfiles import MAX_USER_FILE_BYTES, decode_text, read_text
from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_json, add_options, command, run_tool
from mcp_front.tools import import_cookies
from mcp_front.tools.set_cookies import CookiesResult


def add(commands: Commands) -> None:
    parser = commands.add_parser("cookies", help="Store, list or clear cookies for logins.")
    actions = parser.add_subparsers(metavar="ACTION", dest="action", required=True)

    store = command(actions, "set", "Store a domain's cookies.", run)
    store.add_argument("domain", metavar="DOMAIN")
    store.add_argument(
        "cookies",
        nargs="?",
        metavar="COOKIES",
        help="A Cookie header. Leave it out to read standard input, which no shell history keeps.",
    )
    store.add_argument("-f", "--file", type=Path, help="A cookies.txt or an extension's JSON.")
    listing = command(actions, "list", "Show domains, cookie names and ages.", run)
    listing.add_argument("domain", nargs="?", metavar="DOMAIN")
    clear = command(actions, "clear", "Forget a domain's cookies, and pages read with them.", run)
    clear.add_argument("domain", metavar="DOMAIN", help="Or '*' for all.")
    for each in (store, listing, clear):
        add_json(each)
    window = command(actions, "import", "Sign in through a window, and store the cookies.", sign_in)
    window.add_argument("domains", nargs="+", metavar="DOMAIN")
    add_options(window, import_cookies.TOOL.params, skip=("domains",))


def sign_in(advent: Advent, options: argparse.Namespace) -> int:
    from mcp_front.cli.terminal import note, show_warnings, table

    def show_saved(result: Any) -> None:
        rows = (
            (d.domain, "yes" if d.usable else "no", d.count, d.missing_key) for d in result.domains
        )
        table(("Domain", "Usable", "Cookies", "Missing"), rows)
        show_warnings(result.warnings)

    note("If a window opens, sign in there and then close it.")
    return run_tool(advent, "import_cookies", options, show_saved)


def run(advent: Advent, options: argparse.Namespace) -> int:
    cookies = _pasted(options) if options.action == "set" else None
    return run_tool(advent, "set_cookies", options, show, cookies=cookies)


def _pasted(options: argparse.Namespace) -> str:
    if options.file:
        return read_text(options.file, "The cookie file")
    if (given := options.cookies) and given != "-":
        return str(given) if "=" in given else read_text(Path(given), "The cookie file")
    if sys.stdin.isatty():
        import getpass

        return getpass.getpass("Paste the Cookie header (it is not shown): ")
    return decode_text(sys.stdin.buffer.read(MAX_USER_FILE_BYTES))


def show(result: CookiesResult) -> None:
    from mcp_front.cli.terminal import say, show_warnings, table

    if result.stored is not None:
        say(f"Stored for {result.domain}: {', '.join(result.stored)}")
    elif result.removed is not None:
        say(f"Removed: {', '.join(result.removed) or 'nothing was stored'}")
    elif result.entries:
        ages = ("" if e.age_minutes is None else f"{e.age_minutes} min" for e in result.entries)
        rows = zip(result.entries, ages, strict=True)
        table(
            ("Domain", "Age", "Source", "Names"),
            ((entry.domain, age, entry.source, ", ".join(entry.names)) for entry, age in rows),
        )
    else:
        say("No cookies are stored.")
    show_warnings(result.warnings)
