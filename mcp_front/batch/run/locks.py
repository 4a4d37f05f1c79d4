"""Keeps a job from running twice at once. The system frees a lock when its process dies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from advent_spiders.environment.userfiles import make_private_folder
from advent_spiders.errors import AdventError, Code
from mcp_front.batch.jobs.job import Job, digest


@contextmanager
def running(jobs: Iterable[Job], home: Path) -> Iterator[None]:
    """Hold all of `jobs` and their outputs, or none."""
    with ExitStack() as held:
        for job in jobs:
            output = job.place(job.output)
            busy = f"The job {job.name!r} is already running."
            held.enter_context(_lock(home, f"job {job.identity}", busy))
            busy = f"Another job is already writing {output}."
            held.enter_context(_lock(home, f"output {output}", busy))
        yield


@contextmanager
def watching(jobs: Iterable[Job], home: Path) -> Iterator[None]:
    with ExitStack() as held:
        for job in jobs:
            busy = f"The job {job.name!r} is already being watched."
            held.enter_context(_lock(home, f"watch {job.identity}", busy))
        yield


@contextmanager
def _lock(home: Path, name: str, busy: str) -> Iterator[None]:
    folder = home / "locks"
    lock = FileLock(folder / f"batch-{digest(name)}.lock", timeout=0)
    try:
        make_private_folder(home)
        make_private_folder(folder)
        lock.acquire()
    except Timeout:
        raise AdventError(
            Code.REFUSED, busy, "Wait for that process, or stop it. Its lock ends with it."
        ) from None
    except OSError as error:
        raise AdventError(
            Code.REFUSED,
            f"No lock can be made in {folder}: {error.strerror}.",
            "Set ADVENT_HOME to a folder that you can write to.",
        ) from error
    try:
        yield
    finally:
        lock.release()
