"""What a shop's page shows of its own product, apart from what it shows of others."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice

from advent_spiders.reading.html.class_names import names_in
from advent_spiders.reading.html.tree import HEADINGS, Element, Look, is_within, looks, text_of
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.reading.records.offers import likeness
from advent_spiders.reading.records.prices import Tag, tags
from advent_spiders.urls import page_key, strip_tracking

_PRICED = re.compile(r"pri[cj]e|pricing|preis|prix|pre[cz]+[io]|cena")
_FORMER = re.compile(
    r"\b(?:old|was|before|compare|original|regular|list|rrp|msrp|former)\b|strike|through"
)
_BESIDE = re.compile(
    r"\b(?:sav\w+|discount amount|ship\w*|delivery|instal\w+|month\w*|unit"
    r"|financ\w+|cart|basket|total)\b"
    r"|(?<!with )(?<!inc )(?<!incl )(?<!including )\b(?:tax|vat)\b"
)
# `12 × £9`, `+ £4`, `(£2 / 100 ml)`: a part of the price, an addition to it or a rate.
_LEADS_A_PART = re.compile(r"(?:\d ?[x×*](?: \w{1,3})?|[-+(−–])$")
_RATE = re.compile(r"\W{0,2}(?:/|per\b|[x×]) ?(?:\d|mo)")
_SAVES = re.compile(r"(?i)(?:\b(?:sav|spar|[eé]conom|ahorr|risparm|эконом)\w*|[省减])\W*$")
_LARGEST_CARD, _MOST_TAGS = 700, 2000


def marks(element: Element, levels: int) -> str:
    """The words of the classes and ids on `element` and just around it."""
    boxes = (element, *islice(element.iterancestors(), levels))
    values = (
        box.get(name, "") for box in boxes for name in ("class", "id", "itemprop", "data-testid")
    )
    return ",".join(name for value in values for name in names_in(value))


def _says_saving(tag: Tag) -> bool:
    return bool(_SAVES.search(tag.before[-20:]) or re.match(r"(?i)off\b", tag.after))


def _kind(element: Element) -> str:
    return re.sub(r"\d+", "", "".join(element.get("class", "").split()[:1]))


class Showcase:
    def __init__(self, body: Element, titles: list[str], base_url: str, url: str) -> None:
        self.body, self._base_url, self._url = body, base_url, strip_tracking(url)
        self.texts: list[tuple[Element, str]] = []
        self._spans: dict[Element, tuple[int, int]] = {}
        self._targets: dict[str, str] = {}
        self._measure(body)
        self.headline = self._headline(titles)
        self._around = {self.headline, *self.headline.iterancestors()}
        self._all = list(islice(tags(body), _MOST_TAGS))
        self.cards = self._cards()
        self.tags = [tag for tag in self._all if self.is_own(tag.element)]
        self._places = {tag: place for place, tag in enumerate(self.tags)}

    def _measure(self, element: Element) -> None:
        start = len(self.texts)
        for child in (None, *element):
            if child is not None:
                self._measure(child)
            if (text := element.text if child is None else child.tail) and not text.isspace():
                self.texts.append((element, " ".join(text.split())))
        self._spans[element] = start, len(self.texts)

    def _headline(self, titles: list[str]) -> Element:
        """Where the page names what its title does. Not every shop does so in a heading."""

        def fit(line: tuple[Element, str]) -> float:
            element, text = line
            shared = (likeness(text, title) * likeness(title, text) ** 0.5 for title in titles)
            above = next(element.iterancestors(*HEADINGS), element)
            tag = element.tag if element.tag in HEADINGS else above.tag
            weight = 2 if tag == "h1" else 1.3 if tag in HEADINGS else 1
            is_link = element.tag == "a" or is_within(element, "a", "nav", "li")
            return (max(shared, default=0) + 0.1 * (tag == "h1")) * weight / (1 + is_link)

        lines = [line for line in self.texts[:3000] if len(line[1]) < 300]
        return max(lines, key=fit)[0] if lines else self.body

    def _target(self, link: Element) -> str:
        """Where it leads, if not to this page."""
        if (href := link.get("href", "#")) not in self._targets:
            to = "" if href.startswith("#") else absolute(self._base_url, href).partition("#")[0]
            is_here = to == self._url or (page_key(to.partition("?")[0]) == page_key(self._url))
            self._targets[href] = to if to.startswith("http") and not is_here else ""
        return self._targets[href]

    def _boxes(self, element: Element) -> Iterator[Element]:
        """From `element` outwards, while the product's name is not inside."""
        for box in (element, *element.iterancestors()):
            if box in self._around:
                return
            yield box

    def _cards(self) -> set[Element]:
        """Boxes with a price and another thing's link, title or picture, that are built alike."""
        alike: dict[tuple[object, ...], dict[Element, str]] = defaultdict(dict)
        cards = set()
        for tag in (tag for tag in self._all if tag.currency):
            path: list[object] = []
            for box in self._boxes(tag.element):
                path += (box.tag, _kind(box)) if len(path) < 4 else (box.tag,)
                start, end = self._spans[box]
                if not 0 < end - start <= 60 or len(text_of(box)) > _LARGEST_CARD:
                    break
                links = [link for link in box.iter("a") if self._target(link)]
                named = {link.get("href") for link in links if len(text_of(link)) > 12}
                pictured = {link.get("href") for link in links if link.find(".//img") is not None}
                # Alone, as on a listing's last page, it needs a title that leads to the thing.
                first = self.texts[start][0]
                is_led = any(link is first or link in first.iterancestors() for link in links)
                is_titled = (
                    is_led
                    and first is not tag.element
                    and (box.tag in ("li", "article", "tr") or is_within(first, *HEADINGS))
                )
                if (named & pictured or is_titled) and end - start < 16:
                    cards.add(box)
                signs = [link.get("href", "") for link in links]
                signs += (e.get("alt") or text_of(e) for e in box.iter("img", *HEADINGS))
                if sign := next(filter(None, signs), ""):
                    alike[box.getparent(), _kind(box), *path, bool(links)][box] = sign
        for (*_, are_links), boxes in alike.items():
            if len(set(boxes.values())) > (1 if are_links else 2):
                cards.update(boxes)
        return cards

    def listed(self) -> list[str]:
        """Where the cards lead, with those beside them that show no price."""
        kinds = {(card.getparent(), card.tag, _kind(card)) for card in self.cards}
        found = []
        for box in self.body.iter() if kinds else ():
            if (box.getparent(), box.tag, _kind(box)) in kinds:
                # Its name and its picture lead to the product, and lesser links elsewhere.
                weights: Counter[str] = Counter()
                for link in box.iter("a"):
                    is_title = is_within(link, *HEADINGS) or link.find(".//img") is not None
                    weights[self._target(link)] += len(text_of(link)) + 50 * is_title
                found += [url for url, _ in weights.most_common() if url][:1]
        return list(dict.fromkeys(found))

    def is_own(self, element: Element) -> bool:
        return not any(
            box in self.cards
            or box.tag in ("nav", "footer", "select", "dialog")
            or "modal" in box.get("class", "").split()
            or box.get("role") == "dialog"
            for box in self._boxes(element)
        )

    def distance(self, element: Element) -> float:
        """How far from the name, in steps that each double the text between. Before is further."""
        apart = self._spans[element][0] - self._spans[self.headline][0]
        start, end = self._spans[
            next(e for e in (element, *element.iterancestors()) if e in self._around)
        ]
        return (math.log2(8 + max(apart, -3 * apart)) + math.log2(8 + end - start)) / 2 - 3

    def is_former(self, tag: Tag) -> bool:
        boxes = list(islice(self._boxes(tag.element), 4))
        if any(box.tag in ("s", "del", "strike") or looks(box, Look.STRUCK) for box in boxes):
            return True
        # Where the style sheet is elsewhere: the dearer of a pair, which its class calls so.
        is_dearer = any(t.amount < tag.amount and not self._is_a_part(t) for t in self.beside(tag))
        return is_dearer and bool(_FORMER.search(marks(tag.element, 1)))

    def _is_a_part(self, tag: Tag) -> bool:
        is_named = _BESIDE.search(marks(tag.element, 1)) or _says_saving(tag)
        if is_named or _LEADS_A_PART.search(tag.before) or _RATE.match(tag.after):
            return True
        # Of two that add up to a third, the second is what is saved.
        near = self.beside(tag)
        paid = (t for t in near if self._places[t] < self._places[tag] and not _says_saving(t))
        return any(
            abs(t.amount + tag.amount - was.amount) < 0.02
            for t in paid
            for was in near
            if t.amount != tag.amount
        )

    def beside(self, tag: Tag, texts: int = 7) -> list[Tag]:
        place, at = self._spans[tag.element][0], self._places[tag]
        around = (*self.tags[max(at - 5, 0) : at], *self.tags[at + 1 : at + 6])
        near = (t for t in around if abs(self._spans[t.element][0] - place) < texts)
        return [other for other in near if other.currency == tag.currency]

    def dearer_twin(self, tag: Tag) -> Tag | None:
        """Of two bare prices side by side, the dearer is the former one, whatever its style."""
        others = [t for t in self.beside(tag, 4) if not self._is_a_part(t)]
        others = [t for t in others if t.amount != tag.amount]
        is_pair = len({t.amount for t in others}) == 1 and not tag.letters and others[0].letters < 5
        return others[0] if is_pair and others[0].amount > tag.amount else None

    @staticmethod
    def _look(tag: Tag) -> tuple[str, ...]:
        return tuple(
            _kind(box) or str(box.tag) for box in (tag.element, *tag.element.iterancestors())
        )

    @cached_property
    def _amounts(self) -> dict[tuple[str, ...], set[float]]:
        """Many prices that are set alike are those of a list."""
        amounts: dict[tuple[str, ...], set[float]] = defaultdict(set)
        for tag in self.tags:
            amounts[self._look(tag)] |= set() if self._is_a_part(tag) else {tag.amount}
        return amounts

    @cached_property
    def _times(self) -> Counter[float]:
        return Counter(tag.amount for tag in self.tags if tag.currency)

    def score(self, tag: Tag, declared: Collection[float]) -> float:
        """Above nought, it is likely the price that a buyer pays."""
        is_priced = bool(_PRICED.search(marks(tag.element, 2)))
        is_alone = is_priced and len(text_of(tag.element)) < 20
        return (
            2.5
            - self.distance(tag.element)
            + 2 * is_priced
            + 4 * (tag.amount in declared)
            + math.log2(min(self._times[tag.amount], 4) or 1)
            - min(tag.letters / 8, 4) * (0.4 if is_alone else 1)
            + 0.7 * bool(self.dearer_twin(tag))
            - 2 * (len(self._amounts[self._look(tag)]) > 2)
            - (0 if tag.currency else 2 if is_priced else 6)
            - 3 * self._is_a_part(tag)
            - tag.after.startswith(("/", "per "))
            - 2 * any(box.tag in ("a", "header") for box in self._boxes(tag.element))
        )
