"""Prepares an Office package for the converter, which would drop or flatten some of what it shows.

Each function edits the parts in place, and gives the warnings that the reader is owed.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from html import escape
from itertools import pairwise

from lxml import etree

from advent_spiders.reading.document import check_length
from advent_spiders.reading.formats.office import check_cells
from advent_spiders.reading.formats.xml import parse_xml
from advent_spiders.reading.html.tree import Element

Parts = dict[str, bytes]

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_RAISED = dict(zip("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", strict=True))
_INLINE = re.compile(rb"<is><t[^<>]*+>([^<&]*+)")
_SHARED = re.compile(rb"""t\s*=\s*["']s["'][^<>]*+>\s*+<(?:\w+:)?v\b[^<>]*+>\s*+(\d{1,9})""")
_HIDDEN = re.compile(rb"""<(?:\w+:)?(?:row|col)\s[^<>]*?hidden=["'](?:1|true)""")
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_SHEET_CELLS = 300_000
"""The converter gives up on a sheet of about 500,000."""
_UNCALCULATED = re.compile(rb"</f>(?:</c>|<v ?/>|<v></v>)")
_TITLE = (
    '<sp xmlns="{}" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><nvSpPr>'
    '<cNvPr id="0" name=""/><cNvSpPr/><nvPr><ph type="title"/></nvPr></nvSpPr>'
    "<txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>"
)


def root_of(parts: Parts, name: str) -> Element:
    root = parse_xml(parts[name], recover=False)
    if root is None:
        raise ValueError(f"{name} is not XML")
    return root


@contextmanager
def _edited(parts: Parts, name: str) -> Iterator[Element]:
    yield (root := root_of(parts, name))
    parts[name] = etree.tostring(root, encoding="utf-8")


def _words(element: Element) -> str:
    lines = element.findall(".//{*}p") or [element]
    texts = ("".join(part.text or " " for part in p.iter("{*}t", "{*}br", "{*}tab")) for p in lines)
    return " ".join(" ".join(texts).split())


def _attribute(element: Element, name: str) -> str:
    """One that has a namespace, which differs between the standard's editions."""
    return next((str(v) for k, v in element.items() if str(k).endswith("}" + name)), "")


def _related(parts: Parts, name: str) -> dict[str, str]:
    folder, file = posixpath.split(name)
    if (listing := f"{folder}/_rels/{file}.rels") not in parts:
        return {}
    paths = ((r.get("Id", ""), r.get("Target", "")) for r in root_of(parts, listing).iter("{*}*"))
    found = {key: posixpath.normpath(posixpath.join(folder, to)).lstrip("/") for key, to in paths}
    return {key: path for key, path in found.items() if path in parts}


def _raise(run: Element) -> None:
    """Keep 10⁶ from reading as 106."""
    for part in run.iter("{*}t"):
        text = part.text or ""
        if re.fullmatch(r"[-+−0-9, ]+", text):
            part.text = "".join(_RAISED.get(sign, sign) for sign in text)
        elif text.strip() not in ("", "st", "nd", "rd", "th", "®", "™", "*"):
            part.text = f"^{text}" if len(text) == 1 else f"^({text})"


def _say(run: Element, text: str) -> None:
    said = etree.SubElement(
        run, _W + "t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}
    )
    said.text = text


def _word(parts: Parts) -> list[str]:
    listed = root_of(parts, "word/comments.xml") if "word/comments.xml" in parts else ()
    comments = {_attribute(comment, "id"): _words(comment) for comment in listed}
    related = _related(parts, "word/document.xml")
    with _edited(parts, "word/document.xml") as root:
        for mark in list(root.iterfind(".//{*}r/{*}rPr/{*}*")):
            name, value = str(mark.tag).rpartition("}")[2], _attribute(mark, "val")
            run = next(mark.iterancestors("{*}r"), None)
            if run is not None and name == "vertAlign" and value == "superscript":
                _raise(run)
            elif run is not None and name == "vanish" and value not in ("0", "false", "off"):
                etree.strip_elements(run, "{*}t")
        for run in root.iterfind(".//{*}r[{*}commentReference]"):
            if text := comments.pop(_attribute(run.findall("{*}commentReference")[0], "id"), ""):
                _say(run, f" [Comment: {text}]")
        for tag, label in (("{*}headerReference", "Header"), ("{*}footerReference", "Footer")):
            names = dict.fromkeys(related.get(_attribute(r, "id")) for r in root.iter(tag))
            for text in dict.fromkeys(_words(root_of(parts, name)) for name in names if name):
                if re.sub(r"(?i)page|of|[第页共\d\W]", "", text):
                    paragraph = etree.SubElement(root.findall("{*}body")[0], _W + "p")
                    _say(etree.SubElement(paragraph, _W + "r"), f"{label}: {text}")
        changed = root.find(".//{*}ins") is not None or root.find(".//{*}del") is not None
    return ["The document has tracked changes; it is shown with all of them accepted."] * changed


def _place(shape: Element) -> tuple[int, int]:
    """Where a shape stands. One that takes its place from the layout comes first."""
    corner = shape.find(".//{*}off")
    return (0, 0) if corner is None else (int(corner.get("y", 0)), int(corner.get("x", 0)))


def _slide(root: Element, number: int) -> None:
    for run in root.iterfind(".//{*}r/{*}rPr[@baseline]/.."):
        if re.match(r"[1-9]", run.findall("{*}rPr")[0].get("baseline", "")):
            _raise(run)
    tree = root.findall(".//{*}spTree")[0]
    shapes = list(tree.iterchildren("{*}sp", "{*}pic", "{*}graphicFrame", "{*}grpSp"))
    title = f"Slide {number}" + (" (hidden)" if root.get("show") in ("0", "false") else "")
    for shape in shapes:
        if any(p.get("type") in ("title", "ctrTitle") for p in shape.iterfind("*/*/{*}ph")):
            title += f": {_words(shape)}".rstrip(": ")
            shapes.remove(shape)
            tree.remove(shape)
            break
    tree.insert(0, etree.fromstring(_TITLE.format(etree.QName(tree).namespace, escape(title))))
    tree.extend(sorted(shapes, key=_place))


def _powerpoint(parts: Parts) -> list[str]:
    related = _related(parts, "ppt/presentation.xml")
    listed = root_of(parts, "ppt/presentation.xml").iter("{*}sldId")
    names = [related.get(_attribute(slide, "id"), "") for slide in listed]
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        raise ValueError("a slide is listed twice")
    for number, name in enumerate(names, 1):
        if not name:
            continue
        with _edited(parts, name) as root:
            _slide(root, number)
        for notes in (path for path in _related(parts, name).values() if "notesSlide" in path):
            with _edited(parts, notes) as root:
                for text in root.findall(".//{*}ph[@type='body']/../../..//{*}t")[:1]:
                    text.text = f"Notes: {text.text or ''}"
    return [f"The deck lacks its slide {n}." for n, name in enumerate(names, 1) if not name][:20]


def _cells(sheet: bytes) -> int:
    return sheet.count(b"</c>") + sheet.count(b":c>")


def _divide(parts: Parts, key: str, name: str) -> None:
    """Deal a long sheet's rows out over several sheets, each under the first row."""
    whole, listing = parts[name], "xl/_rels/workbook.xml.rels"
    ends = [found.end() for found in _ROW_END.finditer(whole)]
    step = len(ends) * _SHEET_CELLS // _cells(whole) + 1
    top, bottom = whole[: ends[0]], whole[ends[-1] :]
    cuts = pairwise([*ends[:-1:step], ends[-1]])
    parts[name], *rest = (top + whole[start:stop] + bottom for start, stop in cuts)
    with _edited(parts, "xl/workbook.xml") as book, _edited(parts, listing) as relations:
        relation = next(each for each in relations if each.get("Id") == key)
        for sheet in [each for each in book.iter("{*}sheet") if _attribute(each, "id") == key]:
            for number, piece in reversed(list(enumerate(rest, 2))):
                parts[path := f"{name}.{number}.xml"] = piece
                relation.addnext(link := copy(relation))
                link.attrib.update({"Id": path, "Target": f"/{path}"})
                sheet.addnext(more := copy(sheet))
                more.attrib.update({k: path for k in sheet.attrib if str(k).endswith("}id")})
                more.set("name", f"{sheet.get('name')} (part {number})")


def _check_workbook(parts: Parts, sheets: list[bytes]) -> None:
    """Refuse what is too large once expanded: any number of cells may share a text or a format."""
    check_cells(cells := sum(map(_cells, sheets)))
    inline = (b"".join(_INLINE.findall(sheet)).decode(errors="ignore") for sheet in sheets)
    check_length(sum(map(len, inline)))
    uses = Counter(index for sheet in sheets for index in map(int, _SHARED.findall(sheet)))
    for name in _related(parts, "xl/workbook.xml").values():
        if b"sst" in parts[name][:500]:
            texts = enumerate(root_of(parts, name).iterchildren("{*}si"))
            check_length(sum(uses[n] * sum(map(len, text.itertext())) for n, text in texts))
        elif b"styleSheet" in parts[name][:500]:
            codes = (
                style.get("formatCode", "") for style in root_of(parts, name).iter("{*}numFmt")
            )
            longest = max(map(len, codes), default=0)
            check_length(cells * longest if longest > 255 else 0)  # Excel itself allows no more


def sheet_names(parts: Parts, hidden: bool = False) -> list[str]:
    if "xl/workbook.xml" in parts:
        sheets = root_of(parts, "xl/workbook.xml").iter("{*}sheet")
        names = [
            s.get("name", "") for s in sheets if hidden == (s.get("state", "visible") != "visible")
        ]
    else:
        tables = root_of(parts, "content.xml").iterfind(".//{*}spreadsheet/{*}table")
        names = [_attribute(table, "name") for table in tables]
    return [" ".join(name.split())[:100] for name in names]


def _excel(parts: Parts) -> list[str]:
    related = _related(parts, "xl/workbook.xml")
    sheets = [parts[name] for name in related.values()]
    _check_workbook(parts, sheets)
    warnings = []
    if hidden := sheet_names(parts, hidden=True):
        warnings.append(f"Hidden sheets are left out: {', '.join(hidden[:20])}.")
    if any(b"hidden=" in sheet and _HIDDEN.search(sheet) for sheet in sheets):
        warnings.append("Hidden rows and columns are left out, though totals may count them.")
    if any(map(_UNCALCULATED.search, sheets)):
        warnings.append("Some formulas have no saved value, so their cells are blank.")
    if any(re.match(r"xl/(comments|charts/|threadedComments)", name) for name in parts):
        warnings.append("The workbook's comments and charts are left out.")
    for key, name in related.items():
        if _cells(parts[name]) > _SHEET_CELLS:
            _divide(parts, key, name)
    return warnings


def _open_slides(parts: Parts) -> list[str]:
    with _edited(parts, "content.xml") as root:
        for number, page in enumerate(root.iterfind(".//{*}presentation/{*}page"), 1):
            page.insert(0, frame := etree.Element(_ODF % "drawing" + "frame"))
            frame.set(_ODF % "presentation" + "class", "title")
            box = etree.SubElement(frame, _ODF % "drawing" + "text-box")
            etree.SubElement(box, _ODF % "text" + "p").text = f"Slide {number}"
    return []


PREPARERS: dict[str, Callable[[Parts], list[str]]] = {
    "docx": _word,
    "pptx": _powerpoint,
    "xlsx": _excel,
    "odp": _open_slides,
}
