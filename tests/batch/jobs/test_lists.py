"""Lists as people and spreadsheets save them."""

import pytest

from advent_spiders.errors import AdventError
from mcp_front.batch.jobs.lists import MAX_ITEMS, ListFile

QUERIES = ["tea, green", "绿茶"]
URLS = ["https://a.example/x,y", "b.example"]


def read(tmp_path, name, text, encoding="utf-8", **options):
    path = tmp_path / name
    path.write_bytes(text.encode(encoding))
    return [item for _, item in ListFile(path, name.startswith("urls"), **options).read()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.txt", "# mine\r\n\r\n tea, green \r\n绿茶\u3000\r\ntea, green\r\n\x1a"),
        ("q.txt", 'Query\tNote\r\n"tea, green"\tx\r\n绿茶\t\r\n'),
        ("q.txt", "query\ntea, green\n绿茶"),
        ("q.csv", '"tea, green"\r\n""\r\n绿茶\r\n'),
        ("q.csv", '"tea, green",,\r\n,,\r\n绿茶,,\r\n'),
        ("q.csv", "query\ntea, green\n绿茶\n"),
        ("q.CSV", 'id, Search Term ,note\n1, "tea, green","two\nlines"\n2,绿茶\n3,,x\n'),
        ("q.csv", "sep=;\n序号;关键词：\n1;tea, green\n2;绿茶\n"),
        ("q.csv", "My list, May;\n;\nnote;query\na;tea, green\nnote;query\nb;绿茶\n"),
        ("q.csv", '```csv\nquery,clicks\n"tea, green",1\n绿茶,2\nTotal,3\n```\n'),
        ("q.tsv", '\tquery\n0\t"tea,\ngreen"\n1\t绿茶\n'),
    ],
)
def test_queries(tmp_path, name, text, encoding):
    assert read(tmp_path, name, text, encoding) == QUERIES


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("urls.txt", "#old.example\nhttps://a.example/x,y\n\nb.example"),
        ("urls.csv", "Link\nhttps://a.example/x,y\nb.example\n"),
        ("urls.csv", "Page;URL\nA;https://a.example/x,y\nB;b.example\n"),
        ("urls.csv", 'Shop,Where\nA,"https://a.example/x,y"\nB,b.example\n'),
        ("urls.csv", 'Page,Where\nA,"https://a.example/x,y"\nB,b.example\n'),
        ("urls.csv", "A;https://a.example/x,y\nB;b.example\n"),
    ],
)
def test_addresses(tmp_path, name, text):
    assert read(tmp_path, name, text) == URLS


@pytest.mark.parametrize(
    "text",
    ["医院\n学校", "кино", "καλά", "שלום", "سلام", "coração\nniño", "Python和Java", "é и кино"],
)
def test_utf_8_is_read_without_a_word(tmp_path, text):
    (path := tmp_path / "q.txt").write_bytes(text.encode())
    assert [item for _, item in ListFile(path, False).read(pytest.fail)] == text.split("\n")


@pytest.mark.parametrize(
    ("text", "encoding", "taken_for"),
    [
        ("医院\n学校", "gbk", "UTF-8"),
        ("coração", "windows-1252", "GBK"),
        ("São Paulo\nação", "latin1", "GBK"),
        ("кино\nмама", "cp1251", "GBK"),
        ("погода в Москве", "cp1251", "Windows-1252"),
        ("醫院\n學校", "big5", "Windows-1252"),
        ("東京の天気", "Shift-JIS", "GBK"),
    ],
)
def test_a_garbled_list_is_refused_until_its_encoding_is_given(tmp_path, text, encoding, taken_for):
    with pytest.raises(AdventError, match=f"was read as {taken_for}, but") as caught:
        read(tmp_path, "q.txt", text, encoding)
    assert "UTF-8" in caught.value.hint and "encoding =" in caught.value.hint
    lines = ListFile(tmp_path / "q.txt", False, encoding=encoding).read(pytest.fail)
    assert [item for _, item in lines] == text.split("\n")


@pytest.mark.parametrize("text", ["水", "谢谢"])
def test_gbk_that_passes_for_utf_8_is_not_read_silently(tmp_path, text):
    (path := tmp_path / "q.txt").write_bytes(text.encode("gbk"))
    warnings = []
    ListFile(path, False).read(warnings.append)
    assert "was read as UTF-8" in warnings[0]


def test_a_query_stays_as_it_was_typed(tmp_path):
    queries = ['"exact phrase"', "search", "#include <stdio.h>", "007", "a;b|c"]
    assert read(tmp_path, "q.txt", "\n".join(queries)) == queries
    assert read(tmp_path, "q.csv", 'q\n"green tea" price\n"""oolong"""') == [
        '"green tea" price',
        '"oolong"',
    ]
    assert read(tmp_path, "q.csv", "tea\nsearch\nC#\n") == ["tea", "search", "C#"]
    assert read(tmp_path, "q.csv", "query\n'-5 degrees\n'tis\n") == ["-5 degrees", "'tis"]


@pytest.mark.parametrize("column", ["Topic", "2"])
def test_a_column_is_chosen_by_heading_or_number(tmp_path, column):
    head = "query,topic\n" * (column != "2")
    assert read(tmp_path, "q.csv", f'{head}a,"tea, green"\nb,绿茶\n', column=column) == QUERIES


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("topic,owner\ntea,me\n", "no column headed 'query'; its first row is 'topic', 'owner'"),
        ("query,note\ntea, green,x\n", "Line 2 .* more cells"),
        ('query,note\n"tea,x\ncoffee,y\n', "line 2 is never closed"),
        ("query\n\n", "holds no query"),
        ("PK\x03\x04\x00\x00", "not a text file"),
        ("\n".join(map(str, range(MAX_ITEMS + 1))), "over 100,000 items"),
    ],
    ids=lambda value: value[:20],
)
def test_a_list_that_could_be_misread_is_refused(tmp_path, text, said):
    with pytest.raises(AdventError, match=said):
        read(tmp_path, "q.csv", text)


def test_a_comma_that_may_be_part_of_an_address_is_not_guessed_at(tmp_path):
    with pytest.raises(AdventError, match="no column headed 'url'"):
        read(tmp_path, "urls.csv", "\n".join(URLS))
