"""Code in an Office file, known by its font. The converter would strip and part its lines."""

from __future__ import annotations

import re
import secrets
from collections.abc import Callable
from itertools import groupby

from lxml import etree

from advent_spiders.reading.formats.office_xml import attribute, inherited
from advent_spiders.reading.html.tree import Element, is_within
from advent_spiders.reading.markdown.fences import fenced

_MONOSPACE = re.compile(r"(?i)\bmono\b|courier|consol|menlo|monaco|\bcode\b")
_CODE = re.compile(r"(?m)^[ \t]+\S|[=_{}<>$]|\w\(|;$| --?\w")
# A listing goes through the converter as one word.
_MARK = f"listing{secrets.token_hex(4)}x"
_MARKED = re.compile(rf"(?m)^.{{0,12}}?{_MARK}([\da-f]+).*")
_MORE_THAN_TEXT = [
    "{*}" + name
    for name in (
        "drawing",
        "pict",
        "frame",
        "oMath",
        "sectPr",
        "commentReference",
        "annotation",
        "footnoteReference",
        "note",
    )
]
_SPACES = {"br": "\n", "line-break": "\n", "tab": "\t", "s": " "}


def _text(element: Element) -> str:
    name = etree.QName(element).localname
    if name in _SPACES:
        return _SPACES[name] * min(int(attribute(element, "c") or 1), 200)
    if name.endswith("Pr") or name in ("del", "instrText"):
        return ""
    return (element.text or "") + "".join(_text(c) + (c.tail or "") for c in element)


def _mark_listings(root: Element, is_fixed: Callable[[Element], bool]) -> None:
    """`is_fixed` tells whether the letters that an element holds have a fixed width."""

    def is_code(paragraph: Element) -> bool:
        if next(paragraph.iter(*_MORE_THAN_TEXT), None) is not None:
            return False
        holders = [e for e in paragraph.iter() if (e.text or "").strip()]
        holders += (
            p for e in paragraph.iterdescendants() if e.tail and (p := e.getparent()) is not None
        )
        return all(map(is_fixed, holders))

    for box in dict.fromkeys(p.getparent() for p in root.iter("{*}p")):
        if box is None or is_within(box, "{*}tr", "{*}table-row"):
            continue
        for found, group in groupby(list(box), lambda e: str(e.tag).endswith("}p") and is_code(e)):
            lines = [p for p in group if found]
            code = "\n".join(map(_text, lines)).strip("\n")
            # A typewritten memo has long paragraphs.
            if _CODE.search(code) and max(map(len, code.split("\n"))) < 200:
                _replace(lines, _MARK + code.encode().hex())


def _replace(lines: list[Element], word: str) -> None:
    first, *rest = [p for p in lines if _text(p).strip()]
    is_open = first.find(".//{*}t") is None
    for paragraph in (first, *rest):
        paragraph.clear()
    space = f"{{{etree.QName(first).namespace}}}"
    run = first if is_open else etree.SubElement(etree.SubElement(first, space + "r"), space + "t")
    run.text = word


def mark_word_code(root: Element, styles: dict[str, Element]) -> None:
    def is_fixed(text: Element) -> bool:
        for box in text.iterancestors("{*}r", "{*}p"):
            font = box.find("{*}rPr/{*}rFonts")
            if (font is None or not attribute(font, "ascii")) and (
                named := box.xpath("*/*[local-name()='rStyle' or local-name()='pStyle']/@*")
            ):
                font = inherited(styles, str(named[0]), "{*}rPr/{*}rFonts")
            if font is not None and attribute(font, "ascii"):
                return bool(_MONOSPACE.search(attribute(font, "ascii")))
        return False

    _mark_listings(root, is_fixed)


def mark_slide_code(root: Element) -> None:
    def is_fixed(text: Element) -> bool:
        font = text.find("../{*}rPr/{*}latin")
        return font is not None and bool(_MONOSPACE.search(font.get("typeface", "")))

    _mark_listings(root, is_fixed)


def mark_open_code(root: Element, styles: dict[str, Element]) -> None:
    def is_fixed(holder: Element) -> bool:
        for box in (holder, *holder.iterancestors("{*}span", "{*}p")):
            look = inherited(styles, attribute(box, "style-name"), "{*}text-properties")
            if look is not None and (font := attribute(look, "font-name")):
                return bool(_MONOSPACE.search(font))
        return False

    _mark_listings(root, is_fixed)


def with_listings(markdown: str) -> str:
    if _MARK not in markdown:
        return markdown
    return _MARKED.sub(lambda found: fenced(bytes.fromhex(found[1]).decode()), markdown)
