"""Characters that no reader sees, in which a page can hide words or reorder them."""

from __future__ import annotations

import re
from typing import Any

_TAGS, _SELECTORS = "\U000e0000-\U000e007f", "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_NEVER = f"\xad\u180e\u200b\u202a-\u202e\u2060-\u2064\u206a-\u206f\ufeff\ufff9-\ufffb{_TAGS}"
_JOINERS, _DIRECTIONS = "\u200c\u200d", "\u061c\u200e\u200f\u2066-\u2069"
RUN = re.compile(f"[{_NEVER}{_SELECTORS}{_JOINERS}{_DIRECTIONS}]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MARK = re.compile(f"[{_DIRECTIONS}]")
# England's, Scotland's and Wales's: any other would show as a black flag.
_FLAGS = tuple(
    "".join(chr(0xE0000 + ord(c)) for c in f"gb{land}\x7f") for land in ("eng", "sct", "wls")
)
_SHAPING = re.compile(f"[{_SELECTORS}]?[{_JOINERS}]?")
_REACH = 80


def kept_of(run: re.Match[str]) -> str:
    """What a `RUN` must keep for a flag, an emoji, a joined script or right-to-left text."""
    text, (start, end) = run.string, run.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    if before == "\U0001f3f4" and run[0].startswith(_FLAGS):
        return run[0][: len(_FLAGS[0])]
    shapes = not before.isascii() or after == "\u20e3"
    kept = next(_SHAPING.finditer(run[0]))[0] if shapes else ""
    if _MARK.search(run[0]) and _RIGHT_TO_LEFT.search(text, max(start - _REACH, 0), end + _REACH):
        kept += "".join(_MARK.findall(run[0])[:2])
    return kept


def without_invisible(text: str) -> str:
    return text if text.isascii() else RUN.sub(kept_of, text)


def cleaned(value: Any) -> Any:
    """JSON data, with no invisible character in any of its texts."""
    if isinstance(value, dict):
        return {cleaned(key): cleaned(each) for key, each in value.items()}
    if isinstance(value, list):
        return [cleaned(each) for each in value]
    return without_invisible(value) if isinstance(value, str) else value
