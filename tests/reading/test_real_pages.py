"""Checks on the captures and the labelled corpus, where they lie beside the repository."""

import importlib

import pytest

from advent_spiders.reading.document import StandIn
from advent_spiders.reading.read import read
from tests.support.shared import SHARED

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared material is absent")


def capture(name):
    body = (SHARED / "captures/sites" / name).read_bytes()
    return read(body, "text/html", "https://example.org/page")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mediawiki/wikipedia-page-math.html", "$A^{-1}A=I$"),
        ("csdn/article-math.html", "$\\dfrac{0}{0}$"),
        ("csdn/article-code.html", "```cpp\n#include <bits/stdc++.h>\n"),
        ("zhihu/answer-content-formulas.html", "$L = T - V$"),
        ("discourse/topic-page.html", "## sorairolake (February 20, 2026)"),
        ("wechat/article-full-size.html", "## 寻找Bug"),
    ],
)
def test_a_capture_keeps_its_structure(name, expected):
    document = capture(name)
    assert expected in document.text
    assert not document.shell


@pytest.mark.parametrize("name", ["js-shell-cerebral.html", "js-shell-boardgamegeek.html"])
def test_a_captured_shell_is_noticed(name):
    assert capture(f"walls/{name}").shell


def test_main_content_meets_its_targets(monkeypatch):
    monkeypatch.syspath_prepend(SHARED / "tools")
    scorer = importlib.import_module("score_extraction")
    records = scorer.load_corpus()
    outputs = {r["id"]: read(r["html"], "text/html", r["url"] or "").text for r in records}
    report = scorer.score(records, outputs)
    assert report["overall"]["f1"] >= 0.85
    assert report["by_page_type"]["forum"]["f1"] >= 0.80
    assert report["by_page_type"]["article"]["f1"] >= 0.90
    assert report["by_lang"]["zh"]["f1"] >= 0.89
    assert report["overall"]["code"] >= 0.92
    assert report["overall"]["table"] >= 0.93


@pytest.fixture
def corpus(monkeypatch):
    monkeypatch.syspath_prepend(SHARED / "tools")
    return {each["id"]: each for each in importlib.import_module("score_extraction").load_corpus()}


def test_only_a_true_teaser_is_taken_for_a_stand_in(corpus):
    kinds = {n: read(r["html"], "text/html", r["url"] or "").stand_in for n, r in corpus.items()}
    # That one ends after two sentences, in an offer to subscribe.
    assert {n: kind for n, kind in kinds.items() if kind} == {"zyte-042bb7b5fe": StandIn.TEASER}


@pytest.mark.parametrize(
    ("name", "price"),
    [("wcxb-0591", "$239.99"), ("wcxb-2991", "EUR 355.58"), ("wcxb-3052", "59,99€")],
)
def test_a_shop_s_page_keeps_its_price(corpus, name, price):
    assert price in read(corpus[name]["html"], "text/html", corpus[name]["url"]).text[:3_000]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("B121/page.html", "Depth 7 12 m quay"),
        ("B122/page.html", "```\nif depth < 2:\n    close_gate()"),
        ("B124/page.html", r"3\*4\*5"),
        ("B125/page.html", "Unlike most small ports"),
        ("B126/page.html", "### Wiring\n\nConnect power and signal"),
        ("B128/accents.pdf", "jetée sera fermée en août"),
        ("B140/drawing.pdf", "The mooring bolt"),
        ("B141/rules.docx", "## 2.1 Fuel"),
        ("B142/chart.odp", "| Autumn | 938 |"),
        ("B142/chart.odt", "| Autumn | 938 |"),
        ("B142/remark.pptx", "has not agreed"),
        ("B143/page.html", "```python\ndepth = 61"),
        ("B145/page.html", r"$\frac{a+b}{2}$"),
        ("B148/order.pdf", "| Contact: | Ann Smith |"),
    ],
)
def test_a_reported_file_reads_rightly(name, expected):
    document = read((SHARED / "faults" / name).read_bytes(), "", "https://example.org/a")
    assert expected in document.text and not document.warnings
