"""`advent doctor`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mcp_front.api import Advent
from mcp_front.cli.hints import for_terminal
from mcp_front.cli.options import Commands, add_json, command, print_json

if TYPE_CHECKING:
    from mcp_front.doctor.replies import Diagnosis, Probe
    from mcp_front.host import Host

_COLOURS = {"ok": "green", "warning": "yellow", "skipped": "dim"}


def add(commands: Commands) -> None:
    parser = command(commands, "doctor", "Check the settings, and what works on this network.", run)
    parser.add_argument(
        "--live", action="store_true", help="Send each free engine and site reader one request."
    )
    parser.add_argument(
        "--paid", action="store_true", help="--live, and also the engines that spend quota."
    )
    parser.add_argument(
        "--save", metavar="DIR", help="--live, and keep the failing responses without credentials."
    )
    add_json(parser)
    parser.set_defaults(lenient=True)


def run(advent: Advent, options: argparse.Namespace) -> int:
    live = bool(options.live or options.paid or options.save)
    save = Path(options.save).expanduser().absolute() if options.save else None

    async def work(host: Host) -> Diagnosis:
        from mcp_front.doctor.report import examine

        return await examine(host, live=live, paid=options.paid, save=save)

    if live and not options.json:
        from mcp_front.cli.terminal import note

        note("Asking every engine and site reader; this takes at most 45 s.")
    report = advent.do(work)
    if options.json:
        print_json(report.as_dict())
    else:
        show(report)
    return int(report.problems > 0)


def show(report: Diagnosis) -> None:
    from mcp_front.cli.terminal import say, table

    say(f"Advent Search {report.version}, Python {report.python}, {report.platform}\n", "bold")
    if report.settings:
        table(("Setting", "Value", "From"), ((s.name, s.value, s.source) for s in report.settings))
    else:
        say("Every setting has its default.")
    say("")
    for check in report.checks:
        colour = "" if check.status == "ok" else _COLOURS.get(check.status, "red")
        say(f"{check.status:<8} {check.subject:<13} {check.message}", colour)
        if check.fix:
            say(f"Fix: {for_terminal(check.fix)}", indent=23)
    if report.live:
        _show_probes(report.live)
    count = f"{report.problems or 'No'} problem{'s' * (report.problems != 1)}."
    more = "" if report.live else " `advent doctor --live` tries each engine and site reader."
    say(f"\n{count}{more}", "bold")


def _show_probes(probes: list[Probe]) -> None:
    from rich.text import Text

    from mcp_front.cli.terminal import say, table

    def row(probe: Probe) -> tuple[object, ...]:
        verdict = Text(probe.verdict, _COLOURS.get(probe.verdict, "red"))
        took = "" if probe.ms is None else f"{probe.ms / 1000:.1f} s"
        return probe.name, probe.kind, verdict, took, probe.detail

    say("")
    table(("Name", "Kind", "Verdict", "Time", "Detail"), map(row, probes))
    fixes: dict[str, list[str]] = {}
    for probe in filter(lambda probe: probe.hint, probes):
        name = probe.name + f" {probe.kind}" * (probe.kind != "engine")
        fixes.setdefault(probe.hint, []).append(name)
    for hint, names in fixes.items():
        say(f"\n{', '.join(names)}:", "bold", wrap=True)
        say(for_terminal(hint), indent=2, wrap=True)
    if saved := [path for probe in probes for path in probe.saved]:
        say(f"\nSaved {len(saved)} responses in {Path(saved[0]).parent}. Keys and cookies are")
        say("masked, but a page may still name you or your address: look before you share them.")
