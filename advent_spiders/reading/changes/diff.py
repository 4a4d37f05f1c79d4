"""What differs between two texts of a page, in few lines.

`§` starts the name of a section or a record, `-` the old text, `+` the new, and a space context.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from advent_spiders.reading.changes.edits import (
    aligned,
    alike,
    cut,
    differing,
    is_reworded,
    letters,
    pair,
)
from advent_spiders.reading.changes.lens import LABEL, Lens
from advent_spiders.reading.changes.noise import blanked, essence
from advent_spiders.reading.changes.records import record_changes
from advent_spiders.reading.markdown.outline import headings, section_at

_UNIT = re.compile(r"^[|#].*|\S.*?(?:[.!?](?= +[^a-z\s\d])|[。！？]|$)", re.MULTILINE)


def diff(old: str, new: str, lens: Lens, most: int) -> tuple[str, bool]:
    """The differences in about `most` characters, and whether some were left out."""
    if old == new:
        return "", False
    compare = record_changes if lens.records else _texts
    old, new = lens.by_value(old, new)
    lines = list(compare(old, new, lens))
    shown, size = 0, 0
    while shown < len(lines) and (size := size + len(lines[shown]) + 1) <= most:
        shown += 1
    shown = max(shown, 2)
    more = sum(line[0] in "+-" for line in lines[shown:])
    rest = [f"… and {more:,} more line{'s' * (more > 1)}"] if more else []
    return "\n".join(lines[:shown] + rest), bool(more)


class _Side:
    """One text as its sentences, lines and table rows."""

    def __init__(self, text: str, lens: Lens) -> None:
        self._text, self._headings = text, headings(text)
        self._wanted = lens.wanted(text)
        blank = blanked(text, lens.ignore)
        # Cut where the noise is blank, so that it moves no boundary.
        keyed = ((unit.span(), essence(unit[0])) for unit in _UNIT.finditer(blank))
        kept = [(span, key) for span, key in keyed if key.strip("-*>·•|#_ ")]
        self._spans, self.keys = [span for span, _ in kept], [key for _, key in kept]
        self._heads = list(range(len(kept)))
        for place in range(1, len(kept)):
            if self.keys[place][0] == self.keys[place - 1][0] == "|":
                self._heads[place] = self._heads[place - 1]

    def __getitem__(self, place: int) -> str:
        return " ".join(self._text[slice(*self._spans[place])].split())

    def wanted(self, place: int) -> bool:
        return self._wanted(*self._spans[place])

    def section(self, place: int) -> str:
        return section_at(self._headings, self._spans[place][0])

    def lead(self, place: int) -> str:
        """What gives a line its meaning: its table's head, or what comes before a short one."""
        first = self._heads[place]
        is_bare = len(self.keys[place]) < LABEL and ": " not in self.keys[place]
        if first == place and place and is_bare:
            first -= 1
        return "" if first == place or self.keys[first][0] == "#" else self[first]


def _texts(old_text: str, new_text: str, lens: Lens) -> Iterator[str]:
    old, new = _Side(old_text, lens), _Side(new_text, lens)
    section, led, still = "", "", letters(new_text) if lens.edits_only else ""
    for gone, come in differing(old.keys, new.keys):
        if " ".join(old.keys[n] for n in gone) == " ".join(new.keys[n] for n in come):
            continue  # only wrapped anew
        first = True
        for was, now in aligned(old.keys, gone, new.keys, come):
            sides = [(side, n) for side, n in ((old, was), (new, now)) if n is not None]
            same = was is not None and now is not None and old.keys[was] == new.keys[now]
            if same or not any(side.wanted(n) for side, n in sides):
                continue
            texts = "" if was is None else old[was], "" if now is None else new[now]
            if lens.edits_only and not _is_edit(*texts, still):
                continue
            side, place = sides[-1]
            if (here := side.section(place)) != section:
                section, led = here, ""
                yield f"§ {cut(here, 150)}".rstrip()
            if first and (lead := side.lead(place)) and lead != led:
                led = lead
                yield f"  {cut(lead, 2 * LABEL)}"
            first = False
            yield from pair(*texts)


def _is_edit(old: str, new: str, still: str) -> bool:
    """`still` has the letters of the whole new text."""
    return is_reworded(old, new) and alike(old, new) >= 0.5 and letters(old) not in still
