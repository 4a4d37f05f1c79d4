"""In the browser, the computed style decides."""

from tests.support.pages import FILLER, article
from tests.support.styles import APART, HIDDEN, SHOWN
from tests.support.web import Reply


def test_the_browser_reads_style_as_the_parser_does(web, advent):
    cases = {**APART, **HIDDEN, **SHOWN}
    # Each has a shadow root, so that its sheet is its own.
    boxes = "".join(
        f"<p>@@ {FILLER}</p><div><template shadowrootmode=open>{html.replace('body .', '.')}"
        "</template></div>"
        for html in cases.values()
    )
    web.route("example.org/", article(boxes))
    text = advent.get_page("example.org", render="always", format="full")["content"]
    read = dict(
        zip(cases, (each.split() for each in text.split(f"@@ {FILLER.strip()}")[1:]), strict=True)
    )
    assert [name for name in APART if read[name] != ["Depth", "7", "12", "m"]] == []
    assert [name for name in HIDDEN if "planted" in read[name]] == []
    assert [name for name in SHOWN if "mooring" not in read[name]] == []


def test_a_linked_sheet_counts(web, advent):
    sheet = (
        ".x{position:absolute;left:-9999px} .y{display:none} .k{display:block} .hidden{color:red}"
    )
    web.route("example.org/a.css", Reply(sheet, content_type="text/css"))
    body = (
        "<link rel=stylesheet href=/a.css><p class=x>planted</p><p class=y>planted</p>"
        "<p class=hidden>In red</p><p class=row><b class=k>7</b><span class=k>12</span></p>"
    )
    web.route("example.org/", article(FILLER, body))
    reply = advent.get_page("example.org", render="always")
    assert reply["content"].endswith("In red\n\n**7**\n12")
    rows = advent.get_page(reply["refid"], select="article", fields=["a=.row", "b=.y"])
    assert rows["records"] == [{"a": "7 12", "b": ""}]
    assert "data-advent" not in advent.get_page(reply["refid"], format="html")["content"]
