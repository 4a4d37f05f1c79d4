"""A paper as LaTeXML renders it for arXiv and ar5iv."""

from __future__ import annotations

from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.tree import Element, empty_all, text_of
from advent_spiders.sites._tree import Tree, first, select, text_at

_BOILERPLATE = ".ltx_ERROR, .ltx_TOC, .ltx_page_footer, .ltx_itemize > li > .ltx_tag_item"


def read(body: bytes, content_type: str, url: str, include_links: bool) -> Document | None:
    tree = Tree(body, content_type, url)
    paper = first(tree.root, ".ltx_document")
    if paper is None or not text_of(paper) or "Conversion to HTML had a Fatal error" in tree.html:
        return None
    document = tree.document
    document.site = "arXiv"
    document.date = iso_day(text_at(tree.root, "#watermark-tr").rpartition("]")[2]) or document.date
    _bracket_footnotes(paper)
    return tree.write(paper, "", include_links, _BOILERPLATE)


def _bracket_footnotes(paper: Element) -> None:
    """A note stands inside its sentence, with its number written three times."""
    empty_all(select(paper, ".ltx_note_mark, .ltx_note_type, .ltx_tag_note"))
    for note in select(paper, ".ltx_note_content"):
        note.text, note.tail = f" [Note: {note.text or ''}", f"]{note.tail or ''}"
