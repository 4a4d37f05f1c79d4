"""Scrapy's conventions work on a crawl."""

import json
import os
import re

import pytest

from tests.support.processes import ROOT, advent_command, scrapy_crawl

THEIRS = "tests.crawling.extensions"


def setting(**settings):
    return [part for pair in settings.items() for part in ("-s", "{}={}".format(*pair))]


def own(name, order):
    return json.dumps({f"{THEIRS}.{name}": order})


def asked(items):
    return sorted(item["url"].removeprefix("https://docs.test") for item in items)


def stat(log, name):
    return int(re.search(rf"'{name}': (\d+)", log)[1])


def test_their_middlewares_and_pipeline_take_part(site, env, advent, tmp_path):
    site.link({"/": "/a /dull /gone /unwanted /refused", "/a": "/", "/dull": "/b", "/b": ""})
    flags = setting(
        SPIDER_MIDDLEWARES=own("Watch", 500),
        DOWNLOADER_MIDDLEWARES=own("Refuse", 50),
        ITEM_PIPELINES=own("Sieve", 300),
    )
    items, log = scrapy_crawl(env, "crawl", *flags, url="docs.test", output_dir=tmp_path / "tree")
    assert asked(items) == ["/", "/a", "/b"]
    assert all(item["theirs"] and item["content"] and item["file"] for item in items)
    assert asked(map(json.loads, re.findall(r"WARNING: item (.*)", log))) == [
        *asked(items),
        "/dull",
    ]
    seen = re.findall(r"WARNING: response (\d+) https://docs.test(/\w*)$", log, re.M)
    assert sorted(seen) == [
        *(("200", path) for path in site.asked if path != "/gone"),
        ("404", "/gone"),
    ]
    assert site.asked == ["/", "/a", "/b", "/dull", "/gone"]
    assert site.web.visits("docs.test/b")[0].headers["X-From"] == "https://docs.test/dull"
    assert asked(advent.web("garden", engines=["library"])["results"]) == asked(items)
    assert len([*(tmp_path / "tree/docs.test").iterdir()]) == 3
    assert stat(log, "crawl/skipped/dropped") == 2 and stat(log, "dupefilter/filtered") == 1
    assert stat(log, "scheduler/enqueued") == stat(log, "scheduler/dequeued") == 8
    assert "ERROR" not in log


@pytest.mark.parametrize("depth", [1, 3])
def test_depth_limit(site, env, depth):
    site.link({"/": "/1", "/1": "/2", "/2": "/3", "/3": "/4", "/4": ""})
    items, log = scrapy_crawl(env, "crawl", *setting(DEPTH_LIMIT=depth), url="docs.test")
    assert len(items) == len(site.asked) == depth + 1
    assert stat(log, "request_depth_max") == depth


def test_a_spider_that_is_closed_early_can_go_on(site, env):
    site.fan(12)
    flags = setting(CLOSESPIDER_ITEMCOUNT=3, CONCURRENT_REQUESTS=1)
    first, log = scrapy_crawl(env, "crawl", *flags, url="docs.test", resume=1)
    assert "closespider_itemcount" in log and 3 <= len(first) <= 4 and "ERROR" not in log
    rest, _ = scrapy_crawl(env, "crawl", url="docs.test", resume=1)
    assert asked(first + rest) == site.asked and len(site.asked) == 13


def test_closing_does_not_wait_for_turns_and_unheeded_settings_are_named(site, env):
    site.fan(12)
    site.robots("User-agent: *", "Crawl-delay: 600")
    flags = setting(CLOSESPIDER_TIMEOUT=3, HTTPCACHE_ENABLED=1, USER_AGENT="mine")
    items, log = scrapy_crawl(env, "crawl", *flags, url="docs.test")
    assert "closespider_timeout" in log and asked(items) == site.asked == ["/"]
    assert re.findall(r"WARNING: (\w+) has no effect", log) == ["HTTPCACHE_ENABLED", "USER_AGENT"]


def test_a_failure_and_a_map_are_exported(site, env):
    [failure], _ = scrapy_crawl(env, "crawl", url="docs.test")
    assert failure["code"] == "not_found"
    site.fan(3)
    items, _ = scrapy_crawl(env, "crawl", url="docs.test", map_only=1)
    assert asked(items) == ["/", "/p0", "/p1", "/p2"]


def test_their_pipeline_leaves_ours_in_place_for_a_page(site, env):
    site.fan(1)
    flags = setting(ITEM_PIPELINES=own("Pass", 300))
    [item], _ = scrapy_crawl(env, "page", *flags, url="docs.test/p0")
    assert item["title"] == "Page /p0"


DIES_ONCE = """
import os, pickle

def load(file, load=pickle.load):
    job = load(file)
    if "read_variant" in repr(job) and "/p18" in repr(job) and os.path.exists(__file__):
        os.remove(__file__)
        os.kill(os.getpid(), 9)
    return job

pickle.load = load
"""


def test_a_killed_reader_is_a_passing_fault(site, env, tmp_path):
    site.fan(19)
    (tmp_path / "sitecustomize.py").write_text(DIES_ONCE)
    paths = {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    crawl = advent_command(env | paths, "crawl", "docs.test", "--json")
    reply = json.loads(crawl.stdout)
    assert (reply["totalPages"], site.asked.count("/")) == (20, 2)
