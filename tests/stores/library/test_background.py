"""Migration, forgetting, trimming and damage."""

import asyncio
import json
import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from advent_spiders.environment.config import Config
from advent_spiders.meaning.model import Model
from advent_spiders.reading.document import Document
from advent_spiders.stores.library import eviction, index, schema, steps
from advent_spiders.stores.library.library import CRAWLED_SECONDS, Library
from advent_spiders.stores.snapshot import Snapshot
from tests.conftest import blocking
from tests.support.pages import FILLER, article
from tests.support.processes import advent_command


def page(name, text=""):
    text = text or f"# Notes\n\n{FILLER * 3}\n\nThe word of this page is mark{name}z."
    return Snapshot(
        f"https://site.test/{name}", Document(text, "text/markdown", title="Notes"), "http", "2026"
    )


def noise(seed, size):
    return random.Random(seed).randbytes(size * 4 // 9).hex(" ", 4)


def connect(home):
    db = sqlite3.connect(home / "library.db", isolation_level=None)
    db.row_factory = sqlite3.Row
    return db


def as_version_1(db, snapshot):
    schema.insert(db, snapshot, "", "", 9999)
    schema.index(db, snapshot)


def version_1(home, pages):
    db = connect(home)
    db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; {schema.MIGRATIONS[0]}")
    db.executescript("PRAGMA user_version = 1; PRAGMA synchronous = OFF")
    for snapshot in pages:
        as_version_1(db, snapshot)
    return db


async def split(pages):
    return [index.split_all(*each) for each in pages]


def using(home, work, servers=1, **settings):
    async def run():
        config = Config.load({"ADVENT_HOME": str(home), "ADVENT_MEANING": "0"} | settings)
        libraries = [Library(config, split, Model(config, dict)) for _ in range(servers)]
        try:
            await work(*libraries)
        finally:
            for library in libraries:
                await library.close()

    blocking(lambda: asyncio.run(run()))


async def search(library, words):
    found, warnings, _ = await library.search(words, 10, lambda url, hosts: True)
    return [each.url.rpartition("/")[2] for each in found], warnings


def test_two_servers_migrate_version_1_at_once(tmp_path):
    pages = [page(n) for n in range(40)]
    version_1(tmp_path, pages).close()

    async def work(one, two):
        await asyncio.gather(search(one, "mark7z"), search(two, "mark39z"))
        while (answer := await search(one, "mark39z"))[1]:
            assert "not yet indexed" in answer[1][0]
        assert answer[0] == ["39"]
        assert [(await two.get(each.refid)).text for each in pages] == [p.text for p in pages]

    using(tmp_path, work, servers=2)
    with closing(connect(tmp_path)) as db:
        assert not db.execute("SELECT 1 FROM sqlite_schema WHERE name GLOB 'words*'").fetchall()
        db.execute("INSERT INTO passages (passages) VALUES ('integrity-check')")


def indexing(db, *refids):
    pages = {refid: index.split(*index.queued(db, refid)) for refid in refids}
    return index.add(db, pages)


def test_pages_indexed_together_each_get_their_own_passages(tmp_path):
    sizes = {"a": 3, "b": 195, "c": 200, "d": 1}
    pages = [
        page(name, "".join(f"## Part {n}\n\nAbout {name}x.\n\n" for n in range(size)))
        for name, size in sizes.items()
    ]
    with closing(version_1(tmp_path, pages)) as db:
        db.executescript(schema.MIGRATIONS[1])
        list(indexing(db, *(each.refid for each in pages)))
        query = f"SELECT count(*) FROM passages GROUP BY rowid >> {index.BITS}, body"
        assert [count for (count,) in db.execute(query)] == list(sizes.values())
        assert index.waiting(db) == 0


def test_indexing_that_was_cut_off_or_is_done_twice_at_once_comes_out_whole(tmp_path):
    long = page("long", "".join(f"## Part {n}\n\nAbout thing{n}.\n\n" for n in range(700)))
    with closing(version_1(tmp_path, [long])) as db, closing(connect(tmp_path)) as other:
        db.executescript(schema.MIGRATIONS[1])
        next(indexing(db, long.refid))
        assert index.waiting(db) == 1
        list(
            zip(
                indexing(db, long.refid),
                indexing(other, long.refid),
                strict=False,
            )
        )
        starts = [start for (start,) in db.execute("SELECT start FROM passages")]
        assert (len(starts), len(set(starts)), index.waiting(db)) == (700, 700, 0)


def test_migrating_a_nearly_full_library_costs_no_page(tmp_path):
    pages = [page(n, f"{noise(n, 12_000)} mark{n}z") for n in range(26)]
    version_1(tmp_path, pages).close()

    async def work(library):
        while "soon" in (answer := await search(library, "mark25z"))[1][0]:
            pass
        assert "pages are not yet indexed" in answer[1][0] and "ADVENT_LIBRARY_MB" in answer[1][0]
        assert all([await library.get(each.refid) for each in pages])

    using(tmp_path, work, ADVENT_LIBRARY_MB="1")


def test_trimming_takes_the_oldest_in_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "STEP_SECONDS", 0)
    with closing(version_1(tmp_path, [page(n, noise(n, 9000)) for n in range(60)])) as db:
        db.executescript(schema.MIGRATIONS[1])
        for (refid,) in db.execute("SELECT refid FROM pages").fetchall():
            list(indexing(db, refid))
        limit, counts = schema.size(db) - 1, [60]
        while eviction.trim(db, limit):
            counts.append(db.execute("SELECT count(*) FROM pages").fetchone()[0])
        assert set(counts) == set(range(counts[-1], 61)) and 48 <= counts[-1] <= 56
        assert schema.size(db) < 0.95 * limit
        assert db.execute("SELECT min(id) FROM pages").fetchone()[0] == 61 - counts[-1]


def test_no_single_page_empties_the_library(tmp_path):
    async def work(library):
        await library.keep(page("small"))
        for size, said in ((300_000, "to search"), (3_000_000, "until the server restarts")):
            large = page("large", noise(size, size))
            assert said in await library.keep(large, promise=CRAWLED_SECONDS)
            assert (await library.get(large.refid)).text == large.text
        assert await search(library, "marksmallz") == (["small"], [])

    using(tmp_path, work, ADVENT_LIBRARY_MB="1")


def test_whichever_block_is_zeroed_a_search_is_right_or_says_why_not(tmp_path):
    pages, whole = [page(n) for n in range(12)], tmp_path / "whole"
    outcomes = set()

    async def fill(library):
        for each in pages:
            await library.keep(each, promise=CRAWLED_SECONDS)

    async def work(one, two):
        found, warnings = await search(one, "mark5z garden")
        lost = "crawl again" in "".join(warnings)
        assert found[:1] == ["5"] or lost
        assert (await search(two, "mark5z garden"))[0] == found
        assert len(list(home.glob("*.damaged-*[0-9]"))) == len(warnings)
        outcomes.add((bool(warnings), lost))

    using(whole, fill)
    data = (whole / "library.db").read_bytes()
    for start in range(0, len(data), 4096):
        home = shutil.copytree(whole, tmp_path / str(start))
        (home / "library.db").write_bytes(data[:start] + bytes(4096) + data[start + 4096 :])
        using(home, work, servers=2)
    assert outcomes == {(False, False), (True, False), (True, True)}


@pytest.mark.parametrize("movable", [True, False])
def test_a_second_server_moves_to_the_replacement(tmp_path, monkeypatch, movable):
    def as_on_windows(*_):
        raise PermissionError("Sharing violation")

    async def work(one, two):
        if not movable:
            monkeypatch.setattr(os, "replace", as_on_windows)
        await two.keep(page(1), promise=CRAWLED_SECONDS)
        with closing(connect(tmp_path)) as db:
            db.execute("UPDATE passages_data SET block = x'ffffffffffffffffff' WHERE id = 10")
            db.execute("UPDATE pages SET promised = promised + 1")
        found, [warning] = await search(one, "mark1z")
        assert found == ["1"] and "All 1 pages were recovered" in warning
        await two.keep(page(2), promise=CRAWLED_SECONDS)
        assert await search(one, "mark2z") == (["2"], [])
        assert len(list(tmp_path.glob("*.damaged-*[0-9]"))) == 1

    using(tmp_path, work, servers=2)


@pytest.fixture
def held(web, advent):
    urls = ["a.test/docs/1", "a.test/docs/2", "a.test/docs2", "www.b.test/?p=1", "b.test/?p=2"]
    for url in urls:
        word = "zanzibarite" if "docs/" in url else "plain"
        web.route(url.partition("?")[0], article(f"{FILLER * 3} {word} {len(url)}."))
    return [advent.get_page(url)["refid"] for url in urls]


def test_list_and_forget(env, advent, held):
    def sites(**options):
        return {row["site"]: row["pages"] for row in advent.call("library", **options)["sites"]}

    assert sites() == {"a.test": 3, "b.test": 2} and sites(site="a.test/docs") == {"a.test": 2}
    assert "site is required" in advent.call("library", action="forget")["error"]
    assert advent.call("library", action="forget", site="test")["removed"] == 0
    assert advent.call("library", action="forget", site="https://A.test/docs/") == {"removed": 2}
    assert advent.get_page(held[0])["code"] == "not_found"
    assert not advent.web("zanzibarite", engines="library")["results"]
    for file in Path(env["ADVENT_HOME"]).glob("library.db*"):
        assert b"zibarit" not in file.read_bytes() and b"docs/1" not in file.read_bytes()
    assert advent.api.library("forget", "b.test/?p=2").removed == 1
    assert advent_command(env, "library", "forget", "b.test").stdout == "Removed 1 pages.\n"
    assert advent_command(env, "library", "clear", "a.test").returncode
    [row] = json.loads(advent_command(env, "library", "list", "--json").stdout)["sites"]
    assert (row["site"], row["pages"], row["newest"][:2]) == ("a.test", 1, "20")


def test_what_version_2_held_in_words_becomes_fields(tmp_path):
    hint = "select matches nothing. The page repeats no block."
    empty, file = page("empty"), page("file", "Binary file: video/mp4, 9 bytes.")
    empty.document.warnings = ["Another warning.", hint]
    with closing(version_1(tmp_path, [empty, file])) as db:
        db.execute("UPDATE pages SET facts = json_remove(facts, '$.no_match', '$.binary')")

    async def work(library):
        first, second = [(await library.get(each.refid)).document for each in (empty, file)]
        assert (first.no_match, first.warnings) == (hint, ["Another warning."])
        assert (first.is_opaque, second.is_opaque) == (False, True)

    using(tmp_path, work)
