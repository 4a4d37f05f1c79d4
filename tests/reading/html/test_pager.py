import json
import lzma
from urllib.parse import unquote, urljoin

import pytest

from advent_spiders.reading.html.pager import next_url
from advent_spiders.reading.html.parsing import parse
from tests.support.shared import SHARED, needs_shared

SITE = "https://shop.test"
WEEK = "".join(f"<td><a href=?day={n}>{n}</a>" if n != 1 else "<td>1" for n in range(1, 8))
MENU = "".join(f"<a href=?page={n}>{name}</a>" for n, name in enumerate("ABCDEF", 1))


@pytest.mark.parametrize(
    ("here", "links", "expected"),
    [
        ("/a", "<p><b>1</b> <a href=?sivu=2>2</a> <a href=?sivu=3>3</a>", "?sivu=2"),
        ("/a?s=2", "<p><a href=?s=1>1</a> <a href=?s=2>2</a> <a href=?s=3>3</a>", "?s=3"),
        ("/a?s=3", "<p><a href=?s=1>1</a> <a href=?s=2>2</a> <b>3</b>", ""),
        (
            "/a",
            "<ul><li class=active><a href=?page=0>1</a><li><a href=?page=1>2</a></ul>",
            "?page=1",
        ),
        ("/a?o=15", "<p><a href=?o=0>1</a> 2 <a href=?o=30>3</a> <a href=?o=30>›</a>", "?o=30"),
        ("/blog/", "<a href=page/2/>Ältere Beiträge</a>", "page/2/"),
        ("/page/2/", "<a class=nav-next href=/page/1/>→</a> <a href=/page/3/>←</a>", "/page/3/"),
        ("/a?start=20", "<a href=?start=0>Nazaj</a> <a href=?start=40>Naprej</a>", "?start=40"),
        ("/story.html", "<a href=story_2.html>下一页</a>", "story_2.html"),
        ("/list_7_2.html", "<a href=list_7_3.html>»</a>", "list_7_3.html"),
        ("/a", "<a href='?after=t3_x'>Suivant ›</a>", "?after=t3_x"),
        ("/a", "<link rel=next href=?page=2>", "?page=2"),
        ("/a", "<a aria-label='Next page' href=?page=2><svg></svg></a>", "?page=2"),
        ("/a?page=3", "<li class=disabled><a href=?page=4>Next</a></li>", ""),
        ("/a?page=3", "<a class=prev_next rel=prev href=?page=2>‹</a>", ""),
        ("/docs/a", "<a rel=next href=/docs/chapter-7>Next</a>", ""),
        ("/?p=4711", "<a rel=next href=/?p=4712>Next</a>", ""),
        ("/2024/03/", "<a href=/2024/04/>»</a>", ""),
        ("/a", "<a rel=next href=https://other.test/?page=2>Next</a>", ""),
        ("/forum", "<p>Tea <a href=/t/9>1</a> <a href=/t/9?page=2>2</a>", ""),
        ("/shoe", "<p><b>38</b> <a href=/shoe-39>39</a> <a href=/shoe-40>40</a>", ""),
        ("/a", f"<table><tr>{WEEK}<tr><td>8</table>", ""),
        ("/", MENU, ""),
    ],
)
def test_the_next_page(here, links, expected):
    url = SITE + here
    assert next_url(parse(links), url, url) == (expected and urljoin(url, expected))


@needs_shared
def test_real_pagers():
    with lzma.open(SHARED / "corpus/records/pages.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["set"] != "products"]
    right = total = 0
    for row in rows:
        given = unquote(next_url(parse(row["html"]), row["url"], row["url"]))
        right += given in {unquote(url).partition("#")[0] for url in row["next"]}
        total += bool(given) + bool(row["next"])
    assert 2 * right / total >= 0.8
