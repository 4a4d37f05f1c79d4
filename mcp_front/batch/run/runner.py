"""Runs jobs: each once, or each on its schedule. One job's failure spares the rest."""

from __future__ import annotations

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from typing import Any

from advent_spiders.calls.page_request import PageArguments
from advent_spiders.calls.replies import now
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.crawling.request import CrawlRequest
from advent_spiders.errors import AdventError, Code, expected
from advent_spiders.stores import notices as outbox
from advent_spiders.stores import seen
from mcp_front.batch.jobs.job import Job, JobReport
from mcp_front.batch.jobs.output import Output
from mcp_front.batch.run import crawls, delivery, locks, notices, pages, searches
from mcp_front.batch.run.concurrency import on_disk, uninterrupted
from mcp_front.batch.run.job_run import JobRun
from mcp_front.host import Host

Tell = Callable[[JobReport], object]


async def run_once(host: Host, jobs: Sequence[Job], tell: Tell) -> list[JobReport]:
    """Run the jobs one after another. Raises if any of them is running elsewhere."""
    reports = []
    with locks.running(jobs, host.config.home):
        for job in jobs:
            reports.append(await _run(host, job, nullcontext()))
            tell(reports[-1])
    return reports


async def watch(host: Host, jobs: Sequence[Job], tell: Tell, ready: Callable[[], object]) -> None:
    """Run each job whenever it is due, until cancelled. Times that pass meanwhile are skipped."""

    async def keep(job: Job) -> None:
        while job.timetable:
            await job.timetable.wait()
            tell(await _run(host, job, locks.running([job], host.config.home)))

    with locks.watching(jobs, host.config.home):
        ready()
        try:
            async with asyncio.TaskGroup() as group:
                for job in jobs:
                    group.create_task(keep(job))
        except ExceptionGroup as errors:  # a run raises nothing, but `tell` may lose its pipe
            raise errors.exceptions[0] from None


async def _run(host: Host, job: Job, lock: AbstractContextManager[None]) -> JobReport:
    report = JobReport(job=job.name, started=now(), already_seen=0 if job.seen_name else None)
    began = time.monotonic()
    with _failing(host, report), lock:
        with _failing(host, report):
            await _attempt(host, job, report)
            report.status = "partial" if report.total_failures else "completed"
        if job.addresses:
            await _notify(host, job, report)
    # A scheduler keeps this in its log.
    for name in ("error", "hint", "failures", "warnings"):
        setattr(report, name, host.process.secrets.concealed(getattr(report, name)))
    report.seconds = round(time.monotonic() - began, 1)
    return report


@contextmanager
def _failing(host: Host, report: JobReport) -> Iterator[None]:
    try:
        yield
    except Exception as raised:
        error = expected(raised).masked(host.process.secrets.mask)
        report.status, report.error = "failed", error.message
        report.code, report.hint = error.code.value, error.hint
        report.rows = report.rows if report.output else 0


async def _attempt(host: Host, job: Job, report: JobReport) -> None:
    moment = datetime.now(job.zone)
    path = job.place(job.output, moment)
    output = Output(job, path)
    run = JobRun(host, job, moment, output, report)

    troubles, troubled = run.troubles, f"failing {job.identity}"

    def settle(db: sqlite3.Connection) -> None:
        if job.addresses and troubles.state:
            run.marks[troubled] = troubles.state
        if job.seen_name:
            label = "" if job.seen_name == job.only_new else f"{job.name} in {job.source}"
            seen.mark(db, job.seen_name, run.marks, report.started, label)
        recovered = outbox.set_failing(db, job.identity, False)
        if job.addresses and (report.rows or recovered or troubles.recovered):
            outbox.add(
                db, job.identity, notices.of_run(report, run.news, recovered, troubles.recovered)
            )
        if job.addresses and troubles.lasting:
            outbox.add(db, job.identity, notices.of_failing_pages(report, troubles.lasting))

    async def commit() -> None:
        await on_disk(output.commit)
        report.output, report.appended = str(path), job.append
        # After the output: a crash between the two repeats rows, where the reverse would lose them.
        if job.seen_name or job.addresses:
            await host.process.seen.database.write(settle)

    try:
        if job.changes:
            await host.process.seen.drop_drafts(job.seen_name)  # of a run that failed
        if job.seen_name and job.addresses:
            troubles.load(await run.recall(troubled))
        items = await on_disk(lambda: job.items(report.warnings.append))
        await on_disk(output.open)
        await _gather(run, items)
        _judge(run)
        await uninterrupted(commit())
    finally:
        output.close()


async def _gather(run: JobRun, items: list[Any]) -> None:
    match arguments := run.job.arguments:
        case SearchArguments():
            await searches.gather(run, arguments, items)
        case PageArguments():
            await pages.gather(run, arguments, items)
        case CrawlRequest():
            await crawls.gather(run, arguments)


async def _notify(host: Host, job: Job, report: JobReport) -> None:
    def note_failure(db: sqlite3.Connection) -> None:
        if outbox.set_failing(db, job.identity, True):
            outbox.add(db, job.identity, notices.of_failure(report))

    try:
        if report.failed:
            await host.process.seen.database.write(note_failure)
        await delivery.deliver(host, job, report)
    except AdventError as error:
        report.warnings.append(f"Notices cannot be kept: {error.message}")
        # A full disk is just what the user must hear of.
        for address in job.addresses if report.failed else ():
            await delivery.send(host, address, notices.of_failure(report))


def _judge(run: JobRun) -> None:
    """Raise if the run must count as failed."""
    report = run.report
    if report.total_failures and (run.job.strict or not run.succeeded):
        first = report.failures[0] if report.failures else {}
        total = report.total_failures + run.succeeded
        raise AdventError(
            Code(first.get("code", Code.HTTP_ERROR)),
            f"{report.total_failures:,} of {total:,} failed, so nothing was written.",
            first.get("hint", "") if not run.succeeded else "Without strict, the rest is kept.",
        )
