"""`topic: news` without a key."""

import json

import pytest

from tests.engines import samples
from tests.engines.samples import KEY, SAMPLES, Row, tea
from tests.support.web import Reply

BING, GOOGLE, BAIDU = (SAMPLES[f"{name}_news"].route for name in ("bing", "google", "baidu"))
CAPTCHA = samples.page('<div class="captcha">One last step</div>')
MSN = "https://www.msn.com/en-us/food/green-tea/ar-AA1"


def google_has(web, rows):
    """Its feed, and the two requests that open each link."""

    def article(visit):
        number = visit.path.rpartition("/")[2]
        return f'<div data-n-a-sg="s{number}" data-n-a-id="{number}" data-n-a-ts="17"></div>'

    def opened(visit):
        name, _, number, when, signature = json.loads(json.loads(visit.form["f.req"])[0][0][1])
        assert (name, when, signature) == ("garturlreq", 17, f"s{number}")
        inner = json.dumps(["garturlres", rows[int(number)].url, 1]).replace("=", "\\u003d")
        return f")]}}'\n\n{json.dumps([['wrb.fr', 'Fbv4je', inner, None]])}"

    hidden = [
        Row(f"https://news.google.com/rss/articles/{n}?oc=5", f"{row.title} - Tea Times")
        for n, row in enumerate(rows)
    ]
    web.route(GOOGLE, samples.feed(hidden, "<source>Tea Times</source>"))
    web.route("news.google.com/rss/articles/*", article)
    web.route("news.google.com/_/DotsSplashUi/data/batchexecute", opened)


def test_news_have_dates_and_their_publishers_addresses(web, advent):
    web.route(BING, samples.bing_news(tea(3)))
    reply = advent.web("green tea", topic="news")
    assert reply["engines"] == reply["filters"]["topicAppliedBy"] == ["bing_news"]
    assert [(r["url"], r["date"], r["venue"]) for r in reply["results"]] == [
        (row.url, "2026-11-16", "Tea Times") for row in tea(3)
    ]
    assert len(web.seen) == 1 and "warnings" not in reply


def test_msns_copy_gives_way_to_the_original_where_that_is_known(web, advent):
    web.route(BING, samples.bing_news([Row(MSN, "Green tea"), Row(f"{MSN}2", "Green tea too")]))
    web.route("assets.msn.com/*/en-us/AA1", {"sourceHref": "https://times.example/tea"})
    reply = advent.web("green tea", topic="news")
    assert [r["url"] for r in reply["results"]] == ["https://times.example/tea", f"{MSN}2"]


def test_chinese_news_also_come_from_baidu(web, advent):
    web.route(BING, samples.bing_news([]))
    web.route(BAIDU, samples.baidu_news([Row("https://cha.example/1", "绿茶上市", "新茶")]))
    (result,) = advent.web("绿茶", topic="news")["results"]
    facts = [result[name] for name in ("url", "date", "venue", "description")]
    assert facts == ["https://cha.example/1", "2026-11-16", "茶报", "新茶"]
    assert web.visits(BAIDU)[0].query["tn"] == "news"
    assert web.visits(BING)[0].query["setmkt"] == "zh-HK"


def test_google_stands_in_and_only_the_links_that_are_given_are_opened(web, advent):
    web.route(BING, CAPTCHA)
    google_has(web, rows := [row._replace(url=f"{row.url}?id=7") for row in tea(30)])
    reply = advent.web("green tea", topic="news", limit=3)
    assert [(r["url"], r["title"]) for r in reply["results"]] == [row[:2] for row in rows[:3]]
    assert reply["partialFailures"][0]["code"] == "blocked"
    assert len(web.visits("news.google.com/*")) == 7


@pytest.mark.parametrize(
    ("answer", "code"),
    [(Reply("", 429), "rate_limited"), ("<p>New</p>" * 200, "layout_changed")],
)
def test_googles_own_links_are_never_given(engine, web, answer, code):
    one = engine("google_news")
    google_has(web, tea(10))
    web.route("news.google.com/rss/articles/*", answer)
    assert one.failure()["code"] == code


@pytest.mark.parametrize(
    ("name", "arguments", "sent"),
    [
        ("bing_news", {"freshness": "day"}, {"qft": 'interval="7"', "setmkt": "en-US"}),
        ("google_news", {"freshness": "week"}, {"q": "green tea when:7d", "ceid": "US:en"}),
        ("google_news", {"query": "绿茶"}, {"hl": "zh-CN", "gl": "CN", "ceid": "CN:zh-Hans"}),
        ("google_news", {"language": "zh-TW"}, {"ceid": "TW:zh-Hant"}),
        (
            "google_news",
            {"freshness": "2026-01-01..2026-01-31"},
            {"q": "green tea after:2025-12-31 before:2026-02-01"},
        ),
    ],
)
def test_requests(engine, name, arguments, sent):
    assert sent.items() <= engine(name).request(**arguments).query.items()


def test_bing_turns_pages(engine):
    one = engine("bing_news").answers(*(samples.bing_news(tea(12, n)) for n in (1, 13)))
    assert len(one.results(limit=20)) == 20 and one.asked[1].query["first"] == "13"


def test_the_web_at_large_comes_last_and_is_marked(web, advent):
    web.route(SAMPLES["bing"].route, samples.bing(tea(3)))
    reply = advent.web("green tea", topic="news")
    assert reply["engines"][:2] == ["bing_news", "google_news"] and reply["totalResults"] == 3
    assert "bing has no news search, so its results may not be news." in reply["warnings"]


def test_the_users_choice_of_engines_holds_for_news(start):
    def asked(engines=(), **settings):
        reply = start(**settings).web("green tea", topic="news", engines=engines)
        return [failure["engine"] for failure in reply["partialFailures"]]

    assert asked(["bing"]) == asked(DEFAULT_SEARCH_ENGINE="bing") == ["bing_news"]
    assert asked(ALLOWED_SEARCH_ENGINES="bing") == ["bing_news", "bing"]
    assert "bing_news" not in asked(AGG_ENABLE_BING="0")
    assert asked(TAVILY_API_KEY=KEY)[:2] == ["bing_news", "tavily"]
