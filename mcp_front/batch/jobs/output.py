"""A job's output file, which changes in one step or not at all."""

from __future__ import annotations

import io
import json
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.core.output import check_writable, exporter_for
from advent_spiders.environment.atomic_file import AtomicFile, writing
from advent_spiders.errors import AdventError, Code
from mcp_front.batch.jobs.job import Job, JobKind
from pipelines.exporters import Exporter, TableExporter
from pipelines.rows import CHANGE_COLUMNS, IMAGE_COLUMNS, PAGE_COLUMNS, SEARCH_COLUMNS, Row


class Output:
    """Gathers rows out of sight until `commit`. Its methods block.

    It drives the feed exporter itself: Scrapy's extension only logs a write that fails, and
    nothing may be marked as seen after one.
    """

    def __init__(self, job: Job, path: Path) -> None:
        self._job, self._path = job, path
        self._spool: IO[bytes] | None = None

    def open(self) -> None:
        check_writable(self._path)
        with writing(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._spool = tempfile.TemporaryFile(dir=self._path.parent)  # noqa: SIM115
            self._extends(self._exporter(io.BytesIO()))

    def write(self, rows: Iterable[Row]) -> None:
        assert self._spool
        with writing(self._path):
            self._spool.writelines(f"{json.dumps(row)}\n".encode() for row in rows)

    def commit(self) -> None:
        assert self._spool
        with writing(self._path):
            extends = self._extends(self._exporter(io.BytesIO()))
            if extends and not self._spool.tell():
                return
            self._spool.seek(0)
            mode = self._path.stat().st_mode & 0o777 if self._path.exists() else 0o666
            with AtomicFile(self._path.parent, mode, self._job.identity) as new:
                exporter = self._exporter(new.file)
                if extends:
                    exporter.carry_on(self._path)
                else:
                    exporter.start_exporting()
                for line in self._spool:
                    exporter.export_item(json.loads(line))
                exporter.finish_exporting()
                new.finish(self._path, durable=True)

    def close(self) -> None:
        with suppress(OSError):
            if self._spool:
                self._spool.close()

    def _exporter(self, file: IO[bytes]) -> Exporter:
        job, kind = self._job, exporter_for(self._path, "output")
        columns: tuple[str, ...]
        columns = SEARCH_COLUMNS if job.kind is JobKind.SEARCH else PAGE_COLUMNS
        if isinstance(job.arguments, SearchArguments) and job.arguments.topic == "images":
            columns = IMAGE_COLUMNS
        fields = job.columns
        if job.changes:
            columns = ("change", *columns) if job.kind is JobKind.SEARCH else CHANGE_COLUMNS
        options: dict[str, Any] = {"record_fields": fields, "delimiter": job.delimiter}
        if issubclass(kind, TableExporter) and not fields:
            options["fields_to_export"] = columns
        exporter: Exporter = kind(file, **options)
        return exporter

    def _extends(self, exporter: Exporter) -> bool:
        """Whether there is an earlier file to add to. One that the rows would garble is refused."""
        if not (self._job.append and self._path.exists() and self._path.stat().st_size):
            return False
        if not exporter.continues(self._path):
            raise AdventError(
                Code.REFUSED,
                f"{self._path} has other columns or another encoding than this job writes, or "
                "another program has saved it, so nothing is appended to it.",
                "Move it away or change output. In Excel, save a copy rather than the file itself.",
            )
        return True
