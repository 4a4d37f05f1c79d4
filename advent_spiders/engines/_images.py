"""Results that are pictures."""

from __future__ import annotations

from advent_spiders.items import Hit
from advent_spiders.services.text import line, plain
from advent_spiders.urls import is_web_url


def picture(
    page: object,
    image: object,
    thumbnail: object,
    title: object,
    about: object = "",
    width: object = None,
    height: object = None,
) -> Hit:
    """A hit from fields as an engine gives them. Without its picture it has no address."""
    image_url, thumbnail_url = (u if is_web_url(u) else "" for u in map(line, (image, thumbnail)))
    across, down = (int(n) or None if n.isdecimal() else None for n in map(str, (width, height)))
    return Hit(
        line(page) if image_url else "",
        plain(title),
        "" if about == title else plain(about),
        image_url=image_url,
        thumbnail_url=thumbnail_url,
        width=across,
        height=down,
    )
