"""Tabs, accordions and ARIA's stand-ins for tables and headings."""

from __future__ import annotations

import re
from itertools import islice

from lxml import etree

from advent_spiders.reading.html.tree import (
    BLOCKS,
    HEADINGS,
    Element,
    Look,
    empty,
    is_within,
    looks,
    text_of,
)

_TAGS = {"row": "tr", "cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_TABLES = ("table", "grid", "treegrid")
_FRAGMENTS = etree.XPath("descendant::a/@href[starts-with(., '#')]", smart_strings=False)
POINTERS = frozenset(
    {
        "aria-controls",
        "data-target",
        "data-bs-target",
        "popovertarget",
        "commandfor",
        "data-tab",
        "onclick",
    }
)
_NAME = re.compile(r"[\w:-]+")
_FOLDED = re.compile(
    r"(?:\b|_)tabs?(?:\b|_|pane|content|bed|item)|accordion|collaps|spoiler|faq|answer|solution"
    r"|expandable|(?:read|show)-?more|more-?(?:text|content)|code-?group",
    re.IGNORECASE,
)
_OFFER = re.compile(
    r"\b(?:show|reveal|expand|(?:read|see|view) (?:more|all|full|the)|more|answer|solution|hint"
    r"|details|transcript)\b|展开|查看|显示|更多|全文|答案|[?？]$",
    re.IGNORECASE,
)
_LONGEST_LABEL, _LONGEST_NOTICE = 200, 30


def opened_ids(body: Element, pointers: list[str]) -> set[str]:
    """The ids that the page's links and the values of its POINTERS name."""
    named = _NAME.findall(" ".join([pointer[:300] for pointer in pointers]))
    return {*named, *(href[1:] for href in _FRAGMENTS(body))} - {""}


def _offers_more(element: Element | None) -> bool:
    for part in islice(element.iter(), 4) if element is not None else ():
        if part.get("aria-expanded") == "false":
            return True
        is_control = part.tag == "button" or part.get("role") == "button" or part.get("onclick")
        if is_control or part.get("href", "").startswith("javascript:") or part.get("href") == "#":
            return len(text := text_of(part)) < _LONGEST_LABEL and bool(_OFFER.search(text))
    return False


def _holds_code(element: Element | None) -> bool:
    return element is not None and next(element.iter("pre"), None) is not None


def _is_control(element: Element | None) -> bool:
    """Whether a click on it stays on the page, whatever it says."""
    for part in islice(element.iter(), 4) if element is not None else ():
        href, is_button = part.get("href"), part.tag == "button" or part.get("role") == "button"
        if is_button and part.get("type") != "submit" and not looks(part, Look.HIDDEN):
            return not is_within(part, "form")
        if href is not None:
            return href == "#" or href.startswith("javascript:")
        if part.get("onclick") or part.get("for") or looks(part, Look.CLICKABLE):
            return True
    return False


def _takes_turns(element: Element) -> bool:
    """Whether one of its kind shows beside it by one more class, as a tab or a slide does."""
    names = set(element.get("class", "").split())
    near = (*islice(element.itersiblings(preceding=True), 20), *islice(element.itersiblings(), 20))
    return bool(names) and any(
        other.tag == element.tag and names < set(other.get("class", "").split())
        for other in near
        if not looks(other, Look.HIDDEN)
    )


def is_folded(element: Element, opened: set[str]) -> bool:
    """Whether a click shows a hidden `element`, as with a tab or an answer in an accordion."""
    if element.tag == "dialog":
        return element.get("id") in opened
    if (
        element.get("role") in ("tabpanel", "region")
        or element.get("hidden") == "until-found"
        or element.get("id", " ") in opened
        or _FOLDED.search(element.get("class", ""))
    ):
        return True
    parent, before, after = element.getparent(), element.getprevious(), element.getnext()
    if (
        element.tag not in ("span", "label")
        and parent is not None
        and _FOLDED.search(parent.get("class", "")[:80])
    ):
        return True
    # The same sample in another language.
    if _holds_code(element) and (_holds_code(before) or _holds_code(after)):
        return True
    if _offers_more(before) or _offers_more(after):
        return True
    # A few words, such as "Sold out", wait for a state of the page rather than for a click.
    if element.tag not in BLOCKS and len(text_of(element)) < _LONGEST_NOTICE:
        return False
    is_toggled = looks(element, Look.TOGGLED) or _is_control(before)
    return (is_toggled and len(text_of(element)) >= _LONGEST_NOTICE) or _takes_turns(element)


def unfold_note(element: Element) -> bool:
    """A note that waits inside its own number is put in brackets after it."""
    mark = element.getparent()
    if mark is None or mark.tag not in ("span", "sup") or len(mark) > 1 or element.tail:
        return False
    if not mark.get("class") or not re.fullmatch(r"\d{1,3}|[*†‡]", mark.text or ""):
        return False
    if not is_within(mark, "p") or len(text_of(element)) < _LONGEST_NOTICE:
        return False
    mark.tag, mark.text, element.tail = "span", f"[{mark.text}: ", "]"
    return True


def is_label(button: Element) -> bool:
    """Whether a button's words belong to the text: a question, a title, a name in a sentence."""
    text, parent = text_of(button), button.getparent()
    if parent is None or not text:
        return False
    if parent.tag in HEADINGS or parent.tag in ("dt", "summary", "th"):
        return not (parent.text or "").strip() and next(filter(text_of, parent[:4]), None) is button
    opens = button.get("aria-expanded") or _FOLDED.search(button.get("class", ""))
    in_sentence = parent.tag in ("p", "li", "td") and (button.tail or "").strip()
    is_tab = button.get("role") == "tab"
    return bool(
        in_sentence or is_tab or text.endswith(("?", "？")) or (opens and not _OFFER.match(text))
    )


def _label_panels(tabs: list[Element], panels: list[Element]) -> None:
    if len(tabs) != len(panels):
        return
    for tab, panel in zip(tabs, panels, strict=True):
        if 0 < len(text := text_of(tab)) < _LONGEST_LABEL and tab not in panel.iterancestors():
            label = etree.Element("p")
            etree.SubElement(label, "b").text = text
            label.tail, panel.text = panel.text, None
            panel.insert(0, label)
            empty(tab)


def _pair_tabs(roles: list[Element]) -> None:
    """Move each tab's name to its panel, since all the panels are read one after another."""
    rows: list[tuple[list[Element], list[Element]]] = []
    for element in roles:
        role = element.get("role")
        if role == "tablist":
            rows.append(([], []))
        elif role == "tab" and rows:
            rows[-1][0].append(element)
        elif role == "tabpanel" and rows:
            rows[-1][1].append(element)
            if len(rows[-1][0]) <= len(rows[-1][1]):
                _label_panels(*rows.pop())


def apply_roles(roles: list[Element], tab_rows: list[Element]) -> None:
    """Give elements that have a `role` the tag that it stands for, and name the panels of tabs."""
    for element in roles:
        role = element.get("role", "")
        if role in _TABLES and any(
            e.get("role") == "row" for e in element.iter("div", "li", "span")
        ):
            element.tag = "table"
        elif role in _TAGS and is_within(element, "table"):
            element.tag = _TAGS[role]
        elif role == "heading" and next(element.iterdescendants(*BLOCKS), None) is None:
            level = f"h{element.get('aria-level')}"
            if element.tag in ("div", "span", "p"):
                element.tag = level if level in HEADINGS else "h2"
    _pair_tabs(roles)
    for row in tab_rows:  # radio buttons' labels, as MkDocs and VitePress have them
        if (panels := row.getnext()) is not None:
            _label_panels(row.findall("label"), list(panels))
