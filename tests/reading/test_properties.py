"""Seeded random input: nothing crashes, and every offset reads back."""

import random
from itertools import pairwise

import pytest

from advent_spiders.errors import AdventError
from advent_spiders.reading.html.to_markdown import html_to_markdown
from advent_spiders.reading.markdown.outline import headings
from advent_spiders.reading.passages import best_passages, condense, estimate_tokens
from advent_spiders.reading.read import FORMATS, read, read_variant
from advent_spiders.reading.retrieval.find import find
from advent_spiders.reading.retrieval.sentences import units
from advent_spiders.reading.variant import Variant

SEEDS = range(6)
TEXT = [
    *("tide", "Tides", "moon", "潮汐", "İ", "ß", "🌊", "é", "x" * 300, "2024-05-06", "²"),
    *(" ", " ", " ", ". ", "。", "\n", "\n\n", "\r\n", "\t", "\xa0", "\u2028", "\u200b", "\x0c"),
    *("\n# ", "\n```\n", "\n| ", "\n- ", "\n---\n", "> ", "`", "[", "](", ")", "\\", ":", '"', ","),
]
CONTENT_TAGS = [
    *("div", "p", "span", "a href=/u/x", "b", "i", "ul", "ol", "li", "table", "tr", "td", "th"),
    *("h1", "h2", "pre", "code", "blockquote", "sup", "dl", "dd", "br", "article", "x-y"),
]
OTHER_TAGS = [
    *("main", "nav", "math", "mfrac", "img", "meta", "time", "title", "script", "style", "head"),
    *("body", "html", "template", "noscript", "button", "caption", "item", "o:p", "frame", "base"),
]
ATTRIBUTES = [
    *("", "", "", "id=a", "id=S:1", "id=B:1", "hidden", "class=post-body", "class=share"),
    *("class=author", "class=katex-mathml", "class=comments", "colspan=²", "rowspan=3", "start=٣"),
    *("href=//[", "rel=next href=?page=2", "alt=']('", "data-tex='&#1;'", "type=math/tex"),
    *("type=application/ld+json", "http-equiv=refresh content=0;x", "data-author='&#11;'"),
]
OPENINGS = [
    *(b"", b"%PDF-1.4", b"PK\x03\x04", b"\x89PNG\r\n", b"GIF89a", b"\xff\xfe", b"<rss>", b"{}"),
    *(b"<?xml ?><a>", b"<meta charset=big5>", b"<feed><entry>"),
]
LABELS = ["", "text/html", "text/csv", "text/markdown", "application/json", "text/xml;charset=x"]


def some_text(rng, most=200):
    return "".join(rng.choices(TEXT, k=rng.randrange(most)))


def soup(rng):
    parts = []
    for _ in range(rng.randrange(80)):
        tag = rng.choice(CONTENT_TAGS * 3 + OTHER_TAGS)
        opening = f"<{tag} {rng.choice(ATTRIBUTES)}>"
        parts += (rng.choice([opening, opening, f"</{tag.split()[0]}>"]), some_text(rng, 4))
    return "<html>" + "".join(parts)


@pytest.mark.parametrize("seed", SEEDS)
def test_tag_soup_is_read_and_its_anchors_start_lines(seed):
    rng = random.Random(seed)
    for _ in range(120):
        url = rng.choice(["https://example.org/forum/1", "https://example.org/", ""])
        format = rng.choice(["article", "article", *FORMATS])
        html, variant = soup(rng).encode(), Variant(format=format, include_links=rng.random() < 0.5)
        document = read_variant(html, "text/html", url, variant, collect_links=True)
        assert "\0" not in document.text
        assert all(at == 0 or document.text[at - 1] == "\n" for at in document.anchors.values())


@pytest.mark.parametrize("seed", SEEDS)
def test_every_visible_word_is_written_once(seed):
    rng = random.Random(seed)
    for _ in range(100):
        tags = rng.choices(CONTENT_TAGS, k=30)
        marks = (rng.choice([f"<{tag}>", f"</{tag.split()[0]}>"]) for tag in tags)
        html = "".join(f"{mark}w{number}w " for number, mark in enumerate(marks))
        text = html_to_markdown(html, "https://example.org/", rng.random() < 0.5)
        assert [text.count(f"w{number}w") for number in range(30)] == [1] * 30, html


@pytest.mark.parametrize("seed", SEEDS)
def test_any_bytes_give_text_or_a_clear_error(seed):
    rng = random.Random(seed)
    outcomes = set()
    for _ in range(100):
        rest = rng.choice([rng.randbytes(60), some_text(rng).encode(), soup(rng).encode()])
        try:
            document = read(rng.choice(OPENINGS) + rest, rng.choice(LABELS), "https://e.org/")
            outcomes.add(type(document.text.encode()))
        except AdventError as error:
            outcomes.add(error.code)
    assert outcomes - {"too_large"} == {bytes, "unsupported"}


@pytest.mark.parametrize("seed", SEEDS)
def test_units_cover_the_text_and_passages_lie_on_their_edges(seed):
    rng = random.Random(seed)
    for _ in range(100):
        text, query = some_text(rng), some_text(rng, 6)
        spans = units(text)
        assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
        assert all(text[h.start :].strip() for h in headings(text))
        passages = best_passages(text, query, 5)
        assert all(a.score >= b.score > 0 for a, b in pairwise(passages))
        edges = sorted((passage.start, passage.end) for passage in passages)
        assert all(a[1] <= b[0] for a, b in pairwise(edges))
        assert {a for a, _ in edges} <= {a for a, _ in spans}
        assert {b for _, b in edges} <= {b for _, b in spans}
        assert estimate_tokens(condense(text, query, 100)) <= 115


@pytest.mark.parametrize("seed", SEEDS)
def test_windows_hold_every_hit_once(seed):
    rng = random.Random(seed)
    for _ in range(100):
        text = some_text(rng, 600)
        windows = find(text, "TIDE", context=rng.randrange(400))
        hits = [text[a:b].lower() for window in windows for a, b in window.hits]
        assert hits == ["tide"] * text.lower().count("tide")
        assert all(w.start <= a < b <= w.end <= len(text) for w in windows for a, b in w.hits)
        assert all(a.end <= b.start for a, b in pairwise(windows))
