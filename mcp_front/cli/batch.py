"""`advent batch`."""

from __future__ import annotations

import argparse
import signal
import threading
from collections.abc import Callable, Coroutine
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from advent_spiders.calls.replies import now, to_json
from advent_spiders.errors import invalid
from mcp_front.api import Advent
from mcp_front.cli.options import Commands, command, print_json

if TYPE_CHECKING:
    from mcp_front.batch.jobs.job import Job, JobReport
    from mcp_front.host import Host

_STOP_SECONDS = 30


def add(commands: Commands) -> None:
    parser = command(commands, "batch", "Run a file of searches, URL lists and crawls.", run)
    parser.add_argument("file", type=Path, metavar="JOBS.toml", help="The jobs file.")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--watch", action="store_true", help="Stay, and run jobs on their schedules.")
    mode.add_argument("--check", action="store_true", help="Only check the file and list its jobs.")
    mode.add_argument(
        "--test-notify", action="store_true", help="Only send a test to each notify address."
    )
    parser.add_argument(
        "--job", action="append", metavar="NAME", help="Only this job. May be repeated."
    )
    parser.add_argument("--json", action="store_true", help="Print a line of JSON for each job.")


def run(advent: Advent, options: argparse.Namespace) -> int:
    async def work(host: Host) -> int:
        from mcp_front.batch.jobs import loading
        from mcp_front.batch.run import runner
        from mcp_front.cli.terminal import show_reply

        def tell(report: JobReport) -> None:
            if options.json:
                print_json(report.as_dict())
            else:
                _show(report, said=loaded.warnings)

        loaded = loading.load(options.file.expanduser(), host.process)
        jobs = _chosen(loaded.jobs, options.job)
        show_reply({"warnings": loaded.warnings}, flags=False)
        if options.check:
            _describe(jobs, options.json)
        elif options.test_notify:
            return await _test_notify(host, jobs, options.json)
        elif options.watch:
            scheduled = _scheduled(jobs)
            await runner.watch(host, scheduled, tell, lambda: _announce(scheduled))
        else:
            return int(any(each.failed for each in await runner.run_once(host, jobs, tell)))
        return 0

    status = _until_stopped(advent, work)
    if isinstance(status, signal.Signals):
        from mcp_front.cli.terminal import note

        note("Stopped. A job that had not finished wrote nothing and marked nothing.")
        # Being stopped is how a watch ends well.
        return 0 if options.watch else 128 + status
    return status


def _until_stopped(
    advent: Advent, work: Callable[[Host], Coroutine[Any, Any, int]]
) -> int | signal.Signals:
    """The work's status; or the signal that stopped it, once it has tidied up."""
    begun, ended = threading.Event(), threading.Event()
    caught: list[signal.Signals] = []

    async def tracked(host: Host) -> int:
        begun.set()
        try:
            return await work(host)
        finally:
            ended.set()

    def catch(number: int, _: object) -> None:
        caught.append(signal.Signals(number))
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once

    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        if number := getattr(signal, name, None):
            signal.signal(number, catch)
    future = advent.submit(tracked)
    while not (caught or future.done() or ended.wait(0.1)):
        pass
    if not caught or not future.cancel():
        return future.result()
    if begun.is_set():
        ended.wait(_STOP_SECONDS)
    return caught[0]


def _chosen(jobs: list[Job], names: list[str] | None) -> list[Job]:
    wanted = {name.casefold(): name for name in names or ()}
    for name in wanted.keys() - {job.name.casefold() for job in jobs}:
        known = ", ".join(job.name for job in jobs)
        raise invalid(f"There is no job {wanted[name][:60]!r}.", f"The jobs are: {known}.")
    return [job for job in jobs if not wanted or job.name.casefold() in wanted]


def _scheduled(jobs: list[Job]) -> list[Job]:
    from mcp_front.cli.terminal import show_warnings

    if not any(job.timetable for job in jobs):
        raise invalid(
            "--watch has nothing to do: no job has a schedule.",
            'Give a job one, such as schedule = "0 8 * * *", or leave out --watch.',
        )
    show_warnings(
        f"{job.name} has no schedule, so it is not run." for job in jobs if not job.timetable
    )
    return [job for job in jobs if job.timetable]


async def _test_notify(host: Host, jobs: list[Job], as_json: bool) -> int:
    from mcp_front.batch.jobs.job import JobReport
    from mcp_front.batch.run import delivery, notices
    from mcp_front.cli.terminal import say

    if not any(job.addresses for job in jobs):
        raise invalid("No job has a notify address.", 'Give one notify = ["https://…"].')
    status = 0
    for job in jobs:
        notice = notices.of_test(JobReport(job=job.name, started=now()))
        for address in job.addresses:
            error = await delivery.send(host, address, notice)
            status |= bool(error)
            if as_json:
                facts = {"job": job.name, "address": address.name, "delivered": not error}
                print_json(facts | ({"error": error.message, "code": error.code} if error else {}))
            else:
                say(f"{job.name}: {error.message if error else f'{address.name} took the test.'}")
    return status


def _next_run(job: Job) -> str:
    return job.timetable.after(datetime.now(job.zone)).isoformat() if job.timetable else ""


def _announce(jobs: list[Job]) -> None:
    from mcp_front.cli.terminal import note

    for job in jobs:
        note(f"Watching {job.name}: next run at {_next_run(job)}")


def _describe(jobs: list[Job], as_json: bool) -> None:
    from mcp_front.cli.terminal import say

    for job in jobs:
        items, due = [getattr(each, "url", each) for each in job.items()], _next_run(job)
        output = job.place(job.output, datetime.now(job.zone))
        if as_json:
            facts = {"job": job.name, "kind": job.kind, "output": str(output), "append": job.append}
            facts |= {"notify": [each.name for each in job.addresses]} if job.addresses else {}
            print_json(facts | ({"nextRun": due} if due else {}) | {"items": items})
            continue
        say(f"{job.name} ({job.kind})", "bold")
        more = f" and {len(items) - 3:,} more" if len(items) > 3 else ""
        say(", ".join(map(to_json, items[:3])) + more, indent=2)
        say(f"{'appends to' if job.append else 'replaces'} {output}", indent=2)
        for address in job.addresses:
            say(f"tells {address.name}", indent=2)
        if due:
            say(f"next run under --watch: {due}", indent=2)


def _show(report: JobReport, said: list[str]) -> None:
    from mcp_front.cli.terminal import note, say, show_reply

    for failure in report.failures:
        subject = failure.get("query") or failure.get("url")
        note(f"{report.job}: {subject}: {failure['error']}", "yellow")
    warnings = [f"{report.job}: {each}" for each in report.warnings if each not in said]
    show_reply({"warnings": warnings}, flags=False)
    if report.failed:
        note(f"{report.started} {report.job} failed ({report.code}): {report.error}", "bold red")
        show_reply({"hint": report.hint}, flags=False)
        return
    counts = {"seen before": report.already_seen, "failed": report.total_failures}
    counts |= {"notified": report.notified, "undelivered": report.undelivered}
    counts |= {f"skipped ({why})": count for why, count in report.skipped.items()}
    extra = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    rows = f"{report.rows:,} row{'s' * (report.rows != 1)}"
    how = "appended to" if report.appended else "written to"
    say(f"{report.started} {report.job}: {rows} {how} {report.output}{extra}")
