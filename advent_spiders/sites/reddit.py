"""Reddit posts and communities."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

from scrapy import Request

from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import header
from advent_spiders.pace import Pace
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, Post, as_list, facts
from advent_spiders.services.reddit import (
    ARCHIVE,
    ARCHIVED,
    FRAGMENT,
    MANNERS,
    SITE,
    RedditClient,
    address_of,
)
from advent_spiders.services.requests import get, post_form
from advent_spiders.sites._forum import ForumReader
from advent_spiders.sites._reddit_text import Item, about, day, grow, opened
from advent_spiders.sites._thread import More, Thread

_MAX_REQUESTS = 40
_RESERVE = 50
"""Requests that a long thread leaves for later calls."""
_BATCH = 100


class RedditReader(RedditClient, ForumReader):
    """A post with its comment tree, one comment with its replies, or a community's posts."""

    name = "read_reddit"
    site = "Reddit"
    pattern = re.compile(
        r"https?://(?:redd\.it/(?P<short>[a-z0-9]+)|(?:(?:www|old|new|np|m|sh)\.)?reddit\.com"
        r"(?:(?:/r/(?P<community>\w+)|/u(?:ser)?/[\w-]+)?(?:/s/(?P<share>\w+)"
        r"|/(?:comments|gallery)/(?P<id>[a-z0-9]+)(?:/[^/?#]*(?:/(?P<comment>[a-z0-9]+))?)?)"
        r"|/r/(?P<listed>\w+)(?:/(?P<order>best|hot|new|top|rising))?|(?P<other>(?:/[^?#]*)?)))/?(?:[?#]|$)",
        re.I | re.A,
    )
    examples = (
        "https://www.reddit.com/r/ModSupport/comments/1641krf/",
        "https://old.reddit.com/r/ModSupport/comments/1641krf/title/jy5va23/?context=3",
        "https://www.reddit.com/r/ModSupport/s/AbCd123",
        "https://redd.it/1641krf",
        "https://www.reddit.com/r/Python/top/?t=week",
    )
    # The general reader would pass for a browser.
    falls_back = False
    signs_in = True
    manners = MANNERS
    spares = ("arctic-shift",)
    checked_against = (
        "three recorded pages and excerpts of comments and of the archive (2026); recorded JSON "
        "(2016); further comments and communities, other clients' source (2026)"
    )

    key = focus = community = ""
    sort: str | None = None

    async def read(self, match: re.Match[str]) -> Document:
        asked = dict(parse_qsl(urlsplit(match.string).query))
        if match["listed"]:
            return await self._community(
                match["listed"], (match["order"] or "hot").lower(), asked.get("t", "")
            )
        if match["other"] is not None:
            return await self._other(match["other"], urlsplit(match.string).query)
        if match["share"]:
            match = await self._shared(match.string)
        self.key, self.focus = (match["id"] or match["short"]).lower(), match["comment"] or ""
        self.community, self.sort = match["community"], asked.get("sort")
        sources = {"reddit-api": self._json} if self.signed_in else {}
        sources |= {"reddit-page": self._pages, "arctic-shift": self._archived}
        thread, url = await self.first_of(sources), f"{SITE}/comments/{self.key}/"
        for key in {more.parent for more in thread.more} & thread.comments.keys():
            comment = thread.comments[key]
            comment.note = facts(comment.note, f"more replies: {url}comment/{key[3:]}/")
        how = "Reddit counts deleted and removed ones, but does not show them."
        if thread.more:
            how = f"Read the address that a heading gives, or {url}?sort=new (or old) for others."
            how += "" if self.signed_in else " With a reddit_session cookie far more come at once."
        elif not thread.comments:
            how = "None came: they may be deleted, or try again with useCache: false."
        if self.focus:
            if f"t1_{self.focus}" not in thread.comments:
                raise AdventError(Code.NOT_FOUND, "The post has no such comment.", f"Read {url}.")
            how = f"This is one comment's branch; the whole thread is at {url}."
        elif self.via == "arctic-shift":
            how = "The archive lacks them; try again when Reddit answers."
        return await self.write(thread, url, how)

    def policy(self) -> dict[str, Any]:
        # A search may read many threads at once.
        pace = Pace("reddit", gap=min(self.config.site_gap, 0.2), burst=10)
        return super().policy() | {"pace": pace}

    async def _shared(self, url: str) -> re.Match[str]:
        request = Request(SITE + urlsplit(url).path, meta={"dont_redirect": True})
        target = urljoin(SITE, header(await self.fetch(request), "Location"))
        if not (self.pattern and (match := self.pattern.match(target)) and match["id"]):
            raise AdventError(Code.NOT_FOUND, "This share link leads to no post.", "Check it.")
        return match

    async def _unfold(
        self, thread: Thread, load: Callable[[Thread], Awaitable[None]], url: str
    ) -> None:
        """Have `load` take up the first of `thread.more`, for as long as may be."""
        async with self.optional("Not all comments were loaded"):
            for _ in range(_MAX_REQUESTS):
                if not thread.more:
                    break
                self.afford(url, _RESERVE)
                await load(thread)

    def _comments(self, focus: str) -> Request:
        path = f"/comments/{self.key}" + (f"/_/{focus}" if focus else "")
        return self.api(f"{path}.json", {"limit": 500, "sort": self.sort})

    async def _json(self) -> Thread:
        request = self._comments(self.focus)
        posts, comments = await self.fetch_json(request)
        thread = opened(posts["data"]["children"][0]["data"])
        grow(thread, comments["data"]["children"])
        await self._unfold(thread, self._more_json, request.url)
        return thread

    async def _more_json(self, thread: Thread) -> None:
        if batch := [more for more in thread.more if more.cursor][:_BATCH]:
            params = {"api_type": "json", "link_id": f"t3_{self.key}", "sort": self.sort}
            params["children"] = ",".join(more.cursor for more in batch)
            answer = await self.fetch_json(self.api("/api/morechildren.json", params))
            things = answer["json"]["data"]["things"]
        else:
            batch = thread.more[:1]
            answer = await self.fetch_json(self._comments(batch[0].parent[3:]))
            things = answer[1]["data"]["children"]
        grow(thread, things)
        done = set(batch)
        thread.more = [more for more in thread.more if more not in done]

    async def _fragment(self, request: Request) -> tuple[list[Item], Thread]:
        from advent_spiders.sites import _reddit_page

        return await self.parsed(_reddit_page.read, await self.fetch(request))

    async def _first_comments(self, community: str) -> Thread:
        url = f"{SITE}/svc/shreddit/comments/r/{community}/t3_{self.key}"
        return (await self._fragment(get(url, {"sort": self.sort}, headers=FRAGMENT)))[1]

    async def _arrive(self) -> Thread:
        """A whole page wants the visitor's cookie, which any fragment sets: comments, if known."""
        try:
            if self.community and not self.focus:
                return await self._first_comments(self.community)
            card = f"{SITE}/svc/shreddit/community-hover-card/reddit"
            await self.fetch(Request(card, headers=FRAGMENT))
        except AdventError as error:
            if error.status != 404:
                raise
        return Thread()

    async def _other(self, path: str, query: str) -> Document:
        """Any other page, as the general reader would write it."""
        await self._arrive()
        document = await self.document(await self.fetch(Request(f"{SITE}{path}?{query}")))
        if document.shell or document.redirect:
            message = "Reddit sent a page that is empty until its scripts run."
            raise AdventError(
                Code.BLOCKED, message, "To search it, use `web` with engines: reddit."
            )
        return document

    async def _pages(self) -> Thread:
        shown = await self._arrive()
        url = f"{SITE}/comments/{self.key}/" + (f"comment/{self.focus}/" if self.focus else "")
        try:
            posts, on_page = await self._fragment(get(url, {"sort": self.sort}))
        except AdventError as error:
            if error.status == 404:
                error.details.setdefault("reason", "unavailable")
            raise
        post = {post["id"]: post for post in posts}[self.key]
        thread = opened(post)
        shown = shown if shown.comments else on_page
        if self.focus and not shown.comments:
            raise AdventError(Code.LAYOUT_CHANGED, "Reddit sent this page without its comments.")
        if thread.total and not shown.comments:
            async with self.optional("The comments could not be read"):
                shown = await self._first_comments(post["subreddit"])
        thread.comments, thread.more = shown.comments, shown.more
        await self._unfold(thread, self._more_html, url)
        return thread

    async def _more_html(self, thread: Thread) -> None:
        # Further top-level comments come many at a time, and a branch's few.
        more = min(thread.more, key=lambda more: bool(more.parent))
        request = Request(SITE + more.url)
        if more.cursor:
            headers = FRAGMENT | {"Origin": SITE, "Referer": f"{SITE}/comments/{self.key}/"}
            request = post_form(request.url, {"cursor": more.cursor}, headers)
        found, before = (await self._fragment(request))[1], len(thread.comments)
        # A branch may hold only deleted comments.
        if not found.comments and not (more.cursor and more.parent):
            raise AdventError(Code.LAYOUT_CHANGED, "Reddit sent none where it had promised more.")
        for comment in found.comments.values():
            comment.parent = comment.parent or more.parent
        thread.add(found.comments.values())
        thread.more.remove(more)
        if len(thread.comments) > before:
            thread.more += (
                More(one.url, one.cursor, one.parent or more.parent) for one in found.more
            )

    async def _from_archive(self, path: str, **params: object) -> Any:
        answer = await self.ask_third_party("Arctic Shift", get(f"{ARCHIVE}/{path}", params))
        return answer["data"]

    async def _archived(self) -> Thread:
        if (posts := await self._from_archive("posts/ids", ids=self.key)) == []:
            raise AdventError(Code.NOT_FOUND, "The Arctic Shift archive has no copy.")
        thread = opened(posts[0])
        self.call.warn(ARCHIVED)
        async with self.optional("The comments could not be read"):
            asked = {"link_id": f"t3_{self.key}", "parent_id": self.focus or None, "limit": 9999}
            grow(thread, await self._from_archive("comments/tree", **asked))
        return thread

    async def _community(self, name: str, order: str, span: str) -> Document:
        """Its first page of posts, for the span of time that `?t=week` names."""

        async def by_json() -> list[Item]:
            answer = await self.fetch_json(self.api(f"/r/{name}/{order}.json", {"t": span or None}))
            return [row["data"] for row in answer["data"]["children"]]

        async def by_page() -> list[Item]:
            url = f"{SITE}/svc/shreddit/community-more-posts/{order}/"
            params = {"name": name, "t": span.upper() or None}
            if not (posts := (await self._fragment(get(url, params, headers=FRAGMENT)))[0]):
                message = f"Reddit listed no posts: r/{name} may be empty, private or misspelt."
                raise AdventError(Code.LAYOUT_CHANGED, message, "Search it with engines: reddit.")
            return posts

        sources = {"reddit-api": by_json} if self.signed_in else {}
        posts = await self.first_of(sources | {"reddit-page": by_page})
        lines = (facts(post["title"], about(post), day(post), address_of(post)) for post in posts)
        document = Document("", MARKDOWN, f"r/{name}: {order}", site=self.site)
        return await self.compose(document, [Post(as_list(lines))], SITE)
