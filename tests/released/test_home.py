"""A home folder that a release wrote opens whole."""

import json
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from mcp_front.batch.jobs.job import digest
from tests.released.make_home import CRAWL, JOBS, SEARCH, WATCHES, serve
from tests.support.pages import article
from tests.support.processes import advent_command, run

# Each table's times, which must be made recent: old pages and tasks expire.
TIMES = {"library.db": ("pages", "stored", "promised"), "tasks.db": ("tasks", "saved")}


def _move_watches(home, path):
    """A job's copies are stored under the path of its file."""
    path.write_text(WATCHES)
    with closing(sqlite3.connect(home / "seen.db")) as db, db:
        for old, label in db.execute("SELECT name, label FROM names WHERE label != ''").fetchall():
            new = "batch " + digest(f"{path}\0{label.split()[0]}")
            for table in ("names", "seen", "copies"):
                db.execute(f"UPDATE {table} SET name = ? WHERE name = ?", (new, old))


# The process ends as `kill -9` ends it, with the last statement of a migration not yet committed.
KILLED_HALFWAY = """
import os, sys
from pathlib import Path
from advent_spiders.stores import database, seen
from advent_spiders.stores.library import schema

statements = database._statements
for name, migrations in {"library.db": schema.MIGRATIONS, "seen.db": seen.MIGRATIONS}.items():
    def dying(script):
        yield from statements(script)
        if script == migrations[-1]:
            os._exit(9)

    if name == sys.argv[2]:
        database._statements = dying
        database.Database(Path(sys.argv[1], name), migrations)._open()
"""


@pytest.mark.parametrize("killed", [False, True], ids=["whole", "killed"])
@pytest.mark.parametrize(
    "archive", [*Path(__file__).parent.glob("*.zip")], ids=lambda zip: zip.stem
)
def test_everything_is_there(archive, killed, web, env, start, tmp_path):
    home, site = Path(env["ADVENT_HOME"]), serve(web)
    shutil.unpack_archive(archive, home)
    for name, (table, *columns) in TIMES.items():
        with closing(sqlite3.connect(home / name)) as db, db:
            (age,) = db.execute(
                f"SELECT ? - max({columns[0]}) FROM {table}", [time.time()]
            ).fetchone()
            db.execute(f"UPDATE {table} SET {', '.join(f'{c} = {c} + {age}' for c in columns)}")
    due = {"home-1.0.0": ("library.db", "seen.db"), "home-1.1.0": ("library.db",)}
    for name in due.get(archive.stem, ()) if killed else ():
        assert run([sys.executable, "-c", KILLED_HALFWAY, home, name], env).returncode == 9
    facts, advent = json.loads((home / "facts.json").read_text()), start()

    for page in (facts["page"], facts["private"]):
        assert advent.get_page(page["refid"])["content"] == page["content"]
    for words in ("brewing oolong", "乌龙"):
        assert (
            advent.web(words, engines=["library"])["results"][0]["refid"] == facts["page"]["refid"]
        )
    assert not advent.web("members", engines=["library"])["results"]
    assert advent.call("task", taskId=facts["task"]["taskId"])["pages"] == facts["task"]["pages"]
    assert not web.seen

    advent.get_page("members.test", useCache=False)
    assert web.seen[-1].cookies == {"session": "0123456789"}
    assert advent.call("web", **SEARCH)["alreadySeen"] == 3
    (tmp_path / "jobs.toml").write_text(JOBS)
    assert advent_command(env, "batch", tmp_path / "jobs.toml").returncode == 0
    assert not "".join(file.read_text() for file in tmp_path.glob("*.jsonl"))

    if archive.stem != "home-1.0.0":
        with closing(sqlite3.connect(home / "library.db")) as db:
            [(part,)] = db.execute("SELECT refid FROM pages WHERE facts LIKE '%\"part\"%'")
        second = advent.get_page(part, offset=1)
        assert (second["totalElements"], second["content"]) == (2, "乌龙茶。")
        _move_watches(home, watches := tmp_path.resolve() / "watches.toml")
        web.route(
            "example.org/oolong", article("Oolong is brewed at ninety degrees. " * 9, "红茶。")
        )
        assert advent_command(env, "batch", watches).returncode == 0
        [row] = [json.loads(line) for f in tmp_path.glob("*.jsonl") for line in f.open("rb")]
        assert row["diff"].endswith("- 乌龙茶。\n+ 红茶。")

    reply = json.loads(advent_command(env, *CRAWL).stdout)
    assert (reply["status"], reply["totalPages"], reply["resumedPages"]) == ("completed", 15, 6)
    assert len({row["url"] for row in reply["pages"]}) == 15 and len(site.asked) == 9
