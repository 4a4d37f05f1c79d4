"""A file's path as `url`."""

import os

import pytest

from advent_spiders.errors import AdventError
from tests.support.pages import FILLER, article
from tests.support.pdfs import draw, pdf
from tests.support.web import Reply


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "docs").mkdir()
    (root / "潮 #1.md").write_bytes("\ufeff# 潮汐\r\n\r\nHigh water\r\n".encode())
    (root / "a.html").write_text(article())
    (root / "a.pdf").write_bytes(pdf(draw("One"), draw("Two")))
    (tmp_path / "secret.txt").write_text("the secret")
    return root


@pytest.fixture
def agent(start, root):
    return start(ADVENT_LOCAL_ROOTS=str(root))


def test_a_file_reads_like_any_other(agent, root, web):
    for spelling in (str(root / "潮 #1.md"), (root / "潮 #1.md").as_uri(), "潮 #1.md"):
        assert agent.get_page(spelling)["content"] == "# 潮汐\n\nHigh water"
    assert agent.get_page(f"{root}/a.pdf#page=2")["content"] == "[Page 2]\n\nTwo"
    reply = agent.get_page("./a.html", find="garden")
    assert (reply["via"], reply["totalMatches"]) == ("file", 4)
    assert agent.get_page(reply["refid"], select="h1")["content"] == "# A page"
    assert web.visits("*") == []


def test_a_file_is_read_afresh_and_stays_out_of_the_library(agent, root):
    assert FILLER in agent.get_page("a.html")["content"]
    assert not agent.web("committee garden", engines=["library"]).get("results")
    (root / "a.html").write_text(article("Changed."))
    assert "Changed." in agent.get_page("a.html")["content"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_nothing_leads_an_agent_outside_the_roots(agent, root):
    (root / "link.txt").symlink_to(secret := root.parent / "secret.txt")
    (root / "up").symlink_to(root.parent)
    ways = (secret, secret.as_uri(), "../secret.txt", root / "link.txt", root / "up/secret.txt")
    for way in (*ways, f"{root.as_uri()}/%2e%2e/secret.txt", root.parent / "missing.txt"):
        assert agent.get_page(str(way))["code"] == "refused", way


def test_without_roots_only_the_user_reads_files(advent, root):
    refusal = advent.get_page(str(root / "a.html"))
    assert refusal["code"] == "refused" and "ADVENT_LOCAL_ROOTS" in refusal["hint"]
    assert advent.api.get_page(str(root.parent / "secret.txt")).content == "the secret"


def test_missing_roots_stop_only_files(web, start, root):
    web.route("example.org/", article())
    agent = start(ADVENT_LOCAL_ROOTS=str(root / "unplugged"))
    assert FILLER in agent.get_page("example.org")["content"]
    assert "ADVENT_LOCAL_ROOTS" in agent.get_page("./a.html")["error"]


def test_no_page_leads_to_a_file(web, advent, root):
    secret = (root.parent / "secret.txt").as_uri()
    web.route("example.org/a", Reply.redirect(secret))
    web.route("example.org/b", f"<meta http-equiv=refresh content='0;url={secret}'><p>Stub</p>")
    with pytest.raises(AdventError, match="http"):
        advent.api.get_page("example.org/a")
    assert advent.api.get_page("example.org/b").content == "Stub"


def test_what_is_no_file_is_named(start, root):
    agent = start(ADVENT_LOCAL_ROOTS=str(root), ADVENT_MAX_PAGE_MB="0.001")
    (root / "big.txt").write_text("x" * 2_000)
    if hasattr(os, "mkfifo"):
        os.mkfifo(root / "pipe")
        assert agent.get_page("./pipe")["code"] == "invalid_argument"
    codes = [agent.get_page(name)["code"] for name in (str(root), "./none.txt", "./big.txt")]
    assert codes == ["invalid_argument", "not_found", "too_large"]
