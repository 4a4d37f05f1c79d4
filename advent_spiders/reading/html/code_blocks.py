"""Code listings: their text without line numbers, and their language."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice

from advent_spiders.reading.html.tree import (
    BLOCKS,
    LOOK,
    Element,
    Look,
    empty,
    is_within,
    looks,
    raw_text,
    text_of,
)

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
_LISTING_CLASS = re.compile(r"code[-_]?(?:block|snippet|sample)\b|l(?<!\Sl)anguage-\w")
_NO_LANGUAGE = frozenset({"none", "default", "text", "plain", "plaintext", "auto", "undefined"})


def is_gutter(element: Element) -> bool:
    """Whether `element` holds nothing but line numbers."""
    if not (looks(element, Look.UNSELECTABLE) or _GUTTER.search(element.get("class", ""))):
        return False
    return _only_numbers(element)


def _inherits(element: Element, look: str, undone_by: str = "-") -> bool:
    for box in (element, *islice(element.iterancestors(), 3)):
        if looks(box, look) or looks(box, undone_by):
            return looks(box, look)
    return False


def _is_listing(element: Element, *, is_named: bool) -> bool:
    """Whether it shows lines as a `pre` does, and not prose that merely keeps its breaks."""
    if element.tag not in ("div", "code", "span", "p", "section", "tt", "samp"):
        return False
    if not (is_named or _inherits(element, Look.LINES, Look.FLOWS)):
        return False
    is_fixed = (
        is_named or element.tag in ("code", "tt", "samp") or _inherits(element, Look.MONOSPACE)
    )
    if not is_fixed and (len(element) or "\n" not in (element.text or "")):
        return False
    if is_within(element, "pre"):
        return False
    inner = {block.tag for block in islice(element.iterdescendants(*BLOCKS), 1_000)}
    if (
        inner - {"div"}
        or (is_named and inner)
        or (element.tag not in BLOCKS and (element.tail or "").strip())
    ):
        return False
    lines = [line for line in code_of(element).split("\n") if line.strip()]
    indents = {len(line) - len(line.lstrip(" \t")) for line in lines}
    return len(lines) > 1 and (is_fixed or (len(indents) > 1 and max(indents) > 1))


def mark_listings(body: Element, styled: list[Element], classes: Iterable[str]) -> None:
    """Make a `pre` of each element that its style or its name shows to be one."""
    for element in styled:
        look = element.get(LOOK, "")
        if (Look.LINES in look or Look.MONOSPACE in look) and _is_listing(element, is_named=False):
            element.tag = "pre"
    # Its `white-space` may be in a linked sheet.
    if named := {value for value in classes if _LISTING_CLASS.search(value.lower())}:
        for element in body.iter("div"):
            if element.get("class") in named and _is_listing(element, is_named=True):
                element.tag = "pre"


def _drop_numbers(listing: Element) -> None:
    """Empty the elements that count its lines, which a gap in the text would part from code."""
    lines = listing.iterdescendants("span", "div", "a", "td")
    numbers = [e for e in lines if not len(e) and (e.text or "").strip().isdecimal()]
    groups: dict[tuple[object, ...], list[Element]] = {}
    for number in numbers:
        groups.setdefault((number.tag, number.get("class"), number.get("style")), []).append(number)
    for group in groups.values():
        counts = [int((number.text or "").strip()[:9]) for number in group]
        runs_on = len(group) > 1 and counts == list(range(counts[0], counts[0] + len(group)))
        if runs_on and (all(map(_opens_a_row, group)) or _is_a_column(group)):
            for number in group:
                number.clear(keep_tail=True)
                number.tag = "span"


def _opens_a_row(number: Element) -> bool:
    row, following = number.getparent(), number.getnext()
    if row is None or row.text or row[0] is not number or row.tag in ("pre", "code"):
        return False
    if number.tag != "span" or looks(number, Look.APART) or looks(number, Look.GAP_AFTER):
        return True
    after = number.tail or (raw_text(following) if following is not None else "")
    return (following is not None and following.tag == "div") or not re.match(r"[^\w#/}]", after)


def _is_a_column(numbers: list[Element]) -> bool:
    column = numbers[0].getparent()
    if column is None or column.tag in ("pre", "code") or column.getnext() is None:
        return False
    return len(column) == len(numbers) and column[-1] is numbers[-1] and _only_numbers(column)


def _only_numbers(element: Element) -> bool:
    return not raw_text(element).strip("0123456789 \n\t\xa0")


def _drop_bar(listing: Element) -> str:
    """Empty a first block that only names the language, and give the name."""
    bar = next(listing.iterdescendants("div"), None)
    while bar is not None and len(bar) and text_of(bar) == text_of(listing):
        bar = next(bar.iterdescendants("div"), None)
    if bar is None or not re.fullmatch(r"[\w+#.-]{1,20}", name := text_of(bar).lower()):
        return ""
    following = bar.getnext()
    is_line = following is not None and following.attrib == bar.attrib and following.tag == "div"
    # A button that was emptied leaves a bare span.
    has_button = any(not (span.text or len(span) or span.attrib) for span in bar.iter("span"))
    named = has_button or name == language_of(listing)
    if is_line or not named or not text_of(listing).lower().startswith(name):
        return ""
    empty(bar)
    return name


def listing_of(element: Element) -> tuple[str, str]:
    """The code alone, and its language."""
    name = ""
    if len(element):
        name = _drop_bar(element)
        _drop_numbers(element)
    return code_of(element), language_of(element) or name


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
                    or (looks(child, Look.BLOCK) and not looks(child, Look.APART))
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
    for node in (*element.findall("code")[:1], element, *islice(element.iterancestors(), 3)):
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
