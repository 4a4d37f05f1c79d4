"""A file from a repository, as it was written."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from advent_spiders.reading.document import Document
from advent_spiders.reading.formats.texts import read_described, read_markdown


def read(body: bytes, content_type: str, url: str, include_links: bool) -> Document:
    text = html_to_unicode(content_type, body)[1].replace("\r\n", "\n")
    if text.startswith("version https://git-lfs.github.com/spec/"):
        warning = "This is only a Git LFS pointer. For the file, change /blob/ to /raw/."
        return Document(text, "text/plain", warnings=[warning])
    address = urlsplit(url)
    if re.match(r"L\d", address.fragment) or "plain=1" in address.query:
        return Document(text, "text/plain")
    if address.path.lower().endswith((".md", ".markdown", ".mdx")):
        return read_markdown(text, url, include_links, False)
    plain = Document(text, "text/plain")
    return read_described(text, url, include_links, plain.warnings) or plain
