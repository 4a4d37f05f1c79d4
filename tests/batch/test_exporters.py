"""The three feed formats, alone and under `scrapy crawl`."""

import csv
import io
import json
import random
import re
import sys

import pytest
from markdown_it import MarkdownIt

from pipelines.exporters import CsvExporter, JsonLinesExporter, MarkdownExporter
from tests.support import pages
from tests.support.processes import run
from tests.support.shared import ROOT


def exported(kind, *items, file=None, **options):
    file = file or io.BytesIO()
    exporter = kind(file, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def search(title, url="https://example.org/", **more):
    return {"query": "茶", "results": [{"title": title, "url": url, **more}]}


def test_csv_starts_with_one_mark_and_one_heading_even_when_appended_to():
    file = io.BytesIO()
    exported(CsvExporter, search("绿茶"), file=file)
    data = exported(CsvExporter, search('红茶, "black"\nand more'), file=file)
    assert data.startswith(b"\xef\xbb\xbf") and data.count(b"\xef\xbb\xbf") == 1
    assert data.endswith(b"\r\n")
    assert [row["title"] for row in table(data)] == ["绿茶", '红茶, "black"\nand more']


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "＝", "＋", " =", "\t", "\u200b="])
def test_no_cell_is_a_formula(start):
    [row] = table(exported(CsvExporter, search(f"{start}SUM(A1)", authors=[f"{start}1", "B"])))
    assert (row["title"], row["authors"]) == (f"'{start}SUM(A1)", f"'{start}1, B")


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Tea;=1+1;x", "Tea;'=1+1;x"),
        ("Sum\n=2+2\n-2+2\n- 2*2", "Sum\n'=2+2\n'-2+2\n'- 2*2"),
        ("a;- b\t*SUM(A1)", "a;'- b\t*SUM(A1)"),
        ("a\n- cmd|' /c calc'!A0", "a\n'- cmd|' /c calc'!A0"),
        ("a,=1", None),
        ("-1,200.5", None),
        ("Teas:\n- green (raw)\n  + [black](https://a.example/)\n---\n-5 °C;-3.5%;-$2;-;x", None),
    ],
)
def test_a_formula_inside_a_cell_is_marked_and_prose_is_not(text, written):
    [row] = table(exported(CsvExporter, search(text)))
    assert row["title"] == (written or text)


@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_is_a_formula_wherever_a_spreadsheet_splits(delimiter):
    rng = random.Random(1)
    parts = [*",;\t\n\r\"' =+-@*&＝", "- ", "-5", "tea", "SUM(A1)", "cmd|x!A0", "1+1"]
    texts = ("".join(rng.choices(parts, k=rng.randrange(9))) for _ in range(9000))
    items = [dict(zip("abc", row, strict=True)) for row in zip(texts, texts, texts, strict=True)]
    data = exported(CsvExporter, *items, delimiter=delimiter, fields_to_export=list("abc"))
    for split in ",;\t":
        rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=split)
        signed = [cell for row in rows for cell in row if re.match(" *[-+=@＝]", cell)]
        assert signed
        for cell in signed:
            assert re.match(r' *(\+ |-+([\s,;"]|$)|-\d)', cell)
            # A first column's number runs into the next quote, which no formula may do.
            assert not re.match(r'(?!-5[,;]").*(SUM\(|cmd\||1\+1)', cell)


def test_a_control_character_hides_no_formula():
    [row] = table(exported(CsvExporter, search("\x00\r=1+1 \ud83d")))
    assert row["title"] == "'\n'=1+1 ?"


def test_a_cell_fits_excel_and_says_that_it_was_cut():
    [row] = table(exported(CsvExporter, search("t", content="😀" * 20_000)))
    assert 32_700 < len(row["content"].encode("utf-16-le")) / 2 <= 32_767
    assert row["content"].endswith("😀 [cut to fit a cell]")


def test_a_failure_in_the_first_row_costs_no_column():
    failure = {"url": "https://a.example/", "error": "Gone.", "code": "not_found"}
    page = {"url": "https://b.example/", "totalLength": 4, "matches": [{"context": "text"}]}
    first, second = table(exported(CsvExporter, failure, page))
    assert (first["error"], second["passages"]) == ("Gone. (not_found)", "text")


def test_a_map_keeps_its_titles_when_the_first_page_has_none():
    listed = [{"url": "https://a.example/"}, {"url": "https://b.example/", "title": "B"}]
    assert [row["title"] for row in table(exported(CsvExporter, *listed))] == ["", "B"]


def test_scrapys_choice_of_fields_is_kept():
    data = exported(CsvExporter, search("绿茶"), fields_to_export={"title": "Name", "rank": "No"})
    assert table(data) == [{"Name": "绿茶", "No": "1"}]


def test_a_line_of_json_is_one_line_for_every_reader():
    item = {"content": "茶\u2028a\x85b\nc"}
    [line] = exported(JsonLinesExporter, item).decode().splitlines()
    assert json.loads(line) == item and "茶" in line


def test_markdown_keeps_a_results_text_as_text():
    item = search("[a](b) <img> *x*", "https://example.org/a_(b) c", description="1. # one &amp;")
    scripted = search("Run", "javascript:alert(1)")
    html = MarkdownIt().render(exported(MarkdownExporter, item, scripted).decode())
    assert '<a href="https://example.org/a_%28b%29%20c">[a](b) &lt;img&gt; *x*</a>' in html
    assert "<p>1. # one &amp;amp;</p>" in html
    assert (html.count("<h2>茶</h2>"), html.count("<li>"), html.count("<a ")) == (1, 2, 1)


def test_a_page_cut_inside_code_does_not_swallow_the_next():
    cut = {"url": "https://a.example/", "content": "```\ncode", "truncated": True}
    whole = {"url": "https://b.example/", "title": "Next", "content": "Some **bold** text"}
    html = MarkdownIt().render(exported(MarkdownExporter, cut, whole).decode())
    assert ">Next</a></h2>" in html and "<strong>bold</strong>" in html


def test_scrapy_crawl_gives_a_row_for_each_result(web, env, tmp_path):
    web.route(pages.BING, pages.bing(pages.hits(3, "绿茶")))
    outputs = [part for end in ("csv", "md", "jsonl") for part in ("-O", tmp_path / f"out.{end}")]
    words = ["crawl", "engine", "-a", "q=绿茶", "-a", "engines=bing", *outputs]
    done = run([sys.executable, "-m", "scrapy", *words], env, cwd=ROOT)
    assert "ERROR" not in done.stderr
    rows = table((tmp_path / "out.csv").read_bytes())
    assert [(row["query"], row["rank"], row["title"]) for row in rows] == [
        ("绿茶", str(n + 1), f"All about 绿茶 {n}") for n in range(3)
    ]
    report = (tmp_path / "out.md").read_text(encoding="utf-8")
    assert report.startswith("## 绿茶\n\n- [All about 绿茶 0](https://example.org/0)\n")
    assert json.loads((tmp_path / "out.jsonl").read_bytes())["totalResults"] == 3
