import asyncio
import json
import re
import signal
import subprocess
import sys
import threading
import time

import pytest
from mcp import types

from advent_spiders import catalog
from advent_spiders.engine_names import offered_engines
from advent_spiders.searching.choice import usable
from tests.front.conftest import WEATHER
from tests.support.pages import DUCKDUCKGO, stall, trickle
from tests.support.processes import (
    ADVENT,
    alive,
    descendants,
    environment,
    eventually,
    sdk_client,
    sends_signals,
    served,
)
from tests.support.web import Reply


def data(result):
    return json.loads(result.content[0].text)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_sdk_client_searches_and_reads_a_result(env, mode):
    async def use():
        async with sdk_client(env, mode=mode) as client:
            assert "get_page" in client.instructions
            found = await client.call_tool("web", {"query": "tea"})
            page = await client.call_tool("get_page", {"url": data(found)["results"][0]["url"]})
            failed = await client.call_tool("web", {"query": "tea", "freshness": "fortnight"})
            return client.protocol_version, page, failed

    version, page, failed = asyncio.run(use())
    assert (version >= "2026") == (mode == "auto")
    assert WEATHER in page.content[0].text
    assert (page.is_error, page.structured_content, len(page.content)) == (False, None, 1)
    assert failed.is_error and data(failed).keys() == {"error", "code", "hint"}


@pytest.mark.parametrize("protocol", ["2024-11-05", "2025-03-26"])
def test_old_revisions_and_a_bare_command(env, protocol):
    with served(env, protocol, command=ADVENT) as wire:
        assert wire.hello["protocolVersion"] == protocol
        assert wire.call("web", query="tea")["results"]


def test_the_schemas_suit_every_client(env, tmp_path):
    keys = {name: "x" for engine in catalog.engines().values() for name in engine.needs}
    everything = {"ADVENT_ALLOW_COOKIE_IMPORT": "1", "ADVENT_LOCAL_ROOTS": str(tmp_path)} | keys
    with served(env, **everything) as wire:
        listing = wire.ask("tools/list")
        assert len(wire.hello["instructions"]) < 2000
    assert len(json.dumps(listing, ensure_ascii=False)) < 16_000
    hints = {tool["name"]: tool["annotations"] for tool in listing["tools"]}
    assert hints["browser"]["destructiveHint"] and not hints["get_page"].get("destructiveHint")
    for tool in listing["tools"]:
        assert "As in" not in json.dumps(tool)  # a client may load it alone
        assert "readOnlyHint" in tool["annotations"] and len(tool["description"]) < 2000
        assert tool["inputSchema"].keys() <= {"type", "properties", "required"}
        schemas = list(tool["inputSchema"]["properties"].values())
        for schema in schemas:
            assert schema.keys() <= {"type", "description", "enum", "minimum", "maximum", "items"}
            assert schema["type"] in ("string", "integer", "number", "boolean", "array")
            if schema["type"] == "array" and schema["items"] != {"type": "string"}:
                assert schema["items"].keys() == {"type", "properties", "required"}
                schemas += schema["items"]["properties"].values()
    web = listing["tools"][0]["inputSchema"]["properties"]
    assert (web["limit"]["type"], web["limit"]["minimum"], web["limit"]["maximum"]) == (
        "integer",
        1,
        50,
    )
    assert "tavily" in web["engines"]["description"]


@pytest.mark.parametrize("settings", [{}, {"IEEE_API_KEY": "k", "AGG_ENABLE_BING": "0"}])
def test_the_listed_engines_are_those_that_are_set_up(start, settings):
    advent = start(**settings).api

    async def ready(host):
        return {engine.name for engine in usable(host.process)}

    # x also needs cookies, which can arrive while the server runs.
    assert set(offered_engines(advent.config)) - {"x"} == advent.do(ready)


def test_tools_can_be_narrowed(env):
    with served(env, ADVENT_TOOLS="get_page, WEB") as wire:
        assert [tool["name"] for tool in wire.ask("tools/list")["tools"]] == ["web", "get_page"]
        assert "- get_page:" in wire.hello["instructions"]
        assert "- crawl:" not in wire.hello["instructions"]
        number = wire.begin("download", url="example.org")
        eventually(lambda: wire.answered(number))
        error = json.loads(wire.lines[-1])["error"]
        assert error["code"] == -32602 and "no tool" in error["message"]


def test_the_tool_list_needs_neither_scrapy_nor_a_reactor(env):
    code = (
        "import sys; from mcp_front import Advent, cli, server; cli.make_parser();"
        "server.make_server(Advent());"
        "print({'scrapy', 'twisted', 'lxml', 'playwright', 'curl_cffi'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", code], env=environment(env), capture_output=True)
    assert done.stdout.strip() == b"set()", done.stderr


def test_stdout_is_only_protocol_and_no_secret_is_logged_at_any_level(web, env):
    key, cookie = "tvly-0123456789abcdef", "cookie-0123456789"
    web.route("api.tavily.com/*", Reply({"detail": {"error": f"Bad key {key}"}}, 401))
    web.route("ieeexploreapi.ieee.org/*", Reply(status=500))
    settings = {"TAVILY_API_KEY": key, "IEEE_API_KEY": key, "ADVENT_LOG_LEVEL": "debug"}
    with served(env, PYTHONIOENCODING="cp1252", **settings) as wire:
        wire.call("set_cookies", domain="example.org", cookies=f"session={cookie}")
        found = wire.call("web", query=WEATHER, engines=["ddg", "tavily", "ieee"], read=1)
        assert wire.call("get_page", url="missing.test")["code"] == "not_found"
        log = wire.log
    assert (found["query"], found["results"][2]["title"]) == (WEATHER, WEATHER)
    assert len(found["partialFailures"]) == 2
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in wire.lines)
    assert "DEBUG" in log
    assert not re.search(f"{key}|{cookie}", log + b"".join(wire.lines).decode())


def test_cancelling_over_the_wire_stops_the_request(web, env):
    hung_up = threading.Event()

    web.route(DUCKDUCKGO, lambda _: Reply(trickle(hung_up)))
    with served(env) as wire:
        number = wire.begin("web", query="tea", engines="ddg")
        eventually(lambda: web.seen)
        wire.write(method="notifications/cancelled", params={"requestId": number})
        assert hung_up.wait(10)
        assert "content" in wire.call("get_page", url="example.org/1")


@pytest.mark.parametrize(
    "ending",
    ["stdin", *(pytest.param(s, marks=sends_signals) for s in (signal.SIGTERM, signal.SIGINT))],
)
def test_the_server_ends_with_its_client_even_in_mid_call(web, env, ending):
    web.route("slow.test/", stall())
    with served(env) as wire:
        wire.call("get_page", url="example.org/1")
        wire.begin("get_page", url="slow.test")
        eventually(lambda: web.visits("slow.test/"))
        children = descendants(wire.process.pid)
        wire.process.stdin.close() if ending == "stdin" else wire.process.send_signal(ending)
        assert wire.process.wait(15) == 0
        assert children and eventually(lambda: not any(map(alive, children)))
        assert wire.log == ""


def test_prompt_uses_the_clients_model_and_progress_is_reported(web, env):
    prompts, notices = [], []

    def chunks():
        for _ in range(10):
            time.sleep(0.1)
            yield b"x" * 100

    async def model(_, params):
        prompts.append(params.messages[0].content.text)
        return types.CreateMessageResult(
            role="assistant", model="m", content=types.TextContent(text="Shade.")
        )

    async def notice(done, total, stage):
        notices.append((done, stage))

    async def use():
        async with sdk_client(env, mode="legacy", sampling_callback=model) as client:
            await client.call_tool("download", {"url": "slow.test/a.bin"}, progress_callback=notice)
            return data(
                await client.call_tool("get_page", {"url": "example.org", "prompt": "What?"})
            )

    web.route("slow.test/*", lambda _: Reply(chunks(), content_type="video/mp4"))
    assert asyncio.run(use())["answer"] == "Shade."
    assert "What?" in prompts[0] and "garden" in prompts[0]
    assert notices and notices == sorted(set(notices)) and notices[0][1] == "downloading"
