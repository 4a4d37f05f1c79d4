"""Discourse's JSON as parts of a text."""

from __future__ import annotations

import re
from typing import Any

from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.html.posts import Post, as_list, counted, facts

_LIKE = 2
# A picture's file name and size, which show only under the mouse.
_PICTURE_META = re.compile(r'<div class="meta">(?:[^<]++|<(?!/?div))*+</div>')
_FORMULA = re.compile(r'<(span|div) class="math">([^<]*+)</\1>')


def as_post(post: dict[str, Any]) -> Post:
    number, parent = post["post_number"], post.get("reply_to_post_number")
    actions = post.get("actions_summary") or ()
    likes = next((action.get("count") for action in actions if action.get("id") == _LIKE), 0)
    heading = facts(
        f"#{number} {post.get('username') or ''}",
        iso_day(post.get("created_at") or ""),
        parent and f"reply to #{parent}",
        counted(likes, "like"),
        post.get("accepted_answer") and "accepted answer",
    )
    body = _FORMULA.sub(_formula, _PICTURE_META.sub("", post["cooked"]))
    # The text lists a poll's choices, with no votes.
    for poll in post.get("polls") or ():
        if votes := [f"{o['html']}: {o['votes']}" for o in poll["options"] if "votes" in o]:
            body += f"<p>Votes: {'; '.join(votes)}</p>"
    return Post(body, heading, (f"post_{number}",))


def _formula(match: re.Match[str]) -> str:
    return f'<{match[1]} data-tex="{match[2].replace(chr(34), "&quot;")}"></{match[1]}>'


def as_topics(topics: list[dict[str, Any]], root: str) -> Post:
    """Each topic with its address, which is all that a list is read for."""
    lines = (
        facts(
            topic["title"],
            counted(topic.get("posts_count"), "post"),
            iso_day(topic.get("last_posted_at") or ""),
            f"{root}/t/{topic.get('slug') or '-'}/{topic['id']}",
        )
        for topic in topics
    )
    return Post(as_list(lines))
