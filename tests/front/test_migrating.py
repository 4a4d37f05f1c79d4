"""Calls that were written for the servers which Advent replaces."""

import asyncio

import pytest
from mcp.shared.exceptions import MCPError

from tests.support.pages import FILLER, long_article
from tests.support.processes import sdk_client


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("advanced_fetch", "get_page"), ("web_search", "web"), ("start_vertical_search", "web")],
)
def test_an_old_tools_name_gives_ours(advent, theirs, ours):
    assert f"call {ours}" in advent.call(theirs, query="tea")["error"]


def test_an_unknown_tool_is_a_protocol_error_but_an_old_name_reaches_the_model(env):
    async def use():
        async with sdk_client(env) as client:
            with pytest.raises(MCPError, match="the tools are: web, get_page") as unknown:
                await client.call_tool("teleport", {})
            return unknown.value.code, await client.call_tool("web_search", {"query": "tea"})

    code, old = asyncio.run(use())
    assert code == -32602
    assert old.is_error and "call web" in old.content[0].text


def test_cursor_and_the_size_of_a_highlight(web, advent):
    web.route("site.test/", long_article(40, p20="Oolong is rolled by hand. "))
    assert advent.get_page("site.test", cursor=300)["startChar"] == 300
    sizes = []
    for context in (0, 200, 1000):
        [passage] = advent.get_page("site.test", highlights="oolong", contextChars=context)[
            "snippets"
        ]
        sizes.append(len(passage["context"]))
    assert sizes[0] == len("Oolong is rolled by hand.")
    assert 400 <= sizes[1] < 450 + len(FILLER) and 2000 <= sizes[2] < 2050 + len(FILLER)
