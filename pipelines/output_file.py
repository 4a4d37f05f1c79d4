"""`outputFile`: writes the whole result to a file, and replies with only its path and size."""

from __future__ import annotations

import asyncio
import io
import json
from dataclasses import replace

from scrapy.utils.misc import load_object

from advent_spiders.calls.replies import PageResult
from advent_spiders.core.output import output_path, write_file
from advent_spiders.errors import invalid
from advent_spiders.items import Page
from advent_spiders.settings import FEED_EXPORTERS
from pipelines.base import PagePipeline


class OutputFile(PagePipeline):
    async def run(self, item: Page) -> None:
        request, reply = item.request, item.reply
        if not request.output_file or not isinstance(reply, PageResult):
            return
        path = output_path(request.output_file, self.config, item.call)
        if item.snapshot.document.image:
            data = item.snapshot.source
        elif item.snapshot.screenshot and path.suffix.lower() == ".png":
            data, reply.images = item.snapshot.screenshot, []
        elif path.suffix.lower() in (".png", ".jpg", ".jpeg", ".webp", ".gif"):
            raise invalid(
                f"outputFile names a {path.suffix} picture, but this result is not one.",
                "Use .md for the text, or .png with screenshot for the picture.",
            )
        elif reply.records is not None and path.suffix.lower()[1:] in FEED_EXPORTERS:
            rows = io.BytesIO()
            load_object(FEED_EXPORTERS[path.suffix.lower()[1:]])(rows).export_item(reply.as_dict())
            data = rows.getvalue()
        elif path.suffix.lower() != ".json" and (text := reply.content or reply.answer):
            data = text.encode(errors="replace")
        else:
            data = json.dumps(reply.as_dict(), ensure_ascii=False, indent=1).encode(
                errors="replace"
            )
        said = await asyncio.to_thread(write_file, path, data, request.overwrite, item.call)
        reply.warnings += said
        item.reply = replace(
            PageResult(
                url=reply.url, title=reply.title, refid=reply.refid, warnings=reply.warnings
            ),
            total_length=reply.total_length,
            total_records=reply.total_records,
            hint=reply.hint if not item.snapshot.text else "",
            path=str(path),
            size=len(data),
            images=reply.images if item.snapshot.screenshot else [],
        )
