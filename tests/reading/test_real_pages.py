"""Checks on the captures and the labelled corpus, where they lie beside the repository."""

import importlib

import pytest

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
