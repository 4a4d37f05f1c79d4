"""Fields of an answer as plain text."""

from __future__ import annotations

import html
import re

_LONGEST_DESCRIPTION = 1000
# Only tags that mark matches or style: `vector<int>` in a title is text.
_INLINE = re.compile(
    r"</?(?:em|b|i|u|strong|mark|font|span|a|code|su[bp]|scp|inf|tex(?:-math)?|inline-formula"
    r"|mml:\w+|jats:(?:italic|bold|su[bp]|sc))(?:\s[^<>]*)?/?>",
    re.IGNORECASE,
)
_BLOCK = re.compile(
    r"</?(?:p|br|hr|div|pre|[uo]l|li|h\d|blockquote|img|jats:[\w-]+)(?:\s[^<>]*)?/?>", re.IGNORECASE
)
# With the semicolon, so that `&copy=1` in an address stays.
_ENTITY = re.compile(r"&#?\w{1,32};")


def line(value: object) -> str:
    """A field that is text already, on one line; "" for anything else."""
    return " ".join(value.split()) if isinstance(value, str) else ""


def plain(value: object) -> str:
    """A field that holds tags and entities, without them."""
    return line(unescaped(_BLOCK.sub(" ", _INLINE.sub("", line(value)))))


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def brief(value: object) -> str:
    """A long extract, cut to the length of a description."""
    text = line(value)
    return text if len(text) <= _LONGEST_DESCRIPTION else f"{text[: _LONGEST_DESCRIPTION - 1]}…"
