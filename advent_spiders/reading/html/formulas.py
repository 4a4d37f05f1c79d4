"""Formulas, in each way that pages write them, to LaTeX."""

from __future__ import annotations

import re
from urllib.parse import parse_qs

from lxml import etree

from advent_spiders.reading.html.tree import Element, become, empty, raw_text, text_of

INLINE, DISPLAY = "advent-math", "advent-display-math"

_ATTRIBUTES = ("data-tex=", "data-formula=", "data-latex=")
_WRAPPERS = frozenset({"katex", "katex-display", "mwe-math-element", "MathJax"})
_RENDERINGS = re.compile(r"\bMathJax(?:_Preview|_Display|_SVG|_SVG_Display|_CHTML)?\b|MJXc-display")
_IN_ATTRIBUTES = etree.XPath("descendant::*[@data-tex or @data-formula or @data-latex]")
_LAYOUTS = {
    "mfrac": r"\frac{%s}{%s}",
    "msup": "{%s}^{%s}",
    "msub": "{%s}_{%s}",
    "msubsup": "{%s}_{%s}^{%s}",
    "munder": r"\underset{%s}{%s}",
    "mover": r"\overset{%s}{%s}",
    "munderover": "{%s}_{%s}^{%s}",
    "mroot": r"\sqrt[%s]{%s}",
}


def _from_mathml(element: Element) -> str:
    tag = str(element.tag)
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    if not len(element):
        text = re.sub("[\u2061-\u2064]", "", text_of(element))
        return rf"\text{{{text}}}" if tag == "mtext" and text else re.sub("([{}])", r"\\\1", text)
    parts = [_from_mathml(child) for child in element]
    if tag in _LAYOUTS and _LAYOUTS[tag].count("%s") == len(parts):
        if tag in ("munder", "mover", "mroot"):
            parts.reverse()
        return re.sub(r"^\{(.)\}", r"\1", _LAYOUTS[tag] % tuple(parts))
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        return element.get("open", "(") + ",".join(parts) + element.get("close", ")")
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag == "mtr" else "").join(parts)


def _set(element: Element, latex: str, display: bool) -> None:
    latex = " ".join(re.sub(r"(?<!\\)%\n", "", latex).split())
    if styled := re.fullmatch(r"\{\\(?:display|text)style (.*)\}", latex):
        latex = styled[1].strip()
    if latex.endswith("\\\\"):  # Zhihu's mark of a formula on its own line
        latex, display = latex[:-2].strip(), True
    become(element, DISPLAY if display else INLINE, latex)


def _mathml(math: Element) -> None:
    source = next((a for a in math.iter("annotation") if "tex" in a.get("encoding", "")), None)
    latex = raw_text(source) if source is not None else math.get("alttext") or _from_mathml(math)
    outer, display = math, math.get("display") == "block"
    # The wrapper also holds a picture or a glyph-by-glyph copy of the same formula.
    for _, ancestor in zip(range(4), math.iterancestors(), strict=False):
        names = ancestor.get("class", "").split()
        if not _WRAPPERS.isdisjoint(names) or ancestor.tag == "mjx-container":
            outer = ancestor
            display = display or "katex-display" in names or ancestor.get("display") == "true"
    _set(outer, latex, display)


def _picture(image: Element) -> None:
    source, alt = image.get("src", ""), image.get("alt", "")
    if "equation?tex=" in source or "latex.php?" in source:
        query = parse_qs(source.partition("?")[2])
        if latex := (query.get("tex") or query.get("latex") or [alt])[0]:
            _set(image, latex, False)
    elif alt and not {"latex", "tex", "math"}.isdisjoint(image.get("class", "").split()):
        _set(image, alt.strip("$"), False)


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
            for _, copy in zip(range(2), script.itersiblings(preceding=True), strict=False):
                if _RENDERINGS.search(copy.get("class", "")):
                    empty(copy)
            _set(script, script.text or "", "display" in kind)
    for element in _IN_ATTRIBUTES(body) if any(name in html for name in _ATTRIBUTES) else ():
        latex = element.get("data-tex") or element.get("data-formula") or element.get("data-latex")
        if latex:
            _set(element, latex, element.tag in ("div", "section"))
    for math in list(body.iter("math")):
        _mathml(math)
    for image in list(body.iter("img")):
        _picture(image)
    if "katex-mathml" in html:
        for span in [s for s in body.iter("span") if s.get("class") == "katex-mathml"]:
            _flattened_katex(span)
