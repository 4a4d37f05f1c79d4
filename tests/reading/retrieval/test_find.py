"""`find` matches what a reader sees, and transcripts."""

import random
from pathlib import Path

import pytest

from advent_spiders.reading.formats.transcript import transcript
from advent_spiders.reading.read import read
from advent_spiders.reading.retrieval.find import find

CUES = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:02,000 --> 00:00:03,000\n{}\n"
MANUAL = Path("/usr/share/doc/python3/html/library/subprocess.html")


def found(text, needle):
    return [text[start:end] for window in find(text, needle) for start, end in window.hits]


@pytest.mark.parametrize(
    ("before", "hit", "after", "needle"),
    [
        ("", "The *tide* is ***very*** high", ".", "the tide is very high"),
        ("", "a _low_ and ~~old~~ __tide", "__", "a low and old tide"),
        ("Now ", "call `f(*a, **b)` twice", "", "call f(*a, **b) twice"),
        ("", "see [the **map**](https://a.test/x_(y)) first", "", "see the map first"),
        ("", "2 \\* 3 \\<b", ">", "2 * 3 <b"),
        ("> ", "one\\\n> two", "", "one two"),
        ("| ", "Dover | 6.7", " |", "Dover 6.7"),
        ("", "went\n\n[Page 2]\n\non", "", "went on"),
        ("", "went\n\n[1:02] on", "", "went on"),
        ("", "潮水**很高**，真的", "", "潮水很高，真的"),
        ("", "用 `pip` 安装", "", "用pip安装"),
        ("a ", "**b**", "", "**b**"),
    ],
)
def test_markup_does_not_part_a_phrase(before, hit, after, needle):
    assert found(before + hit + after, needle) == [hit]


@pytest.mark.parametrize(
    ("text", "needle"),
    [
        ("2*3", "23"),
        ("a_b_c", "abc"),
        ("`*a*` b", "a b"),
        ("```\nx *a* b\n```", "x a b"),
        ("a|b", "ab"),
    ],
)
def test_signs_that_a_reader_sees_are_not_skipped(text, needle):
    assert found(text, needle) == []


@pytest.mark.parametrize(
    ("first", "second", "needle"),
    [("rows to", "the <i>far</i> bank", "rows to the far bank"), ("划到对", "岸去", "划到对岸去")],
)
def test_a_phrase_may_span_two_cues(first, second, needle):
    text = CUES.format(first, second)
    assert found(text, needle) == [text[text.index(first) : -1]]


@pytest.mark.skipif(not MANUAL.exists(), reason="needs python3-doc")
def test_a_sentence_of_pythons_manual():
    text = read(MANUAL.read_bytes(), "text/html", "https://a.test/").text
    assert found(text, "The timeout argument is passed")


def test_a_transcript_breaks_after_a_sentence_and_drops_rolled_lines():
    cues = [
        ("00:01", "<v Ann>We row"),
        ("00:40", "far &amp; wide."),
        ("00:45", "far &amp; wide.\nThen"),
    ]
    cues.append(("1:00:00", "<c.red>rest</c>"))
    text = "WEBVTT\n\n" + "".join(f"{at}.000 --> {at}.900 line:0\n{say}\n\n" for at, say in cues)
    assert transcript(text) == "[0:01] Ann: We row far & wide.\n\n[0:45] Then\n\n[1:00:00] rest"


@pytest.mark.parametrize(
    "subtitles",
    [
        CUES.format("We&#xE0041;&#x202E; row", "&#xE0042;"),
        r'{"segments": [{"startTime": 1, "body": "We\udb40\udc41\u202e row"}]}',
        r'{"segments": [{"startTime": 1, "speaker": "\udb40\udc41", "body": "We row"}]}',
    ],
)
def test_escapes_bring_no_invisible_character_into_a_transcript(subtitles):
    assert transcript(subtitles) == "[0:01] We row"


def test_a_long_text_gives_every_match_once_wherever_it_is_divided():
    chance = random.Random(22)
    spellings = ["high water", "**high** water", "[High](http://a.test/b)\nwa`ter`"]
    hits = [chance.choice(spellings) for _ in range(400)]
    text = "".join(
        f"{hit} {'x ' * chance.randrange(90)}{chance.choice(['', chr(10) * 2])}" for hit in hits
    )
    assert len(found(text, "high water")) == len(hits)
