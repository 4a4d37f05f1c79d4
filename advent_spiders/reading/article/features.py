"""What the model is told about each block of a page: columns of small numbers, and bags of words.

A change here needs a new model, from benchmarks/train_reading.py.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from math import log2
from operator import mul

from advent_spiders.reading.article.measure import Node
from advent_spiders.reading.html.class_names import names_in
from advent_spiders.reading.html.tree import HEADINGS

Bag = frozenset[str]

_TAG_ORDER = (
    "body nav footer aside header form label figcaption figure a span div li ul section article "
    "main dt dd dl summary details td th tr table ol blockquote h6 h5 h4 h3 h2 h1 p pre"
)
_TAGS = {tag: number for number, tag in enumerate(_TAG_ORDER.split())}
_DIV = _TAGS["div"]
_CURRENCIES = frozenset("$€£")
_AROUND = ("main", "article", "form", "figure", "li")
_BITS = {tag: 1 << number for number, tag in enumerate(_AROUND)}
_BIT_TABLES = [bytes(value >> bit & 1 for value in range(256)) for bit in range(len(_AROUND))]
_LOGS = bytes(int(8 * log2(1 + size)) for size in range(4_096))
_WORD = re.compile(r"[^\W\d_]{2,20}|[$€£©?!:%|@★→»]|\d")
_ENDINGS = {".": 5, "。": 5, "!": 4, "！": 4, "?": 3, "？": 3, ":": 2, "：": 2, "…": 1}
_ADDRESS_HINTS = tuple(
    map(
        re.compile,
        (
            r"/(?:collections?|categor|c/|shop|browse|b/)",
            r"/(?:products?|p|dp|ip|item)/",
            r"blog|article|news|/20\d\d/",
            r"docs?\b|wiki|manual|reference|guide",
            r"service|solution|pricing|feature",
        ),
    )
)
_REACH = 6  # blocks
_NOTHING: Bag = frozenset()


@dataclass(slots=True)
class Draft:
    """The rules' reading of a page, which the model corrects."""

    nodes: list[Node]
    verdicts: bytearray  # a boilerplate.Reason for each node
    weights: list[float]  # each node's prose, after the rules' discounts
    flow: list[int]  # from measure.flow_of
    best: Node
    headline: Node | None
    about: str  # the page's title and description
    url: str
    facts: tuple[int, ...]  # of the page as a whole
    mostly_comments: bool
    is_dated: bool
    is_story: bool
    is_settled: bool  # by its markup, so that the model has nothing to add
    spared: list[Node]  # not the model's to drop
    price: list[Node]


def _log(size: float) -> int:
    return _LOGS[int(size)] if size < 4_096 else min(int(8 * log2(size)), 255)


def _shares(parts: Iterable[float], whole: float) -> bytes:
    scale = 100 / (whole + 1)
    return bytes([int(part * scale) for part in parts])


def neighbours(column: bytes) -> tuple[bytes, bytes]:
    return b"\0" + column[:-1], column[1:] + b"\0"


@lru_cache(maxsize=4_096)
def _name_words(value: str) -> Bag:
    return frozenset(word for name in names_in(value)[:6] for word in name.split())


class _Box:
    """An element that holds blocks, with the wrappers around it that add no text."""

    __slots__ = ("alike", "around", "card", "far", "first", "last", "near", "node", "style", "up")

    def __init__(self, node: Node, up: _Box | None, first: int) -> None:
        self.node, self.up = node, up or self
        self.first = self.last = first  # its blocks are blocks[first:last]
        self.near = _NOTHING  # the words in its names
        self.far: Bag = _NOTHING  # and in those of the boxes around it
        self.around: int = up.around if up else 0
        self.style: object = None
        self.alike = 1
        self.card = self.up  # the nearest box that is one of a row


def _box_up(root: Node, blocks: list[Node]) -> tuple[list[_Box], list[_Box]]:
    """Each block's own box, and all the boxes."""
    found = {root: _Box(root, None, 0)}
    boxes, own = [found[root]], []
    for place, node in enumerate(blocks):
        path = []
        while node not in found and node.parent:
            path.append(node)
            node = node.parent
        box = found[node]
        for node in reversed(path):
            get = node.element.get
            classes = get("class") or ""
            if node.text != box.node.text or box is boxes[0]:
                box = _Box(node, box, place)
                box.style = (box.up, node.tag, classes.partition(" ")[0].rstrip("0123456789"))
                boxes.append(box)
            found[node] = box
            box.around |= _BITS.get(node.tag, 0)
            if classes:
                box.near |= _name_words(classes)
            if node.tag != "p" and (name := get("id")):
                box.near |= _name_words(name)
        box.last = place + 1
        own.append(box)
    for box in reversed(boxes):
        if box.last > box.up.last:
            box.up.last = box.last
    styles = Counter([box.style for box in boxes])
    for box in boxes[1:]:
        box.alike = min(styles[box.style], 255)
        is_row = box.last - box.first > 1
        box.card = box if box.alike > 2 and is_row else box.up.card
        if is_row:
            box.far = box.up.far if box.node.text > 0.8 * root.text else box.up.far | box.near
    return own, boxes


class Blocks:
    """The blocks of a page that are in doubt."""

    def __init__(self, draft: Draft, nodes: list[Node]) -> None:
        self.texts = [node.words for node in nodes]
        self.kept = [not draft.verdicts[node.index] for node in nodes]
        self._sizes = [node.own for node in nodes]
        self._sums = [0, *accumulate(self._sizes)]
        self._kept_sums = [0, *accumulate(map(mul, self._sizes, self.kept))]
        is_title = [place * (node.tag in HEADINGS) for place, node in enumerate(nodes)]
        titles = list(accumulate(is_title, max))  # the heading that each block stands under, or 0
        own, boxes = _box_up(draft.nodes[0], nodes)
        parents = [box.up for box in own]
        grandparents = [box.up for box in parents]
        levels = [parents, grandparents, [box.up for box in grandparents], [b.card for b in own]]
        ends = {title: place + 1 for place, title in enumerate(titles)}
        count = len(nodes)
        spans = [
            [(title, ends[title]) for title in titles],
            [(place - _REACH if place > _REACH else 0, place) for place in range(count)],
            [(at, at + _REACH if at + _REACH < count else count) for at in range(1, count + 1)],
        ]
        words = [frozenset(_WORD.findall(text[:50].lower())) for text in self.texts]
        self.bags: list[list[Bag]] = [
            words,
            [words[title] if title else _NOTHING for title in titles],
            [box.near | box.up.near for box in own],
            [box.far for box in parents],
        ]
        around = bytes([box.around for box in own])
        self.columns = [
            *self._of_text(draft, nodes, titles),
            *self._of_place(draft, nodes, levels),
            *(around.translate(table) for table in _BIT_TABLES),
            bytes([box.alike for box in own]),
            bytes([_TAGS.get(box.node.tag, _DIV) for box in own]),
            *self._shares_kept(spans),
        ]
        for box in boxes:  # a cycle would hold the page's tree, whose size the collector cannot see
            del box.up, box.card

    def _of_text(self, draft: Draft, nodes: list[Node], titles: list[int]) -> list[bytes]:
        texts, about = self.texts, frozenset(_WORD.findall(draft.about.lower()))
        counts = Counter(texts)
        sizes = bytes(map(_log, self._sizes))
        links = bytes([100 * node.own_links // (node.own + 1) & 255 for node in nodes])
        tags = bytes([_TAGS.get(node.tag, _DIV) for node in nodes])
        prices = bytes([not _CURRENCIES.isdisjoint(words) for words in self.bags[0]])
        return [
            *(sizes, links, tags, prices),
            *(column for told in (sizes, tags) for column in neighbours(told)),
            bytes([_ENDINGS.get(text[-1], 0) for text in texts]),
            bytes([min(prices.count(1), 255)]) * len(nodes),
            bytes([int(100 * node.own_prose / node.own) for node in nodes]),
            bytes([counts[text] & 255 for text in texts]),
            bytes([100 * len(words & about) // (len(words) + 1) for words in self.bags[0]]),
            bytes([tags[title] for title in titles]),
            bytes([min(place - title, 255) for place, title in enumerate(titles)]),
        ]

    def _of_place(self, draft: Draft, nodes: list[Node], levels: list[list[_Box]]) -> list[bytes]:
        sums, count = self._sums, len(nodes)
        kept = self._kept_sums
        prose = [0, *accumulate([node.own_prose for node in nodes])]
        links = [0, *accumulate([node.own_links for node in nodes])]
        top = sum(n.index < draft.headline.index for n in nodes) if draft.headline else 0
        verdicts = bytes([draft.verdicts[node.index] for node in nodes])

        def describe(box: _Box) -> bytes:
            first, last = box.first, box.last
            size = sums[last] - sums[first] + 1
            return bytes(
                (
                    _TAGS.get(box.node.tag, _DIV),
                    _log(size),
                    _log(size / (last - first)),
                    box.alike,
                    min(100 * (links[last] - links[first]) // size, 100),
                    100 * (kept[last] - kept[first]) // size,
                    int(100 * (prose[last] - prose[first]) / (prose[-1] + 1)),
                    first <= top < last,
                )
            )

        described = {box: describe(box) for box in {box for level in levels for box in level}}
        tables = [b"".join(map(described.__getitem__, level)) for level in levels]
        facts = (
            *draft.facts,
            *(bool(hint.search(draft.url)) for hint in _ADDRESS_HINTS),
            min(draft.url.rstrip("/").count("/"), 9),
            _log(kept[-1]),
            _log(kept[-1] / (sum(self.kept) + 1)),
            100 * kept[-1] // sums[-1],
            min(int(100 * draft.best.link_share), 100),
            int(100 * prose[-1] / sums[-1]),
        )
        return [
            verdicts,
            *neighbours(verdicts),
            *(table[start :: len(table) // count] for table in tables for start in range(8)),
            *(bytes([fact]) * count for fact in facts),
            bytes([draft.flow[node.index] > 0 for node in nodes]),
            bytes([min(int(100 * draft.weights[n.index] / (n.own_prose + 1)), 255) for n in nodes]),
            _shares(kept[:-1], kept[-1]),
            _shares(prose[:-1], prose[-1]),
            bytes([_log(kept[-1] - before) for before in kept[1:]]),
            bytes(top) + bytes([_log(before - sums[top]) for before in sums[top + 1 :]]),
            bytes(top) + bytes([_log(before - links[top]) for before in links[top:-1]]),
        ]

    def _shares_kept(self, spans: list[list[tuple[int, int]]]) -> list[bytes]:
        sums, kept = self._sums, self._kept_sums
        return [
            bytes([100 * (kept[b] - kept[a]) // (sums[b] - sums[a] + 1) for a, b in level])
            for level in spans
        ]
