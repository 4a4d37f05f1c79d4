"""On a product's page, find what is about something else: other products, reviews, the shop."""

from __future__ import annotations

import re
from collections.abc import Iterator

from advent_spiders.reading.article.measure import Node, look
from advent_spiders.reading.html.class_names import class_words, names_in

PRICE = re.compile(r"(?:[$€£¥￥₹]|\b(?:USD|EUR|GBP|CHF|Rs\.?)) ?\d|\d ?(?:[€元円₽]|zł|kr\b|EUR)")
_AMOUNT = re.compile(r"\d[.,]\d\d\b|\d[., ]\d{3}\b")  # in whatever currency
_REVIEWS = re.compile(r"\breview\b|\btestimonials?\b|\b(?:up|cross) ?sells?\b")
_ESSENTIAL = re.compile(r"\bproduct\b.* (?:description|specs|specifications?)\b")
_LARGEST_CARD = 600
_LEAST_ESSENTIAL = 60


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
            names = (*names_in(element.get("class", "")), *names_in(element.get("id", "")))
            if element.get("itemprop") == "description" or any(map(_ESSENTIAL.search, names)):
                yield node


def above_the_product(nodes: list[Node], headline: Node) -> list[Node]:
    """The shop's banners and breadcrumbs, which come before the product's name."""
    above = [n for n in nodes if n.end <= headline.index and n.own and n.own == n.text]
    if 3 * sum(node.own_prose for node in above) > nodes[0].prose:
        return []  # the layout puts the description first
    kept = {n for node in essentials(nodes) for n in range(node.index, node.end)}
    short = (node for node in above if node.own < 150 and node.index not in kept)
    return [node for node in short if not PRICE.match(node.words)]
