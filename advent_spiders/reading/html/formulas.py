"""Formulas, in each way that pages write them, to LaTeX."""

from __future__ import annotations

import re
from itertools import islice
from urllib.parse import parse_qs, unquote

from lxml import etree

from advent_spiders.reading.html.tree import LOOK, Element, become, empty, raw_text, text_of
from advent_spiders.reading.html.typeset import accented, from_katex, mathml_of

INLINE, DISPLAY = "advent-math", "advent-display-math"

_ATTRIBUTES = ("data-tex", "data-formula", "data-latex", "data-math")
_NAMES = re.compile(f"(?:{'|'.join(_ATTRIBUTES)})=")
_WRAPPERS = frozenset({"katex", "katex-display", "mwe-math-element", "MathJax"})
_RENDERINGS = re.compile(r"\bMathJax(?:_Preview|_Display|_SVG|_SVG_Display|_CHTML)?\b|MJXc-display")
_IN_ATTRIBUTES = etree.XPath(
    "descendant::*[@data-tex or @data-formula or @data-latex or @data-math]"
)
_KATEX = etree.XPath("descendant::span[@class='katex' or @class='katex-html']")
_TEX = re.compile(r"\\[a-zA-Z]{2,}[\s{(_^\\+=-]|[_^]\{|^\\[a-zA-Z]+$")
_RENDERER = re.compile(r"(?i)(?<![a-z])(?:(?:la|mime|math)?tex|equation|math)(?![a-z])|cht=tx")
_MAY_ASK = re.compile(r"(?i)tex|math|chl=|eq|formula|%5c|\\")
_SOURCE_NAMES = ("tex", "latex", "math", "chl", "eq", "formula")
_LAYOUTS = {
    "mfrac": r"\frac{%s}{%s}",
    "msup": "{%s}^{%s}",
    "msub": "{%s}_{%s}",
    "msubsup": "{%s}_{%s}^{%s}",
    "munder": r"\underset{%s}{%s}",
    "munderover": "{%s}_{%s}^{%s}",
    "mroot": r"\sqrt[%s]{%s}",
}


def _from_mathml(element: Element) -> str:
    tag = str(element.tag)
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    if not len(element):
        text = re.sub("[\u2061-\u2064]", "", text_of(element))
        if tag in ("mi", "mo") and len(text) > 1 and text.isalpha():
            return f" {text} "  # sin x, not sinx
        return rf"\text{{{text}}}" if tag == "mtext" and text else re.sub("([{}])", r"\\\1", text)
    parts = [_from_mathml(child) for child in element]
    if tag == "mover" and len(parts) == 2:
        return accented(*parts)
    if (
        tag == "mfrac"
        and len(parts) == 2
        and re.fullmatch("0[a-z]*", element.get("linethickness", ""))
    ):
        return rf"{{{parts[0]} \atop {parts[1]}}}"
    if tag in _LAYOUTS and _LAYOUTS[tag].count("%s") == len(parts):
        if tag in ("munder", "mroot"):
            parts.reverse()
        return re.sub(r"^\{(.)\}", r"\1", _LAYOUTS[tag] % tuple(parts))
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        return element.get("open", "(") + ",".join(parts) + element.get("close", ")")
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag == "mtr" else "").join(parts)


def _set(element: Element, latex: str, display: bool, *, made: bool = False) -> None:
    latex = " ".join(re.sub(r"(?<!\\)%\n", "", latex).split())
    if styled := re.fullmatch(r"\{\\(?:display|text)style (.*)\}", latex):
        latex = styled[1].strip()
    if latex.endswith("\\\\"):  # Zhihu's mark of a formula on its own line
        latex, display = latex[:-2].strip(), True
    look = element.get(LOOK) if element.tag != "math" else None
    become(
        element,
        DISPLAY if display else INLINE,
        re.sub(r"(?<=\{) | (?=[_^}])", "", latex) if made else latex,
    )
    if look:
        element.set(LOOK, look)


def _mathml(math: Element) -> None:
    source = next((a for a in math.iter("annotation") if "tex" in a.get("encoding", "")), None)
    latex = raw_text(source) if source is not None else math.get("alttext") or _from_mathml(math)
    outer, display = math, math.get("display") == "block"
    # The wrapper also holds a picture or a glyph-by-glyph copy of the same formula.
    for ancestor in islice(math.iterancestors(), 4):
        names = ancestor.get("class", "").split()
        if not _WRAPPERS.isdisjoint(names) or ancestor.tag == "mjx-container":
            outer = ancestor
            display = display or "katex-display" in names or ancestor.get("display") == "true"
    _set(outer, latex, display, made=source is None and not math.get("alttext"))


def _in_address(source: str) -> str:
    """The LaTeX that a picture's address asks a renderer for."""
    path, _, query = source[:4_000].partition("?")
    given = parse_qs(query)
    named = next((given[name][0] for name in _SOURCE_NAMES if name in given), "")
    bare = unquote(query or path.rpartition("/")[2]).replace("&space;", " ")
    is_renderer = _RENDERER.search(path) or "cht=tx" in query
    if named:
        return named if is_renderer or _TEX.search(named) else ""
    is_file = re.search(r"(?i)\.(?:png|gif|jpe?g|svg|webp)$", path)
    if _TEX.search(bare) or (query and is_renderer and not is_file and "&" not in bare):
        return re.sub(r"\\(?:dpi\{\d+\}|bg[_{]\w+\}?|inline)", "", bare)
    return ""


def _picture(image: Element) -> None:
    source, alt = image.get("src", ""), image.get("alt", "")
    is_named = not {"latex", "tex", "math"}.isdisjoint(image.get("class", "").split())
    may_ask = ("?" in source or "%" in source or "\\" in source) and _MAY_ASK.search(source[:4_000])
    if latex := (_in_address(source) if may_ask else "") or (
        alt if is_named or _TEX.search(alt) else ""
    ):
        _set(image, latex.strip("$"), False)


def _flattened_katex(span: Element) -> None:
    """Some sites strip KaTeX's MathML to text: the glyphs, then the source, then the glyphs."""
    parent = span.getparent()
    lines = [line.strip() for line in re.split(r"\n\s*\n|\n {4,}", raw_text(span)) if line.strip()]
    if parent is not None and lines:
        outer = parent.getparent()
        _set(parent, lines[-1], outer is not None and "katex-display" in outer.get("class", ""))


def mark_formulas(body: Element, html: str) -> None:
    """Turn each formula in `body` into an INLINE or DISPLAY element that holds its LaTeX."""
    for script in list(body.iter("script")):
        if (kind := script.get("type", "")).startswith("math/tex"):
            for copy in islice(script.itersiblings(preceding=True), 2):
                if _RENDERINGS.search(copy.get("class", "")):
                    empty(copy)
            _set(script, script.text or "", "display" in kind)
    for element in _IN_ATTRIBUTES(body) if _NAMES.search(html) else ():
        if latex := next(filter(None, map(element.get, _ATTRIBUTES)), ""):
            is_block = element.tag in ("div", "section") or "block" in element.get("class", "")
            _set(element, latex, is_block)
    for math in list(body.iter("math")):
        _mathml(math)
    for image in list(body.iter("img")):
        _picture(image)
    if (has_katex := "katex" in html) and "katex-mathml" in html:
        for span in [s for s in body.iter("span") if s.get("class") == "katex-mathml"]:
            _flattened_katex(span)
    for box in _KATEX(body) if has_katex else ():
        if len(box) and (outer := box.getparent()) is not None and body in box.iterancestors():
            _set(box, from_katex(box), "katex-display" in outer.get("class", ""), made=True)
    for box in list(body.iter("mjx-container")):
        _set(box, _from_mathml(mathml_of(box)), box.get("display") == "true", made=True)
