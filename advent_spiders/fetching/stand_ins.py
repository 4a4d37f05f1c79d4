"""What becomes of a page that only stands in for the one asked for."""

from __future__ import annotations

import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from advent_spiders.calls.page_request import PageRequest
from advent_spiders.errors import AdventError, Code
from advent_spiders.fetching.outage import is_same_page
from advent_spiders.reading.document import StandIn
from advent_spiders.reading.signs import ERROR_PAGE, SIGN_IN_ADDRESS, words_of
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import host_of, page_address, registered_domain, strip_tracking

# The root, or one language's.
_HOME = re.compile(
    r"(?i)(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)?(?:/(?:index|default|home)(?:\.\w{3,4})?)?/?"
)
_TEASER = (
    "This is only the free start of a paid article. To read on, the user must sign in: browser "
    "with action: login."
)


def _is_bounce(asked: str, reached: str) -> bool:
    """Whether a deep address led to its own site's home page. A short link or an alias may."""
    path, there = urlsplit(asked).path, urlsplit(strip_tracking(reached))
    if not _HOME.fullmatch(there.path) or there.query or there.fragment or _HOME.fullmatch(path):
        return False
    if registered_domain(host_of(asked)) != registered_domain(host_of(reached)):
        return False
    # /docs/latest may well be docs.example.org.
    is_moved = host_of(asked) != host_of(reached) and words_of(path) & words_of(host_of(reached))
    return bool(re.search(r"\w[/_.-]\w|\d", path)) and not is_moved


def _is_asked_for(asked: str, page: Snapshot) -> bool:
    """Whether the address is that of the sign-in form itself."""
    path = urlsplit(asked).path
    is_named = words_of(path.rstrip("/").rpartition("/")[2]) & words_of(page.document.title)
    is_own = is_named and page_address(asked) == page.url and len(words_of(path)) < 3
    return bool(is_own or SIGN_IN_ADDRESS.search(f"{host_of(asked)}{path}".lower()))


def _error(page: Snapshot, asked: str) -> AdventError | None:
    host, kind = host_of(page.url), page.document.stand_in
    shown = " ".join((page.document.title or page.text).split())[:80]
    if kind is StandIn.SIGN_IN and not _is_asked_for(asked, page):
        message = f"{host} answered with a sign-in page instead of its content."
        return AdventError(Code.LOGIN_REQUIRED, message, status=page.status)
    paths = urlsplit(asked).path, urlsplit(page.url).path
    if kind is StandIn.NOT_FOUND or [bool(ERROR_PAGE.search(p)) for p in paths] == [False, True]:
        message = f'{host} answered with a notice, "{shown}", in place of this page.'
    elif _is_bounce(asked, page.url):
        message = f"{host} sent this address on to its home page, so the page is probably gone."
    else:
        return None
    return AdventError(Code.NOT_FOUND, message, status=page.status)


def judge(page: Snapshot, request: PageRequest, asked: str) -> None:
    """Raises for a stand-in, but a caller who wants the page as it is gets it with a warning."""
    if request.steps:
        return
    if page.document.stand_in is StandIn.TEASER:
        page.document.warnings.append(_TEASER)
    if not (error := _error(page, asked)):
        return
    if request.kept_format not in ("full", "html") and not request.screenshot:
        error.hint += " format: full shows what it sent."
        raise error
    page.document.warnings.append(error.message)
    page.stands_in = True


async def settle_doubt(page: Snapshot, read: Callable[[str], Awaitable[Snapshot]]) -> None:
    """A site that gives the same for an address that it cannot have has no page here either."""
    if page.document.stand_in is not StandIn.DOUBTFUL:
        return
    folder, _, name = urlsplit(page.url).path.rstrip("/").rpartition("/")
    # Where a number or a query picks the page, the rest of the address may be anything.
    has_key = urlsplit(page.url).query or re.search(r"\d", folder.rpartition("/")[2])
    ending = "".join(re.findall(r"\.\w{2,5}$", name))
    with suppress(AdventError):
        other = await read(
            urljoin(page.url, f"{'' if has_key else folder}/{secrets.token_hex(5)}x{ending}")
        )
        if is_same_page(page, other):
            page.document.stand_in = StandIn.NOT_FOUND
