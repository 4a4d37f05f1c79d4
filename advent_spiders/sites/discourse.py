"""Discourse forums, on any host."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import header, status_error
from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, Post, as_list, counted, facts
from advent_spiders.site_spider import SiteSpider, UseGenericReader
from advent_spiders.sites import _embedded

_GENERATOR = re.compile(rb"<meta [^<>]{0,40}content=.Discourse \d|id=.data-discourse-setup")
_MARKDOWN_TOPIC = re.compile(rb"\n\*\*Posts on this page:\*\* \d")
_HEAD_BYTES = 64_000
# A slug is never only digits, so /t/57/3 is the third post of topic 57.
_TOPIC = re.compile(
    r"(?P<root>[^?#]+?)/t/(?:(?!\d+(?:[/?#]|$))[^/?#]+/)?(?P<id>\d+)(?P<post>/\d+)?"
)
_LIST = re.compile(r"(?P<root>[^?#]+?)(?P<path>/(?:latest|top|hot|(?:c|tag)/[^?#]+?))/?(?:[?#]|$)")
_BATCH = 50
_MAX_POSTS = 2000
_LIKE = 2
# A picture's file name and size, which show only under the mouse.
_PICTURE_META = re.compile(r'<div class="meta">(?:[^<]++|<(?!/?div))*+</div>')
_FORMULA = re.compile(r'<(span|div) class="math">([^<]*+)</\1>')


class DiscourseReader(SiteSpider):
    """Every post of a Discourse topic, where the page holds twenty; and lists of topics."""

    name = "read_discourse"
    # Asked by API at once, because linux.do challenges requests for its pages.
    pattern = re.compile(
        r"https?://(?:linux\.do|meta\.discourse\.org)"
        r"(?:/t/(?:[^/?#]+/)?\d+(?:/\d+)?|/latest|/top|/hot|/(?:c|tag)/[^?#.]+)?/?(?:[?#]|$)",
        re.I,
    )
    examples = ("https://meta.discourse.org/latest", "https://linux.do/t/topic/847468/3")
    checked_against = (
        "recorded topics (2013, 2016, 2026) and a list; later posts, other clients' source"
    )

    async def read(self, match: re.Match[str]) -> Document:
        url = match.string
        return await self._read(
            url if urlsplit(url).path.strip("/") else urljoin(url, "/latest"), {}
        )

    @classmethod
    def recognises(cls, response: Response) -> bool:
        if _is_markdown(response):
            # Asked for Markdown, a forum gives one page of posts and no generator tag.
            topic = _MARKDOWN_TOPIC.search(response.body, 0, _HEAD_BYTES)
            return bool(topic or header(response, "X-Discourse-Route"))
        head = response.body[:_HEAD_BYTES]
        return b"iscourse" in head and bool(_GENERATOR.search(head))

    async def read_recognised(self, response: Response) -> Document:
        preloaded = {}
        if not _is_markdown(response):
            preloaded = await self.parsed(_embedded.discourse, response)
        try:
            return await self._read(response.url, preloaded)
        except AdventError as error:
            if error.code is Code.NOT_FOUND:  # the page itself is there
                raise UseGenericReader(error.message) from None
            raise

    def check(self, response: Response) -> None:
        if response.status == 403 and re.search(b"not_logged_in|invalid_access", response.body):
            raise status_error(response, Code.LOGIN_REQUIRED, "only members can read this")
        if response.status == 404 and not response.body.lstrip().startswith(b"{"):
            # Not Discourse's own answer: something in front of it hides the API.
            raise status_error(response, Code.HTTP_ERROR)
        super().check(response)

    async def _api(self, url: str) -> Any:
        return await self.fetch_json(Request(url, headers={"Accept": "application/json"}))

    async def _read(self, url: str, preloaded: dict[str, Any]) -> Document:
        if place := _TOPIC.match(url):
            root, key = place["root"], place["id"]
            topic = preloaded.get(f"topic_{key}") or await self._api(
                f"{root}/t/{key}{place['post'] or ''}.json"
            )
            document = await self._topic(root, key, topic)
        elif place := _LIST.match(url):
            address = f"{place['root']}{place['path']}.json?{urlsplit(url).query}".rstrip("?")
            listing = preloaded.get("topic_list") or await self._api(address)
            document = await self._list(place["root"], listing["topic_list"])
        else:
            raise UseGenericReader
        self.via = "discourse-api"
        return document

    async def _list(self, root: str, listing: dict[str, Any]) -> Document:
        document = Document("", MARKDOWN, f"Topics at {urlsplit(root).hostname}")
        if more := listing.get("more_topics_url"):
            document.next_url = urljoin(root, more.replace(".json", ""))
        return await self.compose(document, [_topics(listing["topics"], root)], root)

    async def _topic(self, root: str, key: str, topic: dict[str, Any]) -> Document:
        loaded = {post["id"]: post for post in topic["post_stream"]["posts"]}
        # Topics of 10,000 posts and more come without their list of ids.
        stream = topic["post_stream"].get("stream") or []
        total = len(stream) or topic.get("posts_count", 0)
        async with self.optional("Some posts could not be read"):
            await self._load(f"{root}/t/{key}/posts.json", stream, loaded)
        posts = sorted(loaded.values(), key=lambda post: post["post_number"])
        document = Document("", MARKDOWN, topic["title"], date=iso_day(topic.get("created_at", "")))
        if posts[0]["post_number"] == 1:
            document.author = posts[0].get("username") or ""
        if len(posts) < total:
            if not stream or stream[-1] not in loaded:
                after = posts[-1]["post_number"] + 1
                document.next_url = f"{root}/t/{topic.get('slug') or '-'}/{key}/{after}"
            how = "nextUrl goes on." if document.next_url else "Read the topic from its start."
            self.cut(len(posts), total, "posts", how)
        # Posts without text only record that the topic was closed, pinned and the like.
        written = [_post(post) for post in posts if post.get("cooked")]
        return await self.compose(document, written, f"{root}/t/{key}")

    async def _load(self, url: str, stream: list[int], loaded: dict[int, Any]) -> None:
        """Fetch the posts after those loaded, then those before, so that `next_url` gets on."""
        start = next((index for index, key in enumerate(stream) if key in loaded), 0)
        wanted = stream[start:] + stream[:start][::-1]
        while len(loaded) < min(len(stream), _MAX_POSTS):
            batch = [key for key in wanted if key not in loaded][:_BATCH]
            answer = await self._api(f"{url}?{urlencode({'post_ids[]': batch}, doseq=True)}")
            before = len(loaded)
            loaded |= {post["id"]: post for post in answer["post_stream"]["posts"]}
            if len(loaded) == before:
                return


def _is_markdown(response: Response) -> bool:
    return header(response, "Content-Type").lower().startswith("text/markdown")


def _post(post: dict[str, Any]) -> Post:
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


def _topics(topics: list[dict[str, Any]], root: str) -> Post:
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
