"""A stored login never travels over plain http, unless it was given for that."""

import json
import shutil
from pathlib import Path

import pytest

from tests.crawling.sites import page
from tests.support.pages import article
from tests.support.shared import ROOT
from tests.support.web import Reply

LOGIN = {"session": "0123456789"}
HEADER = "session=0123456789"


@pytest.fixture(autouse=True)
def site(web):
    # The site renews the login without the Secure mark.
    renewal = {"Set-Cookie": "renewed=1"}
    web.route("*", lambda v: Reply(article(), headers=renewal if v.cookies else {}))


def in_clear(web):
    return [v.cookies for v in web.seen if v.url.startswith("http:") and v.cookies]


@pytest.mark.parametrize(
    "pasted",
    [
        HEADER,
        f"curl 'https://members.test/' -e 'http://members.test/' -b '{HEADER}'",
        json.dumps([{"name": "session", "value": LOGIN["session"], "secure": False}]),
        "stored by a release",
    ],
)
def test_an_http_address_is_tried_over_https(web, env, start, pasted):
    if pasted == "stored by a release":
        shutil.unpack_archive(ROOT / "tests/released/home-1.0.0.zip", Path(env["ADVENT_HOME"]))
    else:
        start().call("set_cookies", domain="members.test", cookies=pasted)
    advent, plain = start(), "http://members.test/page?a=1"
    web.route("other.test/redirect", Reply.redirect(plain))
    web.route("members.test/redirect", Reply.redirect(plain))
    web.route("other.test/meta", f'<meta http-equiv="refresh" content="0; url={plain}">')
    for url in (plain, "other.test/redirect", "members.test/redirect", "other.test/meta"):
        assert advent.get_page(url, useCache=False)["url"] == "https://members.test/page?a=1"
        assert web.seen[-1].cookies.items() >= LOGIN.items()
    assert "path" in advent.call("download", url="http://members.test:80/file")
    assert not in_clear(web)


@pytest.mark.parametrize("trouble", ["no https", "https leads back"])
def test_a_site_that_keeps_to_http_is_read_without_the_login(web, advent, trouble):
    advent.call("set_cookies", domain="members.test", cookies=HEADER)
    advent.get_page("https://members.test/renew")
    if trouble == "no https":
        web.without_tls.add("old.members.test")
    back = Reply.redirect("http://old.members.test/", cookie="renewed=2")
    web.route("old.members.test/", lambda v: article() if v.url.startswith("http:") else back)
    read = advent.get_page("http://old.members.test/")
    assert "garden" in read["content"] and "store them for http://" in read["warnings"][0]
    assert not in_clear(web)


@pytest.mark.parametrize(
    ("domain", "pasted", "host"),
    [
        ("http://members.test", HEADER, "members.test"),
        ("members.test", f"curl 'http://members.test/' -b '{HEADER}'", "members.test"),
        ("wiki.internal", HEADER, "wiki.internal"),
        ("wiki.corp", HEADER, "wiki.corp"),
    ],
)
def test_cookies_for_http_or_a_private_host_travel(web, start, domain, pasted, host):
    start().call("set_cookies", domain=domain, cookies=pasted)
    start(ADVENT_ALLOW_PRIVATE_HOSTS="wiki.internal,wiki.corp").get_page(f"http://{host}/")
    assert in_clear(web) == [LOGIN]


def test_allowing_every_private_host_does_not_expose_a_public_one(web, start):
    advent = start(ADVENT_ALLOW_PRIVATE_HOSTS="*")
    advent.call("set_cookies", domain="members.test", cookies=HEADER)
    advent.get_page("http://members.test/")
    assert [(v.url, v.cookies) for v in web.seen] == [("https://members.test/", LOGIN)]


def test_a_crawl_with_logins(web, advent):
    web.route("members.test/", page("Home", "http://members.test/a"))
    advent.call("set_cookies", domain="members.test", cookies=HEADER)
    assert advent.api.crawl("http://members.test/", logins=True).total_pages == 2
    assert web.visits("members.test/a")[0].cookies.items() >= LOGIN.items() and not in_clear(web)


def test_sogous_http_links_still_open(web, advent):
    script = "<script>var url = ''; url += 'https://mp.weixin.qq.com/s/abc';</script>"
    web.route("weixin.sogou.com/link", lambda v: script if "SNUID" in v.cookies else Reply("", 403))
    advent.call("set_cookies", domain="sogou", cookies="SNUID=1; SUV=2")
    read = advent.get_page("http://weixin.sogou.com/link?url=abc&type=2&token=F1A2B3C4D5E6F7A8")
    assert read["url"] == "https://mp.weixin.qq.com/s/abc" and not in_clear(web)
