"""Prepares an Office package for the converter, which would drop or flatten some of what it shows.

Each function edits the parts in place, and gives the warnings that the reader is owed.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from copy import copy
from html import escape
from itertools import pairwise

from lxml import etree

from advent_spiders.reading.document import check_length, step
from advent_spiders.reading.formats import open_document
from advent_spiders.reading.formats.office import check_cells
from advent_spiders.reading.formats.office_code import mark_slide_code, mark_word_code
from advent_spiders.reading.formats.office_xml import Parts, attribute, edited, inherited, root_of
from advent_spiders.reading.html.tree import Element

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RAISED = dict(zip("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", strict=True))
_INLINE = re.compile(rb"<is><t[^<>]*+>([^<&]*+)")
_SHARED = re.compile(rb"""t\s*=\s*["']s["'][^<>]*+>\s*+<(?:\w+:)?v\b[^<>]*+>\s*+(\d{1,9})""")
_HIDDEN = re.compile(rb"""<(?:\w+:)?(?:row|col)\s[^<>]*?hidden=["'](?:1|true)""")
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_SHEET_CELLS = 300_000
"""The converter gives up on a sheet of about 500,000."""
_UNCALCULATED = re.compile(rb"</f>(?:</c>|<v ?/>|<v></v>)")
_SHAPE = (
    '<sp xmlns="{}" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><nvSpPr>'
    '<cNvPr id="0" name=""/><cNvSpPr/><nvPr>{}</nvPr></nvSpPr>'
    "<txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>"
)


def _words(element: Element) -> str:
    lines = element.findall(".//{*}p") or [element]
    texts = ("".join(part.text or " " for part in p.iter("{*}t", "{*}br", "{*}tab")) for p in lines)
    return " ".join(" ".join(texts).split())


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


def _number_by_style(root: Element, styles: dict[str, Element]) -> None:
    """The converter takes a style's list, but its level only where the list names the style."""
    for named in root.iterfind(".//{*}pPr/{*}pStyle"):
        name = attribute(named, "val")
        found = [inherited(styles, name, "{*}pPr/{*}numPr/{*}" + n) for n in ("ilvl", "numId")]
        if None not in found and named.find("../{*}numPr") is None:
            named.addnext(numbering := etree.Element(str(named.tag).replace("pStyle", "numPr")))
            numbering.extend(copy(each) for each in found if each is not None)


def _word(parts: Parts) -> list[str]:
    listed = root_of(parts, "word/comments.xml") if "word/comments.xml" in parts else ()
    comments = {attribute(comment, "id"): _words(comment) for comment in listed}
    related = _related(parts, "word/document.xml")
    warnings: list[str] = []
    with edited(parts, "word/document.xml") as root:
        for mark in list(root.iterfind(".//{*}r/{*}rPr/{*}*")):
            name, value = str(mark.tag).rpartition("}")[2], attribute(mark, "val")
            run = next(mark.iterancestors("{*}r"), None)
            if run is not None and name == "vertAlign" and value == "superscript":
                _raise(run)
            elif run is not None and name == "vanish" and value not in ("0", "false", "off"):
                etree.strip_elements(run, "{*}t")
        with step("Its styles", warnings):
            sheet = root_of(parts, "word/styles.xml") if "word/styles.xml" in parts else ()
            styles = {attribute(style, "styleId"): style for style in sheet}
            _number_by_style(root, styles)
            mark_word_code(root, styles)
        for run in root.iterfind(".//{*}r[{*}commentReference]"):
            if text := comments.pop(attribute(run.findall("{*}commentReference")[0], "id"), ""):
                _say(run, f" [Comment: {text}]")
        for tag, label in (("{*}headerReference", "Header"), ("{*}footerReference", "Footer")):
            names = dict.fromkeys(related.get(attribute(r, "id")) for r in root.iter(tag))
            for text in dict.fromkeys(_words(root_of(parts, name)) for name in names if name):
                if re.sub(r"(?i)page|of|[第页共\d\W]", "", text):
                    paragraph = etree.SubElement(root.findall("{*}body")[0], _W + "p")
                    _say(etree.SubElement(paragraph, _W + "r"), f"{label}: {text}")
        if root.find(".//{*}ins") is not None or root.find(".//{*}del") is not None:
            warnings.append(
                "The document has tracked changes; it is shown with all of them accepted."
            )
    return warnings


def _place(shape: Element) -> tuple[int, int]:
    """Where a shape stands. One that takes its place from the layout comes first."""
    corner = shape.find(".//{*}off")
    return (0, 0) if corner is None else (int(corner.get("y", 0)), int(corner.get("x", 0)))


def _slide(root: Element, number: int, comments: list[str]) -> None:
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
    space = etree.QName(tree).namespace
    tree.insert(0, etree.fromstring(_SHAPE.format(space, '<ph type="title"/>', escape(title))))
    tree.extend(sorted(shapes, key=_place))
    for text in comments:
        tree.append(etree.fromstring(_SHAPE.format(space, "", escape(f"[Comment: {text}]"))))


def _powerpoint(parts: Parts) -> list[str]:
    related = _related(parts, "ppt/presentation.xml")
    listed = root_of(parts, "ppt/presentation.xml").iter("{*}sldId")
    names = [related.get(attribute(slide, "id"), "") for slide in listed]
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        raise ValueError("a slide is listed twice")
    warnings = [f"The deck lacks its slide {n}." for n, name in enumerate(names, 1) if not name]
    for number, name in enumerate(names, 1):
        if not name:
            continue
        paths, comments = _related(parts, name).values(), list[str]()
        with step(f"The comments on slide {number}", warnings):
            for listing in (root_of(parts, path) for path in paths if "/comments/" in path):
                comments += (each.text or "" for each in listing.iterfind("{*}cm/{*}text"))
                comments += map(_words, listing.iter("{*}txBody"))
        with edited(parts, name) as root:
            with step(f"The code on slide {number}", warnings):
                mark_slide_code(root)
            _slide(root, number, comments)
        for notes in (path for path in paths if "notesSlide" in path):
            with edited(parts, notes) as root:
                for text in root.findall(".//{*}ph[@type='body']/../../..//{*}t")[:1]:
                    text.text = f"Notes: {text.text or ''}"
    return warnings[:20]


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
    with edited(parts, "xl/workbook.xml") as book, edited(parts, listing) as relations:
        relation = next(each for each in relations if each.get("Id") == key)
        for sheet in [each for each in book.iter("{*}sheet") if attribute(each, "id") == key]:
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
        names = [attribute(table, "name") for table in tables]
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


PREPARERS: dict[str, Callable[[Parts], list[str]]] = {
    "docx": _word,
    "pptx": _powerpoint,
    "xlsx": _excel,
    "odt": open_document.prepare_text,
    "odp": open_document.prepare_text,
    "ods": open_document.prepare_sheets,
}
