"""The text that a visitor would see first, found without parsing the page."""

from __future__ import annotations

import re
from dataclasses import dataclass
from html import unescape

MAX_BYTES = 768 * 1024
"""How far into a page the scan goes."""
MAX_TEXT = 3000
"""Bytes of text past which a page is more than a notice."""
_MAX_RUNS = 120

# Every repeat is possessive and every ending optional, so broken markup stays linear.
_PIECE = re.compile(
    rb"""
    (?: \s++
      | <!-- (?:[^-]++|-(?!->))*+ (?:-->)?
      | <script\b (?:[^<]++|<(?!/script))*+
      | <style\b (?:[^<]++|<(?!/style))*+
      | <svg\b[^>]*+(?<!/)> (?:[^<]++|<(?!/svg))*+
      | <(?!(?:title|noscript)[\s>]) [^>]*+ >?
    )*+
    (?: <title[^>]*+>? (?P<title>[^<]*+)
      | <noscript[^>]*+>? (?P<noscript>(?:[^<]++|<(?!/noscript))*+)
      | (?P<text>[^<]*+)
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class VisibleText:
    """All that a page with little text shows."""

    title: str
    lines: list[str]
    noscript: list[str]

    @property
    def size(self) -> int:
        """Bytes of text, so that a Chinese character counts for about a short word."""
        return sum(len(line.encode()) for line in self.lines)


def visible_text(html: str) -> VisibleText | None:
    """What the page shows, or None if that is too much for a notice or an empty frame."""
    body = html.encode()
    title, lines, noscript, size = b"", [], [], 0
    for count, piece in enumerate(_PIECE.finditer(body)):
        if text := (piece["text"] or b"").strip():
            lines.append(text)
        elif inner := piece["noscript"]:
            runs = (run["text"] for run in _PIECE.finditer(inner, 0, MAX_TEXT * 8))
            noscript.append(text := b" ".join(run.strip() for run in runs if run))
        else:
            title = title or piece["title"] or b""
        size += len(text)
        if size > MAX_TEXT or count > _MAX_RUNS:
            return None
    return VisibleText(_plain(title[:300]), _all_plain(lines), _all_plain(noscript))


def _all_plain(runs: list[bytes]) -> list[str]:
    return [line for line in map(_plain, runs) if line]


def _plain(raw: bytes) -> str:
    return " ".join(unescape(raw.decode(errors="ignore")).replace("’", "'").split()).lower()
