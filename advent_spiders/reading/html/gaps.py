"""Spaces where only style parts two words or figures."""

from __future__ import annotations

import re

from advent_spiders.reading.html.tree import BLOCKS, LOOK, Element, Look, is_within, raw_text

_APART = Look.BLOCK + Look.APART
_BEFORE, _AFTER = set(_APART + Look.GAP_BEFORE), set(_APART + Look.GAP_AFTER)
_PADDED_WORDS = frozenset({"code", "kbd", "mark", "sup", "sub", "tt", "samp"})
# The parts of one price, and punctuation, which may each have a box of their own.
_ONE_WORD = re.compile(r"(?:[$€£¥￥₹(\[“‘/#@-]|\d[.,](?=\|\d))\|.|.\|[.,;:!?%)\]”’/，。、；：]")
_REACH = 4


def _belong_together(left: str, right: str) -> bool:
    is_initial = len(left.strip(" \n“‘\"'")) == 1 and left[-1].isalpha() and right[0].islower()
    return is_initial or bool(_ONE_WORD.search(f"{left[-2:]}|{right[0]}"))


def _beside(element: Element, *, before: bool) -> str:
    """The text that touches one side of `element` within its line."""
    for _ in range(_REACH):
        if not before and element.tail:
            return element.tail
        sibling = element.getprevious() if before else element.getnext()
        if sibling is None:
            parent = element.getparent()
            if parent is None or (before and parent.text) or parent.tag in BLOCKS:
                return parent.text or "" if before and parent is not None else ""
            element = parent
        elif before and sibling.tail:
            return sibling.tail
        elif sibling.tag in BLOCKS or sibling.tag == "br":
            return ""
        elif text := raw_text(sibling) if len(sibling) else sibling.text:
            return text
        else:
            element = sibling
    return ""


def set_apart(element: Element) -> None:
    """Put a space on each side where style has a gap and the text has none."""
    look = element.get(LOOK, "")
    if not (own := raw_text(element) if len(element) else element.text):
        return
    if element.tag in _PADDED_WORDS and Look.BLOCK not in look and Look.APART not in look:
        return
    for before, wanted in ((True, _BEFORE), (False, _AFTER)):
        other = "" if wanted.isdisjoint(look) else _beside(element, before=before)
        left, right = (other, own) if before else (own, other)
        if not other or left[-1].isspace() or right[0].isspace():
            continue
        if is_within(element, "pre", "code"):
            return
        if _belong_together(left, right):
            continue
        if not before:
            element.tail = f" {element.tail or ''}"
        elif (previous := element.getprevious()) is not None:
            previous.tail = f"{previous.tail or ''} "
        elif (parent := element.getparent()) is not None:
            parent.text = f"{parent.text or ''} "
