"""Remove what a reader cannot see: scripts, controls and hidden text."""

from __future__ import annotations

import re
from collections import Counter

from lxml import etree

from advent_spiders.reading.html import widgets
from advent_spiders.reading.html.class_names import is_marked_content
from advent_spiders.reading.html.embeds import EMBED, spell_out
from advent_spiders.reading.html.tree import Element, empty_all, text_of

_UNSEEN_TAGS = (
    *("script", "style", "template", "svg", "canvas", "iframe", "object", "video", "audio"),
    *("textarea", "datalist", "noembed", "noframes", "title", "map"),
)
_HIDDEN_STYLE = re.compile(
    r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4})",
    re.IGNORECASE,
)
_VANISHING_STYLE = re.compile(
    r"(?:^|[;\s])(?:font-size|opacity)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?\s*(?:;|!|$)", re.IGNORECASE
)
# Words for screen readers, and marks that a page puts beside its text for the mouse.
_MARKS = frozenset(
    {
        *("sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "show-for-sr"),
        *(
            "screen-reader-only",
            "element-invisible",
            "offscreen",
            "a11y-hidden",
            "u-visually-hidden",
        ),
        *("headerlink", "mw-editsection", "hash-link", "anchorjs-link", "copybtn", "viewcode-link"),
        *("material-icons", "material-symbols-outlined", "mw-cite-backlink", "mw-jump-link"),
    }
)
_HIDDEN_CLASSES = _MARKS | {"hidden", "hide", "d-none", "is-hidden", "invisible", "u-hidden"}
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inl|t)")
_TAB_ROWS = frozenset({"tabbed-labels", "tabs"})
_MAY_HIDE = re.compile(r"none|hidden|collapse|-\d{4}")  # quicker than _HIDDEN_STYLE
_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|\Z)")
_SELECTOR = re.compile(r"[.#][\w-]+")
_LEAST_PAGE = 300
_MAX_CSS = 100_000  # larger sheets are a framework's, whose cascade cannot be judged rule by rule


def _hidden_by_sheets(root: Element) -> set[str]:
    """The `.class` and `#id` selectors that the page's own sheets hide and never name again."""
    sheets = (
        s.text or "" for s in root.iter("style") if s.get("media", "all") in ("all", "screen")
    )
    css = "".join(sheets)
    if len(css) > _MAX_CSS:
        return set()
    found: set[str] = set()
    depth = 0
    css = _COMMENT.sub("", css)
    for rule in css.split("}"):
        opened = rule.count("{")
        if not depth and opened == 1 and _MAY_HIDE.search(rule.lower()):
            selectors, _, text = rule.partition("{")
            if _HIDDEN_STYLE.search(text):
                found.update(selector.strip() for selector in selectors.split(","))
        depth = max(depth + opened - 1, 0)
    found = set(filter(_SELECTOR.fullmatch, found))
    mentions = Counter(_SELECTOR.findall(css) if found else ())
    return {selector for selector in found if mentions[selector] == 1}


def _speaks_for_an_icon(element: Element) -> bool:
    """Whether `element` is the `Yes` that a screen reader hears for the tick in a table's cell."""
    cell = next(element.iterancestors("td"), None)
    if cell is None or element.get("style") or len(text := text_of(element)) > 20:
        return False
    return len(cell) < 4 and text == text_of(cell)


def _style_hides(element: Element, style: str) -> bool:
    # Layouts zero these on a wrapper, for children that set their own or fade in.
    is_leaf = not len(element) and "transform" not in style
    may_hide = _MAY_HIDE.search(style.lower())
    return bool(
        (may_hide and _HIDDEN_STYLE.search(style)) or (is_leaf and _VANISHING_STYLE.search(style))
    )


def _hidden(body: Element, met: dict[str, bool]) -> list[Element]:
    """What no click shows. Widgets are found on the way, and the classes met are noted."""
    selectors = _hidden_by_sheets(body.getroottree().getroot())
    classes = _HIDDEN_CLASSES | {name[1:] for name in selectors if name[0] == "."}
    spell_out(body)
    etree.strip_elements(body, *_UNSEEN_TAGS, with_tail=False)
    telling = {"class", "style", "hidden", "role", *widgets.POINTERS}
    if any(name[0] == "#" for name in selectors):
        telling.add("id")
    found: dict[Element, None] = {}
    roles, tab_rows, pointers = [], [], []
    for element in body.iterdescendants():
        for name in element.keys():  # noqa: SIM118  (an element is not a mapping)
            if name not in telling:
                continue
            value = element.get(name, "")
            hidden: bool | None = False
            if name == "class":
                if (hidden := met.get(value)) is None:
                    named = not classes.isdisjoint(value.split())
                    hidden = met[value] = named and not _SHOWN_WHEN_WIDE.search(value)
                if value in _TAB_ROWS:
                    tab_rows.append(element)
            elif name == "style":
                hidden = _style_hides(element, value)
            elif name == "role":
                roles.append(element)
            elif name in widgets.POINTERS:
                pointers.append(value)
            else:
                hidden = name == "hidden" or f"#{value}" in selectors
            if hidden and (len(element) or element.text or element.tag in ("img", "li", EMBED)):
                found[element] = None
    dialogs = [dialog for dialog in body.iter("dialog") if dialog.get("open") is None]
    opened = widgets.opened_ids(body, pointers) if found or dialogs else set()
    unseen = [dialog for dialog in dialogs if dialog.get("id") not in opened]
    for element in found:
        is_mark = not _MARKS.isdisjoint(element.get("class", "").split())
        if (is_mark or not widgets.is_folded(element, opened)) and not _speaks_for_an_icon(element):
            unseen.append(element)
    widgets.apply_roles(roles, tab_rows)
    return unseen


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
        shows_prose = any(len(text_of(p)) > 40 for p in body.iter("p") if p not in unseen)
        return not shows_prose and len(list(element.iter("p", "a", "li", "td", "br"))) > 2

    spared = set(filter(is_the_page, large))
    return [element for element in hidden if element not in spared]


def remove_unseen(body: Element, *, whole_page: bool) -> str:
    """Empty the elements of `body` that show no text to a reader. Gives the classes it met."""
    classes: dict[str, bool] = {}
    hidden = _hidden(body, classes)
    hidden += body.iter("noscript")
    if whole_page:
        hidden = _without_the_page(hidden, body)
    elif len(body) == 1 and not (body.text or "").strip() + (body[0].tail or "").strip():
        hidden = [element for element in hidden if element is not body[0]]  # the caller's choice
    hidden += (button for button in body.iter("button") if not widgets.is_label(button))
    empty_all(hidden)
    return " ".join(classes)
