"""Prepares an OpenDocument file for the converter, as `office_parts.py` does the others."""

from __future__ import annotations

import posixpath

from lxml import etree

from advent_spiders.reading.document import step
from advent_spiders.reading.formats.office_code import mark_open_code
from advent_spiders.reading.formats.office_xml import Parts, attribute, edited, root_of
from advent_spiders.reading.html.tree import Element, is_within, text_of

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"


def _paragraph(text: str) -> Element:
    paragraph = etree.Element(_ODF % "text" + "p")
    paragraph.text = text
    return paragraph


def _frame(text: str) -> Element:
    frame = etree.Element(_ODF % "drawing" + "frame")
    etree.SubElement(frame, _ODF % "drawing" + "text-box").append(_paragraph(text))
    return frame


def _charts(parts: Parts, root: Element) -> None:
    """A chart carries the table that it was drawn from."""
    seen = set()
    for embedded in list(root.iter("{*}object")):
        name = posixpath.normpath(attribute(embedded, "href") + "/content.xml")
        if name in seen or name not in parts or (frame := embedded.getparent()) is None:
            continue
        seen.add(name)
        chart = root_of(parts, name).find(".//{*}chart/{*}chart")
        if chart is None or (table := chart.find("{*}table")) is None:
            continue
        etree.strip_elements(table, "{*}g")  # the cells that it came from
        title = " ".join(map(text_of, chart.iterfind("{*}title")))
        label = f"Chart: {title}" if title else "Chart:"
        if (paragraph := next(frame.iterancestors("{*}p", "{*}h"), None)) is not None:
            paragraph.addnext(table)
            paragraph.addnext(_paragraph(label))
        else:
            frame[:] = [table]
            frame.addprevious(_frame(label))


def _comments(root: Element) -> None:
    for note in list(root.iter("{*}annotation")):
        text = f"[Comment: {' '.join(map(text_of, note.iter('{*}p')))}]"
        if is_within(note, "{*}p", "{*}h"):
            note.clear(keep_tail=True)
            note.tag, note.text = _ODF % "text" + "span", f" {text} "
        elif (page := note.getparent()) is not None and str(page.tag).endswith("}page"):
            page.replace(note, _frame(text))


def prepare_text(parts: Parts) -> list[str]:
    """Of a text or of slides."""
    warnings: list[str] = []
    with edited(parts, "content.xml") as root:
        with step("Its code", warnings):
            sheets = [root, *(root_of(parts, name) for name in parts.keys() & {"styles.xml"})]
            styles = (style for sheet in sheets for style in sheet.iter("{*}style"))
            mark_open_code(root, {attribute(style, "name"): style for style in styles})
        with step("Its charts and comments", warnings):
            _charts(parts, root)
            _comments(root)
        for number, page in enumerate(root.iterfind(".//{*}presentation/{*}page"), 1):
            page.insert(0, frame := _frame(f"Slide {number}"))
            frame.set(_ODF % "presentation" + "class", "title")
    return warnings


def prepare_sheets(parts: Parts) -> list[str]:
    has_charts = any(name.endswith("/content.xml") for name in parts)
    return ["The workbook's charts are left out."] * has_charts
