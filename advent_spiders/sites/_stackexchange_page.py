"""A Stack Exchange question's page, in the shape that the API gives."""

from __future__ import annotations

from html import escape
from typing import Any

from advent_spiders.reading.html.pager import next_url
from advent_spiders.reading.html.tree import Element, text_of
from advent_spiders.sites._tree import Tree, first, markup, select, text_at, value_at

_LEFT = "data-remaining-comments-count"


def read(body: bytes, content_type: str, url: str, include_links: bool) -> dict[str, Any] | None:
    root = Tree(body, content_type, url).root
    asked = first(root, "#question")
    if asked is None or first(asked, ".js-post-body") is None:
        return None
    count = value_at(root, "#answers-header h2", "data-answercount")
    return _post(asked) | {
        "title": escape(text_at(root, "#question-header h1")),
        "tags": list(map(text_of, select(asked, ".post-taglist .post-tag"))),
        "notice_text": text_at(asked, ".js-post-notice"),
        "answer_count": int(count) if count.isdecimal() else 0,
        "answers": list(map(_post, select(root, "#answers .answer"))),
        "next_url": next_url(root, url, url),
        "folded": first(root, "a.js-show-link.comments-link:not(.dno)") is not None,
        "remaining": sum(int(one.attrib[_LEFT] or 0) for one in select(root, f"[{_LEFT}]")),
    }


def _post(post: Element) -> dict[str, Any]:
    # The signature of an editor comes before the author's.
    signature = (select(post, ".post-signature") or [post])[-1]
    name = text_at(signature, ".user-details [itemprop=name]") or text_at(
        signature, ".user-details a"
    )
    return {
        "answer_id": post.get("data-answerid"),
        "body": markup(first(post, ".js-post-body")),
        "owner": {"display_name": escape(name)},
        "day": value_at(signature, ".relativetime", "title")[:10],
        "score": post.get("data-score"),
        "is_accepted": "accepted-answer" in post.get("class", "").split(),
        "comments": [
            {
                "body": markup(first(comment, ".comment-copy")),
                "owner": {"display_name": escape(text_at(comment, ".comment-user"))},
            }
            for comment in select(post, "li.comment")
        ],
    }
