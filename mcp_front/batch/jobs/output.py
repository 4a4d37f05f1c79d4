"""A job's output file, which changes in one step or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from scrapy.exporters import BaseItemExporter
from scrapy.utils.misc import load_object

from advent_spiders.calls.page_request import PageArguments
from advent_spiders.environment.atomic_file import AtomicFile, writing
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.reading.variant import column_names
from advent_spiders.settings import FEED_EXPORTERS
from mcp_front.batch.jobs.job import Job, JobKind
from pipelines.rows import CHANGE_COLUMNS, PAGE_COLUMNS, SEARCH_COLUMNS, Row


def feed_format(path: Path) -> str:
    if (name := path.suffix.lower().removeprefix(".")) not in FEED_EXPORTERS:
        raise invalid(f"output is {path.name!r}, but must end in .jsonl, .csv or .md.")
    return name


def check_writable(path: Path, *, folder: bool = False) -> None:
    """Raise unless a file, or a folder, could be written at `path`. Creates nothing."""
    with writing(path):
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest == path and not folder:
            if not path.is_file():
                raise invalid(f"{path} is a folder or a device.", "Give the name of a file.")
            if not os.access(path, os.W_OK):
                raise PermissionError("it is read-only")
            nearest = path.parent
        if not nearest.is_dir():
            raise NotADirectoryError(f"{nearest} is not a folder")
        tempfile.TemporaryFile(dir=nearest).close()


class Output:
    """Gathers rows out of sight until `commit`. Its methods block.

    It drives the feed exporter itself: Scrapy's extension only logs a write that fails, and
    nothing may be marked as seen after one.
    """

    def __init__(self, job: Job, path: Path) -> None:
        self._job, self._path = job, path
        self._spool: IO[bytes] | None = None
        self._head = b""

    def open(self) -> None:
        job, name = self._job, feed_format(self._path)
        check_writable(self._path)
        columns: tuple[str, ...]
        columns = SEARCH_COLUMNS if job.kind is JobKind.SEARCH else PAGE_COLUMNS
        fields = column_names(job.fields)
        if job.changes or (isinstance(job.arguments, PageArguments) and job.arguments.since):
            fields = []  # a row is a page, whose diff names the records
        if job.changes:
            columns = ("change", *columns) if job.kind is JobKind.SEARCH else CHANGE_COLUMNS
        options: dict[str, Any] = {"record_fields": fields}
        if name == "csv":
            options |= {"fields_to_export": None if fields else columns, "delimiter": job.delimiter}
        with writing(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._spool = tempfile.TemporaryFile(dir=self._path.parent)  # noqa: SIM115
            exporter = load_object(FEED_EXPORTERS[name])
            self._exporter: BaseItemExporter = exporter(self._spool, **options)
            self._exporter.start_exporting()
            self._spool.seek(0)
            self._head = self._spool.read()
            self._extends()

    def write(self, rows: Iterable[Row]) -> None:
        with writing(self._path):
            for row in rows:
                self._exporter.export_item(row)

    def commit(self) -> None:
        assert self._spool
        with writing(self._path):
            self._exporter.finish_exporting()
            extends = self._extends()
            if extends and self._spool.tell() == len(self._head):
                return
            mode = self._path.stat().st_mode & 0o777 if self._path.exists() else 0o666
            with AtomicFile(self._path.parent, mode, self._job.identity) as new:
                if extends:
                    self._copy_earlier(new.file)
                self._spool.seek(len(self._head) if extends else 0)
                shutil.copyfileobj(self._spool, new.file)
                new.finish(self._path, durable=True)

    def close(self) -> None:
        with suppress(OSError):
            if self._spool:
                self._spool.close()

    def _extends(self) -> bool:
        """Whether there is an earlier file to add to. One that the rows would garble is refused."""
        if not self._job.append or not self._path.exists():
            return False
        with self._path.open("rb") as file:
            first = file.readline(16_384)
        if not first:
            return False
        # A spreadsheet that saves the file again drops the quotes, which does no harm.
        same = first.replace(b'"', b"").strip() == self._head.replace(b'"', b"").strip()
        if (self._head and not same) or b"\0" in first:
            raise AdventError(
                Code.REFUSED,
                f"{self._path} has other columns or another encoding than this job writes, "
                "so nothing is appended to it.",
                "Move it away or change output. In Excel, save a copy rather than the file itself.",
            )
        return True

    def _copy_earlier(self, draft: IO[bytes]) -> None:
        with self._path.open("rb") as earlier:
            shutil.copyfileobj(earlier, draft)
            earlier.seek(-1, os.SEEK_END)
            if earlier.read() != b"\n":
                draft.write(b"\r\n" if self._head else b"\n")
