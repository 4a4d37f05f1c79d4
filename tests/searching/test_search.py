"""How `web` chooses, waits for, filters and ranks its engines."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from advent_spiders.calls.replies import json_size
from advent_spiders.filters import today
from advent_spiders.searching import spider as search
from tests.support.pages import BING, DUCKDUCKGO, asked, bing, duckduckgo, hits, in_turn, stall
from tests.support.web import Reply

CHALLENGE = Reply('<form id="challenge-form"><div class="anomaly-modal__title"></div></form>', 202)
CSDN = "so.csdn.net/api/*"


def csdn(rows):
    return {"result_vos": [{"url": u, "title": t, "digest": d} for u, t, d in rows]}


def urls(reply):
    return [result["url"] for result in reply["results"]]


def codes(reply):
    return {failure["engine"]: failure["code"] for failure in reply["partialFailures"]}


@pytest.fixture(autouse=True)
def engines(web):
    web.route("*bing.com/", "<title>Bing</title>")
    web.route(BING, bing(hits(3, host="bing.example")))
    web.route(DUCKDUCKGO, duckduckgo(hits(3, host="duck.example")))


def test_duplicates_fold_and_agreement_leads(web, advent):
    web.route(
        BING, bing([*hits(2), ("http://www.both.test/tea/?utm_source=x#top", "Tea", "Short tea")])
    )
    web.route(
        DUCKDUCKGO,
        duckduckgo([*hits(1, first=5), ("https://both.test/tea", "Tea", "The longer text")]),
    )
    reply = advent.web("tea")
    assert reply["results"][0] == {
        "title": "Tea",
        "url": "https://both.test/tea",
        "description": "The longer text",
        "source": "both.test",
        "engine": "duckduckgo",
        "engines": ["bing", "duckduckgo"],
    }
    assert urls(reply)[1:] == [f"https://example.org/{n}" for n in (0, 5, 1)]
    assert (reply["totalResults"], reply["duplicatesRemoved"]) == (4, 1)
    assert (reply["engines"], reply["partialFailures"]) == (["bing", "duckduckgo"], [])
    assert advent.web("tea", dedupe=False)["totalResults"] == 5


def test_only_tracking_parameters_go(web, advent):
    video = "https://www.bilibili.com/video/BV1?p="
    given = [
        f"{video}1&spm_id_from=3",
        f"{video}2&vd_source=a",
        "https://a.test/?ref=main&q=c%2B%2B",
    ]
    web.route(DUCKDUCKGO, duckduckgo([(url, "Tea", "") for url in given]))
    assert urls(advent.web("tea", engines="ddg")) == [f"{video}1", f"{video}2", given[2]]


@pytest.mark.parametrize(("query", "leader"), [("茶 tea", "csdn"), ("tea", "duckduckgo")])
def test_engines_of_the_querys_language_lead(web, advent, query, leader):
    web.route(CSDN, csdn(hits(3, host="blog.csdn.net")))
    results = advent.web(query, engines=["duckduckgo", "csdn"])["results"]
    assert [result["engine"] for result in results[:3]] == [leader] * 3


def test_unrelated_results_are_dropped_and_their_engine_named(web, advent):
    cars = [
        (f"https://dealer{n}.test/", f"Used cars for sale {n}", "Great trucks") for n in range(10)
    ]
    web.route(BING, bing(cars))
    web.route(DUCKDUCKGO, duckduckgo(hits(3, "sourdough starter hydration")))
    reply = advent.web("sourdough starter hydration")
    assert {result["source"] for result in reply["results"]} == {"example.org"}
    assert codes(reply) == {"bing": "unrelated"}


def test_throttled_engines_are_reported_and_rested(web, advent):
    web.route(DUCKDUCKGO, CHALLENGE)
    web.route(CSDN, Reply(status=429, headers={"Retry-After": "30"}))
    engines = ["duckduckgo", "csdn", "bing"]
    reply = advent.web("tea", engines=engines)
    assert (reply["totalResults"], codes(reply)) == (
        3,
        {"duckduckgo": "blocked", "csdn": "rate_limited"},
    )
    resting = advent.web("green tea", engines=engines)["partialFailures"]
    assert [failure["code"] for failure in resting] == ["resting", "resting"]
    assert 290 < resting[0]["retryAfterSeconds"] <= 300
    assert 20 < resting[1]["retryAfterSeconds"] <= 30
    assert len(web.visits(DUCKDUCKGO)) == len(web.visits(CSDN)) == 1


def test_new_cookies_wake_an_engine(web, advent):
    web.route(DUCKDUCKGO, in_turn(CHALLENGE, duckduckgo(hits(3))))
    assert advent.web("tea", engines="ddg")["code"] == "blocked"
    assert advent.web("tea", engines="ddg")["code"] == "resting"
    advent.call("set_cookies", domain="duckduckgo.com", cookies="pass=1")
    assert advent.web("tea", engines="ddg")["totalResults"] == 3


def test_an_empty_engine_is_named_and_others_supply_results(web, advent):
    web.route(BING, bing([]))
    reply = advent.web("weather")
    assert (reply["emptyEngines"], reply["totalResults"]) == (["bing"], 3)


def test_a_parse_failure_is_not_a_zero(web, advent):
    web.route(CSDN, "<html>Maintenance</html>")
    web.route(DUCKDUCKGO, "<html><p>A whole new design.</p></html>")
    failure = advent.web("tea", engines=["csdn", "ddg"])
    assert codes(failure) == {"csdn": "layout_changed", "duckduckgo": "layout_changed"}
    assert failure["code"] == "layout_changed"


def test_null_for_a_list_is_a_true_zero(web, start):
    web.route("api.tavily.com/*", {"results": None})
    reply = start(TAVILY_API_KEY="tvly-secret").web("tea", engines="tavily")
    assert (reply["results"], reply["partialFailures"], reply["emptyEngines"]) == (
        [],
        [],
        ["tavily"],
    )


def test_snippets_stay_with_their_results(web, advent):
    rows = [
        ("https://a.test/", "A", "First"),
        ("https://b.test/", "B", ""),
        ("https://c.test/", "C", "Third"),
    ]
    web.route(DUCKDUCKGO, duckduckgo(rows))
    found = advent.web("tea", engines="ddg")["results"]
    assert [result.get("description") for result in found] == ["First", None, "Third"]


def test_filters_that_an_engine_ignores_are_applied_and_not_credited(web, start):
    recent, old = (str(today() - timedelta(days)) for days in (2, 40))
    rows = [
        ("https://notexample.org/", recent),
        ("https://example.org/old", old),
        ("https://docs.example.org/new", recent),
        ("https://example.org/undated", None),
    ]
    results = [
        {"url": url, "title": "Tea", "content": "Tea", "published_date": day} for url, day in rows
    ]
    web.route("api.tavily.com/*", {"results": results})
    advent = start(TAVILY_API_KEY="tvly-secret")
    reply = advent.web(
        "tea", engines="tavily", includeDomains=["example.org"], freshness="week", limit=2
    )
    assert urls(reply) == ["https://docs.example.org/new", "https://example.org/undated"]
    assert reply["filters"] == {
        "freshness": "week",
        "freshnessWindow": f"{today() - timedelta(7)}..{today()}",
        "freshnessByEngine": {"tavily": "best_effort"},
        "undated": 1,
        "topicAppliedBy": [],
        "includeDomains": ["example.org"],
        "removed": {"includeDomains": 1, "freshness": 1},
    }


def test_site_operators_and_path_prefixes_are_checked(web, advent):
    rows = [(f"https://a.test{path}", "Tea", "") for path in ("/docs/x", "/docsets", "/blog")]
    web.route(DUCKDUCKGO, duckduckgo(rows))
    assert urls(advent.web("tea site:a.test/docs", engines="ddg")) == ["https://a.test/docs/x"]
    nothing = advent.web("tea", engines="ddg", excludeDomains="https://www.a.test/")
    assert "loosen excludeDomains" in nothing["hint"]
    assert asked(web.seen[-1]) == "tea -site:a.test"
    assert advent.web("what does site:* mean", engines="ddg")["totalResults"] == 3


def test_paging_stops_when_page_one_comes_round_again(web, advent):
    one, two = (duckduckgo(hits(10, first=first), more=True) for first in (0, 10))
    web.route(DUCKDUCKGO, in_turn(one, two, one))
    assert len(set(urls(advent.web("tea", engines="ddg", limit=30)))) == 20
    assert len(web.seen) <= 3


def test_a_malformed_link_does_not_fail_the_search(web, advent):
    odd = [
        "https://1.2.3.4.5/",
        "https://a.test:99999/?utm_source=x",
        "https://[::1/",
        "https://ok.test/",
    ]
    web.route(DUCKDUCKGO, duckduckgo([(url, "Tea", "") for url in odd]))
    assert "https://ok.test/" in urls(advent.web("tea", engines="ddg", read=4))


def test_a_slow_engine_gets_only_a_grace_and_rests_if_always_late(web, advent, monkeypatch):
    monkeypatch.setattr(search, "GRACE_SECONDS", 0.1)
    web.route(BING, stall())
    for number in range(3):
        reply = advent.web(f"tea {number}")
        assert (reply["totalResults"], codes(reply)) == (3, {"bing": "timeout"})
    assert codes(advent.web("tea")) == {"bing": "resting"}
    web.route(BING, bing(hits(3)))
    assert advent.web("tea", engines="bing")["totalResults"] == 3


def test_waiting_for_our_own_pace_does_not_rest_an_engine(start, monkeypatch):
    monkeypatch.setattr(search, "GRACE_SECONDS", 0.5)
    advent = start(ADVENT_ENGINE_PACING=None)
    replies = advent.web(queries=[f"tea {n}" for n in range(10)])["results"]
    assert "resting" not in {code for reply in replies for code in codes(reply).values()}


def test_fall_over_suits_the_language_and_spends_nothing(web, start):
    web.route(BING, Reply(status=403))
    web.route(DUCKDUCKGO, CHALLENGE)
    text = "Title: Tea\nURL: https://exa.example/\nPublished: N/A\nAuthor: N/A\nText: On tea"
    web.route(
        "mcp.exa.ai/*",
        {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}]}},
    )
    advent = start(FIRECRAWL_API_KEY="fc-secret", OCTEN_API_KEY="oc-secret")
    english, chinese = advent.web("tea"), advent.web("绿茶")
    assert urls(english) == urls(chinese) == ["https://exa.example/"]
    assert "baidu" in chinese["engines"] and "baidu" not in english["engines"]
    assert not {"firecrawl", "octen"} & {
        *english["engines"],
        *advent.web("tea", engines="all")["engines"],
    }


def test_settings_choose_and_forbid_engines(start):
    assert start(DEFAULT_SEARCH_ENGINE="ddg").web("tea")["engines"] == ["duckduckgo"]
    assert start(AGG_ENABLE_BING="0").web("tea")["engines"] == ["duckduckgo"]
    only_bing = start(ALLOWED_SEARCH_ENGINES="bing")
    assert only_bing.web("tea")["engines"] == ["bing"]
    assert "ALLOWED_SEARCH_ENGINES" in only_bing.web("tea", engines="ddg")["error"]
    assert "SERPER_API_KEY" in start().web("tea", engines="serper")["error"]


def test_the_cache_holds_results_but_never_a_failure(web, start):
    web.route(DUCKDUCKGO, in_turn(Reply(status=400), duckduckgo(hits(3))))
    advent = start()
    assert advent.web("tea", engines="ddg")["code"] == "http_error"
    fresh, again = (advent.web("tea", engines="ddg") for _ in range(2))
    assert again == fresh | {"cached": True}
    assert len(web.seen) == 2
    assert "cached" not in advent.web("tea", engines="ddg", useCache=False)
    assert "cached" not in advent.web("tea", engines="ddg", freshness="day")


def test_fifty_calls_at_once_each_get_their_own_answer(web, advent):
    web.route(DUCKDUCKGO, lambda visit: Reply(duckduckgo(hits(1, asked(visit))), delay=0.1))
    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(lambda n: advent.web(f"tea{n}", engines="ddg"), range(50)))
    assert [r["results"][0]["title"] for r in replies] == [f"All about tea{n} 0" for n in range(50)]


def test_a_batch_keeps_order_and_spares_the_good_items(advent):
    items = ["tea", '{"query": "green tea", "limit": 1}', {"query": "x", "freshness": "soon"}, ""]
    reply = advent.web(queries=items, engines="ddg")
    assert reply["count"] == 4 and "error" not in reply
    assert [item.get("totalResults") for item in reply["results"]] == [3, 1, None, None]
    assert [item.get("code") for item in reply["results"][2:]] == ["invalid_argument"] * 2
    assert reply["results"][2]["query"] == "x"


def test_a_reply_shortens_descriptions_before_it_drops_a_result(web, start):
    web.route(DUCKDUCKGO, duckduckgo([(url, title, "茶叶" * 400) for url, title, _ in hits(50)]))
    roomy = start().web("tea", engines="ddg", limit=50)
    assert json_size(roomy) <= 24_000 and len(roomy["results"]) == 50
    assert roomy["results"][0]["description"].endswith("…")
    tight = start(ADVENT_REPLY_BYTES="8000").web(
        queries=["tea", "more tea"], engines="ddg", limit=50
    )
    assert json_size(tight) <= 8000
    first = tight["results"][0]
    assert first["hint"].startswith(f"{50 - len(first['results'])} of 50 results were dropped")


def test_only_new_marks_what_was_delivered_and_survives_a_restart(web, start):
    web.route(DUCKDUCKGO, in_turn(Reply(status=400), duckduckgo(hits(5))))
    options = {"engines": "ddg", "onlyNew": "news", "limit": 3, "useCache": False}
    assert "error" in start().web("tea", **options)
    first, second, third = (start().web("tea", **options) for _ in range(3))
    assert (first["alreadySeen"], "since" in first) == (0, False)
    assert (second["alreadySeen"], urls(second)) == (
        3,
        ["https://example.org/3", "https://example.org/4"],
    )
    assert (third["results"], third["since"][:10]) == ([], str(today()))
    assert start().web("tea", **options | {"onlyNew": "other"})["totalResults"] == 3


def test_a_batch_of_failures_keeps_to_the_budget(web, advent):
    web.route("*", Reply(status=400))
    failure = advent.web(
        queries=[f"tea {n}" for n in range(10)],
        engines=[
            "bing",
            "ddg",
            "csdn",
            "juejin",
            "brave",
            "mojeek",
            "baidu",
            "exa",
            "github",
            "arxiv",
        ],
    )
    assert all(len(item["partialFailures"]) == 10 for item in failure["results"])
    assert json_size(failure) <= 24_000
