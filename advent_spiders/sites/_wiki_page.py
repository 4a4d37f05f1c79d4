"""A MediaWiki page, whole or as its API gives it."""

from __future__ import annotations

import json

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.tree import body_of, text_of
from advent_spiders.sites._tree import Tree, first, select, text_at

_REDIRECTED = "The wiki redirects “{}” to this page, which may be about more than that."
_BOILERPLATE = (
    "#toc, .toc, .navbox, .vertical-navbox, .navbar, .navigation-not-searchable.sidebar, "
    ".printfooter, .noprint, .catlinks, .mw-empty-elt, .mw-indicators, .sistersitebox"
)


def read(body: bytes, content_type: str, url: str, include_links: bool) -> Document | None:
    tree = Tree(body, content_type, url)
    content = first(tree.root, "#mw-content-text")
    if content is None or not text_of(content):
        return None
    if notice := text_at(content, ".permissions-errors"):
        raise AdventError(Code.LOGIN_REQUIRED, f"The wiki withholds this page: {notice[:200]}")
    # A category or a shared file has no text of its own, but still lists or shows something.
    if first(tree.root, "body:not(.ns-6):not(.ns-14) .noarticletext") is not None:
        raise AdventError(Code.NOT_FOUND, "The wiki has no page of this name.")
    if moved := text_at(tree.root, ".mw-redirectedfrom a"):
        tree.document.warnings.append(_REDIRECTED.format(moved[:200]))
    for control in select(tree.root, "h1 .mw-editsection"):
        control.clear()
    title = text_at(tree.root, "#firstHeading, h1.firstHeading") or tree.document.title
    return tree.write(content, title, include_links, _BOILERPLATE)


def read_api(body: bytes, content_type: str, url: str, include_links: bool) -> Document:
    page = json.loads(body)["parse"]
    tree = Tree(page["text"].encode("utf-8", "ignore"), "text/html; charset=utf-8", url)
    tree.document.warnings += (_REDIRECTED.format(r["from"]) for r in page.get("redirects", ())[:1])
    return tree.write(body_of(tree.root), page["title"], include_links, _BOILERPLATE)
