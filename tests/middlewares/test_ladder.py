import json

import pytest
import pytest_twisted
from scrapy import Request
from twisted.internet.threads import deferToThread

from advent_spiders.calls.call import Call
from advent_spiders.fetching.page import PageSpider
from advent_spiders.network.walls import classify
from tests.support.pages import CAPTCHA, FILLER, SHELL, WALL, article, in_turn
from tests.support.shared import capture
from tests.support.web import RESET, Reply

FIRECRAWL = "api.firecrawl.dev/v2/scrape"
SCRAPED = {"success": True, "data": {"rawHtml": article(), "metadata": {"statusCode": 200}}}


@pytest.mark.parametrize("fault", [Reply(status=503), RESET, Reply(status=429)])
def test_one_retry_rescues_a_passing_fault(web, advent, fault):
    web.route("site.test/", in_turn(fault, article()))
    assert "garden" in advent.get_page("site.test")["content"]


def test_retry_after_is_waited_for_when_short_and_reported_when_long(web, advent):
    web.route(
        "site.test/short", in_turn(Reply(status=429, headers={"Retry-After": "1"}), article())
    )
    web.route("site.test/long", Reply(status=429, headers={"Retry-After": "120"}))
    assert "content" in advent.get_page("site.test/short")
    assert web.seen[1].at - web.seen[0].at >= 1
    failure = advent.get_page("site.test/long")
    assert (failure["code"], failure["retryAfterSeconds"]) == ("rate_limited", 120)
    assert len(web.visits("site.test/long")) == 1


def test_a_lasting_fault_lists_what_was_tried(web, advent):
    web.route("site.test/", Reply(status=503))
    failure = advent.get_page("site.test")
    assert (failure["code"], failure["statusCode"]) == ("server_error", 503)
    assert failure["tried"] == ["proxy: server fault (503)", "retry: server fault (503)"]


def test_a_404_climbs_nothing_and_offers_the_archive(web, start):
    failure = start(FIRECRAWL_API_KEY="fc-secret").get_page("site.test/missing")
    assert (failure["code"], len(web.seen)) == ("not_found", 1)
    assert "archive" in failure["hint"]


@pytest.mark.parametrize("first", ["proxy", "direct"])
def test_the_other_egress_rescues_and_is_remembered(web, direct, first):
    web.route("*", lambda v: Reply(WALL, 403) if v.proxied == (first == "proxy") else article())
    # An allowed private address stands in for a site that both routes can reach.
    leave = {"ADVENT_PROXY_STRICT": "0"} if first == "proxy" else {"DIRECT_DOMAINS": "127.0.0.1"}
    advent = direct(HTTPS_PROXY=web.url, **leave)
    other = "direct" if first == "proxy" else "proxy"
    assert advent.get_page(f"{web.url}/1")["via"] == other
    assert advent.get_page(f"{web.url}/2")["via"] == other
    assert [visit.path for visit in web.seen] == ["/1", "/1", "/2"]

    # When the remembered way stops working, the climb starts again from the bottom.
    web.route("*", lambda v: article() if v.proxied == (first == "proxy") else Reply(WALL, 403))
    assert advent.get_page(f"{web.url}/3")["via"] == first


@pytest_twisted.ensureDeferred
async def test_a_plain_request_is_rescued_by_chromes_fingerprint(web, advent):
    web.route("api.test/", lambda v: article() if "sec-ch-ua" in v.headers else Reply(WALL, 403))

    async def fetch(host):
        spider = await host.spider(PageSpider, Call())
        await spider.fetch(Request("https://api.test/", meta={"plain": True, "judge": classify}))
        return spider.trips[0]

    trip = await deferToThread(advent.api.do, fetch)
    assert (trip.tried, trip.via) == (["proxy: bot wall (403)"], "impersonate")


def test_a_wall_is_reported_with_a_next_step_and_never_cached(web, advent):
    web.route("site.test/", in_turn(WALL, article()))
    failure = advent.get_page("site.test")
    assert failure["code"] == "blocked"
    assert "playwright install" in failure["hint"] and "archive" in failure["hint"]
    assert "garden" in advent.get_page("site.test")["content"]


def test_an_article_that_loads_a_captcha_script_is_an_article(web, advent):
    form = '<form><div class="g-recaptcha"></div></form><script src="/recaptcha/api.js"></script>'
    web.route("site.test/", article(*[FILLER * 5] * 8) + form)
    assert "garden" in advent.get_page("site.test")["content"]


def test_a_captcha_is_for_the_person(web, advent):
    web.route("site.test/", Reply(CAPTCHA, 403))
    failure = advent.get_page("site.test")
    assert failure["code"] == "blocked"
    assert "set_cookies" in failure["hint"]


def test_a_login_wall_is_not_the_page(web, advent):
    web.route("site.test/private", Reply.redirect("/login?next=/private"))
    web.route("site.test/login", '<title>Sign in</title><form><input type="password"></form>')
    assert advent.get_page("site.test/private")["code"] == "login_required"


def test_without_a_browser_the_error_names_the_install_command(web, advent):
    web.route("site.test/", SHELL)
    for options, code in (({}, "blocked"), ({"render": "always"}, "unsupported")):
        failure = advent.get_page("site.test", **options)
        assert failure["code"] == code
        assert "playwright install chromium" in failure["hint"]


def test_firecrawl_is_the_last_rung(web, start):
    web.route("example.org/", Reply(WALL, 403))
    web.route(FIRECRAWL, SCRAPED)
    page = start(FIRECRAWL_API_KEY="fc-secret").get_page("example.org")
    assert (page["via"], page["url"]) == ("firecrawl", "https://example.org/")
    assert "garden" in page["content"]
    [asked] = web.visits(FIRECRAWL)
    assert asked.headers["Authorization"] == "Bearer fc-secret"
    assert asked.json["url"] == "https://example.org/"


def test_firecrawls_recorded_replies(web, start):
    web.route("*firecrawl.dev/", Reply(WALL, 403))
    advent = start(FIRECRAWL_API_KEY="fc-secret")
    web.route(FIRECRAWL, Reply(json.loads(capture("apis/firecrawl-scrape/error-402.json")), 402))
    failure = advent.get_page("firecrawl.dev")
    assert failure["code"] == "blocked"
    assert "402" in failure["tried"][-1]
    assert len(web.visits(FIRECRAWL)) == 1
    web.route(FIRECRAWL, json.loads(capture("apis/firecrawl-scrape/page.json")))
    page = advent.get_page("firecrawl.dev")
    assert "LLM-ready data" in page["content"]
    assert page["title"] == "Firecrawl - The Web Data API for AI"


def test_firecrawl_gets_no_private_or_signed_in_page(web, start):
    web.route("*", Reply(WALL, 403))
    advent = start(FIRECRAWL_API_KEY="fc-secret", ADVENT_ALLOW_PRIVATE_HOSTS="wiki.internal")
    advent.call("set_cookies", domain="example.org", cookies="session=abc")
    for url in ("https://wiki.internal/", "https://example.org/", "https://me:pw@example.net/"):
        assert advent.get_page(url)["code"] == "blocked"
    assert not web.visits(FIRECRAWL)


@pytest.mark.parametrize("title", ["Log in - Acme", "登录"])
def test_a_sign_in_form_in_place_of_the_page(web, advent, title):
    web.route("site.test/*", f'<title>{title}</title><p>Members only.</p><input type="password">')
    assert advent.get_page("site.test/report/7")["code"] == "login_required"
    assert "content" in advent.get_page("site.test/login")


def test_an_apis_refusal_keeps_its_message(web, advent):
    web.route("site.test/busy", Reply({"message": "API rate limit exceeded"}, 403))
    web.route("site.test/no", Reply({"error": "Region not served"}, 403))
    assert advent.get_page("site.test/busy")["code"] == "rate_limited"
    assert "Region not served" in advent.get_page("site.test/no")["error"]


def test_a_wall_from_firecrawl_is_still_a_wall(web, start):
    web.route("example.org/", Reply(WALL, 403))
    wall = "Just a moment...\n\nChecking your browser before accessing site.test"
    web.route(FIRECRAWL, {"success": True, "data": {"markdown": wall}})
    assert start(FIRECRAWL_API_KEY="fc-secret").get_page("example.org")["code"] == "blocked"
    assert web.visits(FIRECRAWL)
