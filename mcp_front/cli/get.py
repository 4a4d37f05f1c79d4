"""`advent get`, `advent act` and `advent download`."""

from __future__ import annotations

import argparse

from advent_spiders.calls.download_request import DownloadResult
from advent_spiders.calls.replies import Batch, Failure, PageResult, Reply
from mcp_front.api import Advent
from mcp_front.cli.options import Commands, add_options, command, print_json, run_tool
from mcp_front.tools import TOOLS

_DIFF_STYLES = {"-": "red", "+": "green", "§": "bold cyan"}


def add(commands: Commands) -> None:
    params = TOOLS["get_page"].params
    parser = command(commands, "get", "Read pages as Markdown.", get)
    parser.add_argument("addresses", nargs="+", metavar="URL", help=params[0].description)
    add_options(parser, params, skip=("url", "urls"), short={"outputFile": "-o"})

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
    return run_tool(advent, "get_page", options, show, None, **where)


def act(advent: Advent, options: argparse.Namespace) -> int:
    return run_tool(advent, "browser", options, show, action="act")


def download(advent: Advent, options: argparse.Namespace) -> int:
    from mcp_front.cli.terminal import say, show_warnings

    def saved(result: DownloadResult) -> None:
        show_warnings(result.warnings)
        say(f"Saved {result.path} ({result.size:,} bytes, {result.content_type})")

    return run_tool(advent, "download", options, saved, path=options.path or options.target)


def show(reply: Reply) -> None:
    from mcp_front.cli.terminal import say, show_error

    if isinstance(reply, Batch):
        for each in reply.results:
            if isinstance(each, PageResult) and not reply.path:
                say(f"\n==> {each.url} <==", "bold magenta")
            show(each)
        if reply.path:
            say(f"Saved {reply.path} ({reply.size:,} bytes)")
    elif isinstance(reply, Failure):
        show_error(reply.error, reply.url)
    elif isinstance(reply, PageResult):
        _show_page(reply)


def _show_page(page: PageResult) -> None:
    from mcp_front.cli.terminal import harmless, note, say, show_warnings

    via = page.via and f"via {page.via}"
    refid = page.refid and f"refid {page.refid}"
    size = f"{page.total_length:,} characters"
    note(" · ".join(filter(None, (page.title, page.author, page.date, page.url, via, size, refid))))
    if page.path:
        say(f"Saved {page.path} ({page.size:,} bytes)")
    if text := page.content or page.answer:
        print(harmless(text))
    for line in page.diff.splitlines():
        say(line, _DIFF_STYLES.get(line[:1], "dim"))
    if page.changed is not None:
        note(f"{'Changed' if page.changed else 'No change'} since {page.since}.")
    if not page.path:
        for entry in (*(page.records or ()), *filter(None, [page.data, page.product])):
            print_json(entry)
    for window in (*(page.matches or ()), *(page.snippets or ())):
        place = f"page {window.page}" if window.page else ""
        say(f"[{window.start_char}-{window.end_char}] {window.section} {place}".rstrip(), "cyan")
        head = getattr(window, "table_head", "")
        say(f"{head}\n{window.context}".strip() + "\n")
    for control in page.controls or ():
        say(control, "cyan")
    for section in page.outline or ():
        say(f"{section.start_char:>8}  {'  ' * (section.level - 1)}{section.title}")
    show_warnings(page.warnings)
    if page.images:
        note("A terminal shows no pictures: -o FILE saves it.")
    if page.truncated and page.content is not None:
        note(f"There is more: advent get {page.refid} --start-char {page.end_char}")
    elif page.hint:
        note(page.hint)
    if page.ended:
        note(f"{page.total_pages:,} read. {page.ended.partition(' To go on')[0]}")
    if page.next_url:
        note(f"It goes on at {page.next_url}")
