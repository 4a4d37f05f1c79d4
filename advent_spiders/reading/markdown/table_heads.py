"""The head of a table, without which a row says little."""

from __future__ import annotations

import re

_HEAD = re.compile(r"^(\|.*)\n\|(?: ?:?-++:? ?\|)++$(\n\|[^\n\d]*+$)?", re.MULTILINE)
_LONGEST = 600


def head_above(text: str, offset: int) -> tuple[int, int] | None:
    """Where the head is of the table that has a row at `offset`."""
    line = text.rfind("\n", 0, offset) + 1
    if not text.startswith("|", line):
        return None
    block = text.rfind("\n\n", 0, line) + 1
    if not (head := _HEAD.search(text, block, min(line, block + 4 * _LONGEST))):
        return None
    # A head with spanning cells has its second level in the first row.
    spans = "|  |" in head[1][1:] and head[2]
    end = head.end() if spans or not head[2] else head.start(2)
    return (head.start(), end) if end - head.start() <= _LONGEST else None


def missing_head(text: str, start: int) -> str:
    """The head of the table in which a passage begins, without its rule."""
    if not (span := head_above(text, start)):
        return ""
    first, _, *second = text[slice(*span)].split("\n")
    return "\n".join([first, *second])
