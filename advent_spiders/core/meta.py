"""Every key that we put in a request's `meta`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from pathlib import Path

    from scrapy.http import Response

    from advent_spiders.calls.steps import Step
    from advent_spiders.calls.trip import Trip
    from advent_spiders.network.sink import Sink
    from advent_spiders.pace import Pace
    from advent_spiders.stores.cookies.jar import Jar
    from advent_spiders.verdict import Verdict


class Meta(TypedDict, total=False):
    """`Any` stands for a type of a higher layer, which the comment names."""

    # A request's policy, which its spider sets.
    keyed: bool  # it carries a key: no cookies, no redirect to another origin, never sent twice
    plain: bool  # go as the API client that we are, without Chrome's fingerprint and headers
    trusted: bool  # the user configured this address, so it may be private
    logins: bool  # False keeps the user's stored cookies out of it
    judge: Callable[[Response], Verdict | None]  # without one, only passing faults are retried
    ladder: bool | Sequence[str]  # the rungs that it may climb; default: all
    render: str  # `never`, `auto` (a browser after a block) or `always`
    anubis: bool  # False leaves a proof of work unsolved
    pace: Pace | None  # None for no pacing; default: the per-site limit
    page: bool  # it reads a page for the user, so Firecrawl may be the last rung
    given: bool  # the caller gave its address, so a token in that, or in a redirect, is theirs
    led: bool  # another site led to it, so it does not leave the proxy for the built-in list
    site: str  # the domain where its crawl started; to any other, it was `led`
    shell: str  # the rung that gave an empty page, so the climb starts above it
    raw: bool  # keep the body as it is sent, whatever `Content-Encoding` says
    file: Path  # the local file that answers it, which the caller may read
    sink: Sink  # takes the body in place of memory
    screenshot: bool
    script: str  # run in the browser, for `Trip.result`
    steps: Sequence[Step]  # run in the browser; `Trip.result` is the file that they led to, if any
    controls: list[str]  # the browser adds those of the page where the steps end
    expand: bool
    through: str  # this proxy and no other route
    dont_redirect: bool
    spare: str  # the doctor asks this one of a site reader's sources alone
    next_page: bool  # an engine's request for more results

    # What the middlewares note on the way.
    trip: Trip
    climb: Any  # the ladder's progress
    settled: bool  # the ladder has nothing more to try
    via: str  # the rung's name for the reply
    browser: bool  # the browser sends it
    route: str  # `direct` or `proxy`, against the usual choice
    egress: str  # the proxy that it goes through, if any
    proxy_down: bool
    addresses: Sequence[str]  # what the guard resolved, and the transport must use
    private: bool  # this hop's host is
    upgraded: list[str]  # the http addresses that were tried over https, for a login's sake
    paced: str  # the family whose turn it has had
    jar: Jar  # takes the cookies that the response sets
    redirect_urls: list[str]
    sent_at: float  # to tell whether an Anubis pass is newer than the request
    anubis_replays: int
    download_latency: float

    # A crawl's; the types are in `crawling/`.
    link: Any  # Link: on its way to the scheduler
    entry: Any  # Entry: on its way from the scheduler
    visit: Any  # Visit
    earlier: Any  # Earlier
    politeness: Any  # Politeness
    turn: tuple[str, float]  # the server whose turn it has had, and when
    beside: str  # a site reader sends it for the crawled page at this address
    source: Response  # the page as it was fetched, for the browser to run
    dispatcher: Any  # Dispatcher
    outcome: Any  # Outcome, from a worker
    depth: int
    depth_reset: bool
