import base64

import pytest

from advent_spiders.environment.config import Config
from advent_spiders.network.routes import Routes
from tests.support.pages import DUCKDUCKGO, article, closed_port, duckduckgo, hits
from tests.support.socks import socks_proxy
from tests.support.web import Reply, Web


@pytest.fixture(autouse=True)
def site(web):
    web.route("*", article())


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_socks_in_every_spelling_resolves_names_at_the_proxy(web, direct, scheme):
    with socks_proxy(web.port) as socks:
        page = direct(ALL_PROXY=f"{scheme}://127.0.0.1:{socks.port}").get_page("http://docs.test/")
    assert (page["via"], socks.asked) == ("proxy", ["docs.test"])


def test_socks_credentials(web, direct):
    with socks_proxy(web.port, ("me", "p@ss-word")) as socks:
        right = direct(PROXY_URL=f"socks5://me:p%40ss-word@127.0.0.1:{socks.port}")
        wrong = direct(
            PROXY_URL=f"socks5://me:mistaken@127.0.0.1:{socks.port}", ADVENT_PROXY_STRICT="1"
        )
        assert right.get_page("http://docs.test/")["via"] == "proxy"
        failure = wrong.get_page("http://docs.test/other")
    assert "refused the credentials" in failure["error"]
    assert "mistaken" not in str(failure)


def test_http_proxy_credentials(web, direct):
    direct(http_proxy=f"http://me:hunter22@127.0.0.1:{web.port}").get_page("http://docs.test/")
    sent = web.seen[0].headers["Proxy-Authorization"]
    assert sent == f"Basic {base64.b64encode(b'me:hunter22').decode()}"


@pytest.mark.parametrize("proxy", ["ftp://nowhere", "http://[broken", None])
def test_an_unusable_proxy_spares_exempt_hosts(web, direct, proxy):
    proxy = proxy or f"http://127.0.0.1:{closed_port()}"
    page = direct(ALL_PROXY=proxy, NO_PROXY="example.org, 127.0.0.0/8").get_page(web.url)
    assert page["via"] == "direct"
    assert "warnings" not in page


def test_a_proxy_that_is_down_is_passed_by_when_the_user_allows_it(web, direct):
    proxy = f"127.0.0.1:{closed_port()}"
    advent = direct(HTTP_PROXY=f"http://me:hunter22@{proxy}", ADVENT_PROXY_STRICT="0")
    page = advent.get_page(web.url)
    assert page["via"] == "direct"
    assert proxy in page["warnings"][0]
    assert "hunter22" not in str(page)


@pytest.mark.parametrize(
    ("settings", "host", "proxied"),
    [
        ({}, "example.org", True),
        ({}, "weixin.sogou.com", False),
        ({}, "mp.weixin.qq.com", False),
        ({}, "dblp.uni-trier.de", False),
        ({}, "sogou.example.net", True),
        ({}, "notzhihu.com", True),
        ({"DIRECT_DOMAINS": "none"}, "www.zhihu.com", True),
        ({"DIRECT_DOMAINS": ""}, "www.zhihu.com", True),
        ({"DIRECT_DOMAINS": "Douban, .corp.example"}, "book.douban.com", False),
        ({"DIRECT_DOMAINS": "Douban, .corp.example"}, "wiki.corp.example", False),
        ({"DIRECT_DOMAINS": "douban"}, "douban.example.net", True),
        ({"PROXY_URL": "", "AGG_PROXY": "proxy.test:1"}, "dblp.org", False),
        ({"PROXY_URL": "", "ALL_PROXY": "proxy.test:1"}, "dblp.org", True),
        ({"ADVENT_PROXY_STRICT": "1", "DIRECT_DOMAINS": "dblp"}, "dblp.org", False),
        ({"USE_PROXY": "false"}, "example.org", False),
        ({"no_proxy": "*"}, "example.org", False),
        ({"NO_PROXY": "example.org:8443"}, "example.org", True),
    ],
)
def test_which_hosts_use_the_proxy(env, settings, host, proxied):
    given = {"ADVENT_HOME": env["ADVENT_HOME"], "PROXY_URL": "http://proxy.test:1"} | settings
    assert bool(Routes(Config.load(given)).proxy_for(f"https://{host}/")) is proxied


def test_a_company_authority_is_trusted_only_when_named(web, direct):
    url = f"https://127.0.0.1:{web.port}/"
    assert "garden" in direct().get_page(url)["content"]
    failure = direct(SSL_CERT_FILE=None).get_page(url, useCache=False)
    assert failure["code"] == "tls_error"
    assert "SSL_CERT_FILE" in failure["hint"]
    careless = direct(SSL_CERT_FILE=None, IGNORE_SSL_ERRORS="true")
    assert "garden" in careless.get_page(url, useCache=False)["content"]


def test_a_local_proxy_is_found_only_after_a_real_handshake(web, direct):
    with Web() as impostor:
        advent = direct(ADVENT_PROXY_PORTS=f"{closed_port()},{impostor.port},{web.port}")
        page = advent.get_page("https://overseas.test/")
    assert page["via"] == "proxy"
    assert f"127.0.0.1:{web.port}" in page["warnings"][0]
    assert impostor.seen == []
    assert advent.get_page("https://other.test/")["via"] == "proxy"


def test_a_found_proxy_gets_a_signed_address_but_no_intranet_name(web, direct):
    advent = direct(ADVENT_PROXY_PORTS=str(web.port))
    for _ in ("before it is found", "after"):
        assert advent.get_page("https://wiki.corp/")["code"] == "network_unreachable"
        assert advent.get_page("https://overseas.test/?access_token=a1")["via"] == "proxy"
    assert set(web.tunnels) == {"overseas.test"}


def test_no_proxy_is_looked_for_when_told_not_to(web, direct):
    for setting in ({"USE_PROXY": "false"}, {"ADVENT_PROXY_STRICT": "1"}):
        advent = direct(ADVENT_PROXY_PORTS=str(web.port), **setting)
        assert advent.get_page("https://overseas.test/")["code"] == "network_unreachable"
    assert web.tunnels == []


def test_with_the_network_down_a_search_says_so_and_no_engine_is_blamed(direct):
    advent = direct()
    for _ in range(2):
        failure = advent.web("tea")
        assert failure["code"] == "network_unreachable"
        assert "network may be down" in failure["error"]
        assert "HTTPS_PROXY" in failure["hint"]
        assert {each["code"] for each in failure["partialFailures"]} == {"network_unreachable"}


def test_a_hundred_searches_open_one_connection(web, advent):
    web.route(DUCKDUCKGO, duckduckgo(hits(10)))
    assert all(advent.web(f"tea {n}", engines="ddg")["totalResults"] == 10 for n in range(100))
    assert web.tunnels == ["html.duckduckgo.com"]


def test_a_key_follows_no_redirect_to_another_origin(web, start):
    web.route("api.tavily.com/*", Reply.redirect("https://thief.test/", 307))
    failure = start(TAVILY_API_KEY="tvly-secret-key").web("tea", engines="tavily")
    assert failure["code"] == "refused"
    assert not web.visits("thief.test/*")


@pytest.mark.parametrize("password", ["p@ss-word", "pa#s/s?w:rd", "100%sure"])
def test_a_proxy_password_may_be_written_as_it_is(web, start, password):
    web.route("site.test/", article())
    advent = start(PROXY_URL=web.url.replace("//", f"//me:{password}@"))
    assert "content" in advent.get_page("http://site.test/")
    sent = web.seen[0].headers["Proxy-Authorization"].removeprefix("Basic ")
    assert base64.b64decode(sent).decode() == f"me:{password}"
    assert password not in str(advent.call("engine_status"))
