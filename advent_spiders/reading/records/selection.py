"""Parts of a page by CSS selector: their text, records made of them, or their stated data."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from lxml import etree

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.article.page import read_page
from advent_spiders.reading.document import Document, check_length
from advent_spiders.reading.html.formulas import mark_formulas
from advent_spiders.reading.html.load_more import offered_after, offers_of_more
from advent_spiders.reading.html.parsing import parse, without_looks
from advent_spiders.reading.html.source import Source
from advent_spiders.reading.html.to_markdown import Writer
from advent_spiders.reading.html.tree import (
    LOOK,
    Element,
    body_of,
    flatten_deep,
    is_within,
    outermost,
    raw_text,
    text_of,
)
from advent_spiders.reading.html.visibility import Survey, remove_unseen, whole_page_unseen
from advent_spiders.reading.markdown.links import link_list
from advent_spiders.reading.records.css import OWN_TEXT, Css
from advent_spiders.reading.records.repeats import repeated_blocks
from advent_spiders.reading.records.structured_data import structured_data
from advent_spiders.reading.records.values import value_of
from advent_spiders.reading.variant import Fields, Variant

_IMPLIED = "advent-implied"
_UNSHOWN = ("script", "style", "title", "meta", "textarea", "button", "option", "input")


def read_part(source: Source, variant: Variant, collect_links: bool) -> Document:
    """The facts and links are the whole page's. Records and data are JSON Lines."""
    document = read_page(source.copy(), "html", False, collect_links)
    offers = [] if collect_links or not variant.select else offers_of_more(source.body)
    elements = _fill(document, source.root, source.base_url, source.url, variant)
    if offers:
        text = "".join(map(text_of, outermost(elements)))
        document.more_behind = offered_after(text, offers)
    return document


def read_xml_part(text: str, kind: str, url: str, variant: Variant) -> Document:
    """Refuses any other kind of file."""
    if not kind.endswith("xml") or (root := _xml(text)) is None:
        raise AdventError(
            Code.UNSUPPORTED,
            f"select, format: data and format: product read HTML and XML, but {url[:300]} is "
            f"{kind}.",
            "Leave them out; `find` and `highlights` pick parts of any text.",
        )
    _fill(document := Document("", kind), root, url, url, variant)
    return document


def _fill(
    document: Document, root: Element, base_url: str, url: str, variant: Variant
) -> list[Element]:
    """Write the document's text, and give the elements that it is of."""
    select, fields, format = variant.select, variant.named_selectors, variant.text_format
    if format == "product":
        from advent_spiders.reading.records.product import read_product  # slow to load

        found, document.listed = read_product(root, base_url, url, document.warnings)
        document.text = _lines([found] if found else [])
        document.shell &= "price" not in found
        return []
    css = Css(select or ":root")
    _imply_row_groups(root, " ".join([select, *dict(fields).values()]))
    elements = _matches(css, select, root)
    unseen: set[Element] = set()
    if elements and format not in ("data", "html", "links"):
        unseen = _settled(body_of(root))
        # Where all are hidden, they are what the caller asks for.
        if shown := [e for e in elements if not _is_unseen(e, unseen)]:
            elements = shown
        else:
            unseen -= {box for e in elements for box in (e, *e.iterancestors())}
    if fields:
        document.text = _lines(_records(elements, fields, base_url, unseen, document.warnings))
    elif format == "data":
        stated = list(structured_data(outermost(elements), base_url, document.warnings))
        document.text = _lines(stated)
        # A shell's OpenGraph is often the whole site's, so only more than that spares a browser.
        document.shell &= all("openGraph" in each for each in stated)
    elif css.wants_values:
        chosen = set(elements)
        values = (value_of(e, w, base_url, unseen) for e, w in css.wanted(root) if e in chosen)
        _join(document, values, "\n")
    else:
        parts = (_part(e, format, base_url, variant.include_links) for e in outermost(elements))
        _join(document, parts, "\n" if format == "links" else "\n\n")
    if not elements:
        document.no_match = _no_match(root)
        document.scripted = next(root.iter("script"), None) is not None
    elif all(element.tag in ("script", "meta") for element in elements):
        document.shell = False
    return elements


def _xml(text: str) -> Element | None:
    """With bare lower-case names, as selectors have them."""
    parser = etree.XMLParser(
        encoding="utf-8",
        recover=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    root: Element | None = etree.fromstring(text.strip().encode(errors="replace") or b" ", parser)
    if root is not None:
        etree.strip_elements(root, etree.Entity, with_tail=False)
        for element in root.iter():
            element.tag = str(element.tag).rpartition("}")[2].rpartition(":")[2].lower()
        flatten_deep(root)
    return root


def _imply_row_groups(root: Element, selectors: str) -> None:
    """A browser adds `tbody`. Selectors copied from one have it; those from the source do not."""
    if "tbody" not in selectors.lower() and re.search(r"(?i)>\s*tr\b", selectors):
        for group in root.iter("tbody"):
            group.tag = "tbody" if set(group.keys()) - {LOOK} else _IMPLIED
        etree.strip_tags(root, _IMPLIED)


def _settled(body: Element) -> set[Element]:
    """Part the words that style parts, and give what no reader sees. No element goes."""
    survey = Survey(body)
    unseen = set(whole_page_unseen(survey, body))
    survey.set_apart()
    return unseen


def _is_unseen(element: Element, unseen: set[Element]) -> bool:
    return bool(unseen) and (element in unseen or not unseen.isdisjoint(element.iterancestors()))


def _matches(css: Css, select: str, root: Element) -> list[Element]:
    found = css.elements(root)
    shown = [e for e in found if not is_within(e, "template", "noscript")]
    return shown or (found if "template" in select or "noscript" in select else [])


def _lines(entries: Iterable[dict[str, Any]]) -> str:
    lines, size = [], 0
    for entry in entries:
        lines.append(json.dumps(entry, ensure_ascii=False, separators=(",", ":")))
        check_length(size := size + len(lines[-1]))
    # JSON may spell half a surrogate pair, which nothing could store.
    return "\n".join(lines).encode(errors="replace").decode()


def _records(
    elements: list[Element],
    fields: Fields,
    base_url: str,
    unseen: set[Element],
    warnings: list[str],
) -> Iterable[dict[str, Any]]:
    """A field is its first match that has a value. One named `name[]` lists them all."""
    selectors = [(name, Css(selector)) for name, selector in fields]
    most: Counter[str] = Counter()
    for element in elements:
        record: dict[str, Any] = {}
        for name, css in selectors:
            # An attribute is never seen, so it counts wherever it stands.
            found = (
                value_of(e, wanted, base_url, unseen)
                for e, wanted in css.wanted(element)
                if wanted not in ("", OWN_TEXT) or not _is_unseen(e, unseen)
            )
            values = list(filter(None, found))
            most[name] = max(most[name], len(set(values)))
            record[name.removesuffix("[]")] = values if name.endswith("[]") else [*values, ""][0]
        yield record
    if empty := [name for name, count in most.items() if not count]:
        warnings.append(f"No element has a value for {', '.join(empty)}; format: html shows them.")
    if many := [name for name, count in most.items() if count > 1 and not name.endswith("[]")]:
        warnings.append(
            f"Only the first match is given for {', '.join(many)}; name it {many[0]}[] for all."
        )


def _join(document: Document, parts: Iterable[str], gap: str) -> None:
    texts: list[str] = []
    size = 0
    for text in filter(None, parts):
        document.part_starts.append(size)
        texts.append(text)
        check_length(size := size + len(text) + len(gap))
    document.text = gap.join(texts)


def _part(element: Element, format: str, base_url: str, include_links: bool) -> str:
    if format == "html":
        markup = etree.tostring(element, method="html", encoding="unicode", with_tail=False)
        return without_looks(markup)
    if format == "links":
        links = {value_of(a, "href", base_url): value_of(a, "", "") for a in element.iter("a")}
        return link_list([pair for pair in links.items() if pair[0].startswith("http")])
    if element.tag in _UNSHOWN:
        return raw_text(element).strip() or value_of(element, "", base_url)
    if element.tag == "tr":
        cells = (_part(cell, format, base_url, include_links) for cell in element)
        return " | ".join(" ".join(cell.split()) for cell in cells)
    body, copy = body_of(parse("")), deepcopy(element)
    body.append(copy)
    copy.tail = None
    if copy.tag in ("html", "body", "td", "th"):
        copy.tag = "div"
    mark_formulas(body, etree.tostring(copy, encoding="unicode"))
    remove_unseen(body, whole_page=False)
    return Writer(base_url, include_links).write([body])


def _no_match(root: Element) -> str:
    blocks = "; ".join(repeated_blocks(root))
    found = f"The page repeats: {blocks}." if blocks else "The page repeats no block."
    return f"select matches nothing. {found}"
