"""`changes`, `ignore`, and the marks that they keep."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from advent_spiders.errors import AdventError
from advent_spiders.stores import seen
from tests.support import pages
from tests.support.processes import advent_command
from tests.support.web import Reply

PAGE = 'name = "p"\nurl = "site.example/a"\nchanges = true\noutput = "p.jsonl"\n'
CRAWL = 'name = "c"\ncrawl = "https://site.example/"\nchanges = true\noutput = "p.jsonl"\n'
BLANK = Reply(" ", content_type="text/plain")


def page(*paragraphs):
    return pages.article(pages.FILLER * 4, *paragraphs, title="Plans")


@pytest.fixture
def news(batch):
    """Runs a job, and gives the rows that it added; its report is in `news.report`."""

    def news(job):
        path = batch.folder / "p.jsonl"
        before = len(batch.rows("p.jsonl")) if path.exists() else 0
        [news.report] = batch.run(job)
        return batch.rows("p.jsonl")[before:] if path.exists() else []

    return news


def test_a_pages_life(web, batch, news):
    def visit(reply):
        web.route("site.example/a", reply)
        return news(PAGE + r"ignore = 'build \w+'")

    assert not visit(Reply("", 404)) and news.report["status"] == "failed"
    assert [row["change"] for row in visit(page("Pro is $49.", "5 views, build a"))] == ["new"]
    assert not visit(page("Pro is $49.", "6 views, build b"))
    for bad in (Reply("", 500), BLANK):
        assert not visit(bad) and news.report["status"] == "failed"
    batch.product.api.do(lambda host: host.process.library.clear())
    [row] = visit(page("Pro is $59.", "7 views, build c"))
    assert (row["change"], row["url"]) == ("changed", "https://site.example/a")
    assert row["diff"].endswith("- Pro is $49.\n+ Pro is $59.") and len(json.dumps(row)) < 500
    assert [row["change"] for row in visit(Reply("", 410))] == ["removed"]
    assert not visit(Reply("", 404)) and news.report["status"] == "completed"
    assert [row["change"] for row in visit(page("Pro is $59."))] == ["new"]


@pytest.mark.parametrize("subject", ['url = "site.example/"', 'crawl = "https://site.example/"'])
def test_only_new_keeps_its_copy_through_an_empty_visit(web, news, subject):
    job = f'name = "p"\n{subject}\nonly_new = true\noutput = "p.jsonl"'
    for reply, count in ((page("One."), 1), (BLANK, 0), (page("One."), 0), (page("Two."), 1)):
        web.route("site.example/", reply)
        assert len(news(job)) == count


PAID = '<script type="application/ld+json">{"isAccessibleForFree": false}</script><p>The start.</p>'


@pytest.mark.parametrize(
    "job", [PAGE, PAGE + 'format = "full"', CRAWL], ids=["page", "full", "crawl"]
)
@pytest.mark.parametrize(
    "stand_in", [PAID, pages.article("Sorry.", title="Error 404")], ids=["teaser", "404"]
)
def test_a_stand_in_is_no_change(web, news, job, stand_in):
    web.route("site.example/", pages.article("Welcome. " * 20, "<a href=/a>Plans</a>"))
    web.route("site.example/a", page("Pro is $49."))
    assert news(job)
    for reply in (stand_in, page("Pro is $49.")):
        web.route("site.example/a", reply)
        assert not news(job)


def test_a_304_counts_only_from_the_address_that_was_asked(web, news):
    def dated(text):
        return lambda visit: (
            Reply(status=304)
            if "If-None-Match" in visit.headers
            else Reply(page(text), headers={"ETag": '"1"'})
        )

    web.route("site.example/a", dated("Pro is $49."))
    assert news(PAGE) and not news(PAGE) and len(web.visits("site.example/a")) == 2
    web.route("site.example/a", Reply.redirect("/b"))
    web.route("site.example/b", dated("Pro is $59."))
    assert "+ Pro is $59." in news(PAGE)[0]["diff"]


def test_records_in_each_format(web, batch):
    part = (
        'url = "site.example/a"\nchanges = true\nselect = "li"\nfields = {plan = "b", cost = "i"}'
    )
    jobs = [f'name = "{kind}"\noutput = "p.{kind}"\n{part}' for kind in ("jsonl", "csv", "md")]
    for cost in ("49元", "=59元 ``` &lt;img src=x&gt;"):
        web.route("site.example/a", page(f"<ul><li><b>专业版</b><i>{cost}</i></ul>", cost))
        batch.run(*jobs)
    diff = "§ 专业版\n- cost: 49元\n+ cost: =59元 ``` <img src=x>"
    assert batch.rows("p.jsonl")[1]["diff"] == batch.rows("p.csv")[1]["diff"] == diff
    blocks = MarkdownIt().parse((batch.folder / "p.md").read_text("utf-8"))
    assert [block.content for block in blocks if block.type == "fence"][1] == f"{diff}\n"


def test_a_crawl_reports_pages_that_come_change_and_go(web, news):
    def site(links, **texts):
        items = "".join(f'<a href="/{name}">{name}</a>' for name in links)
        web.route("site.example/", f"<nav>{items}</nav>{page('Home.')}")
        for name, text in texts.items():
            web.route(f"site.example/{name}", page(text) if isinstance(text, str) else text)

    def changes(more=""):
        return sorted((row["url"][-1], row["change"]) for row in news(CRAWL + more))

    site("abc", a="A is 1.", b="B.", c="C.")
    assert len(changes()) == 4 and not changes()
    assert not changes("max_pages = 2")
    for bad in (Reply("", 403), BLANK):
        site("ab", b=bad)
        assert not changes()
    site("abd", a="A is 2.", b=Reply("", 404), d="D.")
    assert changes() == [("a", "changed"), ("b", "removed"), ("c", "removed"), ("d", "new")]
    assert not changes() and news.report["status"] == "completed"


def test_a_search_gives_what_entered_the_top(web, news):
    job = (
        'name = "s"\nquery = "tea"\nengines = "bing"\nlimit = 2\nchanges = true\noutput = "p.jsonl"'
    )
    for first, entered in ((0, "01"), (0, ""), (1, "2"), (0, "0")):
        web.route(pages.BING, pages.bing(pages.hits(5, first=first)))
        assert "".join(row["url"][-1] for row in news(job)) == entered


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("only_new = true", "Keep one"),
        ("ignore = ['(']", "not a regular expression"),
        ("ignore = [1]", "texts in quotes"),
        ('highlights = "price"', "highlights does not go with changes"),
    ],
)
def test_what_cannot_be_compared_is_refused(batch, more, said):
    with pytest.raises(AdventError, match=said):
        batch.run(PAGE + more)


def test_a_name_can_be_listed_and_forgotten(web, batch, news):
    web.route("site.example/a", page("One."))
    assert news(PAGE)
    [name] = json.loads(advent_command(batch.product.env, "seen", "--json").stdout)["names"]
    assert (name["job"], name["marks"], name["copies"]) == (f"p in {batch.path.resolve()}", 1, 1)
    assert advent_command(batch.product.env, "seen", "forget", "p").returncode == 0
    with closing(sqlite3.connect(Path(batch.product.env["ADVENT_HOME"], "seen.db"))) as db:
        assert not db.execute("SELECT * FROM copies").fetchall()
    assert [row["change"] for row in news(PAGE)] == ["new"]


def test_marks_are_bounded_by_age_and_by_number(advent, monkeypatch):
    today = seen._today()

    def on(day, marked="", met=""):
        async def work(host):
            await host.process.seen.lookup("n", met)
            await host.process.seen.mark("n", dict.fromkeys(marked, ""), "2999")
            return "".join(await host.process.seen.keys("n", ""))

        monkeypatch.setattr(seen, "_today", lambda: today + day)
        return "".join(sorted(advent.api.do(work)))

    assert on(0, "ab") == on(300, met="a") == "ab"
    assert on(seen.KEEP_DAYS + 1, "c") == "ac"
    monkeypatch.setattr(seen, "MAX_MARKS", 1)
    assert on(seen.KEEP_DAYS + 2, "de") == "cde"


def test_a_search_a_map_and_a_file_in_csv(web, batch):
    web.route(pages.BING, pages.bing(pages.hits(2)))
    web.route("site.example/", page('<p><a href="/a">A</a></p>'))
    web.route("site.example/a", page("A."))
    subjects = {
        "s": 'query = "tea"\nengines = "bing"\nlimit = 2',
        "m": 'crawl = "https://site.example/"\nmap_only = true',
        "f": 'url = "site.example/f.bin"',
    }
    jobs = [f'name = "{n}"\n{s}\nchanges = true\noutput = "{n}.csv"' for n, s in subjects.items()]
    for last, rows in ((b"1", [2, 2, 1]), (b"1", [0, 0, 0]), (b"2", [0, 0, 1])):
        web.route("site.example/f.bin", Reply(bytes(99) + last, 200, "application/octet-stream"))
        assert [report["rows"] for report in batch.run(*jobs)] == rows
    assert [batch.rows(f"{name}.csv")[-1]["change"] for name in subjects] == [
        "new",
        "new",
        "changed",
    ]
