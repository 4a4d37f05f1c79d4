"""Printing for people. Text from the web is never markup, and never a terminal command."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mcp_front.cli.hints import for_terminal
from mcp_front.text import STATUS, Data, harmless, lines

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)

_STYLES = {
    "facts": "dim",
    "error": "bold red",
    "failure": "yellow",
    "warning": "yellow",
    "hint": "",
    "label": "cyan",
    "title": "bold",
    "address": "blue",
    "place": "cyan",
}
_DIFF_STYLES = {"-": "red", "+": "green", "§": "bold cyan"}


def say(text: str, style: str = "", indent: int = 0, *, wrap: bool = False) -> None:
    """A line on standard output. Addresses are never wrapped, so that they can be copied."""
    if wrap and out.is_terminal:
        out.print(Padding(Text(harmless(text), style), (0, 0, 0, indent), expand=False))
    else:
        out.print(Text(" " * indent) + Text(harmless(text), style), soft_wrap=True)


def note(text: str, style: str = "dim") -> None:
    """A line on standard error, which keeps piped output clean."""
    err.print(Text(harmless(text), style), soft_wrap=True)


def show_warnings(warnings: Iterable[str]) -> None:
    show_reply({"warnings": warnings})


def show_reply(data: Data, *, flags: bool = True) -> None:
    """What a model gets as text, with the header on standard error. In a terminal, in colour."""
    for line in lines(_reworded(data, flags)):
        is_status = line.role in STATUS
        if "path" in data and not is_status:  # the body is in that file
            continue
        if not (err if is_status else out).is_terminal:
            print(line, file=sys.stderr if is_status else sys.stdout, flush=True)
        elif is_status:
            note(line.text, _STYLES[line.role])
        elif line.role == "diff":
            for each in line.text.splitlines():
                say(each, _DIFF_STYLES.get(each[:1], "dim"))
        elif line.role == "quote":
            say(line.text[1:].removeprefix(" "), indent=3, wrap=True)
        elif line.role == "text":
            print(line.text, flush=True)
        else:
            say(line.text, _STYLES[line.role], 3 * (line.role in ("address", "place")))


def _reworded(data: Data, flags: bool) -> Data:
    """With our own sentences in a terminal's words. Records and the like are the page's."""
    data = dict(data)
    for name in data.keys() & {"error", "message", "hint", "ended"}:
        data[name] = for_terminal(data[name], flags=flags)
    if "readError" in data:
        data["readError"] = _reworded(data["readError"], flags)
    for name in data.keys() & {"results", "partialFailures", "failures"}:
        data[name] = [_reworded(each, flags) for each in data[name]]
    if "warnings" in data:
        data["warnings"] = [for_terminal(each, flags=flags) for each in data["warnings"]]
    return data


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for head in heads:
        grid.add_column(head, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else harmless(str(cell)) for cell in row))
    # Piped output is not folded to a terminal's width.
    (out if out.is_terminal else Console(width=240, markup=False, emoji=False)).print(grid)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich import progress

    with progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=err,
        transient=True,
        disable=not err.is_terminal,
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total or None
        )
