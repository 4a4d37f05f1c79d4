"""The headings of a Markdown text."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from advent_spiders.reading.markdown.fences import prose_spans
from advent_spiders.reading.markdown.links import strip_links

_HEADING = re.compile(
    r"^(?: {0,3}(#{1,6})[ \t]++(\S.*)|(?:\A|(?<=\n\n))([^\s|>*+`-].*+)\n(={3,}+|-{3,}+)[ \t\r]*+$"
    r"|\* \* \*$)",
    re.MULTILINE,
)
ENTRY_END = "* * *"  # Markdown has no other way to go back to the section around an entry
PAGE_MARK = re.compile(r"\[Page \d+\]$", re.MULTILINE)  # a passage is cited by its one page
_ENTRY = re.compile(r"`[^`]++`(?:, `[^`]++`)*+|[\w.$:]++\([^()]*+\)")
_ESCAPE = re.compile(r"`[^`]*`|\\([*_<&#>~])")
_EXPLICIT_ID = re.compile(r"\{ ?#([^\s{}]{1,200}) ?\}$")


@dataclass(slots=True)
class Heading:
    level: int
    title: str
    start: int
    end: int  # of its section

    @property
    def is_entry(self) -> bool:
        """Whether it names a part of an API: it is all code, or a call."""
        return bool(_ENTRY.fullmatch(self.title))


def _title(line: str) -> str:
    title = line.strip()
    bare = title.rstrip("#")
    if bare.endswith(" "):
        title = bare
    title = strip_links(_EXPLICIT_ID.sub("", title)).strip()
    return _ESCAPE.sub(lambda found: found[1] or found[0], title) if "\\" in title else title


def headings(text: str) -> list[Heading]:
    """Every heading outside fenced code, in order."""
    found: list[Heading] = []
    around: list[Heading] = []
    for start, end in prose_spans(text):
        for match in _HEADING.finditer(text, start, end):
            if match[0] == ENTRY_END:
                level, title = next((h.level for h in reversed(around) if h.is_entry), 7), ""
            elif title := _title(match[2] or match[3]):
                level = len(match[1]) if match[1] else 1 if match[4][0] == "=" else 2
            else:
                continue
            while around and around[-1].level >= level:
                around.pop().end = match.start()
            if title:
                found.append(Heading(level, title, match.start(), len(text)))
                around.append(found[-1])
    return found


def section_at(headings: Sequence[Heading], offset: int) -> str:
    """The path of headings that `offset` stands under, such as `Install > Linux`."""
    path: list[str] = []
    level = 7
    for index in reversed(range(bisect_right(headings, offset, key=lambda h: h.start))):
        if headings[index].level < level and offset <= headings[index].end:
            level = headings[index].level
            path.append(headings[index].title)
            if level == 1:
                break
    return " > ".join(reversed(path))


def heading_anchors(text: str) -> dict[str, int]:
    """The fragment ids that Markdown renderers give the headings, with their offsets."""
    anchors: dict[str, int] = {}
    seen: dict[str, int] = {}
    for heading in headings(text):
        end = text.find("\n", heading.start)
        if stated := _EXPLICIT_ID.search(text[heading.start : end if end >= 0 else None].rstrip()):
            anchors.setdefault(stated[1], heading.start)
        slug = re.sub(r"[^\w\- ]", "", heading.title.lower()).replace(" ", "-")
        count = seen[slug] = seen.get(slug, -1) + 1
        anchors.setdefault(f"{slug}-{count}" if count else slug, heading.start)
    return anchors


def demoted(text: str, level: int) -> str:
    """`text` with all its headings below `level`."""
    marked = [heading for heading in headings(text) if text.startswith("#", heading.start)]
    steps = level + 1 - min((heading.level for heading in marked), default=7)
    if steps <= 0:
        return text
    parts: list[str] = []
    position = 0
    for heading in marked:
        parts += (text[position : heading.start], "#" * min(steps, 6 - heading.level))
        position = heading.start
    return "".join(parts) + text[position:]
