"""The base of engines that answer with a web page.

Pages are parsed on the reactor, so each engine compiles its XPaths once and works on lxml's tree.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar, TypeAlias

from lxml import etree
from scrapy import Request
from scrapy.http import Response, TextResponse

from advent_spiders.engine_spider import EngineSpider
from advent_spiders.engines._blocks import blocks
from advent_spiders.items import Hit
from advent_spiders.services.relevance import Fit, Match, fit
from advent_spiders.urls import host_of, is_web_url, registered_domain
from advent_spiders.verdict import Verdict

Element: TypeAlias = etree._Element

_PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, collect_ids=False)
_HAS_CLASS = re.compile(r"\[\.([\w-]+)\]")
# Otherwise lxml sets up its regular-expression functions anew for each evaluation.
_xpath = partial(etree.XPath, smart_strings=False, regexp=False)
_TEXT = _xpath("descendant::text()[not(parent::style or parent::script)]")


class Path:
    """A compiled XPath, in which `[.name]` tests for a class."""

    def __init__(self, path: str) -> None:
        test = (
            r"[contains(@class, '\1')][contains(concat(' ', normalize-space(@class), ' '), ' \1 ')]"
        )
        self.all: Callable[[Element], list[Any]] = _xpath(_HAS_CLASS.sub(test, path))

    def text(self, node: Element) -> str:
        """The first match's text, or its value if it is an attribute; "" if nothing matches."""
        found = self.all(node)
        if not found:
            return ""
        return found[0].strip() if isinstance(found[0], str) else text_of(found[0])


def text_of(element: Element) -> str:
    plain = not len(element) and element.tag not in ("style", "script")
    return " ".join(((element.text or "") if plain else "".join(_TEXT(element))).split())


def tree(response: Response) -> Element:
    body = response.body
    if isinstance(response, TextResponse) and response.encoding != "utf-8":
        body = response.text.encode()
    root = etree.fromstring(body, _PARSER) if body.strip() else None
    return etree.Element("html") if root is None else root


def hidden_fields(form: Element) -> dict[str, str]:
    inputs = (field for field in form.iter("input") if field.get("type") == "hidden")
    return {field.get("name", ""): field.get("value", "") for field in inputs}


class HtmlEngine(EngineSpider):
    """Write `page`, `hit` and `wall`, and say where the rows are."""

    rows: ClassVar[Path]
    """One element for each result, adverts left out."""
    nothing_found: ClassVar[Path]
    """The no-results notice."""
    next_link: ClassVar[Path]

    scraped = True

    _parsed: tuple[bytes, Element, list[Element]] | None = None

    def hit(self, row: Element) -> Hit | None:
        raise NotImplementedError

    def target(self, link: str) -> Hit | None:
        """Where a link on the page leads, as a hit without text; None for an advert."""
        return Hit(link, "")

    def following(self, page: Element, response: Response) -> Request | None:
        """The request for the next page, if there is one."""
        return self.page(self.query, self.pages + 1) if self.next_link.all(page) else None

    def wall(self, page: Element, response: Response) -> Verdict | None:
        """The engine's own block page. Asked only of a page without results."""
        return None

    def judge(self, response: Response) -> Verdict | None:
        # Results may quote any block page, so they are looked for first.
        page, rows = self._parse_once(response)
        if rows or self.nothing_found.all(page):
            return None
        if wall := self.wall(page, response):
            return wall
        return None if self._by_structure(page, response) else self.common_wall(response)

    def follows(self, request: Request) -> bool:
        if not super().follows(request):
            return False
        return not request.meta.get("next_page") or fit(self.query, self.hits) is not Fit.UNRELATED

    def read(self, rows: list[Element]) -> list[Hit]:
        return [hit for hit in map(self.hit, rows) if hit and is_web_url(hit.url)]

    def parse(self, response: Response, **_: Any) -> Iterator[Hit | Request]:
        page, rows = self._parse_once(response)
        self._parsed = None  # the spider is in a cycle, which would hold the tree for long
        if not (hits := self.read(rows)):
            if self.nothing_found.all(page):
                return
            if not (hits := self._by_structure(page, response)):
                raise self.unreadable() if response.body else self.unreadable("an empty page")
            self.call.warn(
                f"{self.name}'s layout has changed, so its results were read by the page's "
                "structure: some may be missing, and an advert may be among them."
            )
        # A later page may be a decoy, though the first was honest.
        if self.hits and fit(self.query, hits) not in {Fit.RELATED, fit(self.query, self.hits)}:
            return
        yield from hits
        if self.searching and self.wants_more() and (request := self.following(page, response)):
            yield self.next_page(request)

    def _by_structure(self, page: Element, response: Response) -> list[Hit]:
        """The results of a page whose names are all unknown, if they are about the query."""

        def outward(link: str) -> Hit | None:
            hit = self.target(link)
            if not hit or not is_web_url(hit.url):
                return None
            site = self.domain or registered_domain(host_of(response.url))
            own = host_of(hit.url) in {host_of(response.url), site, f"www.{site}"}
            return hit if hit.wrapped or not own else None

        hits = blocks(page, outward) if response.status == 200 else []
        match = Match(self.query, hits)
        # Any other list of links, as on a captcha page, has none of the query's words.
        return hits if match.fit is Fit.RELATED and not match.partial else []

    def _parse_once(self, response: Response) -> tuple[Element, list[Element]]:
        """The page and its rows, which `judge` and then `parse` both need."""
        if not self._parsed or self._parsed[0] is not response.body:
            page = tree(response)
            self._parsed = (response.body, page, self.rows.all(page))
        return self._parsed[1:]
