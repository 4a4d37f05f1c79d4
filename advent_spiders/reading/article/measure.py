"""How much text, link text and prose lies under each element."""

from __future__ import annotations

import re

from advent_spiders.reading.html.tree import BLOCKS, HEADINGS, Element, is_within, raw_text

_PUNCTUATION = re.compile(r"[.,;!?](?:\s|$)|[。，；！？、،۔।]")
_WRITTEN = HEADINGS | {"p", "td", "th", "dd", "dt", "li"}
_LEAST_PARAGRAPH, _LONGEST_INSET = 60, 5_000
_SURE_SIZE = 120  # a block this long is prose, whatever else it looks like


class Node:
    """An element and its sizes, in bytes of UTF-8: a Chinese character weighs half a word."""

    __slots__ = (
        *("element", "end", "index", "links", "own", "own_links", "own_prose", "parent", "prose"),
        *("tag", "text", "words"),
    )

    def __init__(self, element: Element, parent: Node | None, index: int) -> None:
        self.element = element
        self.tag = str(element.tag)
        self.parent = parent
        self.index = self.end = index  # nodes[index:end] is the subtree
        self.words = ""  # a block's own text, outside the blocks within it
        self.own = self.own_links = self.text = self.links = 0
        self.own_prose = self.prose = 0.0

    def holds(self, other: Node) -> bool:
        return self.index <= other.index < self.end

    @property
    def is_block(self) -> bool:
        return self.tag in BLOCKS or "-" in self.tag

    @property
    def link_share(self) -> float:
        return self.links / self.text if self.text else 0.0


def look(node: Node) -> tuple[Node | None, str, str]:
    """What siblings made from one template have in common."""
    classes = node.element.get("class", "").split()
    return node.parent, node.tag, re.sub(r"\d+", "", classes[0]) if classes else ""


def inside(node: Node, *tags: str) -> bool:
    return is_within(node.element, *tags)


def squeezed(text: str) -> str:
    return "".join(text.split())


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def _prose(node: Node) -> float:
    """The part of a block that is likely to be content, judged by the block alone."""
    if node.tag == "pre":
        return node.own
    unlinked = 1 - node.own_links / node.own
    likely = min(node.own / _SURE_SIZE, 1)
    least = 0.7 if node.tag in _WRITTEN else 0
    if likely > least and not _PUNCTUATION.search(node.words):
        likely *= 0.5
    likely = max(likely, least)
    return node.own * likely * (1 if unlinked > 0.6 else max(unlinked**2, 0.05))


def _visit(
    nodes: list[Node], node: Node, words: list[str], linked: list[str], in_link: bool
) -> None:
    """Add `node` and its subtree. Inline text goes to `words`, which are the nearest block's."""
    nodes.append(node)
    element, tag = node.element, node.tag
    is_block = tag in BLOCKS or "-" in tag
    if is_block:
        words, linked = [], []
    elif tag == "a" and element.get("href") is not None:
        in_link = True
    if tag == "pre" and element.find(".//div") is None:
        words += raw_text(element).split()  # its thousands of coloured spans tell nothing
    else:
        if (text := element.text) and not text.isspace():
            words.append(text)
            if in_link:
                linked.append(text)
        for child in element[:]:
            if len(child) or ((text := child.text) and not text.isspace()):
                _visit(nodes, Node(child, node, len(nodes)), words, linked, in_link)
            if (text := child.tail) and not text.isspace():
                words.append(text)
                if in_link:
                    linked.append(text)
    node.end = len(nodes)
    if is_block and words:
        node.words = " ".join(" ".join(words).split())
        node.own = _size(node.words)
        if len(linked) == len(words):
            node.own_links = node.own
        elif linked:
            node.own_links = _size(" ".join(" ".join(linked).split()))
        node.own_prose = _prose(node)


def measure(top: Element) -> list[Node]:
    """`top` and every element with content under it, in document order."""
    nodes: list[Node] = []
    _visit(nodes, Node(top, None, 0), [], [], False)
    add_up(nodes)
    return nodes


def is_latin(nodes: list[Node]) -> bool:
    """Whether the blocks are mostly in an alphabet of one byte a letter."""
    blocks = [node for node in nodes if node.own]
    return sum(node.own for node in blocks) < 1.3 * sum(len(node.words) for node in blocks)


def flow_of(nodes: list[Node]) -> list[int]:
    """For each node that stands between two paragraphs of one run, the index of the first."""
    flow = [0] * len(nodes)
    last: dict[Node | None, Node] = {}
    for node in nodes:
        if node.own > _LEAST_PARAGRAPH and node.tag == "p" and 3 * node.own_links < node.own:
            before, last[node.parent] = last.get(node.parent), node
            if before and sum(n.own for n in nodes[before.end : node.index]) < _LONGEST_INSET:
                flow[before.end : node.end] = [before.index] * (node.end - before.end)
    return flow


def add_up(nodes: list[Node]) -> None:
    """Work out each subtree's totals from its blocks' own sizes."""
    for node in nodes:
        node.text, node.links, node.prose = node.own, node.own_links, node.own_prose
    for node in reversed(nodes):
        if node.text and (parent := node.parent):
            parent.text += node.text
            parent.links += node.links
            parent.prose += node.prose
