"""GitHub repositories, and what is in them."""

from __future__ import annotations

import base64
import re
from urllib.parse import quote, unquote

from scrapy.http import Response

from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import header
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import MARKDOWN, Post, as_html, facts
from advent_spiders.reading.markdown.fences import fenced
from advent_spiders.site_spider import UseGenericReader, tolerated
from advent_spiders.sites import _github_code as code
from advent_spiders.sites._github_api import GitHubApi
from advent_spiders.sites._github_text import Item, conversation, login, moment, opening

_NOT_OWNERS = (
    "about|advisories|apps|collections|customer-stories|enterprise|features|login|marketplace"
    "|orgs|readme|resources|security|settings|solutions|sponsors|topics|trending|users"
)
_REF_PARTS = 4
_COMPARED_FILES = 300


class GitHubReader(GitHubApi):
    """Issues and pull requests with every comment; files, folders, releases, commits and diffs."""

    name = "read_github"
    pattern = re.compile(
        rf"https?://(?:www\.)?github\.com/(?!(?:{_NOT_OWNERS})/)(?![^?#]*/(?:\.|%2e){{1,2}}(?:[/?#]|$))"
        r"(?P<repo>[\w-]+/(?!\.+(?:[/?#]|$))[\w.-]+?)(?:\.git)?"
        r"(?:/(?P<kind>issues|pull)/(?P<number>\d+)(?:/(?P<tab>files|changes|commits))?"
        r"|/blob/(?P<file>[^/?#]+/[^?#]+)|/tree/(?P<tree>[^?#]+?)"
        r"|/(?:commit|pull/\d+/(?:commits|changes))/(?P<commit>[0-9a-f]{7,40})"
        r"|/compare/(?P<range>[^?#]+?\.\.\.[^?#]+?)(?<!\.diff)(?<!\.patch)"
        r"|(?P<releases>/releases(?:/latest|/tag/(?P<tag>[^?#]+?))?))?/?(?:[?#]|$)",
        re.I,
    )
    examples = (
        "https://github.com/PyGithub/PyGithub/issues/1136",
        "https://github.com/PyGithub/PyGithub/pull/31#discussion_r197784357",
        "https://github.com/PyGithub/PyGithub/pull/31/files",
        "https://github.com/PyGithub/PyGithub/commit/1292bf0",
        "https://github.com/PyGithub/PyGithub/compare/v0.6...v0.7",
        "https://github.com/scrapy/scrapy",
        "https://github.com/scrapy/scrapy/releases",
        "https://github.com/scrapy/scrapy/tree/master/docs",
        "https://github.com/scrapy/scrapy/blob/master/scrapy/spiders/__init__.py#L20",
    )
    options = ("GITHUB_TOKEN",)
    checked_against = (
        "recorded issues, pull requests, reviews, trees, releases, commits, comparisons and errors "
        "(2012 to 2026); files and READMEs, other clients' source"
    )

    async def read(self, match: re.Match[str]) -> Document:
        self.token, self.repo = self.config.env.GITHUB_TOKEN, match["repo"]
        try:
            document = await self._read(match)
        except AdventError as error:
            if error.code is not Code.NOT_FOUND:
                raise
            # The page may still be there: a discussion, a bare tag, or one for the user's cookies.
            signed_in = "user_session" in self.process.cookies.for_host("github.com")
            if error.status != 410 and not signed_in and (match["number"] or match["commit"]):
                raise
            raise UseGenericReader from None
        if self.token and not match["file"]:
            self.private = True
            async with self.optional("", share=0.3):
                self.private = (await self.get())["private"]
        document.site = "GitHub"
        self.via = "github-raw" if match["file"] else "github-api"
        return document

    async def _read(self, match: re.Match[str]) -> Document:
        if match["tab"]:
            return await self._changes(match["number"], match["tab"].lower())
        if match["number"]:
            return await self._thread(match["kind"].lower(), match["number"])
        if match["file"]:
            return await self._file(match["file"], match.string)
        if match["commit"]:
            return await self._commit(match["commit"])
        if match["range"]:
            return await self._comparison(match["range"])
        if match["releases"]:
            return await self._releases(match)
        return await self._folder(unquote(match["tree"] or ""))

    @property
    def _home(self) -> str:
        return f"https://github.com/{self.repo}"

    async def _write(
        self, title: str, posts: list[Post], author: str = "", day: str = ""
    ) -> Document:
        return await self.compose(Document("", MARKDOWN, title, author, day), posts, self.page.url)

    async def _thread(self, kind: str, number: str) -> Document:
        issues, pulls = f"/issues/{number}", f"/pulls/{number}"
        issue = await self._opening(issues, pulls, kind)
        comments: list[Item] = []
        reviews: list[Item] = []
        remarks: list[Item] = []
        # Without a token an hour allows 60 requests, so none is spent on an empty list.
        if issue.get("comments") != 0:
            comments = await self.all(f"{issues}/comments", "comments")
        if "head" in issue:
            reviews = await self.all(f"{pulls}/reviews", "reviews")
            if issue.get("review_comments") != 0:
                remarks = await self.all(f"{pulls}/comments", "review comments")
        total = issue.get("comments", 0) + issue.get("review_comments", 0)
        self.cut(
            len(comments + remarks), total, "comments", "Try again later, with useCache: false."
        )
        posts = opening(issue, f"{self._home}/pull/{number}/files")
        posts += conversation(comments, reviews, remarks)
        return await self._write(issue["title"], posts, login(issue), moment(issue)[:10])

    async def _opening(self, issues: str, pulls: str, kind: str) -> Item:
        """The issue or pull request: the site takes either's number in either address."""
        if kind == "pull" and (pull := await self._if_there(pulls)):
            return pull
        issue = await self.get(issues)
        return dict(await self.get(pulls) if "pull_request" in issue else issue)

    async def _if_there(self, path: str) -> Item:
        with tolerated(Code.NOT_FOUND):
            return dict(await self.get(path))
        return {}

    async def _changes(self, number: str, tab: str) -> Document:
        pull, whole = await self.get(f"/pulls/{number}"), f"{self._home}/pull/{number}"
        posts = opening(pull)[:1]
        if tab == "commits":
            commits = await self.all(f"/pulls/{number}/commits", "commits")
            self.cut(len(commits), pull["commits"], "commits", f"All are in {whole}.patch.")
            posts.append(code.log(commits))
        else:
            files = await self.all(f"/pulls/{number}/files", "files")
            self.cut(len(files), pull["changed_files"], "files", f"All are in {whole}.diff.")
            posts += self._diff(files, whole)
        return await self._write(pull["title"], posts, login(pull), moment(pull)[:10])

    def _diff(self, files: list[Item], url: str) -> list[Post]:
        lost = sum(bool(file["changes"] and not file.get("patch")) for file in files)
        self.cut(len(files) - lost, len(files), "diffs", f"They are too large: read {url}.diff.")
        return code.diff(files, self.page.fragment)

    async def _commit(self, sha: str) -> Document:
        commit, following = await self.first_page(f"/commits/{sha}")
        files = commit["files"] + await self.rest(following, "files", "files")
        parents = ", ".join(parent["sha"][:10] for parent in commit["parents"])
        size = "+{additions} −{deletions}".format(**commit["stats"])
        about = facts(f"Commit {commit['sha']}", parents and f"parent {parents}", size)
        message = commit["commit"]["message"].partition("\n")[2].strip()
        posts = [Post(as_html(about)), code.verbatim([message])]
        posts += self._diff(files, f"{self._home}/commit/{sha}")
        return await self._write(code.subject(commit), posts, code.author(commit), code.day(commit))

    async def _comparison(self, ends: str) -> Document:
        found, url = await self.get(f"/compare/{ends}"), f"{self._home}/compare/{ends}"
        commits, files = found["commits"], found.get("files") or []
        self.cut(len(commits), found["total_commits"], "commits", "Compare a shorter range.")
        if len(files) >= _COMPARED_FILES:
            self.call.warn(
                f"GitHub lists only the first {len(files)} files. All are in {url}.diff."
            )
        about = f"{found['ahead_by']} ahead, {found['behind_by']} behind"
        posts = [Post(as_html(about)), code.log(commits), *self._diff(files, url)]
        return await self._write(f"{self.repo}: {unquote(ends)}", posts)

    async def _releases(self, match: re.Match[str]) -> Document:
        if match["releases"].lower() != "/releases":
            one = await self.get(
                f"/releases/tags/{match['tag']}" if match["tag"] else "/releases/latest"
            )
            posts, day = code.release(one, with_assets=True), (one.get("published_at") or "")[:10]
            return await self._write(f"{self.repo} {one['tag_name']}", posts, day=day)
        if re.search(r"[?&]q=[^&#]", match.string):
            raise UseGenericReader  # the API cannot search them
        asked = re.search(r"[?&]page=(\d{1,6})", match.string)
        number = int(asked[1]) if asked else 1
        # As many as on the site's own page, so that an address means the same.
        listed, following = await self.first_page(f"/releases?per_page=10&page={number}")
        if not isinstance(listed, list):
            raise TypeError
        posts = [post for one in listed for post in code.release(one, with_assets=False)]
        none = f"There are no {'more ' * (number > 1)}releases. Tags are at {self._home}/tags."
        document = await self._write(f"{self.repo}: releases", posts or [Post(as_html(none))])
        document.next_url = following and f"{self._home}/releases?page={number + 1}"
        return document

    async def _folder(self, place: str) -> Document:
        """Its own entries and its README; below `/tree/`, also everything under it."""
        if place:
            ref, path, tree = await self._tree(place)
            readme = None
            async with self.optional("The README is missing"):
                readme = await self._readme(ref, path)
        else:
            ref, path, tree, readme = "HEAD", "", {}, await self._readme("", "")
            async with self.optional("The list of files is missing"):
                tree = await self._if_there("/git/trees/HEAD")
        if not tree:
            if not readme:
                raise UseGenericReader
            return readme
        folders = code.folders(tree["tree"])
        start = quote(f"{ref}/{path}".rstrip("/"))
        how = f"A file is at {self._home}/blob/{start}/PATH"
        how += "" if place else f", and all are listed at {self._home}/tree/HEAD"
        posts = [code.verbatim(folders.pop("", ())), Post(as_html(how))]
        if readme:
            text = readme.text if readme.content_type == MARKDOWN else fenced(readme.text, "")
            posts.append(Post(text, "README", ("readme",), markdown=True))
        posts += (code.verbatim(names, f"{at}/", at) for at, names in folders.items())
        return await self._write(f"{self.repo}: {place}" if place else self.repo, posts)

    async def _tree(self, place: str) -> tuple[str, str, Item]:
        """The branch and the path in `place`, either of which may hold slashes; and that tree."""
        parts = place.split("/")
        for count in range(1, min(len(parts), _REF_PARTS) + 1):
            ref, path = "/".join(parts[:count]), "/".join(parts[count:])
            if tree := await self._if_there(f"/git/trees/{quote(ref)}?recursive=1"):
                break
        else:
            return place, "", {}
        if path and tree.get("truncated"):
            tree = await self.get(f"/git/trees/{quote(f'{ref}:{path}', safe=':')}?recursive=1")
        elif path:
            inside = (entry for entry in tree["tree"] if entry["path"].startswith(f"{path}/"))
            tree["tree"] = [entry | {"path": entry["path"][len(path) + 1 :]} for entry in inside]
        if not tree["tree"]:
            raise UseGenericReader  # a file, or nothing
        if tree.get("truncated"):
            self.call.warn(
                "GitHub lists only a part of so large a tree. Read a folder for all of it."
            )
        return ref, path, tree

    async def _readme(self, ref: str, path: str) -> Document | None:
        query = f"?ref={quote(ref, safe='')}" if ref else ""
        if not (readme := await self._if_there(f"/readme{quote(path and f'/{path}')}{query}")):
            return None
        if not readme["content"]:
            self.call.warn(f"The README is past 1 MB: read {readme['html_url']}.")
            return None
        document = await self._source(base64.b64decode(readme["content"]), readme["html_url"])
        document.title = self.repo
        return document

    async def _file(self, path: str, url: str) -> Document:
        # This host tells a branch with slashes from the path, and is outside the API's quota.
        raw = f"https://raw.githubusercontent.com/{self.repo}/{path}"
        response = await self.download(self.request(raw, ""))
        if response.status == 404 and self.token:
            response = await self.download(self.request(raw, self.token))
            self.private = True
        self.check(response)
        if header(response, "Content-Type").startswith("text/"):
            document = await self._source(response.body, url)
        else:
            document = await self.document(response)
        document.title = f"{self.repo}: {unquote(path)}"
        return document

    async def _source(self, body: bytes, url: str) -> Document:
        from advent_spiders.sites import _source_file

        return await self.parsed(_source_file.read, Response(url, body=body))
