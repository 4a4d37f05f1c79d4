"""Trafilatura's view of the main text, for pages whose markup does not settle the matter."""

from __future__ import annotations

import warnings

from lxml import etree

from advent_spiders.reading.html.tree import Element

MAX_HTML = 500_000  # its cost grows faster than the page


def kept_text(body: Element) -> str:
    """The text that trafilatura keeps of `body`, without white space; "" if it has no view."""
    html = etree.tostring(body, encoding="unicode", method="html")
    if len(html) > MAX_HTML:
        return ""
    with warnings.catch_warnings(action="ignore"):
        import trafilatura  # a quarter of a second and 20 MB, which most pages never need

    text = trafilatura.extract(
        f"<html>{html}</html>", fast=True, favor_recall=True, include_comments=False
    )
    return "".join((text or "").split())
