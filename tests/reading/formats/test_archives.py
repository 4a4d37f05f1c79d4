import io
import zipfile

import pytest

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.read import read


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_file(file):
    if not isinstance(file, bytes):
        buffer = io.BytesIO()
        file.save(buffer)
        file = buffer.getvalue()
    return read(file, "application/octet-stream", "https://example.org/file")


EPUB = {
    "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
    "b/p.opf": '<package><title>Tides</title><item id="a" href="a%20a.xhtml"/>'
    '<item id="z" href="z.xhtml"/><itemref idref="z"/><itemref idref="a"/></package>',
    "b/a a.xhtml": "<html><head><title/></head><body><h1>Two</h1></body></html>",
    "b/z.xhtml": '<?xml version="1.0"?><html><body><h1>One</h1><p>潮</p></body></html>',
}


def test_epub_follows_its_spine():
    document = read_file(zipped(EPUB))
    assert (document.title, document.text) == ("Tides", "# One\n\n潮\n\n# Two")


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"META-INF/encryption.xml": '<c URI="b/z.xhtml"/>'}, Code.UNSUPPORTED, "locked"),
        ({"b/p.opf": ""}, Code.UNSUPPORTED, "damaged"),
        ({"b/z.xhtml": bytes(50_000_001)}, Code.TOO_LARGE, "50 MB of markup"),
        ({str(n): "" for n in range(10_000)}, Code.TOO_LARGE, "10,000 parts"),
    ],
    ids=["locked", "damaged", "large", "many"],
)
def test_an_unreadable_archive_says_why(change, code, words):
    with pytest.raises(AdventError, match=words) as caught:
        read_file(zipped(EPUB | change))
    assert caught.value.code is code
