"""What is drawn oddly still reads rightly."""

from advent_spiders.reading.formats.pdf import tables
from advent_spiders.reading.read import read
from tests.support.pdfs import draw, pdf


def document(*content):
    return read(pdf("".join(content)), "application/pdf", "")


def test_an_accent_drawn_over_its_letter_joins_it():
    # In the standard encoding, octal 303 is the circumflex and 302 the acute.
    words = r"[(ao) -111 (\303) 444 (ut jet) -111 (\302) 444 (ee 2^n)]"
    assert document(f"BT /F1 10 Tf 72 700 Td {words} TJ ET").text.endswith("août jetée 2^n")


def test_cells_too_small_for_a_word_are_no_table():
    cells = [(0, 0, 0.5, 9), (0.5, 0, 9, 9), (0, 9, 9, 9.5)]
    assert tables.ruled(cells, []) is None


def test_a_fault_in_finding_tables_costs_only_them(monkeypatch):
    monkeypatch.setattr(tables, "spaced", lambda *_: 1 / 0)
    read_as = document(draw("The bolt is drawn below."))
    assert read_as.text.endswith("drawn below.") and "tables" in read_as.warnings[0]


def test_blocks_half_a_line_out_of_step_keep_each_label_with_its_value():
    left = [("Name", "Boat Club"), ("Contact", "Ann Smith"), ("Street", "Quay Street")]
    right = [("Berth", "47"), ("Months", "6"), ("Deposit", "250")]
    drawn = (
        draw(label, x, top - 12 * n) + draw(value, x + 100, top - 12 * n)
        for block, x, top in ((left, 50, 740), (right, 350, 734))
        for n, (label, value) in enumerate(block)
    )
    text = document(*drawn).text
    assert [pair for pair in left + right if "| {} | {} |".format(*pair) not in text] == []
