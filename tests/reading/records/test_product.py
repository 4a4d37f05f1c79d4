import json
import lzma

import pytest

from advent_spiders.reading.read import read_variant
from advent_spiders.reading.records.prices import amount
from advent_spiders.reading.variant import Variant
from tests.support.shared import SHARED, needs_shared

URL = "https://shop.test/p/kettle"
BUY = "<button>Add to cart</button>"
OTHERS = "<ul>{}</ul>".format(
    "".join(
        f"<li><a href=/p/{n}><img src={n}.png>Teapot number {n}</a><span class=price>£{n}.00</span>"
        "<span>Sold out</span><button>Add to cart</button>"
        for n in (5, 6, 7)
    )
)


def read(html, url=URL):
    return read_variant(html.encode(), "text/html; charset=utf-8", url, Variant(format="product"))


def page(body, declared=None):
    data = f'<script type="application/ld+json">{json.dumps(declared)}</script>' if declared else ""
    banner = "<header><p>Free delivery over £50</p><a href=/cart>Basket £12.00</a></header>"
    return f"<title>Copper kettle | Shop</title>{data}{banner}<main><h1>Copper kettle</h1>{body}"


def product(*parts, **named):
    return next(iter(read(page(*parts, **named)).entries), None)


def offer(**offers):
    return {"@type": "Product", "name": "Copper kettle", "offers": offers}


@pytest.mark.parametrize(
    ("shown", "price", "regular", "currency"),
    [
        ("<p class=price>£49.00</p>", 49, None, "GBP"),
        ("<p><del>£59.00</del> <ins>£49.00</ins></p>", 49, 59, "GBP"),
        ("<p><i style='text-decoration:line-through'>$59</i></p><p>Now $49</p>", 49, 59, "$"),
        ("<p><span>149,00 €</span> <span>199,00 €</span></p>", 149, 199, "EUR"),
        ("<p class=old-price>1.499,00 €</p><p class=price>1.299,00 €</p>", 1299, 1499, "EUR"),
        ("<p>12x de R$ 50,00</p><p>R$ 549,90</p>", 549.9, None, "BRL"),
        ("<p>£4.10 / month</p><p>£49.00</p><p>+ £3.95 shipping</p>", 49, None, "GBP"),
        ("<p>8,71 € (4,36 € / 100 ml)</p>", 8.71, None, "EUR"),
        ("<p>You save £10.00</p><p><s>£59.00</s></p><p>£49.00</p>", 49, 59, "GBP"),
        ("<p>Was <s>£100</s> Our price £40 Save £60</p>", 40, 100, "GBP"),
        ("<p><s>100 €</s></p><p>40 €</p><p>Säästö 60 €</p>", 40, 100, "EUR"),
        ("<p><span>$</span><span>19</span><sup>99</sup></p>", 19.99, None, "$"),
        ("<div><div>19</div><div>,99</div><div>€</div></div>", 19.99, None, "EUR"),
        ("<p>35<sup>€99</sup></p>", 35.99, None, "EUR"),
        ("<p>1\u00a0299\u00a0₽</p>", 1299, None, "RUB"),
        ("<p>CHF 1'299.–</p>", 1299, None, "CHF"),
        ("<p>₹1,29,900</p>", 129900, None, "INR"),
        ("<p>$0.005</p>", 0.005, None, "$"),
        ("<p>售价：￥<b>299</b></p>", 299, None, "￥"),
        ("<p hidden>£1.00</p><p>£49.00</p>", 49, None, "GBP"),
    ],
)
def test_the_price_is_the_one_that_a_buyer_pays(shown, price, regular, currency):
    found = product(shown + BUY + OTHERS)
    assert (found["price"], found.get("regularPrice")) == (price, regular)
    assert (found["name"], found["currency"]) == ("Copper kettle", currency)


def test_what_is_declared_joins_what_is_shown():
    declared = offer(price="49.00", priceCurrency="USD", availability="https://schema.org/InStock")
    found = product("<s>$59</s> <b>$49</b><p>SKU: K-100</p>", declared | {"brand": {"name": "Tin"}})
    assert found == {
        "name": "Copper kettle",
        "price": 49,
        "regularPrice": 59,
        "currency": "USD",
        "availability": "InStock",
        "sku": "K-100",
        "brand": "Tin",
    }


def test_a_declared_price_that_is_struck_or_stale_gives_way():
    assert product("<s>£59.00</s> <b>£49.00</b>", offer(price=59))["price"] == 49
    stale = read(page("<p class=price>£39.00</p>", offer(price=59)))
    assert stale.entries[0]["price"] == 39 and "says 59" in stale.warnings[0]
    assert product("<p>Delivery is £3.95 to most places.</p>", offer(price=59))["price"] == 59


def test_the_variant_is_the_one_that_the_address_names():
    offers = [
        {"price": 10 * n, "sku": f"K{n}", "url": f"{URL}?variant={n}", "availability": state}
        for n, state in enumerate(("OutOfStock", "InStock", "OutOfStock"), 1)
    ]
    html = page("", offer() | {"offers": offers})
    facts = ("price", "availability")
    assert [read(html).entries[0][name] for name in facts] == [20, "InStock"]
    third = read(html, f"{URL}?variant=3").entries[0]
    assert [third[name] for name in (*facts, "sku")] == [30, "OutOfStock", "K3"]


def test_a_neighbours_data_is_not_the_products():
    others = [offer(price=n) | {"name": f"Teapot {n}"} for n in (5, 6)]
    assert product("", [*others, offer(price=49)])["price"] == 49
    assert product(OTHERS, others) is None


def test_nothing_is_assumed():
    assert product("<p class=price>£49.00</p>") == {
        "name": "Copper kettle",
        "price": 49,
        "currency": "GBP",
    }
    gone = product(f"<p>Currently unavailable.</p><p>Item no. 4711</p>{OTHERS}")
    assert gone == {"name": "Copper kettle", "availability": "OutOfStock", "sku": "4711"}


@pytest.mark.parametrize(
    ("shown", "declared", "expected"),
    [
        (BUY, "", "InStock"),
        ("<input name=quantity><button>Naroči</button>", "", "InStock"),
        ("<button disabled>Add to cart</button>", "", None),
        ("<p>已售罄</p>", "", "OutOfStock"),
        ("<p class=out-of-stock>Loppu</p>", "", "OutOfStock"),
        ("<p class=instock>Out of stock</p>", "", "OutOfStock"),
        ("<button class=add-to-cart>Sold out</button>", "InStock", "OutOfStock"),
        (f"<span class=badge>Sold out</span>{BUY}", "InStock", "InStock"),
        (BUY, "SoldOut", "OutOfStock"),
    ],
)
def test_availability(shown, declared, expected):
    found = product(f"<p>£49.00</p>{shown}{OTHERS}", offer(price=49, availability=declared))
    assert found.get("availability") == expected


def test_a_listing_or_a_story_is_no_product():
    unpriced = OTHERS.replace("<span class=price>£7.00</span>", "")
    listing = read(page(unpriced, offer(lowPrice=3, highPrice=7)) + OTHERS.replace("/p/", "/q/"))
    assert not listing.text
    assert listing.listed[:3] == [f"https://shop.test/p/{n}" for n in (5, 6, 7)]
    last = read(page("<ul><li><a href=/p/9>Pot</a> <span class=price>£9.00</span></ul>"))
    assert (last.text, last.listed) == ("", ["https://shop.test/p/9"])
    assert product(f"<p>£49.00</p>{BUY}", {"@type": "NewsArticle"}) is None
    assert product("<p>The first kettles cost £49.00, which few people could pay.</p>") is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [("£1,299.50", 1299.5), ("1.299,50 €", 1299.5), ("-3.5", -3.5), ("Sold out", None)],
)
def test_amount(text, expected):
    assert amount(text) == expected


@needs_shared
def test_real_shops():
    with lzma.open(SHARED / "corpus/records/pages.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["set"] == "products"]
    found = [next(iter(read(row["html"], row["url"]).entries), {}) for row in rows]
    for name, kind, least in (("price", float, 0.9), ("sku", str, 0.7), ("availability", str, 0.9)):
        pairs = [(set(map(kind, r[name])), f.get(name)) for r, f in zip(rows, found, strict=True)]
        right = sum(given in labels for labels, given in pairs)
        assert 2 * right / sum(bool(a) + (b is not None) for a, b in pairs) >= least, name
