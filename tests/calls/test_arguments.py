import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advent_spiders.arguments import params_of, read_arguments
from advent_spiders.calls import page_request
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.errors import AdventError
from advent_spiders.query import Query
from advent_spiders.stores.cookies.jar import Cookie
from advent_spiders.stores.cookies.parsing import parse_pasted
from advent_spiders.urls import host_of, page_key
from tests.support.pages import DUCKDUCKGO, article, asked, duckduckgo, hits

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.fixture
def site(web):
    web.route(DUCKDUCKGO, duckduckgo(hits(10)))
    web.route("site.test/", article())


@pytest.mark.parametrize("engines", ['["duckduckgo"]', "['DDG']", "DuckDuckGo, ddg", ["ddg,", ""]])
def test_lists_in_any_form(advent, site, engines):
    assert advent.web("tea", engines=engines)["engines"] == ["duckduckgo"]


def test_numbers_as_text_and_past_their_range(advent, site):
    assert advent.web("tea", engines="ddg", limit="5")["totalResults"] == 5
    assert advent.web("tea", engines="ddg", limit=500)["warnings"] == [
        "limit was lowered to 50, its maximum."
    ]


@pytest.mark.parametrize(
    "unused",
    [
        {"freshness": None, "topic": None},
        {"freshness": "null"},
        {"queries": [], "freshness": "", "limit": 0},
    ],
)
def test_unused_options_count_as_omitted(web, advent, site, unused):
    web.route(DUCKDUCKGO, duckduckgo(hits(10, "null")))
    reply = advent.web("null", engines="ddg", **unused)
    assert (reply["totalResults"], asked(web.seen[0])) == (10, "null")
    assert not {"filters", "warnings"} & reply.keys()
    assert "content" in advent.get_page("site.test", urls=[], find="", endChar=0, maxLength=0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"limit": "five"}, ["limit", "1 to 50"]),
        ({"limit": 1.5}, ["limit", "whole number"]),
        ({"limit": -1}, ["limit", "1 to 50"]),
        ({"freshness": "fortnight"}, ["freshness", "week", "YYYY-MM-DD"]),
        ({"freshness": "2026-02-30..2026-03-01"}, ["freshness"]),
        ({"freshness": "2026-03-01..2026-01-01"}, ["ends before"]),
        ({"engines": ["bingg"]}, ["engines", "bing,", "duckduckgo"]),
        ({"topic": "sport"}, ["topic", "news"]),
        ({"language": "English please"}, ["language", "zh-CN"]),
        ({"includeDomains": ["a$b"]}, ["includeDomains"]),
        ({"dedupe": "perhaps"}, ["dedupe", "true or false"]),
        ({"query": None}, ["query", "queries"]),
        ({"queries": ["other"]}, ["not both"]),
        ({"query": None, "queries": ["q"] * 11}, ["queries", "10"]),
    ],
)
def test_an_error_names_the_argument_and_its_values(web, advent, arguments, words):
    failure = advent.call("web", **{"query": "tea"} | arguments)
    assert failure["code"] == "invalid_argument"
    assert all(word in failure["error"] for word in words)
    assert web.seen == []


def test_an_overlong_query_and_an_unknown_argument(advent, site):
    assert advent.web("x" * 2001)["code"] == "too_large"
    assert (
        "did you mean freshness?" in advent.web("tea", engines="ddg", freshnes="day")["warnings"][0]
    )


@seeded
@given(st.data())
def test_any_json_is_read_or_refused_clearly(data):
    kind = data.draw(st.sampled_from([SearchArguments, page_request.PageArguments]))
    names = st.sampled_from([param.name for param in params_of(kind)])
    given = data.draw(st.dictionaries(names, anything, max_size=3))
    try:
        arguments = read_arguments(kind, given, lambda _: None)
        if kind is SearchArguments:
            assert 1 <= Query.of("tea", arguments, lambda _: None).limit <= 50
        else:
            assert page_request.PageRequest.of("a.test", arguments).start_char >= 0
    except AdventError as error:
        assert error.code in ("invalid_argument", "too_large")


@seeded
@given(
    st.lists(
        st.sampled_from([*"a.:/@[]#?%\\ \n=;é0", "http://", "::1", "Max-Age=", "Expires="]),
        max_size=12,
    ).map("".join)
)
def test_any_text_is_an_address_or_a_cookie_or_is_refused(text):
    try:
        url = page_request.web_url(text)
        assert url.startswith("http") and host_of(url) and page_key(url)
    except AdventError as error:
        assert error.code in ("invalid_argument", "refused")
    try:
        assert not any("\n" in c.name + c.value for c in parse_pasted(text, "a.test")[0])
    except AdventError as error:
        assert error.code == "invalid_argument"
    cookie = Cookie.parse(text, "https://a.test/")
    assert cookie is None or cookie.domain == "a.test"


def test_a_list_in_the_singular_and_null_as_a_filler(advent, site):
    assert advent.get_page(["site.test", "site.test"])["count"] == 2
    assert advent.web("null", queries=["tea"], engines="ddg")["count"] == 1
    assert "content" in advent.get_page("site.test", find="null", highlights="null")
    assert advent.get_page("site.test", find="null")["totalMatches"] == 0
