"""Stack Overflow and the other Stack Exchange sites."""

from __future__ import annotations

import json
import re
import time
from html import escape, unescape
from typing import Any

from scrapy import Request

from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import status_error
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, Post, as_html, facts
from advent_spiders.services.dates import day_at
from advent_spiders.services.requests import get
from advent_spiders.site_spider import SiteSpider

Item = dict[str, Any]

_API = "https://api.stackexchange.com/2.3"
_MAX_IDS = 100


class StackExchangeReader(SiteSpider):
    """A question with all its answers and comments, the accepted answer first."""

    name = "read_stackexchange"
    pattern = re.compile(
        r"https?://(?:www\.)?(?P<site>(?:(?:meta|[a-z]{2}(?:\.meta)?)\.)?stackoverflow\.com"
        r"|(?!api\.|chat\.|data\.)[a-z0-9]+(?:\.meta)?\.stackexchange\.com|(?:meta\.)?"
        r"(?:(?:superuser|serverfault|askubuntu|stackapps)\.com|mathoverflow\.net))"
        r"/(?:(?:questions|q)/(?P<question>\d+)(?:/[^/?#]*[^\d/?#][^/?#]*/(?P<within>\d+))?"
        r"|a/(?P<answer>\d+))(?:[/?#]|$)",
        re.I,
    )
    examples = (
        "https://stackoverflow.com/questions/11828270/how-do-i-exit-vim",
        "https://math.stackexchange.com/q/4082284",
        "https://superuser.com/a/1/2",
    )
    falls_back = False
    checked_against = "a recorded page (2025); the API, its spec and other clients' source"

    site = ""

    async def read(self, match: re.Match[str]) -> Document:
        from advent_spiders.sites import _stackexchange_page

        self.site = match["site"].lower()
        question = None
        # The pages often challenge bots, and the API allows an address 300 requests a day.
        async with self.optional("", share=0.5):
            question = await self._from_api(match["question"], match["answer"])
        if question:
            self.via = "stackexchange-api"
            async with self.optional("Some comments are missing"):
                await self._add_comments(question)
        else:
            response = await self.fetch(Request(match.string, meta=self.page_meta()))
            if not (question := await self.parsed(_stackexchange_page.read, response)):
                return await self.as_any_page(response)
        asked = match["answer"] or match["within"]
        if asked and asked not in (str(answer["answer_id"]) for answer in question["answers"]):
            self.call.warn(f"The answer {asked} is not among these: it may have been deleted.")
        return await self._write(question, match.string)

    async def _items(self, path: str, found: list[Item], **params: str) -> list[Item]:
        """Add every page of a list to `found`."""
        notes = self.process.notes.setdefault(self.name, {})
        params |= {"site": self.site, "filter": "withbody", "pagesize": "100"}
        for page in range(1, 26):
            if notes.get("until", 0) > time.monotonic():
                raise AdventError(Code.RATE_LIMITED, "Stack Exchange's API asked for a pause.")
            request = get(f"{_API}/{path}", params | {"page": page}, meta={"plain": True})
            response = await self.download(request)
            answer = json.loads(response.body)
            said = answer.get("error_message", "")
            spent = re.search(r"available in (\d+) seconds", said)
            if pause := int(spent[1]) if spent else answer.get("backoff"):
                notes["until"] = time.monotonic() + pause
            if response.status >= 400:
                raise status_error(response, detail=said)
            found += answer["items"]
            if not answer.get("has_more"):
                break
        return found

    async def _from_api(self, key: str | None, answer: str | None) -> Item:
        """Raises IndexError for a deleted or moved question, whose page tells which."""
        key = key or (await self._items(f"answers/{answer}", []))[0]["question_id"]
        question = (await self._items(f"questions/{key}", []))[0]
        if "migrated_to" in question:
            raise IndexError(key)
        question["answers"] = []
        if question.get("answer_count") != 0:
            path = f"questions/{key}/answers"
            await self._items(path, question["answers"], sort="votes", order="desc")
        return question

    async def _add_comments(self, question: Item) -> None:
        posts = {question["question_id"]: question}
        posts |= {answer["answer_id"]: answer for answer in question["answers"]}
        keys = list(map(str, posts))
        comments: list[Item] = []
        try:
            for start in range(0, len(keys), _MAX_IDS):
                path = f"posts/{';'.join(keys[start : start + _MAX_IDS])}/comments"
                await self._items(path, comments, sort="creation", order="asc")
        finally:
            for comment in comments:
                posts[comment["post_id"]].setdefault("comments", []).append(comment)

    async def _write(self, question: Item, url: str) -> Document:
        answers = sorted(question["answers"], key=lambda answer: not answer.get("is_accepted"))
        how = "nextUrl goes on." if question.get("next_url") else "Try again later."
        self.cut(len(answers), question.get("answer_count", 0), "answers", how)
        if question.get("folded"):
            self.call.warn(
                f"{question['remaining'] or 'Some'} comments that the page folds away are missing. "
                "The API has them: try again later, with useCache: false."
            )
        tags, closed = ", ".join(question.get("tags", ())), question.get("closed_reason")
        about = facts(tags and f"Tags: {tags}", closed and f"Closed: {unescape(closed)}")
        posts = [
            Post(as_html(facts(about, question.get("notice_text")))),
            _post(question, "Question"),
            *(_post(a, "Accepted answer" if a.get("is_accepted") else "Answer") for a in answers),
        ]
        document = Document("", MARKDOWN, unescape(question["title"]), _name(question))
        document.date, document.next_url = _day(question), question.get("next_url", "")
        return await self.compose(document, posts, url)


def _name(item: Item) -> str:
    return unescape((item.get("owner") or {}).get("display_name") or "")


def _day(item: Item) -> str:
    return item.get("day") or day_at(item.get("creation_date"))


def _post(item: Item, kind: str) -> Post:
    body = item["body"]
    if comments := item.get("comments"):
        lines = "".join(f"<li>{escape(_name(one))}: {one['body']}</li>" for one in comments)
        body += f"<p>Comments:</p><ul>{lines}</ul>"
    score, key = item.get("score"), item.get("answer_id")
    heading = facts(kind, _name(item), _day(item), score is not None and f"score {score}")
    return Post(body, heading, (str(key), f"answer-{key}") if key else ())
