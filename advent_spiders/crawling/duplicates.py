"""Telling that two addresses hold one page."""

from __future__ import annotations

import hashlib
import re
from html import unescape
from typing import NamedTuple
from urllib.parse import urlsplit

from advent_spiders.crawling.scope import Scope
from advent_spiders.crawling.traps import contents, shape_of, wording
from advent_spiders.reading.document import Document
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.stores.snapshot import Snapshot

_TELLING_CHARS = 500
_ENDING = re.compile(rb"(?:/index)?(?:\.html?)?(?:\.mdx?|\.txt)?\?$")
_CANONICAL = re.compile(rb"<link\b(?=[^<>]{0,2000}\brel=[\"']?canonical)[^<>]{0,2000}>", re.I)
_HREF = re.compile(r"""\shref=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_LATER_PAGE = re.compile(
    r"(?i)[?&/_-](?:p|pn|pg|page\w*|start|offset|skip|cursor)[=/_-]?\d|\d\.html"
)


class Gist(NamedTuple):
    """Digests of a whole page's text, whatever part of it the crawl keeps."""

    text: str
    is_telling: bool
    """It is too long for two pages to share by chance."""
    wording: str
    own_wording: str
    """With the title and without echoes of the address; only where that may be a trap's."""
    contents: str = ""
    """With its figures; only where it has a next page."""

    @classmethod
    def of(cls, url: str, page: Document) -> Gist:
        text = page.text
        own = wording(url, f"{page.title} {text}").hex() if shape_of(url) else ""
        listed = contents(url, text).hex() if page.next_url else ""
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
        return cls(digest, len(text) >= _TELLING_CHARS, wording("", text).hex(), own, listed)


def canonical_of(html: bytes, url: str) -> str:
    tag = _CANONICAL.search(html, 0, 65_536)
    href = tag and _HREF.search(tag[0].decode(errors="replace"))
    return absolute(url, unescape(href[href.lastindex or 0])) if href else ""


def marks(page: Snapshot, gist: Gist, canonical: str, scope: Scope) -> list[tuple[str, str]]:
    """Pairs of a mark that this page leaves, and the mark that a twin of it has left."""
    key, named = (scope.place(url).key for url in (page.url, canonical or page.url))
    found = []
    if page.text_format == "product" and page.text:
        # A shop shows one product under each of its categories, with other things around it.
        own = "" if "sku" in page.document.entries[0] else named.hex()
        return [(f"product {own}",) * 2]
    if gist.is_telling:
        found.append((f"text {gist.text}",) * 2)
    # llms.txt lists `/a.md` or `/a.html.md` for the page that links call `/a/` or `/a.html`.
    stem, kind = _ENDING.sub(b"", key).hex(), page.document.content_type
    if kind == "text/html":
        found.append((f"html {stem}", f"source {stem}"))
    elif kind in ("text/markdown", "text/plain"):
        found.append((f"source {stem}", f"html {stem}"))
    # Careless sites name one canonical address for all, or a list's first page for the rest.
    later = _LATER_PAGE.search(urlsplit(page.url)._replace(netloc="").geturl())
    if kind == "text/html" and (named == key or not later):
        found.append((f"canonical {named.hex()} {page.document.title} {gist.wording}",) * 2)
    return found
