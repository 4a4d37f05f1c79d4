"""`format: product`: what a page declares of its product, joined with what it shows."""

from __future__ import annotations

from typing import Any

from lxml import etree

from advent_spiders.reading.html.metadata import metas, stated_titles
from advent_spiders.reading.html.tree import HEADINGS, Element, body_of, empty_all, text_of
from advent_spiders.reading.html.visibility import Survey, whole_page_unseen
from advent_spiders.reading.records import labels
from advent_spiders.reading.records.offers import Declared, declared_product, likeness
from advent_spiders.reading.records.prices import Tag
from advent_spiders.reading.records.showcase import Showcase
from advent_spiders.reading.records.structured_data import structured_data

_MOST_WEIGHED = 300


def _price(page: Showcase, declared: Declared, warnings: list[str]) -> dict[str, Any]:
    scores = {tag: page.score(tag, declared.prices) for tag in page.tags[:_MOST_WEIGHED]}
    former = list(filter(page.is_former, scores))
    best = max((t for t in scores if t not in former), key=scores.__getitem__, default=None)
    struck = {tag.amount for tag in former}
    stated = [price for price in declared.prices if price not in struck]
    if best and best.amount not in declared.prices:
        is_taxed = any(1.04 < best.amount / price < 1.28 for price in stated)  # and `stated` is net
        best = best if scores[best] > (1.5 if is_taxed else 3.5 if stated else 0) else None
    price, regular, currency = next(iter(stated or declared.prices), None), None, declared.currency
    if best:
        price, regular = best.amount, _regular(page, best, former)
        currency = currency or best.currency
        if stated and price not in declared.prices:
            warnings.append(f"The price is the one shown; the page's data says {stated[0]:.12g}.")
            currency = best.currency if best.currency.isupper() else currency
    if not price:
        return {}
    regular = next((each for each in (regular, declared.former) if each and each > price), None)
    return {"price": price, "regularPrice": regular, "currency": currency}


def _regular(page: Showcase, price: Tag, former: list[Tag]) -> float | None:
    same = [tag for tag in page.tags if tag.amount == price.amount][:5]
    struck = (other for tag in same for other in page.beside(tag) if other in former)
    dearer = (t.amount for t in (*struck, page.dearer_twin(price)) if t and t.amount > price.amount)
    return next(dearer, None)


def _in_stock(page: Showcase, declared: Declared) -> bool | None:
    """A theme may keep a hidden "Sold out" on every page, and a button that a script turns off."""
    said = labels.said_in_stock(page)
    if not labels.can_buy(page):
        return declared.in_stock if said is None or declared.in_stock is False else said
    return said is not False if declared.in_stock is None else declared.in_stock or bool(said)


def _name(page: Showcase, declared: Declared) -> str:
    heading = next(page.headline.iterancestors(*HEADINGS), page.headline)
    shown = text_of(page.headline if len(heading) > 1 else heading)[:300]
    return declared.name if likeness(declared.name, shown) > 0.3 else shown or declared.name


def _sku(page: Showcase, declared: Declared) -> str:
    """The code that a customer is shown and would quote, before one that only the shop uses."""
    code = declared.sku
    if code and " " not in code and any(code in text for _, text in page.texts):
        return code
    return labels.labelled(page, labels.SKU) or code


def _is_one_product(
    page: Showcase, declared: Declared, found: dict[str, Any], is_story: bool
) -> bool:
    shown = [tag for tag in page.tags if tag.amount == found.get("price")]
    if declared.prices:  # a category may declare the range of its prices
        return bool(shown) or not (declared.is_range and len(page.cards) > 3)
    tags = [] if is_story else [(page.score(t, ()), page.distance(t.element), t) for t in shown]
    signs = (
        found["availability"],
        found["sku"] or (declared.name and declared.in_stock is not None),
        any(score > 1.5 or (score > 0 and far < 2) for score, far, _ in tags),
        any(score > 2 and far < 2.5 and tag.letters < 12 for score, far, tag in tags),
    )
    return sum(map(bool, signs)) > 1


def read_product(
    root: Element, base_url: str, url: str, warnings: list[str]
) -> tuple[dict[str, Any], list[str]]:
    """The page's one product, or else the addresses of those it lists. The tree is changed."""
    titles, body = stated_titles(root, metas(root)), body_of(root)
    titles = titles or [text_of(heading) for heading in body.iter("h1")][:1]
    stated = list(structured_data([root], base_url, []))
    declared = declared_product(stated, titles, url)
    kinds = [str(thing.get("@type")) for each in stated for thing in each.values()]
    etree.strip_elements(body, "script", "style", "template", "svg", with_tail=False)
    empty_all(whole_page_unseen(Survey(body), body))
    page, said = Showcase(body, [*titles, declared.name], base_url, url), list[str]()
    found = {
        "name": _name(page, declared),
        **_price(page, declared, said),
        "availability": {True: "InStock", False: "OutOfStock", None: ""}[_in_stock(page, declared)],
        "sku": _sku(page, declared),
        "brand": declared.brand or labels.labelled(page, labels.BRAND),
    }
    is_story = any("Article" in kind or "Posting" in kind for kind in kinds)
    if not _is_one_product(page, declared, found, is_story):
        return {}, page.listed()
    warnings += said
    return {name: value for name, value in found.items() if value}, []
