"""Superscripts and subscripts as plain text: 10<sup>3</sup> must not read as 103."""

from __future__ import annotations

import re

from advent_spiders.reading.html.tree import Element, Look, looks, raw_text

_RAISED = re.compile(r"(?!(?:st|nd|rd|th|TM)$)[\w+−–=/,×·() -][\w+−–=/.,×·() -]{0,29}")
_FIGURE = re.compile(r"[-−+,]?\d{1,3}")
_CURRENCY = "(?:[$€£¥￥₹₽]|zł|kr\\b|Kč|CHF|EUR|USD|GBP)"
_WHOLE = re.compile(rf"(?:({_CURRENCY})|^|\D)\s?\d(?:[\d,. ]*\d)?([.,]?)\s*$")


def is_script(element: Element) -> bool:
    """Style also nudges icons and labels, so there it takes a figure."""
    is_styled = looks(element, Look.RAISED) or looks(element, Look.LOWERED)
    return element.tag in ("sup", "sub") or (
        is_styled and bool(_FIGURE.fullmatch(raw_text(element)))
    )


def _is_fraction(upper: Element | None) -> bool:
    if upper is None or upper.tag != "sup" or (upper.tail or "").strip() not in ("/", "⁄"):
        return False
    return (lower := upper.getnext()) is not None and lower.tag == "sub"


def script_of(element: Element, before: str) -> str | None:
    """What `element` adds to the text `before` it, or None if it reads rightly as it is."""
    raw = raw_text(element)
    text = " ".join(raw.split())
    if not _RAISED.fullmatch(text):
        return None
    if _is_fraction(element) or _is_fraction(element.getprevious()):
        return " " * (element.tag == "sup" and before[-1:].isdigit()) + text
    if re.fullmatch(r",?\d\d", text) and (whole := _WHOLE.search(before[-30:])):
        following = element.getnext()
        after = element.tail or ("" if following is None else raw_text(following))
        if whole[1] or re.match(rf"\s*{_CURRENCY}", after):  # cents
            has_point = whole[2] or text[0] == ","
            return text if has_point else f"{',' if '.' in whole[0] else '.'}{text}"
    sign = "^" if element.tag == "sup" or looks(element, Look.RAISED) else "_"
    return sign + (text if text.isalnum() else f"({text})") + " " * raw[-1].isspace()
