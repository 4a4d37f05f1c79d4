"""Where a service does otherwise than its documentation suggests."""

import hashlib

import pytest

from advent_spiders.services.dates import day_of
from tests.engines import samples
from tests.engines.samples import KEY, SAMPLES, tea
from tests.support.web import Reply

LINKLESS = SAMPLES["zhipu"].answer([row._replace(url="") for row in tea(3)])


def test_zhipu_asks_the_back_end_that_gives_links_and_says_what_it_costs(engine):
    one = engine("zhipu").answers(LINKLESS, SAMPLES["zhipu"].answer(tea(3)))
    reply = one.search()
    assert reply["totalResults"] == 3 and "five times the price" in reply["warnings"][0]
    assert [v.json["search_engine"] for v in one.asked] == ["search_std", "search_pro_sogou"]


def test_zhipu_keeps_to_a_chosen_back_end_and_no_links_is_no_empty_search(engine):
    one = engine("zhipu", ZHIPU_SEARCH_ENGINE="search_std").answers(LINKLESS)
    failure = one.failure()
    assert "without their addresses" in failure["message"] and len(one.asked) == 1
    assert "ZHIPU_SEARCH_ENGINE" in failure["hint"]


def test_bilibili_signs_its_search_and_fetches_the_key_anew_after_a_refusal(engine, web):
    # The keys, and what they mix to, are the example in the community's notes on the API.
    names = {
        "img_url": "https://i0.hdslb.com/bfs/wbi/7cd084941338484aae1ad9425b84077c.png",
        "sub_url": "https://i0.hdslb.com/bfs/wbi/4932caff0ff746eab6f01bf08b70ac45.png",
    }
    web.route("api.bilibili.com/x/web-interface/nav", {"code": -101, "data": {"wbi_img": names}})
    web.route("api.bilibili.com/x/frontend/finger/spi", {"code": 0, "data": {"b_3": "device"}})
    one = engine("bilibili")
    visit = one.request("绿茶 (tea)")
    signed, _, signature = visit.url.partition("?")[2].partition("&w_rid=")
    assert (visit.path, visit.cookies["buvid3"]) == ("/x/web-interface/wbi/search/type", "device")
    assert signed.startswith("keyword=%E7%BB%BF%E8%8C%B6%20%20tea%20&page=1&search_type=video&wts=")
    assert (
        signature == hashlib.md5(f"{signed}ea1db124af3c7062474693fa704f4ff8".encode()).hexdigest()
    )

    assert one.answers({"code": -352, "message": "风控校验失败"}).failure()["code"] == "blocked"
    assert len(web.visits("*/nav")) == 1
    one.search()
    assert len(web.visits("*/nav")) == 2


@pytest.mark.parametrize("lapse", [{"version": "6.9"}, Reply("Not found", 404)])
def test_europe_pmc_is_asked_again_after_a_lapse_and_does_not_rest(engine, lapse):
    one = engine("europepmc", AGG_UNHEALTHY_TTL_S="300")
    assert one.answers(lapse).failure()["code"] == "server_error"
    assert len(one.answers(lapse, samples.europepmc(tea(3))).results()) == 3


@pytest.mark.parametrize(
    "listed",
    [
        "https://europepmc.org/articles/PMC123?pdf=render",
        "https://www.ncbi.nlm.nih.gov/pmc/articles/PMC123/pdf/?tool=EBI",
    ],
)
def test_europe_pmc_gives_the_pdf_that_has_no_gate(engine, listed):
    copy = {"availabilityCode": "F", "documentStyle": "pdf", "url": listed}
    answer = samples.europepmc(tea(1), fullTextUrlList={"fullTextUrl": [copy]})
    (paper,) = engine("europepmc").answers(answer).results()
    assert paper["openUrl"] == "https://europepmc.org/api/getPdf?pmcid=PMC123"


@pytest.mark.parametrize(("status", "code"), [(403, "blocked"), (401, "auth_failed")])
def test_a_keyless_service_that_refuses_the_address_rests(engine, status, code):
    one = engine("firecrawl", AGG_UNHEALTHY_TTL_S="300")
    failure = one.answers(Reply({"success": False, "error": "Suspicious"}, status)).failure()
    assert failure["code"] == code and "set FIRECRAWL_API_KEY" in failure["hint"]
    assert one.failure()["code"] == "resting"


def test_a_wait_that_is_only_in_the_body_is_kept_to(engine):
    spent = Reply({"success": False, "error": "Limit", "retry_after_seconds": 7200}, 429)
    assert engine("firecrawl").answers(spent).failure()["retryAfterSeconds"] == 7200


@pytest.mark.parametrize(("token", "sent"), [(None, 10), (KEY, 12)])
def test_github_gets_no_more_requests_in_a_minute_than_it_allows(engine, token, sent):
    one = engine("github", ADVENT_ENGINE_PACING=None, GITHUB_TOKEN=token).answers({"items": []})
    last = [one.search() for _ in range(6)][-1]
    assert len(one.asked) == sent
    assert ("GITHUB_TOKEN" in last["hint"]) == (not token)


def test_hacker_news_obeys_quotes_and_minus(engine):
    assert "warnings" not in engine("hackernews").search('"green tea" -coffee')


def test_crossref_leaves_out_figures_and_makes_up_for_them(engine):
    first, second = samples.crossref(tea(3)), samples.crossref(tea(3, 4))
    first["message"]["items"][0] |= {"type": "component"}
    one = engine("crossref").answers(first, second)
    assert [r["title"][-1] for r in one.results(limit=3)] == ["2", "3", "4"]
    assert one.asked[1].query["offset"] == "3"


def test_short_forms_of_an_age():
    for short, long in {"3mo": "3 months", "2y": "2 years", "5 hrs": "5 hours"}.items():
        assert day_of(f"{short} ago") == day_of(f"{long} ago") != ""
