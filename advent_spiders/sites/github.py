"""GitHub issues, pull requests, files and READMEs."""

from __future__ import annotations

import base64
import json
import re
import time
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from scrapy import Request
from scrapy.http import Response

from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import header, status_error
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN
from advent_spiders.site_spider import MISREAD, SiteSpider, UseGenericReader
from advent_spiders.sites._github_text import Item, conversation, login, moment, opening
from advent_spiders.stores.snapshot import Snapshot

_API = "https://api.github.com/"
_NEXT = re.compile(r'<([^<>]+)>;\s*rel="next"')
_NOT_OWNERS = (
    "about|advisories|apps|collections|customer-stories|enterprise|features|login|marketplace"
    "|orgs|readme|resources|security|settings|solutions|sponsors|topics|trending|users"
)


class GitHubReader(SiteSpider):
    """Issues and pull requests with every comment and review; files and READMEs as source."""

    name = "read_github"
    pattern = re.compile(
        rf"https?://(?:www\.)?github\.com/(?!(?:{_NOT_OWNERS})/)"
        r"(?P<repo>[\w-]+/(?!\.+(?:[/?#]|$))[\w.-]+?)(?:\.git)?"
        r"(?:/(?P<kind>issues|pull)/(?P<number>\d+)|/blob/(?P<file>[^/?#]+/[^?#]+)"
        r"|/tree/(?P<ref>[^/?#]+))?/?(?:[?#]|$)",
        re.I,
    )
    examples = (
        "https://github.com/PyGithub/PyGithub/issues/1136",
        "https://github.com/PyGithub/PyGithub/pull/31#discussion_r197784357",
        "https://github.com/scrapy/scrapy",
        "https://github.com/scrapy/scrapy/blob/master/scrapy/spiders/__init__.py#L20",
    )
    options = ("GITHUB_TOKEN",)
    checked_against = (
        "recorded issues, pull requests, comments, reviews and errors (2012 to 2024); files and "
        "READMEs, other clients' source"
    )

    token = ""
    private = False
    """Only the token could read it, so it stays out of library search and from third parties."""

    async def read(self, match: re.Match[str]) -> Document:
        self.token = self.config.env.GITHUB_TOKEN
        repo = match["repo"]
        try:
            if match["number"]:
                document = await self._thread(repo, match["kind"].lower(), match["number"])
            elif match["file"]:
                document = await self._file(repo, match["file"], match.string)
            else:
                document = await self._readme(repo, match["ref"])
        except AdventError as error:
            if error.code is not Code.NOT_FOUND:
                raise
            # The page may still be there: a folder, a discussion, or one for the user's cookies.
            if error.status == 404 and match["number"] and not self._signed_in:
                raise
            raise UseGenericReader from None
        if self.token and not match["file"]:
            self.private = True
            async with self.optional("", share=0.3):
                self.private = (await self._api(f"{_API}repos/{repo}"))[0]["private"]
        document.site = "GitHub"
        self.via = "github-raw" if match["file"] else "github-api"
        return document

    def snapshot(self, *arguments: Any, **named: Any) -> Snapshot:
        snapshot = super().snapshot(*arguments, **named)
        return replace(snapshot, private=True, private_hosts=[]) if self.private else snapshot

    @property
    def _signed_in(self) -> bool:
        return "user_session" in self.process.cookies.for_host("github.com")

    def check(self, response: Response) -> None:
        if response.status < 400:
            return
        try:
            said = str(json.loads(response.body)["message"])
        except MISREAD:
            said = ""
        spent = header(response, "x-ratelimit-remaining") == "0"
        slowed = header(response, "Retry-After") or "rate limit" in said.lower()
        if response.status in (403, 429) and (spent or slowed):
            more = (
                "" if self.token else " GITHUB_TOKEN raises it from 60 requests an hour to 5,000."
            )
            error = status_error(response, Code.RATE_LIMITED, f"its rate limit was reached.{more}")
            if spent and (reset := header(response, "x-ratelimit-reset")).isdecimal():
                error.retry_after = max(int(reset) - time.time(), 0)
            raise error
        hint = "Check the address. A private repository needs a GITHUB_TOKEN that can read it."
        raise status_error(response, detail=said, hint=hint if response.status == 404 else "")

    def _request(self, url: str, token: str) -> Request:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        meta = {"plain": True, "keyed": bool(token), "logins": False}
        return Request(url, headers=headers, meta=meta)

    async def _api(self, url: str) -> tuple[Any, str]:
        """The JSON at `url`, and the address of its next page."""
        response = await self.download(self._request(url, self.token))
        if response.status == 401 and self.token:
            self.call.warn("GitHub refused GITHUB_TOKEN, so it was not used. Replace the token.")
            self.token = ""
            return await self._api(url)
        self.check(response)
        following = _NEXT.search(header(response, "Link"))
        return json.loads(response.body), following[1] if following else ""

    async def _all(self, path: str, what: str) -> list[Item]:
        items: list[Item] = []
        url, asked = f"{_API}repos/{path}?per_page=100", set()
        async with self.optional(f"Some {what} are missing"):
            while url:
                # The token goes wherever the link leads.
                if not url.startswith(_API) or url in asked:
                    raise ValueError(url)
                asked.add(url)
                page, url = await self._api(url)
                items += [item for item in page if item["id"]]
        return items

    async def _thread(self, repo: str, kind: str, number: str) -> Document:
        issues, pulls = f"{repo}/issues/{number}", f"{repo}/pulls/{number}"
        issue = await self._opening(issues, pulls, kind)
        comments: list[Item] = []
        reviews: list[Item] = []
        remarks: list[Item] = []
        # Without a token an hour allows 60 requests, so none is spent on an empty list.
        if issue.get("comments") != 0:
            comments = await self._all(f"{issues}/comments", "comments")
        if "head" in issue:
            reviews = await self._all(f"{pulls}/reviews", "reviews")
            if issue.get("review_comments") != 0:
                remarks = await self._all(f"{pulls}/comments", "review comments")
        document = Document("", MARKDOWN, issue["title"], login(issue), moment(issue)[:10])
        posts = opening(issue) + conversation(comments, reviews, remarks)
        return await self.compose(document, posts, f"https://github.com/{issues}")

    async def _opening(self, issues: str, pulls: str, kind: str) -> Any:
        """The issue or pull request: the site takes either's number in either address."""
        if kind == "pull":
            try:
                return (await self._api(f"{_API}repos/{pulls}"))[0]
            except AdventError as error:
                if error.code is not Code.NOT_FOUND:
                    raise
        issue, _ = await self._api(f"{_API}repos/{issues}")
        return (await self._api(f"{_API}repos/{pulls}"))[0] if "pull_request" in issue else issue

    async def _readme(self, repo: str, ref: str | None) -> Document:
        query = f"?ref={ref.replace('&', '%26').replace('+', '%2B')}" if ref else ""
        readme, _ = await self._api(f"{_API}repos/{repo}/readme{query}")
        if not readme["content"]:
            raise UseGenericReader  # past 1 MB the API leaves it out
        document = await self._source(base64.b64decode(readme["content"]), readme["html_url"])
        document.title = repo
        return document

    async def _file(self, repo: str, path: str, url: str) -> Document:
        # This host tells a branch with slashes from the path, and is outside the API's quota.
        raw = f"https://raw.githubusercontent.com/{repo}/{path}"
        response = await self.download(self._request(raw, ""))
        if response.status == 404 and self.token:
            response = await self.download(self._request(raw, self.token))
            self.private = True
        self.check(response)
        if header(response, "Content-Type").startswith("text/"):
            document = await self._source(response.body, url)
        else:
            document = await self.document(response)
        document.title = f"{repo}: {unquote(path)}"
        return document

    async def _source(self, body: bytes, url: str) -> Document:
        from advent_spiders.sites import _source_file

        return await self.parsed(_source_file.read, Response(url, body=body))
