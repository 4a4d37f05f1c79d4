"""Find what does not belong inside the element that holds the main content."""

from __future__ import annotations

import re
from collections import Counter
from statistics import median_low

from advent_spiders.reading.article.boilerplate import LURE
from advent_spiders.reading.article.measure import Node, inside
from advent_spiders.reading.html.tree import HEADINGS

_POINTER = re.compile(
    r"(?:read (?:more|also|next)|also read|related(?: \w+)?|more|don.t miss|recommended"
    r"|(?:相关|延伸|推荐)阅读)\s*[:：|]",
    re.IGNORECASE,
)
_CONTROL = re.compile(
    r"(?:\W*(?:back to top|print|share|tweet|advertisement|loading|close|show (?:more|less)"
    r"|add to (?:cart|bag|basket|wish ?list)|skip to [\w ]+|copy link"
    r"|打印(?:本页|此页)?|关闭(?:窗口|本页)?|返回顶部|字号|分享到?|收藏|点赞|举报|广告|展开(?:全文)?|收起))+\W*",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"\W{0,3}(?:(?:责任编辑|责编|编辑|校对|审核|关键[字词]|标签|[上下]一[篇条]"
    r"|tags?|topics|filed under|in this article)\s*[:：>]"
    r"|(?:follow|like) (?:us|me|@?\w+(?: \w+)?) on (?:twitter|facebook|x\b)"
    r"|(?:sign up|subscribe) (?:for|to) .{0,40}newsletter)",
    re.IGNORECASE,
)
_LEAST_COPY = 100
_LEAST_HEADLINE = 35


def _is_cited(node: Node) -> bool:
    """Whether a list follows a heading or paragraph of the author's, as references do."""
    above = node.element.getprevious()
    introduced = above is not None and (above.tag in HEADINGS or above.tag == "p")
    first = node.element[0] if node.tag == "div" and len(node.element) else node.element
    is_plain = first.tag in ("ul", "ol", "p") and node.element.find(".//img") is None
    leads_away = any(not a.get("href", "#").startswith("#") for a in node.element.iter("a"))
    return introduced and is_plain and leads_away


def link_lists(nodes: list[Node], *, is_story: bool) -> list[Node]:
    """Lists of links at either end are menus; those amid the prose belong to it.

    In a story, a row of linked headlines leads to other stories wherever it stands.
    """
    if nodes[0].tag in ("ul", "ol"):  # its first and last links are items like the rest
        return []
    found = []
    best, before, skip_to = nodes[0], 0.0, 0
    for node in nodes[1:]:
        before += node.own_prose
        is_list = node.tag in ("div", "ul", "section", "ol") and node.link_share > 0.6
        if not is_list or node.index < skip_to:
            continue
        inner = nodes[node.index - best.index : node.end - best.index]
        tags = Counter(n.tag for n in inner)
        titles = [n.own for n in inner if n.tag in HEADINGS and n.own]
        # Short titles are names: of a round-up's picks, say, or a manual's chapters.
        teases = is_story and len(titles) > 1 and median_low(titles) > _LEAST_HEADLINE
        if not teases and 0.01 * best.prose < before < 0.95 * best.prose - node.prose:
            continue
        if not teases and _is_cited(node):
            skip_to = node.end
        elif tags["a"] > 1 and not (tags["pre"] or tags["table"] or tags["h1"]):
            found.append(node)
            skip_to = node.end
    return found


def buttons(nodes: list[Node], *, in_forum: bool) -> list[Node]:
    """Short links that every item repeats, such as `Reply`, and the page's own controls."""
    found = []
    groups: dict[str, list[Node]] = {}
    for node in nodes:
        if not 0 < node.own < 40 or node.own != node.text or node.tag not in ("div", "p", "li"):
            continue
        is_link = 2 * node.own_links > node.own
        is_control = (is_link or node.tag == "div") and _CONTROL.fullmatch(node.words)
        if (in_forum or is_link or is_control) and not inside(node, "td", "pre", "dd"):
            if is_control:
                found.append(node)
            else:
                words = re.sub(r"\d+", "", node.words) if in_forum else node.words
                groups.setdefault(words, []).append(node)
    return found + [node for group in groups.values() if len(group) > 3 for node in group]


def pointers(nodes: list[Node]) -> list[Node]:
    """Lines such as `Read more: …`, which a publisher sets between a story's paragraphs."""
    linked = (node for node in nodes if 2 * node.own_links > node.own == node.text)
    return [node for node in linked if _POINTER.match(node.words)]


def sign_offs(nodes: list[Node]) -> list[Node]:
    """Tags, desk credits and pleas to subscribe, in the last lines of an article."""
    blocks = [node for node in nodes if node.own and node.own == node.text][3:][-8:]
    lines = (node for node in blocks if node.own < 200 and node.tag in ("p", "div"))
    return [node for node in lines if _SIGN_OFF.match(node.words)]


def tail(nodes: list[Node]) -> list[Node]:
    """What follows the content's end: all from a heading such as `Related posts` on."""
    blocks = [node for node in nodes if node.own and node.own == node.text]
    end, unread = len(blocks), 0.0
    for place in reversed(range(len(blocks))):
        node = blocks[place]
        unread += node.own_prose
        # The author's own sections may go on after a box in their midst.
        is_written = node.tag == "pre" or (node.own > 150 and not node.own_links)
        if is_written or unread > 0.2 * nodes[0].prose:
            break
        is_label = node.own < 60 and node.tag not in ("li", "td", "th", "dt", "dd")
        if is_label and LURE.match(node.words):
            end = place
    return blocks[end:]


def copies(nodes: list[Node]) -> list[Node]:
    """Boxes that a page repeats word for word, for another screen size or an endless carousel."""
    first: dict[int, list[Node]] = {}
    found: list[Node] = []
    start = nodes[0].index

    def words(node: Node) -> list[str]:
        return [n.words for n in nodes[node.index - start : node.end - start] if n.own]

    for node in nodes:
        if node.text < _LEAST_COPY or node.tag not in ("div", "section", "article", "li"):
            continue
        if found and found[-1].holds(node):
            continue
        alike = first.setdefault(node.text, [])
        if any(not other.holds(node) and words(other) == words(node) for other in alike[-8:]):
            # One line may well be true of several items; a title that comes twice is a copy.
            if len(words(node)) > 1 and not inside(node, "td", "dd", "li"):
                found.append(node)
        else:
            alike.append(node)
    return found
