"""Printing for people. Text from the web is never markup, and never a terminal command."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from advent_spiders.errors import AdventError

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)


def harmless(text: str) -> str:
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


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
    for warning in warnings:
        note(f"warning: {warning}", "yellow")


def show_error(error: AdventError, subject: str = "") -> None:
    note(f"error ({error.code}): {f'{subject}: ' if subject else ''}{error.message}", "bold red")
    for failure in error.details.get("partialFailures", [])[:12]:
        if failure["message"] not in error.message:
            note(f"  {failure['engine']}: {failure['message']}")
    if len(tried := error.details.get("tried", [])) > 1:
        note(f"  tried: {'; '.join(tried)}")
    show_warnings(error.details.get("warnings", []))
    note(error.hint, "")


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
