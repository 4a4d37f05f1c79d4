"""`act`: runs steps on a page, following it through navigations and into new tabs."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from playwright.async_api import Dialog, ElementHandle, Error, Page, Request, Response

from advent_spiders.calls.steps import Step
from advent_spiders.calls.trip import Trip
from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code
from advent_spiders.urls import is_web_url
from middlewares.transports.browser.inside import Inside, insides
from middlewares.transports.browser.settling import Watcher, frame_of

_FIND_SECONDS, _BETWEEN_SECONDS, _MOST_LISTED = 4, 8, 40
_SCROLL = """(element, way) => {
    const scrolls = each => each.scrollHeight > each.clientHeight + 20;
    const inner = [...document.querySelectorAll('*')].filter(each => scrolls(each)
        && /auto|scroll/.test(getComputedStyle(each).overflowY));
    const box = [element, document.scrollingElement, ...inner].find(each => each && scrolls(each));
    const view = Math.min(box?.clientHeight, innerHeight);
    const by = {top: -1e9, up: -view, down: view, bottom: 1e9}[way];
    box?.scrollTo({top: box.scrollTop + by, behavior: 'instant'});
}"""


class _Failed(Exception):
    def __init__(self, reason: str, code: Code = Code.NOT_FOUND) -> None:
        self.reason, self.code = reason, code


class Actor:
    """Made before the page navigates, so that it misses no tab."""

    def __init__(self, watcher: Watcher, trip: Trip, config: Config, *, confirms: bool) -> None:
        self._tabs, self._trip, self._config = [watcher], trip, config
        self._confirms, self._deadline = confirms, 0.0
        self._answers: list[Response] = []
        self._opening: set[Request] = set()
        context = watcher.page.context
        context.on("page", self._opened)
        context.on("dialog", self._answer)
        context.on("response", self._answered)
        context.on("request", self._asked)
        context.on("requestfinished", lambda request: self._opening.discard(request))
        context.on("requestfailed", lambda request: self._opening.discard(request))

    @property
    def tab(self) -> Watcher:
        """The newest tab that is still open."""
        shown = (tab for tab in reversed(self._tabs) if not tab.page.is_closed())
        return next(shown, self._tabs[0])

    def _opened(self, page: Page) -> None:
        self._opening.clear()
        self._tabs.append(tab := Watcher(page, self._config))
        # A tab is announced only after its first answer.
        tab.response = next((a for a in reversed(self._answers) if a.url == page.url), None)

    def _asked(self, request: Request) -> None:
        if not frame_of(request):
            self._opening.add(request)

    def _answered(self, response: Response) -> None:
        frame = frame_of(response.request)
        if response.request.is_navigation_request() and not (frame and frame.parent_frame):
            self._answers.append(response)

    async def _answer(self, dialog: Dialog) -> None:
        agrees = self._confirms or dialog.type in ("alert", "beforeunload")
        if len(self._trip.call.warnings) < 10 and dialog.message:
            answer = "accepted" if agrees else "dismissed, since the user's logins are in use"
            self._trip.call.warn(f"The page's {dialog.type} was {answer}: {dialog.message[:200]}")
        with suppress(Error):
            await (dialog.accept() if agrees else dialog.dismiss())

    async def run(self, steps: Sequence[Step], seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        for number, step in enumerate(steps, 1):
            if step.do not in ("wait", "scroll"):
                self._answers.clear()
            try:
                async with asyncio.timeout(self._left):
                    before = self.tab, await self.tab.sample()
                    await self._do(step, number)
            except (_Failed, Error, TimeoutError) as error:
                raise await self._failure(number, step, error) from None
            is_last = number == len(steps)
            await self._follow(self._left if is_last else min(self._left / 2, _BETWEEN_SECONDS))
        if self._opening:
            self._trip.call.warn(
                "A new tab did not answer in time; this is the page that opened it."
            )
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(self._left):
                if not self._note_file() and step.do in ("click", "press"):
                    await self._await_change(before)

    @property
    def _left(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    async def _follow(self, seconds: float) -> None:
        """Let what a step set off arrive: a request, another page, or a new tab."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.sleep(0.05)
                while True:
                    tab = self.tab
                    await tab.pause()
                    if tab is self.tab and not self._opening:
                        return
                    await asyncio.sleep(0.05)

    def _note_file(self) -> bool:
        """A step that led to a file leaves its address for the reader."""
        for answer in self._answers[-1:]:
            label = answer.headers.get("content-type", "html")
            saved = "attachment" in answer.headers.get("content-disposition", "")
            if answer.status == 200 and (saved or "html" not in label):
                if answer.request.method == "GET":
                    self._trip.result = answer.url
                elif answer.url != self.tab.page.url:
                    self._trip.call.warn(f"The form gave a file ({label[:60]}), which is not read.")
                return True
        return False

    async def _await_change(self, before: tuple[Watcher, Any]) -> None:
        """A page may answer the last step after a timer, with no request to wait for."""
        until = time.monotonic() + 3
        while (self.tab, await self.tab.sample()) == before and not self._answers:
            if time.monotonic() > until:
                fields = [await each.call("invalidField") for each in await self._insides()]
                why = next((f" The form refuses {field[:200]}" for field in fields if field), "")
                self._trip.call.warn(f"The last step did not change the page's text.{why}")
                return
            await asyncio.sleep(0.1)

    async def _insides(self) -> list[Inside]:
        return await insides(self.tab.page.main_frame)

    async def controls(self, like: str = "") -> list[str]:
        listed = [
            c for each in await self._insides() for c in await each.call("listControls", like)
        ]
        return list(dict.fromkeys(name for _, name in sorted(listed, key=lambda c: c[0])))

    async def _do(self, step: Step, number: int) -> None:
        page = self.tab.page
        if not step.target:
            if step.do == "press":
                await page.keyboard.press(step.text)
            elif step.do == "scroll":
                await page.evaluate(f"way => ({_SCROLL})(null, way)", step.text or "bottom")
            else:
                await asyncio.sleep(min(step.seconds or 1, self._left - 0.5))
            return
        element, facts = await self._find(step.target, step.do)
        if facts["count"] > 1 and step.do not in ("wait", "scroll"):
            self._trip.call.warn(
                f"Step {number}: {facts['count']} controls match {step.target[:60]!r}, and the "
                "first was used. A CSS selector picks another."
            )
        if step.do == "click":
            await _click(element)
        elif step.do == "type":
            await self._type(element, step.text)
        elif step.do == "select":
            await self._select(element, facts["options"], step.text)
        elif step.do == "press":
            await element.press(step.text)
        elif step.do == "scroll":
            await element.evaluate("element => element.scrollIntoView({behavior: 'instant'})")
            if step.text:
                await element.evaluate(_SCROLL, step.text)

    async def _find(self, target: str, action: str) -> tuple[ElementHandle, dict[str, Any]]:
        """The surest match in any frame, once it is there and enabled."""
        patience = self._left - 0.5 if action == "wait" else min(_FIND_SECONDS, self._left - 0.5)
        began, failure = time.monotonic(), _Failed("the page did not answer", Code.TIMEOUT)
        while True:
            with suppress(Error):  # a navigation breaks off the search
                found = [(await e.call("find", target, action), e) for e in await self._insides()]
                best = min((p for p in found if p[0]), key=lambda p: p[0]["rank"], default=None)
                if not best:
                    failure = _Failed("nothing on the page matches")
                    if action == "wait":
                        failure = _Failed("it did not appear in time", Code.TIMEOUT)
                elif action not in ("wait", "scroll") and best[0]["unclear"]:
                    failure = _Failed("it is part of several labels", Code.INVALID_ARGUMENT)
                elif action not in ("wait", "scroll") and best[0]["disabled"]:
                    failure = _Failed("it is disabled", Code.REFUSED)
                else:
                    script = "(ours, action) => ours.found(action)"
                    handle = await best[1].handle.evaluate_handle(script, action)
                    if element := handle.as_element():
                        return element, best[0]
            slow = self.tab.is_loading(began - _BETWEEN_SECONDS) and self._left > 1
            if time.monotonic() - began > patience and not slow:
                raise failure
            await asyncio.sleep(0.2)

    async def _type(self, element: ElementHandle, text: str) -> None:
        kind = await element.get_attribute("type") or "text"
        # The last character is a real key, for pages that listen to keys rather than to input.
        keyed = kind.lower() in ("text", "search") and text[-1:].isalnum()
        await element.fill(text[:-1] if keyed else text, timeout=2000)
        if keyed:
            await self.tab.page.keyboard.type(text[-1])

    async def _select(
        self, element: ElementHandle, options: list[list[str]] | None, text: str
    ) -> None:
        if options is None:  # a menu made of scripts
            await _click(element)
            await _click((await self._find(text, "click"))[0])
            return
        wanted = " ".join(text.split()).casefold()
        exact = [n for n, (label, _) in enumerate(options) if label.casefold() == wanted]
        exact += (n for n, (_, value) in enumerate(options) if value.casefold() == wanted)
        partial = [n for n, (label, _) in enumerate(options) if wanted in label.casefold()]
        if not exact and len(partial) != 1:
            labels = ", ".join(options[n][0][:40] for n in [*(partial or range(len(options)))][:30])
            raise _Failed(f"no one option is {text[:60]!r}; it has {labels}")
        await element.select_option(index=(exact or partial)[0], force=True, timeout=2000)

    async def _failure(self, number: int, step: Step, error: Exception) -> AdventError:
        if isinstance(error, Error):
            said = error.message.splitlines()[0].partition(": ")[2][:200].rstrip(".")
            error = _Failed(said or "the browser refused it", Code.REFUSED)
        failed = error if isinstance(error, _Failed) else _Failed("time ran out", Code.TIMEOUT)
        controls, text = [], ""
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(1.5):
                controls = await self.controls(step.target)
                text = " ".join([await each.call("shownText") for each in await self._insides()])
        failure = AdventError(
            failed.code,
            f"Step {number} ({step}) failed: {failed.reason}.",
            "Repeat the call with all its steps, and a label from controls as the target."
            if controls
            else "The page shows no controls. get_page with screenshot: true shows it.",
        )
        url = self.tab.page.url
        failure.details |= {"step": number, "pageUrl": url[:500] if is_web_url(url) else ""}
        failure.details |= {"controls": controls[:_MOST_LISTED], "pageText": text.strip()[:600]}
        return failure


async def _click(element: ElementHandle) -> None:
    try:
        await element.click(trial=True, timeout=1500)
    except Error:  # a banner covers it, or it never stands still
        await element.evaluate("element => element.click()")
    else:
        await element.click(force=True, no_wait_after=True)
