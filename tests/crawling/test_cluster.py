"""Crawls through a real Redis server, with real worker processes."""

import json
import pickle
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from advent_spiders.crawling.cluster import wire
from advent_spiders.errors import AdventError
from tests.crawling.commands import Gate, started
from tests.support.pages import closed_port
from tests.support.processes import eventually
from tests.support.shared import ROOT
from tests.support.socks import socks_proxy
from tests.support.web import Reply, Web

redis = pytest.importorskip("redis")
pytestmark = pytest.mark.skipif(not shutil.which("redis-server"), reason="needs redis-server")

PASSWORD, QUEUE = "correct-horse", f"saq:advent-{wire.VERSION}"


class Cluster:
    def __init__(self, stack, env, folder):
        self._stack, self._env, self._folder = stack, env, folder
        self._port, self.homes = closed_port(), []
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self._port}"
        self.db = stack.enter_context(redis.Redis.from_url(self.url))
        self.start_server()

    def start_server(self):
        options = ["--port", str(self._port), "--bind", "127.0.0.1", "--requirepass", PASSWORD]
        self.server = subprocess.Popen(
            ["redis-server", *options, "--save", ""], cwd=self._folder, stdout=subprocess.PIPE
        )
        self._stack.enter_context(self.server)
        self._stack.callback(self.server.kill)
        next(line for line in self.server.stdout if b"Ready to accept" in line)

    def add_workers(self, count, places=2, **settings):
        workers = []
        for _ in range(count):
            self.homes.append(self._folder / f"worker{len(self.homes)}")
            env = self._env | settings | {"ADVENT_HOME": str(self.homes[-1])}
            words = ("worker", "--redis", self.url, "--concurrency", places)
            workers.append(self._stack.enter_context(started(env, *words)))
        for worker in workers:
            assert "Working for 127.0.0.1" in worker.stderr.readline()
        return workers

    def held(self):
        return self.db.llen(f"{QUEUE}:active")


@pytest.fixture
def cluster(env, tmp_path):
    with ExitStack() as stack:
        yield Cluster(stack, env, tmp_path)


@pytest.fixture
def later():
    pool = ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)


def test_workers_share_the_frontier_the_limit_and_the_pace(site, advent, cluster, later, tmp_path):
    site.fan(40)
    site["/p?"] = gate = Gate()
    advent.call("set_cookies", domain="docs.test", cookies="session=0123456789")
    cluster.add_workers(2)
    out = tmp_path / "tree"
    running = later(advent.api.crawl, "docs.test", redis=cluster.url, max_pages=25, output_dir=out)
    eventually(lambda: cluster.held() == cluster.db.llen(f"{QUEUE}:queued") == 4)
    for entry in cluster.db.mget(cluster.db.lrange(f"{QUEUE}:queued", 0, -1)):
        assert set(json.loads(entry)["kwargs"]) == {"crawl", "start", "gap", "visit"}
        assert b"0123456789" not in entry and PASSWORD.encode() not in entry
    gate.opened.set()
    result = running.result(60)
    assert result.total_pages == len(site.asked) == len(set(site.asked)) == 25
    assert len([*out.glob("docs.test/*.md")]) == 25
    assert advent.web("garden shade", engines=["library"], limit=50)["totalResults"] == 25
    assert not any((home / "library.db").exists() for home in cluster.homes)
    assert not cluster.db.keys("saq:job:*") and not cluster.held()

    site.robots("User-agent: *", "Crawl-delay: 0.25")
    site.web.seen.clear()
    assert advent.api.crawl("docs.test", redis=cluster.url, max_pages=7).total_pages == 7
    assert site.page_visits[-1].at - site.page_visits[0].at >= 6 * 0.25 - 0.15


def test_crawls_of_two_folders_share_the_workers_and_the_library(site, env, advent, cluster):
    held = Gate()
    for folder in ("docs", "blog"):
        site.link({f"/{folder}/": "/docs/ /blog/ /docs/a /blog/a"})
        site[f"/{folder}/a"] = held
    cluster.add_workers(1)
    shown = (ROOT / "docs/crawls.md").read_text(encoding="utf-8")
    with ExitStack() as stack:
        crawls = [
            stack.enter_context(started(env, "crawl", *f"docs.test{rest}".split(), cluster.url))
            for rest in re.findall(r"^advent crawl example\.org(/.* --redis)", shown, re.M)
        ]
        eventually(lambda: len(held.held) == cluster.held() == 2, 60)
        held.opened.set()
        assert [crawl.wait(60) for crawl in crawls] == [0, 0]
    assert site.asked == ["/blog/", "/blog/a", "/docs/", "/docs/a"]
    assert advent.web("garden shade", engines=["library"])["totalResults"] == 4


def test_a_worker_keeps_to_its_own_proxy(site, advent, cluster):
    site.fan(2)
    with Web() as theirs, socks_proxy(theirs.port) as socks:
        theirs.authority, theirs.routes = site.web.authority, site.web.routes
        site["/robots.txt"] = Reply.redirect("https://dblp.org/robots.txt")
        site["/p1"] = Reply("No.", 403)
        # The relay's TLS ends at a certificate for its address, so that one is not checked.
        split = {"PROXY_URL": f"socks5://127.0.0.1:{socks.port}", "IGNORE_SSL_ERRORS": "1"}
        cluster.add_workers(1, ADVENT_PROXY_STRICT=None, DIRECT_DOMAINS=None, **split)
        assert advent.api.crawl("docs.test", redis=cluster.url).total_pages == 2
    assert theirs.visits("dblp.org/robots.txt") and theirs.visits("docs.test/p1")


def test_a_crawl_ends_while_it_polls(site, advent, cluster, later, monkeypatch):
    monkeypatch.setattr("advent_spiders.crawling.cluster.dispatch._POLL_SECONDS", 0)
    site.fan(1)
    for _ in range(10):
        assert later(advent.api.crawl, "docs.test", redis=cluster.url).result(60).total_pages == 2


def test_a_killed_workers_pages_are_taken_up(site, advent, cluster, later):
    site.fan(10)
    site["/p?"] = gate = Gate()
    (doomed,) = cluster.add_workers(1)
    running = later(advent.api.crawl, "docs.test", redis=cluster.url)
    eventually(lambda: len(gate.held) == 2)
    lost = [visit.path for visit in gate.held]
    cluster.add_workers(1)
    doomed.kill()
    doomed.wait()
    gate.opened.set()
    assert running.result(60).total_pages == 11
    assert site.asked == sorted(["/", *(f"/p{n}" for n in range(10)), *lost])


def test_the_crawl_fetches_by_itself_while_no_worker_is_alive(site, advent, cluster, later):
    site.fan(10)
    assert advent.api.crawl("docs.test", redis=cluster.url).total_pages == 11
    site["/p?"] = gate = Gate()
    (worker,) = cluster.add_workers(1)
    running = later(advent.api.crawl, "docs.test", redis=cluster.url)
    eventually(lambda: len(gate.held) == 2)
    worker.terminate()
    assert worker.communicate(timeout=30)[1] == ""
    assert worker.returncode == cluster.held() == 0
    gate.opened.set()
    assert running.result(60).total_pages == 11


def test_a_worker_outlasts_foreign_entries_and_a_redis_restart(site, advent, cluster, later):
    site.fan(6)
    site["/p?"] = gate = Gate()
    (worker,) = cluster.add_workers(1)
    cluster.db.set("foreign", pickle.dumps({"url": "https://docs.test/x"}))
    cluster.db.lpush(f"{QUEUE}:queued", "foreign", "missing")
    running = later(advent.api.crawl, "docs.test", redis=cluster.url, resume=True)
    eventually(lambda: len(gate.held) == 2)
    cluster.server.kill()
    with pytest.raises(AdventError, match=r"Redis at 127\.0\.0\.1:\d+ cannot be used"):
        running.result(60)
    cluster.start_server()
    gate.opened.set()
    with redis.Redis.from_url(cluster.url) as db:
        eventually(lambda: db.zcard(f"{QUEUE}:stats"))
    result = advent.api.crawl("docs.test", redis=cluster.url, resume=True)
    assert (result.total_pages, result.resumed_pages, worker.poll()) == (7, 1, None)
    assert "/x" not in site.asked


@pytest.mark.parametrize("slip", ["emptied", "stopped"])
def test_a_crawl_outlasts_an_emptied_redis_and_a_stop_of_its_own(site, env, cluster, slip):
    site.fan(10)
    site["/p?"] = gate = Gate()
    cluster.add_workers(1)
    with started(env, "crawl", "docs.test", "--redis", cluster.url, "--json") as crawl:
        eventually(lambda: len(gate.held) == 2)
        if slip == "emptied":
            cluster.db.flushall()
            gate.opened.set()
        else:
            crawl.send_signal(signal.SIGSTOP)
            gate.opened.set()
            eventually(lambda: not cluster.held() and not cluster.db.llen(f"{QUEUE}:queued"))
            # As if it had slept until all that it had left in Redis ran out.
            cluster.db.delete(*cluster.db.keys("saq:job:*"))
            crawl.send_signal(signal.SIGCONT)
        reply = json.loads(crawl.communicate(timeout=60)[0])
    assert (reply["status"], reply["totalPages"]) == ("completed", 11)


def test_a_bad_server_is_named_without_its_password(web, advent, cluster):
    for url, code in (
        (cluster.url.replace(PASSWORD, "wrong-battery"), "auth_failed"),
        (f"redis://:wrong-battery@127.0.0.1:{closed_port()}", "network_unreachable"),
        ("wrong-battery@127.0.0.1", "invalid_argument"),
    ):
        with pytest.raises(AdventError) as raised:
            advent.api.crawl("docs.test", redis=url)
        assert raised.value.code == code and "wrong-battery" not in str(raised.value.reply())
    assert not web.seen
