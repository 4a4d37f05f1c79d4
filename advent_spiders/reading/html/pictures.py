"""Which pictures are content, so that the text marks them even without a description."""

from __future__ import annotations

import re
from itertools import islice

from advent_spiders.reading.html.tree import BLOCKS, Element

PICTURE = "data-advent-picture"
_LEAST_SIDE = 100  # pixels
_SIZE = re.compile(r"(?<![\w-])(?:width|height): *(\d{1,5})(?:\.\d+)?px")
_FILE = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|avif|svg)(?:$|[?#])")


def is_content(image: Element) -> bool:
    """It is no icon, no ornament, no link to another page, and has a line of its own."""
    if image.get("role") in ("presentation", "none") or image.get("aria-hidden") == "true":
        return False
    sides = [image.get(name, "") for name in ("width", "height", "data-w")]
    sides += _SIZE.findall(image.get("style", "")[:500])
    if (stated := [int(s[:6]) for s in sides if s.isdecimal()]) and max(stated) < _LEAST_SIDE:
        return False
    for box in (image, *islice(image.iterancestors(), 6)):
        if box.tag == "a" and box.get("href") and not _FILE.search(box.get("href", "")):
            return False
        if (box.text or "").strip() or (box.tag not in BLOCKS and (box.tail or "").strip()):
            return box.find("br") is not None or box.tag == "figure"
        if box.tag in BLOCKS:
            break
    return True


def mark_pictures(top: Element) -> None:
    for image in top.iter("img"):
        if is_content(image):
            image.set(PICTURE, "")
