"""What a shop says of its product in words: whether it is on sale, its code and its maker."""

from __future__ import annotations

import re

from advent_spiders.reading.html.tree import Element, text_of
from advent_spiders.reading.records.showcase import Showcase, marks

# Each is tried on class names too, which are English on most sites.
_BUYS = re.compile(
    r"add(?: ?\w+)? ?(?:to|2) ?(?:my |shopping )?(?:cart|bag|basket|trolley)|cart add"
    r"|\bbuy\b(?: it)?(?: now| button| btn|$|,)|in den (?:warenkorb|einkaufswagen)|au panier"
    r"|al carr\w*o\b|a la cesta|ao carrinho|^comprar|in winkelwagen|do koszyka|do košíku"
    r"|sepete ekle|в корзину|^купить$|加入[购購]物[车車袋]|立即[购購][买買]|カートに|장바구니"
)
_SOLD_OUT = re.compile(
    r"out ?of ?stock|sold ?out|^sold$|(?:currently|temporarily) unavailable|not in stock"
    r"|no longer available|ausverkauft|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager)"
    r"|rupture de stock|épuisé|indispon[ií]|no[nt]? disponib|agotado|esgotado|esaurito"
    r"|uitverkocht|niet op voorraad|niedostępny|vyprodáno|tükendi|нет в наличии"
    r"|[售卖][罄完]|[缺无][货貨]|已下架|在庫(?:切れ|なし)|売り切れ|품절"
)
_ON_SALE = re.compile(
    r"(?<!back )\bin ?stock|^available$|auf lager|lieferbar|en stock|op voorraad|skladem"
    r"|^disponib\w+(?: immediata)?\W*$|в наличии|[有现現][货貨]|在庫あり"
)
SKU = re.compile(
    r"(?:^|[\s|(])(?:sku|asin|(?:item|product|article|stock|style|catalog\w*|post|ad) ?"
    r"(?:code|id|n[or]\b|number|#)|(?:art(?:ikel)?\.?|bestell)[- ]?n(?:r|ummer)"
    r"|r[eé]f(?:[eé]ren[cz]\w+)?|c[oó]d(?:igo|ice)?|[kк][oо][dд]s?|артикул|šifra"
    r"|[货貨][号號]|品番|商品(?:编号|編號|番号|コード)|קוד|מק.?ט)(?:\W{1,2}[^\W\d]{2,9}(?= ?:))?"
    r"[\s.:：#№\u200e\u200f-]+(?=[\w./-]*\d)([a-z0-9][\w./-]{1,39})(?<=\w)(?!\S)",
    re.IGNORECASE,
)
BRAND = re.compile(
    r"^(?:brand|marke|marque|marca|merk|бренд|品牌|ブランド) ?(?:[:：]\W*|\n)(\w.{0,39})$",
    re.IGNORECASE,
)
_HOW_MANY = re.compile("qty|quantity", re.IGNORECASE)
_NEAR = 6  # in the steps of `Showcase.distance`


def _buys(control: Element) -> bool:
    kind = control.get("type")
    if control.tag == "input" and kind not in ("submit", "button", "image"):
        return False
    form = next(control.iterancestors("form"), control) if kind == "submit" else control
    label = text_of(control)[:40] if control.tag == "button" else ""
    # Its name, its script and where it posts are English, whatever its label is.
    names = [
        label,
        form.get("action", ""),
        marks(control, 0),
        *(each[:100] for each in control.values() if control.tag != "a"),
        *control.keys(),
        control.get("onclick", ""),
    ]
    return bool(_BUYS.search(re.sub(r"[/_.-]", " ", ",".join(names)).lower()))


def can_buy(page: Showcase) -> bool:
    """Whether it has a working control that puts the product in a basket."""
    found = [e for e, text in page.texts if len(text) < 30 and _BUYS.search(text.lower())]
    found += filter(_buys, page.body.iter("button", "input", "a"))
    # In any language, a shop asks how many.
    asked = (e for e in page.body.iter("input") if _HOW_MANY.search(e.get("name", "")))
    for label in list(filter(page.is_own, found)) or filter(page.is_own, asked):
        control = next(label.iterancestors("button", "a"), label)
        is_off = control.get("disabled") is not None or control.get("aria-disabled") == "true"
        is_off = is_off or bool(_SOLD_OUT.search(text_of(control).lower()))
        if not is_off and page.distance(control) < _NEAR:
            return True
    return False


def said_in_stock(page: Showcase) -> bool | None:
    """What the nearest short line on the subject says. Its words count before its class."""
    said = []
    for element, text in page.texts:
        # A label names one size or colour.
        for words in (
            (text.lower(), marks(element, 0)) if len(text) < 50 and element.tag != "label" else ()
        ):
            if (is_out := _SOLD_OUT.search(words)) or _ON_SALE.search(words):
                said += [(page.distance(element), not is_out)] if page.is_own(element) else []
                break
    return min(said)[1] if said and min(said)[0] < _NEAR else None


def labelled(page: Showcase, pattern: re.Pattern[str]) -> str:
    """The value after a label, in the label's text or the next."""
    found = []
    for place, (element, text) in enumerate(page.texts):
        if len(text) < 80:
            after = (t[:60] for _, t in page.texts[place + 1 : place + 3] if t not in ":：")
            match = pattern.search(text) or pattern.search(f"{text}\n{next(after, '')}")
            if match and match.start() < len(text) and page.is_own(element):
                found.append((page.distance(element), match[1]))
    return min(found)[1] if found else ""
