"""Read a thread as its posts, each under its author's name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from advent_spiders.reading.article.boilerplate import boilerplate_kind
from advent_spiders.reading.article.bylines import bylines, have_own_titles
from advent_spiders.reading.article.measure import Node, squeezed
from advent_spiders.reading.html.class_names import class_words, is_marked_content, names_in
from advent_spiders.reading.html.tree import Element, become, empty_all, text_of

_BODY = re.compile(
    r"(?:^| )(?:(?:post|message|msg|comments?|reply|response|answer|topic|thread|question|usertext"
    r"|discussion) ?(?:text content|body|content|text|message|msg|txt|entry|copy)"
    r"|bb wrapper|cooked|commtext|t f|user content"
    r"|ips rich text|postcolor|kmsg(?:text)?|markdown body)"
    r"(?: (?:inner|wrap|wrapper|container|html|\w{1,2}))*$"
)
_NAMING_ATTRIBUTES = frozenset({"class", "id", "data-role", "component", "data-testid"})
_CONTAINERS = frozenset({"div", "td", "article", "section", "blockquote", "span", "dd", "p"})
_NOT_A_POST = re.compile(r"sidebar|\bside$|signature|related|recommend|similar|modal|trending")
_TRAPPINGS = re.compile(r"signature|\bsig\b|expand link|quote expand|\bedit(?:ed)?\b|\bbuttons\b")
_NOTICE = re.compile(r"\b(?:alert|notices?|announcements?|banner|dismiss\w*)\b")
_CLAUSE_END = re.compile(r"[.!?,:。，！？：]")
_LEAST_SHARE = 0.25  # of the page's prose, for the posts to be what the page is about
_LEAST_SIGNED = 0.3  # of the posts; repeated blocks without authors are a listing
_MOST_GUESSES = 4
_LEAST_OPENING = 100
_QUOTE_OPENING = 80


@lru_cache(maxsize=4_096)
def _names_a_body(value: str) -> bool:
    return any(_BODY.search(name) for name in names_in(value))


def _is_body(element: Element) -> bool:
    return any(
        value in ("text", "commentText", "articleBody")
        if name == "itemprop"
        else name in _NAMING_ATTRIBUTES and _names_a_body(value)
        for name, value in element.items()
    )


def _size(node: Node) -> int:
    return node.text or len(text_of(node.element))


def _named_bodies(nodes: list[Node]) -> list[Node]:
    """The innermost elements that the markup calls a post's text, and their lookalikes."""
    named = {node for node in nodes if node.tag in _CONTAINERS and _is_body(node.element)}
    looks = Counter((node.tag, node.element.get("class")) for node in named)
    marked: list[Node] = []
    skip_to = 1
    for node in nodes:
        if node.index < skip_to:
            continue
        classes = node.element.get("class")
        within = bool(marked) and marked[-1].holds(node)
        aside = node.prose < 0.5 * nodes[0].prose and _NOT_A_POST.search(class_words(node.element))
        if aside or (within and node.tag == "blockquote" and node not in named):
            skip_to = node.end
        elif (
            node in named
            or (classes and looks[node.tag, classes] > 2 and not within)
            or (classes == "content" and within)
        ):
            marked.append(node)
    return _innermost(marked)


def _innermost(marked: list[Node]) -> list[Node]:
    found: list[tuple[Node, int]] = []  # last first
    for node in reversed(marked):
        first = len(found)
        while first and node.holds(found[first - 1][0]):
            first -= 1
        size, inner = _size(node), found[first:]
        # A small marked part, such as a quotation, does not make its post a mere wrapper.
        is_wrapper = any(n.element.get("class") == "content" for n, _ in inner) or (
            sum(part for _, part in inner) > 0.1 * size
        )
        if size and not is_wrapper:
            found[first:] = [(node, size)]
    return [node for node, _ in reversed(found)]


def _repeated_bodies(nodes: list[Node]) -> Iterator[list[Node]]:
    """Where no name helps: the repeated kinds of element that hold the prose and little else."""
    groups: dict[tuple[str, str, str], list[Node]] = {}
    for node in nodes:
        if node.text and node.parent and node.tag in _CONTAINERS:
            classes = node.element.get("class", "").split() or [node.element.get("id", "")]
            names = (re.sub(r"\d+", "", " ".join(classes[:count])) for count in (2, 1))
            for name in filter(None, dict.fromkeys(names)):
                group = groups.setdefault((node.tag, name, node.parent.tag), [])
                if not group or not group[-1].holds(node):
                    group.append(node)
    total = nodes[0].prose
    large = (
        g for g in reversed(groups.values()) if len(g) > 1 and 2 * sum(n.prose for n in g) > total
    )
    ranked = sorted(
        large, key=lambda g: -sum(n.prose for n in g) / (sum(n.text for n in g) + total)
    )
    for rank, group in enumerate(ranked[:_MOST_GUESSES]):
        # In a list of threads, the linked titles outweigh the notes beside them.
        links = sum(node.own_links for node in nodes[group[0].index : group[-1].end])
        if sum(node.text - node.links for node in group) <= links:
            return
        # A later guess must leave out little, or replies would be lost.
        held = sum(node.prose for node in group) / sum(node.prose for node in ranked[0])
        if not rank or (len(group) > 3 and held > 0.8 and len(group) > 0.9 * len(ranked[0])):
            yield group


def _is_written(node: Node) -> bool:
    """Whether a box is all paragraphs, whatever it is called."""
    is_prose = node.prose > max(0.6 * node.text, _LEAST_OPENING) and node.link_share < 0.2
    is_titled = node.element.find(".//h1") is not None
    return is_prose and not is_titled and node.tag not in ("nav", "footer", "dialog")


def _opening_post(
    nodes: list[Node], headline: Element | None, first: Node, opening: str
) -> list[Element]:
    """The question, on sites that mark it up differently from the replies."""
    title = "" if headline is None else squeezed(text_of(headline))
    if not title or title[:30] in opening or opening[:20] in title:
        opening = ""
    index = next((node.end for node in nodes if node.element is headline), 1)
    between: list[Node] = []
    # The page's description quotes it, unless that is the first of the posts.
    quoted = (n for n in nodes[index : first.end] if opening and opening in squeezed(n.words))
    lead = next(quoted, None)
    is_first = lead is not None and first.holds(lead)
    while index < first.index:
        node = nodes[index]
        index += 1
        if node.holds(first):
            continue
        names = ",".join((class_words(node.element), *names_in(node.element.get("id", ""))))
        kind = boilerplate_kind(node.element)
        is_own = headline is not None and not is_first and _is_written(node)
        is_boilerplate = kind and not (is_own and not _NOT_A_POST.search(kind))
        is_notice = _NOTICE.search(names) and node.element.find(".//time") is None
        if (is_boilerplate or is_notice) and not (lead and node.holds(lead)):
            index = node.end
        else:
            between.append(node)
    total = sum(node.own_prose for node in between if node.own > _LEAST_OPENING / 2)
    # Without a headline to start from, a few lines may be the site's own.
    if total < _LEAST_OPENING * (4 if headline is None else 1):
        return [lead.element] if lead in between else []
    return [max(reversed(between), key=lambda node: node.prose / (node.text + total)).element]


def _trappings(post: Node, nodes: list[Node]) -> list[Element]:
    """Signatures, edit notes and buttons inside a post."""
    found = []
    index = post.index + 1
    while index < post.end:
        node = nodes[index]
        words = class_words(node.element)
        is_minor = node.text and node.prose < 0.5 * post.prose and boilerplate_kind(node.element)
        if is_minor or "signature" in words or (node.text < 200 and _TRAPPINGS.search(words)):
            found.append(node.element)
            index = node.end
        else:
            index = node.end if node.tag in ("pre", "code") else index + 1
    return found


def _clauses(element: Element) -> list[str]:
    pieces = (piece for text in element.itertext() for piece in _CLAUSE_END.split(str(text)))
    return [clause for piece in pieces if len(clause := squeezed(piece)) > 10]


def _shorten_quotes(post: Element, said: set[str]) -> None:
    """Cut a quotation of an earlier post to its opening, which is enough to place the reply."""
    walk = etree.iterwalk(post, events=("start",), tag="blockquote")
    repeats = []
    for _, quote in walk:
        if quote is not post:
            walk.skip_subtree()
            clauses = _clauses(quote)
            if sum(len(c) for c in clauses if c in said) > 0.6 * sum(map(len, clauses)):
                repeats.append(quote)
    for quote in repeats:
        text = " ".join(" ".join(map(str, quote.itertext())).split())
        if len(text) > 1.5 * _QUOTE_OPENING:
            end = text.rfind(" ", _QUOTE_OPENING // 2, _QUOTE_OPENING)
            become(quote, "blockquote", f"{text[: end if end > 0 else _QUOTE_OPENING]} …")
    said.update(_clauses(post))


def _signed_posts(nodes: list[Node]) -> tuple[list[Node], list[str]]:
    """The posts and their bylines, by the surest method that finds authors."""
    named = _named_bodies(nodes)
    is_enough = sum(map(_size, named)) >= _LEAST_SHARE * nodes[0].prose
    # A lone post that the markup calls an article's body is an article.
    is_unanswered = len(named) == 1 and is_enough and not is_marked_content(named[0].element)

    def candidates() -> Iterator[list[Node]]:
        if len(named) > 1 and is_enough:
            yield named
        yield from _repeated_bodies(nodes)
        if (len(named) > 2 and not is_enough) or is_unanswered:
            yield named

    for posts in filter(None, candidates()):
        signed = bylines(posts, nodes, surely_posts=posts is named)
        if sum(map(bool, signed)) >= max(_LEAST_SIGNED * len(posts), min(len(posts), 2)):
            return ([], []) if have_own_titles(posts, nodes) else (posts, signed)
    return [], []


def thread_content(nodes: list[Node], headline: Element | None, opening: str) -> list[Element]:
    """A thread's title and its posts, each under a heading; nothing if the page is not one."""
    posts, signed = _signed_posts(nodes)
    if not posts:
        return []

    elements = _opening_post(nodes, headline, posts[0], opening)
    first = [*elements, posts[0].element]
    if headline is not None and not any(
        e in headline.iterancestors() or e.tag == "h1" for e in first
    ):
        headline.tag = "h1"
        elements.insert(0, headline)
    # On question-and-answer sites, comments hang from the answers.
    minor = ["comment" in class_words(post.element) for post in posts]
    has_answers = minor.count(False) > 1
    said: set[str] = set()
    for post, byline, is_comment in zip(posts, signed, minor, strict=True):
        empty_all(_trappings(post, nodes))
        _shorten_quotes(post.element, said)
        elements.append(heading := etree.Element("div"))
        if byline:
            become(heading, "h3" if is_comment and has_answers else "h2", byline)
        elements.append(post.element)
    return elements
