"""Waits until a page's content has stopped changing, rather than for a fixed time."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from playwright.async_api import Error, Frame, Page, Request, Response

from advent_spiders.environment.config import Config
from advent_spiders.urls import host_of, within

_CONTENT_KINDS = {"document", "script", "xhr", "fetch"}
_THIN_SECONDS, _POLLING_SECONDS, _CHALLENGE_SECONDS = 3, 5, 10
_SHOWN = """(document.body?.innerText ?? '') + (function shaded(root) {
    const roots = [...root.querySelectorAll('*')].flatMap(each => each.shadowRoot ?? []);
    const shown = each => each.nodeName === 'STYLE' ? '' : each.innerText;
    return roots.map(each => [...each.children].map(shown).join('') + shaded(each)).join('');
})(document)"""
# Digits are left out, so that a clock or a counter does not keep the page restless.
_LOOK = """edge => {
    const text = (SHOWN).replace(/[\\d\\s]+/g, ' ');
    const busy = document.readyState === 'loading' || !!document.querySelector('[aria-busy=true]')
        || /(^|\\n)\\s*(loading|please wait|正在加载|加载中)\\W{0,3}\\s*($|\\n)/i
            .test(document.body?.innerText ?? '');
    return [text.length, busy, location.href + text.slice(0, edge) + text.slice(-edge)];
}""".replace("SHOWN", _SHOWN)

_SAMPLE = """() => {
    let hash = 0;
    for (const letter of (SHOWN)) hash = hash * 31 + letter.charCodeAt() | 0;
    return location.href + hash;
}""".replace("SHOWN", _SHOWN)

# Once down the page as it stands, for what loads when it comes into view. An endless page stays so.
_SCROLL = """async () => {
    const frame = () => new Promise(done => { requestAnimationFrame(done); setTimeout(done, 100) });
    const [start, end] = [scrollY, document.documentElement.scrollHeight - innerHeight];
    if (end <= 0) return 0;
    for (let top = 0; top < end; await frame(), await frame())
        scrollTo({top: top += Math.max(innerHeight, end / 30), behavior: 'instant'});
    scrollTo({top: start, behavior: 'instant'});
    return end + innerHeight;
}"""
_HEIGHT = "document.documentElement.scrollHeight"
_GROWTH = 200  # pixels


def frame_of(request: Request) -> Frame | None:
    """None for the first request of a tab that has yet to be announced."""
    try:
        return request.frame
    except Error:
        return None


class Watcher:
    """Follows a page from before it navigates."""

    def __init__(self, page: Page, config: Config) -> None:
        self.response: Response | None = None
        """The answer to the main frame's latest navigation."""
        self.page = page
        self.moves: list[str] = []
        """Every address that the main frame set out for."""
        self.failed_load = ""
        """How the latest failed request by the site's scripts ended."""
        self.grew = False
        """Scrolling to the end made the page longer."""
        self._pending: dict[Request, float] = {}
        self._poll = config.env.AUTO_WAIT_POLL_INTERVAL
        self._calm = config.env.AUTO_WAIT_MIN_STABLE_SECONDS
        self._enough = config.env.AUTO_WAIT_MIN_CONTENT_LENGTH
        self._edge = int(config.env.AUTO_WAIT_SAMPLE_EDGE_CHARS)
        page.on("request", self._started)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._failed)
        page.on("response", self._answered)

    def _started(self, request: Request) -> None:
        if request.resource_type in _CONTENT_KINDS:
            self._pending[request] = time.monotonic()
        with suppress(Error):
            if request.is_navigation_request() and not request.frame.parent_frame:
                self.moves.append(request.url)

    def _ended(self, request: Request) -> None:
        self._pending.pop(request, None)

    def _failed(self, request: Request) -> None:
        self._ended(request)
        if "ABORTED" not in (request.failure or ""):
            self._note_failure(request, "no answer")

    def _note_failure(self, request: Request, how: str) -> None:
        site = ".".join(host_of(self.page.url).split(".")[-2:])
        if request.resource_type in ("xhr", "fetch") and within(host_of(request.url), site):
            self.failed_load = how

    def _answered(self, response: Response) -> None:
        if response.status >= 400 and response.status != 404:  # which is how some lists end
            self._note_failure(response.request, f"status {response.status}")
        with suppress(Error):
            if response.request.is_navigation_request() and not response.frame.parent_frame:
                self.response = response

    @property
    def awaited(self) -> str:
        """The address that the page is on its way to, while that has not answered."""
        moving = [
            r for r in self._pending if r.is_navigation_request() and r.url in self.moves[-1:]
        ]
        answered = self.response and self.response.request in moving
        return moving[-1].url if moving and not answered else ""

    def is_loading(self, since: float) -> bool:
        """Whether a request for content that began after `since` is still open."""
        return any(started >= since for started in self._pending.values())

    async def sample(self) -> tuple[str, ...]:
        """Something that changes when the text of the page or of a frame does."""
        looks = (asyncio.wait_for(frame.evaluate(_SAMPLE), 1) for frame in self.page.frames[:10])
        return tuple(map(str, await asyncio.gather(*looks, return_exceptions=True)))

    async def pause(self) -> None:
        """Wait briefly for stillness, as between two steps. A long poll is not waited for."""
        began, last = time.monotonic(), None
        while not self.page.is_closed():
            now, waited = await self.sample(), time.monotonic() - began
            moving = any(r.is_navigation_request() for r in self._pending)
            loading = self.is_loading(began - 1) and waited < _POLLING_SECONDS
            if not (moving or loading) and (now == last or waited > 1):
                return
            last = None if moving or loading else now
            await asyncio.sleep(self._poll)

    async def settle(
        self, seconds: float, obstructed: Callable[[], Awaitable[bool]], *, scroll: bool = True
    ) -> bool:
        """Whether the page settled in time. A challenge gets longer, as it may pass by itself."""
        deadline = time.monotonic() + seconds
        last, since, height = None, time.monotonic(), 0
        while (now := time.monotonic()) < deadline and not self.page.is_closed():
            # A navigation breaks off the look, and a busy script never answers it.
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(deadline - now):
                    length, busy, sample = await self.page.evaluate(_LOOK, self._edge)
                    if (length, sample) != last:
                        last, since = (length, sample), now
                    calm = now - since
                    ready = self._ready(calm, thin=busy or length < self._enough)
                    if ready and scroll and deadline - now > _THIN_SECONDS:
                        scroll = False
                        if height := await self.page.evaluate(_SCROLL):
                            since, ready = time.monotonic() - self._calm / 2, False
                    if ready and (calm >= _CHALLENGE_SECONDS or not await obstructed()):
                        self.grew = 0 < height < await self.page.evaluate(_HEIGHT) - _GROWTH
                        return True
            await asyncio.sleep(self._poll)
        return False

    def _ready(self, calm: float, *, thin: bool) -> bool:
        # A request that never ends is a long poll, once there is something to read.
        ages = (time.monotonic() - started for started in self._pending.values())
        waiting = any(thin or age < _POLLING_SECONDS for age in ages)
        return not waiting and calm >= max(self._calm, _THIN_SECONDS if thin else 0)
