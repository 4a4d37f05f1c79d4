import csv
import io
import json
import random

import pytest
from PIL import Image

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading import document as limits
from advent_spiders.reading.formats import texts
from advent_spiders.reading.read import read, read_variant
from advent_spiders.reading.variant import Variant

URL = "https://example.org/a/file"


@pytest.mark.parametrize(
    ("body", "label", "name", "kind"),
    [
        (b"<!DOCTYPE html><p>x", "application/octet-stream", "", "text/html"),
        (b"<p>x</p>", "", "", "text/html"),
        (b"<p>x</p>", "text/plain", "", "text/plain"),
        (b"<html><p>Not found", "application/pdf", ".pdf", "text/html"),
        (b'<?xml version="1.0"?><html><p>x', "application/xhtml+xml", "", "text/html"),
        (b'{"a": 1}', "TEXT/HTML", "", "application/json"),
        (b"# T", "text/plain", ".MD?raw=1", "text/markdown"),
        (b"a,b", "application/vnd.ms-excel", ".csv", "text/csv"),
        (b"let a: Array<b> = []", "video/mp2t", ".ts", "text/plain"),
        (b"\x1f\x8b\x08\0\0\0", "text/html", "", "application/gzip"),
        (bytes(range(256)), "text/html", "", "application/octet-stream"),
        (bytes(range(256)), "font/woff2", "", "font/woff2"),
        (b"", "", "", "text/plain"),
    ],
)
def test_the_bytes_decide_the_kind(body, label, name, kind):
    assert read(body, label, URL + name).content_type == kind


def test_a_binary_is_one_line():
    text = read(b"PK\x05\x06" + bytes(18), "application/zip", URL).text
    assert text == "Binary file: application/zip, 22 bytes. Use download to save it."


def test_source_keeps_its_layout():
    source = "def f(a):\n\treturn a[0](1) < 2  # <b>\n"
    assert read(source.replace("\n", "\r\n").encode(), "text/x-python", URL).text == source


def test_markdown_gives_front_matter_anchors_and_links():
    body = (
        "\ufeff---\r\ntitle: 'Guide'\r\ndate: 2024-05-06\r\n---\r\n[a](b.md)\r\n\r\n## Set up!\r\n"
    )
    document = read_variant(body.encode(), "text/markdown", URL, Variant(), collect_links=True)
    assert (document.title, document.date) == ("Guide", "2024-05-06")
    assert document.text == "a\n\n## Set up!"
    assert document.anchors == {"set-up": 3}
    assert document.links == [("https://example.org/a/b.md", "a")]
    linked = read(body.encode(), "text/markdown", URL, include_links=True)
    assert linked.text.startswith("[a](https://example.org/a/b.md)")


def test_json_keeps_its_value_and_shows_its_letters():
    value = {"a": '天气 🌧 \\u4e00 " \x01 \ud800', "n": 10**30}
    text = read(json.dumps(value).encode(), "application/json", URL).text
    assert json.loads(text.encode()) == value
    assert "天气 🌧" in text


@pytest.mark.parametrize(
    "body",
    [
        b'name,note\nKite,"a, b|c"\n',
        b'\xef\xbb\xbfname;note\r\n\r\n;\r\nKite;"a,\r\nb|c"\r\n',
        "name\tnote\nKite\ta, b|c".encode("utf-16"),
        b"sep=;\nname;note\nKite;a, b|c",
    ],
)
def test_csv_as_people_save_it_is_a_table(body):
    assert read(body, "text/csv", URL).text == "| name | note |\n| --- | --- |\n| Kite | a, b\\|c |"


@pytest.mark.parametrize(
    ("row", "kind", "costly"),
    [
        ("1,2,3\n", "text/csv", "pipe_table"),
        ("a\t\t\n\tb\tc\n", "text/tab-separated-values", "pipe_table"),
        ("a,b,c,d,e,f,g,h\n" + "a\n" * 9, "text/csv", "pipe_table"),
        ("# A heading\n", "text/markdown", "heading_anchors"),
        ('"caf\\u00e9 and more",', "application/json", "_ESCAPES"),
    ],
)
def test_a_text_past_the_limit_is_refused_before_it_is_built(monkeypatch, row, kind, costly):
    monkeypatch.setattr(limits, "MAX_TEXT", 10_000)
    monkeypatch.delattr(texts, costly)
    with pytest.raises(AdventError, match="over 10,000 characters"):
        read(row.encode() * 1000, kind, URL)


def test_a_table_that_just_fits_is_read(monkeypatch):
    rng = random.Random(1)
    for _ in range(100):
        file = io.StringIO()
        cells = ["", "", " ", "a", " b  c ", "|", "d\n\ne"]
        widths = rng.choices([0, 1, 2, 3, 90], [1, 90, 5, 5, 1], k=rng.randrange(1, 450))
        csv.writer(file).writerows(rng.choices(cells, k=width) for width in widths)
        body = f"sep=,\n{file.getvalue()}".encode()
        text = read(body, "text/csv", URL).text
        with monkeypatch.context() as patch:
            patch.setattr(limits, "MAX_TEXT", len(text))
            assert read(body, "text/csv", URL).text == text


def test_broken_csv_that_fits_only_as_text_is_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT", 5_000)
    text = "1,2\n" * 1000 + '"open'
    assert read(text.encode(), "text/csv", URL).text == text


def test_broken_csv_loses_nothing():
    document = read(b'a,b\n1,"open\n2,3', "text/csv", URL)
    assert document.text == 'a,b\n1,"open\n2,3'
    assert "not valid CSV" in document.warnings[0]


RSS = """<rss><channel><title>News</title><item><title>Salt &amp; tide</title><link>/1?a&b</link>
<pubDate>Mon, 06 May 2024 10:00:00 GMT</pubDate>
<description><![CDATA[<p>It <b>rose</b>.</p>]]></description></item></channel></rss>"""
ATOM = """<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry>
<title>Salt&nbsp;& tide</title><link href="/1?a&amp;b"/><updated>2024-05-06T10:00:00Z</updated>
<content type="html">&lt;p>It &lt;b>rose&lt;/b>.&lt;/p></content></entry></feed>"""


@pytest.mark.parametrize("feed", [RSS, ATOM], ids=["rss", "atom"])
def test_a_feed_lists_its_entries(feed):
    assert read(feed.encode(), "text/xml", URL).text == (
        "# News\n\n## Salt & tide\n\n2024-05-06 · https://example.org/1?a&b\n\nIt **rose**."
    )


def test_xml_is_indented_and_loads_nothing(tmp_path):
    (tmp_path / "x").write_text("private", encoding="utf-8")
    doctype = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "x").as_uri()}">]>'
    text = read(f"{doctype}<a>{'<b>&e;</b>' * 400}</a>".encode(), "text/xml", URL).text
    assert "\n  <b>&e;</b>\n" in text


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def test_a_small_image_passes_unchanged():
    body = saved(Image.new("RGB", (20, 10)), "PNG")
    document = read(body, "text/plain", URL)
    assert (document.image, document.image_type) == (body, "image/png")
    assert document.text == f"image/png, 20 × 10 pixels, {len(body)} bytes"


@pytest.mark.parametrize(("kind", "mode"), [("PNG", "RGBA"), ("JPEG", "CMYK"), ("BMP", "RGB")])
def test_a_large_image_is_scaled_to_fit(kind, mode):
    noise = random.Random(1).randbytes(2000 * 500 * len(mode))
    document = read(saved(Image.frombytes(mode, (2000, 500), noise), kind), "", URL)
    image = Image.open(io.BytesIO(document.image))
    assert image.size == (1568, 392)
    assert image.get_format_mimetype() == document.image_type
    assert len(document.image) < 750_000


def test_a_photograph_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    document = read(saved(Image.new("RGB", (20, 10)), "JPEG", exif=exif), "", URL)
    assert Image.open(io.BytesIO(document.image)).size == (10, 20)


def test_an_image_past_the_limit_or_damaged_is_refused():
    body = saved(Image.new("1", (8000, 8000)), "PNG")
    with pytest.raises(AdventError, match="50,000,000 pixels") as caught:
        read(body, "", URL)
    assert caught.value.code is Code.TOO_LARGE
    with pytest.raises(AdventError, match="damaged"):
        read(body[:20], "", URL)


def test_a_feed_keeps_media_descriptions_permalinks_and_enclosures():
    about = "<m:description>Reef &lt;knot&gt;\nStep two</m:description>"
    media = f"<m:content url='a.mp4'>{about}</m:content>"
    feed = (
        "<rss xmlns:m='http://search.yahoo.com/mrss/'><channel><title>Knots</title>"
        f"<item><title>One</title><guid>https://a.test/1</guid>{media}</item>"
        "<item><title>Two</title><guid isPermaLink='false'>https://a.test/2</guid></item>"
        "</channel></rss>"
    )
    text = read(feed.encode(), "", "https://a.test/").text
    assert "## One\n\nhttps://a.test/1 · https://a.test/a.mp4\n\nReef " in text
    assert text.count("Step two") == 1 and text.endswith("## Two")


def test_a_feed_names_the_first_author_and_prefers_marked_up_notes():
    authors = "<author><name>Ann</name></author><author><name>Bo</name></author>"
    assert (
        "2024-05-06 · Ann · "
        in read(ATOM.replace("<link", f"{authors}<link").encode(), "", URL).text
    )
    notes = "<i:summary>It rose.</i:summary><c:encoded>It &lt;b>fell&lt;/b>.</c:encoded></item>"
    spaces = 'xmlns:i="http://www.itunes.com/dtds/podcast-1.0.dtd"'
    spaces += ' xmlns:c="http://purl.org/rss/1.0/modules/content/"'
    feed = RSS.replace("<rss", f"<rss {spaces}").replace("</item>", notes)
    assert read(feed.encode(), "", URL).text.endswith("It **fell**.")


def test_a_feed_loads_no_entity(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE rss [<!ENTITY a SYSTEM "{secret.as_uri()}">]>'
    text = read((doctype + RSS.replace("News", "&a;")).encode(), "application/rss+xml", URL).text
    assert "## Salt & tide" in text and "hidden" not in text
