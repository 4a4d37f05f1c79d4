"""What holds for every engine."""

import json
from collections import Counter
from urllib.parse import unquote_plus

import pytest

from advent_spiders import catalog
from advent_spiders.engine_names import offered_engines
from advent_spiders.environment.config import Config
from tests.engines.samples import KEY, SAMPLES, Row, page, tea
from tests.support.web import Reply

# These two ask no web search service, and have tests of their own.
ENGINES = {name: cls for name, cls in catalog.engines().items() if name not in {"x", "library"}}
KEYED = [name for name, sample in SAMPLES.items() if KEY in sample.settings.values()]

every_engine = pytest.mark.parametrize("name", SAMPLES)
every_keyed_engine = pytest.mark.parametrize("name", KEYED)


def test_names_and_aliases_are_unique_and_lower_case():
    names = Counter(name for cls in catalog.engines().values() for name in (cls.name, *cls.aliases))
    assert [name for name, uses in names.items() if uses > 1 or name != name.lower()] == []
    assert "all" not in names


def test_every_engine_has_a_sample():
    assert {name.partition("+")[0] for name in SAMPLES} == set(ENGINES)


@pytest.mark.parametrize("cls", ENGINES.values(), ids=ENGINES)
def test_an_engine_describes_itself(cls):
    assert cls.__module__ == f"advent_spiders.engines.{cls.name}"
    assert "\n" not in vars(cls)["__doc__"]
    assert cls.checked_against
    assert not (cls.paid and cls.fallback)
    assert bool(cls.needs) >= cls.paid


@every_engine
def test_an_engine_is_offered_once_it_is_set_up(name):
    own = name.partition("+")[0]
    assert own in offered_engines(Config.load(SAMPLES[name].settings))
    assert (own in offered_engines(Config.load({}))) == (not ENGINES[own].needs)


@every_engine
def test_results_arrive_in_order_and_a_true_zero_is_no_failure(engine, name):
    one, rows = engine(name), tea(3)
    rows[0] = Row("https://example.org/s?q=c%2B%2B&copy=1", "Green tea & vector<int> 绿茶", "tea")
    results = one.answers(one.sample.answer(rows)).results(limit=3)
    assert [result["title"] for result in results] == [row.title for row in rows]
    assert {result["engine"] for result in results} == {one.name}
    if not one.sample.own_urls:
        assert [result["url"] for result in results] == [row.url for row in rows]
    assert len(one.asked) == (2 if one.name == "context7" else 1)  # it finds the library first

    assert one.answers(one.sample.answer([])).results() == []


@every_engine
def test_the_query_stays_text(engine, name):
    visit = engine(name).request('a1&b=c#d "x" 天气\nHost: evil')
    if visit.body.startswith(b"{"):
        sent = json.dumps(visit.json, ensure_ascii=False).replace('\\"', '"')
    else:
        sent = unquote_plus(visit.url + visit.body.decode())
    if name == "arxiv":
        assert 'all:a1 AND all:b AND all:c AND all:d AND all:"x" AND all:天气' in sent
    else:
        assert 'a1&b=c#d "x" 天气 Host: evil' in sent
    assert "b" not in visit.query | visit.form or visit.body.startswith(b"{")
    assert visit.headers.get_all("Host") == [visit.host]


@every_engine
@pytest.mark.parametrize(
    "garbage",
    [
        Reply(page("<h1>Welcome</h1>", "<p>Our new site has everything you wished for.</p>" * 40)),
        Reply({"unexpected": [1, 2]}),
        Reply(bytes(range(256)), content_type="application/octet-stream"),
        Reply(b"", content_type="text/plain"),
    ],
    ids=["page", "json", "bytes", "nothing"],
)
def test_an_unknown_answer_is_not_an_empty_list(engine, name, garbage):
    assert engine(name).answers(garbage).failure()["code"] == "layout_changed"


@every_engine
def test_a_throttled_engine_says_so(engine, name):
    failure = engine(name).answers(Reply("", 429, headers={"Retry-After": "90"})).failure()
    assert (failure["code"], failure["retryAfterSeconds"]) == ("rate_limited", 90)


@every_keyed_engine
def test_a_refused_key_is_named_but_never_shown(engine, name):
    one = engine(name).answers(Reply({"error": {"message": f"Bad key {KEY}"}}, 401))
    reply = one.search()
    (failure,) = reply["partialFailures"]
    assert failure["code"] == "auth_failed"
    assert next(iter(one.sample.settings)) in failure["hint"]
    assert KEY not in json.dumps(reply)
    assert KEY in one.asked[0].url + str(one.asked[0].headers)


@every_keyed_engine
def test_quota_is_spent_once_for_a_short_page_or_a_fault(engine, name):
    one = engine(name)
    later = {"query": {"more_results_available": True}}
    assert len(one.answers(one.sample.answer(tea(8)) | later).results(limit=10)) == 8
    assert one.answers(Reply("", 503)).failure()["code"] == "server_error"
    assert len(one.asked) == (3 if one.name == "context7" else 2)


@every_keyed_engine
def test_a_key_that_cannot_be_a_header_is_not_sent(engine, name):
    variable = next(iter(SAMPLES[name].settings))
    one = engine(name, **{variable: "abc\r\nX-Evil: 1"})
    failure = one.failure()
    assert (failure["code"], one.asked) == ("auth_failed", [])
    assert variable in failure["message"]


def test_all_spends_no_quota(web, start):
    settings = {k: v for sample in SAMPLES.values() for k, v in sample.settings.items()}
    for sample in SAMPLES.values():
        web.route(sample.route, sample.answer(tea(10)))
    start(**settings).web("green tea", engines=["all"])
    assert [name for name in KEYED if web.visits(SAMPLES[name].route)] == []
    assert web.visits(SAMPLES["searxng"].route)
