"""What the X reader and engine share, short of twscrape itself."""

from __future__ import annotations

import html
import importlib.util
from typing import TYPE_CHECKING

from advent_spiders.errors import AdventError, Code, missing_extra
from advent_spiders.reading.html.posts import counted, facts

if TYPE_CHECKING:
    from twscrape.models import Tweet

    from advent_spiders.core.process import Process

SIGN_IN = (
    "Ask the user to sign in to x.com: browser with action: login opens a window, or they can "
    "paste their x.com cookies, with auth_token and ct0, into set_cookies."
)
_TITLE = 100


def obstacle(process: Process) -> AdventError | None:
    """Why X's API cannot be asked yet, or None if it can."""
    if not importlib.util.find_spec("twscrape"):
        return missing_extra("X", "x")
    cookies = process.cookies.for_host("x.com")
    if missing := " or ".join(name for name in ("auth_token", "ct0") if name not in cookies):
        message = f"X's API needs a login, and no {missing} cookie is stored for x.com."
        return AdventError(Code.LOGIN_REQUIRED, message, SIGN_IN)
    return None


def text_of(post: Tweet) -> str:
    """The post's words, with its t.co links opened."""
    text = html.unescape(post.rawContent)
    for link in (post.retweetedTweet or post).links:
        if link.tcourl:
            text = text.replace(link.tcourl, link.url)
    return str(text)


def title_of(post: Tweet) -> str:
    line = text_of(post).strip().partition("\n")[0].strip() or f"@{post.user.username} on X"
    return line if len(line) <= _TITLE else f"{line[:_TITLE]}…"


def counts_of(post: Tweet) -> str:
    replies = (
        post.replyCount and f"{post.replyCount} {'reply' if post.replyCount == 1 else 'replies'}"
    )
    return facts(
        counted(post.likeCount, "like"),
        counted(post.retweetCount, "repost"),
        replies,
        counted(post.viewCount, "view"),
    )
