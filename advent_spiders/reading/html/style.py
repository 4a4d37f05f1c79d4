"""What style means for a reader: what is apart, what keeps its lines and what is hidden."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Text

from advent_spiders.reading.html.cascade import COMPUTED, Cascade
from advent_spiders.reading.html.sheets import Declared
from advent_spiders.reading.html.tree import BLOCKS, LOOK, Look

_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?)(px|pt|r?em|%|v[wh]|ch|)")
_PIXELS = {"pt": 1.33, "em": 16, "rem": 16, "%": 0.16, "vw": 12.8, "vh": 8, "ch": 8}
_FAR = 800  # pixels past the edge
_CLIPPED = re.compile(
    r"rect\((?:[\s,]*[01](?:px)?){4}\s*\)|inset\((?:[5-9]\d|100)%\)|circle\(0"
    r"|polygon\((?:[\s,]*0(?:px|%)?)+\)"
)
_SHRUNK = re.compile(
    r"scale[xy]?\(0[,)]|matrix\(0, 0, 0, 0|translate[xy]?\((?:0\w*, *)?-(?:\d{4}|[2-9]\d\dv)"
)
_CLEAR = re.compile(
    r"transparent|(?:rgb|hsl)a?\((?:[^,/]+[,/]){3} *0(?:\.0+)?\)|.*/ *0\)|#.{6}00|#...0"
)
_MONOSPACE = re.compile(r"mono|courier|consolas|menlo|monaco")
_NAMED = {"white": "#ffffff", "black": "#000000"}
_BREAKS = ("block", "flex", "grid", "list-item", "table", "table-row", "flow-root")
_KEEPS_LINES = ("pre", "pre-wrap", "pre-line", "break-spaces")
_HIDING = frozenset(
    {
        *("content-visibility", "visibility", "opacity", "overflow", "clip", "clip-path", "color"),
        *("left", "top", "right", "margin-left", "text-indent", "transform", "font-size"),
        *("filter", "scale", "zoom", "margin-top", "height"),
    }
)
_NO_STYLE: Declared = {}
_UNSTYLED = frozenset({"html", "body", "head", "meta", "link", "script", "style", "br"})


@lru_cache(maxsize=1_024)
def _pixels(value: str | None) -> float | None:
    match = _LENGTH.fullmatch(value or "")
    return float(match[1]) * _PIXELS.get(match[2], 1) if match else None


def _at_most(style: Declared, limit: float, *names: str) -> bool:
    for name in names:
        if name in style and (size := _pixels(style[name])) is not None and size <= limit:
            return True
    return False


def _is_set(style: Declared, *names: str) -> bool:
    return any(style.get(name, "none") not in ("none", "initial", "unset") for name in names)


def _is_lifted(style: Declared) -> bool:
    return style.get("position") in ("absolute", "fixed")


def _has_room(style: Declared, *names: str) -> bool:
    return any(name in style and not _at_most(style, 2, name) for name in names)


@lru_cache(maxsize=256)
def _rgb(colour: str) -> str:
    colour = _NAMED.get(colour, colour)
    if match := re.fullmatch(r"rgba?\((\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3})(?:, *1)?\)", colour):
        return "#{:02x}{:02x}{:02x}".format(*map(int, match.groups()))
    return re.sub(r"(\w)", r"\1\1", colour) if len(colour) == 4 and colour[0] == "#" else colour


def _is_out_of_sight(style: Declared) -> bool:
    """The ways in which pages keep text for screen readers."""
    if _at_most(style, -_FAR, "text-indent"):
        return True
    if style.get("position") != "static":
        left, right, top, width = (
            _pixels(style.get(n)) or 0 for n in ("left", "right", "top", "width")
        )
        is_past = _is_lifted(style) and (
            max(left, right, top / 40) > 2.5 * _FAR or 100 < width <= -left
        )
        if is_past or _at_most(style, -_FAR, "left", "top", "right"):
            return True
    if _at_most(style, -5 * _FAR, "margin-top"):
        return True
    # A column may be pulled across the page by its margin, and pushed back by its padding.
    if _at_most(style, -_FAR, "margin-left") and not _has_room(style, "padding-left", "width"):
        return True
    if "clip" in style and _CLIPPED.match(style["clip"]):
        return True
    if "clip-path" in style and _CLIPPED.match(style["clip-path"]):
        return True
    return _is_shut(style, 1) and not _is_shut(style, 0)


def _is_shut(style: Declared, size: int) -> bool:
    """A box of no size that cuts off its content. One with padding is a frame for a picture."""
    if style.get("overflow", "visible") == "visible":
        return False
    grows = not style.get("flex", "0").startswith(("0", "none", "initial"))
    return not _has_room(style, "padding-top", "padding-bottom") and any(
        _at_most(style, size, f"max-{side}", *([] if grows else [side]))
        and not _has_room(style, f"min-{side}")
        for side in ("width", "height")
    )


def _is_shrunk(element: Element, style: Declared) -> bool:
    if _SHRUNK.search(style.get("transform", "")) or "opacity(0)" in style.get("filter", ""):
        return True
    # A box of no size may only anchor a pop-up, which shows. Words of its own are not meant to.
    is_point = _at_most(style, 0, "width") and _at_most(style, 0, "height")
    has_words = is_point and any(isinstance(n, Text) and n.text.strip() for n in element.children)
    return has_words or _at_most(style, 0.05, "scale", "zoom")


def _is_near(one: str, other: str) -> bool:
    if not re.fullmatch("(?:#[0-9a-f]{6}){2}", one + other):
        return False
    pairs = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return all(abs(a - b) <= 5 for a, b in pairs)


def _may_hide(style: Declared) -> bool:
    return style.get("display") == "none" or not _HIDING.isdisjoint(style)


def _items(style: Declared) -> str:
    """The look that a flex or grid box gives its children."""
    if not style.get("display", "").endswith(("flex", "grid")):
        return ""
    return Look.BLOCK if "column" in style.get("flex-direction", "") else Look.APART


def _layout(style: Declared, *, is_block: bool) -> str:
    display, spaces = style.get("display", ""), style.get("white-space")
    is_apart = display == "table-cell" or _is_set(style, "float") or _is_lifted(style)
    is_inline = not (is_block or is_apart or display in _BREAKS)
    widths = ("width", "min-width") if display.startswith("inline-") else ()
    looks = {
        Look.INLINE: is_block and display == "inline",
        Look.APART: not is_block and is_apart,
        Look.BLOCK: not (is_block or is_apart or is_inline),
        Look.GAP_BEFORE: is_inline and _has_room(style, "margin-left", "padding-left"),
        Look.GAP_AFTER: is_inline and _has_room(style, "margin-right", "padding-right", *widths),
        Look.RAISED: is_inline and style.get("vertical-align") == "super",
        Look.LOWERED: is_inline and style.get("vertical-align") == "sub",
        Look.LINES if spaces in _KEEPS_LINES else Look.FLOWS: spaces,
        Look.MONOSPACE: _MONOSPACE.search(style.get("font-family", "")),
        Look.STRUCK: "line-through" in style.get("text-decoration", ""),
        Look.UNSELECTABLE: style.get("user-select") == "none",
        Look.CLICKABLE: style.get("cursor") == "pointer",
    }
    return "".join(look for look, holds in looks.items() if holds)


class _Styling:
    def __init__(self, root: Element) -> None:
        self._cascade = cascade = Cascade(root)
        self._styles = cascade.styles
        self._is_scripted = root.select_one("script:not([type*=json])") is not None
        self._is_known = cascade.is_computed or not root.select_one("link[rel~=stylesheet]")
        self.looks: dict[Element, list[str]] = {}
        meanings: dict[tuple[int, bool], tuple[bool, str, str]] = {}
        for element, style in self._styles.items():
            if (tag := element.tag) in _UNSTYLED:
                continue
            if (key := (id(style), tag in BLOCKS)) not in meanings:
                meanings[key] = _may_hide(style), _layout(style, is_block=key[1]), _items(style)
            may_hide, own, items = meanings[key]
            if may_hide:
                self._hide(element, style)
            if Look.INLINE in own and (tag != "div" or self._is_item(element)):
                own = own.replace(Look.INLINE, "")
            if own:
                self._add(element, own)
            for child in element.children if items else ():
                if isinstance(child, Element) and child.tag not in BLOCKS:
                    self._add(child, items)

    def _add(self, element: Element, look: str) -> None:
        self.looks.setdefault(element, []).append(look)

    def _hide(self, element: Element, style: Declared) -> None:
        if style.get("display") == "none" or style.get("content-visibility") == "hidden":
            self._fold(element)
        elif _is_out_of_sight(style):
            self._add(element, Look.SPOKEN)
        elif _is_shut(style, 0) or _is_shrunk(element, style):
            self._fold(element)
        elif _at_most(style, 0.01, "opacity"):
            if not self._will_appear(element, style):
                self._fold(element)
        elif style.get("visibility") in ("hidden", "collapse"):
            if not self._will_appear(element, style):
                self._blank(element, "visibility")
        elif _at_most(style, 1, "font-size"):
            self._blank(element, "font-size")
        elif "color" in style and self._blends_in(element, style):
            self._blank(element, "color")

    def _fold(self, element: Element) -> None:
        self._add(element, Look.HIDDEN)
        if self._cascade.may_show(element):
            self._add(element, Look.TOGGLED)

    def _will_appear(self, element: Element, style: Declared) -> bool:
        """Whether it holds its place in the page, to fade in as the reader scrolls to it."""
        if _is_lifted(style):
            return False
        if _is_set(style, "animation", "transform"):
            return True
        if "animation" in style or _is_set(style, "transition"):
            return self._is_scripted
        marks = (name for name in element.attrs if name.startswith("data-") and name != COMPUTED)
        return self._is_scripted and element.select_one("*") is not None and any(marks)

    def _blends_in(self, element: Element, style: Declared) -> bool:
        """Whether its letters are clear, or have the colour of what is known to be behind them."""
        colour = _rgb(style["color"])
        if _CLEAR.fullmatch(colour):
            # A gradient may show through them, and a linked sheet may say so.
            is_sure = self._is_known or not element.attr("class")
            return is_sure and not _is_set(style, "background-clip", "background-image")
        is_alone = not self._is_known or _is_lifted(style)
        if colour[0] != "#" or (is_alone and "background-color" not in style):
            return False
        behind = "#ffffff"
        for box in (element, *element.ancestors):
            its = self._styles.get(box, _NO_STYLE) if isinstance(box, Element) else _NO_STYLE
            if _is_set(its, "background-image"):
                return False
            if not _CLEAR.fullmatch(its.get("background-color", "transparent")):
                behind = _rgb(its["background-color"])
                break
        return _is_near(behind, colour) and (
            box == element or (not is_alone and self._amid_prose(element))
        )

    def _amid_prose(self, element: Element) -> bool:
        """Prose of another colour beside it shows that no picture lies under both."""
        beside = (*islice(element.previous_siblings, 4), *islice(element.next_siblings, 4))
        return not element.closest("[bgcolor], [background]") and any(
            len(node.text.strip()) > 20
            for node in beside
            if isinstance(node, Text)
            or (
                isinstance(node, Element)
                and node.tag == "p"
                and "color" not in self._styles.get(node, ())
            )
        )

    def _blank(self, element: Element, name: str) -> None:
        """Hide by an inherited property, which a descendant may set again."""

        def resets(inner: Element) -> bool:
            if name in (style := self._styles.get(inner, _NO_STYLE)):
                return style[name] not in ("inherit", self._styles[element][name])
            if name == "color":
                return inner.tag in ("a", "img") and not self._cascade.is_computed
            return name == "font-size" and (
                inner.tag == "img" or (not self._is_known and bool(inner.attr("class")))
            )

        shown = set(filter(resets, element.iter_elements()))
        if not shown:
            self._fold(element)
            self._add(element, "" if name == "visibility" else Look.BLANK)
            return
        holders = {box for inner in shown for box in inner.ancestors}
        waiting = [element]
        for box in waiting:
            self._add(box, Look.MUTE if box in holders else Look.HIDDEN)
            if box in holders:
                waiting += (c for c in box.children if isinstance(c, Element) and c not in shown)

    def _is_item(self, element: Element) -> bool:
        """Whether its parent's layout gives it a box of its own, whatever it asks for."""
        around = (
            self._styles.get(up, _NO_STYLE) if isinstance(up := element.parent, Element) else {}
        )
        return bool(_items(around))


def note_looks(root: Element) -> None:
    """Write on each element under `root` what its style means."""
    for element, looks in _Styling(root).looks.items():
        element.attrs[LOOK] = "".join(looks)
