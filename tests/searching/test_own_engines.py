"""A search that is kept to a site asks that site's own engine too."""

import pytest

from tests.engines.samples import SAMPLES, Row, bing, duckduckgo, weixin
from tests.support.pages import BING, DUCKDUCKGO
from tests.support.web import Reply


@pytest.fixture(autouse=True)
def _nothing_elsewhere(web):
    for sample in SAMPLES.values():
        web.route(sample.route, sample.answer([]))


def test_the_sites_engine_is_waited_for_after_another_has_answered(web, advent):
    old, new = (Row(f"https://mp.weixin.qq.com/s/{name}", f"Green tea {name}") for name in "ab")
    web.route(BING, bing([old]))
    web.route(DUCKDUCKGO, duckduckgo([old]))
    web.route(SAMPLES["weixin"].route, Reply(weixin([new]), delay=1.8))
    reply = advent.web("green tea site:mp.weixin.qq.com")
    assert reply["engines"] == ["bing", "duckduckgo", "weixin"]
    assert [result["url"] for result in reply["results"]] == [old.url, new.url]


@pytest.mark.parametrize(
    ("site", "name", "sent"),
    [
        ("superuser.com", "stackexchange", "site=superuser.com"),
        ("de.wikipedia.org", "wikipedia", "https://de.wikipedia.org/"),
        ("github.com/scrapy/scrapy/issues", "github", "q=tea+repo%3Ascrapy%2Fscrapy&"),
        ("github.com/scrapy", "github", "q=tea+user%3Ascrapy&"),
        ("www.zhihu.com", "zhihu", "query=tea&"),
    ],
)
def test_the_engine_is_told_which_part_of_its_site(web, advent, site, name, sent):
    assert name in advent.web("tea", includeDomains=[site])["engines"]
    assert sent in web.visits(SAMPLES[name].route)[0].url


def test_hacker_news_gives_its_discussions(web, advent):
    sample = SAMPLES["hackernews"]
    web.route(sample.route, sample.answer([Row("https://tea.example.org/", "Tea")]))
    (result,) = advent.web("tea site:news.ycombinator.com")["results"]
    assert result["url"] == "https://news.ycombinator.com/item?id=1"


def test_no_engine_is_added_to_the_users_own_choice_or_for_another_site(start):
    query = "tea site:github.com"
    assert start().web(query, engines="bing")["engines"] == ["bing"]
    assert start(DEFAULT_SEARCH_ENGINE="bing").web(query)["engines"] == ["bing"]
    assert "github" not in start(AGG_ENABLE_GITHUB="0").web(query)["engines"]
    for other in ("site:docs.github.com", "site:com", "-site:github.com", "site:notgithub.com"):
        assert "github" not in start().web(f"tea {other}")["engines"]
