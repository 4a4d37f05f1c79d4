"""The product that a page declares for machines, apart from the others that it mentions."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from advent_spiders.reading.records.prices import declared_amount
from advent_spiders.urls import page_key

Thing = dict[str, Any]

_PRODUCT = re.compile(r"(?:^|[/:'])(?:(?:individual)?product(?:group|model)?|car|vehicle)(?:'|$)")
_OTHERS = re.compile(r"itemlistelement|is\w+(?:to|for)|review|itemreviewed|haspart")
_FORMER = re.compile(r"ListPrice|Strikethrough|M?SRP")
_ON_SALE = re.compile(r"instock|limited|onlineonly|instoreonly|pre(?:order|sale)|madeto|backorder")
_SOLD_OUT = re.compile(r"outofstock|soldout|discontinued|^oos$")
_MOST_NESTED = 6


@dataclass
class Declared:
    name: str = ""
    sku: str = ""
    brand: str = ""
    currency: str = ""
    prices: list[float] = field(default_factory=list)  # the likeliest first
    former: float | None = None
    in_stock: bool | None = None
    is_range: bool = False  # as a category or a comparison of shops declares


@lru_cache(maxsize=64)  # a title meets each line of its page
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.casefold()))


def likeness(name: str, title: str) -> float:
    """The share of the name's words that the title has."""
    words = _words(name)
    return len(words & _words(title)) / (len(words) or 1)


def _things(value: Any) -> list[Thing]:
    """With names in lower case, which is how many shops write them."""
    each = value if isinstance(value, list) else [value]
    return [{k.lower(): v for k, v in one.items()} for one in each[:500] if isinstance(one, dict)]


def _text(value: Any) -> str:
    value = value[0] if isinstance(value, list) and value else value
    if isinstance(value, dict):
        value = value.get("name") or value.get("@value")
    is_plain = isinstance(value, str | int | float) and not isinstance(value, bool)
    return " ".join(html.unescape(str(value)).split())[:300] if is_plain else ""


def _products(value: Any, depth: int = 0) -> Iterator[Thing]:
    for thing in _things(value) if depth < _MOST_NESTED else ():
        kind = str(thing.get("@type", "")).lower()
        if offered := _things(thing.get("itemoffered")) * ("price" in thing):
            yield offered[0] | {"offers": thing}
        elif _PRODUCT.search(kind) or ("offers" in thing and re.search("book|^$", kind)):
            yield thing
        else:
            for name, inner in thing.items():
                yield from () if _OTHERS.fullmatch(name) else _products(inner, depth + 1)


def _offers(product: Thing, url: str) -> list[Thing]:
    """Those of the variant that the address names, or else all, with what is on sale first."""
    offers: list[Thing] = []
    for variant in (product, *_things(product.get("hasvariant"))):
        for offer in _things(variant.get("offers")) or [variant]:
            inner = _things(offer.get("offers")) or [{}]
            offers += (
                {"url": variant.get("url"), "sku": variant.get("sku")} | offer | o for o in inner
            )
    named = [o for o in offers if "?" in url and page_key(_text(o["url"])) == page_key(url)]
    return named or sorted(offers, key=lambda offer: _in_stock([offer]) is False)


def _in_stock(offers: Iterable[Thing]) -> bool | None:
    states = [re.sub(r"[\W_]", "", _text(o.get("availability")).lower()) for o in offers]
    if any(map(_ON_SALE.search, states)):
        return True
    return False if any(map(_SOLD_OUT.search, states)) else None


def _add(declared: Declared, product: Thing, url: str) -> None:
    offers = _offers(product, url)
    for offer in offers:
        for spec in (offer, *_things(offer.get("pricespecification"))):
            given = spec.get("price") or spec.get("lowprice")
            amounts = [
                declared_amount(_text(v)) for v in (given if isinstance(given, list) else [given])
            ]
            if _FORMER.search(_text(spec.get("pricetype"))):
                declared.former = declared.former or next(iter(amounts), None)
            elif not spec.keys() & {"validformembertier", "billingduration"}:
                declared.prices += (each for each in amounts if each and 0 < each < 1e15)
            declared.currency = declared.currency or _text(spec.get("pricecurrency")).upper()
        declared.is_range |= "lowprice" in offer
    skus = {_text(offer["sku"]) for offer in offers} - {""}
    codes = (*(skus if len(skus) == 1 else ()), *map(product.get, ("sku", "productgroupid")))
    number = _text(product.get("productid")).rpartition(":")[2].partition(" ")[0]
    declared.sku = declared.sku or next(filter(None, map(_text, codes)), number)
    declared.name = declared.name or _text(product.get("name"))
    declared.brand = declared.brand or re.sub(r"^https?:.*", "", _text(product.get("brand")))
    if declared.in_stock is None:
        declared.in_stock = _in_stock(offers)


def _from_open_graph(graph: Thing) -> Thing:
    def said(*names: str) -> Any:
        return next(
            filter(None, (graph.get(f"{s}:{n}") for n in names for s in ("product", "og"))), ""
        )

    offer = {
        "price": said("sale_price:amount", "price:amount"),
        "availability": said("availability"),
    }
    offer |= {"pricecurrency": said("price:currency")}
    return {"offers": offer, "brand": said("brand"), "sku": said("retailer_item_id")}


def declared_product(stated: list[Thing], titles: list[str], url: str) -> Declared:
    """`stated` is what `structured_data` gives. Notations that describe one product are joined."""
    products = list(_products([thing for each in stated for thing in each.values()]))

    def fit(product: Thing) -> float:
        name = _text(product.get("name"))
        both_ways = (likeness(name, title) + likeness(title, name) for title in titles)
        return max(both_ways, default=0) if name else 0.6

    if len({_text(product.get("name")) for product in products} - {""}) > 1:
        least = max(1, *map(fit, products)) - 0.01
        is_here = [p for p in products if page_key(_text(p.get("url"))) == page_key(url)]
        products = [p for p in products if fit(p) >= least] or is_here[:1]
    graph: Thing = next((each["openGraph"] for each in stated if "openGraph" in each), {})
    if (shared := _from_open_graph(graph))["offers"]["price"]:
        products.append(shared)
    declared = Declared()
    for product in products:
        _add(declared, product, url)
    return declared
