import os
import shutil
import subprocess

import pytest

from tests.stores.cookies.test_cookie_scope import EXPORTS, SENT
from tests.support.pages import FILLER, SHELL, article
from tests.support.web import Reply

SIGN_IN = "<script>setTimeout(() => { localStorage.token = 't0k'; location = '/in' }, 300)</script>"


@pytest.fixture
def screen():
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    read, write = os.pipe()
    server = subprocess.Popen(["Xvfb", "-displayfd", str(write)], pass_fds=[write])
    os.close(write)
    with os.fdopen(read) as number:
        yield f":{number.readline().strip()}"
    server.terminate()
    server.wait()


def finished(advent, reply):
    while reply.get("status") == "running":
        reply = advent.call("task", taskId=reply["taskId"], waitSeconds=30)
    return reply


def test_login_keeps_cookies_and_storage(web, start, screen):
    web.route("club.test/login", SIGN_IN)
    web.route("club.test/in", Reply("Welcome", headers={"Set-Cookie": "sid=s3cret; HttpOnly"}))
    web.route("club.test/area", SHELL)
    source = f"root.innerHTML = '<p>Token ' + localStorage.token + '. {FILLER * 3}</p>'"
    web.route("club.test/app.js", Reply(source, content_type="text/javascript"))
    advent = start(DISPLAY=screen, ADVENT_TASK_AFTER_SECONDS="1")

    started = advent.call("browser", action="login", url="https://club.test/login", waitSeconds=8)
    assert started["status"] == "running"
    saved = finished(advent, started)
    assert saved["domains"] == [
        {"domain": "club.test", "count": 1, "stored": ["sid"], "usable": True}
    ]
    assert "s3cret" not in str(saved)

    assert "Token t0k" in advent.get_page("https://club.test/area")["content"]
    assert web.visits("club.test/area")[0].cookies == {"sid": "s3cret"}
    look = {"action": "eval", "url": "https://club.test/area", "script": "localStorage.length"}
    assert advent.call("browser", **look)["result"] == 0
    advent.call("set_cookies", action="clear", domain="club.test")
    assert "Token undefined" in advent.get_page("https://club.test/area")["content"]


def test_import_opens_a_window_only_when_a_key_is_missing(web, start, screen):
    lasting = "; Domain=zhihu.com; Max-Age=9999"
    web.route("*zhihu.com/", Reply(article(), headers={"Set-Cookie": f"d_c0=device{lasting}"}))
    web.route("*zhihu.com/signin", Reply("In", headers={"Set-Cookie": f"z_c0=login{lasting}"}))
    advent = start(DISPLAY=screen, ADVENT_ALLOW_COOKIE_IMPORT="1")

    def imported(**arguments):
        reply = advent.call("import_cookies", domains=["zhihu"], **arguments)
        return finished(advent, reply)["domains"][0]

    partly = imported(waitSeconds=5)
    assert (partly["stored"], partly["usable"], partly["missingKey"]) == (["d_c0"], False, "z_c0")
    assert imported(loginUrl="https://www.zhihu.com/signin")["usable"]
    requests = len(web.visits("*zhihu.com/*"))
    assert imported()["usable"]
    assert len(web.visits("*zhihu.com/*")) == requests


def test_login_without_a_screen_says_what_to_do(advent):
    failure = advent.call("browser", action="login", url="https://club.test/")
    assert failure["code"] == "unsupported"
    assert "set_cookies" in failure["hint"]


def test_import_is_opt_in(advent):
    assert "no tool" in advent.call("import_cookies", domains=["zhihu"])["error"]


def test_the_browser_keeps_each_cookie_to_its_scope(web, advent):
    web.route("*", article(FILLER * 4, *(f'<img src="{url}">' for url in SENT)))
    advent.call("set_cookies", domain="http://example.org", cookies=EXPORTS["extension"])
    for url in list(SENT)[::2]:
        advent.get_page(url, render="always")
    seen = [visit for visit in web.seen if visit.url in SENT]
    assert all(visit.cookies.items() <= SENT[visit.url].items() for visit in seen)
    assert {visit.url for visit in seen if visit.cookies == SENT[visit.url]} >= {*list(SENT)[::2]}
