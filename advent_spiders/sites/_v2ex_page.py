"""A V2EX topic's page. Runs in worker processes."""

from __future__ import annotations

import re

from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.html.posts import Post, counted, facts
from advent_spiders.reading.html.tree import Element
from advent_spiders.sites._thread import Comment, Thread
from advent_spiders.sites._tree import Tree, first, markup, select, text_at, value_at


def read(body: bytes, content_type: str, url: str, include_links: bool) -> Thread:
    root = Tree(body, content_type, url).root
    header = select(root, ".header > h1")[0].getparent()
    assert header is not None
    author = text_at(header, "small a[href^='/member/']")
    text = markup(first(root, ".cell .topic_content"))
    thread = Thread(text_at(header, "h1"), Comment("", author, _day(header, "small"), text))
    thread.about = text_at(header, "a[href^='/go/']")
    thread.postscripts = [
        Post(markup(first(added, ".topic_content")), facts("Postscript", _day(added, ".fade")))
        for added in select(root, ".subtle")
    ]
    thread.add(map(_reply, select(root, ".cell[id^='r_']")))
    stated = re.match(r"\d+", text_at(root, "#Main .cell > span.gray"))
    thread.total = int(stated[0]) if stated else 0
    if bool(thread.total) != bool(thread.comments):
        raise ValueError("replies")
    return thread


def _day(part: Element, css: str) -> str:
    return iso_day(value_at(part, f"{css}[title], {css} [title]", "title") or text_at(part, css))


def _reply(row: Element) -> Comment:
    text = markup(select(row, ".reply_content")[0])
    reply = Comment(row.attrib["id"], text_at(row, "a.dark"), _day(row, ".ago"), text)
    reply.number = int(text_at(row, "span.no"))
    thanks = re.search(r"\d+", text_at(row, "span.small.fade"))
    reply.note = counted(thanks and thanks[0], "thank")
    return reply
