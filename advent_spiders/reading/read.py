"""A response's bytes to a Document. Each kind's reader is imported when first needed."""

from __future__ import annotations

from w3lib.encoding import html_to_unicode

from advent_spiders.errors import invalid
from advent_spiders.reading import sniffing
from advent_spiders.reading.document import Document, check_length
from advent_spiders.reading.markdown.links import link_list, take_links
from advent_spiders.reading.variant import Variant

FORMATS = ("article", "full", "html", "links")


def _binary(body: bytes, kind: str, url: str, include_links: bool) -> Document:
    if kind == "application/pdf":
        from advent_spiders.reading.formats.pdf.reader import read_pdf

        return read_pdf(body)
    if kind.startswith("image/") and kind != "image/heic":
        from advent_spiders.reading.formats.images import read_image

        return read_image(body, kind)
    if kind == sniffing.ZIP:
        from advent_spiders.reading.formats.archives import read_archive

        if document := read_archive(body, url, include_links):
            return document
    if kind in (sniffing.OLD_OFFICE, sniffing.RTF):
        from advent_spiders.reading.formats.office import read_old_office

        if document := read_old_office(body, url, include_links):
            return document
    text = f"Binary file: {kind}, {len(body):,} bytes. Use download to save it."
    return Document(text, kind, binary=True)


def _described(text: str, kind: str, url: str, variant: Variant, collect_links: bool) -> Document:
    """`full` keeps a notebook or a spec as it was written."""
    from advent_spiders.reading.formats.texts import read_described

    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    warnings: list[str] = []
    may_be = variant.text_format == "article" and kind != "text/markdown"
    document = read_described(text, url, variant.include_links, warnings) if may_be else None
    document = document or _text(text, kind, url, variant.include_links, collect_links)
    document.warnings += warnings
    return document


def _text(text: str, kind: str, url: str, include_links: bool, collect_links: bool) -> Document:
    from advent_spiders.reading.formats import texts, xml

    if kind == "text/markdown":
        return texts.read_markdown(text, url, include_links, collect_links)
    if kind in ("text/csv", "text/tab-separated-values"):
        return texts.read_csv(text, kind)
    if kind in ("application/rss+xml", "application/atom+xml"):
        from advent_spiders.reading.formats.feeds import read_feed

        return read_feed(text, kind, url, include_links)
    if kind.endswith("json"):
        return texts.read_json(text, kind)
    if kind.endswith("xml"):
        return xml.read_xml(text, kind)
    return Document(text, kind)


def _page(
    html: str, url: str, encoding: str, content_type: str, variant: Variant, collect_links: bool
) -> Document:
    from advent_spiders.reading.article.page import read_page
    from advent_spiders.reading.html.source import Source

    source = Source.of(html, url, encoding, content_type)
    is_prose = variant.format in ("article", "full") and not variant.fields
    watched = source.copy() if variant.watched and is_prose else None
    if variant.is_part:
        from advent_spiders.reading.records.selection import read_part

        document = read_part(source, variant, collect_links)
    else:
        document = read_page(source, variant.text_format, variant.include_links, collect_links)
    if watched:
        from advent_spiders.reading.changes.view import view_of

        check_length(len(document.text))
        document.view = view_of(watched, variant) or document.text
    return document


def _read(
    body: bytes, content_type: str, url: str, variant: Variant, collect_links: bool
) -> Document:
    format, include_links = variant.text_format, variant.include_links
    binary = sniffing.binary_type(body, content_type)
    encoding, text = ("", "") if binary else html_to_unicode(content_type, body, url=url)
    kind = binary or sniffing.text_type(text, content_type, url)
    if kind == sniffing.HTML:
        return _page(text, url, encoding, content_type, variant, collect_links)
    if variant.is_part:
        from advent_spiders.reading.records.selection import read_xml_part

        return read_xml_part(text, kind, url, variant)
    if binary:
        document = _binary(body, kind, url, include_links or format == "links")
        if format == "links":
            document.links = take_links(document.text, url)[1]
    elif format == "html":
        return Document(text, kind)
    else:
        document = _described(text, kind, url, variant, collect_links or format == "links")
    if format == "links":
        document.text, document.anchors, document.page_starts = link_list(document.links), {}, []
        document.binary = False
    if not collect_links:
        document.links = []
    return document


def read_variant(
    body: bytes, content_type: str, url: str, variant: Variant, *, collect_links: bool = False
) -> Document:
    """`content_type` is the raw header, which may be wrong or empty.

    Raises AdventError for a file that is damaged, locked or past a limit.
    """
    document = _read(body, content_type, url, variant, collect_links)
    check_length(len(document.text))
    document.drop_invisible()
    return document


def read(
    body: bytes, content_type: str, url: str, format: str = "article", include_links: bool = False
) -> Document:
    """Read a whole page or file."""
    if format not in FORMATS:
        raise invalid(f"`format` must be one of {', '.join(FORMATS)}.")
    return read_variant(
        body, content_type, url, Variant(format=format, include_links=include_links)
    )


def picture_of_pdf(body: bytes, page: int) -> bytes:
    from advent_spiders.reading.formats.pdf.reader import picture

    return picture(body, page)
