"""A watch sees what a visitor sees, each page in its own way, and tells of pages that fail."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from advent_spiders.errors import AdventError
from advent_spiders.reading.document import Document
from advent_spiders.stores import seen
from advent_spiders.stores.snapshot import Snapshot
from mcp_front.batch.run.changes import hashed
from tests.support import pages
from tests.support.shared import ROOT
from tests.support.web import Reply

WATCH = 'name = "w"\nchanges = true\noutput = "w.jsonl"\nnotify = "https://hooks.example/h"\n'
SUBJECTS = {"page": 'url = "https://site.example/"', "crawl": 'crawl = "https://site.example/"'}
either = pytest.mark.parametrize("subject", SUBJECTS.values(), ids=SUBJECTS)


def page(*paragraphs, beside=""):
    return pages.article(pages.FILLER * 4, *paragraphs, title="Kettle") + beside


@pytest.fixture
def told(web, batch):
    """Runs the job, and gives the notices that it sent; its report is in `told.report`."""
    web.route("hooks.example/h", "ok")

    def told(job):
        before = len(web.visits("hooks.example/h"))
        [told.report] = batch.run(WATCH + job)
        return [visit.json for visit in web.visits("hooks.example/h")[before:]]

    return told


def diffs(notices):
    return [row["diff"] for notice in notices for row in notice["rows"]]


@either
def test_what_stands_beside_the_main_content_is_a_change(web, told, subject):
    beside = "<aside>£49.00</aside><button>Sold out</button><a href=/2026.pdf>Terms</a>"
    web.route("site.example/", page(beside=beside))
    told(subject)
    for old, new in (
        ("£49.00", "£39.00"),
        ("Sold out", "Add to cart"),
        ("2026.pdf", "2027.pdf"),
        ("<aside>", "<p role=alert>Closed until May</p><aside>"),
    ):
        web.route("site.example/", page(beside=(beside := beside.replace(old, new))))
        [diff] = diffs(told(subject))
        assert new.removeprefix("<p role=alert>").partition("<")[0] in diff.rpartition("+ ")[2]
    assert not told(subject)


@either
def test_a_counter_in_unknown_words_is_no_change_and_hides_none(web, told, subject):
    visits = count(1000)
    for price, rows in ((49, 1), (49, 0), (49, 0), (39, 1), (39, 0)):
        web.route("site.example/", lambda _, p=price: page(f"{p} €", f"Zugriffe: {next(visits)}"))
        assert len(found := diffs(told(subject))) == rows
        assert price == 49 or all(each.endswith("- 49 €\n+ 39 €") for each in found)


def test_only_a_page_that_differs_is_asked_twice_and_a_failure_then_hides_nothing(web, told):
    replies = iter([page("49 €"), page("49 €"), page("39 €"), Reply("", 500)])
    web.route("site.example/", lambda _: next(replies))
    assert [len(told(SUBJECTS["page"])) for _ in range(3)] == [1, 0, 1]
    assert next(replies, None) is None


@either
def test_a_change_that_a_stale_cache_denied_is_told_by_the_next_run(web, told, subject):
    prices = iter([49, 39, 49])

    def reply(visit):
        tag = f'"{(price := next(prices, 39))}"'
        is_same = visit.headers.get("If-None-Match") == tag
        return Reply(status=304) if is_same else Reply(page(f"{price} €"), headers={"ETag": tag})

    web.route("site.example/", reply)
    assert [len(told(subject)) for _ in range(4)] == [1, 0, 1, 0]


def test_json_in_another_order_is_no_change(web, told):
    for data, diff in (
        ({"open": True, "berths": {"free": 12, "total": 42}}, "+ open: true"),
        ({"berths": {"total": 42, "free": 12}, "open": True}, ""),
        (
            {"berths": {"total": 42, "free": 11}, "open": True},
            "- berths.free: 12\n+ berths.free: 11",
        ),
    ):
        web.route("site.example/", Reply(data))
        found = "".join(diffs(told(SUBJECTS["page"])))
        assert found.endswith(diff) and bool(found) == bool(diff)


def test_each_page_has_its_own_selector_and_when(web, told):
    job = """select = "b"
        urls = ["site.example/a", {url = "site.example/b", select = "", find = "Ferry"},
        {url = "site.example/c", select = "li", fields = ["tea=b", "price=i"], when = "price < 40"}
        ]"""

    def visit(bold, ferry, green, black):
        web.route("site.example/a", page(f"<b>{bold}</b>", f"Ferry at {ferry}."))
        web.route("site.example/b", page(f"<p>{bold}</p>", f"Ferry at {ferry}."))
        rows = f"<li><b>Green</b> <i>£{green}.00</i><li><b>Black</b> <i>£{black}.00</i>"
        web.route("site.example/c", page(f"<ul>{rows}</ul>"))
        return {row["url"][-1]: row["diff"] for notice in told(job) for row in notice["rows"]}

    assert list(visit("Open", 9, 49, 50)) == ["a", "b"]
    assert list(visit("Shut", 9, 45, 50)) == ["a"]
    found = visit("Shut", 10, 39, 55)
    assert list(found) == ["b", "c"] and found["c"] == "§ Green\n- price: £45.00\n+ price: £39.00"
    assert not visit("Shut", 10, 39, 60)


def product(name, price, stock="InStock"):
    offer = {"price": price, "priceCurrency": "GBP", "availability": f"https://schema.org/{stock}"}
    stated = json.dumps({"@type": "Product", "name": name, "offers": offer})
    shown = pages.article(f"£{price}.00", pages.FILLER * 4, title=name)
    return f'{shown}<script type="application/ld+json">{stated}</script>'


def test_a_products_notice_gives_its_name_both_prices_and_its_stock(web, told):
    for price, stock, said in (
        (49, "OutOfStock", "Kettle: 49.00 GBP, out of stock"),
        (49, "InStock", "Kettle: 49.00 GBP, out of stock → in stock"),
        (39, "InStock", "Kettle: 49.00 → 39.00 GBP, in stock"),
    ):
        web.route("site.example/", product("Kettle", price, stock))
        [notice] = told(f'{SUBJECTS["page"]}\nformat = "product"')
        assert notice["text"].split("\n")[2] == said
    [row] = notice["rows"]
    assert (row["before"]["price"], row["product"]["price"]) == (49, 39)
    assert row["diff"] == "§ Kettle\n- price: 49.00\n+ price: 39.00\n  availability: InStock"


def test_the_worked_example_of_twenty_prices(web, batch, start):
    shutil.copy(ROOT / "docs/examples/prices.toml", batch.path)
    listed = Path(shutil.copy(ROOT / "docs/examples/prices.txt", batch.folder))
    urls = [line for line in listed.read_text("utf-8").splitlines() if line.startswith("http")]
    batch.product = start(WATCH_HOOK="https://hooks.example/h")
    web.route("hooks.example/h", "ok")

    def run_with(prices):
        for number, url in enumerate(urls):
            name = url.rpartition("/")[2].replace("-", " ").capitalize()
            web.route(url.removeprefix("https://"), product(name, prices.get(number, 49)))
        [report] = batch.run()
        assert report["rows"] + report["alreadySeen"] == len(urls) == 20
        return report["rows"]

    assert [run_with(prices) for prices in ({}, {3: 45}, {0: 39, 3: 41}, {0: 39})] == [0, 0, 1, 0]
    [notice] = (visit.json for visit in web.visits("hooks.example/h"))
    assert f"```text\n{notice['text']}\n```" in (ROOT / "docs/watching.md").read_text("utf-8")
    assert "+ price: 39.00" in batch.rows("out/bargains.csv")[0]["diff"]


def test_a_when_that_finds_no_figure_says_so(web, told):
    web.route("site.example/", page("<b>Ask us</b>"))
    assert not told(
        f'{SUBJECTS["page"]}\nselect = "b"\nfields = ["price=::text"]\nwhen = "price < 4"'
    )
    assert "no figure as price" in told.report["warnings"][0]


@pytest.mark.parametrize("output", ["r.csv", "r.jsonl"])
def test_a_crawls_count_of_rows_is_that_of_its_file(web, batch, output):
    web.route("site.example/", page("<a href=/a>A</a> <a href=/b>B</a> <a href=/c>C</a>"))
    for name, teas in (("a", 4), ("b", 1), ("c", 0)):
        web.route(
            f"site.example/{name}", page(name, *[f"<p class=t>{name}{n}" for n in range(teas)])
        )
    job = f'name = "r"\noutput = "{output}"\nselect = ".t"\nfields = ["tea=::text"]\n'
    assert batch.run(job + SUBJECTS["crawl"])[0]["rows"] == len(batch.rows(output)) == 5


def test_a_crawl_of_products_tells_those_that_meet_when(web, told):
    job = f'{SUBJECTS["crawl"]}\nformat = "product"\nwhen = "price < 40"'
    web.route("site.example/", page("<a href=/a>A</a> <a href=/b>B</a>"))
    for price, said in ((49, []), (39, ["Kettle: 49.00 → 39.00 GBP, in stock"])):
        web.route("site.example/a", product("Kettle", price))
        web.route("site.example/b", product("Teapot", price + 10))
        assert [notice["text"].split("\n")[2] for notice in told(job)] == said
        assert told.report["status"] == "completed"


def test_records_and_text_do_not_share_a_file(batch):
    urls = 'urls = ["a.example", {url = "b.example", format = "product"}]'
    with pytest.raises(AdventError, match="Use two jobs"):
        batch.run(f'name = "r"\noutput = "r.jsonl"\n{urls}')


def test_tables_with_fields_share_one_files_columns(web, batch):
    web.route("site.example/*", page("<p class=t><b>Green</b> <i>4</i></p>"))
    batch.run("""name = "r"\noutput = "r.csv"\nselect = ".t"\nurls = [
        {url = "site.example/a", fields = {tea = "b"}},
        {url = "site.example/b", fields = {price = "i"}}]""")
    assert [(row["tea"], row["price"]) for row in batch.rows("r.csv")] == [("Green", ""), ("", "4")]


@pytest.mark.parametrize(
    ("job", "said"),
    [
        ('urls = [{select = "p"}]', "Item 1: Each of urls must be an address"),
        ('urls = [{url = "a.example", selct = "p"}]', "Item 1: .*did you mean select"),
        ('urls = [{url = "a.example", select = "p["}]', "Item 1: select is"),
        ('urls = [{url = "a.example", highlights = "p"}]', "Item 1: highlights does not go"),
        ('urls = [{url = "a.example", when = "price < 4"}]', "Item 1: when needs"),
        ('url = "a.example"\nwhen = "price < 4"', "when needs"),
        ('crawl = "a.example"\nselect = "p"\nfields = ["a=b"]\nwhen = "c < 4"', "the fields are a"),
    ],
)
def test_a_wrong_table_or_when_is_refused(batch, job, said):
    with pytest.raises(AdventError, match=said):
        batch.run(WATCH + job)


@pytest.mark.parametrize(
    "subject", ['urls = ["site.example/", "site.example/a"]', SUBJECTS["crawl"]], ids=SUBJECTS
)
def test_a_page_that_keeps_failing_is_told_once_and_once_when_it_recovers(web, told, subject):
    web.route("site.example/", page("<a href=/a>More</a> <a href=/dead>Dead</a>"))
    web.route("site.example/dead", Reply("", 404))
    sent = []
    for works in (1, 0, 1, 0, 0, 0, 0, 1, 1):
        web.route("site.example/a", page("Well.") if works else Reply("", 403))
        sent.append(told(subject))
    events = [[notice["event"] for notice in run] for run in sent]
    assert events == [["rows"], [], [], [], [], ["failed"], [], ["recovered"], []]
    assert [each["url"][-2:] for each in sent[5][0]["failures"]] == ["/a"]
    assert all("site.example/a" in sent[run][0]["text"] for run in (5, 7))


# The page, and the copy of it that release 1.1.0 made.
OLD_PAGE = (
    pages.article(
        pages.FILLER * 4,
        "<p>Pro is ${}. <span class=x>Hidden words.</span></p><style>.x {{display: none}}</style>",
        "1. *Not* a list",
        title="Kettle",
    )
    + "<aside>{}</aside>"
)
OLD_COPY = (
    f"# Kettle\n\n{(pages.FILLER * 4).strip()}\n\nPro is $49. Hidden words.\n\n1. *Not* a list"
)


@pytest.mark.parametrize("price", [49, 39])
@pytest.mark.parametrize("way", ["page", "page in the library", "crawl"])
def test_a_copy_of_the_last_release_gives_no_false_change_and_loses_no_edit(
    web, batch, told, way, price
):
    def serve(price, beside):
        fresh = Reply(OLD_PAGE.format(price, beside), headers={"ETag": f'"{price}{beside}"'})
        web.route(
            "site.example/",
            lambda visit: (
                Reply(status=304)
                if visit.headers.get("If-None-Match") == fresh.headers["ETag"]
                else fresh
            ),
        )

    async def as_released(host):
        path = Path(batch.product.env["ADVENT_HOME"], "seen.db")
        with closing(sqlite3.connect(path)) as db:
            [(name, key, state)] = db.execute("SELECT name, key, state FROM seen")
        state = json.loads(state) | {"v": 1, "hash": hashed(OLD_COPY)}
        await host.process.seen.draft(name, key, OLD_COPY)
        await host.process.seen.database.write(
            lambda db: seen.mark(db, name, {key: json.dumps(state)}, state["retrieved"])
        )
        if "library" in way:
            copy = Snapshot(state["url"], Document(OLD_COPY, "text/html"), "direct", "")
            copy.source, copy.source_type = OLD_PAGE.format(49, "Open").encode(), "text/html"
            await host.process.library.keep(copy)

    job = SUBJECTS[way.split()[0]]
    serve(49, "Open")
    told(job)
    batch.product.api.do(as_released)
    serve(price, "Open")
    found = diffs(told(job))
    assert [diff[-27:] for diff in found] == ["- Pro is $49.\n+ Pro is $39."] * (price != 49)
    assert ("earlier release" in str(told.report.get("warnings"))) == ("library" not in way)
    assert not told(job)
    serve(price, "Shut")
    assert diffs(told(job))[0].endswith("- Open\n+ Shut")
