"""A Hacker News item, from its page or from Algolia's copy. Runs in worker processes."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urljoin

from advent_spiders.reading.html.posts import as_html, as_list, counted, facts
from advent_spiders.reading.html.tree import Element, empty_all, text_of
from advent_spiders.sites._thread import Comment, More, Thread, nested
from advent_spiders.sites._tree import Tree, first, markup, select, text_at, value_at

ITEM = "https://news.ycombinator.com/item?id="
# A link's text is its address, cut short.
_SHORTENED = re.compile(r'<a href="([^"]+)"[^>]*>http[^<]*\.\.\.</a>')


def _whole_links(html: str) -> str:
    return _SHORTENED.sub(r'<a href="\1">\1</a>', html)


def read(body: bytes, content_type: str, url: str, include_links: bool) -> Thread:
    root = Tree(body, content_type, url).root
    empty_all(select(root, ".reply"))
    item = select(root, ".fatitem")[0]
    opening = _comment(item)
    thread = Thread(text_at(item, ".titleline > a"), opening)
    if thread.title:
        link = urljoin(url, value_at(item, ".titleline > a", "href"))
        stated = re.findall(r"(\d+)\s+comment", text_at(item, ".subtext"))
        thread.total = int(stated[-1]) if stated else 0
        thread.about = facts(text_at(item, ".subtext .score"), not link.startswith(ITEM) and link)
        poll = zip(select(item, "td.comment"), select(item, "td.default .score"), strict=False)
        opening.body += as_list(f"{text_of(choice)}: {text_of(votes)}" for choice, votes in poll)
    else:
        thread.title = f"{opening.author} on: {text_at(item, '.onstory a')}"
        thread.about = f"A comment in {urljoin(url, value_at(item, '.onstory a', 'href'))}"
    rows = select(root, "tr.comtr")
    thread.add(nested((int(value_at(row, "td.ind", "indent")), _comment(row)) for row in rows))
    if thread.total and not rows:
        raise ValueError("comments")
    thread.more = [More(urljoin(url, a.get("href"))) for a in select(root, "a.morelink")]
    return thread


def _comment(row: Element) -> Comment:
    text = markup(first(row, ".commtext, .toptext")) or as_html(text_at(row, "div.comment"))
    author = text_at(row, ".hnuser, a[href^='user?id=']")
    day = value_at(row, ".age", "title")[:10]
    return Comment(row.get("id", ""), author, day, _whole_links(text))


def from_algolia(item: dict[str, Any]) -> Thread:
    thread = Thread(item["title"] or f"A comment by {item['author']}", _node(item))
    story = not item["title"] and f"A comment in {ITEM}{item['story_id']}"
    thread.about = facts(counted(item.get("points"), "point"), item.get("url"), story)
    waiting = list(item["children"])
    for node in waiting:
        waiting += node["children"]
    thread.add(map(_node, waiting))
    return thread


def _node(node: dict[str, Any]) -> Comment:
    author, text = node.get("author") or "", _whole_links(node.get("text") or "")
    return Comment(str(node["id"]), author, node["created_at"][:10], text, str(node["parent_id"]))
