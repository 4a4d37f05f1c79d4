import json
from itertools import islice

import pytest

from advent_spiders.calls.replies import json_size
from advent_spiders.reading.passages import estimate_tokens
from pipelines import read_results
from tests.support.pages import DUCKDUCKGO, WALL, article, duckduckgo, hits, long_article, stall
from tests.support.processes import scrapy_crawl
from tests.support.web import Reply

ANSWER = "The lighthouse keeper was paid forty crowns a year."
QUESTION = "how much was the lighthouse keeper paid"
DEEPSEEK = "api.deepseek.com/*"


@pytest.fixture(autouse=True)
def five_long_pages(web):
    web.route(DUCKDUCKGO, duckduckgo(hits(5)))
    web.route("example.org/*", long_article(200, p3="The keeper of the minutes was absent."))
    web.route("example.org/3", long_article(200, p150=ANSWER))


def test_read_finds_a_deep_answer_in_a_tenth_of_the_characters(advent):
    reply = advent.web(QUESTION, engines="ddg", read=5)
    result = reply["results"][3]
    passage = result["passages"][0]
    assert ANSWER in passage["context"]
    span = {name: passage[name] for name in ("startChar", "endChar")}
    assert advent.get_page(result["refid"], **span)["content"] == passage["context"]
    whole = sum(advent.get_page(each["refid"])["totalLength"] for each in reply["results"])
    assert len(json.dumps(reply)) < whole / 10


def test_a_slow_or_blocked_page_costs_only_its_own_passages(web, advent, monkeypatch):
    monkeypatch.setattr(read_results, "READ_SECONDS", 4)
    web.route("example.org/0", stall())
    web.route("example.org/1", Reply(WALL, 403))
    results = advent.web(QUESTION, engines="ddg", read=4)["results"]
    assert [r.get("readError", {}).get("code") for r in results] == [
        "timeout",
        "blocked",
        None,
        None,
        None,
    ]
    assert "passages" in results[3] and "refid" not in results[4]


def test_the_last_page_is_not_waited_for(web, advent, monkeypatch):
    monkeypatch.setattr(read_results, "READ_SECONDS", 600)
    web.route("example.org/0", stall(600))
    first, *others = advent.web(QUESTION, engines="ddg", read=5)["results"]
    assert "still loading" in first["readError"]["error"] and first["description"]
    assert ANSWER in others[2]["passages"][0]["context"]


def test_a_slow_page_is_waited_for_when_the_others_have_nothing(web, advent, monkeypatch):
    monkeypatch.setattr(read_results, "STRAGGLER_SECONDS", 0)
    web.route("example.org/0", Reply(article(ANSWER), delay=1))
    web.route("example.org/1", Reply(status=404))
    assert advent.web(QUESTION, engines="ddg", read=2)["results"][0]["passages"]


def test_passages_share_one_budget_and_none_repeats(web, advent):
    def page(visit):
        words = (f"{visit.path[1:]}x{n}y{k}" for n in range(9) for k in range(60))
        parts = {f"p{n}": f"A keeper says {' '.join(islice(words, 60))}." for n in range(9, 90, 9)}
        return long_article(100, **parts, p50=ANSWER.replace("forty", "40"))

    web.route(DUCKDUCKGO, duckduckgo(hits(10)))
    web.route("example.org/*", page)
    web.route("example.org/9", long_article(100, p50=ANSWER.replace("forty", "55")))
    results = advent.web(QUESTION, engines="ddg", read=10)["results"]
    passages = [(result, each) for result in results for each in result.get("passages", [])]
    shown = " ".join(each["context"] for _, each in passages)
    assert (shown.count("40 crowns"), shown.count("55 crowns")) == (1, 1)
    assert 3000 < len(shown) < 5000 and all(result["refid"] for result in results)
    for result, each in passages:
        span = {name: each[name] for name in ("startChar", "endChar")}
        assert advent.get_page(result["refid"], **span)["content"] == each["context"]


def test_highlights_in_another_language_name_that_of_the_page(advent):
    for question in ("灯塔看守的工资是多少", "lighthouse 看守的工资是多少"):
        assert "is in English" in advent.get_page("example.org/3", highlights=question)["hint"]
    assert "hint" not in advent.get_page("example.org/3", highlights="lighthouse keeper")


def test_include_content_pages_through_a_task(web, advent):
    web.route("example.org/0", article())
    web.route("example.org/1", Reply(status=404))
    reply = advent.web(QUESTION, engines="ddg", includeContent=True)
    results = list(reply["results"])
    while reply["truncated"]:
        assert json_size(reply) <= 24_000
        reply = advent.call("task", taskId=reply["taskId"], offset=reply["nextOffset"])
        results += reply["results"]
    assert [r["contentStatus"] for r in results] == ["fetched", "fetch_failed", *["truncated"] * 3]
    assert ANSWER in results[3]["content"]
    assert estimate_tokens(results[3]["content"]) < 3200


def test_a_batch_with_content_loses_no_result(start):
    advent = start(ADVENT_REPLY_BYTES="8000")
    reply = advent.web(queries=["one", "two"], engines="ddg", includeContent=True, limit=2)
    seen = []
    for _ in range(9):
        assert json_size(reply) <= 8000
        seen += [
            (group["query"], r["url"][-1]) for group in reply["results"] for r in group["results"]
        ]
        if not reply["truncated"]:
            break
        reply = advent.call("task", taskId=reply["taskId"], offset=reply["nextOffset"])
    assert seen == [("one", "0"), ("one", "1"), ("two", "0"), ("two", "1")]


def test_deepseek_condenses_public_pages_only(web, start):
    web.route(
        DEEPSEEK, {"choices": [{"message": {"content": "In short."}, "finish_reason": "stop"}]}
    )
    web.route(DUCKDUCKGO, duckduckgo([*hits(1), *hits(1, host="mine.example.org")]))
    web.route("mine.example.org/*", long_article(200))
    advent = start(APIKEY_DEEPSEEK="sk-" + "a" * 32)
    advent.call("set_cookies", domain="mine.example.org", cookies="session=abc")
    public, personal = advent.web(QUESTION, engines="ddg", includeContent=True)["results"]
    assert (public["contentStatus"], public["content"]) == ("compressed", "In short.")
    assert personal["contentStatus"] == "truncated"
    assert len(web.visits(DEEPSEEK)) == 1


def test_prompt_asks_deepseek_and_falls_back_to_highlights(web, start):
    web.route(DEEPSEEK, {"choices": [{"message": {"content": "Forty."}, "finish_reason": "stop"}]})
    keyed = start(DEEPSEEK_API_KEY="sk-" + "a" * 32)
    answered = keyed.get_page("example.org/3", prompt=QUESTION)
    assert (answered["answer"], answered["answeredBy"]) == ("Forty.", "deepseek")
    assert ANSWER in web.visits(DEEPSEEK)[0].body.decode()

    web.route(DEEPSEEK, Reply({"error": {"message": "Bad key sk-" + "a" * 32}}, 401))
    for advent in (keyed, start()):
        fallen = advent.get_page("example.org/3", prompt=QUESTION)
        assert ANSWER in fallen["snippets"][0]["context"]
        assert "No model answered" in fallen["warnings"][-1]
        assert "a" * 32 not in str(fallen)


def test_clearing_cookies_deletes_the_task_that_read_with_them(advent):
    advent.call("set_cookies", domain="example.org", cookies="session=abc")
    task = advent.web(queries=[{"query": "tea", "include_content": True}], engines="ddg")["taskId"]
    advent.call("set_cookies", action="clear", domain="example.org")
    assert advent.call("task", taskId=task)["status"] == "not_found"


@pytest.mark.parametrize(("order", "kept"), [(700, True), (None, False)])
def test_a_page_pipeline_that_is_switched_off_does_not_run(env, advent, order, kept):
    flags = ("-s", f"ITEM_PIPELINES={json.dumps({'pipelines.keep.Keep': order})}")
    [reply], _ = scrapy_crawl(env, "engine", *flags, q=QUESTION, engines="ddg", read=1)
    assert reply["results"][0]["passages"]
    assert bool(advent.call("library")["sites"]) is kept
