"""The browser keeps to the proxy, keeps logins off plain http, and calls only the page's hosts."""

import select
import socket

import pytest

from tests.network.test_personal import KEYS, TOKEN
from tests.support.pages import FILLER, WALL, article, closed_port
from tests.support.socks import socks_proxy
from tests.support.web import Reply

FORM = """<form action="/pay" method="post"><input name="name" autocomplete="name">
<input name="email" type="email"><input name="address"><input name="city"><input name="zip">
<input name="card" autocomplete="cc-number"><button>Pay</button></form>"""


def script(source):
    return Reply(source, content_type="text/javascript")


def rendered(advent, url, **arguments):
    return advent.get_page(url, render="always", **arguments)


def test_a_page_with_a_form_contacts_its_own_hosts_and_no_other(web, advent):
    parts = (
        '<script src="https://cdn.test/a.js"></script><iframe src="https://frame.test/"></iframe>'
        "<script>new WebSocket('wss://socket.test/'); new Worker('/worker.js')</script>"
    )
    web.route("shop.test/", article(FILLER * 4, FORM, parts))
    web.route(
        "shop.test/worker.js",
        script("new WebSocket('wss://workers.test/'); fetch('https://api.test/')"),
    )
    web.route("frame.test/", "<script>new WebSocket('wss://frames.test/')</script>" + FORM)
    web.route("cdn.test/a.js", Reply.redirect("https://mirror.test/a.js"))
    web.route("mirror.test/a.js", script("document.querySelector('p').append(' Scripted.')"))
    steps = [{"do": "type", "target": "city", "text": "Oslo"}, {"do": "wait", "text": "2"}]
    reply = advent.call("browser", action="act", url="https://shop.test/", steps=steps)
    assert "Scripted." in reply["content"]
    names = ("shop", "cdn", "mirror", "frame", "socket", "workers", "frames", "api")
    assert {*web.tunnels} == {v.host for v in web.seen} == {f"{name}.test" for name in names}


def test_what_a_proxied_page_asks_of_a_mainland_site_stays_on_the_proxy(web, direct, dns):
    dns |= dict.fromkeys(("dblp.org", "juejin.cn"), "127.0.0.1")
    mainland = f"http://dblp.org:{web.port}"
    web.route("*", article())
    web.route("*/with", article(FILLER * 4, f'<script src="{mainland}/led/script"></script>'))
    web.route("site.test/redirect", Reply.redirect(f"{mainland}/led/page"))
    web.route("juejin.cn/round", "<script>location = 'http://site.test/redirect'</script>")
    advent = direct(PROXY_URL=web.url)
    from_mainland = f"http://juejin.cn:{web.port}/round"
    for url in ("http://site.test/with", "http://site.test/redirect", from_mainland):
        assert "garden" in rendered(advent, url)["content"]
    assert [visit.proxied for visit in web.visits("dblp.org/led/*")] == [True] * 3
    assert not web.visits("juejin.cn/round")[0].proxied


def test_neither_a_wall_nor_a_dead_proxy_draws_a_direct_request(web, direct):
    web.route("*", Reply(WALL, 403))
    dead = direct(ALL_PROXY=f"socks5h://127.0.0.1:{closed_port()}")
    for failure in (
        rendered(dead, web.url),
        direct(HTTPS_PROXY=web.url).get_page(web.url, timeout=6),
    ):
        assert "ADVENT_PROXY_STRICT=0" in failure["hint"]
    assert web.seen and all(visit.proxied for visit in web.seen)


def test_through_socks_no_name_is_looked_up(web, direct, dns):
    web.route("*", article())
    web.route("site.test/", article(FILLER * 4, '<iframe src="http://frame.test/"></iframe>'))
    with socks_proxy(web.port) as socks:
        rendered(direct(ALL_PROXY=f"socks5://127.0.0.1:{socks.port}"), "http://site.test/")
    assert (set(socks.asked), dns.asked) == ({"site.test", "frame.test"}, set())


def test_webrtc_does_not_go_around_the_proxy(web, advent):
    with (
        socket.socket(type=socket.SOCK_DGRAM) as stun,
        socket.create_server(("127.0.0.1", 0)) as turn,
    ):
        stun.bind(("127.0.0.1", 0))
        call = f"""const urls = ['stun:127.0.0.1:{stun.getsockname()[1]}',
            'turn:127.0.0.1:{turn.getsockname()[1]}?transport=tcp'];
        const iceServers = [{{urls, username: 'a', credential: 'b'}}];
        const call = new RTCPeerConnection({{iceServers}});
        call.createDataChannel('a');
        call.setLocalDescription();
        return new Promise(done => setTimeout(done, 800, 'called'))"""
        web.route("site.test/", article())
        assert (
            advent.call("browser", action="eval", url="site.test", script=call)["result"]
            == "called"
        )
        assert select.select([stun, turn], [], [], 0)[0] == []


def test_a_login_stays_off_plain_http(web, advent):
    plain = "http://members.test/page"
    web.route("*", Reply(article(), headers={"Set-Cookie": "renewed=1"}))
    web.route("other.test/redirect", Reply.redirect(plain))
    web.route("other.test/meta", f'<meta http-equiv="refresh" content="0; url={plain}">')
    web.route("other.test/with", article(FILLER * 4, f'<iframe src="{plain}"></iframe>'))
    advent.call("set_cookies", domain="members.test", cookies="session=abc")
    for url in (plain, "other.test/redirect", "other.test/meta"):
        assert rendered(advent, url)["url"] == "https://members.test/page"
        assert web.visits("members.test/page")[-1].cookies["session"] == "abc"
    rendered(advent, "http://other.test/with")
    assert all(visit.url.startswith("https:") for visit in web.visits("members.test/*"))

    web.without_tls.add("old.members.test")
    web.route("other.test/old", Reply.redirect("http://old.members.test/"))
    back = Reply.redirect("http://members.test/back")
    web.route("members.test/back", lambda v: article() if v.url.startswith("http:") else back)
    for url in ("http://old.members.test/", "other.test/old", "members.test/back"):
        assert "plain http" in rendered(advent, url)["warnings"][0]
    assert not any("session" in v.cookies for v in web.seen if v.url.startswith("http:"))


@pytest.mark.parametrize("way", ["a fragment", "a script", "a frame"])
def test_what_only_the_browser_sees_is_personal_too(web, start, way):
    web.route("*", article())
    signs_in = "<script>document.cookie = 'sid=1'; location = '/home'</script>"
    web.route("example.org/in", signs_in)
    web.route("example.org/go", f"<script>location = '/in?token={TOKEN}'</script>")
    web.route("example.org/with", article(FILLER * 4, '<iframe src="https://wiki.corp/"></iframe>'))
    path = {"a fragment": f"in#access_token={TOKEN}", "a script": "go", "a frame": "with"}[way]
    advent = start(**KEYS)
    assert "refid" in rendered(advent, f"https://example.org/{path}", prompt="Why?")
    if way != "a frame":
        advent.get_page("https://example.org/later", prompt="Why?")
        assert web.visits("example.org/later")[0].cookies == {"sid": "1"}
    assert not web.visits("api.deepseek.com/*")
