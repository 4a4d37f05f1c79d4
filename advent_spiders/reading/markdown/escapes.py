"""A page's own characters, kept from reading as Markdown with as few backslashes as will do."""

from __future__ import annotations

import re

from advent_spiders.reading.markdown.links import plain

_DOUBT = "\2"  # before a sign that is markup only if its paragraph has another
_ANY = re.compile(r"[*_`~<&\\\]]")
_SIGNS = re.compile(
    r"""
      (?P<kept> https?://[^\s<]++ | \$\$[^$]{1,2000}+\$\$ | \$(?=[^\s\d])[^$]{1,500}+(?<!\s)\$
        | \\\((?s:.{1,500}?)\\\) | \\\[(?s:.{1,2000}?)\\\] | (?<=\s)\*(?=\s) )
    | (?P<name> (?<![\w`])_++[^\W_]\w{0,80}+(?<=_)(?!`) )
    | (?P<paired> [*`] | (?<![^\W_])_(?!_*+\s) | ~(?=~) )
    | <(?=[A-Za-z/!?]) | &(?=\#?\w{1,30};) | \\(?=[!-/:-@\[-`{-~])
    """,
    re.VERBOSE,
)
_BLOCK = re.compile(r"#{1,6}(?: |$)|>|```[^`]*$|~~~|[-=]+$|\[[^\]]*\]:|\* \* \*$")
_ITEM = re.compile(r"(?:([-+*])|(\d{1,9})[.)])(?= )")


def _marked(found: re.Match[str]) -> str:
    if found["kept"]:
        return found[0]
    if found["name"]:  # as code, __init__ stays one word to search for
        return f"`{found[0]}`"
    return (_DOUBT if found["paired"] else "\\") + found[0]


def mark(text: str) -> str:
    """One run of a page's text. `settle` finishes the paragraph that holds it."""
    return plain(_SIGNS.sub(_marked, text)) if _ANY.search(text) else text


def settle(paragraph: str) -> str:
    if _DOUBT not in paragraph:
        return paragraph
    closers = {sign: paragraph.count(sign) > 1 for sign in "*`~"}
    closers["_"] = bool(re.search(r"[^\s\2]_++(?![^\W_])", paragraph))
    for sign, is_paired in closers.items():
        paragraph = paragraph.replace(_DOUBT + sign, "\\" * is_paired + sign)
    return paragraph


class Openings:
    """Escapes the start of a line that would become a heading, a quotation or a list."""

    def __init__(self) -> None:
        self._counted = 0

    def escape(self, lines: list[str]) -> list[str]:
        return [self._line(line, lines) for line in lines]

    def _line(self, line: str, lines: list[str]) -> str:
        if _BLOCK.match(line):
            return "\\" + line
        if not (item := _ITEM.match(line)):
            return line
        # A list that its author typed may as well be one, if that changes no number or sign.
        if item[1]:
            is_list = sum(other.startswith(line[:2]) for other in lines[:20]) > 1
            return line if is_list and not line[2].isdigit() else "\\" + line
        if int(item[2]) in (1, self._counted + 1):
            self._counted = int(item[2])
            return line
        return f"{item[2]}\\{line[item.end(2) :]}"
