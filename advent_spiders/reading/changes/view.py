"""A page as a visitor sees it: title, text, buttons and files, without navigation or adverts."""

from __future__ import annotations

import re
from itertools import islice

from advent_spiders.reading.article.products import PRICE
from advent_spiders.reading.html.class_names import names_of
from advent_spiders.reading.html.formulas import mark_formulas
from advent_spiders.reading.html.source import Source
from advent_spiders.reading.html.to_markdown import Writer
from advent_spiders.reading.html.tree import (
    BLOCKS,
    HEADINGS,
    LOOK,
    Element,
    Look,
    empty,
    empty_all,
    is_within,
    looks,
    outermost,
    text_of,
)
from advent_spiders.reading.html.visibility import remove_unseen
from advent_spiders.reading.records.css import Css
from advent_spiders.reading.variant import Variant

_FILE = re.compile(
    r"(?:(?:\w+:)?//[^/]*+|(?!\w+:|//))[^?#]*\.(?!(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|do|action)\b)"
    r"(?=\d?[a-z])[a-z\d]{2,8}(?:$|[?#])",
    re.IGNORECASE,
)
_ADDRESS = re.compile("href|src|original")
_LANDMARKS = frozenset({"nav", "footer", "navigation", "contentinfo", "menu", "menubar"})
_WAYS_ON = re.compile(
    r"\b(?:\w*nav|navbar|navigation|\w*menu|\w*crumbs?|footer|(related\w*|recommend\w*|recirc\w*"
    r"|trending|popular|most read|outbrain|taboola))\b"
)
_ADVERT = re.compile(r"\b(?:ads?|adsbygoogle|advert\w*|sponsor\w*|promo)\b")
_FADED = re.compile(r"opacity: ?0(?![.\d])")
_NARROW = re.compile(r"(?:sm|md|lg|xl):hidden|d-(?:sm|md|lg|xl)-none")
_LONGEST_ADVERT, _LONGEST_LIST, _PANEL = 500, 200, 200


def view_of(source: Source, variant: Variant) -> str:
    """Markdown; "" for a selected part that has no more to show than its text."""
    root, body = source.root, source.body
    parts = Css(variant.select).elements(root) if variant.select else [body]
    if variant.select and all(part.find(".//button") is None for part in parts):
        return ""
    mark_formulas(body, source.html)
    for control in body.iter("button", "input"):
        _show(control)
    page = text_of(body)
    folded = [each for each in body.iterfind(f".//*[@{LOOK}]") if _waits(each, page)]
    for element in folded:
        element.set(LOOK, "")
    remove_unseen(body, whole_page=True)
    if variant.kept_format == "article":
        empty_all(_adverts(body))
        for link in _navigation(body):
            if _is_file(link):  # its address may be news, but not its place in a menu
                link.text, link[:] = "file", []
            else:
                empty(link)
    for element in filter(text_of, folded):  # so that to hide it or to show it is still a change
        element.text = f"(folded) {element.text or ''}"
    for element in () if variant.include_links else body.iter("a", "img"):
        if not _is_file(element):
            for name in filter(_ADDRESS.search, map(str, element.keys())):
                del element.attrib[name]
    text = Writer(source.base_url, include_links=True).write(outermost(parts))
    title = "" if variant.select else " ".join(root.findtext("head/title", "").split())
    return f"Title: {title}\n\n{text}" if title else text


def _show(control: Element) -> None:
    """Whether a thing is sold out is often said only by its button."""
    if control.tag == "input":
        if control.get("type", "").lower() not in ("submit", "button"):
            return
        control.text = control.get("value")
    control.tag = "label"
    if control.get("disabled") is not None and text_of(control):
        control.append(mark := control.makeelement("span"))
        mark.text = " (disabled)"


def _waits(element: Element, page: str) -> bool:
    """Whether a visitor gets to see a hidden block, by scrolling, a click or a narrow screen."""
    if element.tag not in BLOCKS or not looks(element, Look.HIDDEN):
        return False
    text, names = text_of(element), set(element.get("class", "").split())
    if _FADED.search(element.get("style", "")) and next(element.iter(*HEADINGS), None) is not None:
        return True
    if any(map(_NARROW.fullmatch, names)):
        return page.count(text) == 1
    # The rest of a list, or a panel beside the one that shows.
    like = (
        other
        for other in islice(element.itersiblings(element.tag, preceding=True), _LONGEST_LIST)
        if len(names & (theirs := set(other.get("class", "").split()))) >= len(names ^ theirs)
        if theirs and not looks(other, Look.HIDDEN)
    )
    return bool(text) and next(islice(like, 2 * (len(text) < _PANEL), None), None) is not None


def _is_file(link: Element) -> bool:
    return link.get("download") is not None or bool(_FILE.match(link.get("href", "")[:2000]))


def _names(element: Element) -> str:
    return ",".join(names_of(element))


def _adverts(body: Element) -> list[Element]:
    found: dict[Element, int] = {}
    own: set[Element] = set()
    for element in body.iterdescendants():
        # Among the paragraphs, a paid link is the author's own.
        is_paid = "sponsored" in element.get("rel", "") and not is_within(element, "p", "td")
        if not (is_paid or _ADVERT.search(names := _names(element))):
            continue
        text, parent = text_of(element), element.getparent()
        in_sentence = element.tag not in BLOCKS and parent is not None and text_of(parent) != text
        if len(text) > _LONGEST_ADVERT or element.find(".//h1") is not None or in_sentence:
            continue
        if not is_paid and ("price" in names or ("promo" in names and _is_offer(element, text))):
            own.add(element)
        elif not any(box in found or box in own for box in element.iterancestors()):
            found[element] = len(text)
    # On a page of small ads they are the content.
    is_content = sum(map(bool, found.values())) > 2 and 3 * sum(found.values()) > len(text_of(body))
    return [] if is_content else list(found)


def _is_offer(promotion: Element, text: str) -> bool:
    """Sites call their own prices and titled cards promotions too."""
    return bool(PRICE.search(text)) or next(promotion.iter(*HEADINGS), None) is not None


def _navigation(body: Element) -> list[Element]:
    """Links that only lead elsewhere. Other words among them, such as opening hours, stay."""
    menus: list[Element] = []
    lists: list[Element] = []
    boxes = list(body)
    for box in boxes:
        is_landmark = not _LANDMARKS.isdisjoint((box.tag, box.get("role")))
        if is_landmark or (named := _WAYS_ON.search(_names(box))):
            links = list(box.iter("a"))
            if is_landmark or (len(links) > 2 and _size(links) > 0.6 * len(text_of(box))):
                (lists if not is_landmark and named and named[1] else menus).extend(links)
                continue
        boxes += box
    # A page that is mostly such lists is a listing.
    return menus if 2 * _size(lists) > len(text_of(body)) - _size(menus) else menus + lists


def _size(elements: list[Element]) -> int:
    return sum(len(text_of(element)) for element in elements)
