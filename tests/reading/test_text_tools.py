import subprocess
import sys
from pathlib import Path

import pytest

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.markdown.links import strip_links
from advent_spiders.reading.markdown.outline import headings, section_at
from advent_spiders.reading.retrieval.find import MAX_WINDOW, find
from advent_spiders.reading.retrieval.terms import terms


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ('[a](http://e.org/x_(y) "T") and [b [1]](<c d>)', "a and b [1]"),
        ("[![Build](b.svg)](ci) ![](x.png)", "![Build]() ![]()"),
        ("[a][r] [R] [x][y] a[0]\n\n[r]: http://e.org\n", "a R [x][y] a[0]\n\n"),
        ("`f[0](x)`\n\n```\n[a](b)\n```\n[c](d)", "`f[0](x)`\n\n```\n[a](b)\n```\nc"),
        ("\\[a](b) [^1]\n\n[^1]: See/also", "\\[a](b) [^1]\n\n[^1]: See/also"),
    ],
)
def test_strip_links(markdown, expected):
    assert strip_links(markdown) == expected


def test_outline_skips_code_and_names_sections():
    text = "# A\n\n```sh\n# no\n```\n\n### [C#](x) ##\n\nB\n---\n\n#tag\n\n### D {#d}\nend"
    found = headings(text)
    assert [(h.level, h.title) for h in found] == [(1, "A"), (3, "C#"), (2, "B"), (3, "D")]
    assert section_at(found, len(text)) == "A > B > D"
    assert section_at(found, found[1].start) == "A > C#"
    assert section_at(found[1:], 0) == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Running CAFÉS, max_size", ["run", "cafe", "max", "size"]),
        ("用Ｐｙｔｈｏｎ看天气", ["用", "python", "看天", "天气"]),
        ("Книги книга", ["книг", "книг"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("!?", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def hits(text, needle, **options):
    return [text[a:b] for window in find(text, needle, **options) for a, b in window.hits]


def test_find_folds_case_without_moving_offsets():
    assert hits("İİ Straße STRASSE", "strasse") == ["Straße", "STRASSE"]
    assert hits("Tide tide", "tide", match_case=True) == ["tide"]


def test_find_takes_text_literally_but_forgives_spaces_and_quotes():
    assert hits("a.b axb (c", "a.b") == ["a.b"]
    assert hits("it’s\nhere", "it's here") == ["it’s\nhere"]
    assert hits("abc", "") == []


def test_find_by_pattern():
    assert hits("v1.2\nv10.3", r"^v\d+|x*", regex=True) == ["v1", "v10"]


def test_near_matches_share_a_window_up_to_its_cap():
    assert [(w.start, w.end) for w in find("a--a" + "-" * 20 + "a", "a", context=2)] == [
        (0, 6),
        (22, 25),
    ]
    windows = find("the tide " * 2_000, "tide")
    assert sum(len(window.hits) for window in windows) == 2_000
    assert max(window.end - window.start for window in windows) <= MAX_WINDOW


@pytest.mark.parametrize(
    ("pattern", "words"),
    [("(a", "not a valid"), ("(a|aa)+$", "took more than"), ("(a{1000}){1000}", "repeats")],
)
def test_a_bad_or_endless_pattern_is_an_invalid_argument(pattern, words):
    with pytest.raises(AdventError, match=words) as caught:
        find("a" * 60 + "b", pattern, regex=True)
    assert caught.value.code is Code.INVALID_ARGUMENT


def test_the_light_modules_load_no_parser():
    code = (
        "import sys\n"
        "from advent_spiders.reading import document, passages, read\n"
        "from advent_spiders.reading.retrieval import find\n"
        "print({'lxml', 'trafilatura', 'PIL', 'pypdfium2', 'regex'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2])
    assert output.strip() == b"set()"
