"""Finding a site's pages, and counting each once."""

import gzip

import pytest

from advent_spiders.crawling import sitemaps
from advent_spiders.reading.markdown.links import absolute
from tests.crawling.sites import page, paths, sitemap
from tests.support.pages import FILLER
from tests.support.web import Reply

A, B = "https://docs.test/posts/a", "https://docs.test/b"
FORMS = {
    "xml": f"<br>Notice: a plug-in complains\n<!-- made today -->{sitemap(A, B)}",
    "gzip": gzip.compress(sitemap(A, B).encode()),
    "utf-16": sitemap(A, B).encode("utf-16"),
    "text": f"\ufeff{A}\r\n\r\n{B}\r\n",
    "rss": f"<rss><item><link>{A}</link></item><item><guid>{B}</guid></item></rss>",
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom">'
    + "".join(f'<entry><link rel="self" href="/no"/><link href="{url}"/></entry>' for url in (A, B))
    + "</feed>",
    "index": sitemap("https://docs.test/media/more", kind="sitemap"),
}


@pytest.fixture(autouse=True)
def two_pages(site):
    site.link({"/posts/a": "", "/b": "", "/": ""})
    site["/media/more"] = sitemap(A, B)


@pytest.mark.parametrize("form", FORMS)
def test_a_list_is_known_by_its_content(site, crawl, form):
    site["/media/map.php"] = Reply(FORMS[form], content_type="text/html")
    assert paths(crawl("docs.test/media/map.php")) == ["/b", "/posts/a"]
    site.robots("Sitemap: /media/map.php")
    assert paths(crawl()) == ["/", "/b", "/posts/a"]


def test_a_linked_list_is_no_page_and_a_page_with_a_lists_name_is_one(site, crawl, web):
    site["/sitemap.xml"] = page("Our pages", "/media/more")
    reply = crawl("docs.test/sitemap.xml")
    assert paths(reply) == ["/b", "/posts/a", "/sitemap.xml"] and "skipped" not in reply
    web.route("cdn.test/x/list", sitemap(A, B))
    assert paths(crawl("cdn.test/x/list")) == ["/b", "/posts/a"]


def test_llms_txt_leads_to_further_ones_and_a_twin_is_one_page(site, crawl):
    site.link({"/": "/guide/ /b", "/guide/": "/posts/a"})
    site["/llms.txt"] = Reply("# All\n- [Guide](guide/llms.txt)", content_type="text/plain")
    listed = "# Guide\n- [Start](index.html.md)\n- [B](../b.md): notes\n- [Own](own.md)"
    site["/guide/llms.txt"] = Reply(listed, content_type="text/plain")
    site["/*.md"] = lambda visit: Reply(f"# {visit.path}\n\n{FILLER}", content_type="text/markdown")
    for start in ("docs.test", "docs.test/llms.txt"):
        found = [path.partition(".")[0].removesuffix("index") for path in paths(crawl(start))]
        assert sorted(set(found) - {"/", "/posts/a"}) == ["/b", "/guide/", "/guide/own"]
        assert len(found) == len(set(found))


def test_copies_are_one_page_but_a_careless_canonical_loses_none(site, crawl):
    def named(text, canonical):
        return page("Same", text=text, head=f'<link href="{canonical}" rel="canonical">')

    site.link({"/": "/t /t2?from=a /u /list /list?page=2 /v1/long /latest/long"})
    site["/t"], site["/t2"] = named("Seen 4 times", "/t"), named("Seen 5 times", "/t")
    site["/u"] = named("Other words", "/t")
    site["/list"] = lambda visit: named(f"Rain: {visit.query.get('page', 1)} mm", "/list")
    site["/*/long"] = lambda visit: page("Long", "next", text=FILLER * 9)
    site["/*/next"] = lambda visit: page(visit.path)
    reply = crawl()
    assert (reply["totalPages"], reply["skipped"]) == (8, {"duplicate": 2})
    assert {"/u", "/list?page=2", "/v1/next", "/latest/next"} < set(paths(reply))


def test_a_cut_list_warns(site, crawl):
    site["/sitemap.xml"] = sitemap(A, B)[:-20]
    assert "only in part, because it breaks off" in crawl()["warnings"][0]
    many = "\n".join(f"https://docs.test/{n}" for n in range(50_001)).encode()
    listing = sitemaps.read(many, "text/plain", "https://docs.test/all")
    assert (len(listing.pages), listing.cut) == (50_000, "it has over 50,000 entries")


def test_a_framesets_contents_are_followed(site, crawl):
    site["/"] = '<frameset><frame src="toc.html"><frame src="b"></frameset>'
    site["/toc.html"] = '<title>Contents</title><a href="posts/a" target="main">Knots</a>'
    assert {"/b", "/posts/a"} <= set(paths(crawl()))


@pytest.mark.parametrize("name", ["AdventSearch/1.0.0", "adventsearch/0.9 (Scrapy; reads pages)"])
def test_robots_txt_may_name_us_as_its_logs_do(site, crawl, name):
    site.robots("User-agent: *", "Allow: /", "", f"User-agent: {name}", "Disallow: /")
    assert crawl()["code"] == "refused"


@pytest.mark.parametrize(
    ("href", "wanted"),
    [
        ("..\\up\\a.html?q=\\", "https://docs.test/x/up/a.html?q=\\"),
        ("a//b", "https://docs.test/x//y/a//b"),
        ("\x01 /a\n/b ", "https://docs.test/a/b"),
        ("///other.test/a", "https://other.test/a"),
        ("https:a", "https://docs.test/x//y/a"),
        ("?to=https://other.test//a", "https://docs.test/x//y/z?to=https://other.test//a"),
    ],
)
def test_links_resolve_as_in_a_browser(href, wanted):
    base = "https://docs.test/x/y/z" if href.startswith("..") else "https://docs.test/x//y/z"
    assert absolute(base, href) == wanted


def test_a_query_is_sent_in_its_pages_encoding(site, crawl):
    site["/"] = Reply(
        page("首页", "/茶 叶?q=绿茶").encode("gbk"), content_type="text/html; charset=gbk"
    )
    crawl()
    assert site.page_visits[-1].url == "https://docs.test/%E8%8C%B6%20%E5%8F%B6?q=%C2%CC%B2%E8"
