"""What holds for every site reader."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from advent_spiders import catalog, sites
from tests.support.shared import ROOT, rows
from tests.support.web import Reply

READERS = catalog.readers()
EXAMPLES = [(name, example) for name, reader in READERS.items() for example in reader.examples]
PAGE = "<title>The page</title><article><p>The page itself, as any browser gets it.</p></article>"


def claims(address):
    return [name for name, one in READERS.items() if one.pattern and one.pattern.match(address)]


def test_each_file_is_one_described_reader():
    files = {f"read_{path.stem}" for path in Path(sites.__file__).parent.glob("[a-z]*.py")}
    assert set(READERS) == files
    assert not set(READERS) & set(catalog.engines())
    assert [
        n for n, r in READERS.items() if not (r.__doc__ and r.checked_against and r.examples)
    ] == []


@pytest.mark.parametrize(("name", "example"), [e for e in EXAMPLES if READERS[e[0]].pattern])
def test_an_example_has_one_reader_and_its_look_alikes_none(name, example):
    assert claims(example) == [name]
    if found := re.match(r"https://([^/]+)(.*)", example):
        host, rest = found.groups()
        assert claims(f"http://{host.upper()}{rest}") == [name]
        domain = ".".join(host.split(".")[-2:])
        for other in (
            f"{host}.evil.example",
            f"{host}@evil.example",
            f"evil.example/{host}",
            f"evil.example/?u=https://{host}",
            f"evil.example#.{host}",
            host.replace(domain, f"not{domain}"),
            host.replace(".", "x"),
        ):
            assert claims(f"https://{other}{rest}") == [], other


@pytest.mark.parametrize(
    "address",
    [
        "https://github.com/topics/python",
        "https://github.com/scrapy/scrapy/pull/1.diff",
        "https://github.com/scrapy/scrapy/compare/1.0...2.0.diff",
        "https://github.com/scrapy/scrapy/compare/1.0..2.0",
        "https://github.com/scrapy/scrapy/releases/download/1.0/a.zip",
        "https://github.com/scrapy/scrapy/releases/tag/../../../../user",
        "https://news.ycombinator.com/user?id=1",
        "https://x.com/i/article/1",
        "https://github.com/scrapy/../issues/1",
        "https://www.youtube.com/playlist?list=PL0123456789",
        "https://www.youtube.com/embed/videoseries?list=PL0",
        "https://www.youtube.com/@channel",
        "https://www.zhihu.com/people/someone",
        "https://space.bilibili.com/1",
        "https://arxiv.org/list/cs.CL/recent",
        "https://arxiv.org/pdf/2405.05966#page=3",
        "https://stackoverflow.com/questions/tagged/python",
        "https://minecraft.wiki/w/Lantern?action=history",
        "https://x.com/search?q=tea",
        "npm:../../x",
        "pypi:a/../b",
    ],
)
def test_other_pages_of_a_site_are_left_alone(address):
    assert claims(address) == []


@pytest.mark.parametrize("garbage", [b"\x00not json", b"{}", b"[1]", b"null"])
@pytest.mark.parametrize("name", [name for name, one in READERS.items() if one.falls_back])
def test_garbage_from_an_api_falls_back_to_the_page(web, advent, name, garbage):
    def answer(visit):
        is_api = re.search(r"api\.|/api/|json$|registry\.", visit.host + visit.path)
        return Reply(garbage, content_type="application/json") if is_api else PAGE

    web.route("*", answer)
    assert "as any browser gets it" in advent.get_page(READERS[name].examples[0])["content"]


@pytest.mark.parametrize(
    "name", ["read_arxiv", "read_csdn", "read_stackexchange", "read_wechat", "read_zhihu"]
)
def test_an_unknown_layout_is_read_as_any_page(web, advent, name):
    web.route("*", PAGE)
    assert "as any browser gets it" in advent.get_page(READERS[name].examples[0])["content"]


@pytest.mark.parametrize("garbage", [b"\x00not json", b"{}"])
@pytest.mark.parametrize("name", ["read_bilibili", "read_youtube"])
def test_garbage_from_a_video_site_is_an_error_and_never_its_shell(web, advent, name, garbage):
    web.route("*", Reply(garbage, content_type="application/json"))
    assert advent.get_page(READERS[name].examples[0])["code"] == "layout_changed"


def test_worker_modules_leave_scrapy_out_and_readers_twscrape():
    workers = [path.stem for path in Path(sites.__file__).parent.glob("_*_page.py")]
    workers += ["_embedded", "_npm_release", "_source_file"]
    script = (
        "import sys, advent_spiders.reading.html.posts, "
        f"{', '.join(f'advent_spiders.sites.{name}' for name in workers)}\n"
        "print('scrapy' in sys.modules)\n"
        "from advent_spiders import catalog; catalog.readers(); catalog.engines()\n"
        "print('twscrape' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert printed.split() == ["False", "False"]


# We ask MediaWiki for action=parse, because prop=extracts loses tables and formulas.
NEVER_REQUESTED = re.compile(r"mediawiki/.*extracts")


@pytest.mark.parametrize("name", [row["file"] for row in rows("sites") if row["site"] != "walls"])
def test_every_recording_has_a_test(name):
    if NEVER_REQUESTED.match(name):
        pytest.skip("a format that we never request")
    site, _, file = name.partition("/")
    assert Path(file).stem in Path(__file__).with_name(f"test_{site}.py").read_text("utf-8")
