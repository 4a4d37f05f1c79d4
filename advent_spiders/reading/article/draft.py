"""Draft a page's main content: the one element that holds most of its prose and little else.

Sizes here are bytes of text, as in measure.py.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from advent_spiders.reading.article import products, spared, trimming
from advent_spiders.reading.article.boilerplate import Reason, find_boilerplate, is_main, reason_for
from advent_spiders.reading.article.features import Draft
from advent_spiders.reading.article.measure import (
    Node,
    add_up,
    flow_of,
    inside,
    is_latin,
    look,
    squeezed,
)
from advent_spiders.reading.article.page_kinds import PageKind
from advent_spiders.reading.article.trafilatura_text import kept_text
from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.html.class_names import is_marked_content
from advent_spiders.reading.html.tree import HEADINGS, Element, empty_all, text_of

_PARTS = frozenset({"p", "pre", "table", "tbody", "tr", "dl", "dd", "ul", "ol"})
_NEAR_HEADLINE = 12  # blocks
_TINY_PAGE = 1_000  # too little text to choose among
_LEAST_TEXT = 200  # with less prose than this, the links are the content
_SHORT_ARTICLE = 800
_LARGEST_CARD = 900
_LEAST_TITLE = 30
_HALVING_LINKS = 1_000  # prose after this much link text counts half
_SETTLED = 0.8  # a choice that fits this well needs no second opinion
# What a candidate's fit is multiplied by.
_MARKED, _ARTICLE_TAG, _HAS_LEAD = 1.15, 1.05, 1.2
# What prose is multiplied by.
_IN_TEASER, _BEFORE_HEADLINE, _REJECTED = 0.4, 0.5, 0.3
_TERSE = 0.5  # the least share of a product's text that counts as prose


@dataclass(frozen=True, slots=True)
class Clues:
    """What is known about a page from outside its body."""

    headline: Element | None
    summary: str  # its description, which often quotes the lead
    kind: PageKind
    dated: bool
    url: str
    is_paper: bool  # a scholarly one, of which the model has seen too few
    entries: list[Element]  # the headings and signatures of its API entries
    price: str  # as stated for machines

    @property
    def opening(self) -> str:
        """Enough of the summary to find the block that it quotes."""
        return squeezed(self.summary)[:30]


class _Page:
    def __init__(self, nodes: list[Node], clues: Clues) -> None:
        self.nodes, self.clues = nodes, clues
        self.headline = next((n for n in self.nodes if n.element is clues.headline), None)
        self.top = self.nodes[0]  # <main>, where there is a true one
        self.marked: list[Node] = []
        self.verdicts = bytearray(len(self.nodes))
        self.flow = flow_of(self.nodes)

    def under(self, node: Node) -> list[Node]:
        return self.nodes[node.index : node.end]

    def boilerplate(self) -> list[tuple[str, Node]]:
        in_forum = self.clues.kind is PageKind.FORUM
        return find_boilerplate(self.nodes, self.flow, self.headline, keep_comments=in_forum)

    def mark(self, node: Node, verdict: Reason) -> None:
        self.verdicts[node.index : node.end] = bytes([verdict]) * (node.end - node.index)

    def drop(self, node: Node, verdict: Reason) -> None:
        self.mark(node, verdict)
        for inner in self.under(node):
            inner.own_prose = inner.own = inner.own_links = 0

    def read_marks(self) -> None:
        root = self.top
        large = (n for n in self.nodes if n.prose > 0.3 * root.prose or n.text > 0.3 * root.text)
        mains = [node for node in large if node.prose and is_main(node.element)]
        self.top = mains[-1] if mains else self.top
        large = (node for node in self.under(self.top) if 4 * node.prose > self.top.prose)
        self.marked = [node for node in large if is_marked_content(node.element)]

    def discount_teasers(self) -> None:
        """Cards in a row, each with a linked title and a few lines, lead to other pages."""
        cards: dict[Node, None] = {}
        for node in self.under(self.top):
            if node.own > 15 and node.own_links > 0.9 * node.own:
                card, most_links = node, 2 * node.own + 40
                while (up := card.parent) and up.text < _LARGEST_CARD and up.links < most_links:
                    card = up
                if card.text > card.links:
                    cards[card] = None
        counts = Counter(map(look, cards))
        for card in cards:
            if counts[look(card)] >= 3:
                for node in self.under(card):
                    node.own_prose *= _IN_TEASER

    def discount_by_place(self) -> None:
        """Content follows the headline, and the more links go by, the likelier it has ended."""
        if not self.headline or not self.top.holds(self.headline):
            return
        for node in self.nodes[self.top.index : self.headline.index]:
            node.own_prose *= _BEFORE_HEADLINE
        passed, read = 0, 0.0
        for node in self.nodes[self.headline.index : self.top.end]:
            if node.own and node.tag != "pre" and not (self.marked and self.marked[-1].holds(node)):
                if node.own_links > 0.7 * node.own and read > 200:
                    passed += node.own_links
                read += node.own_prose
                node.own_prose *= max(1 / (1 + passed / _HALVING_LINKS), 0.2)

    def discount_rejected(self) -> None:
        kept = kept_text(self.nodes[0].element)
        for node in self.under(self.top):
            if node.own and node.tag != "pre" and squeezed(node.words)[:40] not in kept:
                node.own_prose *= _REJECTED

    def fit(self, node: Node) -> float:
        """The F1 that choosing `node` would have, were the prose exactly the content."""
        return 2 * node.prose / (node.text + self.top.prose)

    def best(self) -> Node:
        add_up(self.nodes)
        inner = self.under(self.top)
        opening = self.clues.opening
        leads = (n for n in inner if n.own > 40 and n is not self.headline and len(opening) >= 20)
        lead = next((node for node in leads if opening in squeezed(node.words[:200])), None)

        def score(node: Node) -> float:
            if node.tag in _PARTS and node.prose < 0.9 * self.top.prose:
                return 0
            bonus = _MARKED if node in self.marked else _ARTICLE_TAG if node.tag == "article" else 1
            return self.fit(node) * bonus * (_HAS_LEAD if lead and node.holds(lead) else 1)

        large = (node for node in reversed(inner) if node.prose > 0.1 * self.top.prose)
        return max(large, key=score, default=self.top)

    def whole(self, best: Node) -> Node:
        """Widen a choice that is one of several like parts, or has paragraphs beside it."""
        node = best
        while node is not self.top and (up := node.parent) and node not in self.marked:
            others = [
                n for n in self.under(up) if n.parent is up and n not in (node, self.headline)
            ]
            style = node.tag, node.element.get("class")
            twins = sum(n.prose for n in others if (n.tag, n.element.get("class")) == style)
            loose = sum(n.prose for n in others if n.tag in _PARTS or n.tag in HEADINGS)
            has_twins = style != ("div", None) and twins > 0.3 * node.prose
            if has_twins or 2 * loose > up.text - node.text > 40:
                best = up
            elif up.text > 1.3 * best.text:
                break
            node = up
        return best

    def with_items(self, best: Node) -> Node:
        """On a listing, the items outweigh the few lines of prose that introduce them."""
        rows: dict[tuple[Node | None, str, str], list[Node]] = {}
        for node in self.under(self.top):
            is_card = node.end - node.index > 4 or node.tag == "article"
            if 20 < node.text < _LARGEST_CARD and node.links and is_card:
                rows.setdefault(look(node), []).append(node)
        is_listing = self.clues.kind is PageKind.LISTING
        lists = (row for row in rows.values() if len(row) > 4)
        items = max(lists, key=lambda row: sum(node.text for node in row), default=[])
        if items and (is_listing or sum(node.text for node in items) > best.text):
            while best.parent and not (best.holds(items[0]) and best.holds(items[-1])):
                best = best.parent
        return best

    def focus_on_product(self, headline: Node) -> None:
        if not products.shows_a_price(self.nodes):  # a firm's own page, whose cards are features
            self.clues = replace(self.clues, kind=PageKind.OTHER)
            return
        cards = list(products.other_products(self.nodes, headline))
        if products.sells_only(cards, self.nodes):
            self.clues = replace(self.clues, kind=PageKind.LISTING)
            return
        for node in cards + products.reviews(self.nodes, headline):
            self.drop(node, Reason.TRIMMED)
        # Its price and facts follow its name, and are too terse to count as prose.
        for node in self.nodes[headline.index :]:
            node.own_prose = max(node.own_prose, _TERSE * (node.own - node.own_links))
        add_up(self.nodes)

    def with_essentials(self, best: Node) -> Node:
        for node in islice(products.essentials(self.under(self.top)), 20):
            while best.parent and not best.holds(node):
                best = best.parent
        return best

    def is_story(self, best: Node) -> bool:
        """Whether `best` is an <article> with the headline, or stands under a day and an hour."""
        if best.tag == "article" and self.headline and best.holds(self.headline):
            return True
        above = [n for n in self.nodes[max(best.index - 30, 0) : best.index + 5] if n.own]
        return any(n.own < 120 and ":" in n.words and iso_day(n.words) for n in above[-6:])

    def trim(self, best: Node, *, has_items: bool) -> None:
        nodes, clues = self.under(best), self.clues
        has_code = any(node.tag == "pre" for node in nodes)
        is_story = clues.dated and not has_code and not has_items
        found = trimming.buttons(nodes, in_forum=clues.kind is PageKind.FORUM)
        if not has_items and best.link_share < 0.5:
            found += trimming.link_lists(nodes, is_story=is_story) + trimming.tail(nodes)
        if not has_code and not has_items and clues.kind is PageKind.OTHER:
            found += trimming.sign_offs(nodes)
        if is_story:
            found += trimming.pointers(nodes)
        if not has_code:
            found += trimming.copies(nodes)
        if clues.kind is PageKind.PRODUCT:
            found += products.repeats([node for node in nodes if not self.verdicts[node.index]])
        if clues.kind is PageKind.PRODUCT and self.headline and best.holds(self.headline):
            found += products.above_the_product(nodes, self.headline)
        for node in found:
            if node is not best:
                self.mark(node, Reason.TRIMMED)

    def introduction(self, headline: Node, best: Node) -> list[Node]:
        """A price, a standfirst or a listing's preface, between the headline and the body."""
        blocks = [n for n in self.nodes[headline.end : best.index] if n.own and n.own == n.text]
        blocks = [node for node in blocks[:_NEAR_HEADLINE] if not node.holds(best)]
        if self.clues.kind is PageKind.LISTING:
            return [node for node in blocks if node.tag == "p"]
        if self.clues.dated:
            found = (n for n in blocks if n.own > 80 and n.tag in ("p", "h2") and not n.own_links)
        else:
            found = (n for n in blocks if n.own < 80 and products.PRICE.search(n.words))
        first = next((node for node in found if not inside(node, "figure")), None)
        return [first] if first and first.words not in text_of(best.element) else []

    def around_titles(self) -> Node:
        """The part of an index that holds its linked titles, which are longer than a menu's."""
        titles = [node for node in self.nodes if node.own_links > _LEAST_TITLE]
        best = self.top
        if len(titles) > 4:
            spare = len(titles) // 5
            for first, last in zip(titles[: spare + 1], titles[-spare - 1 :], strict=True):
                node = first
                while node.parent and not node.holds(last):
                    node = node.parent
                best = node if node.text < best.text else best
        return best

    def leave_out_around(self, best: Node) -> None:
        verdicts, headline = self.verdicts, self.headline
        verdicts[: best.index] = verdicts[: best.index].replace(b"\0", bytes([Reason.BEFORE]))
        verdicts[best.end :] = verdicts[best.end :].replace(b"\0", bytes([Reason.AFTER]))
        if headline and not best.holds(headline) and best.element.find(".//h1") is None:
            for node in (headline, *self.introduction(headline, best)):
                self.mark(node, Reason.KEPT)

    def spare(self, best: Node) -> tuple[list[Node], list[Node]]:
        """Keep what carries the meaning. Gives all of it, and the price alone."""
        nodes, headline, clues = self.nodes, self.headline, self.clues
        found, price = spared.notes(nodes, self.verdicts), []
        if headline and clues.kind is PageKind.PRODUCT:
            price = products.price_tag(nodes, headline, clues.price)
            found += (headline, *products.subtitle(nodes, headline), *price)
        elif headline and not self.verdicts[headline.index]:
            found += spared.standfirst(nodes, headline, best, clues.opening)
        if clues.kind is PageKind.OTHER and not clues.dated:
            found += spared.link_cards(nodes, best)
        for node in found:
            self.mark(node, Reason.KEPT)
        return [inner for node in found for inner in self.under(node) if inner.own], price

    def choose(self) -> Node:
        self.read_marks()
        self.discount_teasers()
        self.discount_by_place()
        best, top = self.best(), self.top
        if not self.marked and best.tag != "article":
            is_index = best.text < _LEAST_TEXT and (top.parent or not self.clues.dated)
            if is_index and not top.parent:
                return self.around_titles()
            if is_index or (top.text < _TINY_PAGE and top.link_share < 0.2):
                return top
            is_open = not top.parent and best.link_share < 0.15 and self.fit(best) < _SETTLED
            if is_open and not is_latin(self.nodes):  # the model has no view of other scripts
                self.discount_rejected()
                best = self.best()
        return self.whole(best)


def manual_content(nodes: list[Node], clues: Clues) -> Element:
    """All around a manual's entries, whose names and ids may be any word, but for its menus."""
    page, entries = _Page(nodes, clues), set(clues.entries)
    menus = [
        node
        for _, node in page.boilerplate()
        if (node.tag in ("nav", "footer") or node.link_share > 0.6)
        and not any(inner.element in entries for inner in page.under(node))
    ]
    for menu in menus:
        page.drop(menu, Reason.MENU)
    add_up(page.nodes)
    page.read_marks()
    wanted = [node for node in page.nodes if node.element in entries] or [page.top]
    wanted += (n for n in (page.headline, *page.marked[-1:]) if n and page.top.holds(n))
    best, least = wanted[0], 0.9 * page.top.prose
    while best.parent and not (best.prose >= least and all(map(best.holds, wanted))):
        best = best.parent
    empty_all(menu.element for menu in menus)
    return best.element


def draft_content(nodes: list[Node], clues: Clues) -> Draft:
    page = _Page(nodes, clues)
    headline = page.headline
    sizes = [(node, node.own, node.own_links, node.own_prose) for node in nodes if node.own]
    comments = 0
    for word, node in page.boilerplate():
        comments += node.text if word.startswith("comment") else 0
        page.drop(node, reason_for(word))
    add_up(nodes)
    if clues.kind is PageKind.PRODUCT and headline:
        page.focus_on_product(headline)

    prose = page.choose() if page.top.prose else page.top
    kind = page.clues.kind
    is_written = kind is PageKind.PRODUCT or clues.dated or page.marked or page.is_story(prose)
    best = prose if is_written and kind is not PageKind.LISTING else page.with_items(prose)
    if kind is PageKind.PRODUCT:
        best = prose = page.with_essentials(best)
    page.trim(best, has_items=best is not prose or kind is PageKind.LISTING)
    page.leave_out_around(best)

    own, weights = best.text - best.links, [node.own_prose for node in nodes]
    for node, size, links, undiscounted in sizes:
        node.own, node.own_links, node.own_prose = size, links, undiscounted
    add_up(nodes)
    sure, price = page.spare(best)
    facts = (clues.dated, page.marked, page.top.index, headline, best is not prose)
    return Draft(
        *(nodes, page.verdicts, weights, page.flow, best, headline),
        about=f"{headline.words if headline else ''} {clues.summary[:500]}",
        url=clues.url,
        facts=(kind.value, *map(bool, facts), best.tag == "article"),
        is_dated=clues.dated and kind is PageKind.OTHER,
        is_story=kind is PageKind.OTHER and page.is_story(best) and best.link_share < 0.2,
        is_settled=clues.is_paper
        or kind is PageKind.FORUM
        or (clues.dated and bool(page.marked) and own > _SHORT_ARTICLE),
        spared=sure,
        price=price,
        mostly_comments=own < _SHORT_ARTICLE and comments > 2 * own,
    )
