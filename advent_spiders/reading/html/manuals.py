"""API manuals: each entry gets its full name as a heading, and its signature as a listing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile

from lxml import etree

from advent_spiders.reading.html.code_blocks import code_of
from advent_spiders.reading.html.tree import HEADINGS, Element, become, empty_all, raw_text, text_of

ENTRY = "data-api-entry"  # marks an entry's heading
END = "api-end"  # stands where an entry ends, with its `level`
_LONGEST_OWNER = 200  # every entry repeats it
_MOST_PARTS = 8  # of the box around a rustdoc header
_OWNER = re.compile(r"(?:Class|Interface|Enum\w*|Record|Annotation|Namespace)\b.*?([\w.$]+)(?:<|$)")
_JAVA_PACKAGE = re.compile(r"package: ([\w.]+)")
_COLUMNS = {"two-column-summary": 2, "three-column-summary": 3, "four-column-summary": 4}


def _classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def _named(top: Element, *names: str, tags: Iterable[str] = ()) -> list[Element]:
    wanted = set(names)
    return [e for e in top.iter(*tags) if not wanted.isdisjoint(_classes(e))]


def _made(tag: str, text: str) -> Element:
    element = etree.Element(tag)
    element.text = text
    return element


def _as_listing(element: Element) -> Element:
    become(element, "pre", code_of(element).strip())
    return element


def _set_free(heading: Element) -> None:
    """In a list or a quotation, a heading would be none of the page's."""
    for around in heading.iterancestors("li", "ul", "ol", "blockquote"):
        around.tag = "div"


def _as_entry(heading: Element, tag: str, *names: str) -> Element:
    become(heading, tag, "")
    heading.set(ENTRY, "")
    for name in names:
        heading.append(_made("code", name))
        heading[-1].tail = ", "
    heading[-1].tail = None
    _set_free(heading)
    return heading


def _add_labels(heading: Element, labels: list[str]) -> None:
    if labels:
        heading.addnext(_made("p", ", ".join(labels)))


def _owner(body: Element) -> str:
    """The type that a page titled `Class Gauge<T>` is about, with a dot after it."""
    titles = (text_of(e)[:_LONGEST_OWNER] for e in islice(body.iter("h1", "h2"), 5))
    return next((f"{match[1]}." for title in titles if (match := _OWNER.search(title))), "")


def _sphinx_name(term: Element, owner: str) -> str:
    names = [text_of(e) for e in _named(term, "descname", "sig-name")]
    if not names or names[0].startswith("-"):  # an option, in each of its spellings
        return " ".join(names)
    stated = term.get("id", "").removeprefix("c.")
    if stated == names[0] or stated.endswith(f".{names[0]}"):
        return stated
    before = "".join(text_of(e) for e in _named(term, "descclassname")[:1])
    if not before.endswith((".", "::")):
        before = owner and owner[:_LONGEST_OWNER] + ("::" if "cpp" in _classes(term) else ".")
    return before + names[0]


def _sphinx_signature(term: Element) -> str:
    for wrapped in term.iter("dd", "dl"):  # a long one has a parameter on each line
        if wrapped.tag == "dd":
            wrapped.text = "\u2028" + "\xa0" * 4 + (wrapped.text or "")
        else:
            wrapped.tail = "\u2028" + (wrapped.tail or "")
    for line_break in term.iter("br"):
        line_break.tail = "\u2028" + (line_break.tail or "")
    lines = re.sub(r"[ \t\r\n]+", " ", raw_text(term)).split("\u2028")
    return "\n".join(filter(None, (line.strip(" ") for line in lines))).replace("\xa0", " ")


def _terms_of(description: Element) -> list[Element]:
    terms: list[Element] = []
    for part in reversed(
        list(takewhile(lambda e: e.tag != "dd", description.itersiblings(preceding=True)))
    ):
        if part.tag == "dt":
            terms.append(part)
        elif terms:  # the parser ends a term early, at the list of its wrapped parameters
            terms[-1].append(part)
    return terms


def _sphinx(body: Element) -> Iterator[Element]:
    section = 1
    entries: dict[Element, tuple[int, str]] = {}  # a description -> its entry's level and name
    for element in list(body.iter("dd", *HEADINGS)):
        if element.tag != "dd":
            section = int(str(element.tag)[1])
            continue
        terms = _terms_of(element)
        outer = (entries[dd] for dd in element.iterancestors("dd") if dd in entries)
        level, owner = next(outer, (section, ""))
        names = [name for term in terms if (name := _sphinx_name(term, owner))]
        if not names:
            continue
        level = min(level + 1, 6)
        entries[element] = level, names[0]
        listing = _made("pre", "\n".join(map(_sphinx_signature, terms)))
        ids = [e.get("id", "") for term in terms for e in term.iter() if e.get("id")]
        empty_all(terms)
        heading = terms[-1]
        for name in ids:
            heading.addprevious(etree.Element("span", id=name))
        heading.addnext(listing)
        etree.SubElement(element, END, level=str(level))
        yield _as_entry(heading, f"h{level}", *dict.fromkeys(names))


def _rustdoc(body: Element) -> Iterator[Element]:
    path = [text_of(e) for e in _named(body, "rustdoc-breadcrumbs", tags=("div", "span"))[:1]]
    path += (text_of(h1).rpartition(" ")[2] for h1 in body.iterfind(".//main//h1"))
    owner = "::".join(path[:2])[:_LONGEST_OWNER]
    empty_all(_named(body, "src", "srclink", "tooltip", "hideme", tags=("a", "summary")))
    for field in _named(body, "structfield", "section-header", tags=("span",)):
        if (code := field.find("code")) is not None:
            field.tag, code.tag = "div", "h4" if field.get("id", "").count(".") > 1 else "h3"
            code.set("class", "code-header")
    for header in _named(body, "code-header", tags=HEADINGS):
        box, signature = header.getparent(), code_of(header).strip()
        if box is None or not signature or next(islice(box, _MOST_PARTS, None), None) is not None:
            continue
        since = [f"Since {text_of(e)}" for e in _named(box, "since")[:1]]
        empty_all(_named(box, "rightside"))
        # An id such as `variant.Flood.field.0-1` takes turns at a kind and a name.
        member = box.get("id", "").partition("-")[0].split(".")[1::2]
        _add_labels(header, since)
        if member:
            header.addnext(_made("pre", signature))
        name = "::".join(filter(None, (owner, *member))) if member else signature
        yield _as_entry(header, str(header.tag), name)


def _grid_as_table(grid: Element, columns: int) -> None:
    cells = list(grid)
    grid.tag = "table"
    for index, cell in enumerate(cells):
        if not index % columns:
            row = etree.SubElement(grid, "tr")
        cell.tag = "th" if index < columns else "td"
        row.append(cell)


def _javadoc(body: Element) -> Iterator[Element]:
    described = body.getroottree().iterfind("head/meta[@name='description']")
    packages = [m[1] for e in described if (m := _JAVA_PACKAGE.search(e.get("content", "")))]
    packages += (text_of(e).rpartition(" ")[2] for e in _named(body, "subTitle")[-1:])
    owner = "".join(f"{package[:_LONGEST_OWNER]}." for package in packages[:1]) + _owner(body)
    for grid in _named(body, *_COLUMNS, tags=("div",)):
        _grid_as_table(grid, next(_COLUMNS[name] for name in _classes(grid) if name in _COLUMNS))
    for summary in _named(body, "summary", tags=("section", "div")):
        for heading in summary.iter("h2", "h3"):
            _set_free(heading)
    yield from map(
        _as_listing, _named(body, "member-signature", "memberSignature", "type-signature")
    )
    for box in _named(body, "detail", "blockList", tags=("section", "li", "div")):
        if len(box) > 1 and box[0].tag in ("h3", "h4") and (name := text_of(box[0])):
            first = next(box[1].iter("pre", "p", "h3", "h4"), None)
            if first is not None and first.tag == "pre":
                yield _as_entry(box[0], str(box[0].tag), owner + name)


def _typedoc(body: Element) -> Iterator[Element]:
    owner = _owner(body)
    members = _named(body, "tsd-member", tags=("section",))
    empty_all(_named(body, "col-sidebar", "col-menu", tags=("div",)))
    if members:
        empty_all(_named(body, "tsd-index-group", tags=("section",)))  # it lists the headings
    yield from map(_as_listing, _named(body, "tsd-signature", tags=("div", "li")))
    for signatures in _named(body, "tsd-signatures", tags=("ul",)):
        for part in (signatures, *signatures.iterchildren("li")):
            part.tag = "div"
    for comment in _named(body, "tsd-comment"):  # the author's, not a reader's
        comment.set("class", "")
    for flag in _named(body, "tsd-tag", "tsd-flag"):
        flag.tail = " " + (flag.tail or "")
    for member in members:
        if (heading := member.find("h3")) is not None:
            flags = _named(heading, "tsd-tag", "tsd-flag")
            _add_labels(heading, [text_of(flag) for flag in flags])
            empty_all(flags)
            if name := text_of(heading):
                yield _as_entry(heading, "h3", owner + name)


def _mkdocstrings(body: Element) -> Iterator[Element]:
    for heading in _named(body, "doc-heading", tags=HEADINGS):
        name, box = heading.get("id"), heading.getparent()
        if not name or box is None:
            continue
        _add_labels(heading, [text_of(label) for label in _named(heading, "doc-label")])
        signature = " ".join(code_of(code) for code in heading.iterchildren("code")).strip()
        if not name.endswith(signature):
            heading.addnext(_made("pre", signature))
        etree.SubElement(box, END, level=str(heading.tag)[1])
        yield _as_entry(heading, str(heading.tag), name)


def _docusaurus(body: Element) -> Iterator[Element]:
    """TypeDoc's Markdown quotes each signature, with the name in bold and the types as code."""
    owner, heading, name = _owner(body), None, ""
    for element in list(body.iter("h1", "h2", "h3", "blockquote")):
        if element.tag != "blockquote":
            heading, name = element, text_of(element).rstrip("\u200b").removesuffix("()")
            continue
        bold = element.find("p/strong")
        if bold is None or len(element) > 1 or element.find(".//code") is None:
            continue
        names = (name.rpartition(" ")[2].partition("<")[0].rstrip("?"), f"new {owner[:-1]}")
        if text_of(bold).rstrip("?") in names:
            become(element, "pre", text_of(element))
            if heading is not None and heading.tag != "h1":
                yield _as_entry(heading, str(heading.tag), owner + name)
            heading = None


# Each generator, by classes that its pages use.
_GENERATORS: dict[Callable[[Element], Iterator[Element]], tuple[str, ...]] = {
    _sphinx: ("descname",),
    _rustdoc: ("code-header", "item-decl", "docblock"),
    _javadoc: ("member-signature", "memberSignature", "-column-summary", "blockList"),
    _typedoc: ("tsd-",),
    _mkdocstrings: ("doc doc-heading",),
    _docusaurus: ("theme-doc-markdown",),
}


def mark_entries(body: Element, classes: str) -> list[Element]:
    """Rewrite the API entries under `body`, and give their headings and signatures."""
    found = (mark for mark, signs in _GENERATORS.items() if any(sign in classes for sign in signs))
    return [heading for mark in found for heading in mark(body)]
