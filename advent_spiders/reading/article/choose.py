"""The last word on each block of a page: the rules' draft, as the model corrects it."""

from __future__ import annotations

from copy import deepcopy
from itertools import islice, pairwise

from advent_spiders.reading.article import model
from advent_spiders.reading.article.boilerplate import Reason
from advent_spiders.reading.article.features import Blocks, Draft
from advent_spiders.reading.article.measure import Node, is_latin
from advent_spiders.reading.article.products import PRICE
from advent_spiders.reading.html.embeds import EMBED
from advent_spiders.reading.html.tree import HEADINGS, Element, empty

_MOST_BLOCKS = 5_000
_LEAST_TEXT = 1_000  # too little to choose among
_LONGEST_MENU_ITEM = 100
_LONGEST_CELL = 600
_LEAST_SCORE = -200
_NEAR = 12  # blocks


def _doubtful(draft: Draft) -> list[Node]:
    """The blocks for the model to judge; none on a page unlike those that it learnt from."""
    verdicts = draft.verdicts
    blocks = [node for node in draft.nodes if node.own and verdicts[node.index] < Reason.TRIMMED]
    nodes = [n for n in blocks if verdicts[n.index] < Reason.SIDEBAR or n.own > _LONGEST_MENU_ITEM]
    # Beside a piece of writing, comments and other headlines are just that.
    has_flow = any(lead and not verdicts[lead] for lead in set(draft.flow))
    if draft.is_story or has_flow:
        nodes = [node for node in nodes if verdicts[node.index] != Reason.COMMENT]
    if draft.is_story or (has_flow and draft.is_dated):
        nodes = [n for n in nodes if not verdicts[n.index] or n.own_links < 0.8 * n.own]
    is_fit = 1 < len(nodes) <= _MOST_BLOCKS and sum(node.own for node in nodes) > _LEAST_TEXT
    return nodes if is_fit and is_latin(nodes) else []


def _wholes(nodes: list[Node]) -> list[Node]:
    """Tables, listings and numbered lists, which mislead when a part is missing."""
    found: list[Node] = []
    for node in nodes:
        if node.tag in ("table", "pre", "ol", "dl") and not (found and found[-1].holds(node)):
            is_frame = node.tag == "table" and node.element.find(".//table") is not None
            if not is_frame:
                found.append(node)
    return found


def _corrected(draft: Draft, doubtful: list[Node]) -> list[Node]:
    verdicts, nodes = draft.verdicts, draft.nodes
    scores = model.trained().scores(Blocks(draft, doubtful))
    kept = {node for node, score in zip(doubtful, scores, strict=True) if score > _LEAST_SCORE}
    if not kept:
        return []
    drafted = [node for node in doubtful if not verdicts[node.index]]
    # What an author set among the paragraphs stays, whatever it looks like.
    kept.update(n for n in drafted if (lead := draft.flow[n.index]) and nodes[lead] in kept)
    if draft.headline and not verdicts[draft.headline.index]:
        kept.update(n for n in nodes[draft.headline.index : draft.headline.end] if n.own)
        below = islice((node for node in drafted if node.index >= draft.headline.end), _NEAR)
        kept.update(islice((n for n in below if n.own < 80 and PRICE.search(n.words)), 1))
    for whole in _wholes(nodes):
        parts = [node for node in nodes[whole.index : whole.end] if node.own]
        is_code = whole.tag == "pre" and not verdicts[whole.index]
        # A table with a long cell may lay out the page, menus and all.
        least = whole.text / 3 if any(node.own > _LONGEST_CELL for node in parts) else 0
        if is_code or sum(node.own for node in parts if node in kept) > least:
            kept.update(node for node in parts if verdicts[node.index] == verdicts[whole.index])
    for title, following in pairwise(drafted):
        if title.tag in HEADINGS and following in kept and following.tag not in HEADINGS:
            kept.add(title)
    return [node for node in nodes if node in kept]


def _frames(draft: Draft) -> list[Node]:
    """What holds each frame or file after the headline: a short notice may be only its label."""
    holders = {embed.getparent() for embed in draft.nodes[0].element.iter(EMBED)}
    after = draft.nodes[draft.headline.index if draft.headline else 0 :]
    return [n for n in after if n.element in holders and draft.verdicts[n.index] <= Reason.AFTER]


def _take_out(node: Node) -> None:
    empty(node.element)
    if node.tag in ("li", "td", "th"):  # the others keep their numbers and columns
        node.element.tag = node.tag


def _silence(element: Element, holders: set[Element]) -> None:
    """Take out a block's own words, but not the blocks within it."""
    element.text = None
    for child in element:
        child.tail = None
        if child not in holders and child.tag != EMBED:
            empty(child)


def _bring_up(price: list[Node], headline: Node, kept: list[Node]) -> None:
    """A price that stands beside the name may come after all the prose in the markup."""
    between = (node.own for node in kept if headline.end <= node.index < price[0].index)
    if sum(between) > _LEAST_TEXT:
        for node in reversed(price):
            headline.element.addnext(line := deepcopy(node.element))
            line.tag, line.tail = "p", None
            _take_out(node)


def choose(draft: Draft) -> Element:
    """Empty what is not content, and give the element that holds the rest."""
    nodes, verdicts = draft.nodes, draft.verdicts
    doubtful = [] if draft.is_settled else _doubtful(draft)
    kept = _corrected(draft, doubtful) if doubtful else []
    kept = kept or [node for node in nodes if node.own and not verdicts[node.index]]
    if not kept:
        return nodes[0].element
    frames = _frames(draft) if sum(node.own for node in kept) < _LEAST_TEXT else []
    kept = sorted({*kept, *frames, *draft.spared}, key=lambda node: node.index)
    holders: set[Node] = set()
    for node in kept:
        while node not in holders:
            holders.add(node)
            node = node.parent or node
    top = draft.best
    while top.parent and not (top.holds(kept[0]) and top.holds(kept[-1])):
        top = top.parent
    written, elements = set(kept), {node.element for node in holders}
    index = top.index
    while index < top.end:
        node = nodes[index]
        index += 1
        parent = node.parent or node
        if node in holders or node is top:
            if node.own and node not in written:
                _silence(node.element, elements)
        elif (node.text and node.is_block) or verdicts[node.index] not in (
            0,
            verdicts[parent.index],
        ):
            _take_out(node)
            index = node.end
    if draft.headline and draft.price:
        _bring_up(draft.price, draft.headline, kept)
    return top.element
