import datetime
import io
import zipfile

import openpyxl
import pptx
import pytest
import xlwt
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading import document
from advent_spiders.reading.formats import office_parts
from tests.reading.formats.test_archives import read_file, zipped

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
W = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{RELATIONS}" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
ODF = " ".join(
    f'xmlns:{name[:4]}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "drawing")
)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{run(text)}</w:p>"


def relations(**targets):
    listed = "".join(
        f'<Relationship Id="{k}" Type="{RELATIONS}/{k}" Target="{v}"/>' for k, v in targets.items()
    )
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{listed}</Relationships>'


def word(body, **parts):
    members = {f"word/{name}.xml": f"<w:{name} {W}>{x}</w:{name}>" for name, x in parts.items()}
    members["word/_rels/document.xml.rels"] = relations(**{name: f"{name}.xml" for name in parts})
    members["word/document.xml"] = f"<w:document {W}><w:body>{body}</w:body></w:document>"
    return read_file(zipped(members))


def test_word_headings_and_tables():
    rows = "".join(
        f"<w:tr><w:tc>{paragraph(a)}</w:tc><w:tc>{paragraph(b)}</w:tc></w:tr>"
        for a, b in (("Port", "High"), ("大连", "3.9"))
    )
    style = '<w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/></w:style>'
    read = word(
        paragraph("Tides", '<w:pStyle w:val="H"/>') + f"<w:tbl>{rows}</w:tbl>", styles=style
    )
    assert read.text == "# Tides\n\n| Port | High |\n| --- | --- |\n| 大连 | 3.9 |"
    assert read.content_type.endswith("wordprocessingml.document")


def test_word_keeps_equations_and_raised_text_but_not_hidden_text():
    top, bottom = (f"<m:r><m:t>{figure}</m:t></m:r>" for figure in (3, 8))
    fraction = f"<m:oMath><m:f><m:num>{top}</m:num><m:den>{bottom}</m:den></m:f></m:oMath>"
    power = run("10") + run("-6", '<w:vertAlign w:val="superscript"/>')
    text = word(f"<w:p>{power}{run(' secret', '<w:vanish/>')}{run(' of ')}{fraction}</w:p>").text
    assert text == r"10⁻⁶ of $\frac{3}{8}$"


def test_words_automatic_numbers_go_on_after_a_break():
    level = '<w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="decimal"/></w:lvl>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{level}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    item = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    body = paragraph("Moor", item) + paragraph("Then") + paragraph("Pay", item)
    assert word(body, numbering=numbering).text == "4. Moor\n\nThen\n\n5. Pay"


def test_words_comments_headers_and_changes_are_not_lost_in_silence():
    read = word(
        f'<w:p><w:ins>{run("Pay")}</w:ins><w:r><w:commentReference w:id="1"/></w:r></w:p>'
        '<w:sectPr><w:headerReference r:id="header"/></w:sectPr>',
        comments=f'<w:comment w:id="1">{paragraph("By when?")}</w:comment>',
        header=paragraph("Draft only"),
    )
    assert read.text.replace("\\", "") == "Pay [Comment: By when?]\n\nHeader: Draft only"
    assert "tracked changes" in read.warnings[0]


def test_slides_are_numbered_and_read_from_the_top():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Tides & <moons>"
    slide.placeholders[1].text_frame.text = "Spring"
    slide.notes_slide.notes_text_frame.text = "Speak up"
    deck.slides.add_slide(deck.slide_layouts[6])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_textbox(0, 900, 9, 9).text = "Low"
    shapes.add_textbox(0, 100, 9, 9).text = "High"
    assert read_file(deck).text.replace("\\", "") == (
        "## Slide 1: Tides & <moons>\n\n- Spring\n\n> Notes: Speak up\n\n## Slide 2\n\n"
        "## Slide 3\n\nHigh\n\nLow"
    )


def changed(file, old, new):
    file.save(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


@pytest.mark.parametrize(
    ("old", "new", "shown"), [(b"c:barChart", b"c:bar3DChart", "77"), (b">77<", b">#N/A<", "#N/A")]
)
def test_a_chart_of_any_kind_is_a_table(old, new, shown):
    deck, data = pptx.Presentation(), CategoryChartData()
    data.categories = ["Hull", "Leith"]
    data.add_series("Ships", (12, 77))
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, 9, 9, data)
    assert read_file(changed(deck, old, new)).text.endswith(f"| Hull | 12 |\n| Leith | {shown} |")


def test_a_sheet_reads_as_it_looks():
    book = openpyxl.Workbook()
    book.properties.title = "Tides"
    for row in (list("abcde"), [], [datetime.date(2024, 5, 6), 0.1 + 0.2, 1, 501, 1250.5]):
        book.active.append(row)
    for place, look in (("C3", "0%"), ("D3", "00000"), ("E3", '"£"#,##0.00')):
        book.active[place].number_format = look
    read = read_file(book)
    assert (read.title, read.warnings) == ("Tides", [])
    assert read.text.startswith("## Sheet\n\n| a | b |")
    assert read.text.endswith("--- |\n| 2024-05-06 | 0.3 | 100% | 00501 | £1,250.50 |")


def test_what_a_workbook_does_not_show_is_named():
    book = openpyxl.Workbook()
    for row in (["Sum", "=1+1"], ["Secret", 2]):
        book.active.append(row)
    book.active.row_dimensions[2].hidden = True
    book.create_sheet("Old").sheet_state = "hidden"
    said = " ".join(read_file(book).warnings)
    assert "left out: Old." in said and "Hidden rows" in said and "no saved value" in said


def workbook(cell, count, shared=""):
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    sheets = '<sheets><sheet name="A" sheetId="1" r:id="worksheet"/></sheets>'
    rows = f"<row>{cell}</row>" * count
    return zipped(
        {
            "xl/workbook.xml": f'<workbook {space} xmlns:r="{RELATIONS}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": relations(worksheet="a.xml", sharedStrings="/xl/s.xml"),
            "xl/a.xml": f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>",
            "xl/s.xml": f"<sst {space}><si><t>{shared}</t></si></sst>",
        }
    )


@pytest.mark.parametrize(
    ("cell", "count", "words"),
    [
        ('<c t="s"><v>0</v></c>', 10_000, "20,000,000 characters"),
        (f'<c t="inlineStr"><is><t>{"x" * 30_000}</t></is></c>', 700, "20,000,000 characters"),
        ("<c><v>1</v></c>" * 100, 10_001, "1,000,000 cells"),
    ],
    ids=["one long text", "texts in the cells", "many cells"],
)
def test_a_workbook_past_a_limit_is_refused_before_it_is_converted(monkeypatch, cell, count, words):
    assert "x" * 30_000 in read_file(workbook('<c t="s"><v>0</v></c>', 1, "x" * 30_000)).text
    monkeypatch.delattr("anydoc.to_markdown_bytes")
    with pytest.raises(AdventError, match=words) as caught:
        read_file(workbook(cell, count, "x" * 30_000))
    assert caught.value.code is Code.TOO_LARGE


def test_a_sheet_too_long_for_the_converter_is_read_in_parts(monkeypatch):
    monkeypatch.setattr(office_parts, "_SHEET_CELLS", 4)
    rows = (f"<c><v>{n}</v></c><c><v>{n * n}</v></c>" for n in range(6))
    top = "| 0 | 0 |\n| --- | --- |\n"
    assert read_file(workbook("</row><row>".join(rows), 1)).text == (
        f"## A\n\n{top}| 1 | 1 |\n| 2 | 4 |\n| 3 | 9 |\n\n"
        f"## A (part 2)\n\n{top}| 4 | 16 |\n| 5 | 25 |"
    )


@pytest.mark.parametrize(
    "body", [b"a,b,c,d,e,f\n", b"<html><p>abcdefghijk", rb"{\rtf1 abcdefghijk}"]
)
def test_every_reader_has_the_same_limit_on_its_text(monkeypatch, body):
    monkeypatch.setattr(document, "MAX_TEXT", 10)
    with pytest.raises(AdventError, match="over 10 characters"):
        read_file(body)


@pytest.mark.parametrize(
    ("kind", "body", "text"),
    [
        ("text", "<text:p>潮</text:p>", "潮"),
        (
            "spreadsheet",
            '<tabl:table tabl:name="Ports"><tabl:table-row><tabl:table-cell><text:p>Hull</text:p>'
            "</tabl:table-cell></tabl:table-row></tabl:table>",
            "## Ports\n\n| Hull |\n| --- |",
        ),
        (
            "presentation",
            "<draw:page/><draw:page><draw:frame><draw:text-box><text:p>Hull</text:p>"
            "</draw:text-box></draw:frame></draw:page>",
            "## Slide 1\n\n## Slide 2\n\nHull",
        ),
    ],
    ids=["text", "sheet", "slides"],
)
def test_opendocument(kind, body, text):
    inner = f"<offi:body><offi:{kind}>{body}</offi:{kind}></offi:body>"
    label = f"application/vnd.oasis.opendocument.{kind}"
    content = f"<offi:document-content {ODF}>{inner}</offi:document-content>"
    read = read_file(zipped({"mimetype": label, "content.xml": content}))
    assert (read.text, read.content_type) == (text, label)


def test_rtf_and_files_in_the_old_container():
    assert read_file(rb"{\rtf1\ansi High {\b water}\par}").text == "High **water**"
    container = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)
    assert read_file(container).text.startswith("Binary file")
    with pytest.raises(AdventError, match="locked with a password"):
        read_file(container + "EncryptedPackage".encode("utf-16-le"))


def test_an_old_workbook_is_named_formatted_and_measured():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Ports")
    sheet.write(0, 0, "Share")
    sheet.write(1, 0, 0.25, xlwt.easyxf(num_format_str="0%"))
    assert read_file(book).text == "## Ports\n\n| Share |\n| --- |\n| 25% |"
    long = "x" * 30_000
    for row in range(2, 10_000):
        sheet.write(row, 0, long)
    with pytest.raises(AdventError, match="20,000,000 characters"):
        read_file(book)


LISTING = "```\ndef f():\n    return *a*\n```"


def test_code_in_word_is_known_by_its_font():
    font = '<w:rFonts w:ascii="Consolas"/>'
    lines = "".join(f"<w:p>{run(line, font)}</w:p>" for line in ("def f():", "    return *a*"))
    memo = f"<w:p>{run('A typed memo.', font)}</w:p>"
    assert word(lines + paragraph("Then") + memo).text == f"{LISTING}\n\nThen\n\nA typed memo."


def test_a_heading_style_brings_its_level_of_the_list():
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="decimal"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, text in enumerate(("%1", "%1.%2"))
    )
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="H{n}"><w:name w:val="heading {n + 1}"/><w:pPr>'
        f'<w:numPr><w:ilvl w:val="{n}"/><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        for n in (0, 1)
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(paragraph("A", f'<w:pStyle w:val="H{n}"/>') for n in (0, 1, 1, 0))
    text = word(body, styles=styles, numbering=numbering).text
    assert text.split("\n\n") == ["# 1 A", "## 1.1 A", "## 1.2 A", "# 2 A"]


def test_a_slide_keeps_its_code_and_comments():
    deck = pptx.Presentation()
    frame = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame
    frame.text = "def f():\n    return *a*"
    for line in frame.paragraphs:
        line.runs[0].font.name = "Courier New"
    deck.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["ppt/slides/_rels/slide1.xml.rels"] = relations(comments="../comments/c.xml")
    members["ppt/comments/c.xml"] = "<cmLst><cm><text>Not agreed</text></cm></cmLst>"
    assert read_file(zipped(members)).text == f"## Slide 1\n\n{LISTING}\n\n\\[Comment: Not agreed]"


@pytest.mark.parametrize(
    ("kind", "around"), [("text", "{}"), ("presentation", "<draw:page>{}</draw:page>")]
)
def test_an_open_document_keeps_its_charts(kind, around):
    frame = '<draw:frame><draw:object xmlns:x="urn:x" x:href="./Object 1"/></draw:frame>'
    body = around.format(f"<text:p>{frame}</text:p>" if kind == "text" else frame)
    cells = "".join(f"<tabl:table-cell><text:p>{c}</text:p></tabl:table-cell>" for c in ("May", 41))
    table = f"<tabl:table><tabl:table-row>{cells}</tabl:table-row></tabl:table>"
    members = {
        "mimetype": f"application/vnd.oasis.opendocument.{kind}",
        "content.xml": f"<offi:document-content {ODF}><offi:body><offi:{kind}>{body}</offi:{kind}>"
        "</offi:body></offi:document-content>",
        "Object 1/content.xml": f"<a {ODF}><chart><chart>{table}</chart></chart></a>",
    }
    assert "Chart:\n\n| May | 41 |" in read_file(zipped(members)).text
