"""`expand`: scrolls, and presses what loads more, until nothing new comes or a limit is met."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Page, Route

from advent_spiders.calls.trip import Trip
from middlewares.transports.browser.inside import Inside, insides
from middlewares.transports.browser.settling import Watcher

MAX_ROUNDS = 100
_QUIET_SECONDS, _PRESSED_SECONDS, _BUSY_SECONDS = 2, 3, 12
_ACT = "browser with action: act can press it."


class Expansion:
    def __init__(self, page: Page, watcher: Watcher, trip: Trip, most_bytes: int) -> None:
        self._page, self._watcher, self._trip = page, watcher, trip
        self._most_chars = most_bytes // 4
        self._insides: list[Inside] = []
        self._html, self._rounds = "", 0
        self._most = (0, 0)

    async def run(self, seconds: float) -> str:
        """The page's markup at the end. `Trip.expanded` says what ended it."""
        await self._page.route("**", self._stay)
        try:
            async with asyncio.timeout(seconds):
                limit = await self._all_rounds()
        except TimeoutError:
            limit = "at the time limit"
        except Error:
            limit = "when the page was replaced"
        if self._insides and not limit.startswith("when"):
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._keep(), 1.5)
        ending = f"Stopped {limit}," if limit else "Nothing new came"
        self._trip.expanded = f"{ending} in round {self._rounds}."
        if limit:
            self._trip.call.warn(f"expand stopped {limit}, so the page may have more.")
        return self._html

    async def _stay(self, route: Route) -> None:
        with suppress(Error):
            leaves = route.request.is_navigation_request() and not route.request.frame.parent_frame
            await (route.fulfill(status=204) if leaves else route.fallback())

    async def _keep(self) -> None:
        self._html = await self._insides[0].markup({each.frame: each for each in self._insides})

    async def _each(self, name: str) -> list[Any]:
        """A frame that goes away drops out; the page itself must answer."""
        answers = [await self._insides[0].call(name)]
        for inside in self._insides[1:]:
            try:
                answers.append(await inside.call(name))
            except Error:
                self._insides.remove(inside)
        return answers

    async def _all_rounds(self) -> str:
        """Where it stopped short, if it did."""
        self._insides = await insides(self._page.main_frame)
        self._watcher.failed_load = ""
        await self._each("begin")
        await self._look()
        while self._rounds < MAX_ROUNDS:
            began, self._rounds = time.monotonic(), self._rounds + 1
            await self._keep()
            if len(self._html) > self._most_chars:
                return "at the size limit"
            while any(await self._each("scroll")):
                pass
            grew, _ = await self._look()
            await self._each("nudge")
            # A second press while the first is being answered could load the same rows twice.
            while self._watcher.is_loading(began) and time.monotonic() - began < _BUSY_SECONDS:
                await asyncio.sleep(0.03)
            pressed = any(await self._each("press"))
            came, state = await self._wait(began, pressed, grew)
            if state["strayed"]:
                return "when a control led to another page"
            if not came:
                return await self._at_the_end(state, pressed)
        return "at the limit on rounds"

    async def _at_the_end(self, state: dict[str, Any], pressed: bool) -> str:
        if state["avoided"]:
            label = state["avoided"][:60]
            self._trip.call.warn(
                f'"{label}" was not pressed: it submits or leaves the page. {_ACT}'
            )
        elif label := max(await self._each("unpressed"))[:60]:
            self._trip.call.warn(
                f'"{label}" follows a list and may load more. It was not pressed: {_ACT}'
            )
        if state["unsure"]:
            self._trip.call.warn(
                "A list drops rows that cannot be told apart, so some may be missing."
            )
        if self._watcher.failed_load and (pressed or self._rounds > 1):
            return f"when a request for more failed ({self._watcher.failed_load})"
        return "while the page was still loading" if state["busy"] and pressed else ""

    async def _look(self) -> tuple[bool, dict[str, Any]]:
        looks = await self._each("look")
        now = (sum(each["amount"] for each in looks), sum(each["rows"] for each in looks))
        grew = now[0] > self._most[0] or now[1] > self._most[1]
        self._most = (max(now[0], self._most[0]), max(now[1], self._most[1]))
        names = ("busy", "strayed", "avoided", "unsure")
        return grew, {name: max(each[name] for each in looks) for name in names}

    async def _wait(self, began: float, pressed: bool, came: bool) -> tuple[bool, dict[str, Any]]:
        """Whether something new came, once it has stopped coming."""
        since, came = time.monotonic(), came and not pressed
        while True:
            await asyncio.sleep(0.06)
            grew, state = await self._look()
            came |= grew
            loading, waited = self._watcher.is_loading(began), time.monotonic() - since
            state["busy"] |= loading
            patience = _PRESSED_SECONDS if pressed else _QUIET_SECONDS
            if came and not grew and (not loading or waited > patience):
                self._watcher.failed_load = ""
                return True, state
            if state["strayed"] or waited > (_BUSY_SECONDS if state["busy"] else patience):
                return came, state
