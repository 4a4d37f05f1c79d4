"""Remove what a reader cannot see: scripts, controls and hidden text."""

from __future__ import annotations

import re
from itertools import islice

from lxml import etree

from advent_spiders.reading.html import widgets
from advent_spiders.reading.html.class_names import is_marked_content
from advent_spiders.reading.html.code_blocks import mark_listings
from advent_spiders.reading.html.embeds import EMBED, spell_out
from advent_spiders.reading.html.gaps import set_apart
from advent_spiders.reading.html.tree import (
    BLOCKS,
    HEADINGS,
    LOOK,
    Element,
    Look,
    empty_all,
    looks,
    text_of,
)

_UNSEEN_TAGS = (
    *("script", "style", "template", "iframe", "object", "video", "audio"),
    *("textarea", "datalist", "noembed", "noframes", "title", "map"),
)
# Marks that a page puts beside its text for the mouse.
_MARKS = frozenset(
    {
        *("headerlink", "mw-editsection", "hash-link", "anchorjs-link", "copybtn", "viewcode-link"),
        *("material-icons", "material-symbols-outlined", "mw-cite-backlink", "mw-jump-link"),
    }
)
_TAB_ROWS = frozenset({"tabbed-labels", "tabs"})
_TELLING = frozenset({"class", LOOK, "role", *widgets.POINTERS})
_GAPS = frozenset({Look.BLOCK, Look.APART, Look.GAP_BEFORE, Look.GAP_AFTER})
_ON_MARKS = etree.XPath("descendant::p//*[string-length() < 4]/@*", smart_strings=False)
_LEAST_PAGE = 300
_LONGEST_STAND_IN = 80


def _figures(text: str) -> str:
    return re.sub(r"\D", "", text)


def _neighbours(element: Element) -> list[Element]:
    """The siblings that touch it."""
    before, after = element.getprevious(), element.getnext()
    found = [before] if before is not None and not (before.tail or "").strip() else []
    return found + ([after] if after is not None and not (element.tail or "").strip() else [])


def _is_picture(element: Element) -> bool:
    if element.tag in ("svg", "canvas", "img"):
        return not element.get("alt")
    if looks(element, Look.HIDDEN) or looks(element, Look.SPOKEN):
        return False
    is_drawn = element.tag in ("i", "span", "picture") and bool(
        element.get("class") or len(element)
    )
    is_drawn = is_drawn or element.get("aria-hidden") == "true"
    return is_drawn and not re.search(r"[^\W_]", text_of(element))


def _stands_in(spoken: Element, copies: list[Element]) -> bool:
    """Whether a screen reader's words are those of an icon, or of a price set in pieces."""
    text, parent = text_of(spoken), spoken.getparent()
    if parent is None or not 0 < len(text) <= _LONGEST_STAND_IN:
        return False
    if spoken.tag == "h1":  # the page's only one says no more than its title may
        headlines = (h for h in spoken.getroottree().iter("h1") if h is not spoken)
        return not any(
            text_of(h) and not h.xpath("ancestor::noscript") for h in islice(headlines, 9)
        )
    if sum(looks(child, Look.SPOKEN) for child in islice(parent, 50)) > 4:
        return False
    beside = _neighbours(spoken)
    for copy in beside if (figures := _figures(text)) else ():
        if copy.get("aria-hidden") == "true" and _figures(text_of(copy)) == figures:
            copies.append(copy)
            return True
    owner = next(spoken.iterancestors("a", "button", "td", *HEADINGS), None)
    if owner is not None and owner.tag == "td" and text_of(owner) == text:
        return len(text) <= 20 or any(map(_is_picture, beside))
    if owner is not None and owner.tag != "td":
        return False  # the name of a control, or where a link leads
    is_icon = parent.tag in ("i", "span") and parent.get("class") and text_of(parent) == text
    return bool(is_icon) or any(map(_is_picture, beside))


class Survey:
    """One walk over a tree, for all that its classes, roles and looks tell."""

    def __init__(self, body: Element) -> None:
        self.classes: dict[str, bool] = {}
        self.styled: list[Element] = []
        self.roles: list[Element] = []
        self.tab_rows: list[Element] = []
        self.marks: list[Element] = []
        self._body = body
        self._pointers: list[str] = []
        for element in body.iterdescendants():
            for name in element.keys():  # noqa: SIM118  (an element is not a mapping)
                if name not in _TELLING:
                    continue
                if name == "class":
                    if (is_mark := self.classes.get(value := element.get(name, ""))) is None:
                        is_mark = self.classes[value] = not _MARKS.isdisjoint(value.split())
                    if is_mark:
                        self.marks.append(element)
                    elif value in _TAB_ROWS:
                        self.tab_rows.append(element)
                elif name == LOOK:
                    self.styled.append(element)
                elif name == "role":
                    self.roles.append(element)
                else:
                    self._pointers.append(element.get(name, ""))

    def unseen(self) -> list[Element]:
        """What no click shows."""
        found: list[Element] = []
        hidden = [dialog for dialog in self._body.iter("dialog") if dialog.get("open") is None]
        for element in self.styled:
            look = element.get(LOOK, "")
            if not (len(element) or element.text or element.tag in ("img", "li", EMBED)):
                continue
            if Look.BLANK in look:
                found.append(element)
            elif Look.HIDDEN in look:
                hidden.append(element)
            elif Look.SPOKEN in look and not _stands_in(element, found):
                (hidden if element.tag in BLOCKS else found).append(element)
            elif Look.MUTE in look:
                element.text = None
                for child in element:
                    child.tail = " "
        if any(element.tag == "aside" and element.get("id") for element in hidden):
            self._pointers += _ON_MARKS(self._body)
        opened = widgets.opened_ids(self._body, self._pointers) if hidden else set()
        hidden = [element for element in hidden if not widgets.unfold_note(element)]
        return found + [element for element in hidden if not widgets.is_folded(element, opened)]

    def set_apart(self) -> None:
        for element in self.styled:
            if not _GAPS.isdisjoint(element.get(LOOK, "")):
                set_apart(element)

    def run_on(self) -> None:
        for element in self.styled:
            is_inline = element.tag == "div" and looks(element, Look.INLINE)
            if is_inline and next(element.iterdescendants(*BLOCKS), None) is None:
                element.tag = "span"


def _without_the_page(hidden: list[Element], body: Element) -> list[Element]:
    """Some pages hide all their content until a script runs, or serve it in <noscript>."""
    sizes = {element: len(text_of(element)) for element in hidden if len(element)}
    large = [e for e, size in sizes.items() if size > _LEAST_PAGE or is_marked_content(e)]
    if not large:
        return hidden
    total, headlines = len(text_of(body)), len(body.findall(".//h1"))

    def is_the_page(element: Element) -> bool:
        is_most = 2 * sizes[element] > total
        if (is_most or sizes[element] > 1_000) and 0 < headlines == len(element.findall(".//h1")):
            return True
        if not is_most or element.tag == "noscript" or is_marked_content(element):
            return is_most
        unseen = {p for other in hidden for p in other.iter("p")}
        place = next(element.iterancestors("main"), body)  # a banner above it is not the page
        shows_prose = any(len(text_of(p)) > 40 for p in place.iter("p") if p not in unseen)
        return not shows_prose and len(list(element.iter("p", "a", "li", "td", "br"))) > 2

    spared = set(filter(is_the_page, large))
    return [element for element in hidden if element not in spared]


def whole_page_unseen(survey: Survey, body: Element) -> list[Element]:
    return _without_the_page([*survey.unseen(), *body.iter("noscript")], body)


def remove_unseen(body: Element, *, whole_page: bool) -> str:
    """Empty the elements of `body` that show no text to a reader. Gives the classes it met."""
    spell_out(body)
    for drawing in list(body.iter("svg", "canvas")):  # words beside one may stand in for it
        drawing.clear(keep_tail=True)
    etree.strip_elements(body, *_UNSEEN_TAGS, with_tail=False)
    survey = Survey(body)
    hidden = [*survey.unseen(), *body.iter("noscript")]
    hidden = _without_the_page(hidden, body) if whole_page else hidden
    etree.strip_elements(body, "svg", "canvas", with_tail=False)
    is_one = len(body) == 1 and not (body.text or "").strip() + (body[0].tail or "").strip()
    if is_one and not whole_page:
        hidden = [element for element in hidden if element is not body[0]]  # the caller's choice
    widgets.apply_roles(survey.roles, survey.tab_rows)
    mark_listings(body, survey.styled, survey.classes)
    hidden += survey.marks
    hidden += (button for button in body.iter("button") if not widgets.is_label(button))
    empty_all(hidden)
    survey.set_apart()
    survey.run_on()
    return " ".join(survey.classes)
