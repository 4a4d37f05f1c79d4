"""X's API, as twscrape knows it.

twscrape supplies the operations, the request signature and the parsing. The requests go through
Scrapy, so that the proxy rules and the cookie store hold, and no account file is written.
"""

from __future__ import annotations

import asyncio
import importlib.util
import json
import time
from collections.abc import AsyncIterator, Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.errors import AdventError, Code, missing_extra
from advent_spiders.network.statuses import header, status_error
from advent_spiders.services.refusals import decoded
from advent_spiders.services.requests import get
from advent_spiders.services.x_post import Item, XPost, article_in, from_api

if TYPE_CHECKING:
    from twscrape.models import User

    from advent_spiders.core.process import Process
    from advent_spiders.core.spider import AdventSpider

SIGN_IN = (
    "Ask the user to sign in to x.com: browser with action: login opens a window, or they can "
    "paste their x.com cookies, with auth_token and ct0, into set_cookies."
)
_SIGNER_SECONDS = 3600
# twscrape lacks this operation.
_ONE_POST = "f2sagi1jweVHFkTUIHzmMQ/TweetResultByRestId"
_UPGRADE = "X has changed its API. Upgrade twscrape: pip install -U twscrape."
_REFUSED_LOGIN = {32, 64, 89, 215, 326, 353}


def obstacle(process: Process) -> AdventError | None:
    """Why X's API cannot be asked yet, or None if it can."""
    if not importlib.util.find_spec("twscrape"):
        return missing_extra("X", "x")
    cookies = process.cookies.for_host("x.com")
    if missing := " or ".join(name for name in ("auth_token", "ct0") if name not in cookies):
        message = f"X's API needs a login, and no {missing} cookie is stored for x.com."
        return AdventError(Code.LOGIN_REQUIRED, message, SIGN_IN)
    return None


def _operations(twscrape: Any) -> Any:
    """twscrape's API, made to hand over each request instead of sending it."""
    api = twscrape.api

    async def one(op: str, kv: dict[str, Any], ft: Any = None) -> Any:
        params = {"variables": kv, "features": api.GQL_FEATURES | (ft or {})}
        if op == api.OP_SearchTimeline:
            params["fieldToggles"] = {"withArticleRichContentState": False}
        elif op in (api.OP_TweetDetail, _ONE_POST):
            toggles = ("withArticleRichContentState", "withArticlePlainText")
            params["fieldToggles"] = dict.fromkeys(toggles, True)
        return f"{api.GQL_URL}/{op}", twscrape.utils.encode_params(params)

    async def first_page(
        op: str, kv: dict[str, Any], ft: Any = None, **_: Any
    ) -> AsyncIterator[Any]:
        yield await one(op, kv, ft)

    operations = api.API()
    operations._gql_item, operations._gql_items = one, first_page
    return operations


class Session:
    """One spider's questions to X."""

    def __init__(self, spider: AdventSpider, twscrape: Any) -> None:
        self._spider, self._twscrape = spider, twscrape
        self._notes: dict[str, Any] = spider.process.notes.setdefault("x-session", {})
        self._operations, self._utils = _operations(twscrape), twscrape.utils

    @classmethod
    async def open(cls, spider: AdventSpider) -> Session:
        # twscrape is optional and slow to import, and other calls share the loop.
        return cls(spider, await asyncio.to_thread(importlib.import_module, "twscrape"))

    async def search(self, text: str, cursor: str | None) -> tuple[list[XPost], str | None]:
        """One page of the latest posts, and the cursor for the next."""
        (operation,) = [
            one async for one in self._operations.search_raw(text, kv={"cursor": cursor})
        ]
        answer = await self._ask(*operation)
        if self._utils.get_by_path(answer, "instructions") is None:
            raise AdventError(Code.LAYOUT_CHANGED, "X answered with no timeline.", _UPGRADE)
        bottom = self._utils.find_obj(answer, lambda part: part.get("cursorType") == "Bottom")
        return self._timeline(answer), bottom["value"] if bottom else None

    async def user(self, name: str) -> User | None:
        answer = await self._ask(*await self._operations.user_by_login_raw(name))
        users = self._utils.to_old_rep(answer)["users"].values()
        named = (user for user in users if user["screen_name"].lower() == name.lower())
        return next(map(self._twscrape.User.parse, named), None)

    async def posts_by(self, user: int) -> list[XPost]:
        (operation,) = [one async for one in self._operations.user_tweets_raw(user)]
        return self._timeline(await self._ask(*operation))

    async def conversation(self, post: int) -> list[XPost]:
        """The post, between those that it answers and its first replies."""
        return self._timeline(await self._ask(*await self._operations.tweet_details_raw(post)))

    async def article(self, post: int) -> Item:
        """The article in a post, with its body."""
        unwanted = dict.fromkeys(("withCommunity", "includePromotedContent", "withVoice"), False)
        operation = await self._operations._gql_item(_ONE_POST, {"tweetId": str(post)} | unwanted)
        result = (await self._ask(*operation))["data"]["tweetResult"]["result"]
        return article_in(result.get("tweet") or result)

    async def get(self, url: str) -> Any:
        """How twscrape fetches the scripts that hold the signing key."""
        response = await self._spider.fetch(Request(url, meta={"pace": None}))
        text = response.body.decode("utf-8", "replace")
        return SimpleNamespace(text=text, raise_for_status=lambda: None)

    async def _signer(self) -> Any:
        if self._notes.get("until", 0) < time.monotonic():
            xclid = self._twscrape.xclid
            try:
                page = await xclid.get_tw_page_text("https://x.com/tesla", self)
                soup = await asyncio.to_thread(xclid.bs4.BeautifulSoup, page, "html.parser")
                self._notes["signer"] = xclid.XClIdGen(*await xclid.load_keys(soup, self))
            except xclid.XClIdAccountError:
                raise AdventError(
                    Code.LOGIN_REQUIRED, "The stored X login has expired.", SIGN_IN
                ) from None
            except xclid.XClIdError as error:
                message = f"X's signing key could not be read: {error}"
                raise AdventError(Code.LAYOUT_CHANGED, message, _UPGRADE) from None
            self._notes["until"] = time.monotonic() + _SIGNER_SECONDS
        return self._notes["signer"]

    async def _send(self, url: str, params: dict[str, str]) -> Response:
        headers = {
            "Accept": "*/*",
            "Authorization": self._twscrape.account.TOKEN,
            "Content-Type": "application/json",
            "x-client-transaction-id": (await self._signer()).calc("GET", urlsplit(url).path),
            "x-csrf-token": self._spider.process.cookies.for_host("x.com")["ct0"],
            "x-twitter-active-user": "yes",
            "x-twitter-client-language": "en",
        }
        # A second try from another address is what gets accounts locked. The token in the
        # headers is the user's, so it follows no redirect.
        meta = {"ladder": False, "render": "never", "dont_redirect": True}
        return await self._spider.download(get(url, params, headers=headers, meta=meta))

    async def _ask(self, url: str, params: dict[str, str]) -> Any:
        response = await self._send(url, params)
        if response.status == 404:  # how X refuses a signature made with an old key
            self._notes.clear()
            response = await self._send(url, params)
        elif _is_shed(response):
            await asyncio.sleep(0.5)
            response = await self._send(url, params)
        return _answer(response)

    def _timeline(self, answer: Any) -> list[XPost]:
        """The posts that a timeline shows, in order: no advertisements, and none only quoted."""
        known = self._utils.to_old_rep(answer)
        keys = dict.fromkeys(_shown(self._utils.get_by_path(answer, "instructions") or []))
        posts = (known["tweets"][key] for key in keys if key in known["tweets"])
        return [
            from_api(self._twscrape.Tweet.parse(post, known), known["tweets"]) for post in posts
        ]


def _is_shed(response: Response) -> bool:
    """X was overloaded, and dropped the request."""
    answer = decoded(response) if b"LoadShed" in response.body else None
    return isinstance(answer, dict) and not any((answer.get("data") or {}).values())


def _answer(response: Response) -> Any:
    try:
        answer = dict(json.loads(response.body))
    except (TypeError, ValueError):
        answer = {}
    errors = answer.get("errors") or []
    codes = {error.get("code") for error in errors}
    said = "; ".join(dict.fromkeys(str(error.get("message")) for error in errors))
    if response.status == 429 or 88 in codes:
        error = status_error(response, Code.RATE_LIMITED, said)
        if (reset := header(response, "x-rate-limit-reset")).isdecimal():
            error.retry_after = max(int(reset) - time.time(), 0)
        raise error
    if response.status == 403 and "html" in header(response, "Content-Type"):
        raise status_error(response, Code.BLOCKED)
    if response.status in (401, 403) or codes & _REFUSED_LOGIN:
        raise status_error(response, Code.LOGIN_REQUIRED, said or "the login was refused", SIGN_IN)
    if _is_shed(response):
        raise status_error(response, Code.SERVER_ERROR, "X is overloaded.")
    if response.status >= 500:
        raise status_error(response)
    if response.status >= 300 or "data" not in answer:
        raise status_error(response, Code.LAYOUT_CHANGED, said or "no data came", _UPGRADE)
    return answer


def _shown(instructions: list[Any]) -> Iterator[str]:
    for instruction in instructions:
        for entry in instruction.get("entries") or [instruction.get("entry") or {}]:
            for item in entry.get("content", {}).get("items") or [entry]:
                name = item.get("entryId", "")
                if "tweet-" in name and "promoted" not in name and "related" not in name:
                    yield name.rpartition("tweet-")[2]
