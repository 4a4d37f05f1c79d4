"""Meaning decides about an engine's answer where words leave doubt."""

import sys
from pathlib import Path

import pytest

from tests.engines.samples import SAMPLES
from tests.support.judging import about, either_way, searcher, sources, strays
from tests.support.pages import article
from tests.support.processes import descendants, served
from tests.support.shared import capture
from tests.support.web import Reply

COFFEE = "can coffee keep you awake at night"
CAFFEINE = about("How caffeine disturbs sleep and causes insomnia", "good.test")


@pytest.fixture
def env(env, meaning):
    return env | meaning


@pytest.fixture
def search(web, advent):
    return searcher(web, advent)


@either_way
def test_other_words_are_believed_with_no_second_opinion(search, good, bad):
    reply = search(COFFEE, {good: CAFFEINE, bad: about("Used cars for sale", "bad.test")})
    assert (sources(reply), strays(reply)) == (["good.test"] * 6, [bad])
    assert reply["engines"] == ["bing", "duckduckgo"] and "warnings" not in reply


def test_the_recorded_pages_on_caffeine(search):
    served = {
        "bing": capture("engines/bing/poisoned-first-word-2026-07.html"),
        "duckduckgo": capture("engines/duckduckgo/html-uddg-2026-07.html"),
    }
    reply = search(COFFEE, served)
    assert {result["engine"] for result in reply["results"]} == {"duckduckgo"}
    assert strays(reply) == ["bing"] and "warnings" not in reply


def test_other_words_stand_beside_an_answer_that_has_the_words(search):
    worded = about("Coffee can keep you awake at night", "words.test", 3)
    reply = search(COFFEE, {"bing": worded, "duckduckgo": CAFFEINE})
    assert sources(reply) == ["words.test"] * 3 + ["good.test"] * 6 and not strays(reply)


@pytest.mark.parametrize("decoy", ["Coffee: beans, roasts and brewing", "Used cars for sale"])
def test_decoys_stay_out(search, decoy):
    served = {"bing": about(decoy, "bad.test"), "duckduckgo": Reply("", 403)}
    reply = search("coffee keeps me awake at night", served)
    assert "results" not in reply and strays(reply) == ["bing"]


def test_a_word_by_chance_does_not_save_another_question_s_answer(search):
    question = "which company was fined after its upgrade slowed down older handsets"
    honest = about(
        "Apple penalised for throttling iPhones with an update: the company", "good.test"
    )
    stray = about("A bakery company wins the village bread prize", "bad.test")
    reply = search(question, {"bing": stray, "duckduckgo": honest})
    assert (sources(reply), strays(reply)) == (["good.test"] * 6, ["bing"])


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")
def test_an_ordinary_search_does_not_load_the_model(web, env):
    def loaded():
        family = (wire.process.pid, *descendants(wire.process.pid))
        return [pid for pid in family if "onnxruntime" in Path(f"/proc/{pid}/maps").read_text()]

    web.route("good.test/*", article())
    web.route(SAMPLES["duckduckgo"].route, SAMPLES["duckduckgo"].answer(CAFFEINE))
    with served(env | {"AGG_UNHEALTHY_TTL_S": "0"}) as wire:
        for rows in (CAFFEINE, about("Used cars for sale", "bad.test")):
            web.route(SAMPLES["bing"].route, SAMPLES["bing"].answer(rows))
            assert wire.call("web", query="caffeine and sleep", read=3, useCache=False)["results"]
        assert not loaded()
        assert wire.call("web", query=COFFEE)["results"]
        assert len(loaded()) == 1 and wire.process.pid not in loaded()
