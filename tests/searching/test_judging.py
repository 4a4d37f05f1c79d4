"""Answers are judged together, whichever engine strays."""

import pytest

from tests.engines.samples import SAMPLES
from tests.support.judging import about, either_way, searcher, sources, strays
from tests.support.shared import capture
from tests.support.web import Reply


@pytest.fixture
def search(web, advent):
    return searcher(web, advent)


@either_way
@pytest.mark.parametrize(
    ("query", "honest", "stray"),
    [
        ("tide tables", "Tide tables for the coast", "Used cars for sale"),
        ("tide tables", "Tide tables for the coast", "Oak dining tables on offer"),
        ("tide tables", "Tide tables for the coast", "Tide laundry detergent"),
        ("tide history", "The tide and the moon", "Used cars for sale"),
        ("when should I leave the harbour at dawn", "The harbour and its lights", "在线游戏官网"),
        ("tide", "When the tide turns", "在线游戏官网"),
        ("why do cats purr", "Why cats purr", "Cats, the musical: tickets"),
        ("如何泡绿茶", "绿茶的泡法和水温", "如何的用法和造句"),
        ("北京 地铁", "北京地铁线路图", "北京大学招生简章"),
    ],
)
def test_strays_stay_out_of_the_top(search, good, bad, query, honest, stray):
    reply = search(query, {good: about(honest, "good.test", 3), bad: about(stray, "bad.test")})
    assert (sources(reply), strays(reply)) == (["good.test"] * 3, [bad])


def test_recorded_decoys(search):
    served = {
        "bing": capture("engines/bing/poisoned-unrelated-cn-2026-01.html"),
        "duckduckgo": capture("engines/duckduckgo/html-uddg-2026-07.html"),
    }
    reply = search("caffeine and sleep", served)
    assert [result["engine"] for result in reply["results"]] == ["duckduckgo"] * 9
    assert strays(reply) == ["bing"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("myocardial infarction", "Signs of a heart attack"),
        ("how to make pork dumplings", "猪肉饺子的做法"),
        ("cheap automobile indemnity quotes", "Low-cost car insurance"),
    ],
)
def test_results_that_engines_agree_on_need_no_shared_word(web, search, query, text):
    rows = about(text, "a.test")
    reply = search(query, {"bing": rows[:4], "duckduckgo": rows[2:]})
    assert (reply["totalResults"], reply["partialFailures"]) == (6, [])
    assert "warnings" not in reply and not web.visits("mcp.exa.ai/*")


def test_a_synonym_that_the_fitting_results_use_comes_through(search):
    served = {
        "bing": about("Signs of a heart attack", "b.test", 3),
        "duckduckgo": about("Myocardial infarction, or heart attack", "a.test", 3),
    }
    reply = search("myocardial infarction", served)
    assert (sources(reply), strays(reply)) == (["a.test"] * 3 + ["b.test"] * 3, [])


def test_a_misspelling_is_no_stray(search):
    served = {
        "bing": about("Mediterranean recipes", "b.test", 3),
        "duckduckgo": about("mediteranean recipies", "a.test", 3),
    }
    assert search("mediteranean recipies", served)["totalResults"] == 6


def test_a_possible_translation_comes_last_but_never_as_new(search):
    served = {"baidu": about("潮汐表", "b.test", 3), "duckduckgo": about("Tide tables", "a.test")}
    reply = search("tide tables", served, engines=list(served))
    assert sources(reply) == ["a.test"] * 6 + ["b.test"] * 3
    assert "come last" in reply["partialFailures"][0]["message"]
    assert set(sources(search("tide tables", {}, engines=list(served), onlyNew="n"))) == {"a.test"}


def test_a_doubtful_answer_gets_a_second_opinion(search):
    served = {"bing": about("Used cars", "bad.test"), "duckduckgo": Reply("", 403)}
    reply = search("tide tables", served | {"parallel": about("Tide tables", "good.test")})
    assert (set(sources(reply)), strays(reply)) == ({"good.test"}, ["bing"])


def test_a_second_opinion_can_confirm_and_its_absence_is_told(search):
    rows = about("Used cars", "a.test")
    alone = search("automobile", {"bing": rows, "duckduckgo": Reply("", 403)})
    assert alone["totalResults"] == 6 and "no other engine confirms" in alone["warnings"][0]
    assert "warnings" not in search("motorcar", {"exa": rows})


@pytest.mark.parametrize("bing", [Reply("", 403), about("Coffee mugs on offer", "bad.test")])
def test_an_answer_without_the_words_comes_with_a_warning_if_none_is_better(search, bing):
    served = {"bing": bing, "duckduckgo": about("How caffeine disturbs sleep", "good.test")}
    for _ in range(2):  # the engine does not rest
        reply = search("coffee keeps me awake at night", served, useCache=False)
        assert sources(reply) == ["good.test"] * 6
        assert "duckduckgo's results share few words" in reply["warnings"][0]


@pytest.mark.parametrize("decoy", ["poisoned-unrelated-cn-2026-01", "poisoned-first-word-2026-07"])
def test_recorded_results_in_other_words_beside_a_decoy(search, decoy):
    served = {
        "bing": capture(f"engines/bing/{decoy}.html"),
        "duckduckgo": capture("engines/duckduckgo/html-uddg-2026-07.html"),
    }
    reply = search("can coffee keep you awake at night", served)
    assert {result["engine"] for result in reply["results"]} == {"duckduckgo"}
    assert strays(reply) == ["bing"]


def test_a_decoy_is_not_cached_and_ends_bing_s_session(web, start):
    advent = start(AGG_UNHEALTHY_TTL_S="0")
    web.route("www.bing.com/", "<title>Bing</title>")
    for text, count in (("Used cars", None), ("Sourdough starter hydration", 6)):
        web.route(SAMPLES["bing"].route, SAMPLES["bing"].answer(about(text, "a.test")))
        assert (
            advent.web("sourdough starter hydration", engines="bing").get("totalResults") == count
        )
    assert len(web.visits("www.bing.com/")) == 2


def test_results_for_the_first_word_beat_those_for_none(search):
    served = {"bing": about("在线游戏官网", "bad.test"), "duckduckgo": about("Tides", "good.test")}
    reply = search("tides saltmarsh harbour", served)
    assert (set(sources(reply)), strays(reply)) == ({"good.test"}, ["bing"])
    assert "no other engine confirms" in reply["warnings"][0]


def test_a_second_opinion_is_not_waited_for_without_end(search, monkeypatch):
    monkeypatch.setattr("advent_spiders.searching.spider.SECOND_OPINION_SECONDS", 0.2)
    monkeypatch.setattr("advent_spiders.searching.spider.GRACE_SECONDS", 0.1)
    served = {"bing": about("Used cars", "a.test"), "exa": Reply("", delay=60)}
    reply = search("automobile", served)
    assert reply["totalResults"] == 6 and "tavily" not in reply["engines"]
