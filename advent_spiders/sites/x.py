"""X profiles and posts."""

from __future__ import annotations

import re
from typing import Any

from scrapy.http import Response

from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import status_error
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, Post, as_html, counted, facts
from advent_spiders.services.requests import get
from advent_spiders.services.x_post import XPost, from_fxtwitter, from_syndication
from advent_spiders.services.x_session import SIGN_IN, Session, obstacle
from advent_spiders.site_spider import UseGenericReader
from advent_spiders.sites._forum import ForumReader

_SYNDICATION = "https://cdn.syndication.twimg.com/tweet-result"
_POSTS = 10
_PAGES = 4
_NOT_USERS = (
    "about|compose|download|explore|home|i|jobs|login|logout|messages|notifications|privacy"
    "|search|settings|share|signup|tos"
)


class XReader(ForumReader):
    """A post or article with its thread and replies. With a login, also a profile."""

    name = "read_x"
    signs_in = True
    pattern = re.compile(
        r"https?://(?:(?:www|mobile)\.)?(?:x|twitter)\.com/"
        r"(?:(?:(?:\w{1,15}|i/web)/status(?:es)?|(?!i/)\w{1,15}/article)/(?P<post>\d{1,20})(?:[/?#]|$)"
        rf"|(?!(?:{_NOT_USERS})\b)@?(?P<user>\w{{1,15}})/?(?:[?#]|$))",
        re.I | re.A,
    )
    examples = (
        "https://twitter.com/jack/status/20?s=20",
        "https://x.com/XDevelopers",
        "https://x.com/onfireweb3/article/2126092652013654240",
    )
    falls_back = False
    spares = ("fxtwitter",)
    checked_against = (
        "three recorded API replies, and excerpts of the syndication's and FxTwitter's (2026); the "
        "requests are twscrape 0.20's; an article's body by login, other clients' source"
    )

    key = 0

    async def read(self, match: re.Match[str]) -> Document:
        error = obstacle(self.process)
        if match["user"]:
            if error:
                raise UseGenericReader(f"{error.message} {error.hint}")
            return await self._profile(await Session.open(self), match["user"])
        self.key = int(match["post"])
        sources = {} if error else {"x-api": self._signed_in}
        sources |= {"x-syndication": self._syndicated, "fxtwitter": self._from_fxtwitter}
        return await self._write(await self.first_of(sources))

    def check(self, response: Response) -> None:
        if response.status == 401:
            raise status_error(response, Code.LOGIN_REQUIRED, "the post is protected.", SIGN_IN)
        super().check(response)

    async def _profile(self, session: Session, name: str) -> Document:
        self.via = "x-api"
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
            posts += (_as_post(post, "pinned" * (post.key in user.pinnedIds)) for post in recent)
        title = f"{user.displayname} (@{user.username})"
        return await self.compose(Document("", MARKDOWN, title, site="X"), posts, user.url)

    async def _signed_in(self) -> list[XPost]:
        session = await Session.open(self)
        shown = await session.conversation(self.key)
        if not (post := next((post for post in shown if post.key == self.key), None)):
            raise _gone("it is deleted or protected.")
        if not post.is_whole:
            async with self.optional("The article's body is missing"):
                post.article = await session.article(self.key) or post.article
        return shown

    async def _syndicated(self) -> list[XPost]:
        """What X gives to pages that embed a post."""
        params = {"id": self.key, "lang": "en", "token": "a"}
        request = get(_SYNDICATION, params, meta={"plain": True, "logins": False})
        try:
            tweet = await self.fetch_json(request)
        except AdventError as error:
            if error.status == 404:
                raise _gone("it is deleted, or the address is wrong.") from None
            raise
        if tweet == {} or tweet["__typename"] == "TweetTombstone":
            if said := (tweet.get("tombstone") or {}).get("text", {}).get("text"):
                raise _gone(said.removesuffix(" Learn more"))
            # It withholds some live posts too.
            message = "X withholds this post: it may be deleted, or need a login."
            raise AdventError(Code.NOT_FOUND, message, SIGN_IN)
        shown = [from_syndication(one) for one in (tweet.get("parent"), tweet) if one]
        parts = shown + [one.quoted for one in shown if one.quoted]
        # Only its replies show whether a post goes on as a thread.
        if shown[0].parent or shown[-1].replies or not all(one.is_whole for one in parts):
            async with self.optional("X's own copy was not completed"):
                shown, self.via = await self._from_fxtwitter(*shown), "x-syndication+fxtwitter"
        return shown

    async def _from_fxtwitter(self, *known: XPost) -> list[XPost]:
        chain: dict[int, XPost] = {}
        replies: dict[int, XPost] = {}

        async def load(what: str, key: int, cursor: str | None = None) -> tuple[bool, Any]:
            """Whether it brought anything new, and the cursor for more if there is one."""
            request = get(f"https://api.fxtwitter.com/2/{what}/{key}", {"cursor": cursor})
            answer = await self.ask_third_party("FxTwitter", request)
            before = len(chain) + len(replies)
            for posts, statuses in (
                (chain, [answer["status"], *(answer.get("thread") or ())]),
                (replies, answer.get("replies") or ()),
            ):
                for post in map(from_fxtwitter, statuses):
                    if post.key:
                        posts.setdefault(post.key, post)
            return len(chain) + len(replies) > before, (answer.get("cursor") or {}).get("bottom")

        try:
            _, cursor = await load("conversation", self.key)
        except AdventError as error:
            if error.code not in (Code.NOT_FOUND, Code.SERVER_ERROR):
                raise
            # It now and then misses a live post's conversation.
            _, cursor = await load("status", self.key)
        post = chain[self.key]
        for one in known:
            chain.setdefault(one.key, one)
        async with self.optional("The author's thread may go on"):
            last = post
            # A long thread comes in parts.
            for _ in range(_PAGES):
                if not last.replies or not (await load("thread", last.key))[0]:
                    break
                last = chain[max(chain)]
            else:
                self.call.warn(f"The author's thread may go on: read {last.url}.")
        async with self.optional(""):
            for _ in range(_PAGES):
                direct = sum(one.parent == post.key for one in replies.values())
                if not cursor or direct >= post.replies:
                    break
                grew, cursor = await load("conversation", self.key, cursor)
                cursor = grew and cursor
        others = [one for one in replies.values() if one.key not in chain]
        return [chain[key] for key in sorted(chain)] + others

    async def _write(self, shown: list[XPost]) -> Document:
        known = {post.key: post for post in shown}
        post, posts = known[self.key], []
        last = post
        for one in shown:
            note = "earlier in the thread" if one.key < post.key else ""
            if (one.parent, one.author) == (last.key, post.author):
                last = one  # the author's own thread is part of the post
            elif one.key > post.key:
                note = f"reply to @{known[one.parent].author}" if one.parent in known else "reply"
            posts.append(_as_post(one, note))
        if not post.is_whole:
            self.call.warn(f"This is only the start of a long post or article. {SIGN_IN}")
        if parent := shown[0].parent:
            self.call.warn(f"The thread starts earlier: read https://x.com/i/web/status/{parent}.")
        how = f"With a login to x.com, search for conversation_id:{post.key} with engines: x."
        self.cut(sum(one.parent == post.key for one in shown), post.replies, "replies", how)
        document = Document("", MARKDOWN, post.title, f"@{post.author}", post.day, "X")
        return await self.compose(document, posts, post.url)


def _gone(why: str) -> AdventError:
    hint = "Check the address, or try archive: true. A protected post needs a login to x.com."
    message = f"X does not show this post: {why}"
    return AdventError(Code.NOT_FOUND, message, hint, details={"reason": "unavailable"})


def _as_post(post: XPost, note: str = "") -> Post:
    return Post(post.html(), facts(f"@{post.author}", post.day, note))
