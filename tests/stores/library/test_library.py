import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.conftest import blocking
from tests.support.pages import FILLER, article, in_turn
from tests.support.processes import ADVENT, advent_command, eventually, is_private, served
from tests.support.web import Reply


@pytest.fixture
def file(env, web):
    web.route("site.test/*", lambda visit: article(f"{FILLER * 3} Page{visit.path[1:]}."))
    return Path(env["ADVENT_HOME"], "library.db")


def sql(file, statement):
    with closing(sqlite3.connect(file)) as db, db:
        return db.execute(statement).fetchall()


def found(advent, query, **options):
    return [result["url"] for result in advent.web(query, engines="library", **options)["results"]]


def test_a_refid_names_the_same_text_after_a_restart_and_a_change(web, start, file):
    web.route("site.test/", in_turn(article("Old words. " * 30), article("New words. " * 30)))
    old = start().get_page("site.test")
    advent = start()
    assert advent.get_page("site.test")["cached"]
    assert "New" in advent.get_page("site.test", useCache=False)["content"]
    assert advent.get_page(old["refid"])["content"] == old["content"]
    assert (found(advent, "old"), found(advent, "new")) == ([], ["https://site.test/"])
    assert "cached" not in start(ADVENT_CACHE_SECONDS="0").get_page("site.test")
    assert is_private(file)


def test_search_is_offline_stemmed_and_knows_chinese(web, advent, file):
    web.route(
        "zh.test/",
        article("机器学习是人工智能的一个分支，研究如何从数据中学习。" * 8, title="入门"),
    )
    web.route("en.test/", article("Kettles were boiling in the lighthouse. " * 8))
    advent.get_page(urls=["zh.test", "en.test", "site.test/1"])
    requests = len(web.seen)
    [result] = advent.web("人工智能", engines="library")["results"]
    assert "人工智能" in result["passages"][0]["context"] and result["refid"]
    assert found(advent, "boil kettle") == ["https://en.test/"]
    assert found(advent, "garden lighthouse", includeDomains="site.test") == ["https://site.test/1"]
    for syntax in ('kettle" OR', "kettle NEAR(", "-kettle* ^x:", "kettle'); DROP TABLE pages"):
        assert "https://en.test/" in found(advent, syntax)
    assert found(advent, "!!!") == [] and len(web.seen) == requests


def test_size_is_bounded_and_the_newest_pages_stay(web, start, file):
    chance = random.Random(1)
    web.route(
        "big.test/*", lambda _: Reply(chance.randbytes(32_000).hex(" ", 4), 200, "text/plain")
    )
    advent = start(ADVENT_LIBRARY_MB="1")
    refids = [advent.get_page(f"big.test/{n}")["refid"] for n in range(30)]
    assert advent.get_page(refids[0])["code"] == "not_found"
    assert all("content" in advent.get_page(refid) for refid in refids[-2:])
    blocking(advent.api.close)
    assert file.stat().st_size < 2 << 20


def test_age_is_bounded(start, file):
    old = start().get_page("site.test/1")["refid"]
    sql(file, "UPDATE pages SET stored = stored - 31 * 86400, promised = 0")
    advent = start()
    advent.get_page("site.test/2")
    eventually(lambda: len(sql(file, "SELECT id FROM pages")) == 1)  # no call waits for trimming
    assert advent.get_page(old)["code"] == "not_found"
    assert found(advent, "garden") == ["https://site.test/2"]


def test_switched_off_it_writes_nothing_and_refids_still_work(start, file):
    advent = start(ADVENT_LIBRARY="0")
    assert "Page1" in advent.get_page(advent.get_page("site.test/1")["refid"])["content"]
    assert "ADVENT_LIBRARY" in advent.web("garden", engines="library")["error"]
    assert not file.exists()


def test_stats_and_clear(env, advent, file):
    refid = advent.get_page("site.test/1")["refid"]
    assert "Pages: 1, of which searchable: 1" in advent_command(env, "library", "stats").stdout
    assert advent_command(env, "library", "clear", "--json").stdout == '{"removed":1}\n'
    assert advent.get_page(refid)["code"] == "not_found"
    assert found(advent, "garden") == []


def test_a_damaged_file_is_set_aside_and_a_newer_one_left_alone(start, file):
    file.parent.mkdir()
    file.write_bytes(b"not a database" * 100)
    advent = start()
    assert "warnings" not in advent.get_page("site.test/1")
    assert len(list(file.parent.glob("library.db.damaged-*[0-9]"))) == 1
    sql(file, "PRAGMA user_version = 99")
    assert "newer Advent" in start().get_page("site.test/2")["warnings"][0]
    assert sql(file, "SELECT count(*) FROM pages") == [(1,)]


def test_a_home_that_cannot_be_written_costs_only_a_warning(start, file, tmp_path):
    (tmp_path / "file").write_text("")
    advent = start(ADVENT_HOME=str(tmp_path / "file" / "home"))
    page = advent.get_page("site.test/1")
    assert "only until the server restarts" in page["warnings"][0]
    assert advent.get_page(page["refid"])["content"] == page["content"]
    assert "ADVENT_HOME" in advent.call("set_cookies", domain="a.test", cookies="a=1")["hint"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses ulimit")
def test_a_full_disk_loses_nothing(web, env, start, file):
    advent = start()
    kept = advent.get_page("site.test/1")["refid"]
    advent.call("set_cookies", domain="a.test", cookies="a=1")
    blocking(advent.api.close)
    web.route(
        "big.test/", Reply(random.Random(1).randbytes(900_000).hex(" ", 4), 200, "text/plain")
    )
    # Past this size limit a write fails as it does on a full disk.
    limited = ("sh", "-c", f"ulimit -f 1200; exec {subprocess.list2cmdline(ADVENT)} serve")
    with served(env, command=limited) as wire:
        assert "cannot be used" in wire.call("get_page", url="big.test")["warnings"][0]
        assert "cannot be written" in wire.call("download", url="big.test", path="a")["error"]
    assert "Page1" in start().get_page(kept)["content"]
    assert list(Path(env["ADVENT_OUTPUT_DIR"]).iterdir()) == []


def test_two_servers_share_a_home_and_a_kill_loses_nothing_that_was_promised(env, start, file):
    chance, refids, domains = random.Random(3), [], []

    def work(name):
        with served(env) as wire:
            for n in range(count := chance.randint(5, 12)):
                refids.append(wire.call("get_page", url=f"site.test/{name}{n}")["refid"])
                domains.append(
                    wire.call("set_cookies", domain=f"{name}{n}.test", cookies="a=1")["domain"]
                )
            # Killed with writes of both kinds under way.
            late = [wire.begin("get_page", url=f"site.test/late{name}{n}") for n in range(20)]
            for n in range(20):
                wire.begin("set_cookies", domain=f"late{n}.test", cookies="a=1")
            wire.reply(late[count // 2])
            wire.process.kill()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, "abcd"))
    advent = start()
    assert all("content" in advent.get_page(refid) for refid in refids)
    stored = {entry["domain"] for entry in advent.call("set_cookies", action="list")["entries"]}
    assert stored >= set(domains)
    assert sql(file, "PRAGMA integrity_check") == [("ok",)]
