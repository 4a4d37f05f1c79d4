import pytest

from advent_spiders.reading.passages import best_passages, condense, estimate_tokens
from advent_spiders.reading.read import read
from advent_spiders.reading.retrieval.language import other_language
from advent_spiders.reading.retrieval.terms import terms
from tests.support.shared import SHARED, needs_shared

FILLER = "\n\n".join(f"Harbour note {n} records the weather. Nothing happened." for n in range(40))


def best(text, query):
    passage = best_passages(text, query, 1)[0]
    return text[passage.start : passage.end]


@pytest.mark.parametrize(
    ("answer", "query"),
    [
        ("Dr. Lee repaired the lighthouses in 1.5 days.", "Who repairs a lighthouse?"),
        ("The lighthouse is red.", "lihgthouse colour"),
        ("灯塔建于一八九零年。", "灯塔是什么时候建的？"),
        ("灯台は赤いです。", "灯台の色"),
        ("Маяки построили давно.", "маяк"),
        ("ประภาคารสร้างเมื่อนานมาแล้ว", "ประภาคาร"),
        ("To be or not to be.", "to be"),
        ("```py\nlamp = light()\n\nlamp.turn(3). Stop\n```", "lamp turn"),
        ("| Dover | 6.7 m. High | chalk |", "chalk"),
    ],
)
def test_the_answer_comes_whole(answer, query):
    found = best(f"{FILLER}\n\n{answer}\n\n{FILLER}", query)
    assert answer in found
    assert len(found) < 700


def test_a_passage_names_its_terms_and_section_and_stays_in_it():
    text = "# Guide\n\n## Linux\n\nRun the installer as root.\n\n## Mac\n\nRun the installer twice."
    first, second = best_passages(text, "installing on mac", 5)
    assert (first.section, first.terms) == ("Guide > Mac", ["mac", "installing"])
    assert text[first.start : first.end] == "## Mac\n\nRun the installer twice."
    assert second.section == "Guide > Linux"
    assert first.score > second.score


def test_a_slip_is_in_the_word_and_not_in_its_stem():
    assert best_passages("# Mechanism\n\nThe mechanism is simple.", "methane", 5) == []
    assert best_passages("The lighthouse is red.", "lihgthouse", 5)[0].terms == ["lighthouse"]


def test_a_row_is_found_by_the_head_of_its_table():
    head = "|  | Limit for releases |  |\n| --- | --- | --- |\n|  | to air | to water |\n"
    tables = (head + "".join(f"| Gas {n}{k} | 1 | 2 |\n" for k in range(9)) for n in range(6))
    text = "Limits for releases to air are listed here.\n\n" + "\n".join(tables)
    found = best(text.replace("Gas 46", "Methane"), "limit for methane releases to air")
    assert found.startswith(head) and "| Methane | 1 | 2 |" in found


@needs_shared
def test_the_methane_row_of_a_real_document():
    body = (SHARED / "corpus/pdf/eu-001.pdf").read_bytes()
    text = read(body, "application/pdf", "https://example.org/a.pdf").text
    found = best(text, "what is the reporting threshold for methane releases to air")
    assert found.index("to air kg/year") < found.index("| Methane (CH4) | 100 000 |")


@pytest.mark.parametrize(
    ("question", "text", "language"),
    [
        ("如何删除文件夹", "This is how a folder is deleted.", "English"),
        ("delete folder", "用 rm 命令可以删除 folder 里的文件。", "Chinese"),
        ("フォルダを削除するには", "如何删除文件夹", "Chinese"),
        ("как удалить папку", "Wie man die Ordner nicht löscht", "German"),
        ("how is a folder deleted", "Как удалить папку", "Cyrillic script"),
        ("delete folder", "Wie man die Ordner nicht löscht", ""),
        ("die on error", "This is how a script ends.", ""),
        ("α decay rate", "This is the rate of decay.", ""),
        ("what is 乌龙茶", "This is the tea.", ""),
        ("如何删除", "rm -rf", ""),
    ],
)
def test_another_language_is_named_only_when_sure(question, text, language):
    assert other_language(question, [text]) == language


def test_terms_together_beat_terms_apart():
    apart, together = "The tide was low in spring.", "The spring tide was very low."
    assert together in best(f"{apart}\n\n{FILLER}\n\n{together}", "spring tide")


def test_a_definition_beats_a_mention():
    text = f"They fear a neap.\n\n{FILLER}\n\nA neap is a tide of small range."
    assert "small range" in best(text, "What is a neap?")


@pytest.mark.parametrize("query", ["zebra", "", "?!", "what is the zebra", "气球"])
def test_no_match_gives_nothing(query):
    assert best_passages(f"{FILLER} 天气很好。", query, 5) == []


def test_condense_keeps_the_lead_and_the_answer_in_order():
    text = f"# Log\n\n{FILLER}\n\n## Repairs\n\nThe lighthouse was painted.\n\n{FILLER}"
    short = condense(text, "lighthouse", 200)
    assert short.startswith("# Log\n\nHarbour note 0")
    assert "[…]\n\n## Repairs\n\nThe lighthouse was painted." in short
    assert 150 < estimate_tokens(short) <= 200
    assert condense(text, "lighthouse", 10_000) == text
    assert condense(text, "zebra", 50).startswith("# Log")


def test_chinese_costs_more_tokens_a_character():
    assert (estimate_tokens("tide" * 10), estimate_tokens("潮汐" * 20)) == (10, 40)


@pytest.mark.parametrize("asked", ["%s string", "%s中的string"])
@pytest.mark.parametrize("language", ["C", "C++", "C#"])
def test_c_and_its_namesakes_are_different_words(language, asked):
    text = "\n\n".join(f"## Part\n\nIn {name} a string is text." for name in ("C#", "C", "C++"))
    best = best_passages(text, asked % language, 1)[0]
    assert f"In {language} a" in text[best.start : best.end]


def test_signs_belong_only_to_a_languages_name():
    assert terms("学C++17和F#") == ["学", "c++", "17", "和", "f#"]
    assert terms("count++ a+b page#top c#d") == ["count", "a", "b", "page", "top", "c", "d"]
