"""Clearing a login deletes what was read with it from every store."""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from tests.crawling.sites import page
from tests.support.web import Reply

SECRET = "Quokkaledger"
NOTIFY = 'notify = ["https://hook.test/in"]'
JOBS = [
    f'name = "{name}"\noutput = "{name}.jsonl"\n{NOTIFY}\n{job}'
    for name, job in {
        "list": 'urls = ["https://club.test/a", "https://open.test/"]\nchanges = true',
        "crawl": 'crawl = "https://club.test/"\nlogins = true\nchanges = true',
        "new": 'crawl = "https://club.test/"\nlogins = true\nonly_new = true',
    }.items()
]


def holders(advent):
    """The files that hold the secret, in the clear or packed."""
    home = Path(advent.env["ADVENT_HOME"])
    files = (path for path in home.rglob("*") if path.is_file() and "-shm" not in path.name)
    found = {path.name for path in files if SECRET.encode() in path.read_bytes()}
    with closing(sqlite3.connect(home / "seen.db")) as db:
        if any(
            SECRET.encode() in zlib.decompress(t) for (t,) in db.execute("SELECT text FROM copies")
        ):
            found.add("copies")
    return found


@pytest.mark.parametrize(("domain", "recorded"), [("club.test", True), ("*", True), ("*", False)])
def test_every_store_forgets(web, advent, batch, domain, recorded):
    web.route("club.test/*", lambda visit: page(f"{SECRET} {visit.path}", ("/a", SECRET)))
    web.route("open.test/", page("Open to all"))
    web.route("hook.test/in", Reply("", 500))
    advent.call("set_cookies", domain="club.test", cookies="sid=0123456789")
    assert [report["undelivered"] for report in batch.run(*JOBS)] == [1, 1, 1]
    web.route("club.test/a", Reply("", 429, headers={"Retry-After": "999"}))
    assert advent.api.crawl("https://club.test/", logins=True, resume=True).failed
    home = Path(advent.env["ADVENT_HOME"])
    assert "copies" in holders(advent) and len(list(home.glob("crawls/*.db"))) == 1
    if not recorded:  # 1.1 did not note a page's logins
        with closing(sqlite3.connect(home / "seen.db")) as db, db:
            db.execute("UPDATE seen SET state = replace(state, 'logins', 'other')")
        with closing(sqlite3.connect(next(home.glob("crawls/*.db")))) as db, db:
            db.execute("DELETE FROM facts WHERE name = 'logins'")

    assert advent.call("set_cookies", action="clear", domain=domain)["removed"] == ["club.test"]
    assert not holders(advent)
    web.route("hook.test/in", Reply("ok"))
    web.route("club.test/a", Reply("", 401))
    web.seen.clear()
    [report] = batch.run(JOBS[0])
    assert (report["rows"], report["alreadySeen"]) == (0, 1)
    [notice] = [visit.json for visit in web.visits("hook.test/in")]
    assert [row["title"] for row in notice["rows"]] == ["Open to all"] and notice["totalRows"] == 2
    assert SECRET not in json.dumps(notice) and "1 more" in notice["text"]


def test_a_sign_in_links_session_ends_too(web, advent, batch):
    web.route("club.test/in", Reply.redirect("/a", cookie="sid=0123456789"))
    web.route("club.test/a", lambda visit: page(SECRET) if visit.cookies else Reply("", 401))
    refid = advent.get_page("https://club.test/in?token=a1b2c3d4e5f6g7h8")["refid"]
    batch.run('name = "p"\nurl = "club.test/a"\nchanges = true\noutput = "p.jsonl"')
    assert "copies" in holders(advent)
    advent.call("set_cookies", action="clear", domain="club.test")
    assert not holders(advent) and advent.get_page(refid)["code"] == "not_found"
    assert advent.get_page("https://club.test/a")["code"] == "login_required"


def test_a_subdomains_own_login_is_named(advent):
    for domain in ("club.test", "shop.club.test"):
        advent.call("set_cookies", domain=domain, cookies="sid=0123456789")
    reply = advent.call("set_cookies", action="clear", domain="club.test")
    assert reply["removed"] == ["club.test"] and "shop.club.test still has" in reply["warnings"][0]


def test_a_report_masks_an_addresss_token(web, batch):
    job = (
        'name = "p"\nurl = "https://club.test/a?access_token=a1b2c3d4e5f6g7h8"\noutput = "p.jsonl"'
    )
    [report] = batch.run(job)
    assert report["failures"][0]["url"].endswith("access_token=***") and "a1b2" not in str(report)
