"""A worker for benchmarks/crawl.py that answers each visit at once, with no request.

Its pages are those of pages.test, on any host, as a real worker would send them.
"""

from __future__ import annotations

import asyncio
import sys
from typing import Any
from urllib.parse import urlsplit

import saq
from crawl_sites import parts_of

from advent_spiders.calls.replies import now
from advent_spiders.crawling.cluster import wire
from advent_spiders.crawling.visit import Outcome
from advent_spiders.reading.document import Document
from advent_spiders.stores.snapshot import Snapshot

PLACES = 64


async def visit(_: Any, /, *, start: str, visit: Any, **__: Any) -> dict[str, Any]:
    if visit["guide"]:
        return wire.dump_outcome(Outcome(is_list=True, skipped="noList"))
    title, paragraphs, targets = parts_of(int(urlsplit(visit["url"]).path[1:] or 0))
    text = "\n\n".join([f"# {title}", *paragraphs])
    document = Document(text, "text/html", title=f"{title} (stand-in)")
    links = {f"{start}{n}": f"Part {n}" for n in targets}
    snapshot = Snapshot(visit["url"], document, "direct", now())
    return wire.dump_outcome(Outcome(snapshot, list(links.items())))


async def main(url: str) -> None:
    queue = saq.Queue.from_url(url, name=f"advent-{wire.VERSION}")
    worker = saq.Worker(queue, [("visit", visit)], concurrency=PLACES, metadata={"places": PLACES})
    worker.timers["worker_info"] = 2
    worker.SIGNALS = []  # nothing is worth finishing
    await worker.worker_info(3)
    print("Working", flush=True)
    await worker.start()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
