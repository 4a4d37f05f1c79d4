"""Addresses as models write them, pictures of PDF pages, and subtitle files."""

import pytest
from PIL import Image

from advent_spiders.calls.page_request import PageArguments, PageRequest, addresses
from tests.support.pdfs import draw, pdf
from tests.support.web import Reply

A, B = "https://a.test/x_(1)", "https://b.test/?q=1,2"


def asked(**values):
    arguments = PageArguments(**values)
    return [PageRequest.of(url, arguments).url for url in addresses(arguments)]


@pytest.mark.parametrize(
    "form",
    ["`{}`", '"{}"', "'{}',", "“{}”", "<{}>", "[a, b]({})", '[a]({} "b")', "**`{}`**", "({})"],
)
def test_an_address_is_unwrapped(form):
    assert asked(url=form.format(A)) == [A]


@pytest.mark.parametrize("form", ["{},{}", "{}, {},", "{}\n{}", "`{}`，`{}`", "[a]({}) [b]({})"])
def test_one_string_may_list_addresses(form):
    assert asked(urls=[form.format(A, B)]) == [A, B]


def test_an_address_may_hold_others():
    nested = f"https://c.test/?compare={A},{B}"
    assert asked(url=nested) == [nested]


def test_a_list_in_one_string_is_read(web, advent):
    web.route("a.test/", "<p>Ebb</p>")
    web.route("b.test/", "<p>Flow</p>")
    for given in ({"urls": "https://a.test/,https://b.test/"}, {"url": "`a.test/`, `b.test/`"}):
        assert [p["content"] for p in advent.call("get_page", **given)["results"]] == [
            "Ebb",
            "Flow",
        ]


def test_a_pdfs_page_is_pictured_beside_its_text(web, advent):
    black = "0 0 612 792 re f\n"
    web.route("a.test/a.pdf", Reply(pdf(draw("One"), black + draw("Two")), 200, "application/pdf"))
    web.route("a.test/scan.pdf", Reply(pdf(black), 200, "application/pdf"))
    for name, shade in (("a.pdf", 255), ("a.pdf#page=2", 0), ("scan.pdf#page=1", 0)):
        saved = advent.get_page(
            f"a.test/{name}", screenshot=True, outputFile="p.png", overwrite=True
        )
        with Image.open(saved["path"]) as file:
            picture = file.convert("L")
        assert picture.height > 1500 and picture.getpixel((9, 9)) == shade
    assert advent.get_page("a.test/a.pdf#page=2", screenshot=True)["content"] == "[Page 2]\n\nTwo"
    assert "no text layer" in advent.get_page("a.test/scan.pdf", screenshot=True)["warnings"][0]
    assert "no page 3" in advent.get_page("a.test/a.pdf#page=3", screenshot=True)["error"]


def test_a_transcript_of_a_file_and_of_a_page_that_has_none(web, advent):
    cues = "1\r\n00:01:05,000 --> 00:01:06,000\r\nEbb\r\n"
    web.route("a.test/a.srt", Reply(cues, 200, "application/x-subrip"))
    web.route("a.test/", "<p>Ebb</p>")
    assert advent.get_page("a.test/a.srt", format="transcript")["content"] == "[1:05] Ebb"
    page = advent.get_page("a.test/", format="transcript", language="de")
    assert page["content"] == "Ebb" and len(page["warnings"]) == 2
