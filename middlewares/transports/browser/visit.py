"""One request in the browser. scrapy-playwright navigates; the page and its rules are ours."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from playwright.async_api import BrowserContext, Error, Page, Route
from playwright.async_api import Request as PageRequest
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from advent_spiders.calls.trip import Trip
from advent_spiders.core.process import Process
from advent_spiders.core.reader import EXPAND, HAS_MORE
from advent_spiders.environment.config import USER_AGENT
from advent_spiders.environment.tokens import is_unguessable
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.addresses import literal
from advent_spiders.stores.cookies.jar import Cookie
from advent_spiders.stores.cookies.logins import storage_for
from advent_spiders.stores.cookies.parsing import from_export
from advent_spiders.urls import host_of, is_web_url, origin_of
from advent_spiders.verdict import Kind
from middlewares.cookies import is_exposed
from middlewares.transports.browser.acting import Actor
from middlewares.transports.browser.crawled import CrawledPage
from middlewares.transports.browser.evaluating import evaluate
from middlewares.transports.browser.expanding import Expansion
from middlewares.transports.browser.gateway import Gateway
from middlewares.transports.browser.inside import Inside
from middlewares.transports.browser.lifetime import Browser
from middlewares.transports.browser.settling import Watcher
from middlewares.transports.curl import CurlTransport
from middlewares.transports.responses import make_response

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

_MAX_SETTLE_SECONDS = 20
_DECORATION = {"image", "font", "media"}
_OWN_HEADERS = ("Content-Type", "Referer", "Origin", "Accept-Language")


async def visit(request: Request, crawler: Crawler) -> Response:
    process, trip = Process.of(crawler), Trip.of(request)
    signed_in = request.meta.get("logins", True) and not is_exposed(request, process.cookies)
    with Gateway(process, request, logins=signed_in) as gateway:
        tab = _Visit(request, crawler, gateway, signed_in)
        try:
            response = await process.part(Browser).run(tab.go())
        except AdventError as error:
            if not (response := tab.back_to_http(error)):
                raise
        finally:
            if gateway.led:
                trip.led = request.meta["led"] = True
    await tab.note_what_is_personal()
    tab.hand_back_cookies()
    if refused := [error for error in gateway.failures if error.code is Code.REFUSED]:
        trip.call.warn(f"A request by the page was refused: {refused[0].message}")
    if response:
        return response
    # A file rather than a page: the browser has passed any wall, and curl fetches the bytes.
    trip.via = "proxy" if request.meta.get("egress") else "direct"
    if jar := request.meta.get("jar"):
        known = (request.headers.get("Cookie") or b"").decode()
        fresh = (f"{k}={v}" for k, v in jar.for_url(request.url).items() if f"{k}=" not in known)
        request.headers["Cookie"] = "; ".join(filter(None, [known, *fresh])) or None
    return await process.part(CurlTransport).download(request)


class _Visit:
    def __init__(
        self, request: Request, crawler: Crawler, gateway: Gateway, signed_in: bool
    ) -> None:
        self._request, self._gateway, self._trip = request, gateway, Trip.of(request)
        self._process = process = Process.of(crawler)
        self._browser = process.part(Browser)
        self._handler = _handler(crawler)
        self._script, self._steps = request.meta.get("script", ""), request.meta.get("steps", ())
        self._expands = bool(request.meta.get("expand"))
        self._host = host_of(request.url)
        self._logins = process.cookies.usable() if signed_in else {}
        self._storage = storage_for(process.config.home, self._host) if signed_in else {}
        # An agent's script or steps see no cookie that they have not been allowed.
        self._jar = (
            request.meta.get("jar") if signed_in or not (self._script or self._steps) else None
        )
        self._given = self._cookies_to_give()
        self._crawled = CrawledPage(request, process.config) if "source" in request.meta else None
        self._cookies: list[Any] = []
        self._hops = [request.url]
        """Where the page itself has been."""

    async def go(self) -> Response | None:
        """The rendered page, or None for a file. Runs on the browser's loop."""
        origins = [
            {"origin": origin, "localStorage": [{"name": k, "value": v} for k, v in items.items()]}
            for stored in self._storage.values()
            for origin, items in stored.items()
        ]
        state = {"cookies": [], "origins": origins} if origins else None
        options = {"storage_state": state} | ({"user_agent": USER_AGENT} if self._crawled else {})
        try:
            async with self._browser.context(self._gateway.address, **options) as context:
                await _add_cookies(context, self._given)
                self._gateway.follow(context)
                response = await self._read(await context.new_page())
                self._cookies = await context.cookies()
                return response
        except Error as error:
            raise self._failure(str(error)) from None

    def back_to_http(self, error: AdventError) -> Response | None:
        """Where the gateway's step to https failed, the middlewares go on without the login."""
        failed = error.code in (Code.TLS_ERROR, Code.NETWORK_UNREACHABLE, Code.TOO_MANY_REDIRECTS)
        plain = next((url for url in self._hops[:0:-1] if url.startswith("http:")), "")
        if (
            failed
            and self._logins
            and not self._steps
            and self._process.cookies.is_secure(host_of(plain))
        ):
            return self._redirect(plain)
        return None

    def _redirect(self, url: str) -> Response:
        return make_response(self._request, self._request.url, 302, Headers({"Location": url}), b"")

    async def note_what_is_personal(self) -> None:
        """What the middlewares note of each hop, for those that only the browser has seen."""
        trip, privacy = self._trip, self._process.privacy
        for host in self._gateway.hosts if self._logins else ():
            for domain, entry in self._process.cookies.covering(host).items():
                trip.logins[domain] = list(entry.cookies)
        for domain in self._storage:
            trip.logins.setdefault(domain, [])
        for url in self._hops:
            privacy.note_hop(trip, url, given=self._request.meta.get("given", False))
        trip.signs_in |= len(self._hops) > 1 and is_unguessable(self._request.url)
        # The text of frames is read too.
        framed = {origin_of(url): url for url in self._gateway.visited}.values()
        trip.private_hosts.update(*await asyncio.gather(*map(privacy.intranet, framed)))

    def hand_back_cookies(self) -> None:
        """Keep what the site set, such as a wall's pass."""
        given = {(cookie["name"], cookie["value"]) for cookie in self._given}
        # With another domain's login about, what the site set may be that login renewed.
        privacy = self._process.privacy
        own = {*self._process.cookies.covering(self._host), *privacy.sessions_for(self._host)}
        alone = set(self._trip.logins) <= own
        # A crawl takes no pass that a script has earned, and steps may have signed in.
        if self._crawled or self._steps or not (self._jar and alone):
            return
        for c in self._cookies:
            if (c["name"], c["value"]) not in given:
                self._jar.add(cookie := from_export(c))
                if self._trip.signs_in and any(cookie.reaches(host_of(url)) for url in self._hops):
                    privacy.note_sessions([cookie])
                    self._trip.logins.setdefault(cookie.domain, [])

    def _cookies_to_give(self) -> list[dict[str, Any]]:
        cookies = list(self._jar.for_host(self._host)) if self._jar else []
        if isinstance(own := self._request.cookies, dict):
            cookies += (Cookie(str(name), str(value), self._host) for name, value in own.items())
        cookies += (c for entry in self._logins.values() for c in entry.scoped if not c.expired)
        return [
            {
                "name": c.name,
                "value": c.value,
                "path": c.path,
                "domain": c.domain if _bound_to_host(c) else f".{c.domain}",
                "secure": c.secure or c.name.startswith(("__Secure-", "__Host-")),
                "sameSite": "Lax",
            }
            for c in cookies
        ]

    async def _read(self, page: Page) -> Response | None:
        config = self._process.config
        page.on("request", partial(self._note_hop, page))
        watcher = Watcher(page, config)
        signed_in = bool(self._logins or self._storage)
        actor = Actor(watcher, self._trip, config, confirms=not signed_in) if self._steps else None
        # Opened now, since a page whose script never ends would not let it open.
        self._debuggers = {page: await page.context.new_cdp_session(page)}
        meta = {
            "playwright": True,
            "playwright_page": page,
            "playwright_include_page": True,
            "playwright_page_init_callback": self._filter_requests,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
        }
        navigation = asyncio.create_task(
            self._handler.download_request(self._request.replace(meta=meta))
        )
        try:
            # It reads the page once committed, which a page that is busy or moving on can foil.
            while not (navigation.done() or (watcher.response and is_web_url(page.url))):
                await asyncio.wait([navigation], timeout=0.1)
            if navigation.done() and (error := navigation.exception()) and not is_web_url(page.url):
                if "download" in str(error).lower() or watcher.response:
                    return await self._without_page(watcher)
                raise error
            label = watcher.response.headers.get("content-type", "") if watcher.response else ""
            # A PDF's picture is drawn from the file; the browser would show only its viewer.
            shown = self._script or (self._wants_picture and "pdf" not in label)
            if label and "html" not in label and not shown:
                return await self._without_page(watcher)
            if actor:
                watcher = await self._act(actor)
            await self._settle(watcher)
            if actor and "controls" in self._request.meta:
                with suppress(Error, TimeoutError):
                    async with asyncio.timeout(self._seconds(2) / 2):
                        self._request.meta["controls"].extend(await actor.controls())
        finally:
            navigation.cancel()
            navigation.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await self._finish(watcher)

    def _note_hop(self, page: Page, asked: PageRequest) -> None:
        if asked.is_navigation_request() and asked.url != self._request.url.partition("#")[0]:
            with suppress(Error):
                if asked.frame == page.main_frame:
                    self._hops.append(asked.url)

    def _seconds(self, spare: float) -> float:
        """The call's time, less what reading the page afterwards needs."""
        remaining = self._trip.call.remaining
        return remaining - min(spare, remaining / 3)

    async def _settle(self, watcher: Watcher) -> None:
        seconds = min(self._seconds(3), _MAX_SETTLE_SECONDS) / (2 if self._expands else 1)
        settled = await watcher.settle(
            seconds, lambda: self._obstructed(watcher), scroll=not self._expands
        )
        if not (settled or self._expands):
            self._trip.call.warn(
                "The page was still loading when time ran out; this is what it showed."
            )

    async def _act(self, actor: Actor) -> Watcher:
        """The tab where the steps end."""
        first = actor.tab
        with suppress(Error, TimeoutError):
            # A control does nothing until its script is there, and a challenge may pass by itself.
            async with asyncio.timeout(min(self._seconds(3) / 3, 10)):
                await first.page.wait_for_load_state()
                await first.pause()
                while await self._obstructed(first, (Kind.BOT_WALL,)):
                    await first.pause()
        await actor.run(self._steps, self._seconds(5))
        return actor.tab

    async def _finish(self, watcher: Watcher) -> Response:
        page, trip, html = watcher.page, self._trip, ""
        if not is_web_url(page.url):
            raise self._failure("net::ERR_FAILED")
        if self._script:
            trip.result = await evaluate(watcher, self._script, trip.call)
        elif self._expands and not await self._obstructed(watcher, (Kind.BOT_WALL, Kind.CAPTCHA)):
            url, most = page.url, self._process.config.max_page_bytes
            html = await Expansion(page, watcher, trip, most).run(self._seconds(5))
            return await self._pictured(await self._response(watcher, html, url), page)
        response = await self._response(watcher)
        if self._request.meta.get("page") and not self._crawled:
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(min(1, self._seconds(3))):
                    if watcher.grew:
                        trip.call.warn(f"The page grew when scrolled, and may go on: {EXPAND}")
                    elif await (await Inside.of(page.main_frame)).call("hasUnseenRows"):
                        trip.call.warn(f"{HAS_MORE}, in a list that scrolls: {EXPAND}")
        return await self._pictured(response, page)

    async def _pictured(self, response: Response, page: Page) -> Response:
        if self._wants_picture:
            seconds = max(self._trip.call.remaining - 0.5, 1)
            self._trip.screenshot = await page.screenshot(timeout=1000 * seconds)
        return response

    @property
    def _wants_picture(self) -> bool:
        return bool(self._request.meta.get("screenshot"))

    async def _without_page(self, watcher: Watcher) -> Response | None:
        answer = watcher.response
        if self._steps:
            self._trip.call.warn("This is a file, not a page, so no step was run.")
        if answer and answer.status >= 400:
            return make_response(self._request, answer.url, answer.status, Headers(), b"")
        if answer and answer.status < 300 and answer.url != self._request.url.partition("#")[0]:
            # Let the middlewares clear the new address before curl goes there.
            return self._redirect(answer.url)
        if answer and answer.status >= 300:
            raise self._failure("net::ERR_FAILED")
        return None

    async def _filter_requests(self, page: Page, _: Request) -> None:
        own = self._request.headers.to_unicode_dict()
        first = {name.lower(): str(own[name]) for name in _OWN_HEADERS if name in own}

        async def decide(route: Route) -> None:
            with suppress(Error):
                if route.request.resource_type in _DECORATION and not self._wants_picture:
                    await route.abort()
                elif first and route.request.is_navigation_request():
                    headers = route.request.headers | first
                    first.clear()
                    await route.fallback(headers=headers)
                else:
                    await route.fallback()

        if self._crawled:
            await self._crawled.hold(page)
        await page.route("**", decide)

    async def _markup(self, watcher: Watcher) -> str:
        page = watcher.page
        try:
            try:
                async with asyncio.timeout(max(self._trip.call.remaining / 3, 0.3)):
                    inside = await Inside.of(page.main_frame)
            except TimeoutError:
                await self._halt(watcher)
                inside = await Inside.of(page.main_frame)
            return await inside.markup()
        except Error:
            await page.wait_for_load_state("domcontentloaded", timeout=2000)
            return await page.content()

    async def _halt(self, watcher: Watcher) -> None:
        """A page cannot be read while it waits for the next one, or while a script runs."""
        page, warn = watcher.page, self._trip.call.warn
        debugger = self._debuggers.get(page) or await page.context.new_cdp_session(page)
        if awaited := watcher.awaited:
            warn(f"{awaited[:200]} did not answer in time; this is the page that led there.")
            await debugger.send("Page.stopLoading")
        else:
            warn("A script of the page never ended, and was stopped.")
            await debugger.send("Runtime.terminateExecution")
            await debugger.send("Emulation.setScriptExecutionDisabled", {"value": True})

    async def _response(self, watcher: Watcher, html: str = "", url: str = "") -> Response:
        body = (html or await self._markup(watcher)).encode(errors="replace")
        if len(body) > self._process.config.max_page_bytes:
            message = f"The page of {self._host} grew past the limit (ADVENT_MAX_PAGE_MB)."
            raise AdventError(Code.TOO_LARGE, message)
        answer = watcher.response
        headers = Headers(answer.headers if answer else {})
        headers["Content-Type"] = "text/html; charset=utf-8"
        headers.pop("Location", None)
        return make_response(
            self._request, url or watcher.page.url, answer.status if answer else 200, headers, body
        )

    async def _obstructed(
        self, watcher: Watcher, kinds: tuple[Kind, ...] = (Kind.BOT_WALL, Kind.SHELL)
    ) -> bool:
        judge = self._request.meta.get("judge")
        verdict = judge(await self._response(watcher)) if judge else None
        return bool(verdict and verdict.kind in kinds)

    def _failure(self, text: str) -> AdventError:
        if "net::ERR_CERT" in text or "net::ERR_SSL" in text:
            return AdventError(Code.TLS_ERROR, f"The browser does not trust {self._host}.")
        if "ERR_TOO_MANY_REDIRECTS" in text:
            return AdventError(Code.TOO_MANY_REDIRECTS, f"{self._host} gave too many redirects.")
        if "net::" in text and self._gateway.failures:
            return self._gateway.failures[-1]
        if found := re.search(r"net::\w+", text):
            message = f"The browser could not load {self._host} ({found[0]})."
            return AdventError(Code.NETWORK_UNREACHABLE, message)
        code = Code.TIMEOUT if "Timeout" in text else Code.SERVER_ERROR
        return AdventError(code, f"The browser failed: {text.splitlines()[0][:200]}", "Try again.")


def _handler(crawler: Crawler) -> Any:
    if "playwright" not in vars(crawler):
        handler = vars(crawler)["playwright"] = ScrapyPlaywrightDownloadHandler(crawler)
        # `Browser` owns the loop and the restarts, and the browser chooses its own headers.
        handler.config.use_threaded_loop = False
        handler.config.target_closed_max_retries = 0
        handler.process_request_headers = None
    return vars(crawler)["playwright"]


def _bound_to_host(cookie: Cookie) -> bool:
    bare = "." not in cookie.domain or bool(literal(cookie.domain))
    return cookie.host_only or bare or cookie.name.startswith("__Host-")


async def _add_cookies(context: BrowserContext, cookies: list[Any]) -> None:
    try:
        await context.add_cookies(cookies)
    except Error:
        for cookie in cookies:  # one that Chromium rejects must not cost the rest
            with suppress(Error):
                await context.add_cookies([cookie])
