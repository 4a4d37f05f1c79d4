import random
import re
import shutil
import subprocess
import sys

import pytest

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.read import read
from tests.support.pdfs import draw, pdf
from tests.support.shared import ROOT


def read_pdf(*pages, **options):
    return read(pdf(*pages, **options), "text/html", "https://example.org/a")


def test_pages_are_marked_and_chinese_is_read():
    document = read_pdf(
        draw("Spring", size=20) + draw("The tide rises twice a day along this coast.", y=660),
        draw("今日天气很好"),
    )
    assert document.text == (
        "[Page 1]\n\n# Spring\n\nThe tide rises twice a day along this coast.\n\n"
        "[Page 2]\n\n今日天气很好"
    )
    assert document.page_starts == [0, document.text.index("[Page 2]")]
    assert document.anchors["page=2"] == document.page_starts[1]
    assert (document.title, document.author, document.date) == ("Tides", "A. Writer", "2024-05-06")


def test_wrapped_lines_join_and_paragraphs_part():
    lines = [
        "The moon pulls at the sea, and the sea an-",
        "swers with a tide that comes in and goes",
        "out.",
    ]
    content = "".join(draw(line, y=700 - 12 * n) for n, line in enumerate(lines))
    assert read_pdf(content + draw("So it goes.", y=650)).text.endswith(
        "the sea answers with a tide that comes in and goes out.\n\nSo it goes."
    )


LEFT = [draw(f"Left column, line {n} of the running text", 72, 700 - 12 * n) for n in range(4)]
RIGHT = [draw(f"Right column, line {n} of the running text", 320, 700 - 12 * n) for n in range(4)]


@pytest.mark.parametrize(
    "order",
    [LEFT + RIGHT, RIGHT + LEFT, [part for row in zip(LEFT, RIGHT, strict=True) for part in row]],
    ids=["left first", "right first", "row by row"],
)
def test_columns_read_in_order_however_they_were_drawn(order):
    text = read_pdf("".join(order)).text
    places = [
        text.index(f"{side} column, line {n}") for side in ("Left", "Right") for n in range(4)
    ]
    assert places == sorted(places)


def test_a_table_reads_by_rows():
    rows = [("Port", "High"), ("Dover", "6.7"), ("Leith", "5.6"), ("Hull", "7.5")]
    content = "".join(
        draw(cell, 72 + 200 * column, 700 - 14 * line)
        for line, row in enumerate(rows)
        for column, cell in enumerate(row)
    )
    assert read_pdf(content).text.endswith(
        "| Port | High |\n| --- | --- |\n| Dover | 6.7 |\n| Leith | 5.6 |\n| Hull | 7.5 |"
    )


def test_page_numbers_go_and_text_stays():
    def sheet(number):
        lines = "".join(draw(f"Row {number}.{n}", y=700 - 12 * n) for n in range(8))
        return draw("Tide tables", y=750) + lines + draw(f"Page {number + 7} of 90", y=40)

    text = read_pdf(*map(sheet, range(4))).text
    assert text.count("Row") == 32
    assert text.count("Tide tables") == 1 and "of 90" not in text


def test_a_page_without_text_is_named():
    assert read_pdf(draw("One"), "").warnings == [
        "These pages have no text (scanned, blank or damaged): 2. "
        "To see one, pass `screenshot` with #page=N."
    ]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (pdf("0 0 99 99 re f"), Code.UNSUPPORTED, "scanned"),
        (pdf(draw("One"), trailer=LOCK), Code.UNSUPPORTED, "locked with a password"),
        (b"%PDF-1.4\nnothing more", Code.UNSUPPORTED, "damaged"),
        (pdf(*[""] * 2001), Code.TOO_LARGE, "2,001 pages"),
    ],
    ids=["scanned", "locked", "damaged", "long"],
)
def test_an_unreadable_pdf_says_why(body, code, words):
    with pytest.raises(AdventError, match=words) as caught:
        read(body, "application/pdf", "https://example.org/a.pdf")
    assert caught.value.code is code


def cells(rows, xs=(76, 176, 276), step=14):
    return "".join(
        draw(cell, x, 700 - step * line)
        for line, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=True)
        if cell
    )


LEDGER = [("Item", "Paid", "Owed"), ("Rope", "12", ""), ("Tar", "", "7"), ("Oil", "3", "")]
PIPED = (
    "| Item | Paid | Owed |\n| --- | --- | --- |\n| Rope | 12 |  |\n| Tar |  | 7 |\n| Oil | 3 |  |"
)
UPRIGHTS = "".join(f"{x} 654 m {x} 710 l S\n" for x in (72, 172, 272, 372))
RULED = UPRIGHTS + "".join(f"72 {710 - 14 * n} m 372 {710 - 14 * n} l S\n" for n in range(5))
COLUMNS_ONLY = UPRIGHTS + "".join(f"72 {y} 300 0.5 re f\n" for y in (710, 696, 654))


@pytest.mark.parametrize("rules", ["", RULED, COLUMNS_ONLY], ids=["none", "all", "columns"])
@pytest.mark.parametrize("turn", ["", "0 0.7 -0.7 0 600 0 cm\n"], ids=["upright", "sideways"])
def test_empty_cells_keep_their_place(rules, turn):
    text = read_pdf(
        turn + draw("Before", y=740) + rules + cells(LEDGER) + draw("After", y=600)
    ).text
    assert text == f"[Page 1]\n\nBefore\n\n{PIPED}\n\nAfter"


def test_a_wrapped_label_stays_with_its_figures():
    rows = [
        ("Gas", "Air", "Soil"),
        ("Methane from", "", ""),
        ("old mines", "100", "-"),
        ("氖气", "5", "2"),
    ]
    assert "| Methane from old mines | 100 | - |\n| 氖气" in read_pdf(cells(rows, step=12)).text


def test_a_list_is_no_table():
    rows = [(f"{n}.", f"Check rope number {n}") for n in range(1, 5)]
    assert "|" not in read_pdf(cells(rows, (72, 100))).text


def test_first_and_last_lines_that_differ_in_a_number_are_kept():
    body = "".join(draw("Mooring and fuel", y=700 - 12 * n) for n in range(8))
    ends = [(f"Receipt {n}", f"Total {n * 11}") for n in range(1, 6)]
    text = read_pdf(*(draw(a, y=750) + body + draw(b, y=40) for a, b in ends)).text
    assert all(line in text for pair in ends for line in pair)


def test_raised_figures_stay_apart():
    shown = "BT /F1 12 Tf 72 700 Td (Add 10) Tj 5 Ts /F1 7 Tf (-3) Tj 0 Ts /F1 12 Tf ( g per m) Tj"
    assert read_pdf(f"{shown} 5 Ts /F1 7 Tf (2) Tj ET").text.endswith("Add 10⁻³ g per m²")


def test_form_values_stand_beside_their_labels():
    fields = (
        "<</Subtype/Widget/FT/Tx/T(a)/V(Ada Reed)/Rect[120 696 300 712]>>"
        "<</Subtype/Widget/FT/Btn/T(b)/V/Yes/AS/Yes/AP<</N<</Yes 3 0 R>>>>/Rect[120 656 132 668]>>"
    )
    labels = draw("Name:") + draw("Member:", y=660)
    text = read_pdf(labels, page=f"/Annots[{fields}]", catalog="/AcroForm<</Fields[]>>").text
    assert "Name: Ada Reed\n" in text and text.endswith("Member: [x]")


def test_chinese_columns_drawn_row_by_row():
    rows = [
        (f"左栏第{n}行讲的是码头维修期间渔船停靠", f"右栏第{n}行讲的是每天应当缴纳多少费用")
        for n in "一二三四"
    ]
    text = read_pdf(cells(rows, (72, 320))).text
    assert text.index("左栏第四") < text.index("右栏第一") and "|" not in text


def test_a_ligature_keeps_its_letters_in_order():
    glyphs = "<01> <0645> <02> <06440627> <03> <0633>"
    mapping = f"1 begincodespacerange <00> <ff> endcodespacerange 3 beginbfchar {glyphs} endbfchar"
    widths = "/FirstChar 1/LastChar 3/Widths[500 500 500]"
    font = f"/F3 <</Subtype/Type1/BaseFont/Helvetica{widths}/ToUnicode 6 0 R>>"
    shown = "BT /F3 12 Tf 300 700 Td <010203> Tj ET"
    assert read_pdf(shown, fonts=font, stream=mapping).text.endswith("سلام")


def test_pages_that_cannot_be_trusted_are_named():
    font = (
        "/F3 <</Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Subtype"
        "/CIDFontType2/BaseFont/X/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)>>>>]>>"
    )
    noise = "BT /F3 12 Tf 72 700 Td <0037004b00480057> Tj ET"
    scan = "q 612 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q\n" + draw("Stamp")
    garbled, pictured = read_pdf(draw("Fine"), noise, scan, fonts=font).warnings
    assert "may be noise: 2." in garbled
    assert "mostly picture" in pictured and ": 3." in pictured


@pytest.mark.skipif(not shutil.which("strace"), reason="strace shows the system calls")
def test_reading_a_file_opens_no_socket(tmp_path):
    (tmp_path / "a").write_bytes(pdf(RULED + cells(LEDGER), "0 0 99 99 re f"))
    (tmp_path / "b").write_bytes(rb"{\rtf1 Rope\par}")
    code = (
        "import sys; from advent_spiders.reading.read import read\n"
        "for name in sys.argv[1:]: assert 'Rope' in read(open(name, 'rb').read(), '', '').text"
    )
    trace = ["strace", "-f", "-qq", "-e", "trace=network", "-o", tmp_path / "calls"]
    files = tmp_path / "a", tmp_path / "b"
    subprocess.run([*trace, sys.executable, "-c", code, *files], cwd=ROOT, check=True)
    assert not (tmp_path / "calls").read_text(encoding="utf-8")


def test_a_long_cell_stays_in_its_row():
    said = [
        "How long to wait for the server to answer",
        "before giving up on it and trying the next",
        "one.",
    ]
    content = "".join(
        draw(name, 72, y - 12) + "".join(draw(part, 172, y - 12 * n) for n, part in enumerate(said))
        for name, y in (("Wait", 700), ("Retry", 660), ("Pause", 620))
    )
    assert f"| Retry | {' '.join(said)} |" in read_pdf(content).text


def test_tables_that_follow_closely_stay_apart():
    first = cells([("Port", "High"), ("Hull", "7.5"), ("Leith", "5.6")], (72, 150))
    second = cells([("Boat", "Crew"), ("Heron", "4"), ("Tern", "2")], (72, 300))
    text = read_pdf(f"{first}1 0 0 1 0 -52 cm\n{second}").text
    assert "| Leith | 5.6 |\n\n| Boat | Crew |" in text


@pytest.mark.parametrize("seed", range(4))
def test_no_layout_loses_or_repeats_a_word(seed):
    chance = random.Random(seed)
    for _ in range(50):
        content, numbers = chance.choice(["", RULED, COLUMNS_ONLY]), []
        for y in range(700, 600, -chance.choice([11, 14, 30])):
            for x in sorted(chance.sample([76, 176, 276, 400], chance.randrange(5))):
                numbers.append(str(1000 + len(numbers)))
                form = chance.choice(["{}", "{}", "a{}", "(B {})", "{} ......", "{}" + " long" * 8])
                content += draw(form.format(numbers[-1]), x, y + chance.choice([0, 0, 0, 1]))
        text = read_pdf(content + draw("End", y=300)).text
        assert sorted(re.findall(r"\d{4}", text)) == numbers, content


def test_graph_paper_is_not_searched_for_cells(monkeypatch):
    monkeypatch.delattr("tablers.find_tables")
    mesh = "".join(f"{n} 0 m {n} 999 l S 0 {n} m 999 {n} l S\n" for n in range(0, 999, 4))
    assert read_pdf(mesh + draw("Depth")).text.endswith("Depth")
