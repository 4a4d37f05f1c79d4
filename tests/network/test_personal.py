"""What is personal goes to no third party, and its token to no log."""

import logging
from pathlib import Path

import pytest

from tests.conftest import blocking
from tests.crawling.sites import page
from tests.support.pages import WALL, article
from tests.support.web import Reply

TOKEN = "Zq81xKp04LmnB7tYc3Vw9Rs2"
THIRD_PARTIES = {"api.firecrawl.dev", "api.deepseek.com", "web.archive.org"}
KEYS = {"FIRECRAWL_API_KEY": "fc-secret", "DEEPSEEK_API_KEY": "sk-" + "a" * 32}


@pytest.fixture
def advent(web, start, dns):
    dns["inner.example.com"] = "127.0.0.1"
    web.route("*", article())
    web.route("*/walled", Reply(WALL, 403))
    return start(ADVENT_PROXY_STRICT=None, ADVENT_FETCH_LOG="1", **KEYS)


def told(web, advent, address):
    """Who hears of `address`, where `{}` stands for the path."""
    web.seen.clear()
    assert advent.get_page(address.format("walled"))["code"] == "blocked"
    read = advent.get_page(address.format("open"), prompt="Why?")
    advent.get_page(read["refid"], prompt="How?")
    advent.get_page(address.format("open"), archive=True)
    return {visit.host for visit in web.seen} & THIRD_PARTIES


@pytest.mark.parametrize(
    "address",
    [
        f"https://example.org/{{}}?X-Amz-Expires=60&X-Amz-Signature={TOKEN}",
        f"https://example.org/{{}}?access_token={TOKEN}",
        f"https://example.org/{{}}#access_token={TOKEN}",
        f"https://example.org/{{}}?private_token={TOKEN}",
        f"https://me:{TOKEN}@example.org/{{}}",
        "https://wiki.corp/{}",
        "https://wiki.intranet/{}",
        "https://inner.example.com/{}",
    ],
)
def test_a_personal_address(web, env, advent, caplog, address):
    caplog.set_level(logging.DEBUG)
    assert told(web, advent, address) == set()
    assert advent.web("garden", engines="library")["results"] == []
    blocking(advent.api.close)
    logs = caplog.text + Path(env["ADVENT_HOME"], "fetch-log.jsonl").read_text()
    assert "/open" in caplog.text and TOKEN not in logs


@pytest.mark.parametrize("query", ["", "?key=title", f"?pageToken={TOKEN}"])
def test_an_ordinary_address(web, advent, query):
    web.route("example.org/open", Reply(article(), headers={"Set-Cookie": "visitor=1"}))
    assert told(web, advent, "https://example.org/{}" + query) == THIRD_PARTIES
    assert advent.web("garden", engines="library")["results"]


@pytest.mark.parametrize("link", [f"/in?token={TOKEN}", f"/in/{TOKEN}", "/in/mailed"])
def test_the_session_that_a_sign_in_link_opens(web, advent, link):
    web.route(
        "example.org/in*", Reply.redirect("https://app.example.net/enter", cookie="sid=1; Path=/")
    )
    web.route("example.org/in/mailed", Reply.redirect(f"/in?token={TOKEN}"))
    web.route("app.example.net/enter", Reply.redirect("/home", cookie="app=1"))
    advent.get_page(f"https://example.org{link}")
    for host in ("example.org", "app.example.net"):
        assert told(web, advent, f"https://{host}/{{}}") == set()
        assert web.visits(f"{host}/open")[0].cookies
    assert advent.web("garden", engines="library")["results"] == []
    assert told(web, advent, "https://example.com/{}") == THIRD_PARTIES


def test_a_crawl_from_a_sign_in_link(web, advent):
    web.route("example.org/in", Reply.redirect("/", cookie="sid=1"))
    web.route("example.org/", page("Home", "/open"))
    pages = advent.api.crawl(f"https://example.org/in?token={TOKEN}").pages
    assert len(pages) == 2 and advent.web("garden", engines="library")["results"] == []
    for each in pages:
        advent.get_page(each.refid, prompt="Why?")
    assert not web.visits("api.deepseek.com/*")


@pytest.mark.parametrize("target", ["https://wiki.corp/{}", f"/{{}}?access_token={TOKEN}"])
def test_a_public_address_that_leads_to_a_personal_one(web, advent, target):
    web.route("example.org/to/*", lambda v: Reply.redirect(target.format(v.path[4:])))
    # The archive is asked for the public address alone.
    assert told(web, advent, "https://example.org/to/{}") == {"web.archive.org"}
