"""The base of every site reader."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any, ClassVar, TypeVar

from scrapy import Request
from scrapy.http import Response

from advent_spiders.core.reader import PageReader
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import header
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import Post, compose
from advent_spiders.urls import host_of
from advent_spiders.verdict import Kind, Verdict

T = TypeVar("T")

MISREAD = (LookupError, TypeError, ValueError, AttributeError)
"""What an answer in an unexpected shape raises."""
_WRITING_SECONDS = 4.0
_ITSELF = "Try again later, or call get_page with format: full for the page itself."


class UseGenericReader(Exception):
    """The reader leaves this page to the general one. A reason becomes a warning in the reply."""


@contextmanager
def tolerated(code: Code) -> Iterator[None]:
    """Like `suppress`, for failures of one code."""
    try:
        yield
    except AdventError as error:
        if error.code is not code:
            raise


class SiteSpider(PageReader):
    """Reads one site better than the general reader can, usually through its API.

    A reader claims addresses with `pattern` and `read`, or software on any host with
    `recognises` and `read_recognised`. Either ends in one `Document`. If it fails with anything
    but `not_found`, `login_required` or one of our own refusals, the general reader is tried.
    """

    pattern: ClassVar[re.Pattern[str] | None] = None
    """Matched from the start of the address, which is a URL or a short form such as `npm:NAME`."""
    examples: ClassVar[tuple[str, ...]] = ()
    """Addresses that it reads. The first is a lasting one, which the doctor fetches."""
    options: ClassVar[tuple[str, ...]] = ()
    """Settings that it reads."""
    falls_back: ClassVar[bool] = True
    """False where the general reader would only get a shell or the same wall."""
    signs_in: ClassVar[bool] = False
    """It spends an account's or an address's allowance, so crawls leave it out."""
    manners: ClassVar[Mapping[str, Any]] = {}
    """`meta` that holds for its site also when the general reader asks, as for `format: full`."""
    spares: ClassVar[tuple[str, ...]] = ()
    """The sources that `first_of` holds in reserve. The doctor probes each by itself."""
    checked_against: ClassVar[str] = ""

    via: str = ""
    """Names what produced the text, such as `github-api`. Default: the rung that fetched it."""
    url: str = ""
    """The address to report, where it is not the one asked for."""

    def read(self, match: re.Match[str]) -> Any:
        """The first request for an address that `pattern` matched. May yield, or be `async`."""
        raise NotImplementedError

    @classmethod
    def recognises(cls, response: Response) -> bool:
        """Whether a page that the general reader fetched is this software's. Must be cheap."""
        return False

    def read_recognised(self, response: Response) -> Any:
        """Like `read`, for a page that `recognises` accepted."""
        raise NotImplementedError

    def policy(self) -> dict[str, Any]:
        # One page may take many API requests; only the first waits for the site's turn.
        pace = {"pace": None} if self.trips else {}
        return {"render": "never", "judge": self.judge, **pace}

    def judge(self, response: Response) -> Verdict | None:
        """The wall in front of an API, if any. The API's own refusals are for `check`."""
        if "html" not in header(response, "Content-Type"):
            return None
        from advent_spiders.network.walls import classify  # slow to load

        verdict = classify(response)
        return verdict if verdict.kind in (Kind.BOT_WALL, Kind.CAPTCHA) else None

    async def fetch_json(self, request: Request) -> Any:
        """The JSON that answers `request`."""
        response = await self.fetch(request)
        try:
            return json.loads(response.body)
        except (ValueError, RecursionError):
            raise AdventError(
                Code.LAYOUT_CHANGED, f"{host_of(response.url)} did not answer with JSON.", _ITSELF
            ) from None

    @asynccontextmanager
    async def optional(self, loss: str, share: float = 1.0) -> AsyncIterator[None]:
        """Work that the page can do without. If it fails, `loss` (if any) becomes a warning.

        It gets `share` of the time left, less what writing the page takes.
        """
        remaining = self.call.remaining
        try:
            async with asyncio.timeout(share * max(remaining - _WRITING_SECONDS, remaining * 0.6)):
                yield
            return
        except AdventError as error:
            why = error.message
        except TimeoutError:
            why = "time ran out."
        except MISREAD:
            why = "the site answered in an unknown form."
        if loss:
            self.call.warn(f"{loss}: {why}")

    async def first_of(self, sources: Mapping[str, Callable[[], Awaitable[T]]]) -> T:
        """What the first source that works gives. Its name becomes `via`.

        A failure with a `reason` is the site's own word on the page, and ends the search.
        """
        only, whole = self.page.meta.get("spare"), self.call
        names = [only] if only else list(sources)
        failures: list[AdventError] = []
        for name in names:
            # One that stalls must leave the next some time.
            seconds = None if name == names[-1] else whole.remaining * 0.7
            self.via, self.call = name, whole.part(seconds)
            self.call.warnings = whole.warnings
            try:
                found = await sources[name]()
            except AdventError as error:
                if "reason" in error.details:
                    whole.warnings += (failure.message for failure in failures)
                    raise
                failures.append(error)
            except MISREAD:
                message = f"{name} answered in an unknown form."
                failures.append(AdventError(Code.LAYOUT_CHANGED, message, _ITSELF))
            else:
                for failure in failures:
                    whole.warn(f"{failure.message} So this comes from {name}.")
                return found
            finally:
                self.call = whole
        # A bare 404 proves nothing while another source could not be asked.
        failure = min(failures, key=lambda error: error.status == 404)
        failure.message = " ".join(dict.fromkeys(error.message for error in failures))
        raise failure

    async def ask_third_party(self, name: str, request: Request) -> Any:
        """The JSON that a service other than the site has on a public page."""
        if not await self.may_share(self.page.url):
            message = f"{name} was not asked: this address is personal, or was read with a login."
            raise AdventError(Code.BLOCKED, message)
        request.meta.update(plain=True, logins=False, ladder=("retry", "egress"))
        self.call.warn(f"{name}, a third party, was asked for this page.")
        return await self.fetch_json(request)

    def cut(self, shown: int, total: int, what: str, how: str) -> None:
        """Say how many of a thread's parts are missing, if any are, and `how` to get them."""
        if shown < total:
            self.call.warn(f"{total - shown:,} of {total:,} {what} are missing. {how}")

    async def as_any_page(self, response: Response) -> Document:
        """A fetched page whose layout the reader does not know, without fetching it again."""
        self.url = response.url
        if self.pattern and not self.pattern.match(response.url):
            raise AdventError(
                Code.NOT_FOUND,
                f"The site sent this address on to {response.url[:300]}, which is another page.",
                "It may be deleted or need a login. Read that address to see what it says.",
            )
        document = await self.document(response)
        if document.shell or document.redirect:
            raise UseGenericReader
        self.call.warn(
            "This is not laid out as the site's posts are, so it may be a notice in place of one."
        )
        return document

    async def parsed(self, read: Callable[[bytes, str, str, bool], T], response: Response) -> T:
        """What `read` makes of a page, in a worker process."""
        source = (response.body, header(response, "Content-Type"), response.url)
        return await self.process.workers.run(
            read, *source, self.page.include_links, seconds=self.call.remaining
        )

    async def compose(self, document: Document, posts: Sequence[Post], base_url: str) -> Document:
        """`document` with its title and `posts` as its text, written in a worker process."""
        return await self.process.workers.run(
            compose, document, posts, base_url, self.page.include_links, seconds=self.call.remaining
        )

    async def markdown(self, fragments: Sequence[str], base_url: str) -> list[str]:
        """Pieces of HTML that are all content, as Markdown, converted in a worker process."""
        from advent_spiders.reading.html.to_markdown import html_to_markdown

        calls = [(fragment, base_url, self.page.include_links) for fragment in fragments]
        return await self.process.workers.map(html_to_markdown, calls, seconds=self.call.remaining)

    async def start(self) -> AsyncIterator[Any]:
        """`scrapy crawl NAME -a url=…`: the same as the `page` spider."""
        from advent_spiders.fetching.page import PageSpider

        reader = PageSpider.for_call(self.crawler, self.call)
        reader.arguments = self.arguments
        async for item in reader.start():
            yield item
