"""A file from a repository, as it was written."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from advent_spiders.reading.document import Document
from advent_spiders.reading.formats.texts import read_markdown

_MAX_LINES = 20_000


def read(body: bytes, content_type: str, url: str, include_links: bool) -> Document:
    text = html_to_unicode(content_type, body)[1].replace("\r\n", "\n")
    if text.startswith("version https://git-lfs.github.com/spec/"):
        warning = "This is only a Git LFS pointer. For the file, change /blob/ to /raw/."
        return Document(text, "text/plain", warnings=[warning])
    address = urlsplit(url)
    lines = re.match(r"L(\d{1,9})", address.fragment)
    by_line = lines or "plain=1" in address.query
    if address.path.lower().endswith((".md", ".markdown", ".mdx")) and not by_line:
        return read_markdown(text, url, include_links, False)
    starts = [0, *(end.end() for end in re.finditer(r"\n(?!\Z)", text))]
    anchors = {f"L{number}": start for number, start in enumerate(starts[:_MAX_LINES], 1)}
    if lines and 0 < int(lines[1]) <= len(starts):
        anchors[address.fragment] = starts[int(lines[1]) - 1]  # a range, such as L10-L20
    return Document(text, "text/plain", anchors=anchors)
