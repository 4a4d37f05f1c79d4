"""A boxed note's title, which must not head the prose that follows the box."""

from __future__ import annotations

from lxml import etree

from advent_spiders.reading.html.tree import HEADINGS, Element, text_of

_PROSE = frozenset({"p", "ul", "ol", "pre", "table", "dl", "blockquote"})
_BOXES = ("div", "aside", "blockquote", "details", "figure", "section")
_LARGEST_BOX = 2_000


def _box_of(title: Element) -> Element | None:
    """The box that opens with `title`, has more to say, and stands among paragraphs."""
    box = title
    for _ in range(4):
        parent, before = box.getparent(), box.getprevious()
        if parent is None or (before is not None and text_of(before)):
            break
        box = parent
    else:
        return None
    before, after = box.getprevious(), box.getnext()
    if box.tag not in _BOXES or before is None or after is None:
        return None
    goes_on = after.tag in _PROSE or (after.tag in HEADINGS and str(after.tag) > str(title.tag))
    if not goes_on or not (before.tag in _PROSE or before.tag in HEADINGS) or not text_of(after):
        return None
    return box if len(text_of(title)) + 20 < len(text_of(box)) < _LARGEST_BOX else None


def label_boxes(top: Element) -> None:
    """Markdown cannot end a section, so such a title becomes a line in bold."""
    for title in list(top.iter("h2", "h3", "h4", "h5", "h6")):
        if (box := _box_of(title)) is not None and len(list(box.iter(*HEADINGS))) == 1:
            bold = etree.Element("b")
            bold.text, title.text, title.tag = title.text, None, "p"
            bold.extend(list(title))
            title.append(bold)
