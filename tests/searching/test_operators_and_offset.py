"""What a query's operators mean, and going on to the next results."""

import pytest

from advent_spiders.engines.arxiv import _terms
from advent_spiders.query import Query
from tests.engines.samples import SAMPLES, Row, tea
from tests.support.pages import BING, DUCKDUCKGO, asked, bing, duckduckgo, hits


def urls(reply):
    return [result["url"] for result in reply["results"]]


def at(*addresses):
    return duckduckgo([(f"https://{address}", "Tea", "") for address in addresses])


@pytest.mark.parametrize(
    "text",
    [
        "tea site:a.test OR site:b.test",
        "(site:a.test OR site:b.test) tea",
        "site:a.test OR site:b.test OR tea",
    ],
)
def test_or_between_sites_goes_with_them(web, advent, text):
    web.route(DUCKDUCKGO, at("a.test/", "c.test/", "b.test/"))
    assert urls(advent.web(text, engines=["ddg", "tavily"])) == [
        "https://a.test/",
        "https://b.test/",
    ]
    assert asked(web.visits(DUCKDUCKGO)[0]) == "tea (site:a.test OR site:b.test)"
    assert web.visits("api.tavily.com/*")[0].json["query"] == "tea"


def test_site_narrows_the_included_domains(web, advent):
    web.route(DUCKDUCKGO, at("a.test/", "docs.a.test/", "b.test/"))
    options = {"engines": "ddg", "includeDomains": ["a.test", "b.test"]}
    assert urls(advent.web("tea site:docs.a.test", **options)) == ["https://docs.a.test/"]
    assert "outside includeDomains" in advent.web("tea site:c.test", **options)["error"]


def test_excluding_part_of_a_site_leaves_the_rest(web, advent):
    web.route(DUCKDUCKGO, at("a.test/1", "www.a.test/2", "docs.a.test/3"))

    def search(excluded, **options):
        return advent.web(f"tea site:a.test {excluded}", engines="ddg", **options)

    assert urls(search("-site:*.a.test")) == ["https://a.test/1"]
    for reply in (search("-site:www.a.test"), search("", excludeDomains="www.a.test")):
        assert urls(reply) == ["https://a.test/1", "https://docs.a.test/3"]
    assert search("-site:a.test")["code"] == "invalid_argument"


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("glacier OR iceberg melt", "(all:glacier OR all:iceberg) AND all:melt"),
        ("glacier ANDNOT survey", "all:glacier ANDNOT all:survey"),
        ("glacier NOT survey", "all:glacier ANDNOT all:survey"),
        ('-"ice age" x-ray -survey', 'all:x-ray ANDNOT all:"ice age" ANDNOT all:survey'),
        ("rock or ice at -40 filetype:pdf", "all:rock AND all:ice AND all:40"),
    ],
)
def test_arxiv_gets_its_own_operators(text, sent):
    assert _terms(text) == sent


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ('a OR b -c "d e" filetype:pdf', ["OR", "-word", "quotes", "filetype:"]),
        ('"this OR -that"', ["quotes"]),
        ('x-ray - or -5 on a 27" screen -site:a.test', []),
    ],
)
def test_operators_are_recognised(text, used):
    assert Query(text).operators == used


def test_an_engine_that_may_ignore_an_operator_says_so(web, advent):
    for name in ("bing", "exa"):
        web.route(SAMPLES[name].route, SAMPLES[name].answer(tea(3)))
    assert advent.web("tea -bags filetype:pdf", engines=["bing", "exa"])["warnings"] == [
        "exa is not known to obey -word or filetype:, so its results may not."
    ]


def test_pages_for_phones_fold_into_the_usual_ones(web, advent):
    wiki = ("en.m.wikipedia.org/wiki/T", "en.wikipedia.org/wiki/T", "simple.wikipedia.org/wiki/T")
    videos = ("www.youtube.com/watch?v=1", "m.youtube.com/watch?v=1", "m.youtube.com/watch?v=2")
    web.route(DUCKDUCKGO, at(*wiki, *videos))
    kept = [*wiki[1:], videos[0], videos[2]]
    assert urls(advent.web("tea", engines="ddg")) == [f"https://{each}" for each in kept]


def test_an_offset_reuses_the_answers_and_then_turns_pages_without_repeats(web, advent):
    ours, theirs = hits(20, host="a.test"), hits(10, host="b.test")
    # The second page makes the engines agree on results that had not been given yet.
    later = duckduckgo([*theirs[7:], *ours[10:]])
    web.route(DUCKDUCKGO, lambda visit: later if visit.form else duckduckgo(ours[:10], more=True))
    web.route(BING, bing(theirs))
    first = advent.web("tea")
    second = advent.web("tea", offset=first["nextOffset"], limit=4)
    assert (second["offset"], second["cached"], len(web.visits(DUCKDUCKGO))) == (10, True, 1)
    third = advent.web("tea", offset=second["nextOffset"], limit=20)
    assert sorted(urls(first) + urls(second) + urls(third)) == sorted(u for u, *_ in ours + theirs)
    assert "nextOffset" not in third
    assert "past this offset" in advent.web("tea", offset=30)["hint"]


def test_an_offset_asks_an_api_for_more(web, advent):
    web.route("api.tavily.com/*", lambda v: SAMPLES["tavily"].answer(tea(v.json["max_results"])))
    advent.web("tea", engines="tavily", limit=3)
    assert urls(advent.web("tea", engines="tavily", limit=3, offset=3)) == [
        row.url for row in tea(3, 4)
    ]


def test_aliases_are_allowed(web, start):
    web.route(DUCKDUCKGO, at("a.test/"))
    assert start(ALLOWED_SEARCH_ENGINES="DDG,pubmed").web("tea")["engines"] == ["duckduckgo"]


def test_a_shared_hint_is_given_once(web, advent):
    web.route("*", "<p>A whole new design.</p>")
    failure = advent.web("tea", engines=["ddg", "bing", "csdn"])
    assert str(failure).count(failure["hint"]) == 1
    web.route(SAMPLES["exa"].route, SAMPLES["exa"].answer([Row("https://a.test/", "Tea")]))
    partial = advent.web("tea", engines=["brave", "mojeek", "exa"])["partialFailures"]
    assert ["hint" in each for each in partial] == [True, False]


def test_the_keyless_services_stand_in_by_their_order_and_no_key_is_spent(web, start):
    web.route(SAMPLES["tavily"].route, SAMPLES["tavily"].answer(tea(3)))
    reply = start().web("tea")
    assert reply["engines"][2:6] == ["exa", "parallel", "firecrawl", "tavily"]
    assert reply["totalResults"] == 3 and "mojeek" not in reply["engines"]
    start(EXA_API_KEY="secret", PARALLEL_API_KEY="secret", FIRECRAWL_API_KEY="secret").web("tea")
    assert not any("secret" in str(visit.headers) for visit in web.seen)
