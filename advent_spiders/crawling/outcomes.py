"""What a response is to a crawl: a list, a page with its links, or a reason to skip it."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from urllib.parse import unquote

from scrapy.crawler import Crawler
from scrapy.http import Response

from advent_spiders.arguments import taken_from
from advent_spiders.calls.page_request import PageRequest, web_url
from advent_spiders.calls.trip import Trip
from advent_spiders.core.process import Process
from advent_spiders.crawling import sitemaps
from advent_spiders.crawling.duplicates import Gist, canonical_of
from advent_spiders.crawling.robots import AGENT
from advent_spiders.crawling.scope import without_section
from advent_spiders.crawling.visit import Outcome, Skip, Visit
from advent_spiders.errors import AdventError, Code
from advent_spiders.fetching.general_reader import GeneralReader
from advent_spiders.fetching.page_fetch import MAX_STUBS, PageFetch
from advent_spiders.network.statuses import header, status_error

_SECTION = re.compile(r"(#[/!].*?)\?id=([^&]+)$")
_FILES = re.compile(r"image/|audio/|video/|font/|text/css|.*javascript")


async def as_fetched(crawler: Crawler, visit: Visit, response: Response) -> Outcome:
    return await _list(crawler, visit, response) or await as_page(crawler, visit, response)


async def _list(crawler: Crawler, visit: Visit, response: Response) -> Outcome | None:
    """None for a page. A page in the place of a sitemap lists nothing."""
    if visit.guide and response.status >= 300:
        raise status_error(response)
    process = Process.of(crawler)
    source = (response.body, header(response, "Content-Type"), response.url)
    if not visit.guide and (response.status >= 300 or not sitemaps.may_be_list(*source)):
        return None
    listing = await process.workers.run(
        sitemaps.read, *source, visit.guide, seconds=process.config.page_timeout
    )
    if visit.guide and not (listing and (listing.pages or listing.lists or listing.cut)):
        return Outcome(is_list=True, skipped="noList")
    if not listing:
        return None
    cut = f"The list {response.url[:200]} was read only in part, because {listing.cut}."
    warnings = [cut] if listing.cut else []
    pages = [
        (without_section(url, routes=visit.variant.render != "never"), label)
        for url, label in listing.pages
    ]
    return Outcome(links=pages, sitemaps=listing.lists, is_list=True, warnings=warnings)


async def as_page(crawler: Crawler, visit: Visit, response: Response) -> Outcome:
    kind = header(response, "Content-Type").lower()
    if response.status < 300 and _FILES.match(kind):
        raise _not_a_page(response.url, kind)
    trip: Trip = response.meta["trip"]
    call, rendered = trip.call, trip.via == "browser"
    meta = response.meta["politeness"].meta | {"beside": response.url, "given": False}
    request = taken_from(
        visit.variant, PageRequest, url=visit.url, render="never", collect_links=True, meta=meta
    )
    snapshot = await PageFetch(crawler, request, call).crawled(response)
    snapshot.url = without_section(snapshot.url, routes=rendered)
    document = snapshot.document
    said = _robots_header(response)
    links: dict[str, str] = {}
    if not (document.nofollow or said & {"nofollow", "none"}):
        following = [(document.next_url, "")] if document.next_url else []
        for url, label in (*document.links, *following):
            url = _page_of(url, response, routes=visit.variant.render != "never")
            links[url] = links.get(url) or label
    # Where a script tried to go. To reload is how a wall's script ends, and is not followed.
    if rendered and trip.result and trip.result.partition("#")[0] != response.url.partition("#")[0]:
        document.redirect = trip.result
    if document.redirect:
        if visit.stubs + 1 >= MAX_STUBS:
            raise AdventError(Code.TOO_MANY_REDIRECTS, f"{visit.url} is one of too many redirects.")
        # A frameset leads to its main frame, and its other frames hold the menus.
        links.pop(document.redirect.partition("#")[0], None)
        return Outcome(links=list(links.items()), redirect=web_url(document.redirect))
    # Once its scripts have run, any text is the page's own, however short.
    if document.shell and not (rendered and (document.text.strip() or links)):
        state = "even after its scripts have run" if rendered else "until its scripts run"
        hint = "get_page may get it." if rendered else "Crawl with render: auto."
        return Outcome.failure(
            Skip("needsBrowser", f"{response.url[:300]} is empty {state}.", hint)
        )
    if document.is_opaque:
        raise _not_a_page(snapshot.url, document.content_type)
    document.links, snapshot.source = [], b""
    hidden = document.noindex or said & {"noindex", "none"}
    outcome = Outcome(snapshot, list(links.items()), skipped="noindex" if hidden else "")
    if visit.variant.is_part:
        # A listing's rows need not be its main content, so a product's listing is read in full.
        format = "full" if request.format == "product" else request.format
        unselected = replace(request, select="", fields=(), format=format, collect_links=False)
        whole = await PageFetch(crawler, unselected, call).reader(GeneralReader).document(response)
        outcome.gist = await asyncio.to_thread(Gist.of, visit.url, whole)
    outcome.canonical, outcome.warnings = canonical_of(response.body, response.url), call.warnings
    return outcome


def _page_of(link: str, on: Response, *, routes: bool) -> str:
    # Where the fragment is the route, docsify and its like name a section with `?id=`.
    section = _SECTION.search(link)
    if section and f'id="{unquote(section[2])}"'.encode() in on.body:
        link = link[: section.end(1)]
    return without_section(link, routes=routes)


def _not_a_page(url: str, kind: str) -> Skip:
    return Skip("notPage", f"{url[:300]} is a file ({kind[:80]}).", "Use `download` to save it.")


def _robots_header(response: Response) -> set[str]:
    """The directives of `X-Robots-Tag` that are meant for every crawler, or for this one."""
    said: set[str] = set()
    for line in response.headers.getlist("X-Robots-Tag"):
        text = line.decode(errors="replace").lower()
        named = re.match(r"\s*(?!max-|unavailable_after)([\w-]+)(?:/[\w.]+)?\s*:", text)
        if not named or named[1] == AGENT.lower():
            said |= set(re.findall(r"(?<![\w-])(?<!preview:)(?<!preview: )[a-z]+", text))
    return said
