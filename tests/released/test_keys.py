"""A job finds what a release stored for it only while its keys are spelt the same."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from mcp_front.batch.jobs import loading
from tests.released.make_home import serve
from tests.support.processes import advent_command

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "keys.json").read_text(encoding="utf-8"))
QUERY = """
    SELECT coalesce(nullif(substr(label, 1, instr(label, ' ') - 1), ''), name), key, state
    FROM seen JOIN names USING (name) ORDER BY 1, 2
"""


def stored_keys(web, env, folder):
    serve(web)
    web.route("example.org/stated", '<meta property="og:title" content="Tea"><p>Tea</p>')
    done = advent_command(env, "batch", shutil.copy(HERE / "keys.toml", folder))
    assert done.returncode == 0, done.stderr
    with closing(sqlite3.connect(Path(env["ADVENT_HOME"], "seen.db"))) as db:
        rows = db.execute(QUERY).fetchall()
    memos = (json.loads(state or "{}").get("memo", "{}") for *_, state in rows)
    return {
        "keys": [f"{job}: {key}" for job, key, _ in rows],
        "parts": sorted({json.loads(memo).get("part", "") for memo in memos}),
    }


def test_stored_keys(web, env, tmp_path):
    assert stored_keys(web, env, tmp_path) == {name: RELEASED[name] for name in ("keys", "parts")}


def test_crawl_identities(advent, tmp_path):
    async def load(host):
        return loading.load(Path(shutil.copy(HERE / "keys.toml", tmp_path)), host.process)

    crawls = [job.arguments for job in advent.api.do(load).jobs if job.crawl]
    assert [crawl.identity for crawl in crawls] == RELEASED["identities"]
