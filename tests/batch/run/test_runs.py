"""Jobs of each kind, from the file to the output."""

import errno
import os
import sqlite3
from datetime import datetime

import pytest

from tests.support import pages
from tests.support.web import Reply

SEARCH = 'name = "s"\nengines = "bing"\n'


def engine(web, results):
    """Bing, answering each query with `results[query]`: rows, or a Reply."""

    def answer(visit):
        found = results[pages.asked(visit)]
        return found if isinstance(found, Reply) else pages.bing(found)

    web.route(pages.BING, answer)


class Site:
    """Pages by path, which answer conditional requests."""

    def __init__(self, web, **texts):
        self.texts, self.answers = texts, []
        web.route("site.example/*", self.answer)

    def answer(self, visit):
        if (text := self.texts.get(visit.path.strip("/") or "home")) is None:
            return Reply("no such page", 404, "text/plain")
        etag = f'"{hash(text)}"'
        status = 304 if visit.headers.get("If-None-Match") == etag else 200
        self.answers.append(status)
        body = pages.article(pages.FILLER * 4, text) if status == 200 else b""
        return Reply(body, status, headers={"ETag": etag})


def test_searches_give_a_row_for_each_result_in_the_lists_order(web, batch):
    slow = Reply(pages.bing(pages.hits(2, "tea")), delay=0.3)
    engine(web, {"tea": slow, "绿茶": pages.hits(3, "绿茶"), "oolong": pages.hits(3, "oolong")})
    (batch.folder / "list.txt").write_text("绿茶\ntea\n", encoding="utf-8")
    [report] = batch.run(
        SEARCH + 'queries = ["tea", {query = "oolong", limit = 1}]\nqueries_file = "list.txt"\n'
        'limit = 2\nconcurrency = 4\noutput = "out/found.csv"'
    )
    assert (report["status"], report["rows"]) == ("completed", 5)
    assert [(row["query"], row["url"][-1]) for row in batch.rows("out/found.csv")] == [
        ("tea", "0"), ("tea", "1"), ("oolong", "0"), ("绿茶", "0"), ("绿茶", "1"),
    ]  # fmt: skip


def test_output_is_replaced_unless_the_job_appends(web, batch):
    engine(web, {"tea": pages.hits(2)})
    job = SEARCH + 'query = "tea"\nlimit = 2\noutput = "a.csv"\n'
    for more, count in (("", 2), ("", 2), ("append = true", 4)):
        batch.run(job + more)
        assert len(batch.rows("a.csv")) == count
    assert batch.files() == ["a.csv", "jobs.toml"]


def test_names_may_be_dated_and_cells_parted_by_semicolons(web, batch):
    engine(web, {"tea": pages.hits(1)})
    job = 'query = "tea"\ndelimiter = ";"\noutput = "{name}-{date}-{time}.csv"'
    [report] = batch.run(SEARCH + job)
    name = batch.files()[1]
    assert report["output"].endswith(name)
    assert datetime.strptime(name + "Z", "s-%Y-%m-%d-%H%M%S.csv%z").year >= 2025
    assert (batch.folder / name).read_text(encoding="utf-8-sig").startswith('"query";"rank"')


def test_only_new_gives_each_result_once_across_runs_and_queries(web, batch):
    results = {"tea": pages.hits(2), "green tea": pages.hits(2, "green tea", first=1)}
    engine(web, results)
    batch.write(SEARCH + 'queries = ["tea", "green tea"]\nonly_new = true\noutput = "n.jsonl"')
    assert [(r["rows"], r["alreadySeen"]) for r in batch.run() + batch.run()] == [(3, 1), (0, 4)]
    results["tea"] = pages.hits(1, first=7)
    assert batch.run()[0]["rows"] == 1
    assert [row["url"][-1] for row in batch.rows("n.jsonl")] == list("0127")


def test_a_named_only_new_is_shared_with_the_web_tool(web, batch):
    engine(web, {"tea": pages.hits(2)})
    batch.run(SEARCH + 'query = "tea"\nonly_new = "mine"\noutput = "n.md"')
    assert batch.product.web("tea", engines="bing", onlyNew="mine")["alreadySeen"] == 2


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_full_disk_marks_nothing_and_keeps_the_earlier_output(web, batch, monkeypatch, step):
    results = {"tea": pages.hits(1)}
    engine(web, results)
    batch.run(SEARCH + 'query = "tea"\nonly_new = true\noutput = "n.csv"')
    before, results["tea"] = (batch.folder / "n.csv").read_bytes(), pages.hits(3)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(os, step, full)
        [report] = batch.run()
    assert report["status"] == "failed" and "No space left" in report["error"]
    assert (batch.folder / "n.csv").read_bytes() == before
    assert batch.files() == ["jobs.toml", "n.csv"]
    assert batch.run()[0]["rows"] == 2


def test_nothing_is_appended_to_a_table_that_was_saved_differently(web, batch):
    engine(web, {"绿茶": pages.hits(1, "绿茶")})
    batch.run(SEARCH + 'query = "绿茶"\nappend = true\noutput = "n.csv"')
    path = batch.folder / "n.csv"
    path.write_bytes(path.read_bytes().replace(b'"', b"").rstrip())
    assert batch.run()[0]["status"] == "completed" and len(batch.rows("n.csv")) == 2
    path.write_bytes(saved := path.read_text(encoding="utf-8-sig").encode("gbk"))
    assert "another encoding" in batch.run()[0]["error"]
    assert path.read_bytes() == saved


def test_a_failed_item_is_a_row_and_a_failed_job_spares_the_rest(web, batch):
    Site(web, a="Alpha.")
    urls = 'urls = ["site.example/gone", "site.example/a"]\n'
    (batch.folder / "dead.md").write_text("earlier", encoding="utf-8")
    dead, strict, some = batch.run(
        'name = "dead"\nurl = "site.example/gone"\noutput = "dead.md"',
        f'name = "strict"\n{urls}strict = true\noutput = "strict.md"',
        f'name = "some"\n{urls}output = "some.jsonl"',
    )
    assert (dead["status"], dead["code"], strict["status"]) == ("failed", "not_found", "failed")
    assert (batch.folder / "dead.md").read_text(encoding="utf-8") == "earlier"
    assert batch.files() == ["dead.md", "jobs.toml", "some.jsonl"]
    assert (some["status"], some["totalFailures"]) == ("partial", 1)
    gone, read = batch.rows("some.jsonl")
    assert gone["code"] == "not_found" and read["content"].endswith("Alpha.")


def test_only_changed_pages_are_reported_and_the_rest_cost_a_304(web, batch):
    site = Site(web, a="Alpha.", b="Beta.")
    urls = 'urls = ["site.example/a", "site.example/b", "site.example/gone"]\n'
    batch.run(f'name = "p"\n{urls}only_new = true\nappend = false\noutput = "p.csv"')
    assert [row["change"] for row in batch.rows("p.csv")] == ["new", "new"]
    site.texts["b"], site.answers = "Gamma.", []
    [report] = batch.run()
    assert (sorted(site.answers), report["alreadySeen"]) == ([200, 304], 1)
    [row] = batch.rows("p.csv")
    assert (row["change"], row["content"][-6:]) == ("changed", "Gamma.")
    batch.run()
    assert batch.rows("p.csv") == []


def test_new_markup_around_the_same_text_is_no_change(web, batch):
    def dated(day):
        body = pages.article() + f"<script>var day = {day}</script>"
        return Reply(body, headers={"Last-Modified": f"0{day} Jan 2026 00:00:00 GMT"})

    web.route("site.example/a", pages.in_turn(dated(1), dated(2)))
    batch.write('name = "p"\nurl = "site.example/a"\nonly_new = true\noutput = "p.md"')
    assert [batch.run()[0]["rows"] for _ in range(3)] == [1, 0, 0]
    asked = [visit.headers.get("If-Modified-Since", "")[:2] for visit in web.seen]
    assert asked == ["", "01", "02"]


def test_a_redirect_to_an_older_page_is_a_change(web, batch):
    def page(visit):
        if visit.headers.get("If-Modified-Since"):
            return Reply(status=304)
        body = pages.article(pages.FILLER * 4 + visit.path)
        return Reply(body, headers={"Last-Modified": "01 Jan 2026 00:00:00 GMT"})

    web.route("site.example/v*", page)
    web.route("site.example/latest", pages.in_turn(Reply.redirect("/v2"), Reply.redirect("/v1")))
    batch.write('name = "p"\nurl = "site.example/latest"\nonly_new = true\noutput = "p.md"')
    assert [batch.run()[0]["rows"] for _ in range(3)] == [1, 1, 0]


def test_state_of_another_version_reports_the_page_again(web, batch, tmp_path):
    Site(web, a="Alpha.")
    batch.run('name = "p"\nurl = "site.example/a"\nonly_new = true\noutput = "p.md"')
    with sqlite3.connect(tmp_path / "home" / "seen.db") as db:
        db.execute("""UPDATE seen SET state = replace(state, '"v":2', '"v":9')""")
    db.close()
    assert batch.run()[0]["rows"] == 1


def test_a_list_longer_than_one_deadline_of_pacing_is_read_whole(web, batch, start):
    batch.product = start(PER_SITE_RATE_LIMIT_SECONDS="0.05", FETCH_TIMEOUT="30")
    web.route(
        "site.example/*", lambda visit: Reply(f"Page {visit.path}", content_type="text/plain")
    )
    batch.product.get_page("site.example/warm")
    urls = [f"https://site.example/{n}" for n in range(50)]
    [report] = batch.run(f'name = "p"\nurls = {urls}\ntimeout = 2\noutput = "p.jsonl"')
    assert report["status"] == "completed"
    assert [row["url"] for row in batch.rows("p.jsonl")] == urls


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_not(web, batch):
    limited = Reply("slow down", 429, "text/plain", {"Retry-After": "3600"})
    web.route("site.example/a", limited)
    web.route(
        pages.BING,
        pages.in_turn(Reply("", 429, headers={"Retry-After": "1"}), pages.bing(pages.hits(1))),
    )
    long, short = batch.run(
        'name = "p"\nurl = "site.example/a"\noutput = "p.md"',
        SEARCH + 'query = "tea"\nlimit = 1\noutput = "s.md"',
    )
    assert (long["code"], short["status"], short["rows"]) == ("rate_limited", "completed", 1)


def test_no_password_reaches_the_output_or_the_stored_state(web, batch, tmp_path):
    Site(web, a="Alpha.")
    urls = [f"https://me:hunter2hunter2@site.example/{name}" for name in ("a", "gone")]
    reports = batch.run(
        f'name = "p"\nurls = {urls}\noutput = "p.jsonl"',
        f'name = "n"\nurls = {urls}\nonly_new = true\noutput = "n.jsonl"',
    )
    assert [report["rows"] for report in reports] == [2, 1]
    written = [*batch.folder.glob("*.jsonl"), *tmp_path.glob("home/seen.db*")]
    assert b"hunter2" not in b"".join(map(type(tmp_path).read_bytes, written))
    assert "hunter2" not in str(reports)


CRAWL = 'name = "c"\ncrawl = "https://site.example/"\noutput = "c.jsonl"\n'
LINKS = '<p>See <a href="/a">the first</a>, <a href="/b">the second</a> and <a href="/x">x</a>.</p>'


def test_a_crawl_reports_what_changed_behind_a_page_that_did_not(web, batch):
    site = Site(web, home=LINKS, a="Alpha.", b="Beta.")
    [report] = batch.run(CRAWL + 'only_new = true\noutput_dir = "tree"')
    assert (report["status"], report["rows"], report["totalFailures"]) == ("partial", 3, 1)
    site.texts["b"], site.answers = "Gamma.", []
    [report] = batch.run()
    assert (report["rows"], report["alreadySeen"], sorted(site.answers)) == (1, 2, [200, 304, 304])
    *first, last = batch.rows("c.jsonl")
    assert {row["change"] for row in first} == {"new"} and last["change"] == "changed"
    assert "Gamma." in (batch.folder / "tree" / last["file"]).read_text(encoding="utf-8")


def test_a_map_reports_new_addresses(web, batch):
    site = Site(web, home=LINKS, a="Alpha.", b="Beta.", x="Chi.", y="Psi.")
    assert batch.run(CRAWL + "map_only = true\nonly_new = true")[0]["rows"] == 4
    site.texts["home"] = LINKS.replace("/x", "/y")
    assert batch.run()[0]["rows"] == 1
    assert batch.rows("c.jsonl")[-1]["url"] == "https://site.example/y"


@pytest.mark.parametrize(("more", "sent"), [("", {}), ("logins = true", {"sid": "abcdefgh"})])
def test_a_crawl_sends_logins_only_if_the_job_asks(web, batch, more, sent):
    Site(web, home="Home.")
    batch.product.call("set_cookies", domain="site.example", cookies="sid=abcdefgh")
    batch.run(CRAWL + more)
    assert web.visits("site.example/")[0].cookies == sent
