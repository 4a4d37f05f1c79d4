"""Where crawled pages go: the library, files, and a caller's callback."""

import json
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advent_spiders.calls.call import Call
from advent_spiders.core.output import safe_name
from advent_spiders.crawling.crawl import Crawl
from advent_spiders.crawling.output_folder import OutputFolder
from advent_spiders.crawling.request import CrawlRequest
from advent_spiders.crawling.revisits import Memory
from advent_spiders.reading.document import Document
from advent_spiders.stores.snapshot import Snapshot
from tests.crawling.sites import page, paths
from tests.support.pages import FILLER
from tests.support.processes import link
from tests.support.web import Reply

PYTHON_DOCS = Path("/usr/share/doc/python3/html")


def files(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())


def test_the_hint_searches_the_pages_offline_and_they_are_kept_a_month(site, advent, crawl, env):
    site.link({"/docs/": "tea"})
    site["/docs/tea"] = page("Tea", text="Oolong is brewed at ninety degrees.")
    reply = crawl("docs.test/docs/")
    site.web.seen.clear()
    search = json.loads(re.search(r"web (\{.*\})", reply["hint"])[1]) | {"query": "brew oolong"}
    (found,) = advent.web(**search)["results"]
    assert found["refid"] == reply["pages"][1]["refid"]
    assert "ninety" in found["passages"][0]["context"]
    assert advent.get_page(found["refid"])["totalLength"] == reply["pages"][1]["totalLength"]
    assert not site.web.seen
    with closing(sqlite3.connect(Path(env["ADVENT_HOME"], "library.db"))) as db:
        (least,) = db.execute("SELECT min(promised) FROM pages").fetchone()
    assert least > time.time() + 29.9 * 86_400


@pytest.mark.skipif(not PYTHON_DOCS.is_dir(), reason="needs Debian's python3-doc")
def test_a_real_manual_is_crawled_completely_and_searched(site, advent, crawl):
    def serve(visit):
        file = PYTHON_DOCS / visit.path.lstrip("/")
        return file.read_bytes() if file.is_file() else Reply("none", 404)

    site["/*"] = serve
    reply = crawl("docs.test/tutorial/index.html", maxPages=100)
    assert paths(reply) == sorted(
        f"/tutorial/{f.name}" for f in PYTHON_DOCS.glob("tutorial/*.html")
    )
    found = advent.web("list comprehensions", engines=["library"])["results"]
    assert "https://docs.test/tutorial/datastructures.html" in [each["url"] for each in found[:2]]


def test_a_crawled_wiki_page_reads_as_it_does_through_get_page(site, advent, crawl):
    site["/wiki/Tea"] = (
        '<html><head><meta name="generator" content="MediaWiki 1.43"><title>Tea - Wiki</title>'
        '</head><body><nav><a href="/wiki/Milk">Milk</a></nav><h1 id="firstHeading">Tea</h1>'
        f'<div id="mw-content-text"><div class="mw-parser-output"><p>{FILLER * 3}</p></div></div>'
        '<div id="catlinks"><a href="/c">Drinks</a></div></body></html>'
    )
    site.link({"/wiki/Milk": ""})
    reply = crawl("docs.test/wiki/Tea")
    assert paths(reply) == ["/wiki/Milk", "/wiki/Tea"]
    crawled = advent.get_page(reply["pages"][0]["refid"])
    alone = advent.get_page("docs.test/wiki/Tea")
    assert [crawled[name] for name in ("content", "title", "via")] == [
        alone[name] for name in ("content", "title", "via")
    ]


def test_a_site_reader_spends_no_key_and_asks_no_other_host(web, start, crawl):
    web.route("github.com/acme/kettle", page("Kettle"))
    reply = crawl("github.com/acme/kettle", product=start(GITHUB_TOKEN="ghp_0123456789"))
    assert reply["pages"][0]["title"] == "Kettle" and "warnings" not in reply
    assert {visit.host for visit in web.seen} == {"github.com"}


def test_a_tree_of_files_with_an_index(site, crawl, env):
    site["/*"] = lambda visit: page(f"[{visit.path}](x) &lt;b&gt;")
    site["/"] = page('Home: "x"', "/A/Con.html", "/a/con", "/x.md/y", "/x", "/s?q=a:b", "/文档/")
    root = Path(env["ADVENT_OUTPUT_DIR"], "site")
    reply = crawl(outputDir="site")
    written = {unquote(row["url"]): row["file"] for row in reply["pages"]}
    assert files(root) == sorted([*written.values(), "index.md"])
    assert len({name.lower() for name in written.values()}) == 7
    assert written["https://docs.test/文档/"] == "docs.test/文档/index.md"
    assert written["https://docs.test/s?q=a:b"] == "docs.test/s_q=a_b.md"
    home = (root / "docs.test/index.md").read_text(encoding="utf-8")
    assert home.startswith('---\nurl: "https://docs.test/"\ntitle: "Home: \\"x\\""\n')
    assert FILLER.strip() in home
    index = Path(reply["index"]).read_text(encoding="utf-8")
    targets = re.findall(r"(?<!\\)\]\((.*?)\)", index)
    assert sorted(map(unquote, targets)) == sorted(written.values())

    crawl(outputDir="site", maxPages=2)
    assert files(root) == sorted([*written.values(), "index.md"])
    assert Path(reply["index"]).read_text(encoding="utf-8") == index


def test_the_users_files_are_kept_and_links_lead_nowhere(site, crawl, env, tmp_path):
    site.link({"/": "/a /sub/b /c", "/a": "", "/sub/b": "", "/c": ""})
    root, outside = Path(env["ADVENT_OUTPUT_DIR"], "site"), tmp_path / "outside"
    (root / "docs.test").mkdir(parents=True)
    outside.mkdir()
    for name in ("index.md", "docs.test/a.md"):
        (root / name).write_text("mine")
    link(root / "docs.test/sub", outside)
    (root / "docs.test/c.md").symlink_to(outside / "c.md")
    reply = crawl(outputDir="site")
    assert reply["totalPages"] == 4 and not files(outside)
    assert all("Page /" in (root / row["file"]).read_text() for row in reply["pages"])
    assert (root / "index.md").read_text() == (root / "docs.test/a.md").read_text() == "mine"
    assert Path(reply["index"]).name == "advent-index.md"


PIECES = [*'/.\\:*?"<> aA中é', "..", "%2f", "%00", "%2e%2e", "nul", "COM1", ".md", "é" * 90, "ß"]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=5, unique=True)
)
def test_any_address_gets_its_own_portable_file(tmp_path_factory, tails):
    tree = OutputFolder(tmp_path_factory.mktemp("tree").resolve())
    snapshot = Snapshot("", Document("text", "text/html"), "direct", "")
    names = [tree.write(f"https://docs.test:8443/{tail}", snapshot) for tail in tails]
    assert files(tree.root) == sorted(names)
    assert len({name.casefold() for name in names}) == len(tails)
    for name in names:
        *folders, last = name.split("/")
        assert len(name) < 160
        assert all(safe_name(part) == part for part in [*folders, last[:24].rstrip(" .")])


def test_a_later_run_asks_conditionally_and_still_follows_links(site, advent):
    texts = {"/": "one", "/a": "one", "/b": "one"}

    def serve(visit):
        tag = f'"{texts[visit.path]}"'
        if visit.headers.get("If-None-Match") == tag:
            return Reply(status=304)
        link = {"/": "/a", "/a": "/b", "/b": "/"}[visit.path]
        return Reply(page(visit.path, link, text=texts[visit.path]), headers={"ETag": tag})

    site["/"] = site["/?"] = serve
    memos = {}

    async def run(host):
        changed = {}

        async def on_page(crawled):
            memos[crawled.key], changed[crawled.row.title] = crawled.memo, crawled.changed

        async def recall(key):
            return memos.get(key)

        await host.crawl(
            Crawl(CrawlRequest("https://docs.test/"), Call(), on_page, Memory(recall=recall))
        )
        return changed

    assert advent.api.do(run) == {"/": True, "/a": True, "/b": True}
    texts["/b"] = "two"
    assert advent.api.do(run) == {"/": False, "/a": False, "/b": True}
    assert [visit.headers.get("If-None-Match") for visit in site.page_visits[3:]] == ['"one"'] * 3


def test_many_pages_are_paged_within_the_reply_budget(site, start, crawl):
    site.fan(60)
    advent = start(ADVENT_REPLY_BYTES="3000")
    reply, urls = crawl(product=advent, maxPages=100), []
    while True:
        assert len(json.dumps(reply, separators=(",", ":"), ensure_ascii=False).encode()) <= 3000
        urls += [row["url"] for row in reply["pages"]]
        if not reply["truncated"]:
            break
        reply = advent.call("task", taskId=reply["taskId"], offset=reply["nextOffset"])
    assert len(urls) == len(set(urls)) == 61
