"""A visible window where the person signs in or solves a captcha, in a profile of our own."""

from __future__ import annotations

import asyncio
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import BrowserContext, Error
from scrapy import Request

from advent_spiders.calls.call import Call
from advent_spiders.calls.trip import Trip
from advent_spiders.core.process import Process
from advent_spiders.environment.userfiles import make_private_folder
from advent_spiders.errors import AdventError, Code
from advent_spiders.stores.cookies.jar import Cookie, well_formed
from advent_spiders.stores.cookies.logins import profile_folder
from advent_spiders.stores.cookies.parsing import KEY_COOKIES, from_export
from advent_spiders.urls import origin_of
from middlewares.transports.browser.gateway import Gateway
from middlewares.transports.browser.lifetime import Browser, launch_failure
from middlewares.transports.browser.path import browser_problem


@dataclass
class Session:
    """What the profile holds."""

    cookies: list[Any] = field(default_factory=list)
    storage: dict[str, dict[str, str]] = field(default_factory=dict)
    ended_by: str = "timeout"

    def scoped(self, domain: str) -> list[Cookie]:
        """The cookies that apply within `domain`: key ones first, then logins, then short."""
        keys = KEY_COOKIES.get(domain, ())
        rows = sorted(
            self.cookies, key=lambda c: (c["name"] not in keys, not c["httpOnly"], len(c["value"]))
        )
        found = (from_export(row).confined(domain) for row in rows)
        return [c for c in found if c and well_formed(c.name, c.value)]

    def of(self, domain: str) -> dict[str, str]:
        return {cookie.name: cookie.value for cookie in self.scoped(domain)}

    def missing(self, domain: str) -> list[str]:
        cookies = self.of(domain)
        return [name for name in KEY_COOKIES.get(domain, ()) if not cookies.get(name)]


class LoginWindow:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._browser = process.part(Browser)
        self._open: asyncio.Task[None] | None = None

    async def peek(self, call: Call) -> Session:
        """What the profile holds already, with no window and no request."""
        return await self._use("", call, 0, lambda _: True, keep_open=False)

    async def show(
        self,
        url: str,
        call: Call,
        seconds: float,
        domains: Sequence[str],
        *,
        keep_open: bool = False,
    ) -> Session:
        """Open `url` until the person closes it, `domains` get new key cookies, or time is up."""
        env = self._process.config.env
        if sys.platform == "linux" and not (env.text("DISPLAY") or env.text("WAYLAND_DISPLAY")):
            raise AdventError(
                Code.UNSUPPORTED,
                "A login window needs a screen, and DISPLAY is not set for this server.",
                "Pass DISPLAY in the client's configuration, or sign in elsewhere and use "
                "set_cookies.",
            )
        scheme, host, port = origin_of(url)
        proxy = self._process.routes.proxy_for(url)
        await self._process.guard.clear(host, port, proxy=proxy, secure=scheme == "https")
        before: list[object] = []

        def signed_in(session: Session) -> bool:
            keys = [session.of(d).get(name) for d in domains for name in KEY_COOKIES.get(d, ())]
            before[:] = before or [keys]
            known = all(d in KEY_COOKIES and not session.missing(d) for d in domains)
            return known and keys != before[0]

        return await self._use(url, call, seconds, signed_in, keep_open=keep_open)

    async def _use(
        self,
        url: str,
        call: Call,
        seconds: float,
        done: Callable[[Session], bool],
        *,
        keep_open: bool,
    ) -> Session:
        if problem := browser_problem(self._process.config):
            raise problem
        if self._open and not self._open.done():
            message = "A login window is open already."
            raise AdventError(Code.REFUSED, message, "Have the user close it, or cancel its task.")
        loop = asyncio.get_running_loop()
        found: asyncio.Future[Session] = loop.create_future()

        def deliver(session: Session) -> None:
            if not found.done():
                found.set_result(session)

        def tick(spent: float) -> None:
            loop.call_soon_threadsafe(
                call.progress, "waiting for the user", int(spent), int(seconds)
            )

        async def in_browser(gateway: Gateway) -> Session:
            async with self._browser.driver() as playwright:
                make_private_folder(profile := profile_folder(self._process.config.home))
                options = self._browser.launch_options(headless=not url)
                options |= self._browser.context_options(gateway.address) | {"no_viewport": True}
                try:
                    context = await playwright.chromium.launch_persistent_context(
                        profile, **options
                    )
                except Error as error:
                    raise launch_failure(error) from None
                try:
                    gateway.follow(context)
                    session = await _watch(context, url, seconds, done, tick)
                    if keep_open:
                        loop.call_soon_threadsafe(deliver, session)
                        while context.pages:
                            await asyncio.sleep(0.5)
                    return session
                finally:
                    with suppress(Error):
                        await context.close()

        async def hold() -> None:
            try:
                request = Request(url or "about:blank")
                request.meta["trip"] = Trip(call, request)
                with Gateway(self._process, request) as gateway:
                    session = await self._browser.run(in_browser(gateway))
            except Exception as error:
                if not found.done():
                    found.set_exception(error)
            else:
                deliver(session)

        self._open = asyncio.create_task(hold())
        try:
            return await found
        except asyncio.CancelledError:
            self._open.cancel()
            raise

    async def close(self) -> None:
        if self._open:
            self._open.cancel()


async def _watch(
    context: BrowserContext,
    url: str,
    seconds: float,
    done: Callable[[Session], bool],
    tick: Callable[[float], None],
) -> Session:
    session, started = Session(await context.cookies()), time.monotonic()
    if done(session):
        return session
    page = context.pages[0] if context.pages else await context.new_page()
    with suppress(Error):  # the window shows the person what went wrong
        await page.goto(url, wait_until="commit")
    # Once the window is closed nothing can be read, so the latest look is kept.
    while session.ended_by == "timeout" and time.monotonic() - started < seconds:
        await asyncio.sleep(0.25)
        tick(time.monotonic() - started)
        with suppress(Error):
            session.cookies = await context.cookies()
        for page in context.pages:
            with suppress(Error, TimeoutError):
                look = page.evaluate("[location.origin, {...localStorage}]")
                origin, items = await asyncio.wait_for(look, 1)
                session.storage[origin] = items
        if done(session):
            session.ended_by = "signed_in"
        elif not context.pages:
            session.ended_by = "window_closed"
    return session
