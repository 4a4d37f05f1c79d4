"""Context7's index of libraries' manuals."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from advent_spiders.engines._api import Json, KeylessApi, dig, listed
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Hit
from advent_spiders.pace import Pace
from advent_spiders.query import Query
from advent_spiders.reading.markdown.fences import closed, fenced
from advent_spiders.services.refusals import Account, decoded
from advent_spiders.services.requests import get
from advent_spiders.services.text import line
from advent_spiders.urls import is_web_url

_SITE = "https://context7.com"
_API = f"{_SITE}/api/v2"
_ID = re.compile(r"/[\w.-]+/[\w.-]+(?:[/@][\w.@-]+)?(?!\S)")
_NUMBER = r"\d+(?:[._]\d+)*"


class Context7Spider(KeylessApi):
    """Passages of a library's manual. Name the library in the query, as `react` or `react@18`."""

    name = "context7"
    options = ("CONTEXT7_API_KEY",)
    account = Account(
        "CONTEXT7_API_KEY",
        "https://context7.com/dashboard",
        {"library_not_finalized": Code.UNSUPPORTED},
    )
    sites = ("context7.com",)
    covers = "manuals"
    pace = Pace("context7", gap=0.5, burst=4, searches=2)
    checked_against = "Context7's OpenAPI spec and its examples (2026): there is no recording"
    probe = "react useState"

    async def search(self, query: Query) -> Request | None:
        words = self.clipped(query.words, 500)
        paths = (site.path for site in query.include if self.searches(site))
        # Only a leading path is an id: a question may well mention /api/users.
        given = next(filter(None, map(_ID.match, (words, *paths))), None)
        if not (library := given[0] if given else await self._library(words)):
            self.hint = "Context7 knows no such library."
            return None
        return self._passages(library, words.removeprefix(library).strip() or words)

    def _passages(self, library: str, question: str, *, moved: bool = False) -> Request:
        params = {"libraryId": library, "query": question, "type": "json"}
        asked = {"library": library, "question": "" if moved else question}
        return get(f"{_API}/context", params, headers=self.bearer, cb_kwargs=asked)

    def parse(self, response: Response, **asked: Any) -> Iterator[Hit | Request]:
        library = asked.get("library", "")
        if asked.get("question") and (new := line(dig(decoded(response), "redirectUrl"))):
            yield self._passages(new, asked["question"], moved=True)
        elif not _found_nothing(response):
            self.hint = f"From Context7's copy of {library}. {self.hint}".strip()
            yield from self._by_page(self.data(response), library)

    def check(self, response: Response) -> None:
        if not _found_nothing(response):
            super().check(response)

    def refusal(self, response: Response) -> AdventError:
        error = super().refusal(response)
        # Its `error` is only a code, and its `message` lists a library's versions.
        error.message = f"{error.message} {line(dig(decoded(response), 'message'))[:300]}".strip()
        if error.code in (Code.NOT_FOUND, Code.UNSUPPORTED) or response.status == 422:
            error.hint = "Name another library or version, or crawl its manual."
        return error

    async def _library(self, words: str) -> str:
        """The id of the library that `words` name, at the version that follows its name."""
        pinned = re.search(r"(\S+)@v?\d", words)
        params = {"libraryName": pinned[1] if pinned else words, "query": words}
        response = await self.fetch(get(f"{_API}/libs/search", params, headers=self.bearer))
        if _found_nothing(response) or not (
            libraries := self.list_at(self.data(response), "results")
        ):
            return ""
        named = ((each, _mention(each, words)) for each in libraries)
        library, mention = next((pair for pair in named if pair[1]), (libraries[0], None))
        if not mention:
            self.call.warn(f"The query does not name {library['id']}, which is Context7's guess.")
        if others := [each["id"] for each in libraries[:4] if each is not library]:
            self.hint = f"For another, start the query with its id: {', '.join(others)}."
        rest = words[name.end(1) :] if (name := pinned or mention) else ""
        if not (asked := re.match(rf"[@ ]v?({_NUMBER})(?![a-z])", rest)):
            return str(library["id"])
        wanted, versions = _numbers(asked[1]), listed(library.get("versions"))
        if fitting := [each for each in versions if _numbers(each)[: len(wanted)] == wanted]:
            return f"{library['id']}/{max(fitting, key=_numbers)}"
        self.call.warn(
            f"Context7 lists no version {asked[1]} of {library['id']}, so this is its current "
            f"manual. It lists: {', '.join(versions[:12]) or 'none'}."
        )
        return str(library["id"])

    def _by_page(self, data: Json, library: str) -> list[Hit]:
        """A hit for each page, with all of its passages. `rules` are orders, and are left out."""
        passages = []
        for row in self.list_at(data, "codeSnippets"):
            code = (fenced(c["code"], _language(c)) for c in listed(row.get("codeList")))
            text = "\n\n".join([line(row.get("codeDescription")), *code])
            passages.append((row.get("codeId"), row.get("codeTitle"), text))
        for row in self.list_at(data, "infoSnippets"):
            passages.append((row.get("pageId"), row.get("breadcrumb"), closed(row["content"])))
        pages: dict[str, Hit] = {}
        for source, title, text in passages:
            url = re.sub(r"#_snippet_\d+$", "", line(source))
            if not is_web_url(url) or self.query.rejects(url):
                url = f"{_SITE}{library}"
            hit = pages.setdefault(url.partition("#")[0], Hit(url, line(title), venue=library))
            hit.content = f"{hit.content}\n\n{text.strip()}".lstrip()
        return list(pages.values())


def _found_nothing(response: Response) -> bool:
    said = dig(decoded(response), "error") if response.status == 404 else None
    return said in ("no_libraries_found", "no_snippets_found")


def _mention(library: Json, words: str) -> re.Match[str] | None:
    """Where `words` have the library's name, with or without its dots and hyphens."""
    names = (line(library.get("title")), library["id"].rpartition("/")[2])
    loose = "|".join(r"[.\- ]?".join(map(re.escape, re.split(r"[.\- ]", n))) for n in names if n)
    return re.search(rf"(?<![a-z0-9])({loose})(?![a-z0-9])", words, re.IGNORECASE)


def _numbers(version: str) -> list[int]:
    found = re.search(_NUMBER, version)
    return [int(part) for part in re.split("[._]", found[0])] if found else []


def _language(example: Any) -> str:
    return re.sub(r"[^\w+#-]", "", line(example.get("language")))
