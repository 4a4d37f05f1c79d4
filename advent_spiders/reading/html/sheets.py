"""A page's own style sheets as a desktop screen takes them, and the common utility classes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from turbohtml.cssom import StyleDeclaration, StyleSheet

Declared = dict[str, str]

_SCREEN = {"width": 1280, "height": 800, "resolution": 1, "device-pixel-ratio": 1}
_FEATURES = re.compile(r"hover:hover|pointer:fine|landscape|no-preference|:light|:enabled|^color$")
_NUMBER = r"(\d++(?:\.\d++)?)(r?em)?[a-z]*+"
_BOUND = re.compile(rf"(?:-webkit-)?(min|max)-(?:device-(?!pixel))?([a-z-]++):{_NUMBER}")
_RANGE = re.compile(rf"(?:{_NUMBER}([<>])=?)?(width|height)(?:([<>])=?{_NUMBER})?")

_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|\\."""
_NOISE = re.compile(rf"({_STRING}|url\([^()\"']*+\))|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|<!--|-->")
# Whole rules are passed over, up to a brace that opens or closes a group of them.
_PLAIN = rf"[^{{}}\"'\\@]++|{_STRING}"
_TOKEN = re.compile(
    rf"(?:{_PLAIN}|\{{(?:{_PLAIN})*+\}})*+([{{}}]|@(media|supports|layer)\b([^{{}};]*+)\{{|.|$)",
    re.IGNORECASE,
)
_SELECTOR = re.compile(r"(?:[^,(\[\\]++|\\.|\[[^\]]*+\]?|\((?:[^()]++|\([^()]*+\)?)*+\)?)++")

# What Tailwind, Bootstrap and their like mean by these, wherever their sheets are.
_SPOKEN = "position:absolute;width:1px;height:1px;overflow:hidden"
_UTILITIES = {
    r"(?:d-)?(block|flex|grid|inline(?:-block|-flex)?|table(?:-cell|-row)?)": r"display:\1",
    "flex-col(?:umn)?": "flex-direction:column",
    "flex-row": "flex-direction:row",
    "flex-1|grow|flex-grow(?:-1)?": "flex:1",
    "whitespace-(pre(?:-wrap|-line)?|break-spaces|normal)": r"white-space:\1",
    "font-mono(?:space)?": "font-family:monospace",
    "(?:user-)?select-none": "user-select:none",
    "(?:text-decoration-)?line-through": "text-decoration:line-through",
    "cursor-pointer": "cursor:pointer",
    r"[mp][ls]-[1-9]\d?": "margin-left:1em",
    r"[mp][re]-[1-9]\d?": "margin-right:1em",
    r"[mp]x-[1-9]\d?": "margin:0 1em",
    "transition(?:-all|-opacity)?|animate-.+": "transition:all",
    r"opacity-(\d+)": r"opacity:\1%",
    "text-transparent": "color:transparent",
    "bg-clip-text": "background-clip:text",
    r"text-\[(0(?:px)?)\]": r"font-size:\1",
    r"-(left|top)-\[(\d+px)\]": r"\1:-\2",
    r"(left|top)-\[(-\d+px)\]": r"\1:\2",
    "visible": "visibility:visible",
    "invisible": "visibility:hidden",
    "not-sr-only": "position:static;width:auto;height:auto",
    "(?:u-)?visually-?hidden|sr-only|screen-reader-(?:text|only)|show-for-sr|element-invisible"
    "|(?:a-)?offscreen|a11y-hidden": _SPOKEN,
    "(?:is-|u-)?hidden|hide|d-none": "display:none",
}
_PATTERNS = [(re.compile(name), style) for name, style in _UTILITIES.items()]
_MAY_BE_UTILITY = re.compile(rf"(?:\w\w:|d-\w\w-)?(?:{'|'.join(_UTILITIES)}|none)")
_WIDTHS = ("", "sm", "md", "lg", "xl")
_FROM_WIDTH = re.compile(r"(?:(sm|md|lg|xl):|(d-)(sm|md|lg|xl)-)?(.*)")


def utilities(classes: Iterable[str]) -> Iterator[tuple[str, tuple[int, int], str]]:
    """Each utility class among `classes`, with its rank and its style."""
    for name in filter(_MAY_BE_UTILITY.fullmatch, classes):
        if known := _utility(name):
            yield name, *known


@lru_cache(maxsize=8_192)
def _utility(name: str) -> tuple[tuple[int, int], str] | None:
    """The rank and the style of a utility class. One for a wider screen outranks the others."""
    before, prefix, within, rest = next(_FROM_WIDTH.finditer(name)).groups("")
    for rank, (pattern, style) in enumerate(_PATTERNS):
        if match := pattern.fullmatch(prefix + rest):
            return (_WIDTHS.index(before or within), rank), match.expand(style)
    return None


def _pixels(number: str, em: str | None) -> float:
    return float(number) * (16 if em else 1)


def _holds(feature: str) -> bool:
    if bound := _BOUND.fullmatch(feature):
        value, limit = _SCREEN.get(bound[2], 0), _pixels(bound[3], bound[4])
        return value >= limit if bound[1] == "min" else 0 < value <= limit
    if span := _RANGE.fullmatch(feature):
        value = _SCREEN[span[4]]
        first = not span[1] or (_pixels(span[1], span[2]) <= value) == (span[3] == "<")
        return first and (not span[6] or (value <= _pixels(span[6], span[7])) == (span[5] == "<"))
    return feature in ("screen", "all", "only", "") or bool(_FEATURES.search(feature))


@lru_cache(maxsize=512)
def suits_the_screen(media: str) -> bool:
    for query in re.split(r",|\bor\b", media[:500].lower()):
        terms = re.findall(r"\([^()]*\)|[\w-]+", query)
        features = ("".join(term.strip("()").split()) for term in terms)
        if all(_holds(f) for f in features if f not in ("and", "not")) != ("not" in terms):
            return True
    return False


def _unconditional(css: str) -> str:
    """Without the wrappers of the conditional rules that apply, which the parser would skip."""
    parts, start = [], 0
    unwrapped: list[bool] = []
    for token in _TOKEN.finditer(css):
        cut = False
        if token[1] == "}":
            cut = bool(unwrapped) and unwrapped.pop()
        elif token[2]:
            kind, condition = token[2].lower(), token[3]
            cut = suits_the_screen(condition) if kind == "media" else "not " not in condition
            unwrapped.append(cut)
        elif token[1] == "{":
            unwrapped.append(False)
        if cut:
            parts.append(css[start : token.start(1)])
            start = token.end()
    return "".join([*parts, css[start:]])


def rules(css: str) -> Iterator[tuple[str, StyleDeclaration]]:
    """Each selector list of a sheet, and its declarations."""
    if "/*" in css or "<!--" in css:
        css = _NOISE.sub(r"\1", css)
    sheet = StyleSheet(_unconditional(css) if "@" in css else css)
    return ((rule.selector_text, rule.style) for rule in sheet.rules)


def selectors(listed: str) -> list[str]:
    return [each.strip() for each in (_SELECTOR.findall(listed) if "," in listed else [listed])]
