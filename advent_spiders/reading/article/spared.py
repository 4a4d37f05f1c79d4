"""What carries a page's meaning, and so stays whatever its wrapper is called."""

from __future__ import annotations

from itertools import islice, pairwise
from urllib.parse import unquote

from advent_spiders.reading.article.boilerplate import LURE
from advent_spiders.reading.article.measure import Node, inside, squeezed
from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.html.tree import BLOCKS, HEADINGS, Element, is_within, text_of

_NEAR_HEADLINE = 12  # blocks
_LEAST_STANDFIRST, _LONGEST_STANDFIRST = 40, 600
_LONGEST_MARK, _LONGEST_NOTE, _LARGEST_CARD = 8, 3_000, 400


def standfirst(nodes: list[Node], headline: Node, body: Node, opening: str) -> list[Node]:
    """The sentence under the headline: it comes next, or the page's description quotes it."""
    blocks = list(islice((n for n in nodes[headline.end : body.end] if n.own), _NEAR_HEADLINE))
    for place, node in enumerate(blocks):
        if not _LEAST_STANDFIRST < node.own < _LONGEST_STANDFIRST or 3 * node.own_links > node.own:
            continue
        is_quoted = len(opening) >= 20 and squeezed(node.words).startswith(opening)
        is_next = place == 0 and not iso_day(node.words) and not inside(node, "figure", "li", "nav")
        # A byline is mostly names, and a dateline figures.
        words = node.words.split()
        is_sentence = 2 * sum(word[0].isupper() or word[0].isdigit() for word in words) < len(words)
        if is_quoted or (is_next and is_sentence):
            key = squeezed(node.words)
            later = islice((n for n in nodes[node.end : body.end] if n.own), 4 * _NEAR_HEADLINE)
            return [] if any(key in squeezed(n.words) for n in (headline, *later)) else [node]
    return []


def _is_card(node: Node, nodes: list[Node]) -> bool:
    """A link with a title and a line about it, and no date as a teaser of news has."""
    lines = [n.words for n in nodes[node.index : node.end] if n.own]
    is_linked = node.links or node.element.find(".//a[@href]") is not None
    is_titled = 1 < len(lines) < 5 and node.text < _LARGEST_CARD
    return bool(is_linked) and is_titled and not any(map(iso_day, lines))


def link_cards(nodes: list[Node], body: Node) -> list[Node]:
    """Rows of cards that the author's own heading or paragraph introduces, with that heading."""
    children: dict[Node | None, list[Node]] = {}
    for node in nodes[body.index : body.end]:
        if node.text:
            children.setdefault(node.parent, []).append(node)
    found: list[Node] = []
    for siblings in children.values():
        if not any(n.tag == "h1" or (n.tag == "p" and n.own_prose > 40) for n in siblings):
            continue
        for above, box in pairwise(siblings):
            if box.tag in ("p", "nav", "footer", "aside") or not box.links:
                continue
            row = children.get(box, [])
            while len(row) == 1:
                row = children.get(row[0], [])
            is_introduced = above.tag in (*HEADINGS, "p") and not LURE.match(above.words)
            if is_introduced and len(row) > 1 and all(_is_card(card, nodes) for card in row):
                found += (above, box)
    return found


def _is_mark(link: Element) -> bool:
    """Whether a link is a note's number or sign, and not words that lead to a section."""
    label = text_of(link)
    is_raised = link.find("sup") is not None or is_within(link, "sup")
    is_stated = "noteref" in link.get("role", "")
    return 0 < len(label) <= _LONGEST_MARK and (is_raised or is_stated or label[0] in "[*†‡")


def notes(nodes: list[Node], verdicts: bytearray) -> list[Node]:
    """The blocks that the marks in the kept text point to."""
    kept = [n.element for n in nodes if n.tag in ("a", "sup") and not verdicts[n.index]]
    names: set[str] = set()
    for mark in (a for a in kept if "#" in a.get("href", "") and _is_mark(a)):
        names.add(unquote(mark.get("href", "").partition("#")[2]))
        names.update(map(str, mark.xpath("../@*[starts-with(name(), 'data-')]")))
    # In the margin, a numbered list needs no link.
    numbers = {text_of(mark) for mark in kept if mark.tag == "sup"}
    lists = nodes[0].element.iterfind(".//aside/ol") if numbers else ()
    blocks: set[Element | None] = {each for each in lists if each.get("start", "1") in numbers}
    if not (names := names - {""}) and not blocks:
        return []
    for target in nodes[0].element.iter():
        if (target.get("id") or target.get("name")) in names:
            blocks.add(
                target if target.tag in BLOCKS else next(target.iterancestors(*BLOCKS), None)
            )
    return [node for node in nodes if node.element in blocks and node.text < _LONGEST_NOTE]
