"""Which pages a crawl finds, and in what order."""

import gzip
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advent_spiders.crawling import sitemaps, traps
from advent_spiders.crawling.scope import Scope
from tests.crawling.sites import page, paths, sitemap
from tests.support.pages import FILLER, SHELL
from tests.support.web import Reply


def word(number):
    return "".join("bcdfghjklm"[int(digit)] + "o" for digit in str(number))


def test_it_stays_under_the_folder_and_says_what_it_skipped(site, crawl):
    links = "a /docs-old/ /blog/ https://other.test/ logo.png file app /docs/away"
    site.link({"/docs/": links, "/docs/a": "", "/blog/": ""})
    site["/docs/file"] = Reply(b"PK\x03\x04" + bytes(50), content_type="application/zip")
    site["/docs/app"] = SHELL
    site["/docs/away"] = Reply.redirect("/blog/private")
    reply = crawl("docs.test/docs/")
    assert paths(reply) == ["/docs/", "/docs/a"]
    assert reply["skipped"] == {"outOfScope": 3, "notPage": 2, "otherSite": 1, "needsBrowser": 1}
    assert all(path.startswith("/docs/") for path in site.asked)
    assert not site.web.visits("other.test/*")


@pytest.mark.parametrize(
    ("asked", "final", "links", "folder"),
    [
        ("/docs/intro.html", "/docs/intro.html", [], "/docs/"),
        ("/docs", "/docs/", [], "/docs/"),
        ("/docs", "/docs", ["/docs/a"], "/docs/"),
        ("/docs/intro", "/docs/intro", ["/docs/a"], "/docs/"),
        ("/docs/", "/docs/en/intro/", [], "/docs/"),
        ("/latest/", "/v3/", [], "/v3/"),
        ("/文档/", "/%E6%96%87%E6%A1%A3/", [], "/文档/"),
    ],
)
def test_the_folder_is_the_one_that_the_user_meant(asked, final, links, folder):
    base = "https://docs.test"
    scope = Scope.around(base + asked, base + final, [base + link for link in links], (), ())
    assert scope.folder == folder


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("/api/*", "/api /api/ /api/a/b", "/apiary /v1/api/a"),
        ("/api", "/api /api/a", "/apiary"),
        ("api/*", "/api/a /v1/api/a", "/rapi/a"),
        ("/api/**/*.html", "/api/a.html /api/b/a.html", "/api/a.pdf"),
        ("*.pdf", "/a.pdf /b/a.pdf?v=2", "/a.pdf.html"),
        ("https://docs.test/api/*", "/api/a", "/a"),
        ("*?print=*", "/a?print=1", "/a /sprint=1"),
        ("/文档/*", "/%E6%96%87%E6%A1%A3/a", "/a"),
    ],
)
def test_globs(glob, inside, outside):
    including = Scope("https://docs.test", "/elsewhere/", include=(glob,))
    excluding = Scope("https://docs.test", "/", exclude=(glob,))
    for wanted, group in ((True, inside), (False, outside)):
        for url in (f"https://docs.test{path}" for path in group.split()):
            assert including.place(url).refusal == ("" if wanted else "outOfScope"), url
            assert excluding.place(url).refusal == ("excluded" if wanted else ""), url


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"/./?&=#;a中% ", "..", "%2e", "%2E%2e", "docs/"]), max_size=12))
def test_placing_an_address_is_stable_and_never_leaves_the_folder(pieces):
    scope = Scope("https://docs.test", "/docs/")
    address = scope.place("http://www.docs.test/docs/" + "".join(pieces))
    assert scope.place(address.url).key == address.key
    if not address.refusal:
        assert address.url.startswith("https://docs.test/docs")
        assert ".." not in address.url.partition("?")[0].split("/")


def test_include_and_exclude(site, crawl):
    site.link({"/a/": "/a/1 /b/1 /b/old/1", "/a/1": "", "/b/1": "", "/b/old/1": ""})
    reply = crawl("docs.test/a/", include='["/b/*"]', exclude="old")
    assert paths(reply) == ["/a/", "/b/1"]
    assert reply["skipped"] == {"outOfScope": 1, "excluded": 1}


def test_a_start_that_moved_takes_the_crawl_along(site, crawl, web):
    web.route("old.test/", Reply.redirect("https://docs.test/v2/", 301))
    site.link({"/v2/": "a b", "/v2/a": ""})
    site.robots("User-agent: *", "Disallow: /v2/b")
    assert paths(crawl("old.test")) == ["/v2/", "/v2/a"]


def test_pages_come_from_llms_txt_and_every_kind_of_sitemap(site, crawl):
    site["/*"] = lambda visit: page(visit.path)
    site.robots("Sitemap: /maps/index.xml", "sitemap: https://docs.test/list.txt", "Sitemap: /no")
    site["/no"] = Reply("gone", 404)
    site["/maps/index.xml"] = sitemap("/maps/a.xml.gz", "/maps/index.xml", kind="sitemap")
    listed = sitemap("https://docs.test/zipped?a=1&b=2", "https://other.test/x")
    site["/maps/a.xml.gz"] = Reply(gzip.compress(listed.encode()), content_type="application/gzip")
    site["/list.txt"] = Reply("\ufeffhttps://docs.test/plain\r\n\r\n", content_type="text/plain")
    site["/llms.txt"] = Reply("# Docs\n- [Guide](/guide.md): start", content_type="text/plain")
    reply = crawl()
    assert paths(reply) == ["/", "/guide.md", "/plain", "/zipped?a=1&b=2"]
    assert len(reply["warnings"]) == 1 and "docs.test/no was not read" in reply["warnings"][0]


def test_a_careless_sitemap_is_read_and_its_entities_are_not(tmp_path):
    (secret := tmp_path / "secret").write_text("https://docs.test/secret")
    xml = (
        f'\ufeff\n<?xml version="1.0"?><!DOCTYPE u [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
        '<urlset xmlns:i="i"><url><loc> /a?x=1&y=2 </loc><i:image><i:loc>/i</i:loc></i:image></url>'
        "<url><loc>&x;</loc></url><url><loc>/b</loc></url><url><lo"
    )
    found = sitemaps.read(xml.encode(), "text/html", "https://docs.test/sitemap.xml").pages
    assert [url for url, _ in found] == ["https://docs.test/a?x=1&y=2", "https://docs.test/b"]


def test_a_sitemap_can_be_the_start(site, crawl):
    site.link({"/a": "", "/b": ""})
    site["/sitemap-en.xml"] = sitemap("https://docs.test/a", "https://docs.test/b")
    assert paths(crawl("docs.test/sitemap-en.xml")) == ["/a", "/b"]
    assert paths(crawl("docs.test/sitemap-en.xml", maxDepth=0)) == ["/a", "/b"]


def test_a_map_lists_the_sitemap_first_and_reads_no_page_but_the_start(site, crawl):
    site.link({"/": "/linked"})
    site.robots("User-agent: *", "Disallow: /s1")
    site["/sitemap.xml"] = sitemap(*(f"https://docs.test/s{n}" for n in range(4)))
    listed = [row["url"].rpartition("/")[2] for row in crawl(mapOnly=True)["pages"]]
    assert listed == ["", "s0", "s2", "s3", "linked"]
    reply = crawl(mapOnly=True, maxPages=2)
    assert (reply["totalPages"], reply["skipped"]) == (2, {"maxPages": 3, "robots": 1})
    assert site.asked == ["/", "/"]


@pytest.mark.parametrize(
    ("query", "label", "answer"),
    [
        ("how do I rotate keys", "Key rotation", "Rotate the keys every ninety days."),
        ("如何轮换密钥", "密钥轮换", "每九十天轮换一次密钥。"),
    ],
)
def test_a_query_leads_to_the_promising_pages_and_gives_passages(site, crawl, query, label, answer):
    site.fan(40)
    noise = [f"/p{n}" for n in range(40)]
    site["/"] = page("Home", *noise, ("/s", label))
    site["/s"] = page("Section", *noise, ("/t", label))
    site["/t"] = page("Target", text=answer)
    reply = crawl(query=query, maxPages=3)
    assert paths(reply) == ["/", "/s", "/t"]
    assert answer in reply["pages"][0]["passages"][0]["context"]


@pytest.mark.parametrize("form", ["/cal?date={:%Y-%m-%d}", "/events/{:%Y/%m/%d}"])
def test_an_endless_calendar_ends(site, crawl, form):
    def day(visit):
        today = date(*map(int, visit.url[-10:].replace("/", "-").split("-")))
        around = (form.format(today + timedelta(days)) for days in (-20, 20))
        return page(f"{today:%A, %d %B %Y}", *around)

    site[form.partition("{")[0].partition("?")[0] + "*"] = day
    site.link({"/": form.format(date(2020, 1, 1)) + " /about", "/about": ""})
    reply = crawl(maxPages=1000, maxDepth=1000)
    assert "/about" in paths(reply) and reply["totalPages"] < 35
    assert set(reply["skipped"]) == {"trap"}


def test_a_maze_of_parameters_ends(site, crawl):
    def shop(visit):
        chosen = ({**visit.query, name: value} for name in "abcdefg" for value in "wxyz")
        links = ("/shop?" + "&".join(map("=".join, each.items())) for each in chosen)
        return page(f"Shop {visit.query}", *links)

    site["/shop"] = shop
    reply = crawl("docs.test/shop", maxPages=1000, maxDepth=1000)
    assert reply["totalPages"] < 100 and set(reply["skipped"]) == {"trap"}


def test_a_relative_link_that_repeats_forever_ends(site, crawl):
    site["/*"] = lambda visit: page(visit.path, "more/")
    assert crawl(maxPages=1000, maxDepth=1000)["skipped"] == {"trap": 1}


def test_a_long_chain_of_dated_pages_with_their_own_words_is_no_trap(site, crawl):
    def post(visit):
        number = int(visit.path.rpartition("/")[2])
        return page("Post", f"/2020/01/{min(number + 1, 40)}", text=f"{FILLER} {word(number)}")

    site["/2020/*"] = post
    reply = crawl("docs.test/2020/01/1", maxPages=1000, maxDepth=1000)
    assert (reply["totalPages"], reply.get("skipped")) == (40, None)


def test_listed_pages_that_differ_only_in_figures_are_no_trap(site, crawl):
    site["/"] = page("Stations", *(f"/rain?station={n}&date=2020-01" for n in range(45)))
    site["/rain"] = lambda visit: page("Rain", text=f"{visit.query['station']} mm fell.")
    reply = crawl(maxPages=1000)
    assert (reply["totalPages"], reply.get("skipped")) == (46, None)


@pytest.mark.parametrize(
    "address", ["/2020/01/01/1/1/1/1", "/docs/docs/api/docs", "/wiki/2150-01", "/a?tag=1&tag=2"]
)
def test_odd_but_honest_addresses_are_not_absurd(address):
    assert not traps.absurd(f"https://docs.test{address}")


def test_a_start_page_that_needs_scripts_leaves_the_sitemap(site, crawl):
    site["/"] = SHELL
    assert "needsBrowser" in crawl("docs.test/")["error"]
    site.link({"/a": ""})
    site["/sitemap.xml"] = sitemap("https://docs.test/a")
    assert paths(crawl("docs.test/")) == ["/a"]
    assert "/a" in paths(crawl("docs.test/", mapOnly=True))


def test_a_frameset_gives_the_links_of_all_its_frames(site, crawl, advent):
    site["/docs/"] = "<html><frameset><frame src=toc><frame name=main src=main></frameset></html>"
    site.link({"/docs/toc": "knots", "/docs/main": "", "/docs/knots": ""})
    assert {"/docs/main", "/docs/knots"} <= set(paths(crawl("docs.test/docs/")))
    assert "docs.test/docs/toc" in advent.get_page("docs.test/docs/")["warnings"][0]
