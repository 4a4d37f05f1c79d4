"""`advent crawl` and `scrapy crawl crawl`, as real processes."""

import json
import signal
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from advent_spiders.arguments import input_schema
from advent_spiders.calls.call import Call
from advent_spiders.errors import AdventError
from mcp_front.tools import TOOLS
from mcp_front.tools.crawl import USER_TOOL
from tests.crawling.commands import Gate, started
from tests.support.processes import advent_command, eventually, scrapy_crawl, sends_signals, served


@pytest.mark.parametrize("stop", ["kill", pytest.param(signal.SIGINT, marks=sends_signals)])
def test_an_interrupted_crawl_goes_on_with_no_page_lost_or_doubled(site, env, tmp_path, stop):
    site.fan(40)
    site["/p[23]?"] = gate = Gate()
    out = tmp_path / "tree"
    command = ("crawl", "docs.test", "--max-pages", 35, "-o", out, "--json")
    with started(env, *command) as first:
        eventually(lambda: len(gate.held) == 8 and len([*out.glob("*/*.md")]) == 21)
        first.kill() if stop == "kill" else first.send_signal(stop)
        complaint = first.communicate(timeout=30)[1]
    assert stop == "kill" or (first.returncode, "goes on" in complaint) == (130, True)
    gate.opened.set()
    (out / "docs.test/index.md").unlink()

    reply = json.loads(advent_command(env, *command).stdout)
    assert reply["totalPages"] == len({row["url"] for row in reply["pages"]}) == 35
    # Only what was under way is asked for again.
    assert 13 <= reply["resumedPages"] <= 21
    assert Counter(site.asked)["/"] == 1 and len(site.asked) <= 35 + 8 + 21 - reply["resumedPages"]
    written = {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}
    assert written == {"index.md", *(row["file"] for row in reply["pages"])}
    assert (out / "index.md").read_text().count("\n- [") == 35
    assert not [*Path(env["ADVENT_HOME"], "crawls").glob("*.db*")]


def test_the_same_crawl_cannot_run_twice_at_once_and_can_start_afresh(site, advent):
    site.fan(2)
    site["/p1"] = gate = Gate()
    first = advent.api.submit(
        lambda host: host.run(USER_TOOL, {"url": "docs.test", "resume": True}, Call())
    )
    eventually(lambda: gate.held)
    with pytest.raises(AdventError, match="running already"):
        advent.api.crawl("docs.test", resume=True)
    first.cancel()
    gate.opened.set()

    def afresh():
        with suppress(AdventError):  # until the first has let go
            return advent.api.crawl("docs.test", resume=False)

    result = eventually(afresh)
    assert (result.total_pages, result.resumed_pages) == (3, None)


def test_a_terminal_gets_progress_pages_and_reasons(site, env):
    site.link({"/": "/a /gone https://other.test/", "/a": ""})
    done = advent_command(env, "crawl", "docs.test", FORCE_COLOR="1", TERM="xterm")
    assert done.returncode == 0 and "https://docs.test/a  Page /a" in done.stdout
    assert "2/2" in done.stderr and "2 pages; skipped" in done.stderr
    assert "1 notFound" in done.stderr and "/gone failed: docs.test answered 404" in done.stderr


def test_a_failed_crawl_sets_the_exit_status(site, env):
    done = advent_command(env, "crawl", "docs.test")
    assert done.returncode == 1 and "404" in done.stderr


def test_scrapy_crawl_exports_each_page_with_its_text(site, env):
    site.fan(9)
    items, _ = scrapy_crawl(env, "crawl", url="docs.test", max_pages=4)
    assert len(items) == len(site.asked) == 4
    assert all(item["title"] in item["content"] and item["refid"] for item in items)


def test_an_mcp_client_gets_progress_and_can_read_while_a_crawl_runs(site, env):
    site.fan(12)
    site["/p?"] = gate = Gate()
    with served(env) as wire:
        arguments = {"name": "crawl", "arguments": {"url": "docs.test", "maxPages": "9"}}
        crawling = wire.send("tools/call", **arguments, _meta={"progressToken": "t"})
        eventually(lambda: len(gate.held) == 8)
        assert "Page /p11" in wire.call("get_page", url="docs.test/p11")["content"]
        gate.opened.set()
        reply = wire.data(crawling)
        assert (reply["status"], reply["totalPages"]) == ("completed", 9) and reply["taskId"]
        assert any(notice["method"] == "notifications/progress" for notice in wire.notices)


def test_redis_without_its_extra_names_the_install_command(advent, monkeypatch):
    monkeypatch.setitem(sys.modules, "saq", None)
    with pytest.raises(AdventError) as raised:
        advent.api.crawl("docs.test", redis="redis://docs.test")
    assert raised.value.code == "unsupported" and ".[redis]" in raised.value.hint


def test_the_tool_is_brief_and_offers_an_agent_no_logins_or_servers():
    tool = TOOLS["crawl"]
    schema = input_schema(tool.params)
    assert len(json.dumps(schema)) + len(tool.description) < 2200
    assert not {"logins", "redis", "resume"} & {param.name for param in tool.params}
