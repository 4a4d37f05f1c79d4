"""Formulas that KaTeX or MathJax have set, read back from their boxes where the source is gone."""

from __future__ import annotations

import re
import unicodedata
from itertools import zip_longest

from lxml import etree

from advent_spiders.reading.html.tree import Element

_ACCENTS = {
    "^": "hat",
    "ˆ": "hat",
    "~": "tilde",
    "˜": "tilde",
    "ˉ": "bar",
    "¯": "bar",
    "˙": "dot",
    "¨": "ddot",
    "": "vec",
    "⃗": "vec",
    "→": "vec",
    "–": "overline",
    "―": "overline",
}
_TOKENS = ("mi", "mn", "mo", "mtext", "ms")
_NODES = {
    *(*_TOKENS, "mrow", "texatom", "mstyle", "mpadded", "menclose", "mphantom", "mfrac", "msqrt"),
    *("mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_FONTS = ("mathbb", "mathcal", "mathfrak", "mathbf")
_CODE_POINT = re.compile(r"(?:mjx-c|^)([0-9A-F]{2,5})\b")


def accented(base: str, sign: str) -> str:
    return rf"\{_ACCENTS[sign]}{{{base}}}" if sign in _ACCENTS else rf"\overset{{{sign}}}{{{base}}}"


def _names(box: Element) -> list[str]:
    return box.get("class", "").replace("katex-", "").split()


def _stack(box: Element) -> list[Element]:
    """The rows of the first stack in `box`: a table's downward, and any other's upward."""
    return list(next((e for e in box.iter("span") if e.get("class") == "vlist"), ()))


def _has(box: Element, name: str) -> bool:
    return any(name in _names(child) for child in box)


def _scripts(rows: list[str], *, has_lower: bool) -> str:
    signs = "_^" if has_lower else "^"
    return "".join(f"{sign}{{{row}}}" for sign, row in zip(signs, rows, strict=False))


def _stacked(box: Element, kind: str) -> str:
    stack = _stack(box)
    rows = [from_katex(row) for row in stack if not _has(row, "frac-line")]
    if kind == "mfrac" and len(rows) == 2:
        lower, upper = rows
        return rf"\frac{{{upper}}}{{{lower}}}" if len(stack) > 2 else rf"{{{upper} \atop {lower}}}"
    if kind == "msupsub":
        return _scripts(rows, has_lower=len(rows) > 1 or _has(box, "vlist-t2"))
    if kind == "op-limits" and rows:
        at = next((n for n, row in enumerate(stack) if not _has(row, "sizing")), 0)
        return rows.pop(at) + _scripts(rows, has_lower=at > 0)
    if kind == "accent" and len(rows) == 2:
        return accented(*rows)
    return rf"\{kind}{{{''.join(rows)}}}"


def from_katex(box: Element) -> str:
    names = _names(box)
    stacks = ("mfrac", "msupsub", "op-limits", "accent", "overline", "underline")
    if kind := next((name for name in names if name in stacks), ""):
        return _stacked(box, kind)
    if "mtable" in names:
        columns = (
            [from_katex(row) for row in _stack(column)]
            for column in box
            if column.get("class", "").startswith("col-align")
        )
        rows = (" & ".join(row) for row in zip_longest(*columns, fillvalue=""))
        return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
    if "color:transparent" in box.get("style", "").replace(" ", ""):  # a phantom
        return ""
    own = re.sub("([{}])", r"\\\1", (box.text or "").strip(" \n\t\u200b"))
    own = own.replace("\ue020", r"\not ")
    parts = [from_katex(child) for child in box]
    if "sqrt" in names:
        degree = f"[{parts.pop(0)}]" if _has(box, "root") else ""
        return rf"\sqrt{degree}{{{''.join(parts)}}}"
    if font := next((name for name in names if name in (*_FONTS, "text")), ""):
        return rf"\{font}{{{own}{''.join(parts)}}}"
    is_word = "mop" in names and own.isalpha() and not parts
    return f" {own} " if is_word else own + "".join(parts)


def _letters(token: Element) -> str:
    letters = []
    for part in token.iter():
        code = _CODE_POINT.search(part.get("data-c") or part.get("class", ""))
        letters.append((part.text or "").strip() or (chr(int(code[1], 16)) if code else ""))
    # Italics are how any variable is set; other styles, as in ℝ, have a meaning.
    return "".join(
        unicodedata.normalize("NFKC", sign) if "ITALIC" in unicodedata.name(sign, "") else sign
        for sign in "".join(letters)
        if sign.isprintable() or sign == "\xa0"
    )


def _nodes_under(box: Element) -> list[Element]:
    found = []
    for child in box:
        name = (child.get("data-mml-node") or str(child.tag).removeprefix("mjx-")).lower()
        if name in _NODES or child.get("data-mml-node"):
            found.append(_node(child, name))
        elif name != "surd":
            found += _nodes_under(child)
    return found


def _node(box: Element, name: str) -> Element:
    node = etree.Element(name if name in _NODES else "mrow")
    if name in _TOKENS:
        node.text = _letters(box)
        return node
    parts = _nodes_under(box)
    if is_drawn := bool(
        box.get("data-mml-node")
    ):  # a drawing keeps MathML's order, and then adds a root's sign
        parts = parts[:-1] if name in ("msqrt", "mroot") else parts
    elif name in ("mroot", "mover") and not box.get("limits"):
        parts.reverse()
    elif name == "munderover" and not box.get("limits"):
        parts = parts[1:] + parts[:1]
        parts = [*parts[0], *parts[1:]] if len(parts) == 2 else parts
    if name == "msubsup" or (name == "munderover" and box.get("limits")):
        parts[1:] = reversed(parts[1:])
    has_rule = box.find("rect") is not None if is_drawn else box.find("*[@atop]") is None
    if name == "mfrac" and not has_rule:
        node.set("linethickness", "0")
    node.extend(parts)
    return node


def mathml_of(container: Element) -> Element:
    """The MathML that a MathJax container was set from, as boxes or as a drawing."""
    return _node(container, "mrow")
