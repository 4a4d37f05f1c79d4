"""`engine_status` and `advent engines`."""

import json

from advent_spiders import catalog
from mcp_front.server import describe
from tests.support import pages
from tests.support.processes import advent_command
from tests.support.web import Reply

KEY = "tvly-0123456789abcdef"
TAVILY = "api.tavily.com/*"


def states(product, **arguments):
    return {row.pop("name"): row for row in product.call("engine_status", **arguments)["engines"]}


def test_states_without_a_request(start, web):
    product = start(TAVILY_API_KEY=KEY, GOOGLE_API_KEY=KEY, AGG_ENABLE_BING="0")
    found = states(product)
    assert set(found) == set(catalog.engines())
    assert found["duckduckgo"] == {"state": "ready"}
    assert found["tavily"] == {"state": "ready", "paid": True}
    assert found["google"] == {"state": "ready"}
    assert found["serper"] == {"state": "needs_setup", "paid": True, "needs": ["SERPER_API_KEY"]}
    assert found["bing_news"]["needs"] == ["AGG_ENABLE_BING"]
    assert found["bing"] == {"state": "off", "needs": ["AGG_ENABLE_BING"]}
    assert "x.com cookies" in found["x"]["needs"]
    reply = product.api.engine_status()
    assert (reply.proxy.url, reply.proxy.strict) == (web.url, True)
    assert reply.browser.state == "unavailable" and web.seen == []


def test_searches_leave_times_and_rests_but_no_key(start, web):
    web.route(pages.DUCKDUCKGO, pages.duckduckgo(pages.hits(3)))
    web.route(TAVILY, Reply({"detail": {"error": f"Bad key {KEY}"}}, 401))
    product = start(TAVILY_API_KEY=KEY, PROXY_URL=web.url.replace("//", "//me:pw@"))
    product.web("tea", engines=["duckduckgo", "tavily"])
    found = states(product)
    assert found["duckduckgo"]["medianMs"] >= 0
    assert found["tavily"]["state"] == "resting" and found["tavily"]["restingSeconds"] > 3000
    assert found["tavily"]["lastError"]["code"] == "auth_failed"
    whole = json.dumps(product.call("engine_status"))
    assert KEY not in whole and "pw@" not in whole


def test_live_asks_resting_engines_and_paid_ones_only_if_told(start, web):
    product = start(TAVILY_API_KEY=KEY, ALLOWED_SEARCH_ENGINES="duckduckgo,bing,tavily")
    web.route(pages.DUCKDUCKGO, "<p>A new design</p>")
    web.route(pages.BING, pages.bing([]))
    product.web("tea", engines=["duckduckgo"])
    assert states(product)["duckduckgo"]["state"] == "resting"
    web.route(pages.DUCKDUCKGO, pages.duckduckgo(pages.hits(3, "python programming")))

    found = states(product, live=True)
    verdicts = {name: row["live"]["verdict"] for name, row in found.items() if "live" in row}
    others = dict.fromkeys(("bing_news", "bing_images"), "not_found")
    assert verdicts == {"bing": "empty", "duckduckgo": "ok", "tavily": "skipped", **others}
    assert found["duckduckgo"]["state"] == "ready" and not web.visits(TAVILY)

    before = len(web.visits(pages.DUCKDUCKGO))
    assert states(product, live=True, paid=True)["tavily"]["live"]["verdict"] != "skipped"
    assert len(web.visits(TAVILY)) == 1 and len(web.visits(pages.DUCKDUCKGO)) == before + 1


def test_with_no_network_live_rests_nothing(start):
    proxy = f"http://127.0.0.1:{pages.closed_port()}"
    product = start(PROXY_URL=proxy, ALLOWED_SEARCH_ENGINES="duckduckgo")
    row = states(product, live=True)["duckduckgo"]
    assert (row["state"], row["live"]["verdict"]) == ("ready", "network_unreachable")


def test_the_reply_fits_any_budget(start):
    for budget, whole in ((24_000, True), (8000, True), (2000, False)):
        outcome = start(ADVENT_REPLY_BYTES=str(budget)).api.call("engine_status", {"live": True})
        assert len(outcome.text.encode()) <= budget
        assert (len(outcome.data["engines"]) == len(catalog.engines())) is whole
    assert "left out" in outcome.data["hint"]


def test_the_two_schemas_are_small(start):
    api = start(EVERYTHING_ES_PATH="es.exe").api
    tools = [describe(api.tools[name], api.config) for name in ("local", "engine_status")]
    assert sum(len(t.model_dump_json(by_alias=True, exclude_none=True)) for t in tools) < 2000


def test_the_command(env):
    done = advent_command(env, "engines")
    (row,) = (line for line in done.stdout.splitlines() if line.startswith("serper"))
    assert done.returncode == 0 and "needs SERPER_API_KEY" in row
