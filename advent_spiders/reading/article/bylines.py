"""Who wrote each post of a thread, and when."""

from __future__ import annotations

import re
from collections.abc import Iterator

from advent_spiders.reading.article.measure import Node
from advent_spiders.reading.dates import iso_day, written_day
from advent_spiders.reading.html.class_names import class_words
from advent_spiders.reading.html.tree import Element, text_of

_AUTHOR = re.compile(
    r"\b(?:user ?name|author|poster|creator|nick(?: ?name)?|display name"
    r"|hnuser|authi|user)\b|(?:^|,)name(?:,|$)"
)
_PROFILE = re.compile(
    r"/(?:u|users?|members?|profile|people|usercenter)\b|action=profile|[?&]u(?:id)?=|space-uid",
    re.IGNORECASE,
)
_OTHER_DATE = re.compile(r"join|regist|since|edit|注册|编辑", re.IGNORECASE)
_ACTION = re.compile(r"reply|quote|(?:view )?profile|回复|引用|只看该作者", re.IGNORECASE)
_CLOCK = re.compile(r"\b\d\d?:\d\d\b")
_LONGEST_NAME = 40
_LEAST_TITLE = 24  # bytes
_LARGEST_FRAME = 3_000  # bytes of text around a post that may still be its own
_NEARBY = 40  # elements


def _surroundings(posts: list[Node], nodes: list[Node]) -> Iterator[list[Node]]:
    """For each post, the elements around it that belong to no other post."""
    for before, post, after in zip([None, *posts], posts, [*posts[1:], None], strict=False):
        frame = post
        while (up := frame.parent) and up.parent and up.text < post.text + _LARGEST_FRAME:
            if (before and up.holds(before)) or (after and up.holds(after)):
                break
            frame = up
        around = nodes[frame.index : post.index] + nodes[post.end : frame.end]
        if frame.parent and not any(node.tag == "a" for node in around):
            # The byline is in a row of its own, or replies are nested beside the text.
            start = max(before.end if before else 0, frame.index - _NEARBY, frame.parent.index)
            around += nodes[start : frame.index]
        yield around


def _name(element: Element) -> str:
    name = text_of(element)
    fits = 1 < len(name) <= _LONGEST_NAME and name[0] != "#" and not iso_day(name)
    return name if fits and not _ACTION.fullmatch(name) else ""


def _authors(parts: list[Element]) -> Iterator[str]:
    """Possible names, the surest first."""
    for element in parts:
        stated = element.get("data-author") or element.get("data-username") or element.get("author")
        yield (stated or "")[:_LONGEST_NAME]
    for element in parts:
        if element.get("itemprop") == "author":
            named = element.iterfind(".//*[@itemprop='name']")
            yield from map(_name, (*named, *element.iter("a"), element))
    for element in parts:
        if element.tag == "a" and _PROFILE.search(element.get("href", "")):
            yield _name(element)
    for element in parts:
        if _AUTHOR.search(class_words(element)):
            yield from map(_name, (*element.iter("a"), element))


def _dates(around: list[Node]) -> Iterator[str]:
    """Possible dates: in the page's words, unless those are relative, as in `2 days ago`."""
    for node in around:
        if node.tag == "time" and not _OTHER_DATE.search(node.parent.words if node.parent else ""):
            yield written_day(text_of(node.element)) or iso_day(node.element.get("datetime", ""))
    for node in around:
        if 0 < node.own < 120 and (day := written_day(node.words)) and not _is_other_date(node):
            yield day


def _is_other_date(node: Node) -> bool:
    """Whether a date is that of joining or editing, by its own words or the label before it."""
    label = node.element.getprevious()
    above = text_of(label) if label is not None else ""
    above = above if len(above) < 20 and not re.search(r"\d", above) else ""
    return bool(_OTHER_DATE.search(f"{above} {node.words} {class_words(node.element)}"))


def _unmarked_author(post: Node, around: list[Node]) -> str:
    """Old boards set a name in bold, with nothing else to mark it, beside the time of posting."""
    if not any(_CLOCK.search(node.words) for node in around if node.own < 120):
        return ""
    bold = (n for n in around if n.tag in ("b", "strong") and n.index < post.index)
    names = (_name(node.element) for node in bold)
    return next((name for name in names if name and name[-1] != ":" and name.count(" ") < 3), "")


def have_own_titles(posts: list[Node], nodes: list[Node]) -> bool:
    """Whether each post stands under a linked title of its own, as in a list of threads."""
    titles = set()
    for post, around in zip(posts, _surroundings(posts, nodes), strict=True):
        links = (n.element for n in around if n.tag == "a" and n.index < post.index)
        texts = (text_of(a) for a in links if "#" not in a.get("href", "#"))
        long = (text for text in texts if len(text.encode()) > _LEAST_TITLE)
        titles.add(next((t for t in long if not _CLOCK.search(t) and not iso_day(t)), ""))
    return len(posts) > 4 and len(titles - {""}) > 0.7 * len(posts)


def bylines(posts: list[Node], nodes: list[Node], *, surely_posts: bool) -> list[str]:
    """`author (date)` for each post, or "" where no author is shown."""
    found = []
    for post, around in zip(posts, _surroundings(posts, nodes), strict=True):
        author = next(filter(None, _authors([node.element for node in around])), "")
        if surely_posts and not author:
            author = _unmarked_author(post, around)
        date = next(filter(None, _dates(around)), "") if author else ""
        found.append(f"{author} ({date})" if date else author)
    return found
