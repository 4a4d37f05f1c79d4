"""`outputFile`: writes the whole result in the format that its name says."""

from __future__ import annotations

import asyncio
import json
import mimetypes
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import IO, Any

from advent_spiders.calls.replies import PageResult
from advent_spiders.core.output import (
    Writer,
    exported,
    format_of,
    output_path,
    sample,
    write_file,
)
from advent_spiders.errors import invalid
from advent_spiders.items import Page
from advent_spiders.reading.formats.source import keeps_its_lines
from advent_spiders.settings import FEED_EXPORTERS
from pipelines.base import PagePipeline

_PROSE = ("", "md", "markdown", "txt", "text")


class OutputFile(PagePipeline):
    async def run(self, item: Page) -> None:
        request, reply = item.request, item.reply
        if not request.output_file or not isinstance(reply, PageResult):
            return
        path = output_path(request.output_file, self.config, item.call)
        data = await asyncio.to_thread(_contents, path, item, reply)
        said = await asyncio.to_thread(write_file, path, data, request.overwrite, item.call)
        spooled = item.joined if item.joined and item.joined.spool else None
        is_empty = not item.snapshot.text
        item.reply = PageResult(
            url=reply.url,
            title=reply.title,
            refid="" if spooled else reply.refid,
            total_length=spooled.length if spooled else reply.total_length,
            total_pages=reply.total_pages,
            ended=reply.ended,
            next_url=reply.next_url,
            hint=reply.hint if is_empty else "",
            warnings=reply.warnings + said,
            path=str(path),
            size=path.stat().st_size,
            total_records=spooled.records if spooled else reply.total_records,
            records=sample(reply.records) if reply.records else None,
            product=reply.product,
            images=reply.images if item.snapshot.screenshot else [],
        )


@cache
def _types() -> mimetypes.MimeTypes:
    """Python's own table, the same on every machine. To make it reads the system's files."""
    types = mimetypes.MimeTypes()
    types.add_type("image/webp", ".webp")
    return types


def _contents(path: Path, item: Page, reply: PageResult) -> bytes | Writer:
    snapshot, name, text = item.snapshot, format_of(path), reply.content or reply.answer
    named = _types().guess_type(f"file.{name}")[0] or ""
    if (kind := snapshot.document.content_type) and snapshot.document.image:
        if name and named != kind:
            ending = _types().guess_extension(kind) or "no ending"
            raise invalid(f"outputFile ends in .{name}, but this is {kind}.", f"Use {ending}.")
        return snapshot.source
    if snapshot.screenshot and name == "png":
        reply.images = []
        return snapshot.screenshot
    if name == "json":
        return json.dumps(reply.as_dict(), ensure_ascii=False, indent=1).encode(errors="replace")
    is_markup = item.request.format == "html" and named in (kind, "text/html")
    # Source code has endings without number, and is given as it was served.
    is_source = keeps_its_lines(kind) and name not in FEED_EXPORTERS and _is_text(name, named)
    if text and (name in _PROSE or is_markup or is_source):
        return text.encode(errors="replace")
    if name not in (*_PROSE, *FEED_EXPORTERS):
        raise invalid(
            f"outputFile ends in .{name}, but this result is no such file.",
            "Use .md, .json, .jsonl, .csv or .xlsx; .png with `screenshot`; .html with format: "
            "html. download saves a file as it is.",
        )
    spool = item.joined and item.joined.spool
    replies = _spooled(spool) if spool else [reply.as_dict()]
    return exported(Path("rows.md") if name in _PROSE else path, replies, item.request.columns)


def _is_text(name: str, named: str) -> bool:
    is_office = name in ("docx", "xls", "pptx", "odt", "ods", "epub")
    return not is_office and (not named or bool(re.search("^text/|xml|script|x-sh|x-tex", named)))


def _spooled(spool: IO[str]) -> Iterator[Any]:
    with spool:
        spool.seek(0)
        yield from map(json.loads, spool)
