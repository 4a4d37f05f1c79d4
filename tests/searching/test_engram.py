"""Engram's memories, from a real MCP child."""

import json
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from advent_spiders.searching import engram
from tests.support import pages
from tests.support.processes import alive, eventually, served

MEMORIES = ["#7 Brew (green) tea — at 80 °C", "#12 绿茶笔记"]


class Child:
    def __init__(self, folder):
        self._log = folder / "engram.log"
        self._log.touch()
        words = [str(Path(__file__).with_name("engram_stand_in.py")), str(self._log)]
        self.settings = {
            "ADVENT_ENGRAM_ENABLED": "1",
            "ENGRAM_MCP_COMMAND": sys.executable,
            "ENGRAM_MCP_ARGS_JSON": json.dumps(words),
        }

    def logged(self, key):
        lines = map(json.loads, self._log.read_text().splitlines())
        return [line for line in lines if key in line]


@pytest.fixture
def child(tmp_path, web):
    web.route(pages.DUCKDUCKGO, pages.duckduckgo(pages.hits(3)))
    return Child(tmp_path)


def search(product, query, **arguments):
    reply = product.web(query, engines=["duckduckgo"], **arguments)
    assert len(reply["results"]) == 3
    return reply


def search_slowly(web, product, *queries):
    """The engine answers only once the child has, as a distant engine does."""

    async def settled(host):
        asked = host.process.part(engram.Engram)._asked
        return all(query in asked and asked[query].done() for query in queries)

    def respond(_):
        eventually(lambda: product.api.do(settled))
        return pages.duckduckgo(pages.hits(3))

    web.route(pages.DUCKDUCKGO, respond)
    replies = product.web(queries=queries, engines=["duckduckgo"], useCache=False)["results"]
    web.route(pages.DUCKDUCKGO, pages.duckduckgo(pages.hits(3)))
    assert all(len(reply["results"]) == 3 for reply in replies)
    return replies


def test_each_form_of_answer(start, web, child):
    product = start(TAVILY_API_KEY="tvly-0123456789", ENGRAM_CLOUD_TOKEN="t", **child.settings)
    kinds = ("text", "wrapped", "rows", "nothing", "failure", "nonsense")
    *found, nothing, failure, nonsense = search_slowly(web, product, *(f"tea {k}" for k in kinds))
    assert [reply["engramMemories"] for reply in found] == [MEMORIES] * 3
    assert not {"engramMemories", "engramError"} & set(nothing)
    assert "fts5: syntax error" in failure["engramError"]
    assert "unknown form" in nonsense["engramError"]

    (started,) = child.logged("env")
    assert "ENGRAM_CLOUD_TOKEN" in started["env"] and "TAVILY_API_KEY" not in started["env"]
    call = child.logged("tool")[0]
    assert call["tool"] == "mem_search"
    assert (call["arguments"]["limit"], call["arguments"]["all_projects"]) == (2, True)

    cached = search(product, "tea text")
    assert cached["cached"] and cached["engramMemories"] == MEMORIES


def test_a_child_that_hangs_or_dies_costs_only_its_memories(start, web, child, monkeypatch):
    product = start(**child.settings)
    assert "had not answered" in search(product, "tea hang")["engramError"]
    eventually(lambda: child.logged("tool"))
    with monkeypatch.context() as patch:
        patch.setattr(engram, "STUCK_SECONDS", 0)
        assert "Connection closed" in search_slowly(web, product, "tea crash")[0]["engramError"]
    assert search_slowly(web, product, "tea text")[0]["engramMemories"] == MEMORIES
    pids = [line["pid"] for line in child.logged("env")]
    assert len(pids) == 3
    product.api.close()
    eventually(lambda: not any(map(alive, pids)))


def test_a_child_that_died_while_idle_is_replaced_at_the_next_search(start, web, child):
    product = start(**child.settings)
    search_slowly(web, product, "tea text")
    psutil.Process(child.logged("env")[0]["pid"]).kill()

    async def noticed(host):
        return host.process.part(engram.Engram)._child.ended

    eventually(lambda: product.api.do(noticed))
    assert search_slowly(web, product, "tea rows")[0]["engramMemories"] == MEMORIES


def test_the_server_gives_memories(env, child):
    with served(env, **child.settings) as wire:
        ask = partial(wire.call, "web", query="tea text", engines=["duckduckgo"])
        assert eventually(lambda: ask().get("engramMemories")) == MEMORIES


def test_no_child_is_started_unless_wanted(start, child):
    off = start(**child.settings | {"ADVENT_ENGRAM_ENABLED": None})
    declined = start(**child.settings)
    for reply in (search(off, "tea text"), search(declined, "tea text", includeEngram=False)):
        assert not {"engramMemories", "engramError"} & set(reply)
    assert child.logged("pid") == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ENGRAM_MCP_COMMAND", "no-such-engram"),
        ("ENGRAM_MCP_ARGS_JSON", "mcp --tools=agent"),
        ("ENGRAM_MCP_ARGS_JSON", "[1]"),
        ("ADVENT_ENGRAM_ENABLED", "maybe"),
    ],
)
def test_a_bad_setting_is_named_and_the_results_stay(start, child, name, value):
    assert name in search(start(**child.settings | {name: value}), "tea text")["engramError"]


def test_the_server_starts_its_child_early_and_ends_it(env, child):
    with served(env, **child.settings) as wire:
        wire.ask("tools/list")
        (started,) = eventually(lambda: child.logged("env"))
    eventually(lambda: not alive(started["pid"]))
    assert all(line.startswith(b"{") for line in wire.lines)
