"""The numbers and letters that a browser gives a list's items."""

from __future__ import annotations

import re
from collections.abc import Iterator

from advent_spiders.reading.html.tree import Element

_NUMBER = re.compile(r"\s*([-+]?[0-9]{1,9})")
_STYLE = re.compile(r"list-style(?:-type)?\s*:[^;]*?(?:(lower|upper)-(alpha|latin|roman)|decimal)")
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


def _stated(element: Element, name: str, otherwise: int) -> int:
    match = _NUMBER.match(element.get(name, ""))
    return int(match[1]) if match else otherwise


def _kind(element: Element) -> str:
    """As the `type` attribute has it: 1, a, A, i or I."""
    if match := _STYLE.search(element.get("style", "")[:500].lower()):
        letter = "i" if match[2] == "roman" else "a" if match[2] else "1"
        return letter.upper() if match[1] == "upper" else letter
    kind = element.get("type", "")
    return kind if kind in ("1", "a", "A", "i", "I") else ""


def _spelt(number: int, kind: str) -> str:
    if kind == "1" or not 0 < number < 4_000:
        return str(number)
    letters = ""
    if kind in "aA":
        while number:
            number, last = divmod(number - 1, 26)
            letters = chr(ord("a") + last) + letters
    else:
        for worth, sign in _ROMAN:
            count, number = divmod(number, worth)
            letters += sign * count
    return letters.upper() if kind.isupper() else letters


def markers(element: Element) -> Iterator[str]:
    """What stands before each `li` of a list."""
    items = element.findall("li")
    step = 1 if element.get("reversed") is None else -1
    number = _stated(element, "start", 1 if step == 1 else len(items))
    usual = _kind(element) or ("1" if element.tag == "ol" else "")
    for item in items:
        number = _stated(item, "value", number)
        yield f"{_spelt(number, _kind(item) or usual)}. " if usual else "- "
        number += step
