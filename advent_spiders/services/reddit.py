"""How Reddit is asked: under our own name, within its allowance, and past none of its checks."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.core.spider import AdventSpider
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import header, status_error
from advent_spiders.reading.html.posts import counted, facts
from advent_spiders.services.refusals import decoded
from advent_spiders.services.requests import get
from advent_spiders.urls import host_of
from advent_spiders.verdict import Kind, Verdict

HOST = "www.reddit.com"
SITE = f"https://{HOST}"
ARCHIVE = "https://arctic-shift.photon-reddit.com/api"
ARCHIVED = (
    "This is the Arctic Shift archive's copy, not Reddit's own: it may lack the newest posts and "
    "edits, scores may be out of date, and it may hold what authors have since deleted."
)
FRAGMENT = {"Accept": "text/vnd.reddit.partial+html, text/html;q=0.9"}
SIGN_IN = (
    "Ask the user to sign in to reddit.com: browser with action: login opens a window, or they can "
    "paste their reddit_session cookie into set_cookies."
)
MANNERS = {"plain": True, "render": "never", "anubis": False, "ladder": ("retry", "egress")}
_CHECK = re.compile(rb'<input[^<>]*name="solution"')
_OWN_PAGE = re.compile(rb"<(?:shreddit|faceplate|search-telemetry)-")


class RedditClient(AdventSpider):
    @property
    def signed_in(self) -> bool:
        return "reddit_session" in self.process.cookies.for_host(HOST)

    def api(self, path: str, params: Mapping[str, Any]) -> Request:
        """A request for JSON, which Reddit gives only to a login."""
        return get(SITE + path, {**params, "raw_json": 1})

    def policy(self) -> dict[str, Any]:
        return super().policy() | MANNERS

    def judge(self, response: Response) -> Verdict | None:
        from advent_spiders.network.walls import classify  # slow to load

        if host_of(response.url) != HOST or _reason(response):
            return None
        if response.status == 429:
            return Verdict(Kind.RATE_LIMIT, final=True)
        if _CHECK.search(response.body):
            return Verdict(
                Kind.BOT_WALL, "a script check, which Advent does not solve", SIGN_IN, True
            )
        refused = response.status in (401, 403) or response.url.startswith(f"{SITE}/login")
        if not refused and "html" in header(response, "Content-Type"):
            walls = (Kind.BOT_WALL, Kind.CAPTCHA, Kind.LOGIN_WALL)
            refused = not _OWN_PAGE.search(response.body) and classify(response).kind in walls
        return Verdict(Kind.BOT_WALL, "a refusal", SIGN_IN, True) if refused else None

    def check(self, response: Response) -> None:
        if reason := _reason(response):
            code = Code.NOT_FOUND if response.status == 404 else Code.LOGIN_REQUIRED
            error = status_error(response, code, f"the community is {reason}.")
            error.details["reason"] = reason
            raise error
        if response.status == 403:
            raise status_error(response, Code.BLOCKED)
        if response.status == 429 and host_of(response.url) == HOST:
            error = status_error(response)
            error.retry_after = error.retry_after or self._wait(response.url) or None
            raise error
        super().check(response)

    def _allowance(self, url: str) -> dict[str, float]:
        """What Reddit last said is left, and until when. It counts pages and JSON apart."""
        name = f"reddit {self.signed_in} {'raw_json=1' in url}"
        allowance: dict[str, float] = self.process.notes.setdefault(name, {"left": 0, "until": 0})
        return allowance

    def _wait(self, url: str) -> float:
        return max(self._allowance(url)["until"] - time.monotonic(), 0)

    def afford(self, url: str, reserve: int = 0) -> None:
        """Fail unless more than `reserve` requests are left."""
        if (wait := self._wait(url)) and self._allowance(url)["left"] <= reserve:
            message = f"Reddit's allowance is {'nearly ' * bool(reserve)}spent for {wait:.0f} s."
            raise AdventError(Code.RATE_LIMITED, message, retry_after=wait)

    async def download(self, request: Request) -> Response:
        if host_of(request.url) != HOST:
            return await super().download(request)
        self.afford(request.url)
        allowance = self._allowance(request.url)
        allowance["left"] -= 1
        response = await super().download(request)
        with suppress(ValueError):
            left, reset = (
                float(header(response, f"x-ratelimit-{n}")) for n in ("remaining", "reset")
            )
            allowance.update(left=left, until=time.monotonic() + min(reset, 3600))
        return response


def _reason(response: Response) -> str:
    """Why a community is closed, such as `private` or `banned`."""
    said = decoded(response) if response.status in (403, 404) else None
    return str(said.get("reason") or "")[:40] if isinstance(said, dict) else ""


def counts(community: object, score: object, comments: object) -> str:
    return facts(
        community and f"r/{community}", counted(score, "point"), counted(comments, "comment")
    )


def address_of(post: Mapping[str, Any]) -> str:
    path = post.get("permalink") or f"/r/{post['subreddit']}/comments/{post['id']}/"
    return f"{SITE}/{path.lstrip('/').partition('?')[0]}"
