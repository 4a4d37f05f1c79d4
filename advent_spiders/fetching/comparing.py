"""What a watch and `since` do to compare like with like, and to leave out noise."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime

from advent_spiders.calls.page_request import PageArguments
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError
from advent_spiders.fetching.page_fetch import masked
from advent_spiders.reading.changes.lens import Lens
from advent_spiders.reading.changes.moving import settled
from advent_spiders.reading.read import read_variant
from advent_spiders.reading.variant import Variant
from advent_spiders.stores.snapshot import Snapshot

Again = Callable[[], Awaitable[Snapshot]]


def lens_of(variant: Variant) -> Lens:
    product = variant.format == "product"
    lens = Lens(records=product or bool(variant.fields), product=product)
    if not isinstance(variant, PageArguments):
        return lens
    how = {name: getattr(variant, name) for name in ("find", "regex", "match_case")}
    return replace(lens, **how, context=variant.context_chars)


async def reread(process: Process, refid: str, variant: Variant, seconds: float) -> Snapshot | None:
    """An earlier copy as a watch reads it today, if the library still has its response."""
    page = await process.library.get(refid, with_source=True)
    if not (page and page.source):
        return None
    source = (page.source, page.source_type, page.url, replace(variant.variant, watched=True))
    document = await process.workers.run(read_variant, *source, seconds=seconds)
    return masked(replace(page, document=document), process)


async def steady(
    process: Process, old: str, page: Snapshot, again: Again, lens: Lens, seconds: float
) -> str:
    """The page's text without what moves with each request. If asking fails, all of it counts."""
    # A clock must have had a second to move; `retrieved` is rounded down.
    age = time.time() - datetime.fromisoformat(page.retrieved).timestamp()
    await asyncio.sleep(min(max(2 - age, 0), 1))
    try:
        later = (await again()).compared
    except AdventError:
        return page.compared
    if later == page.compared or not later.strip():
        return page.compared
    return await process.workers.run(settled, old, page.compared, later, lens, seconds=seconds)
