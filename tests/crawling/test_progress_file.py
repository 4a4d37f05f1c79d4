"""Each crawl clears old progress away, in a folder that other crawls are changing."""

import asyncio
import os
import time
from pathlib import Path

from advent_spiders.crawling.progress_file import KEPT_SECONDS, progress_file
from advent_spiders.crawling.request import CrawlRequest


def left_by_a_crawl(home, ages):
    """The files that remain, of those last written so many seconds ago."""

    async def crawl():
        async with progress_file(home, CrawlRequest(url="https://site.test/", resume=True)):
            pass

    (home / "crawls").mkdir()
    for name, age in ages.items():
        (path := home / "crawls" / name).touch()
        os.utime(path, (time.time() - age,) * 2)
    asyncio.run(crawl())
    return {name for name in ages if (home / "crawls" / name).exists()}


def test_progress_is_as_old_as_its_latest_file(tmp_path):
    old = KEPT_SECONDS + 60
    ages = {"old.db": old, "old.db-wal": old, "logged.db": old, "logged.db-wal": 0, "a [1].db": 0}
    assert left_by_a_crawl(tmp_path, ages) == {"logged.db", "logged.db-wal", "a [1].db"}


def test_another_crawl_may_end_while_the_folder_is_read(tmp_path, monkeypatch):
    listing = Path.glob

    def then_it_ends(folder, pattern):
        found = sorted(listing(folder, pattern))
        (folder / "ending.db").unlink(missing_ok=True)
        return found

    monkeypatch.setattr(Path, "glob", then_it_ends)
    ages = {"ending.db": 0, "old.db": KEPT_SECONDS + 60, "recent.db": 0}
    assert left_by_a_crawl(tmp_path, ages) == {"recent.db"}
