"""The `download` spider: saves one address to a file, in constant memory."""

from __future__ import annotations

import asyncio
import hashlib
import mimetypes
from collections.abc import AsyncIterator
from email.message import Message
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.arguments import read_arguments
from advent_spiders.calls.call import Call
from advent_spiders.calls.download_request import DownloadArguments, DownloadResult
from advent_spiders.calls.page_request import web_url
from advent_spiders.calls.replies import Failure
from advent_spiders.core.output import output_path, refuse_existing, safe_name
from advent_spiders.core.spider import AdventSpider
from advent_spiders.environment.atomic_file import AtomicFile, writing
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import header, status_error
from advent_spiders.network.walls import classify
from advent_spiders.urls import page_address
from advent_spiders.verdict import CONTENT, Kind, Verdict


class _ToFile:
    def __init__(self, file: BinaryIO, target: Path, call: Call) -> None:
        self._file, self._target, self._call = file, target, call
        self.digest, self.size, self._length = hashlib.sha256(), 0, 0

    def begin(self, length: int) -> None:
        self._file.seek(0)
        self._file.truncate()
        self.digest, self.size, self._length = hashlib.sha256(), 0, length

    def write(self, chunk: bytes) -> None:
        with writing(self._target):
            self._file.write(chunk)
        self.digest.update(chunk)
        self.size += len(chunk)
        self._call.progress("downloading", self.size, self._length)


class DownloadSpider(AdventSpider):
    """Saves a file as the `download` tool does."""

    name = "download"

    async def start(self) -> AsyncIterator[Any]:
        self.call = self.call.extended()
        try:
            arguments = read_arguments(DownloadArguments, self.arguments, self.call.warn)
            yield (await self.save(arguments)).as_dict()
        except AdventError as error:
            yield self.for_feed(Failure(error=error))

    def check(self, response: Response) -> None:
        if response.status >= 300:
            raise status_error(response, Code.LOGIN_REQUIRED if response.status == 401 else None)

    async def save(self, arguments: DownloadArguments) -> DownloadResult:
        url, overwrite = web_url(arguments.url), arguments.overwrite
        given = str(arguments.path or ".")
        target = output_path(given, self.config, self.call)
        in_folder = given == "." or given.endswith(("/", "\\")) or target.is_dir()
        if not in_folder:
            refuse_existing(target, overwrite)
        with writing(target), AtomicFile(target if in_folder else target.parent) as new:
            sink = _ToFile(new.file, target, self.call)
            request = Request(url, meta={"sink": sink, "judge": _judge, "given": True})
            if urlsplit(url).path.lower().endswith((".gz", ".tgz", ".svgz")):
                # Servers label these as encoded, but the packed bytes are the file.
                request.headers["Accept-Encoding"], request.meta["raw"] = "identity", True
            response = await self.fetch(request)
            kind = header(response, "Content-Type").partition(";")[0].strip()
            if in_folder:
                # Checked again: the name may be that of a link which leads elsewhere.
                target = output_path(str(target / _name(response, kind)), self.config, self.call)
            with writing(target):
                await asyncio.to_thread(new.finish, target, overwrite=overwrite)
        if kind == "text/html" and target.suffix.lower() not in ("", ".html", ".htm"):
            self.call.warn(f"The site sent a web page, not a {target.suffix} file.")
        return DownloadResult(
            path=str(target),
            size=sink.size,
            content_type=kind or "application/octet-stream",
            sha256=sink.digest.hexdigest(),
            url=page_address(response.url),
            warnings=self.call.warnings,
        )


def _judge(response: Response) -> Verdict:
    """A script shell is a fine thing to save; a wall in place of the file is not."""
    verdict = classify(response)
    return CONTENT if verdict.kind is Kind.SHELL else verdict


def _name(response: Response, kind: str) -> str:
    message = Message()
    message["Content-Disposition"] = " ".join(header(response, "Content-Disposition").split())
    stated = unquote(message.get_filename() or urlsplit(response.url).path)
    name = stated.replace("\\", "/").rpartition("/")[2].strip(" .") or "download"
    return safe_name(name if Path(name).suffix else name + (mimetypes.guess_extension(kind) or ""))
