import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from advent_spiders.stores.cookies.jar import Cookie
from tests.support.pages import article
from tests.support.processes import is_private
from tests.support.web import Reply

NETSCAPE = (
    "\ufeff# Netscape HTTP Cookie File\r\n\r\n"
    ".site.test\tTRUE\t/\tTRUE\t0\ta\t1\r\n"
    "#HttpOnly_www.site.test\tFALSE\t/\tTRUE\t4102444800\tb\tx=y\r\n"
    ".other.test\tTRUE\t/\tTRUE\t0\tforeign\t3\r\n"
    ".site.test\tTRUE\t/\tTRUE\t1000\texpired\t4\r\n"
)
EXTENSION = [
    {"domain": ".site.test", "name": "a", "value": "1"},
    {"domain": "site.test", "name": "b", "value": "x=y", "expirationDate": 4102444800.5},
    {"domain": ".other.test", "name": "foreign", "value": "3"},
]


@pytest.fixture(autouse=True)
def site(web):
    web.route("*", article())


@pytest.fixture
def file(env):
    path = Path(env["ADVENT_HOME"], "cookie-cache.json")
    path.parent.mkdir(exist_ok=True)
    return path


def store(advent, domain="site.test", cookies="session=abc"):
    return advent.call("set_cookies", domain=domain, cookies=cookies)


@pytest.mark.parametrize(
    "pasted",
    [
        "a=1; b=x=y",
        "Cookie: a=1;b=x=y;\r\n",
        "'a=1; b=x=y'",
        "a=1\nb=x=y",
        "GET / HTTP/1.1\ncookie: a=1; b=x=y\nAccept: */*",
        NETSCAPE,
        NETSCAPE.replace("\t", "  "),
        json.dumps(EXTENSION),
        json.dumps({"cookies": EXTENSION}),
        '{"a": 1, "b": "x=y"}',
    ],
)
def test_what_people_paste(web, advent, pasted):
    assert store(advent, "https://Site.test:443/path", pasted)["stored"] == ["a", "b"]
    advent.get_page("www.site.test")
    assert web.seen[0].cookies == {"a": "1", "b": "x=y"}


@pytest.mark.parametrize(
    ("domain", "cookies", "code"),
    [
        ("com", "a=1", "invalid_argument"),
        ("co.uk", "a=1", "invalid_argument"),
        ("github.io", "a=1", "invalid_argument"),
        ("../etc", "a=1", "invalid_argument"),
        ("site.test", "just words", "invalid_argument"),
        ("site.test", "a=1\r\nX-Evil: 1", "invalid_argument"),
        ("site.test", "[{broken", "invalid_argument"),
        ("site.test", "; ".join(f"n{n}=1" for n in range(51)), "too_large"),
        ("site.test", "a=" + "x" * 9000, "too_large"),
    ],
)
def test_bad_input_changes_nothing(advent, domain, cookies, code):
    store(advent)
    assert store(advent, domain, cookies)["code"] == code
    assert advent.call("set_cookies", action="list")["entries"][0]["names"] == ["session"]


def test_a_cookie_goes_only_to_its_domain_on_every_hop(web, advent):
    web.route("site.test/out", Reply.redirect("https://notsite.test/back"))
    web.route("notsite.test/back", Reply.redirect("https://sub.site.test/end"))
    store(advent)
    advent.get_page("site.test/out")
    assert [visit.cookies for visit in web.seen] == [{"session": "abc"}, {}, {"session": "abc"}]


def test_the_file_is_private_and_in_version_2(advent, file):
    store(advent, "bilibili", "SESSDATA=abc")
    saved = json.loads(file.read_text())
    assert saved["version"] == 2
    assert saved["entries"]["bilibili.com"].keys() == {"cookies", "saved_at", "source"}
    assert is_private(file)


def test_sogou_keeps_its_short_list_and_warns_when_stale(advent, file):
    assert store(advent, "weixin", "SNUID=1; tracking=2; SUV=3")["stored"] == ["SNUID", "SUV"]
    file.write_text('{"version":2,"entries":{"sogou.com":{"cookies":"SNUID=1","saved_at":5}}}')
    assert "stale" in advent.call("set_cookies", action="list")["warnings"][0]
    assert "stale" in advent.get_page("www.sogou.com/docs")["warnings"][0]


def test_changes_apply_at_once_and_clearing_deletes_what_was_read(web, advent):
    web.route(
        "site.test/",
        lambda v: Reply(
            article(f"Hello {len(v.cookies)}. " * 30),
            headers={"Set-Cookie": "renewed=1" if v.cookies else None},
        ),
    )
    assert "Hello 0" in advent.get_page("site.test")["content"]
    store(advent)
    personal = advent.get_page("site.test")
    assert "Hello 1" in personal["content"]
    assert advent.get_page("site.test")["cached"]
    assert advent.call("set_cookies", action="clear", domain="*")["removed"] == ["site.test"]
    assert advent.get_page(personal["refid"])["code"] == "not_found"
    assert "Hello 0" in advent.get_page("site.test")["content"]


def test_fetch_cookies_get_their_domain_by_name(web, start):
    advent = start(FETCH_COOKIES="z_c0=env; SESSDATA=env; unknown=1; d_c0=env")
    store(advent, "zhihu", "z_c0=file")
    advent.get_page(urls=["www.zhihu.com/hot", "site.test"])
    assert web.visits("*zhihu.com/*")[0].cookies == {"z_c0": "file", "d_c0": "env"}
    assert web.visits("site.test/")[0].cookies == {}


@pytest.mark.parametrize(
    "old",
    [
        '{"version": 2, "entries": {"zhihu.com": {"cookies": "a=1"}}}',
        '{"zhihu": {"cookies": "a=1"}}',
    ],
)
def test_the_file_of_the_old_server_is_picked_up(env, advent, old):
    left = Path(env["XDG_CACHE_HOME"], "advent-mcp", "cookie-cache.json")
    left.parent.mkdir(parents=True)
    left.write_text(old)
    store(advent)
    entries = advent.call("set_cookies", action="list")["entries"]
    assert [entry["domain"] for entry in entries] == ["site.test", "zhihu.com"]
    assert left.read_text() == old


def test_a_damaged_file_is_set_aside_and_a_newer_one_left_alone(advent, file):
    file.write_text('{"version": 2, "entr')
    assert "damaged" in advent.get_page("site.test")["warnings"][0]
    assert store(advent)["status"] == "ok"
    [aside] = file.parent.glob("*.damaged-*")
    assert aside.read_text() == '{"version": 2, "entr'
    file.write_text('{"version": 3}')
    assert store(advent)["code"] == "unsupported"
    assert file.read_text() == '{"version": 3}'


def test_several_servers_lose_no_write(start):
    servers = [start() for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: store(servers[n % 3], f"site{n}.test"), range(24)))
    assert len(servers[0].call("set_cookies", action="list")["entries"]) == 24


def test_a_page_that_echoes_a_cookie_does_not_show_it(web, advent):
    web.route("site.test/", lambda visit: article(f"You sent {visit.headers['Cookie']}. " * 9))
    store(advent, cookies="session=0123456789abcdef0123")
    assert "0123456789abcdef" not in str(advent.get_page("site.test"))


@pytest.mark.parametrize("domain", ["co.uk", "uk", "other.co.uk"])
def test_a_site_cannot_set_a_cookie_for_strangers(domain):
    assert Cookie.parse(f"a=1; Domain={domain}", "https://shop.example.co.uk/") is None
    assert Cookie.parse("a=1; Domain=.example.co.uk", "https://shop.example.co.uk/")


def test_calls_written_for_the_old_server(advent):
    assert advent.call("set_cookies", site="zhihu", cookies="z_c0=1")["domain"] == "zhihu.com"
    assert advent.call("set_cookies", cookies="SNUID=1")["domain"] == "sogou.com"


def test_short_values_do_not_garble_an_address_and_a_password_in_one_is_kept_out(start):
    advent = start(MAX_THINKING_TOKENS="100000")
    store(advent, cookies="user=12345678")
    assert advent.get_page("site.test/12345678/100000")["url"].endswith("/12345678/100000")
    assert "hunter22" not in str(advent.get_page("https://me:hunter22@basic.test/"))
    assert advent.web("garden", engines="library")["results"] == []


def test_masking_spares_other_sites_and_ordinary_values(web, advent):
    token, zone = "0123456789abcdef0123", "America/Los_Angeles"
    web.route("*", f'<meta name="author" content="{token}">' + article(f"{token} {zone}. " * 9))
    store(advent, cookies=f"session={token}; tz={zone}")
    own = advent.get_page("site.test")
    assert token not in str(own) and zone in own["content"]
    assert token in advent.get_page("other.test")["content"]
