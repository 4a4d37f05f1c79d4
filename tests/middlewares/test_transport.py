import gzip
import itertools
import threading
import time
import zlib

import brotli
import pytest

from tests.support.pages import DUCKDUCKGO, article, duckduckgo, hits, stall, trickle
from tests.support.processes import eventually
from tests.support.web import Reply

try:
    from compression import zstd
except ImportError:
    from backports import zstd


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", brotli.compress),
        ("zstd", zstd.compress),
    ],
)
def test_compressed_bodies(web, advent, encoding, compress):
    web.route(
        "site.test/", Reply(compress(article().encode()), headers={"Content-Encoding": encoding})
    )
    web.route("site.test/plain", article())
    assert advent.get_page("site.test")["content"] == advent.get_page("site.test/plain")["content"]


def test_reading_stops_at_the_cap_whatever_the_headers_say(web, start):
    sent = itertools.count()
    web.route("site.test/endless", lambda _: Reply(b"x" * 65536 for n in sent if n < 3200))
    web.route(
        "site.test/bomb",
        Reply(gzip.compress(bytes(20 << 20)), headers={"Content-Encoding": "gzip"}),
    )
    web.route("site.test/honest", Reply(bytes(2 << 20)))
    advent = start(ADVENT_MAX_PAGE_MB="1")
    for path in ("endless", "bomb", "honest"):
        failure = advent.get_page(f"site.test/{path}")
        assert failure["code"] == "too_large"
        assert "ADVENT_MAX_PAGE_MB" in failure["error"]
    assert next(sent) < 1000


def test_a_trickle_is_stopped_by_the_timeout(web, advent):
    hung_up = threading.Event()
    web.route("site.test/", lambda _: Reply(trickle(hung_up)))
    assert advent.get_page("site.test", timeout=0.5)["code"] == "timeout"
    assert hung_up.wait(10)


def test_cancelling_a_call_closes_its_socket_and_spares_the_others(web, advent):
    hung_up = threading.Event()
    web.route("site.test/slow", lambda _: Reply(trickle(hung_up)))
    web.route("site.test/other", Reply(article(), delay=1))

    def begin(url):
        return advent.api.submit(advent.api._as_agent("get_page", {"url": url}, None))

    slow, other = begin("site.test/slow"), begin("site.test/other")
    eventually(lambda: len(web.seen) == 2)
    slow.cancel()
    assert hung_up.wait(10)
    assert "garden" in other.result(30).data["content"]


def test_stalled_pages_hold_up_no_other_call(web, advent):
    web.route("site.test/slow*", stall())
    web.route("site.test/fine", article())
    for batch in range(4):
        urls = [f"site.test/slow{batch}{n}" for n in range(10)]
        advent.api.submit(advent.api._as_agent("get_page", {"urls": urls}, None))
    eventually(lambda: len(web.seen) == 40)
    assert "garden" in advent.get_page("site.test/fine")["content"]


def test_a_non_ascii_address_is_encoded_once(web, advent):
    web.route("*", article())
    for url in (
        "bücher.test/wiki/Größe?q=東京",
        "xn--bcher-kva.test/wiki/Gr%C3%B6%C3%9Fe?q=%E6%9D%B1%E4%BA%AC",
    ):
        assert "content" in advent.get_page(url, useCache=False)
    assert {v.url for v in web.seen} == {
        "https://xn--bcher-kva.test/wiki/Gr%C3%B6%C3%9Fe?q=%E6%9D%B1%E4%BA%AC"
    }


def test_a_redirect_loop_is_named(web, advent):
    web.route("site.test/a", Reply.redirect("/b"))
    web.route("site.test/b", Reply.redirect("/a"))
    assert advent.get_page("site.test/a")["code"] == "too_many_redirects"


def test_a_cookie_set_on_a_redirect_is_kept(web, advent):
    web.route("site.test/doc", lambda v: article() if v.cookies else Reply.redirect("/gate"))
    web.route("site.test/gate", Reply.redirect("/doc", cookie="seen=1"))
    assert "garden" in advent.get_page("site.test/doc")["content"]


def test_one_site_is_paced_after_a_burst(web, start):
    web.route("*", article())
    urls = [*(f"one.test/{n}" for n in range(7)), "two.test/"]
    began = time.monotonic()
    start(PER_SITE_RATE_LIMIT_SECONDS="0.3").get_page(urls=urls)
    assert web.visits("one.test/*")[-1].at - began >= 0.9
    assert len(web.seen) == 8


def test_an_engine_family_shares_its_pace_across_calls(web, start):
    web.route("*sogou.com/*", '<div id="noresult_part1_container"></div>')
    web.route(DUCKDUCKGO, duckduckgo(hits(1)))
    start(ADVENT_ENGINE_PACING=None).web("茶", engines=["sogou", "weixin", "zhihu"])
    searches = [visit.at for visit in web.seen if "query" in visit.query]
    assert len(searches) == 3
    assert searches[-1] - searches[0] >= 2


def test_an_unknown_encoding_label_is_ignored(web, advent):
    web.route("site.test/", Reply(article(), headers={"Content-Encoding": "UTF-8"}))
    assert "garden" in advent.get_page("site.test")["content"]


def test_a_body_that_ends_by_hanging_up_is_kept_but_a_short_one_is_not(web, advent):
    web.route("site.test/old", Reply(article(), unframed=True))
    web.route("site.test/cut", Reply(article(), headers={"Content-Length": "9999"}, unframed=True))
    page = advent.get_page("site.test/old")
    assert "garden" in page["content"] and "may be cut" in page["warnings"][0]
    assert advent.get_page("site.test/cut")["code"] == "network_unreachable"


def test_a_packed_file_is_downloaded_packed(web, advent):
    packed = gzip.compress(b"tar" * 1000)
    web.route("site.test/*", Reply(packed, 200, "application/x-tar", {"Content-Encoding": "gzip"}))
    assert advent.call("download", url="site.test/a.tar.gz")["size"] == len(packed)
    assert advent.call("download", url="site.test/a.tar")["size"] == 3000


@pytest.mark.parametrize("proxied", [True, False])
def test_a_request_in_clear_offers_no_upgrade(web, advent, direct, proxied):
    # Node's WebSocket servers answer any `Upgrade` but their own with 400.
    web.route("*", lambda visit: Reply("", 400) if "Upgrade" in visit.headers else article())
    page = advent.get_page("http://site.test/") if proxied else direct().get_page(web.url)
    assert "garden" in page["content"]
