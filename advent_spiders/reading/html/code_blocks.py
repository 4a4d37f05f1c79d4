"""Code listings: their text without line numbers, and their language."""

from __future__ import annotations

import re

from advent_spiders.reading.html.tree import Element, raw_text

_LINE_TAGS = frozenset({"div", "p", "li", "tr"})
_GUTTER = re.compile(
    r"(?:^|[\s_-])(?:linenos?|line-?numbers?(?:-rows)?|gutter|ln|lnt|numbering|line-?num"
    r"|line-index|ln-numbers|blob-num|nums|line_numbers)(?:\s|$)",
    re.IGNORECASE,
)
_LINE_CLASS = re.compile(r"(?:^|[\s_-])line(?:\s|$)")
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?|sourceCode |code-snippet__"
    r"(?!fix))([\w+#-]+)"
)
_NO_LANGUAGE = frozenset({"none", "default", "text", "plain", "plaintext", "auto", "undefined"})


def is_gutter(element: Element) -> bool:
    """Whether `element` holds nothing but line numbers."""
    return bool(_GUTTER.search(element.get("class", ""))) and not raw_text(element).strip(
        "0123456789 \n\t\xa0"
    )


def _gather(element: Element, parts: list[str]) -> None:
    if element.text:
        parts.append(element.text)
    for child in element:
        tag = child.tag
        if tag == "br":
            parts.append("\n")
        elif not is_gutter(child):
            is_line = tag in _LINE_TAGS or (
                tag in ("span", "code")
                and (
                    _LINE_CLASS.search(child.get("class", "")) is not None
                    or (tag == "code" and element.tag == "pre" and not child.tail)
                )
            )
            if is_line and tag in _LINE_TAGS and parts and not parts[-1].endswith("\n"):
                parts.append("\n")
            before = len(parts)
            _gather(child, parts)
            following = None if child.tail else child.getnext()
            is_ended = tag not in _LINE_TAGS and following is not None and following.tag == "br"
            if is_line and not is_ended and not (child.tail or "").startswith("\n"):
                blank = len(parts) == before
                if (blank and child.attrib) or (not blank and not parts[-1].endswith("\n")):
                    parts.append("\n")
        if child.tail:
            parts.append(child.tail)


def code_of(element: Element) -> str:
    """The text of a listing, line by line."""
    parts: list[str] = []
    _gather(element, parts)
    code = "".join(parts).replace("\xa0", " ").replace("\u200b", "").replace("\r", "").rstrip()
    return code[code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1 :]


def _numbers_lines(cell: Element, code: Element) -> bool:
    if is_gutter(cell):
        return True
    numbers = " ".join(map(str, cell.itertext())).split()
    if not all(number.isdecimal() for number in numbers):
        return False
    is_named = "code" in code.get("class", "")
    return bool(numbers or "data-line-number" in cell.attrib) and (
        is_named or code.find(".//pre") is not None
    )


def numbered_code(rows: list[list[Element]]) -> str:
    """The listing in a table that sets line numbers beside it, all at once or line by line."""
    if not all(len(row) == 2 and _numbers_lines(*row) for row in rows):
        return ""
    parts = [code_of(next(row[1].iter("pre"), row[1])) for row in rows]
    if len(parts) > 1 and any("\n" in part for part in parts):
        return ""  # numbered samples, not lines
    return "\n".join(parts).strip("\n")


def language_of(element: Element) -> str:
    """The language that a listing, its `code` or its wrappers name."""
    wrappers = (ancestor for _, ancestor in zip(range(3), element.iterancestors(), strict=False))
    for node in (*element.findall("code")[:1], element, *wrappers):
        name = node.get("data-language") or node.get("data-lang")
        if not name and node is element:
            name = node.get("lang")
        if not name and (match := _LANGUAGE.search(node.get("class", ""))):
            name = match[1]
        if not name and node.tag == "figure" and node.get("class", "").startswith("highlight "):
            name = node.get("class", "")[10:]
        if name and re.fullmatch(r"[\w+#.-]{1,30}", name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return ""
