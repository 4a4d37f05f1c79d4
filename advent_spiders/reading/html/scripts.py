"""Superscripts and subscripts as plain text: 10<sup>3</sup> must not read as 103."""

from __future__ import annotations

import re

from advent_spiders.reading.html.tree import Element, raw_text

_RAISED = re.compile(r"(?!(?:st|nd|rd|th|TM)$)[\w+−–=/,×·() -][\w+−–=/.,×·() -]{0,29}")
_CURRENCY = "(?:[$€£¥￥₹₽]|zł|kr\\b|Kč|CHF|EUR|USD|GBP)"
_WHOLE = re.compile(rf"(?:({_CURRENCY})|^|\D)\s?\d(?:[\d,. ]*\d)?([.,]?)\s*$")


def script_of(element: Element, before: str) -> str | None:
    """What `element` adds to the text `before` it, or None if it reads rightly as it is."""
    raw = raw_text(element)
    text = " ".join(raw.split())
    if not _RAISED.fullmatch(text):
        return None
    if re.fullmatch(r",?\d\d", text) and (whole := _WHOLE.search(before[-30:])):
        following = element.getnext()
        after = element.tail or ("" if following is None else raw_text(following))
        if whole[1] or re.match(rf"\s*{_CURRENCY}", after):  # cents
            has_point = whole[2] or text[0] == ","
            return text if has_point else f"{',' if '.' in whole[0] else '.'}{text}"
    sign = "^" if element.tag == "sup" else "_"
    return sign + (text if text.isalnum() else f"({text})") + " " * raw[-1].isspace()
