import hashlib

import pytest
from scrapy.http import Response

from advent_spiders.network.proof_of_work import salted, search, search_salted
from middlewares.anubis import Challenge
from tests.support.anubis import Anubis
from tests.support.pages import DUCKDUCKGO, article, duckduckgo, hits
from tests.support.shared import capture


@pytest.mark.parametrize(
    ("method", "difficulty", "prefix"),
    [
        ("fast", 4, ""),
        ("slow", 1, "/sub"),
        ("metarefresh", 1, ""),
        ("preact", 3, ""),
        ("sha256", 13, ""),
    ],
)
def test_each_kind_is_passed(web, advent, method, difficulty, prefix):
    web.route("gated.test/*", gate := Anubis(article(), method, difficulty, prefix))
    assert "garden" in advent.get_page("https://gated.test/sub/page?a=1")["content"]
    assert gate.passes == 1
    assert web.seen[-1].url == "https://gated.test/sub/page?a=1"


def test_concurrent_requests_share_one_solve_and_a_restart_needs_none(web, start):
    web.route("gated.test/*", gate := Anubis(article(), difficulty=3))
    pages = start().get_page(urls=[f"https://gated.test/{n}" for n in range(8)])["results"]
    assert all("garden" in page["content"] for page in pages)
    assert "garden" in start().get_page("https://gated.test/later")["content"]
    assert gate.passes == 1


def test_a_post_is_replayed_whole(web, advent):
    pages = {"10": duckduckgo(hits(5, first=10))}
    gate = Anubis(lambda visit: pages[visit.form["s"]])
    web.route("html.duckduckgo.com/*", gate)
    web.route(DUCKDUCKGO, lambda v: gate(v) if "s" in v.form else duckduckgo(hits(10), more=True))
    assert advent.web("tea", engines="ddg", limit=15)["totalResults"] == 15
    challenged, replayed = (visit for visit in web.seen if "s" in visit.form)
    assert (replayed.method, replayed.body) == ("POST", challenged.body)


def test_a_difficulty_past_the_limit_is_refused(web, advent):
    web.route("gated.test/*", Anubis(article(), difficulty=9))
    failure = advent.get_page("https://gated.test/")
    assert failure["code"] == "blocked"
    assert "ADVENT_ANUBIS_MAX_DIFFICULTY" in failure["error"]
    assert len(web.seen) == 1


def test_a_gate_that_never_opens_is_a_wall(web, advent):
    gate = Anubis(article())
    web.route("gated.test/*", lambda visit: (gate.tokens.clear(), gate(visit))[1])
    assert advent.get_page("https://gated.test/")["code"] == "blocked"
    assert gate.passes == 2


@pytest.mark.parametrize(
    ("name", "method", "difficulty"),
    [
        ("sites/walls/anubis-1.24-fast.html", "fast", 2),
        ("sites/walls/anubis-1.24-metarefresh.html", "metarefresh", 1),
        ("engines/startpage/anubis-2026-08.html", "fast", 4),
    ],
)
def test_recorded_challenges_are_read_and_solved(name, method, difficulty):
    challenge = Challenge.of(Response("https://gated.test/", body=capture(name)))
    assert (challenge.method, challenge.difficulty, len(challenge.data)) == (
        method,
        difficulty,
        128,
    )
    nonce = search(challenge.data, difficulty, 1, 2000)
    digest = hashlib.sha256(f"{challenge.data}{nonce}".encode()).hexdigest()
    assert digest.startswith("0" * difficulty)


@pytest.mark.parametrize(("data", "ending"), [("ab7f", "00000102"), ("ab80", "02010000")])
def test_the_last_byte_sets_the_order_of_the_salt(data, ending):
    assert salted(data, 0x102).hex() == data + ending
    assert hashlib.sha256(salted(data, search_salted(data, 9, 1, 50))).digest() < b"\x00\x80"


def test_the_stylesheet_is_fetched_where_it_is_asked_for(web, advent):
    web.route("gated.test/*", gate := Anubis(article(), prefix="/sub"))
    gate.css_load = True
    assert "garden" in advent.get_page("https://gated.test/sub/page")["content"]


@pytest.mark.parametrize("method", ["argon2id", "hashx"])
def test_memory_hard_kinds_are_left_to_the_browser(web, advent, method):
    web.route("gated.test/*", Anubis(article(), method))
    failure = advent.get_page("https://gated.test/")
    assert (failure["code"], len(web.seen)) == ("blocked", 1)
    assert "A browser may get it" in failure["hint"]
