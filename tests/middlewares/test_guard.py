import ipaddress

import pytest
import pytest_twisted
from scrapy.utils.defer import deferred_from_coro

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError
from advent_spiders.network.addresses import AddressGuard, is_private
from advent_spiders.network.routes import Routes
from tests.support.pages import article
from tests.support.web import Reply, Web


@pytest.fixture
def secret():
    with Web() as secret:
        secret.route("*", article("The secret."))
        yield secret


def test_private_addresses_are_refused_directly_and_after_a_redirect(web, direct, secret):
    web.route("*/moved", Reply.redirect(secret.url))
    web.route("*/stub", f'<meta http-equiv="refresh" content="0; url={secret.url}">')
    advent = direct()
    for url in (secret.url, f"{web.url}/moved", f"{web.url}/stub"):
        for failure in (advent.get_page(url), advent.call("download", url=url)):
            if not (url.endswith("stub") and "path" in failure):
                assert failure["code"] == "refused"
                assert "ADVENT_ALLOW_PRIVATE_HOSTS" in failure["error"]
    assert secret.seen == []


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "LOCALHOST.",
        "a.localhost",
        "2130706433",
        "0x7f.1",
        "0177.0.0.1",
        "127.1",
        "[::ffff:127.0.0.1]",
        "[::1]",
        "me@127.0.0.1",
        "rebound.test",
    ],
)
def test_every_spelling_of_loopback_is_refused_on_either_route(
    web, direct, start, secret, dns, host
):
    dns["rebound.test"] = "127.0.0.1"
    for advent in (direct(), start(ADVENT_PROXY_STRICT=None)):
        assert advent.get_page(f"http://{host}:{secret.port}/")["code"] == "refused"
    assert secret.seen == web.seen == []


def test_the_connection_goes_to_the_address_that_was_checked(web, direct, dns):
    # curl's own resolver does not know this name.
    dns["pinned.test"] = "127.0.0.1"
    web.route("pinned.test/", article())
    assert "garden" in direct().get_page(f"http://pinned.test:{web.port}/")["content"]


@pytest.mark.parametrize("allowed", ["*", "127.0.0.1", "127.0.0.0/8", "other.test, 127.0.0.1:{}"])
def test_forms_of_the_setting(direct, secret, allowed):
    advent = direct(ADVENT_ALLOW_PRIVATE_HOSTS=allowed.format(secret.port))
    assert "secret" in advent.get_page(secret.url)["content"]


def test_a_private_page_is_not_searched_nor_served_to_a_server_that_may_not_read_it(direct, secret):
    trusted = direct(ADVENT_ALLOW_PRIVATE_HOSTS="*")
    trusted.get_page(secret.url)
    assert direct().web("secret", engines="library")["results"] == []
    assert trusted.get_page(secret.url, archive=True)["code"] == "refused"
    assert direct().get_page(secret.url)["code"] == "refused"


def test_a_private_host_is_searched_by_whoever_may_read_it(web, direct, secret, dns):
    def found(allowed):
        reply = direct(ADVENT_ALLOW_PRIVATE_HOSTS=allowed).web("secret", engines="library")
        return len(reply["results"])

    dns["wiki.corp"] = "127.0.0.1"
    reply = direct(ADVENT_ALLOW_PRIVATE_HOSTS="wiki.corp").call(
        "crawl", url=f"http://wiki.corp:{secret.port}/"
    )
    assert reply["hint"].startswith("Search these pages")
    may = ("wiki.corp", "127.0.0.0/8", f"127.0.0.1:{secret.port}", "*")
    may_not = (None, "other.corp", "10.0.0.0/8", f"wiki.corp:{web.port}")
    assert [found(allowed) for allowed in (*may, *may_not)] == [1] * 4 + [0] * 4


def test_a_private_page_read_with_a_login_or_a_token_is_never_searched(direct, secret):
    advent = direct(ADVENT_ALLOW_PRIVATE_HOSTS="*")
    assert "refid" in advent.get_page(f"{secret.url}/?access_token=Zq81mXv02LpWk73Hs")
    advent.call("set_cookies", domain="127.0.0.1", cookies="session=0123456789")
    assert "refid" in advent.get_page(f"{secret.url}/mine") and secret.seen[-1].cookies
    assert advent.web("secret", engines="library")["results"] == []


def test_a_page_by_way_of_two_private_hosts_needs_both(web, direct, secret):
    web.route("*/moved", Reply.redirect(secret.url))
    direct(ADVENT_ALLOW_PRIVATE_HOSTS="*").get_page(f"{web.url}/moved")
    assert direct().web("secret", engines="library")["results"] == []
    assert direct(ADVENT_ALLOW_PRIVATE_HOSTS="*").web("secret", engines="library")["results"]


def test_a_name_that_only_the_proxy_knows(web, advent):
    web.route("docs.test/", article())
    assert advent.get_page("http://docs.test/")["via"] == "proxy"


@pytest_twisted.ensureDeferred
async def test_fake_ip_names_pass_while_other_private_ranges_stay_closed(env, dns):
    # Only the verdict is asked for: nothing connects to these addresses.
    dns |= {"public.test": "198.18.0.7", "inner.test": "10.0.0.7"}
    guard = AddressGuard(config := Config.load(env), Routes(config))

    def clear(host):
        return deferred_from_coro(guard.clear(host, 443, proxy="", secure=True))

    assert (await clear("public.test")).addresses == ("198.18.0.7",)
    for host in ("inner.test", "198.18.0.7"):
        with pytest.raises(AdventError, match="ADVENT_ALLOW_PRIVATE_HOSTS"):
            await clear(host)


@pytest.mark.parametrize(
    "address",
    [
        "0.0.0.0",
        "100.64.0.1",
        "169.254.0.1",
        "172.16.0.1",
        "192.168.0.1",
        "224.0.0.1",
        "fd00::1",
        "fe80::1",
        "64:ff9b::a00:1",
        "2002:7f00:1::",
        "::7f00:1",
    ],
)
def test_what_counts_as_private(address):
    assert is_private(ipaddress.ip_address(address))


@pytest.mark.parametrize(
    "url", ["file:///etc/hostname", "data:text/html,x", "ftp://a.test/", "javascript:1"]
)
def test_other_schemes_are_refused_also_after_a_redirect(web, advent, url):
    web.route("site.test/", Reply.redirect(url))
    assert advent.get_page(url)["code"] == "refused"
    assert advent.get_page("https://site.test/")["code"] == "refused"
