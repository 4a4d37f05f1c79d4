"""The pipelines on their own, on the reactor."""

import pytest
import pytest_twisted
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from advent_spiders.calls.call import Call
from advent_spiders.core.process import Process
from advent_spiders.environment.config import Config
from advent_spiders.filters import Site
from advent_spiders.items import Answer, Hit, Search
from advent_spiders.query import Query
from pipelines.clean import Clean
from pipelines.dedupe import Dedupe
from pipelines.filters import Filter
from pipelines.rank import Cut, Rank


@pytest.fixture
def through(env):
    crawler = Crawler(Spider)
    Process(Config.load(env)).adopt(crawler)

    async def through(query, **answers):
        item = Search(query, [Answer(name, hits) for name, hits in answers.items()], call=Call())
        for step in (Clean, Filter, Dedupe, Rank, Cut):
            await step.from_crawler(crawler).process_item(item)
        return item

    return lambda *args, **answers: deferred_from_coro(through(*args, **answers))


@pytest_twisted.ensureDeferred
async def test_one_paper_folds_by_doi_or_arxiv_id(through):
    item = await through(
        Query("attention"),
        arxiv=[Hit("https://arxiv.org/abs/1706.03762v5", "Attention", "The abstract.")],
        crossref=[Hit("https://doi.org/10.5555/ABC", "Attention", venue="NeurIPS", citations=5)],
        openalex=[
            Hit(
                "https://pub.test/1",
                "Attention",
                doi="10.5555/abc",
                arxiv_id="1706.03762",
                citations=9,
            )
        ],
    )
    [paper] = item.results
    assert paper.engines == ["arxiv", "crossref", "openalex"]
    assert (paper.description, paper.venue, paper.citations) == ("The abstract.", "NeurIPS", 9)


@pytest_twisted.ensureDeferred
async def test_filters_come_before_the_cut_and_hits_stay_untouched(through):
    hits = [
        Hit(f"https://{host}/?gclid=1", " Tea\n\x1b[2J ") for host in ("a.test", "b.test", "c.test")
    ]
    item = await through(Query("tea", limit=1, exclude=(Site("a.test"),)), one=hits)
    assert [(result.url, result.title) for result in item.results] == [
        ("https://b.test/", "Tea [2J")
    ]
    assert hits[1].url == "https://b.test/?gclid=1"


@pytest_twisted.ensureDeferred
async def test_a_repeat_within_one_engine_is_not_agreement(through):
    repeated = [
        Hit("https://a.test/", "A"),
        Hit("https://b.test/", "B"),
        Hit("https://b.test", "B"),
    ]
    item = await through(Query("tea"), one=repeated)
    assert ([result.title for result in item.results], item.duplicates) == (["A", "B"], 1)
