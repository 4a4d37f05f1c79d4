"""Which declarations win for each element, of the properties that bear on reading."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from turbohtml import Element
from turbohtml.convert import css_specificity
from turbohtml.cssom import StyleDeclaration

from advent_spiders.reading.html.sheets import (
    Declared,
    rules,
    selectors,
    suits_the_screen,
    utilities,
)

COMPUTED = "data-advent-computed"
"""A browser's copy has it on its root, and each element's computed style in it."""
_PROPERTIES = frozenset(
    {
        *("display", "visibility", "content-visibility", "opacity", "white-space", "position"),
        *("left", "right", "top", "width", "height", "max-width", "max-height", "overflow"),
        *("margin-left", "margin-right", "padding-left", "padding-right"),
        *("padding-top", "padding-bottom", "text-indent", "clip", "clip-path", "transform"),
        *("font-size", "font-family", "color", "background-color", "background-image"),
        *("background-clip", "flex-direction", "user-select", "cursor", "text-decoration"),
        *("transition", "animation", "float", "flex", "min-width", "min-height"),
        *("filter", "scale", "zoom", "margin-top", "vertical-align"),
    }
)
_ALIASES = {
    **dict.fromkeys(("overflow-x", "overflow-y"), "overflow"),
    **{f"{box}-inline-start": f"{box}-left" for box in ("margin", "padding")},
    **{f"{box}-inline-end": f"{box}-right" for box in ("margin", "padding")},
    "-webkit-user-select": "user-select",
    "-webkit-background-clip": "background-clip",
    "-webkit-text-stroke": "background-clip",  # either way, transparent letters show
    "text-decoration-line": "text-decoration",
    "transition-property": "transition",
    "animation-name": "animation",
    "flex-flow": "flex-direction",
    "flex-grow": "flex",
    "-webkit-text-fill-color": "color",
}
_SHOWING = frozenset({"display", "visibility", "opacity", "max-height"})
_SIDES = ("top", "right", "bottom", "left")
_KNOWN = _PROPERTIES | {*_ALIASES, "margin", "padding", "inset", "font", "background"}
_CLASS = re.compile(r"\.(?<!\\\.)(?!-?\d)((?:[\w-]++|\\[^\da-fA-F])++)(?!\\)")
_NAME = re.compile(r"[^ \t\n\f\r]+")
_ASIDE = re.compile(r"\[(?<!\\\[)[^\]]*+\]|\((?<!\\\()(?:[^()]++|\([^()]*+\))*+\)")
# Nobody points at a page that is only read.
_NEVER = re.compile(r"(?<!\\):(?:hover|focus|active|visited)")
_FEW = 40  # elements that cost less to try one by one than a walk over the page
_MOST_WORK = 30_000_000  # selectors times elements
_MOST_CSS = 2_000_000

_Rule = tuple[tuple[int, ...], str, Declared]  # its rank, selector and declarations
_NORMAL, _UTILITY, _INLINE, _IMPORTANT = range(4)


def _longhands(name: str, value: str) -> Iterator[tuple[str, str]]:
    if name in ("margin", "padding", "inset"):
        parts = ["auto"] if "(" in value else value.split() or ["0"]
        parts += parts[:1] * (len(parts) == 1)
        for side, part in zip(_SIDES, [*parts, *parts[len(parts) - 2 : 2]], strict=False):
            yield f"{name}-{side}".removeprefix("inset-"), part
    elif name == "font":
        yield "font-size", "0" if re.match(r"0(?:px)?[/ ]", value) else "medium"
        yield "font-family", value
    elif name == "background":
        is_picture = "url(" in value or "gradient(" in value or "var(" in value
        yield "background-image", value if is_picture else "none"
        yield "background-color", "transparent" if is_picture or value == "none" else value
    else:
        yield _ALIASES.get(name, name), value


def _by_importance(style: StyleDeclaration) -> tuple[Declared, Declared]:
    both: tuple[Declared, Declared] = {}, {}
    for name in style:
        if name in _KNOWN:
            both[style.important(name)].update(_longhands(name, style[name][:200].lower()))
    return both


@lru_cache(maxsize=2_048)
def _inline(style: str) -> tuple[Declared, Declared]:
    return _by_importance(StyleDeclaration.parse(style))


def _bare(selector: str) -> str:
    """Without what stands in brackets. A star is left, so that no two names run together."""
    return _ASIDE.sub("*", selector) if "(" in selector or "[" in selector else selector


def _classes_in(selector: str) -> list[str]:
    return [name.replace("\\", "") for name in _CLASS.findall(_bare(selector))]


def _shows(style: StyleDeclaration) -> bool:
    return any(style[name] not in ("none", "hidden", "0") for name in _SHOWING.intersection(style))


def _applies(sheet: Element, root: Element) -> bool:
    """A sheet in a shadow root is that root's alone."""
    around = (box for box in sheet.ancestors if isinstance(box, Element))
    owner = next((box for box in around if box.tag in ("template", "noscript")), root)
    return owner == root and suits_the_screen(sheet.attr("media") or "")


def _by_class(root: Element) -> dict[str, list[Element]]:
    by_value: dict[str | None, list[Element]] = defaultdict(list)
    for element in root.select("[class]"):
        by_value[element.attr("class")].append(element)
    found: dict[str, list[Element]] = defaultdict(list)
    for value, elements in by_value.items():
        for name in _NAME.findall(value or ""):
            found[name] += elements
    # No search finds the root, so a selector with one of its classes has nowhere to start.
    return found | {name: [] for name in (root.attr("class") or "").split()}


class Cascade:
    """The declarations of each element under `root` that has any. Nothing is inherited yet."""

    def __init__(self, root: Element) -> None:
        self.is_computed = COMPUTED in root.attrs
        self.styles: dict[Element, Declared] = {}
        self._root = root
        self._merged: dict[tuple[int, int], tuple[Declared, ...]] = {}
        self._showing: dict[str, list[str]] = {}  # a class -> selectors that show one of its kind
        if self.is_computed:
            self._inline(COMPUTED, 0)
            return
        self._by_class = _by_class(root)
        self._classes = set(self._by_class)
        sheets = (sheet.text for sheet in root.iter_elements("style") if _applies(sheet, root))
        self._apply("\n".join(sheets)[:_MOST_CSS])

    def _apply(self, css: str) -> None:
        ranked = list(self._guessed(css))
        if css:
            room = _MOST_WORK // (int(str(self._root.xpath("string(count(//*))"))) + 1)
            ranked += islice(self._stated(css), room)
        ranked.sort(key=lambda rule: rule[0])
        for font in self._root.select("font[color]"):
            self._add([font], _inline(f"color:{font.attr('color')}")[0])
        self._match([rule for rule in ranked if rule[0][0] < _INLINE])
        self._match([((), "[hidden], [popover]", {"display": "none"})])
        self._inline("style", 0)
        if important := [rule for rule in ranked if rule[0][0] > _INLINE]:
            self._match(important)
        self._inline("style", 1)

    def _guessed(self, css: str) -> Iterator[_Rule]:
        """The utility classes that the page's own sheets say nothing of."""
        named = set(re.findall(r"\.([\w-]++)\s*+[{,]", css))
        for name, rank, style in utilities(self._classes - named):
            if name.isascii():
                yield (_UTILITY, *rank), "." + re.sub(r"([^\w-])", r"\\\1", name), _inline(style)[0]

    def _stated(self, css: str) -> Iterator[_Rule]:
        for listed, style in rules(css):
            if (
                listed[:1] == "."
                and "," not in listed
                and "(" not in listed
                and "\\" not in listed
                and self._classes.isdisjoint(_CLASS.findall(listed))
            ):
                continue  # most rules are for other pages
            both = None
            for selector in selectors(listed):
                names = _classes_in(selector)
                if names and not self._classes.isdisjoint(names) and _shows(style):
                    for name in _classes_in(re.split(r"[\s>+~]", selector)[-1]):
                        self._showing.setdefault(name, []).append(selector)
                if "::" in selector or not self._classes.issuperset(names):
                    continue
                both = both or _by_importance(style)
                for origin, declared in zip((_NORMAL, _IMPORTANT), both, strict=True):
                    if declared:
                        with suppress(ValueError, RecursionError):
                            yield (origin, *css_specificity(selector)[0]), selector, declared

    def _add(self, elements: Iterable[Element], declared: Declared) -> None:
        """Elements that the same rules match share one style, whose meaning is found once."""
        styles, merged = self.styles, self._merged
        for element in elements:
            if (before := styles.get(element)) is None:
                styles[element] = declared
            elif (key := (id(before), id(declared))) in merged:
                styles[element] = merged[key][0]
            else:
                styles[element] = before | declared
                merged[key] = styles[element], before, declared  # held, so that no id is reused

    def _match(self, ranked: list[_Rule]) -> None:
        for _, selector, declared in ranked:
            with suppress(ValueError, RecursionError):  # a browser skips what it cannot match
                self._add(self._select(selector), declared)

    def _select(self, selector: str) -> Iterable[Element]:
        """As a browser does, it starts from the elements that have the selector's last class."""
        bare = _bare(selector)
        if _NEVER.search(bare):
            return ()
        *_, last = None, *_CLASS.finditer(bare)
        if last and (having := self._by_class.get(last[1].replace("\\", ""))):
            if selector == last[0]:
                return having
            rest = bare[last.end() :]
            if len(having) < _FEW and not re.search(r"[\s>+~]", rest):
                return [element for element in having if element.matches(selector)]
            if len(having) < _FEW and not re.search(r"[+~]", rest):
                tops = (e for e in having if not (e.parent or e).closest(last[0]))
                return [inner for top in tops for inner in top.select(selector)]
        return self._root.select(selector)

    def _inline(self, attribute: str, importance: int) -> None:
        selector = f'[{attribute}*="important" i]' if importance else f"[{attribute}]"
        for element in self._root.select(selector):
            if declared := _inline(element.attr(attribute) or "")[importance]:
                self._add([element], declared)

    def may_show(self, element: Element) -> bool:
        """Whether a rule waits to show `element` in another state, as `.panel.open` does."""
        names = (element.attr("class") or "").split()
        for selector in (each for name in names for each in self._showing.get(name, ())[:20]):
            with suppress(ValueError, RecursionError):
                if not element.matches(selector):
                    return True
        return False
