import asyncio
import http.client
import json
import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.http_server import listening
from tests.support.processes import ADVENT, advent_command, environment


def status(port, **headers):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("POST", "/mcp", body, headers)
        return connection.getresponse().status


def test_token_host_and_origin_are_checked_and_both_revisions_work(env):
    async def search(port, mode):
        async with (
            httpx2.AsyncClient(headers=good, trust_env=False, timeout=60) as http,
            Client(
                streamable_http_client(f"http://127.0.0.1:{port}/mcp", http_client=http), mode=mode
            ) as client,
        ):
            return json.loads((await client.call_tool("web", {"query": "tea"})).content[0].text)

    good = {"Authorization": "Bearer open-sesame"}
    with listening(env, ADVENT_HTTP_TOKEN="open-sesame") as server:
        port = server.port
        assert status(port) == status(port, Authorization="Bearer wrong") == 401
        assert status(port, Host="rebound.test", **good) == 421
        assert status(port, Origin="https://evil.test", **good) == 403
        assert status(port, Origin="null", **good) == 403
        assert status(port, Origin="http://localhost:3000", **good) == 200
        assert all(asyncio.run(search(port, mode))["results"] for mode in ("auto", "legacy"))
        assert "open-sesame" not in server.log
        taken = advent_command(env, "serve", "--http", port)
        assert (taken.returncode, "Cannot listen" in taken.stderr) == (1, True)


def saved_token(env):
    return json.loads(Path(env["ADVENT_HOME"], "http-token.json").read_bytes())["token"]


def test_a_token_is_made_and_kept_and_reaches_no_log(env):
    with listening(env) as first:
        token = saved_token(env)
    with listening(env) as second:
        assert status(second.port) == 401
        assert status(second.port, Authorization=f"Bearer {token}") == 200
        assert token not in first.log + second.log and "http-token.json" in first.log


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_shown_the_new_token(env):
    ours, theirs = os.openpty()
    command = [*ADVENT, "serve", "--http", "0"]
    with subprocess.Popen(command, env=environment(env), stderr=theirs) as server:
        os.close(theirs)
        try:
            with os.fdopen(ours, encoding="utf-8") as terminal:
                said = terminal.readline()
        finally:
            server.kill()
    assert re.search(r"Bearer token: (\S+)", said)[1] == saved_token(env)


def test_a_token_that_nobody_could_learn_is_an_error(env):
    Path(env["ADVENT_HOME"], "http-token.json").mkdir(parents=True)
    done = advent_command(env, "serve", "--http", "0")
    assert done.returncode == 1 and "Set ADVENT_HTTP_TOKEN" in done.stderr
