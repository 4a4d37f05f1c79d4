"""The library's answers on several manuals, and what ranking by meaning costs.

    python benchmarks/library.py [--chinese DIR] [--words]

It needs Debian's python3-doc, postgresql-doc-15 and git-doc, and the model (`advent library
index`) unless with --words. DIR holds the pages of debian-reference-zh-cn.
"""

import argparse
import json
import mimetypes
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import closing
from pathlib import Path

from rig import memory_mb, running, timed

from advent_spiders.environment.known_settings import Environment
from advent_spiders.meaning.files import locate
from advent_spiders.stores.library.index import BITS, IndexedPassage
from advent_spiders.workers.pool import IDLE_SECONDS
from tests.support.processes import ADVENT, environment
from tests.support.web import Reply

QUESTIONS = tomllib.loads(Path(__file__).with_name("library_questions.toml").read_text("utf-8"))
ERRAND = (
    ("remove prefix from a string", "library/stdtypes", "removeprefix"),
    ("how to delete a directory and all its contents", "library/shutil", "rmtree"),
    ("str.split", "library/stdtypes", "Return a list of the words"),
)


def size(reply):
    return len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")))


def crawl(web, wire, folder, start):
    """The characters that following the crawl to its end takes."""

    def file(visit):
        path = folder / visit.path[1:].partition("?")[0]
        kind = mimetypes.guess_type(path)[0] or "text/plain"
        return Reply(path.read_bytes(), 200, kind) if path.is_file() else Reply(status=404)

    web.route("manual.test/*", file)
    replies = [wire.call("crawl", url=f"https://manual.test/{start}", maxPages=2000)]
    while replies[-1]["status"] in ("running", "working"):
        replies.append(wire.call("task", taskId=replies[-1]["taskId"], waitSeconds=40))
    print(f"{folder}: {replies[-1]['totalPages']} pages, {len(replies)} replies")
    return sum(map(size, replies))


def ask(wire, name, questions):
    """Print the scores, and give the characters of all the replies."""
    rows = []
    for question, page, answer in questions:
        seconds, reply = timed(wire.call, "web", query=question, engines=["library"])
        right = [bool(re.search(page, result["url"])) for result in reply["results"]]
        shown = " ".join(p["context"] for r in reply["results"] for p in r["passages"])
        answered = bool(re.search(answer, shown[:3000]))
        rows.append((any(right[:1]), any(right[:5]), answered, size(reply), 1000 * seconds))
    first, top, answered, sizes, times = zip(*rows, strict=True)
    print(
        f"  {name}: of {len(rows)}, first {sum(first)}, top five {sum(top)}, answered "
        f"{sum(answered)}; median {statistics.median(sizes):,.0f} characters, "
        f"{statistics.median(times):.0f} ms"
    )
    return sum(sizes)


def index(env):
    before = os.times()
    seconds, done = timed(subprocess.run, [*ADVENT, "library", "index"], env=environment(env))
    assert done.returncode == 0
    spent = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"  indexing: {seconds:.0f} s, {spent:.0f} s of processor time")


def multiply(home, times):
    """The library's pages under further addresses, with their passages and vectors."""
    with closing(sqlite3.connect(Path(home, "library.db"))) as db, db:
        [(last,)] = db.execute("SELECT max(id) FROM pages")
        fields = ", ".join(IndexedPassage._fields)
        for shift in range(last, times * last, last):
            db.executescript(f"""
                INSERT INTO pages SELECT id + {shift}, refid || {shift}, url || '?{shift}', stored,
                    promised, logins, indexed, title, facts, text FROM pages WHERE id <= {last};
                INSERT INTO vectors SELECT page + {shift}, model, length, vectors FROM vectors
                    WHERE page <= {last};
                INSERT INTO passages (rowid, {fields}) SELECT rowid + ({shift} << {BITS}), {fields}
                    FROM passages WHERE rowid >> {BITS} <= {last};
            """)


def measure(name, folder, start, settings):
    with tempfile.TemporaryDirectory() as home:
        env = settings | {"ADVENT_HOME": home}
        with running(**env | {"ADVENT_MEANING": "0"}) as (web, wire):
            spent = crawl(web, wire, folder, start)
        index(env)
        with running(**env) as (_, wire):
            if name == "python":
                wire.call("web", query="str.split", engines=["library"])
                before = memory_mb(wire.process.pid)
                print(f"  the whole errand: {spent + ask(wire, 'errand', ERRAND):,} characters")
            if name in QUESTIONS:
                ask(wire, "the manual's words", QUESTIONS[name])
            for kind in ("own_words", "names"):
                if questions := QUESTIONS.get(f"{name}_{kind}"):
                    ask(wire, kind, questions)
            if name != "python":
                return
            loaded = memory_mb(wire.process.pid)
            time.sleep(IDLE_SECONDS + 5)
            idle = memory_mb(wire.process.pid)
            print(f"  memory: {before:.0f} MB, {loaded:.0f} with the model, {idle:.0f} when idle")
        multiply(home, 10)
        with running(**env) as (_, wire):
            ask(wire, "own_words, ten times the pages", QUESTIONS["python_own_words"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chinese", type=Path)
    parser.add_argument("--words", action="store_true", help="rank by words alone")
    options = parser.parse_args()
    settings = {"ADVENT_MEANING": "0"}
    if not options.words:
        model = locate(Environment(os.environ)) or sys.exit("Run `advent library index` first.")
        settings = {"ADVENT_MEANING": "1", "ADVENT_MODEL_DIR": str(model.tokenizer.parent)}
    measure("python", Path("/usr/share/doc/python3/html"), "index.html", settings)
    measure("postgres", Path("/usr/share/doc/postgresql-doc-15/html"), "index.html", settings)
    measure("git", Path("/usr/share/doc/git-doc"), "git.html", settings)
    if options.chinese:
        measure("chinese", options.chinese, "index.zh-cn.html", settings)
