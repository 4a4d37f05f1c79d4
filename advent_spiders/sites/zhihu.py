"""Zhihu questions, answers and columns."""

from __future__ import annotations

import json
import random
import re
from html import escape, unescape
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import status_error
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, Post, facts
from advent_spiders.services.dates import CHINA, day_at
from advent_spiders.services.requests import get
from advent_spiders.site_spider import MISREAD, SiteSpider
from advent_spiders.sites import _embedded
from advent_spiders.sites._zhihu_sign import VERSION, signature

Entity = dict[str, Any]

_SITE = "https://www.zhihu.com"
_TOP_ANSWERS = 5
_FIELDS = {
    "questions": "detail,answer_count",
    "answers": "content,voteup_count,paid_info",
    "articles": "content,voteup_count,paid_info",
}
_MARK = re.compile(r'<sup\b((?:[^<>"]++|"[^"]*+")*+)>([^<]{1,9}+)</sup>')
_NOTE_PART = re.compile(r'data-(text|url)="([^"]*+)"')
_SIGN_IN = (
    "Ask the user to sign in: browser with action: login opens a window, or they can paste their "
    "zhihu.com cookies, with z_c0, d_c0 and __zse_ck, into set_cookies. Zhihu ties __zse_ck to "
    "the browser that made it, so the window is the surer way."
)


class ZhihuReader(SiteSpider):
    """Zhihu questions with their top five answers, single answers, and column articles."""

    name = "read_zhihu"
    pattern = re.compile(
        r"https?://(?:(?:(?:www|m)\.)?zhihu\.com/(?:(?:question/\d+/)?answer/(?P<answers>\d+)"
        r"|question/(?P<questions>\d+))|zhuanlan\.zhihu\.com/p/(?P<articles>\d+))/?(?:[?#]|$)",
        re.I,
    )
    examples = (
        "https://www.zhihu.com/question/651439951",
        "https://www.zhihu.com/question/651439951/answer/3452833521",
        "https://zhuanlan.zhihu.com/p/22925478480",
    )
    falls_back = False
    checked_against = (
        "a recorded API answer (2026) and two recorded pages; the signature and the list of "
        "answers, other clients' source"
    )

    async def read(self, match: re.Match[str]) -> Document:
        kind = str(match.lastgroup)
        key = match[kind]
        try:
            entity = await self._api(f"{kind}/{key}", {"include": _FIELDS[kind]})
            answers = await self._top_answers(key) if kind == "questions" else []
            document = await self._write(kind, entity, answers, match.string)
        except AdventError as error:
            if error.code in (Code.NOT_FOUND, Code.REFUSED):
                raise
            return await self._from_page(kind, key, match.string, error)
        except MISREAD:
            return await self._from_page(kind, key, match.string, None)
        self.via = "zhihu-api"
        return document

    def check(self, response: Response) -> None:
        if response.status < 400 or "/api/v4/" not in response.url:
            return super().check(response)
        try:
            error = json.loads(response.body)["error"]
            said = str(error.get("message", ""))
        except MISREAD:
            raise status_error(response, Code.HTTP_ERROR) from None
        if response.status not in (401, 403):
            raise status_error(response, detail=said)
        if response.status == 401 or error.get("need_login") or not self._signed_in:
            raise self._login_required(response.status)
        raise status_error(response, Code.BLOCKED, said, _SIGN_IN)

    @property
    def _cookies(self) -> dict[str, str]:
        return dict(self.process.cookies.for_host("www.zhihu.com"))

    @property
    def _signed_in(self) -> bool:
        return {"z_c0", "d_c0"} <= self._cookies.keys()

    def _login_required(self, status: int | None) -> AdventError:
        missing = " or ".join(name for name in ("z_c0", "d_c0") if name not in self._cookies)
        why = f"no {missing} cookie is stored" if missing else "it refused the stored z_c0 cookie"
        message = f"Zhihu shows this only after a login, and {why}."
        return AdventError(Code.LOGIN_REQUIRED, message, _SIGN_IN, status=status)

    def _check_failed(self, refusal: AdventError) -> AdventError:
        why = "The stored __zse_ck cookie has expired, or another browser made it."
        if "__zse_ck" not in self._cookies:
            why = "No __zse_ck cookie, which Zhihu's script makes, is stored."
        refusal.message, refusal.hint = f"{refusal.message} {why}", _SIGN_IN
        return refusal

    async def _api(self, path: str, params: dict[str, Any]) -> Any:
        headers = {
            "Accept": "application/json",
            "Referer": f"{_SITE}/",
            "x-requested-with": "fetch",
        }
        request = get(f"{_SITE}/api/v4/{path}", params, headers=headers)
        if device := self._cookies.get("d_c0"):
            signed = signature(request.url.removeprefix(_SITE), device, random.randrange(127))
            request.headers.update({"x-zse-93": VERSION, "x-zse-96": signed})
        return await self.fetch_json(request)

    async def _top_answers(self, question: str) -> list[Entity]:
        params = {"include": "data[*].content,voteup_count,paid_info", "limit": _TOP_ANSWERS}
        params |= {"offset": 0, "sort_by": "default"}
        try:
            return list((await self._api(f"questions/{question}/answers", params))["data"])
        except AdventError as error:
            # A question is little without its answers, so a login is asked for instead.
            if error.code is Code.LOGIN_REQUIRED:
                raise
            self.call.warn(f"The answers are missing: {error.message}")
            return []

    async def _from_page(
        self, kind: str, key: str, url: str, refusal: AdventError | None
    ) -> Document:
        """Read the data that the page embeds. If that fails too, the API's reason is the truer."""
        if refusal and refusal.code not in (Code.LOGIN_REQUIRED, Code.BLOCKED, Code.RATE_LIMITED):
            refusal = None
        try:
            response = await self.fetch(Request(url, meta=self.page_meta()))
        except AdventError as error:
            walled = error.code in (Code.BLOCKED, Code.LOGIN_REQUIRED)
            if error.code is Code.LOGIN_REQUIRED or (walled and not self._signed_in):
                raise self._login_required(error.status) from None
            if (refusal or error).code is Code.BLOCKED:
                raise self._check_failed(refusal or error) from None
            raise refusal or error from None
        entities = await self.parsed(_embedded.zhihu, response)
        if entity := entities[kind].get(key):
            answers = [one for one in entities["answers"].values() if _answers(one, key)]
            return await self._write(kind, entity, answers, response.url)
        if refusal:
            raise refusal
        return await self.as_any_page(response)

    async def _write(self, kind: str, entity: Entity, answers: list[Entity], url: str) -> Document:
        title = entity["question"]["title"] if kind == "answers" else entity["title"]
        document = Document("", MARKDOWN, title, date=_day(entity), site="知乎")
        if kind == "questions":
            shown = [answer for answer in answers if answer.get("content")][:_TOP_ANSWERS]
            how = (
                "These are the top ones; another is read by its own address, which a search finds."
            )
            self.cut(len(shown), entity.get("answer_count") or 0, "answers", how)
            posts = [Post(_with_notes(entity.get("detail") or "")), *map(self._answer, shown)]
        else:
            document.author = _author(entity)
            posts = [self._answer(entity) if kind == "answers" else Post(self._content(entity))]
        return await self.compose(document, posts, url)

    def _answer(self, answer: Entity) -> Post:
        votes = answer.get("voteup_count")
        heading = facts(_author(answer), _day(answer), votes and f"{votes} 赞同")
        return Post(self._content(answer), heading)

    def _content(self, entity: Entity) -> str:
        if entity.get("content_need_truncated") or entity.get("paid_info"):
            self.call.warn(
                f"The text by {_author(entity)} may be cut short: Zhihu keeps the rest for "
                "signed-in (z_c0) or paying readers."
            )
        if not entity["content"]:
            self.call.warn("Zhihu gave no text for this post: it is withheld, or only a video.")
        return _with_notes(str(entity["content"]))


def _answers(answer: Entity, question: str) -> bool:
    """A question's page also carries the answers that it recommends, to other questions."""
    return str((answer.get("question") or {}).get("id", question)) == question


def _with_notes(content: str) -> str:
    """`content` with its references listed below it. The site keeps them in their marks."""
    notes: dict[str, str] = {}
    for mark in _MARK.finditer(content):
        stated = dict(_NOTE_PART.findall(mark[1]))
        if note := " ".join(filter(None, (stated.get("text"), stated.get("url")))):
            notes.setdefault(mark[2], escape(unescape(note)))
    listed = "".join(f"<p>{mark} {note}</p>" for mark, note in notes.items())
    return f"{content}<h2>参考</h2>{listed}" if notes else content


def _author(entity: Entity) -> str:
    return facts((entity.get("author") or {}).get("name")) or "匿名用户"


def _day(entity: Entity) -> str:
    return day_at(entity.get("created_time") or entity.get("created"), CHINA)
