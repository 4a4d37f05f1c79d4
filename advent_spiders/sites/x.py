"""X profiles and posts."""

from __future__ import annotations

import re
from html import escape
from typing import TYPE_CHECKING

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, Post, as_html, counted, facts
from advent_spiders.services.x_access import counts_of, obstacle, text_of, title_of
from advent_spiders.services.x_session import Session
from advent_spiders.site_spider import SiteSpider, UseGenericReader

if TYPE_CHECKING:
    from twscrape.models import Tweet

_POSTS = 10
_NOT_USERS = (
    "about|compose|download|explore|home|i|jobs|login|logout|messages|notifications|privacy"
    "|search|settings|share|signup|tos"
)


class XReader(SiteSpider):
    """A profile with ten recent posts, or a post with its thread and ten replies."""

    name = "read_x"
    signs_in = True
    pattern = re.compile(
        r"https?://(?:(?:www|mobile)\.)?(?:x|twitter)\.com/"
        r"(?:(?:\w{1,15}|i/web)/status(?:es)?/(?P<post>\d{1,20})(?:[/?#]|$)"
        rf"|(?!(?:{_NOT_USERS})\b)@?(?P<user>\w{{1,15}})/?(?:[?#]|$))",
        re.I | re.A,
    )
    examples = ("https://x.com/XDevelopers", "https://twitter.com/jack/status/20?s=20")
    falls_back = False
    checked_against = "three recorded API replies (2026); the requests are twscrape 0.20's"

    async def read(self, match: re.Match[str]) -> Document:
        if error := obstacle(self.process):
            raise UseGenericReader(f"{error.message} {error.hint}")
        session = await Session.open(self)
        self.via = "x-api"
        if match["post"]:
            return await self._post(session, int(match["post"]))
        return await self._profile(session, match["user"])

    async def _profile(self, session: Session, name: str) -> Document:
        if not (user := await session.user(name)):
            raise AdventError(Code.NOT_FOUND, f"X has no account @{name}, or has suspended it.")
        counts = facts(
            counted(user.followersCount, "follower"),
            f"{user.friendsCount} following",
            counted(user.statusesCount, "post"),
            f"joined {user.created.date()}",
            user.location,
            *(link.url for link in user.descriptionLinks),
            user.protected and "protected: only its followers see its posts",
        )
        posts = [Post(as_html(user.rawDescription) + as_html(counts))]
        async with self.optional("The recent posts are missing"):
            recent = (await session.posts_by(user.id))[:_POSTS]
            posts += (_as_post(post, "pinned" * (post.id in user.pinnedIds)) for post in recent)
        title = f"{user.displayname} (@{user.username})"
        return await self.compose(Document("", MARKDOWN, title, site="X"), posts, user.url)

    async def _post(self, session: Session, key: int) -> Document:
        shown = await session.conversation(key)
        place = next((index for index, post in enumerate(shown) if post.id == key), None)
        if place is None:
            raise AdventError(Code.NOT_FOUND, "X has no such post: it is deleted or protected.")
        post, end = shown[place], place + 1
        # The author's own thread is part of the post, and is not counted among the replies.
        while end < len(shown) and shown[end].user.id == post.user.id:
            end += 1
        replies = shown[end:][:_POSTS]
        if max(post.replyCount, len(shown) - end) > _POSTS:
            self.call.warn(f"Only the first {len(replies)} replies are included.")
        posts = [
            *(_as_post(earlier, "earlier in the thread") for earlier in shown[:place]),
            *map(_as_post, shown[place:end]),
            *(_as_post(reply, "reply") for reply in replies),
        ]
        day = post.date.date().isoformat()
        document = Document("", MARKDOWN, title_of(post), f"@{post.user.username}", day, "X")
        return await self.compose(document, posts, post.url)


def _as_post(post: Tweet, note: str = "") -> Post:
    body = as_html(text_of(post))
    if quoted := post.quotedTweet:
        body += f"<blockquote>{as_html(f'@{quoted.user.username}: {text_of(quoted)}')}</blockquote>"
    body += "".join(f'<img alt="photo" src="{escape(photo.url)}">' for photo in post.media.photos)
    choices = getattr(post.card, "options", ())
    body += as_html(facts(*(f"{choice.label}: {choice.votesCount} votes" for choice in choices)))
    moving = counted(len(post.media.videos) + len(post.media.animated), "video")
    body += as_html(facts(moving and f"{moving}, not shown", counts_of(post), post.url))
    return Post(body, facts(f"@{post.user.username}", post.date.date(), note))
