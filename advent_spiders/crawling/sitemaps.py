"""The lists of its pages that a site publishes: sitemaps in every form, and llms.txt."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from advent_spiders.reading.markdown.links import absolute, take_links

# The limits of the sitemap protocol.
_MAX_BYTES, _MAX_ENTRIES = 50 * 1024 * 1024, 50_000
_START = 8192
_GZIP = b"\x1f\x8b"
_HTML = re.compile(r"\s*<.{0,2000}?(?<=<)(?:!doctype\s+html|html|head|body|title)\b", re.I | re.S)
# Servers and plug-ins put notices and comments before the root.
_ROOT = re.compile(r"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|html|body)[\s>]", re.IGNORECASE)
_ADDRESS_LINE = re.compile(r"(?mi)^[-* \t]{0,9}(https?://\S[^\r\n]*?)[ \t\r]*$")
_LLMS = re.compile(r"/llms\.txt$", re.IGNORECASE)


@dataclass
class Listing:
    pages: list[tuple[str, str]] = field(default_factory=list)
    """(URL, label)"""
    lists: list[str] = field(default_factory=list)
    cut: str = ""
    """Why its end is missing, if it is."""


def is_llms_txt(url: str) -> bool:
    return bool(_LLMS.search(urlsplit(url).path))


def may_be_list(body: bytes, content_type: str, url: str) -> bool:
    """Cheap enough for the reactor."""
    return body.startswith(_GZIP) or bool(
        _form(html_to_unicode(content_type, body[:_START])[1], url)
    )


def _form(start: str, url: str) -> str:
    """A list is known by its content. Only llms.txt needs its name, being plain Markdown."""
    root = found[1].lower() if (found := _ROOT.search(start)) else ""
    if root in ("html", "body"):
        root = ""
    if root and (start.lstrip().startswith("<") or "<?xml" in start):
        return root
    if _HTML.match(start):
        return ""
    if is_llms_txt(url):
        return "llms"
    lines = [line for line in start.splitlines() if line.strip() and not line.startswith("#")]
    if not lines or start.count("://") < 0.8 * len(lines):
        return ""
    return "text" if len(_ADDRESS_LINE.findall(start)) >= 0.8 * len(lines) else ""


def read(body: bytes, content_type: str, url: str, expected: bool = True) -> Listing | None:
    """None if it is no list. Any text will do where one is `expected`. Runs in a worker."""
    listing = Listing()
    if body.startswith(_GZIP):
        unpacker = zlib.decompressobj(31)
        try:
            body = unpacker.decompress(body, _MAX_BYTES)
        except zlib.error:
            return None
        if not unpacker.eof:
            listing.cut = "it is over 50 MB" if len(body) >= _MAX_BYTES else "it breaks off"
    text = html_to_unicode(content_type, body)[1].strip()
    form = _form(text[:_START], url)
    if not form and (not expected or _HTML.match(text[:_START])):
        return None
    if form in ("urlset", "sitemapindex"):
        entries = list(islice(_entries(text, url), _MAX_ENTRIES + 1))
        if not re.search(rf"</(?:\w+:)?{form}\s*>", text[-_START:], re.IGNORECASE):
            listing.cut = listing.cut or "it breaks off"
    else:
        if form in ("rss", "feed", "rdf"):
            from advent_spiders.reading.formats.feeds import read_feed

            links = read_feed(text, "application/xml", url, False).links
        else:
            links = take_links(text, url)[1] + [(each, "") for each in _ADDRESS_LINE.findall(text)]
        entries = [(is_llms_txt(address), address, label) for address, label in links]
    if len(entries) > _MAX_ENTRIES:
        listing.cut = f"it has over {_MAX_ENTRIES:,} entries"
    for is_list, address, label in entries[:_MAX_ENTRIES]:
        if is_list:
            listing.lists.append(address)
        else:
            listing.pages.append((address, label))
    return listing


def _entries(xml: str, url: str) -> Iterator[tuple[bool, str, str]]:
    from lxml import etree

    # Many sitemaps leave `&` unescaped, and the parser's recovery would drop the parameter.
    xml = re.sub(
        r"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w{1,8};)", lambda m: m[1] or "&amp;", xml
    )
    root = _ROOT.search(xml)
    file, tags = BytesIO(xml[root.start() if root else 0 :].encode()), ("{*}url", "{*}sitemap")
    with suppress(etree.XMLSyntaxError):
        for _, entry in etree.iterparse(
            file, tag=tags, encoding="utf-8", recover=True, resolve_entities=False
        ):
            place = (entry.findtext("{*}loc") or "").strip()
            if place and (address := absolute(url, place)).startswith("http"):
                yield str(entry.tag).endswith("sitemap"), address, ""
            entry.clear()
