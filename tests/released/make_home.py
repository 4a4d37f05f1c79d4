"""Writes `home-VERSION.zip`: python -m tests.released.make_home CHECKOUT VERSION"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.crawling.commands import Gate, started
from tests.crawling.sites import Site
from tests.support.pages import DUCKDUCKGO, article, duckduckgo, hits
from tests.support.processes import advent_command, eventually, served
from tests.support.web import Web

CRAWL = ("crawl", "docs.test", "--max-pages", 15, "--concurrency", 2, "--json")
SEARCH = {"query": "tea", "engines": ["duckduckgo"], "onlyNew": "news"}
JOBS = """version = 1
[[job]]
name = "pages"
urls = ["example.org/oolong"]
only_new = "pages"
output = "pages.jsonl"
[[job]]
name = "site"
crawl = "small.test"
only_new = "site"
output = "site.jsonl"
"""
WATCHES = """version = 1
[[job]]
name = "page"
urls = ["example.org/oolong"]
select = "p"
changes = true
output = "page.jsonl"
[[job]]
name = "crawl"
crawl = "small.test"
changes = true
output = "crawl.jsonl"
"""


def serve(web):
    web.route("example.org/oolong", article("Oolong is brewed at ninety degrees. " * 9, "乌龙茶。"))
    web.route("members.test/", article("For members only. " * 20))
    web.route(DUCKDUCKGO, duckduckgo(hits(3)))
    Site(web, "small.test").fan(2)
    (site := Site(web)).fan(20)
    return site


def main(checkout, version):
    with tempfile.TemporaryDirectory() as folder, Web() as web:
        home, site = Path(folder, "home"), serve(web)
        env = web.env() | {"ADVENT_HOME": str(home), "PYTHONPATH": checkout}
        env |= {"ADVENT_BROWSER": "none", "PER_SITE_RATE_LIMIT_SECONDS": "0"}
        with served(env, command=(sys.executable, "-P", "-m", "mcp_front", "serve")) as wire:
            wire.call("set_cookies", domain="members.test", cookies="session=0123456789")
            wire.call("web", **SEARCH)
            facts = {
                "page": wire.call("get_page", url="example.org/oolong"),
                "private": wire.call("get_page", url="members.test"),
                "task": wire.call("crawl", url="small.test"),
            }
        Path(folder, "jobs.toml").write_text(JOBS)
        (watches := Path(folder, "watches.toml").resolve()).write_text(WATCHES)
        for jobs in (Path(folder, "jobs.toml"), watches):
            assert advent_command(env, "batch", jobs, PYTHONSAFEPATH="1").returncode == 0
        site["/p[5-9]"] = gate = Gate()
        with started(env | {"PYTHONSAFEPATH": "1"}, *CRAWL):
            eventually(lambda: len(gate.held) == 2)
            gate.opened.wait(2)
        (home / "facts.json").write_text(json.dumps(facts))
        for extra in [*home.rglob("*.pem"), *home.rglob("*.lock"), *home.rglob("*-shm")]:
            extra.unlink()
        shutil.make_archive(str(Path(__file__).with_name(f"home-{version}")), "zip", home)


if __name__ == "__main__":
    main(*sys.argv[1:])
