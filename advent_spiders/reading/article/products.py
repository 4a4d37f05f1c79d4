"""On a product's page, find what is about something else: other products, reviews, the shop."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from advent_spiders.reading.article.measure import Node, look
from advent_spiders.reading.html.class_names import class_words, names_of
from advent_spiders.reading.html.metadata import Facts
from advent_spiders.reading.html.tree import HEADINGS, text_of

PRICE = re.compile(r"(?:[$€£¥￥₹]|\b(?:USD|EUR|GBP|CHF|Rs\.?)) ?\d|\d ?(?:[€元円₽]|zł|kr\b|EUR)")
_AMOUNT = re.compile(r"\d[.,]\d\d\b|\d[., ]\d{3}\b")  # in whatever currency
_REVIEWS = re.compile(r"\breview\b|\btestimonials?\b|\b(?:up|cross) ?sells?\b")
_ESSENTIAL = re.compile(r"\bproduct\b.* (?:description|specs|specifications?)\b")
_FIGURE = re.compile(r"\d+(?:[., ]\d{3})*(?:[.,]\d\d?)?")
_STATED_PRICES = ("product:price:amount", "og:price:amount", "price")
_LARGEST_CARD, _LARGEST_TAG = 600, 120
_LEAST_ESSENTIAL = 60
_REACH = 100  # blocks


def _is_card(node: Node) -> bool:
    """Whether `node` is a picture and a few words that lead to another page."""
    if node.prose > 0.8 * node.text and node.link_share < 0.3:
        return False
    links = (a.get("href", "#") for a in node.element.iter("a"))
    leads_away = any(not href.startswith(("#", "javascript:")) for href in links)
    return leads_away and next(node.element.iter("img", "picture"), None) is not None


def other_products(nodes: list[Node], headline: Node) -> Iterator[Node]:
    rows: dict[tuple[Node | None, str, str], list[Node]] = {}
    for node in nodes:
        if 15 < node.text < _LARGEST_CARD and node.tag != "tr" and not node.holds(headline):
            rows.setdefault(look(node), []).append(node)
    for (row, _, _), members in rows.items():
        if row is None or len(members) < 3:
            continue
        cards = list(filter(_is_card, members))
        if len(cards) < max(3, 0.7 * len(members)):
            continue
        yield from cards
        # The row's title and arrows go with it.
        size, box = sum(card.text for card in cards), row
        while box.parent and box.text < size + 100 and not box.holds(headline):
            yield box
            box = box.parent


def shows_a_price(nodes: list[Node]) -> bool:
    short = (node.words for node in nodes if 0 < node.own < 100)
    return any(PRICE.search(words) or _AMOUNT.search(words) for words in short)


def stated_price(meta: dict[str, list[str]], facts: list[Facts]) -> str:
    """What the page tells machines that its product costs."""
    offers: list[object] = [
        f.get("offers") for f in facts if "product" in str(f.get("@type")).lower()
    ]
    offers = [each[0] if isinstance(each, list) and each else each for each in offers]
    prices = [o.get("price") or o.get("lowPrice") for o in offers if isinstance(o, dict)]
    prices += (meta[name][0] for name in _STATED_PRICES if name in meta)
    return next((str(price)[:20] for price in prices if price), "")


def _amounts(text: str) -> set[str]:
    return {re.sub(r"[.,]0?0$|(?<=[.,]\d)0$|\D", "", found) for found in _FIGURE.findall(text)}


def _is_on_a_card(tag: Node, headline: Node) -> bool:
    """Whether a small box around it has another thing's picture, and a title or a twin."""
    box = tag.parent
    while box and box.text < _LARGEST_CARD and not box.holds(headline):
        element = box.element
        beside = (e for e in (element.getprevious(), element.getnext()) if e is not None)
        has_twin = any(
            e.tag == box.tag
            and e.get("class") == element.get("class")
            and e.find(".//img") is not None
            for e in beside
        )
        titles = [text_of(title) for title in element.iter(*HEADINGS)]
        is_titled = bool(titles) and not any(headline.words[:20] in title for title in titles)
        if element.find(".//img") is not None and (has_twin or (is_titled and len(titles[0]) > 20)):
            return True
        box = box.parent
    return False


def price_tag(nodes: list[Node], headline: Node, stated: str) -> list[Node]:
    """The lines that show the product's price, with the former one and the saving beside it."""
    blocks = [n for n in nodes if n.own]
    top = sum(n.index < headline.index for n in blocks)
    # A shop's banner and its basket come before the name.
    away = {
        node: max(place - top, 4 * (top - place))
        for place, node in enumerate(blocks)
        if node.own < _LARGEST_TAG and 2 * node.own_links < node.own and not node.holds(headline)
        if PRICE.search(node.words) or _FIGURE.fullmatch(node.words)
    }
    tags = sorted(away, key=away.__getitem__)
    wanted = _amounts(stated)
    same = (n for n in tags if wanted and wanted & _amounts(n.words))
    near = (n for n in tags if away[n] < _REACH and PRICE.search(n.words))
    if not (box := next((n for n in chain(same, near) if not _is_on_a_card(n, headline)), None)):
        return []
    tag = box
    while (up := box.parent) and up.text < _LARGEST_TAG and not up.holds(headline):
        box = up
    return [n for n in nodes[box.index : box.end] if n is tag or PRICE.search(n.words)]


def sells_only(cards: list[Node], nodes: list[Node]) -> bool:
    """Whether every price is on one of `cards`: some shops call their listings products too."""
    priced = [node for node in nodes if 0 < node.own < 100 and PRICE.search(node.words)]
    in_cards = {index for card in cards for index in range(card.index, card.end)}
    return bool(priced) and all(node.index in in_cards for node in priced)


def reviews(nodes: list[Node], headline: Node) -> list[Node]:
    found = []
    for node in nodes:
        if node.text and not node.holds(headline):
            names = f"{class_words(node.element)},{node.element.get('itemprop', '')}"
            if _REVIEWS.search(names):
                found.append(node)
    return found


def essentials(nodes: list[Node]) -> Iterator[Node]:
    """The product's description and its table of facts, where the markup names them."""
    for node in nodes:
        if node.text > _LEAST_ESSENTIAL and node.link_share < 0.2:
            element = node.element
            names = names_of(element)
            if element.get("itemprop") == "description" or any(map(_ESSENTIAL.search, names)):
                yield node


def repeats(nodes: list[Node]) -> list[Node]:
    """A description that comes again for each variant, tab or size of screen."""
    first: dict[str, Node] = {}
    long = (n for n in nodes if n.own == n.text > _LARGEST_TAG and n.tag in ("p", "div"))
    return [node for node in long if first.setdefault(node.words, node) is not node]


def subtitle(nodes: list[Node], headline: Node) -> list[Node]:
    """The line under the name, which gives its model, maker or number."""
    below = islice((node for node in nodes[headline.end :] if node.own), 1)
    return [node for node in below if node.own < _LARGEST_TAG and not node.own_links]


def above_the_product(nodes: list[Node], headline: Node) -> list[Node]:
    """The shop's banners and breadcrumbs, which come before the product's name."""
    above = [n for n in nodes if n.end <= headline.index and n.own and n.own == n.text]
    if 3 * sum(node.own_prose for node in above) > nodes[0].prose:
        return []  # the layout puts the description first
    kept = {n for node in essentials(nodes) for n in range(node.index, node.end)}
    short = (node for node in above if node.own < 150 and node.index not in kept)
    return [node for node in short if not PRICE.match(node.words)]
