"""The library with the real model."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from advent_spiders.stores.library import index, schema, vectors
from tests.stores.library.test_background import noise, page, version_1
from tests.stores.library.test_search import PAGES as BY_WORDS
from tests.support.pages import FILLER
from tests.support.processes import ADVENT, advent_command, environment, eventually, served
from tests.support.web import Reply

PAGES = {
    "trees": "# Operations\n\n## `shutil.rmtree`\n\nDelete an entire directory tree.\n\n"
    "## `shutil.which`\n\nReturn the path to an executable.",
    "sleep": "# Time\n\n## `time.sleep`\n\nSuspend execution for the given number of seconds.",
    "decoy": "# Picnics\n\nPack everything inside the basket, and get going before the rain.",
    "mention": "# Deleting trees\n\nTo delete a directory tree, some people call shutil.rmtree.",
    "dials": "# Shop sundials\n\nAny kind may be ordered, as may a thread to hang it by.",
    "tea": "# 茶\n\n乌龙茶要用沸水冲泡，不要用 folder 装茶叶。",
}
FOLDER, WAIT = "get rid of a folder and everything inside it", "make a script wait a moment"


@pytest.fixture
def env(env, meaning, web):
    web.route("m.test/*", lambda visit: Reply(PAGES[visit.path[1:]], 200, "text/markdown"))
    return env | meaning


@pytest.fixture
def ask(advent, env):
    advent.get_page(urls=[f"m.test/{name}" for name in PAGES])
    eventually(lambda: "warnings" not in advent.web(WAIT, engines="library"))
    return lambda query, **options: advent.web(query, engines="library", **options)


def names(reply):
    return [result["url"].rpartition("/")[2] for result in reply["results"]]


def sql(env, query):
    with closing(sqlite3.connect(Path(env["ADVENT_HOME"], "library.db"), timeout=30)) as db, db:
        return db.execute(query).fetchall()


def embedded(env):
    return sql(env, "SELECT count(*) FROM vectors")[0][0]


def fill(env, pages):
    (home := Path(env["ADVENT_HOME"])).mkdir()
    version_1(home, pages).close()


def many(count):
    text = "".join(f"## Part {n}\n\n{FILLER}\n\n" for n in range(20))
    return [page(n, f"# Notes {n}\n\n{text}") for n in range(count)]


def test_a_question_in_other_words_finds_the_page_and_the_passage(ask, advent):
    assert set(names(ask(FOLDER))[:2]) == {"trees", "mention"}
    assert names(ask("Does the shop support sundials?"))[0] == "dials"
    reply = ask(WAIT)
    assert names(reply)[0] == "sleep"
    [passage] = ask("erase folders", includeDomains="m.test/trees")["results"][0]["passages"][:1]
    assert "Delete an entire directory tree" in passage["context"]
    text = advent.get_page("m.test/trees")["content"]
    assert text[passage["startChar"] : passage["endChar"]] == passage["context"]


def test_a_name_or_a_quotation_is_matched_by_its_words(ask):
    assert names(ask("shutil.rmtree")) == names(ask("rmtree"))[:2] == ["trees", "mention"]
    assert names(ask('"everything inside"'))[0] == "decoy"
    assert names(ask("erase_folder")) == ["tea"]


def test_definitions_still_come_first(web, advent):
    web.route("m.test/*", lambda visit: Reply(BY_WORDS[visit.path[1:]], 200, "text/markdown"))
    for name in BY_WORDS:
        advent.get_page(f"m.test/{name}")
    eventually(lambda: "warnings" not in advent.web(WAIT, engines="library"))
    firsts = {"what is work_mem for": "settings", "--dry-run": "settings", "ADR-016": "record"}
    firsts |= {"how does readFileSync work": "fs", "C++ loops": "cpp", "C# loops": "cs"}
    assert {each: names(advent.web(each, engines="library"))[0] for each in firsts} == firsts


def test_the_one_page_with_a_rare_word_is_not_buried(web, advent):
    about = (
        "# Forecast releases\n\nThe version of the weather forecast service, and how it is used."
    )
    texts = {str(n): f"{about} Release {n}." for n in range(8)}
    texts["rare"] = (
        f"# Notes\n\n{FILLER * 3} The forecast is sent with ZQX version 2, as used here."
    )
    web.route("m.test/*", lambda visit: Reply(texts[visit.path[1:]], 200, "text/markdown"))
    advent.get_page(urls=[f"m.test/{name}" for name in texts])

    def ask():
        return advent.web("which ZQX version is used in the forecast", engines="library")

    eventually(lambda: "warnings" not in ask())
    assert "rare" in names(ask())[:3]


def test_what_is_unrelated_is_not_shown(ask):
    assert "Nothing was found" in ask("who won the football championship")["hint"]
    assert "matches this well" in ask("who won the second football championship")["hint"]
    assert "hint" not in ask("erase a whole folder")


def test_another_language_ranks_by_words(ask, env):
    assert names(ask("乌龙茶怎么冲泡")) == ["tea"]
    assert sql(env, "SELECT url FROM pages JOIN vectors ON page = id WHERE NOT length") == [
        ("https://m.test/tea",)
    ]


def test_vectors_go_with_their_page(ask, advent, web, env):
    assert embedded(env) == len(PAGES)
    advent.call("library", action="forget", site="m.test/sleep")
    web.route("m.test/trees", Reply(status=410))
    advent.get_page("m.test/trees", useCache=False)
    assert embedded(env) == len(PAGES) - 2
    assert not {"sleep", "trees"} & {*names(ask(WAIT)), *names(ask(FOLDER))}
    advent_command(env, "library", "clear")
    assert embedded(env) == 0


def test_those_of_another_model_are_made_again(ask, env):
    sql(env, "UPDATE vectors SET model = 'another', vectors = x'00'")
    eventually(lambda: names(ask(WAIT))[:1] == ["sleep"])
    eventually(lambda: sql(env, "SELECT DISTINCT model FROM vectors") == [(vectors.MODEL,)])


def test_a_private_host_stays_out_by_meaning_too(web, direct):
    web.route("127.0.0.1/", Reply(PAGES["sleep"], 200, "text/markdown"))
    (allowed := direct()).get_page(web.url)
    eventually(lambda: allowed.web(WAIT, engines="library")["results"])
    assert not direct(ADVENT_ALLOW_PRIVATE_HOSTS=None).web(WAIT, engines="library")["results"]


def test_the_work_survives_a_kill_and_servers_share_it(env):
    fill(env, many(100))
    command = subprocess.Popen([*ADVENT, "library", "index"], env=environment(env))
    eventually(lambda: sql(env, "PRAGMA user_version") != [(1,)] and embedded(env), 90)
    command.kill()
    command.wait()
    before = set(sql(env, "SELECT page, vectors FROM vectors"))
    assert len(before) < 100
    with served(env) as one, served(env) as two:
        for server in (one, two):
            reply = server.call("web", query="garden shade", engines=["library"], limit=50)
            assert len(reply["results"]) == 50
        eventually(lambda: embedded(env) == 100, 120)
    after = set(sql(env, "SELECT page, vectors FROM vectors"))
    assert before < after and {len(blob) for _, blob in after} == {20 * 384}


def test_a_full_library_loses_no_page_to_vectors(env, start):
    fill(env, many(55))
    env |= {"ADVENT_LIBRARY_MB": "1"}
    done = advent_command(env, "library", "index")
    assert done.returncode == 1 and "ADVENT_LIBRARY_MB" in done.stderr
    stats = json.loads(advent_command(env, "library", "--json").stdout)
    assert stats["searchable"] == 55 and 0 < embedded(env) < 55
    assert 0.9 < stats["bytes"] / stats["maxBytes"] < 1


@pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])
def test_a_released_library_gets_vectors(env, release):
    shutil.unpack_archive(
        Path(__file__).parents[1] / f"released/home-{release}.zip", env["ADVENT_HOME"]
    )
    sql(env, "UPDATE pages SET promised = 1e12")
    before = sql(env, "SELECT refid, text, indexed FROM pages")
    assert advent_command(env, "library", "index").returncode == 0
    assert sql(env, "SELECT refid, text, indexed FROM pages") == before
    assert embedded(env) == sum(indexed for *_, indexed in before)
    assert not sql(env, "SELECT 1 FROM unsplit")


def test_older_passages_serve_until_they_are_cut_again(tmp_path):
    pages = [page(n, noise(n, 3000)) for n in range(2)]
    with closing(version_1(tmp_path, pages)) as db:

        def split(each):
            list(index.add(db, {each.refid: index.split(*index.queued(db, each.refid))}))

        db.executescript(schema.MIGRATIONS[1])
        split(pages[0])
        before = [tuple(row) for row in db.execute("SELECT rowid, * FROM passages")]
        db.executescript(schema.MIGRATIONS[3])
        assert index.waiting(db) == 1 and vectors.gists(db, 1) is None
        split(pages[0])
        assert [tuple(row) for row in db.execute("SELECT rowid, * FROM passages")] == before
        assert vectors.gists(db, 1)


def test_damage_among_the_vectors_is_recovered_from(env, start):
    fill(env, many(6))
    advent_command(env, "library", "index")
    file = Path(env["ADVENT_HOME"], "library.db")
    data = file.read_bytes()
    [(root,)] = sql(env, "SELECT rootpage FROM sqlite_schema WHERE name = 'vectors'")
    file.write_bytes(data[: (root - 1) * 4096] + bytes(4096) + data[root * 4096 :])
    reply = start().web("garden shade", engines="library")
    assert len(reply["results"]) == 6 and "All 6 pages were recovered" in reply["warnings"][0]
