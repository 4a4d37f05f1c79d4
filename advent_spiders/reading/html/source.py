"""An HTML page, parsed once for all who read it."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass, replace

from advent_spiders.reading.html.embeds import assemble
from advent_spiders.reading.html.parsing import as_xhtml, parse
from advent_spiders.reading.html.tree import Element, body_of
from advent_spiders.reading.markdown.links import absolute, affordable_base


@dataclass(frozen=True, slots=True)
class Source:
    html: str
    url: str
    encoding: str
    root: Element  # as a browser has it once the page has loaded
    stated_base: str  # what its relative addresses start from
    base_url: str  # the same, or "" if that is too long to repeat

    @classmethod
    def of(cls, html: str, url: str, encoding: str, content_type: str) -> Source:
        root = parse(as_xhtml(html) if "xhtml" in content_type else html)
        assemble(body_of(root), html)
        tag = root.find("head/base[@href]")
        stated = "" if tag is None else absolute(url, tag.get("href", ""))
        stated = stated if stated.startswith("http") else url
        return cls(html, url, encoding, root, stated, affordable_base(stated, html))

    @property
    def body(self) -> Element:
        return body_of(self.root)

    def copy(self) -> Source:
        """Reading changes the tree, so all but the last reader take a copy."""
        return replace(self, root=deepcopy(self.root))
