"""An element's classes and id as words."""

from __future__ import annotations

import re
from functools import lru_cache

from advent_spiders.reading.html.tree import Element

# Classes that tell of a state, a topic or a style, and not of what the element is.
_STATE = r"(?:has|no|with|without|is|not|hide|show)[-_]"
_STARTS_NO_NAME = re.compile(
    r"(?:tag|category|format|status|bg|text|border|[pm][trblxy]?|[wh]|max-[wh]|min-[wh]|top|gap)-"
    rf"|author-(?!bio|box|info|card|name|desc|wrap|block|detail|profile)|z-\d|{_STATE}"
)
_IN_NO_NAME = re.compile(rf"[-_:\[(](?:(?<![-_])|{_STATE})")
_CONTENT = re.compile(
    r"\b(?:(?:article|entry|post|story|blog|news|markdown|rich|doc|docs) ?(?:body|content|text)"
    r"|mw parser output|artibody|theme doc markdown|rich media content)$"
)
_HASH = re.compile(r"(?<![a-zA-Z0-9])(?=[a-zA-Z]*\d+[a-zA-Z])[a-zA-Z0-9]+")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@lru_cache(maxsize=8_192)
def _spelt_out(name: str) -> str:
    if _STARTS_NO_NAME.match(name) or _IN_NO_NAME.search(name):
        return ""
    words = _WORD.findall(_HASH.sub("", name) if _DIGIT.search(name) else name)
    is_random = name.isalpha() and len(words) > 2 and len(name) < 2.5 * len(words)  # as `adFHlH`
    return "" if is_random else " ".join(words).lower()


@lru_cache(maxsize=4_096)
def names_in(value: str) -> tuple[str, ...]:
    """Each class in `value` as lower-case words: `postBody_x1` gives `post body x`."""
    return tuple(filter(None, map(_spelt_out, value[:500].split())))


def names_of(element: Element) -> tuple[str, ...]:
    return names_in(element.get("class", "")) + names_in(element.get("id", ""))


def class_words(element: Element) -> str:
    return ",".join(names_in(element.get("class", "")))


@lru_cache(maxsize=4_096)
def _names_content(value: str) -> bool:
    return any(_CONTENT.search(name) for name in names_in(value))


def is_marked_content(element: Element) -> bool:
    """Whether the markup calls `element` the body of an article or of a manual's page."""
    return (
        "articleBody" in element.get("itemprop", "")
        or _names_content(element.get("class", ""))
        or _names_content(element.get("id", ""))
    )
