"""Recognise a page's boilerplate (menus, banners, share bars) by its tags, roles and names."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from lxml import etree

from advent_spiders.reading.article.measure import Node
from advent_spiders.reading.html.class_names import class_words, is_marked_content, names_in
from advent_spiders.reading.html.tree import (
    BLOCKS,
    HEADINGS,
    Element,
    empty_all,
    is_within,
    raw_text,
    text_of,
)

_TAGS = frozenset({"nav", "footer", "aside", "dialog", "menu"})
_PLAIN = frozenset({"p", "li", "span", "strong", "b", "em", "i", "ul", "td", "tr"})
_ROLES = frozenset(
    {
        *("navigation", "banner", "contentinfo", "complementary", "dialog", "alertdialog"),
        *("search", "menu", "menubar", "toolbar", "tooltip"),
    }
)
_NAMES = re.compile(
    r"""\b(?:
      \w*nav|navbar|navigation|navbox|\w*menus?|\w*crumbs?|\w*sidebar\w*|side\ bar|\w*footer\w*|foot
    | masthead|topbar|top\ bar|toolbar|(?:site|global|main)\ header|skip|pagination|pager|toc
    | table\ of\ contents|prev|previous|next\ (?:post|article)|dropdown|rail|aside
    | cookies?|consent|gdpr|onetrust|cookie\w+|popup|popover|modal|lightbox|drawer|tooltip
    | share(?!able|d\b|holder)\w*|sharing|social\w*|addthis|follow
    | newsletter|subscribe|subscription|sign\ ?up|login
    | related\w*|recommend\w*|recirc\w*|trending|popular|more\ (?:stories|news|articles|from|posts)
    | read\ (?:more|next|also)|outbrain|taboola|ads?|adv|advert\w*|sponsor\w*|promo|cta
    | comments?|comment(?:list|form)|disqus|respond|feedback|rating|vote|reactions?
    | author|byline|bio|(?:post|entry|article)\ (?:meta|info|date)|tags|taglist|catlinks
    | tuijian|fenxiang|daohang|pinglun|xgxw|xgyd|xgwz|banquan|erweima|qr\ ?code
    | copyright|disclaimer|disclosure|signature|noprint|nocontent|credits?|reviews
    )\b""",
    re.VERBOSE,
)
# Shops put these in a drawer or a modal, which a click opens.
_DETAILS = re.compile(r"product (?:details?|description|spec\w*) (?:modal|drawer|popup)")
_COOKIE_NOTICE = re.compile(
    r"(?:we|(?:this|our) (?:web ?)?site)(?: and our partners)? uses? cookies|本网站使用 ?cookie",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"note|admonition|callout|warning|\btip\b|caution|alert|notice|danger|important|\bhint|attention"
    r"|example|fact ?box|info ?box|\binfo$|注意|警告|提示"
)
# What a box among the paragraphs says when it is what its name suggests.
_GIVEAWAY = re.compile(
    r"\b(?:subscribe|newsletter|sign (?:up|in)|log ?in|uses? cookies|advertis\w+|sponsored|ads?"
    r"|share (?:this|on|it)|follow us|read (?:more|next|also)|continues below|affiliate)\b"
    r"|^\W*(?:share|related)\W*$|广告|扫码|二维码|分享到|关注我们",
    re.IGNORECASE,
)
_SURELY_BOILERPLATE = re.compile(r"consent|gdpr|onetrust|dialog|outbrain|taboola|lure")
_NEVER_CONTENT = re.compile(r"cookie|consent|onetrust|gdpr|foot|comment|disclaimer|dialog")
_MADE_OF_LINKS = re.compile(
    r"nav|menu|toc|crumb|shar|social|tag|pag|prev|skip|follow|drop|tooltip|contents|read more"
)
LURE = re.compile(
    r"(?:related|similar|recommended|popular|trending) "
    r"(?:articles|posts|stories|news|products|items)"
    r"|you (?:may|might) also|(?:customers|people) (?:also|who)|customer reviews|frequently bought"
    r"|recently viewed|most (?:read|popular)\W*$|recommended for you"
    r"|share this|leave a (?:reply|comm)"
    r"|(?:相关|热门|推荐|延伸)(?:新闻|文章|阅读|推荐|报道|资讯)\W*$|猜你喜欢|関連記事",
    re.IGNORECASE,
)
_ALSO_CARDS = frozenset({"cta", "promo", "footer"})
_LEAST_PROSE = 100
_LONGEST_FOOTER = 10_000
_MENU = re.compile("nav|menu|dropdown")
_LARGE_MENU, _LEAST_PARAGRAPHS = 5, 3
_MOST_RETRIES = 4


class Reason(IntEnum):
    """Why the rules leave a node out, roughly from the least sure reason to the surest."""

    KEPT, BEFORE, AFTER, PLEA, LINKS, RELATED, CREDIT, COMMENT = range(8)
    SIDEBAR, OVERLAY, FOOTER, MENU = range(8, 12)  # where a short line is never content
    TRIMMED = 12  # not open to doubt


_REASONS = {
    Reason.TRIMMED: "lure",
    Reason.MENU: "header|masthead",
    Reason.COMMENT: "comment|disqus|respond|review|rating",
    Reason.RELATED: "related|recommend|recirc|trending|popular|more|read|prev|next",
    Reason.CREDIT: "author|byline|bio|meta|info$|date|tag|credit|discl|signature",
    Reason.SIDEBAR: "side|rail|complem",
    Reason.PLEA: "cta|promo|^ad|sponsor|newsl|subscr|sign|login|feedback|vote|react",
    Reason.OVERLAY: "modal|popup|popover|dialog|drawer|lightbox|tooltip|dropdown",
    Reason.LINKS: "toc|table|shar|social|follow|crumb|pag",
    Reason.FOOTER: "foot|cookie|consent|gdpr|onetrust|copyright",
}


@lru_cache(maxsize=1_024)
def reason_for(kind: str) -> Reason:
    if kind == "contentinfo":
        return Reason.FOOTER
    return next((v for v, words in _REASONS.items() if re.search(words, kind)), Reason.MENU)


@lru_cache(maxsize=8_192)
def _boilerplate_word(words: str) -> str:
    match = _NAMES.search(words)
    return match[0] if match else ""


@lru_cache(maxsize=4_096)
def _boilerplate_name(value: str) -> str:
    names = names_in(value)
    if "roduct" in value and any(map(_DETAILS.search, names)):
        return ""
    return next(filter(None, map(_boilerplate_word, names)), "")


def _id_is_a_title(element: Element, name: str) -> bool:
    """Manuals make ids from headings: a section about cookies is not a cookie banner."""
    if element.tag in HEADINGS or element.tag in ("dt", "a", "span", "tr", "li"):
        return True
    heading = next((child for child in element[:4] if child.tag in HEADINGS), None)
    if heading is None or name.startswith("comment"):
        return False
    words = re.findall(r"[a-z]+", text_of(heading).lower())
    return "".join(re.findall(r"[a-z]+", name.lower())).endswith("".join(words) or " ")


def _is_authors(element: Element) -> bool:
    """Whether an aside or a footer is the text's own: a warning, notes, a quotation's source."""
    if element.tag not in ("aside", "footer"):
        return False
    if element.tag == "footer" and is_within(element, "blockquote", "figure"):
        return True
    names = (
        *names_in(element.get("class", "")),
        element.get("role", ""),
        element.get("aria-label", "").lower(),
    )
    return any(map(_NOTE.search, names)) and not any(
        map(_NEVER_CONTENT.search, (n.replace("footnote", "") for n in names))
    )


def boilerplate_kind(element: Element) -> str:
    """The word that marks `element` as boilerplate, or ""."""
    tag, classes = element.tag, element.get("class", "")
    if tag in _TAGS:
        return "" if _is_authors(element) else str(tag)
    if (role := element.get("role")) in _ROLES:
        return str(role)
    if classes and (word := _boilerplate_name(classes)):
        return word
    name = element.get("id")
    if name and (word := _boilerplate_name(name)) and not _id_is_a_title(element, name):
        return word
    return ""


def empty_large_menus(body: Element) -> None:
    """Menus are often half of a page's elements. Where there is prose, spare the work on them."""
    menus: list[Element] = []
    walk = etree.iterwalk(body, events=("start",), tag=("nav", "header", "footer", "ul", "p"))
    paragraphs = 0
    for _, element in walk:
        if element.tag == "p":
            paragraphs += paragraphs < _LEAST_PARAGRAPHS and len(raw_text(element)) > 60
        elif element.tag == "ul" and not _MENU.search(boilerplate_kind(element)):
            continue
        elif next(islice(element.iter("a"), _LARGE_MENU, None), None) is not None:
            is_whole = next(element.iter("h1", "main", "article", "pre"), None) is None
            is_pages = not is_within(element, "main", "article")
            is_terse = all(len(p.text or "") < 300 for p in element.iter("p"))
            if is_whole and is_pages and is_terse and not _is_authors(element):
                menus.append(element)
                walk.skip_subtree()
    if paragraphs >= _LEAST_PARAGRAPHS:
        empty_all(menus)


def is_main(element: Element) -> bool:
    return element.tag == "main" or element.get("role") == "main"


def _in_sentence(node: Node) -> bool:
    block = node
    while block.tag not in BLOCKS and block.parent:
        block = block.parent
    is_label = block.tag in HEADINGS or block.tag in ("td", "th", "dt")
    return is_label or block.own > len(text_of(node.element).encode()) + 60


def _opens_with_lure(node: Node, nodes: list[Node]) -> bool:
    """Whether a box begins with words such as `You may also like` or `We use cookies`."""
    if node.tag not in ("div", "section") or not node.text or node.own:
        return False
    for first in nodes[node.index + 1 : min(node.index + 6, node.end)]:
        if first.own:
            break
    else:
        return False
    if node.text < 1_000 < nodes[0].text - node.text and _COOKIE_NOTICE.match(first.words):
        return True
    return first.own < min(60, node.text) and bool(LURE.match(first.words))


def _has_header(table: Element) -> bool:
    return table.find(".//th") is not None and table.find(".//table") is None


def _kind_in_place(node: Node, nodes: list[Node], headline: Node | None) -> str:
    """As boilerplate_kind, but not misled by a wrapper or a word that merely has such a name."""
    kind = boilerplate_kind(node.element)
    if not kind and node.tag not in ("div", "section", "header"):
        return ""
    has_headline = headline is not None and node.holds(headline)
    if not kind and node.tag == "header" and not has_headline:
        owner = next(node.element.iterancestors("article", "main", "section"), None)
        kind = "header" if owner is None else ""
    if not kind and not has_headline and _opens_with_lure(node, nodes):
        kind = "lure"
    is_value = node.tag in ("td", "dt", "dd") and node.text < 100 and not node.links
    if not kind or is_value or is_main(node.element):
        return ""
    is_prose = node.link_share < 0.1 and node.prose > max(
        0.8 * node.text, 80 if node.tag == "p" else 200
    )
    is_prose = is_prose or (node.link_share < 0.25 and node.prose > max(0.6 * node.text, 1_000))
    if is_prose and node.tag not in _TAGS and _MADE_OF_LINKS.search(kind):
        return ""
    if (has_headline or "sidebar" in kind) and node.element.find(".//main") is not None:
        return ""
    if node.tag not in BLOCKS and not node.text:
        return "" if _in_sentence(node) else kind
    if has_headline and node.prose > 0.1 * nodes[0].prose and not _is_menu(kind, [node]):
        return ""
    if node.prose > 0.2 * nodes[0].prose and not kind.startswith("comment"):
        large = (n.element for n in nodes[node.index : node.end] if 2 * n.prose > node.prose)
        if any(is_main(element) or is_marked_content(element) for element in large):
            return ""
    return kind


def _shows_itself(kind: str, node: Node, nodes: list[Node]) -> bool:
    """Whether there is more than a name to say that a box among the paragraphs is boilerplate."""
    if _SURELY_BOILERPLATE.search(kind) or node.link_share > 0.3:
        return True
    if not node.text and next(node.element.iter("a"), None) is not None:
        return True
    lines = (n.words for n in nodes[node.index : node.end] if 0 < n.own < 200)
    return next(node.element.iter("form"), None) is not None or any(map(_GIVEAWAY.search, lines))


def _closes_a_text(node: Node) -> bool:
    """Whether a box without links comes after the paragraphs of its own parent."""
    if node.links or not node.parent or not node.parent.parent:
        return False
    above = islice(node.element.itersiblings(preceding=True), 3)
    return any(element.tag == "p" and len(raw_text(element)) > 60 for element in above)


def _is_menu(kind: str, group: list[Node]) -> bool:
    """Whether `group` is what its name says, however much of the page it takes."""
    links, text = sum(node.links for node in group), sum(node.text for node in group)
    return bool(_MADE_OF_LINKS.search(kind)) and links > 0.8 * text


def _titled_cards(group: list[Node], nodes: list[Node]) -> set[Node]:
    """Page builders make a page's own items from the widget that others use for one banner."""
    titles: dict[str, dict[str, list[Node]]] = {}
    for node in group:
        title = next((n for n in nodes[node.index : node.end] if n.tag in HEADINGS), None)
        if title and node.tag == "div" and node.link_share < 0.5:
            style = class_words(node.element).partition(",")[0]
            titles.setdefault(style, {}).setdefault(title.words, []).append(node)
    rows = (row for row in titles.values() if len(row) > 4)
    return {node for row in rows for alike in row.values() for node in alike}


def find_boilerplate(
    nodes: list[Node], flow: list[int], headline: Node | None, *, keep_comments: bool
) -> list[tuple[str, Node]]:
    """The outermost pieces of boilerplate, each with the word that marks it."""
    found: dict[str, list[Node]] = {}
    kept: list[Node] = []

    def scan(outer: Node) -> None:
        index = outer.index + 1
        while index < outer.end:
            node = nodes[index]
            if node.tag in _PLAIN and not node.element.keys():
                index += 1
                continue
            is_whole = node.tag in ("pre", "code") or node is headline
            kind = "" if is_whole else _kind_in_place(node, nodes, headline)
            is_inset = kind and (flow[index] or ("side" in kind and _closes_a_text(node)))
            if is_inset and not _shows_itself(kind, node, nodes):
                kind = ""
            is_whole = is_whole or (node.tag == "aside" and _is_authors(node.element))
            # In a table of data, names such as `author` and `rating` are its columns'.
            is_whole = is_whole or (node.tag == "table" and _has_header(node.element))
            if kind and not (keep_comments and kind.startswith("comment")):
                found.setdefault(kind, []).append(node)
                index = node.end
            else:
                kept.append(node)
                index = node.end if is_whole else index + 1

    scan(nodes[0])
    for kind in _ALSO_CARDS & found.keys():
        cards = _titled_cards(found[kind], nodes)
        found[kind] = [node for node in found[kind] if node not in cards]
    # If one word would take most of the page, this site uses it for something else.
    for _ in range(_MOST_RETRIES):
        sizes = {kind: sum(node.prose for node in group) for kind, group in found.items()}
        rest = nodes[0].prose - sum(sizes.values())
        is_bare = rest < _LEAST_PROSE
        least = max(rest / 2, _LEAST_PROSE)
        if not is_bare and any(n.prose > least and is_marked_content(n.element) for n in kept):
            break
        doubtful = (
            kind
            for kind, group in found.items()
            if is_bare
            or not (_NEVER_CONTENT.search(kind) or _is_menu(kind, group))
            or ("foot" in kind and sizes[kind] > max(5 * rest, _LONGEST_FOOTER))
        )
        kind = max(doubtful, key=sizes.__getitem__, default="")
        # A short post may be all that its page has to say.
        is_post = is_bare and not (
            _MADE_OF_LINKS.search(kind) or reason_for(kind) >= Reason.OVERLAY
        )
        if not kind or sizes[kind] <= 1.5 * rest + (0 if is_post else _LEAST_PROSE):
            break
        for node in found.pop(kind):
            scan(node)
    return [(kind, node) for kind, group in found.items() for node in group]
