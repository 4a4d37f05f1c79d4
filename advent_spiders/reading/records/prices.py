"""Prices as people write them, and where a page shows one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

import regex
from price_parser import Price

from advent_spiders.reading.html.tree import BLOCKS, Element

_FIGURE = (
    r"0\.\d+|[1-9]\d{0,2}(?:[.,' ]\d{2,3}(?=[.,' ]\d{3}))?(?:[.,' ]\d{3})+(?:[.,]\d\d?)?"
    r"|\d+(?:[.,]\d{1,2})?"
)
_DIGIT = re.compile(r"\d")
_SIGN = r"[A-Z]{0,3} ?\p{Sc}"
# A sign between two figures is the second's, unless that has one of its own after it.
_TRAILING = r"(?<! (?=\p{Sc}\d))\p{Sc}(?! ?\d[\d.,]*+(?! ?\p{Sc}))"
_PRICE = regex.compile(
    rf"(?:(?P<before>{_SIGN}|\b\p{{L}}{{1,4}}\.?) ?)?(?<!\d[.,]?)(?P<figure>{_FIGURE})"
    r"(?![\d%]| %)"
    rf"(?:[.,:][-–])?(?=(?: ?(?P<after>{_TRAILING}|[元円원]|\p{{L}}{{1,7}}\b\.?))?)"
)
_WHOLE = regex.compile(
    rf"((?:{_SIGN}|\p{{L}}{{1,3}}) ?|)({_FIGURE})( ?(?:\p{{Sc}}|\p{{L}}{{1,3}})|)"
)
_OWN_LINE = ("br", "button", "option")
# A sign that several countries use stays a sign: which one is meant would be a guess.
_CODES = {
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₽": "RUB",
    "руб": "RUB",
    "₴": "UAH",
    "грн": "UAH",
    "₪": "ILS",
    "₩": "KRW",
    "원": "KRW",
    "円": "JPY",
    "₺": "TRY",
    "₫": "VND",
    "฿": "THB",
    "zł": "PLN",
    "Kč": "CZK",
    "US$": "USD",
    "R$": "BRL",
    "CA$": "CAD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "NT$": "TWD",
    "₸": "KZT",
    "тг": "KZT",
    "元": "元",
}
_ENDS_IN_PRICE, _ENDS_IN_CODE = regex.compile(r"\d ?\p{Sc}$"), regex.compile(r"\p{L} ?\d+$")
_LONGEST_TEXT = 600


def amount(text: str) -> float | None:
    """The first figure in `text`, in any country's notation."""
    point = "." if re.search(r"(?<![\d.,])0\.\d", text) else None
    found = Price.fromstring(text[:200].replace("'", ""), decimal_separator=point).amount_float
    return -found if found and re.match(r"[^\d]{0,3}?[-−]\D?\d", text.strip()) else found


def declared_amount(text: str) -> float | None:
    """For machines a point is always decimal, so `12.500` is twelve and a half."""
    return float(text) if re.fullmatch(r"\d{1,15}(?:\.\d+)?", text) else amount(text)


@lru_cache(maxsize=1024)
def currency_of(word: str) -> str:
    word = word.replace(" ", "").rstrip(".")
    if word in _CODES or not word:
        return _CODES.get(word, "")
    known = (Price.fromstring(f"1 {word}").currency or "").rstrip(".")
    if word[-1].isalpha():
        return word if known == word else ""
    return _CODES.get(known, known or word[-1])


def whole_price(text: str, *, bare: bool) -> tuple[str, float, str] | None:
    """A text that is only a price, as the sign before, the amount and the sign after."""
    if len(text) > 30 or not (found := _WHOLE.fullmatch(" ".join(text.split()))):
        return None
    before, figure, after = found.groups()
    signs = [sign for sign in (before, after) if sign]
    # `$1.299` is fuel in one country and a laptop in another, and `007` is a code.
    is_unsure = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}|0\d.*|\d{16,}", figure) and "€" not in after
    is_priced = regex.search(r"\p{Sc}", text) or (bare and all(map(currency_of, signs)))
    value = amount(figure) if is_priced and len(signs) < 2 and not is_unsure else None
    return None if value is None else (before, value, after)


@dataclass(eq=False)
class Tag:
    """A price on a page. `element` is the smallest that holds its figure and its sign."""

    element: Element
    amount: float
    currency: str
    before: str  # the rest of its line
    after: str

    @cached_property
    def letters(self) -> int:
        """How much else its line says, beyond the labels of the other prices on a short one."""
        rest = f"{self.before} {self.after}"
        others = len(regex.findall(r"\p{Sc}", rest)) if len(rest) < 30 else 0
        return max(sum(map(str.isalpha, rest)) - 4 * others, 0)


def _lines(body: Element) -> Iterator[list[tuple[str, Element]]]:
    """Each run of text, in pieces. Blocks part runs, unless they are the pieces of one figure."""
    line: list[tuple[str, Element]] = []

    def walk(element: Element, is_tight: bool) -> Iterator[list[tuple[str, Element]]]:
        nonlocal line
        parts = element.tag in _OWN_LINE or (element.tag in BLOCKS and not is_tight)
        if parts and line:
            yield line
            line = []
        line += [(element.text, element)] if element.text else []
        if not is_tight and 1 < len(element) < 5 and all(len(child) < 3 for child in element):
            pieces = [text.strip() for text in map(str, islice(element.itertext(), 20))]
            is_tight = len("".join(pieces)) < 16 and any(map(currency_of, pieces))
        for child in element:
            yield from walk(child, is_tight)
            line += [(child.tail, element)] if child.tail else []
        if parts and line:
            yield line
            line = []

    yield from walk(body, False)


def tags(body: Element) -> Iterator[Tag]:
    """Each figure with a currency's sign, or alone on its line."""
    for line in _lines(body):
        if not any(_DIGIT.search(piece) for piece, _ in line):
            continue
        text, owners = "", []
        for piece, element in line:
            piece, bare = re.sub(r"\s+", " ", piece), piece.strip()
            whole = re.search(r"(?<![\d.,])\d+(?:[., ]\d{3})*([.,]?)( ?)$", text[-30:])
            if whole and re.fullmatch(r"[.,]?\d\d(?: ?[^\d\s%]{1,3})?|[.,]", bare):
                # Cents are set apart by style alone.
                text, piece = (
                    text.rstrip(),
                    "." * (not whole[1] and bare[0].isdigit()) + piece.lstrip(),
                )
            elif piece[0].isdigit() and _ENDS_IN_PRICE.search(text[-3:]):
                piece = f" | {piece}"
            elif (text[-1:].isalnum() and piece[0].isalnum()) or _ENDS_IN_CODE.search(text[-9:]):
                piece = f" {piece}"
            text += piece.lstrip() if text.endswith(" ") else piece
            owners.append((len(text), element))
        used, text = 0, re.sub(r"(?<![.,]\d)(\d)€(\d\d)\b(?![.,]\d| ?€)", r"\1,\2€", text)
        for found in _PRICE.finditer(text) if len(text) < _LONGEST_TEXT else ():
            before = currency_of(found["before"] or "") if found.start() >= used else ""
            currency = before or currency_of(found["after"] or "")
            start = found.start() if before else found.start("figure")
            used = found.end("after") if currency and not before else found.end()
            if (currency or text.strip() == found["figure"]) and (value := amount(found["figure"])):
                element = next((e for end, e in owners if end > found.start("figure")), line[-1][1])
                yield Tag(element, value, currency, text[:start].strip(), text[used:].strip())
