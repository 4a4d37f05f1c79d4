"""Files that are zip archives inside: Office, OpenDocument and EPUB."""

from __future__ import annotations

import io
import posixpath
import zipfile
from urllib.parse import unquote

import anydoc
from w3lib.encoding import html_to_unicode

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document
from advent_spiders.reading.formats import office, office_parts
from advent_spiders.reading.formats.xml import parse_xml
from advent_spiders.reading.html.parsing import as_xhtml
from advent_spiders.reading.html.to_markdown import html_to_markdown
from advent_spiders.reading.html.tree import Element, text_of
from advent_spiders.reading.markdown.outline import heading_anchors

MAX_UNPACKED = 200_000_000
MAX_MARKUP = 50_000_000
MAX_MEMBERS = 10_000

_EPUB = "application/epub+zip"
_MAIN_PARTS: dict[str, anydoc.Format] = {
    "word/document.xml": "docx",
    "ppt/presentation.xml": "pptx",
    "xl/workbook.xml": "xlsx",
}


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    # zipfile never unpacks more than the sizes stated here.
    members = archive.infolist()
    markup = sum(m.file_size for m in members if m.filename.lower().endswith(("ml", "htm", "rels")))
    if len(members) > MAX_MEMBERS:
        excess = f"has more than {MAX_MEMBERS:,} parts"
    elif sum(member.file_size for member in members) > MAX_UNPACKED:
        excess = f"unpacks to more than {MAX_UNPACKED // 10**6} MB"
    elif markup > MAX_MARKUP:
        excess = f"unpacks to more than {MAX_MARKUP // 10**6} MB of markup"
    elif any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise ValueError("a compression that the format does not allow")
    else:
        return
    raise AdventError(Code.TOO_LARGE, f"The {name} file {excess}.")


def _xml(archive: zipfile.ZipFile, path: str) -> Element:
    root = parse_xml(archive.read(path))
    if root is None:
        raise ValueError(f"{path} is not XML")
    return root


def _describe(document: Document, metadata: Element) -> None:
    def first(*names: str) -> str:
        return next((text_of(e) for name in names for e in metadata.iter("{*}" + name)), "")[:300]

    document.title, document.author = first("title"), first("initial-creator", "creator")
    document.date = iso_day(first("created", "creation-date", "date"))


def _epub(archive: zipfile.ZipFile, include_links: bool) -> Document:
    path = next(_xml(archive, "META-INF/container.xml").iter("{*}rootfile")).get("full-path", "")
    package = _xml(archive, path)
    files = {item.get("id"): unquote(item.get("href", "")) for item in package.iter("{*}item")}
    names = set(archive.namelist())
    locked = archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in names else b""
    document = Document("", _EPUB)
    chapters = []
    for href in dict.fromkeys(
        files.get(ref.get("idref"), "") for ref in package.iter("{*}itemref")
    ):
        member = posixpath.normpath(posixpath.join(posixpath.dirname(path), href))
        if member.encode() in locked:
            raise AdventError(Code.UNSUPPORTED, "The EPUB file is locked (DRM).")
        if member in names:
            _, html = html_to_unicode(None, archive.read(member))
            chapters.append(html_to_markdown(as_xhtml(html), "", include_links))
        else:
            document.warnings.append(f"The book lacks its chapter {member[:100]}.")
    document.text = "\n\n".join(filter(None, chapters))
    document.anchors = heading_anchors(document.text)
    _describe(document, package)
    return document


def _office(
    archive: zipfile.ZipFile, format: anydoc.Format, url: str, include_links: bool
) -> Document:
    # Only the descriptions of pictures are read.
    parts = {n: b"" if "/media/" in n else archive.read(n) for n in archive.namelist()}
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise office.locked("OpenDocument")
    usual = "content.xml" in parts or not parts.keys().isdisjoint(_MAIN_PARTS)
    warnings = office_parts.PREPARERS[format](parts) if usual else []
    named = format == "ods" or "xl/workbook.xml" in parts
    sheet = "".join(office_parts.sheet_names(parts)[:1]) if named else ""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as prepared:
        for name, part in parts.items():
            prepared.writestr(name, part)
    document = office.read_office(buffer.getvalue(), format, url, include_links, sheet)
    document.warnings += warnings
    for name in parts.keys() & {"docProps/core.xml", "meta.xml"}:
        if (metadata := parse_xml(parts[name])) is not None:
            _describe(document, metadata)
    return document


def read_archive(body: bytes, url: str, include_links: bool) -> Document | None:
    """The document in a zip archive, or None if it is only an archive."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(body))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        if b"[Content_Types].xml" in body[:2048] or _EPUB.encode() in body[:100]:
            raise AdventError(Code.UNSUPPORTED, "The document is damaged or cut short.") from None
        return None
    members = set(archive.namelist())
    format = next((kind for part, kind in _MAIN_PARTS.items() if part in members), None)
    format = format or office.format_of(body)
    if not format and "META-INF/container.xml" not in members:
        return None
    name = office.KINDS[format][0] if format else "EPUB"
    try:
        _check_size(archive, name)
        if format:
            return _office(archive, format, url, include_links)
        return _epub(archive, include_links)
    except AdventError:
        raise
    except Exception as error:  # each library fails in its own ways on a damaged file
        raise AdventError(Code.UNSUPPORTED, f"The {name} file is damaged.") from error
