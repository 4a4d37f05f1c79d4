"""A post on X, whichever service gave it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape, unescape
from itertools import groupby
from typing import TYPE_CHECKING, Any

from advent_spiders.reading.html.posts import as_html, counted, facts
from advent_spiders.services.dates import day_at

if TYPE_CHECKING:
    from twscrape.models import Tweet

Item = dict[str, Any]

_TITLE = 100
_TAGS = {
    "header-one": "h1",
    "header-two": "h2",
    "header-three": "h3",
    "blockquote": "blockquote",
    "code-block": "pre",
    "unordered-list-item": "ul",
    "ordered-list-item": "ol",
}


@dataclass
class XPost:
    key: int
    author: str
    day: str
    text: str
    parent: int = 0
    """The post that it answers."""
    replies: int = 0
    counts: str = ""
    photos: list[str] = field(default_factory=list)
    videos: int = 0
    poll: list[tuple[str, object]] = field(default_factory=list)
    quoted: XPost | None = None
    note: str = ""
    article: Item = field(default_factory=dict)
    cut: bool = False
    """`text` is only the start of a long post."""

    @property
    def url(self) -> str:
        return f"https://x.com/{self.author or 'i/web'}/status/{self.key}"

    @property
    def title(self) -> str:
        line = self.article.get("title") or self.text.strip().partition("\n")[0].strip()
        return f"{line[:_TITLE]}…" if len(line) > _TITLE else line or f"@{self.author} on X"

    @property
    def tally(self) -> str:
        return facts(self.counts, counted(self.replies, "reply", "replies"))

    @property
    def is_whole(self) -> bool:
        return not self.cut and not (self.article and not _article(self.article))

    def html(self) -> str:
        body = as_html(self.text)
        if self.article:
            body += f"<h1>{escape(self.article.get('title') or '')}</h1>"
            body += _article(self.article) or as_html(self.article.get("preview_text") or "")
        if not self.is_whole:
            body += as_html(f"(Only the start of {self.url})")
        if self.quoted:
            body += (
                f"<blockquote>{as_html(f'@{self.quoted.author}:')}{self.quoted.html()}</blockquote>"
            )
        body += "".join(map(_picture, self.photos))
        body += as_html(facts(*(f"{label}: {votes} votes" for label, votes in self.poll)))
        videos = counted(self.videos, "video")
        return (
            body
            + as_html(self.note)
            + as_html(facts(videos and f"{videos}, not shown", self.tally, self.url))
        )


def _counts(likes: object, reposts: object, views: object) -> str:
    return facts(counted(likes, "like"), counted(reposts, "repost"), counted(views, "view"))


def _opened(text: str, links: Iterable[tuple[str | None, str]]) -> str:
    """The words, with their t.co links opened."""
    text = unescape(text)
    for short, url in links:
        text = text.replace(short, url) if short else text
    return text


def from_api(tweet: Tweet, stated: dict[str, Item]) -> XPost:
    """`stated` is every post of the answer as X wrote it, since twscrape drops articles."""
    source = tweet.retweetedTweet or tweet
    return XPost(
        tweet.id,
        tweet.user.username,
        tweet.date.date().isoformat(),
        _opened(tweet.rawContent, ((link.tcourl, link.url) for link in source.links)),
        tweet.inReplyToTweetId or 0,
        tweet.replyCount,
        _counts(tweet.likeCount, tweet.retweetCount, tweet.viewCount),
        [photo.url for photo in tweet.media.photos],
        len(tweet.media.videos) + len(tweet.media.animated),
        [(choice.label, choice.votesCount) for choice in getattr(tweet.card, "options", ())],
        source.quotedTweet and from_api(source.quotedTweet, stated),
        article=article_in(stated[source.id_str]),
    )


def article_in(tweet: Item) -> Item:
    return dict((tweet.get("article") or {}).get("article_results", {}).get("result") or {})


def from_syndication(tweet: Item) -> XPost:
    entities, media = tweet.get("entities") or {}, tweet.get("mediaDetails") or ()
    links = [(link["url"], link["expanded_url"]) for link in entities.get("urls") or ()]
    text = _opened(tweet["text"], links + [(one["url"], "") for one in entities.get("media") or ()])
    photos = [one["media_url_https"] for one in media if one["type"] == "photo"]
    card = (tweet.get("card") or {}).get("binding_values") or {}
    said = {name: value.get("string_value") for name, value in card.items()}
    choices = (f"choice{n}" for n in range(1, 5) if f"choice{n}_label" in said)
    return XPost(
        int(tweet["id_str"]),
        tweet["user"]["screen_name"],
        tweet["created_at"][:10],
        text,
        int(tweet.get("in_reply_to_status_id_str") or 0),
        tweet.get("conversation_count") or tweet.get("reply_count") or 0,
        _counts(tweet.get("favorite_count"), tweet.get("retweet_count"), 0),
        photos,
        len(media) - len(photos),
        [(said[f"{choice}_label"], said.get(f"{choice}_count", "unknown")) for choice in choices],
        from_syndication(tweet["quoted_tweet"]) if tweet.get("quoted_tweet") else None,
        article=tweet.get("article") or {},
        cut="note_tweet" in tweet or "x.com/i/article/" in text,
    )


def from_fxtwitter(status: Item) -> XPost:
    if status.get("type") == "tombstone":
        return XPost(int(status.get("id") or 0), "", "", status["message"])
    media = (status.get("media") or {}).get("all") or ()
    photos = [one["url"] for one in media if one["type"] == "photo"]
    note = (status.get("community_note") or {}).get("text")
    return XPost(
        int(status["id"]),
        status["author"]["screen_name"],
        day_at(status.get("created_timestamp")),
        status["text"],
        int((status.get("replying_to") or {}).get("status") or 0),
        status.get("replies") or 0,
        _counts(status.get("likes"), status.get("reposts"), status.get("views")),
        photos,
        len(media) - len(photos),
        [(one["label"], one["count"]) for one in (status.get("poll") or {}).get("choices", ())],
        from_fxtwitter(status["quote"]) if status.get("quote") else None,
        f"Community note: {note}" if note else "",
        status.get("article") or {},
    )


def _picture(url: str) -> str:
    return f'<img alt="photo" src="{escape(url)}">'


def _article(article: Item) -> str:
    """The body as HTML, from the blocks of the Draft.js editor; "" if it did not come."""
    state = article.get("content_state") or article.get("content") or {}
    if not state.get("blocks"):
        return "".join(map(as_html, (article.get("plain_text") or "").splitlines()))
    listed = state.get("entityMap") or {}
    entities = listed if isinstance(listed, dict) else {str(e["key"]): e["value"] for e in listed}
    media = {one["media_id"]: one["media_info"] for one in article.get("media_entities") or ()}
    html = ""
    for tag, blocks in groupby(state["blocks"], lambda block: _TAGS.get(block["type"], "div")):
        inner = {"ul": "li", "ol": "li", "pre": "div", "div": "div"}.get(tag, "p")
        parts = (f"<{inner}>{_block(block, entities, media)}</{inner}>" for block in blocks)
        html += f"<{tag}>{''.join(parts)}</{tag}>"
    return html


def _block(block: Item, entities: dict[str, Item], media: dict[str, Item]) -> str:
    html, done, text = "", 0, block["text"]
    for span in sorted(block.get("entityRanges") or (), key=lambda span: span["offset"]):
        entity, end = entities.get(str(span["key"]), {}), span["offset"] + span["length"]
        kind, data = entity.get("type"), entity.get("data", {})
        inner = escape(text[span["offset"] : end])
        if kind == "LINK":
            inner = f'<a href="{escape(data["url"])}">{inner}</a>'
        elif kind == "TWEET":
            inner = escape(f"Post: https://x.com/i/web/status/{data['tweetId']}")
        elif kind == "MARKDOWN":
            inner = (
                f"<pre>{escape(re.sub('(?m)^```.*', '', data['markdown']).strip(chr(10)))}</pre>"
            )
        elif kind == "MEDIA":
            shown = (media.get(one["mediaId"], {}) for one in data.get("mediaItems", ()))
            urls = (one.get("original_img_url") for one in shown)
            inner = "".join(_picture(url) if url else "(Video, not shown)" for url in urls)
            inner += as_html(data.get("caption") or "")
        html, done = html + _lines(text[done : span["offset"]]) + inner, end
    return html + _lines(text[done:])


def _lines(text: str) -> str:
    return escape(text).replace("\n", "<br>")
