"""The one browser: started on first need, closed when idle, replaced if it dies."""

from __future__ import annotations

import asyncio
import os
import socket
import threading
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from playwright.async_api import Browser as Chromium
from playwright.async_api import BrowserContext, Error, Playwright, async_playwright
from playwright_stealth import Stealth

from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError, Code
from middlewares.transports.browser.path import find_browser
from middlewares.transports.browser.trust import Trust

T = TypeVar("T")

MAX_PAGES = 4
_FLAGS = (
    "--disable-blink-features=AutomationControlled",
    # Names are the gateway's to resolve, but WebRTC would look up its servers.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP would go around the gateway. Chrome and its headless shell each have a flag for WebRTC.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class Browser:
    """Playwright runs on a loop of its own: on Windows the reactor's cannot start a process."""

    def __init__(self, process: Process) -> None:
        self._config = process.config
        self._flags = [*_FLAGS, *process.part(Trust).launch_flags]
        self._idle_seconds = process.config.env.ADVENT_BROWSER_IDLE_SECONDS
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="advent-browser", daemon=True).start()
        self._starting = asyncio.Lock()
        self._places = asyncio.Semaphore(MAX_PAGES)
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None
        self._user_agent = ""
        self._users = 0
        self._idling: asyncio.Task[None] | None = None
        # Bound but not listening: the browser's own background requests end here.
        self._nowhere = socket.socket()
        self._nowhere.bind(("127.0.0.1", 0))

    @property
    def running(self) -> bool:
        return bool(self._chromium and self._chromium.is_connected())

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Await, from the reactor, a coroutine that uses Playwright."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    def context_options(self, proxy: str) -> dict[str, Any]:
        env = self._config.env
        return {
            "proxy": {"server": proxy, "bypass": "<-loopback>"},
            "ignore_https_errors": self._config.ignore_ssl_errors,
            "accept_downloads": False,
            "locale": env.BROWSER_LOCALE or None,
            "timezone_id": env.BROWSER_TIMEZONE_ID or None,
            "color_scheme": env.BROWSER_COLOR_SCHEME,
        }

    def launch_options(self, *, headless: bool) -> dict[str, Any]:
        return {
            "executable_path": find_browser(self._config),
            "headless": headless,
            "args": self._flags,
            "ignore_default_args": ["--enable-automation"],
            # Chromium refuses to start as root with its sandbox on.
            "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
            "env": self._config.child_environment(others_keys=False),
        }

    @asynccontextmanager
    async def driver(self) -> AsyncIterator[Playwright]:
        """Playwright itself, which is kept from idling meanwhile."""
        self._users += 1
        try:
            async with self._starting:
                if not self._playwright:
                    self._playwright = await _finished(async_playwright().start())
            yield self._playwright
        finally:
            self._users -= 1
            if self._idling:
                self._idling.cancel()
            self._idling = None if self._users else asyncio.create_task(self._close_when_idle())

    @asynccontextmanager
    async def context(self, proxy: str, **options: Any) -> AsyncIterator[BrowserContext]:
        """A private window of the headless browser, whose connections all go to `proxy`."""
        env = self._config.env
        width = int(env.BROWSER_VIEWPORT_WIDTH)
        height = int(env.BROWSER_VIEWPORT_HEIGHT)
        options |= self.context_options(proxy) | {"viewport": {"width": width, "height": height}}
        async with self._places, self.driver():
            opening = asyncio.create_task(self._new_context(options))
            try:
                yield await asyncio.shield(opening)
            finally:
                # Also after a cancellation, or the page and its sockets would stay open.
                with suppress(Exception):
                    await asyncio.wait_for((await opening).close(), 5)

    async def disguise(self, context: BrowserContext) -> None:
        if self._config.env.ENABLE_AUTH_STEALTH:
            # What the real browser says of itself is more consistent than an override.
            stealth = Stealth(navigator_user_agent=False, init_scripts_only=True)
            stealth.navigator_languages = stealth.navigator_platform = False
            await context.add_init_script(stealth.script_payload)

    async def _new_context(self, options: dict[str, Any]) -> BrowserContext:
        try:
            return await self._open_context(options)
        except Exception:
            if self.running and await self._answers():
                raise
            # The browser or its driver died; one fresh start settles it.
            async with self._starting:
                await self._shut_down()
            return await self._open_context(options)

    async def _answers(self) -> bool:
        with suppress(Exception):
            if self._chromium:
                await asyncio.wait_for(self._chromium.new_browser_cdp_session(), 3)
                return True
        return False

    async def _open_context(self, options: dict[str, Any]) -> BrowserContext:
        async with self._starting:
            if not self._chromium or not self.running:
                self._chromium = await self._launch()
        disguised: dict[str, Any] = {"user_agent": self._user_agent, "service_workers": "block"}
        context = await self._chromium.new_context(**disguised | options)
        if "user_agent" not in options:  # else it says what it is
            await self.disguise(context)
        return context

    async def _launch(self) -> Chromium:
        self._playwright = self._playwright or await async_playwright().start()
        options = self.launch_options(headless=True)
        options["proxy"] = {"server": f"socks5://127.0.0.1:{self._nowhere.getsockname()[1]}"}
        try:
            chromium = await self._playwright.chromium.launch(**options)
        except Error as error:
            raise launch_failure(error) from None
        session = await chromium.new_browser_cdp_session()
        agent = (await session.send("Browser.getVersion"))["userAgent"]
        self._user_agent = agent.replace("HeadlessChrome", "Chrome")
        return chromium

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        self._idling = None
        async with self._starting:
            if not self._users:
                await self._shut_down()

    async def _shut_down(self) -> None:
        chromium, playwright = self._chromium, self._playwright
        self._chromium = self._playwright = None
        with suppress(Exception):
            if chromium:
                await asyncio.wait_for(chromium.close(), 2)
        with suppress(Exception):
            if playwright:
                await asyncio.wait_for(playwright.stop(), 2)

    async def close(self) -> None:
        async def finish() -> None:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            await self._shut_down()
            for task in others:
                task.cancel()
            await asyncio.sleep(0.01)

        await self.run(finish())
        self._nowhere.close()
        self._loop.call_soon_threadsafe(self._loop.stop)


async def _finished(work: Coroutine[Any, Any, T]) -> T:
    """Await `work` to its end even if cancelled: a driver left half started would leak."""
    task = asyncio.ensure_future(work)
    with suppress(asyncio.CancelledError):
        await asyncio.shield(task)
    return await task


def launch_failure(error: Error) -> AdventError:
    text = str(error)
    hint = "Run the browser by hand to see why, or set ADVENT_BROWSER to another."
    if "sandboxing failed" in text or "No usable sandbox" in text:
        hint = (
            "Its sandbox could not start. Install Chrome or Chromium from a system package, or in "
            "a container allow user namespaces, as docs/install.md shows."
        )
    elif "XServer" in text or "DISPLAY" in text:
        hint = "There is no screen here. Sign in on another machine and use set_cookies."
    elif "ProcessSingleton" in text or "existing browser session" in text:
        hint = "Close the login window that is already open."
    reason = text.partition("\n")[0].partition(": ")[2][:200]
    return AdventError(Code.UNSUPPORTED, f"The browser did not start: {reason}", hint)
