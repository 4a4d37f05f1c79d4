"""A proxy is never bypassed unasked. Each name here also leads to `web`, so a bypass would show."""

import pytest

from tests.crawling.sites import page, sitemap
from tests.support.pages import DUCKDUCKGO, WALL, article, closed_port, duckduckgo, hits
from tests.support.socks import socks_proxy
from tests.support.web import RESET, Reply

BYPASS = "ADVENT_PROXY_STRICT=0"


@pytest.fixture
def places(web, dns):
    """A foreign site's address, and that of one in the built-in list."""
    dns |= dict.fromkeys(("site.test", "dblp.org", "juejin.cn"), "127.0.0.1")
    web.route("*", article())
    return f"http://site.test:{web.port}", f"http://dblp.org:{web.port}"


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "PROXY_URL"])
@pytest.mark.parametrize(
    "refusal", [Reply(WALL, 403), Reply("Forbidden", 403), Reply("", 502), RESET]
)
def test_a_refusal_draws_no_direct_request(web, direct, places, variable, refusal):
    web.route("site.test/", lambda visit: refusal if visit.proxied else article())
    assert BYPASS in direct(**{variable: web.url}).get_page(places[0])["hint"]
    assert all(visit.proxied for visit in web.seen)


@pytest.mark.parametrize("scheme", ["socks5h", "http", "ftp"])
def test_a_proxy_that_is_down_lets_nothing_out(web, direct, dns, places, scheme):
    advent = direct(ALL_PROXY=f"{scheme}://127.0.0.1:{closed_port()}")
    for tool in ("get_page", "download", "crawl"):
        failure = advent.call(tool, url=places[0])
        assert failure["code"] == "network_unreachable" and BYPASS in failure["hint"], tool
    assert BYPASS in str(advent.web("tea"))
    assert web.seen == [] and dns.asked <= {"site.test"}


@pytest.mark.parametrize(
    ("variable", "more", "proxied"),
    [
        ("HTTPS_PROXY", {}, [True, True]),
        ("HTTPS_PROXY", {"ADVENT_PROXY_STRICT": "0"}, [True, True]),
        ("HTTPS_PROXY", {"DIRECT_DOMAINS": "dblp"}, [False, False]),
        ("HTTPS_PROXY", {"NO_PROXY": "dblp.org"}, [False, False]),
        ("PROXY_URL", {}, [False, True]),
        ("PROXY_URL", {"ADVENT_PROXY_STRICT": "1"}, [True, True]),
    ],
)
def test_a_mainland_site_asked_for_and_led_to(web, direct, places, variable, more, proxied):
    site, mainland = places
    web.route("site.test/redirect", Reply.redirect(f"{mainland}/led"))
    web.route("site.test/meta", f'<meta http-equiv="refresh" content="0; url={mainland}/led">')
    web.route("site.test/header", Reply("Moved", headers={"Refresh": f"0; url={mainland}/led"}))
    web.route("dblp.org/round", Reply.redirect(f"{site}/redirect"))
    advent = direct(**{variable: web.url}, **more)
    advent.get_page(f"{mainland}/asked")
    advent.get_page(
        urls=[f"{site}/redirect", f"{site}/meta", f"{site}/header", f"{mainland}/round"]
    )
    advent.call("download", url=f"{site}/redirect")
    seen = [[visit.proxied for visit in web.visits(f"*/{path}")] for path in ("asked", "led")]
    assert seen == [proxied[:1], proxied[1:] * 5]


def test_a_sites_reader_that_takes_over_stays_on_the_proxy(web, direct):
    web.route("*", article())
    web.route("site.test/", Reply.redirect("https://www.bilibili.com/video/BV1Jt411P77c"))
    direct(PROXY_URL=web.url).get_page("site.test")
    assert web.visits("api.bilibili.com/*")


@pytest.mark.parametrize("first", ["site", "mainland"])
def test_a_crawl_and_its_lists_stay_on_the_proxy(web, direct, places, first):
    site, mainland = places
    web.route("*", Reply("", 404))
    web.route("juejin.cn/start", Reply.redirect(f"{site}/"))
    web.route("site.test/", page("Home", "/moved"))
    web.route("site.test/listed", page("Listed"))
    web.route("site.test/moved", Reply.redirect(f"{mainland}/led/page"))
    web.route("site.test/robots.txt", Reply.redirect(f"{mainland}/led/robots"))
    web.route("*/led/robots", Reply(f"Sitemap: {mainland}/led/map", content_type="text/plain"))
    web.route("*/led/map", Reply(sitemap(f"{site}/listed"), content_type="application/xml"))
    direct(PROXY_URL=web.url).api.crawl(
        site if first == "site" else f"http://juejin.cn:{web.port}/start"
    )
    led = {(visit.path, visit.proxied) for visit in web.visits("dblp.org/led/*")}
    assert led - {("/led/page", True)} == {("/led/robots", True), ("/led/map", True)}
    assert {visit.proxied for visit in web.visits("juejin.cn/*")} <= {False}


@pytest.mark.parametrize(("scheme", "strict"), [("socks5", None), ("socks5", "0"), ("http", "1")])
def test_no_name_reaches_the_local_resolver(web, direct, dns, scheme, strict):
    web.route("*", page("Home", "/a"))
    web.route("example.org/moved", Reply.redirect("http://example.net/"))
    web.route("example.org/walled", Reply(WALL, 403))
    web.route(DUCKDUCKGO, duckduckgo(hits(2)))
    keys = {"FIRECRAWL_API_KEY": "fc-secret", "DEEPSEEK_API_KEY": "sk-" + "a" * 32}
    with socks_proxy(web.port) as socks:
        proxy = web.url if scheme == "http" else f"socks5://127.0.0.1:{socks.port}"
        # The relay's TLS ends at a certificate for its address, so that one is not checked.
        advent = direct(ALL_PROXY=proxy, ADVENT_PROXY_STRICT=strict, IGNORE_SSL_ERRORS="1", **keys)
        advent.get_page("http://example.org/moved", prompt="Why?")
        advent.get_page("https://example.org/old", archive=True)
        advent.web("tea", engines="ddg", read=1)
        assert advent.api.crawl("http://example.com/").total_pages
        if strict != "0":
            advent.get_page("https://example.org/walled")
            assert web.visits("api.firecrawl.dev/*")
    assert web.visits("api.deepseek.com/*") and web.visits("web.archive.org/*")
    assert dns.asked == set()
