"""Which pictures, and which of their descriptions, add something to an article."""

from __future__ import annotations

import re
from itertools import islice

from advent_spiders.reading.html.pictures import PICTURE, is_content
from advent_spiders.reading.html.tree import Element, is_within, raw_text

_WORD = re.compile(r"[\u3400-\u9fff]{2}|\w+")
_LEAST_TEXT = 500  # with less, the pictures are the content
_LEAST_WORDS = 3
_MOST_SEARCHED, _MOST_PICTURES = 100_000, 1_000


def _stands_for_a_word(image: Element) -> bool:
    names = image.get("class", "")
    in_sentence = (image.tail or "").strip() and is_within(image, "p")
    in_cell = any(around.tag in ("td", "th") for around in islice(image.iterancestors(), 3))
    return bool(in_sentence or in_cell or "emoji" in names or "smilie" in names)


def _illustrates(image: Element) -> bool:
    """Whether it stands by itself among paragraphs, and not in a card or a gallery."""
    for box in (image, *islice(image.iterancestors(), 3)):
        if box.tag == "a" or (box is not image and len(box.findall(".//img")) > 1):
            return False
        if (before := box.getprevious()) is not None and before.tag == "p":
            return True
    return False


def choose_pictures(elements: list[Element]) -> None:
    """Mark those that illustrate. Take away descriptions that label a card or repeat the text."""
    images = [image for element in elements for image in element.iter("img")][:_MOST_PICTURES]
    text = " ".join(map(raw_text, elements)) if images else ""
    is_scant = len("".join(text.split(None, _LEAST_TEXT))) < _LEAST_TEXT
    for image in images:
        is_figure = is_within(image, "figure")
        if (is_scant or is_figure or _illustrates(image)) and is_content(image):
            image.set(PICTURE, "")
    if is_scant:
        return
    text = text[:_MOST_SEARCHED].lower()
    for image in images:
        if image.get("alt") and not _stands_for_a_word(image):
            words = _WORD.findall(image.get("alt", "")[:300].lower())
            tells = len(words) >= _LEAST_WORDS and _illustrates(image)
            if not tells or 2 * sum(word in text for word in words) > len(words) + 1:
                image.set("alt", "")
