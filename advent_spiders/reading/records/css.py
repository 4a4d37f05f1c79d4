"""CSS selectors as users write them, with Scrapy's `::text` and `::attr(name)`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, cast

from cssselect import HTMLTranslator, SelectorError, parse
from lxml import etree

from advent_spiders.errors import invalid
from advent_spiders.reading.html.tree import Element

OWN_TEXT = "::text"
_HINT = "Give CSS such as li.result, h3 or a::attr(href). XPath is not taken."


class Css:
    """Raises `invalid_argument`, naming `argument`, for a selector that cannot be used."""

    def __init__(self, selector: str, argument: str = "select") -> None:
        translator = HTMLTranslator()
        self.is_bare = selector.lstrip().startswith("::")
        try:
            self._choices = [
                (translator.selector_to_xpath(each, prefix=""), _wanted(each.pseudo_element))
                for each in parse(selector)
            ]
            self._below, self._from = self._on("descendant::"), self._on("descendant-or-self::")
            self._from(etree.Element("p"))  # some faults show only when it runs
        except (SelectorError, etree.XPathError, RecursionError, ValueError) as error:
            said = f"{argument} is {selector[:80]!r}, which is no CSS selector: {str(error)[:120]}"
            raise invalid(f"{said.rstrip('.')}.", _HINT) from None
        self._each = [
            (etree.XPath(f"descendant-or-self::{path}"), wanted) for path, wanted in self._choices
        ]
        self.wants_values = any(wanted for _, wanted in self._choices)

    def _on(self, axis: str) -> etree.XPath:
        return etree.XPath(" | ".join(axis + path for path, _ in self._choices))

    def elements(self, scope: Element) -> list[Element]:
        """What matches inside `scope`, in the page's order; failing that, from `scope` itself."""
        if self.is_bare:
            return [scope]
        return cast("list[Element]", self._below(scope) or self._from(scope))

    def wanted(self, scope: Element) -> Iterator[tuple[Element, str]]:
        """Each match, and what of it is asked for: an attribute, `OWN_TEXT`, or "" for its text."""
        asked: dict[Element, str] = {}
        if len({wanted for _, wanted in self._each}) > 1:
            asked = {e: wanted for path, wanted in reversed(self._each) for e in path(scope)}
        return ((e, asked.get(e, self._each[0][1])) for e in self.elements(scope))


def _wanted(pseudo: Any) -> str:
    if not pseudo:
        return ""
    if pseudo == "text":
        return OWN_TEXT
    if getattr(pseudo, "name", "") == "attr" and len(pseudo.arguments) == 1:
        return str(pseudo.arguments[0].value).lower()
    raise ValueError("after :: only text and attr(name) may follow")
