"""Nothing is lost on weak evidence: by a crawl, a watch or `get_page`."""

import json
import secrets
import time

import pytest

from advent_spiders.stores import doubts
from mcp_front.batch.jobs import loading
from mcp_front.batch.run import runner
from tests.crawling.sites import page, paths, sitemap
from tests.support.web import Reply

NAMES = ("apples", "beets", "carrots", "dill", "endive", "fennel", "garlic")
ALL = ["/", *(f"/{name}" for name in NAMES)]
GONE = Reply("", 404)


def notice(visit, head=""):
    text = f"Wir sind gleich wieder da. {visit.path} um {time.time()}, Nr. 7{secrets.token_hex(4)}"
    return f"<title>Wartung</title>{head}<h1>Wartung</h1><p>{text}</p>"


OUTAGES = {
    "one page for all": {"/*": notice},
    "which says noindex": {"/*": lambda v: notice(v, '<meta name="robots" content="noindex">')},
    "in the site's template": {"/*": page("Back soon", *ALL, text="Back soon.")},
    "by a redirect": {"/*": Reply.redirect("/down"), "/down": notice},
    "on another host": {"/*": Reply.redirect("https://status.test/")},
    "but for a cached home page": {"/?*": notice},
    "and 404 for the rest": {"/*": GONE, "/": notice},
    "and 500 for the rest": {"/*": Reply("", 500), "/": notice},
    "404 for all but the home page": {"/?*": GONE},
}


def serve(site, linked=NAMES):
    site.web.routes.clear()
    site["/"] = page("Home", *(f"/{name}" for name in linked))
    for name in NAMES:
        site[f"/{name}"] = page(f"Growing {name}", text=f"Sow {name} in spring.")


def fail(site, outage):
    site.web.route("status.test/", notice)
    for path, reply in OUTAGES[outage].items():
        site[path] = reply
    site["/robots.txt"] = GONE


def found(advent):
    results = advent.web("garden shade", engines=["library"], limit=50).get("results", ())
    return paths({"pages": [row for row in results if row["title"] != "Back soon"]})


@pytest.fixture
def watch(advent, tmp_path):
    """Runs a job, and gives its report and the changes that it added."""

    def watch(job):
        jobs, rows = tmp_path / "jobs.toml", tmp_path / "rows.jsonl"
        jobs.write_text(f'[[job]]\nname = "w"\noutput = "rows.jsonl"\n{job}')
        rows.write_text("")

        async def work(host):
            return await runner.run_once(host, loading.load(jobs, host.process).jobs, print)

        [report] = advent.api.do(work)
        added = map(json.loads, rows.read_text().splitlines())
        return report, sorted((row["change"], row["url"].split("/")[3]) for row in added)

    return watch


CRAWL = 'crawl = "https://docs.test/"\nchanges = true'
LIST = f"urls = {[f'https://docs.test{path}' for path in ALL]}\n"


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_fails_a_crawl_and_every_copy_stays(site, advent, crawl, outage):
    serve(site)
    crawl()
    fail(site, outage)
    for _ in range(2):
        reply = crawl()
        assert reply["code"] == "server_error" and "docs.test may be down" in reply["error"]
        assert "gonePages" not in reply and found(advent) == ALL
    serve(site)
    assert crawl()["status"] == "completed" and found(advent) == ALL


@pytest.mark.parametrize("outage", list(OUTAGES)[::4])
@pytest.mark.parametrize("job", [CRAWL, LIST + "changes = true", LIST + "only_new = true"])
def test_an_outage_is_no_news_to_a_watch(site, advent, watch, job, outage):
    serve(site)
    assert len(watch(job)[1]) == 8
    if "changes" in job:  # it has copies of its own
        advent.api.do(lambda host: host.process.library.clear())
    fail(site, outage)
    report, changes = watch(job)
    assert report.status in ("failed", "partial") and not changes
    assert "changes" in job or found(advent) == ALL
    serve(site)
    report, changes = watch(job)
    assert report.status == "completed" and not changes


def test_a_lone_page_is_checked_against_one_that_cannot_exist(site, watch):
    job = 'url = "https://docs.test/apples"\nchanges = true'
    serve(site)
    watch(job)
    site["/*"] = notice
    report, changes = watch(job)
    assert "may be down" in report.failures[0]["error"] and not changes
    serve(site)
    site["/apples"] = notice
    assert watch(job)[1] == [("changed", "apples")]


@pytest.mark.parametrize("job", [CRAWL, LIST + "changes = true"])
def test_short_pages_that_really_change_are_reported(site, watch, job):
    serve(site)
    watch(job)
    for name in NAMES:
        site[f"/{name}"] = f"<title>No {name}</title><p>Sold out.</p>"
    report, changes = watch(job)
    assert report.status == "completed" and changes == [("changed", name) for name in NAMES]


@pytest.mark.parametrize("job", [CRAWL, LIST + "changes = true"])
def test_a_site_that_shrank_is_believed_by_the_third_run_in_a_row(site, advent, watch, job):
    def shrink():
        serve(site, linked=NAMES[:1])
        for name in NAMES[1:]:
            site[f"/{name}"] = GONE

    serve(site)
    watch(job)
    for change in (shrink, shrink, lambda: serve(site), shrink, shrink):
        change()
        assert not watch(job)[1] and found(advent) == ALL
    report, changes = watch(job)
    assert changes == [("removed", name) for name in NAMES[1:]] and found(advent) == ALL[:2]
    report, changes = watch(job)
    assert report.status == "completed" and not changes


def test_a_new_home_page_alone_is_believed_by_the_third_run(site, advent, crawl):
    serve(site)
    crawl()
    fail(site, "and 404 for the rest")
    assert [crawl().get("gonePages") for _ in range(3)] == [None, None, 7] and not found(advent)


def test_one_page_for_all_is_believed_only_after_a_week(site, advent, crawl, monkeypatch):
    serve(site)
    crawl()
    fail(site, "one page for all")
    assert all("over 7 days" in crawl()["hint"] for _ in range(4))
    monkeypatch.setattr(doubts, "DAYS", 0)
    assert crawl()["gonePages"] == 7


def test_410_is_believed_at_once(site, advent, crawl):
    serve(site)
    crawl()
    site["/[a-g]*"] = Reply("", 410)
    assert crawl()["gonePages"] == 7 and found(advent) == ["/"]
    site["/"] = Reply("", 410)
    assert crawl()["code"] == "not_found" and not found(advent)


def test_pages_behind_an_error_page_are_not_gone(site, advent, crawl):
    serve(site, linked=NAMES[:5])
    site["/apples"] = page("Growing apples", "/fennel", "/garlic")
    crawl()
    site["/apples"] = "<title>Fehler</title><p>Keine Verbindung zur Datenbank.</p>"
    for _ in range(2):
        reply = crawl()
        assert "gonePages" not in reply and "2 of the pages held" in reply["warnings"][0]
    assert crawl()["gonePages"] == 2


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("broken", [Reply("", 403), Reply(page("Oops")), Reply(sitemap())])
def test_a_list_that_fails_removes_nothing(site, advent, watch, broken, recorded):
    listed = [f"https://docs.test/{name}" for name in NAMES[5:]]
    serve(site, linked=NAMES[:5])
    site["/sitemap.xml"] = sitemap(*listed)
    watch(CRAWL)
    if not recorded:  # as after a crawl by 1.1
        advent.api.do(lambda host: _forget_doubts(host.process))
    site["/sitemap.xml"] = broken
    for _ in range(3):
        report, changes = watch(CRAWL)
        assert not changes and "named no pages" in report.warnings[0] and found(advent) == ALL
    site["/sitemap.xml"] = sitemap(*listed)
    assert not watch(CRAWL)[1]
    site["/sitemap.xml"] = sitemap(listed[0])
    assert watch(CRAWL)[1] == [("removed", "garlic")]


async def _forget_doubts(process):
    database = (await process.doubts(""))._database
    await database.write(lambda db: db.execute("DELETE FROM doubts").rowcount)


def test_a_list_that_is_gone_is_believed_by_the_third_run(site, crawl):
    serve(site, linked=NAMES[1:])
    site["/sitemap.xml"] = sitemap("https://docs.test/apples")
    crawl()
    site["/sitemap.xml"] = GONE
    assert [crawl().get("gonePages") for _ in range(4)] == [None, None, 1, None]


def test_a_list_that_never_was_delays_nothing(site, crawl):
    for linked, gone in ((NAMES, None), (NAMES[1:], 1)):
        serve(site, linked)
        site["/sitemap.xml"], site["/llms.txt"] = Reply("", 403), page("Not found")
        assert crawl().get("gonePages") == gone


def test_a_crawl_that_starts_at_a_list_fails_on_a_page(site, advent, crawl):
    serve(site)
    site["/all.xml"] = sitemap(*(f"https://docs.test{path}" for path in ALL))
    crawl("https://docs.test/all.xml")
    site["/*"] = notice
    assert all("is now a page" in crawl("https://docs.test/all.xml")["error"] for _ in range(3))
    assert found(advent) == ALL


def test_get_page_keeps_the_copy_through_an_outage(site, advent, crawl):
    url = "https://docs.test/apples"
    serve(site)
    crawl()
    refid = advent.get_page(url)["refid"]
    site["/*"] = notice
    reply = advent.get_page(url, useCache=False)
    assert "Wartung" in reply["content"] and refid in reply["warnings"][0]
    assert "may be down" in advent.get_page(url, since=refid)["error"] and found(advent) == ALL
    serve(site)
    assert advent.get_page(url)["refid"] == refid


def test_a_page_at_two_addresses_may_change(site, advent):
    for state in ("Open", "Closed"):
        site["/status*"] = f"<title>{state}</title><p>{state} today.</p>"
        for url in ("https://docs.test/status", "https://docs.test/status-page"):
            reply = advent.get_page(url, useCache=False)
            assert state in reply["content"] and "warnings" not in reply


@pytest.mark.parametrize("status", [404, 410])
def test_a_page_that_says_it_is_gone_leaves_the_cache_and_search(site, advent, crawl, status):
    serve(site)
    site["/old"] = Reply.redirect("/apples")
    crawl()
    asked = [{"url": "docs.test/old"}, {"url": "docs.test/apples", "format": "full"}]
    refids = [advent.get_page(**each)["refid"] for each in asked]
    site["/apples"] = Reply("", status)
    assert advent.get_page("docs.test/apples", useCache=False)["code"] == "not_found"
    assert "/apples" not in found(advent) and len(found(advent)) == 7
    assert all(advent.get_page(**each)["code"] == "not_found" for each in asked)
    assert all("content" in advent.get_page(refid) for refid in refids)


def test_no_store_is_asked_again(site, advent):
    for text, said in (("One.", None), ("Two.", "private, No-Store"), ("Three.", None)):
        site["/"] = Reply(page("Balance", text=text), headers={"Cache-Control": said})
        assert text in advent.get_page("docs.test", useCache=text != "Two.")["content"]
    assert advent.get_page("docs.test")["cached"]


@pytest.mark.parametrize(
    "part", [{}, {"select": ".item"}, {"select": ".item", "fields": {"n": "b"}}]
)
def test_duplicates_are_judged_by_the_whole_page(site, crawl, part):
    def listing(visit):
        number = int(visit.query["page"])
        items = [f"/item.php?id={number * 2 + n}" for n in range(2)]
        more = [f"/list.php?page={number + 1}"] * (number < 4)
        return page("Shop", *items, *more, text=f"Shelf {NAMES[number]}.")

    def item(visit):
        name = "abcdefghij"[int(visit.query["id"])] * 3
        return page("Item", text=f'{name}</p><p class="item"><b>In stock</b>')

    site["/"] = page("Home", "/list.php?page=0", "/twin", "/twin2")
    site["/list.php"], site["/item.php"], site["/twin*"] = listing, item, page("Twin")
    reply = crawl(maxDepth=9, maxPages=50, **part)
    assert (reply["totalPages"], reply["skipped"]) == (17, {"duplicate": 1})
