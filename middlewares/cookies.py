"""Gives each hop the cookies of its own host: the user's, and those that sites have set."""

from __future__ import annotations

import re

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.trip import Trip
from advent_spiders.core.component import Component
from advent_spiders.core.process import Process
from advent_spiders.environment.tokens import is_unguessable
from advent_spiders.errors import AdventError, Code
from advent_spiders.stores.cookies.anubis_passes import load_passes
from advent_spiders.stores.cookies.jar import Cookie, Jar, for_url, well_formed
from advent_spiders.stores.cookies.parsing import as_header, header_pairs
from advent_spiders.stores.cookies.store import CookieStore
from advent_spiders.urls import host_of
from middlewares.transports.responses import Dropped, ProxyDown

_MAX_LOGIN_JARS = 64
_NO_HTTPS = (Code.TLS_ERROR, Code.NETWORK_UNREACHABLE)


class Jars:
    """A site may renew a login in any response, so those never mix with the anonymous cookies."""

    def __init__(self, process: Process) -> None:
        self._store = process.cookies
        self.anonymous = Jar()
        self._logins: dict[tuple[str, str], Jar] = {}
        for cookie in load_passes(process.config.home):
            self.anonymous.add(cookie)

    def for_logins(self, domains: list[str]) -> Jar:
        """The jar that goes with the stored cookies of `domains`, until those change."""
        if not domains:
            return self.anonymous
        key = (domains[0], self._store.stamp(domains[0]))
        if key not in self._logins and len(self._logins) >= _MAX_LOGIN_JARS:
            del self._logins[next(iter(self._logins))]
        return self._logins.setdefault(key, Jar())


class Cookies(Component):
    def process_request(self, request: Request) -> Request | None:
        meta, trip, store = request.meta, Trip.of(request), self.process.cookies
        if meta.get("keyed"):
            return None
        host = host_of(request.url)
        entries = store.covering(host) if meta.get("logins", True) else {}
        if entries and is_exposed(request, store):
            # A page that a crawl hands to the browser has been fetched already.
            if request.url not in meta.get("upgraded", ()) and "source" not in meta:
                upgraded = [*meta.get("upgraded", ()), request.url]
                return request.replace(url=_secure(request.url), meta=meta | {"upgraded": upgraded})
            trip.call.warn(
                f"{host} was read over plain http, so its stored cookies were not sent. If it has "
                f"no https, store them for http://{host}."
            )
            entries = {}
        jars = self.process.part(Jars)
        jar = meta["jar"] = jars.for_logins(list(entries))
        # The header on a redirect or a retry is the last hop's; only the spider's own counts.
        same_host = host == host_of(trip.first.url)
        by_hand = (trip.first.headers.get("Cookie") or b"") if same_host else b""
        cookies = jars.anonymous.for_url(request.url) | jar.for_url(request.url)
        cookies |= header_pairs(by_hand.decode(errors="replace"))
        if isinstance(request.cookies, dict):
            given = {str(name): str(value) for name, value in request.cookies.items()}
            cookies |= {name: value for name, value in given.items() if well_formed(name, value)}
        for domain in self.process.privacy.sessions_for(host):
            trip.logins.setdefault(domain, [])
            trip.signs_in = True  # a session may hand on to another domain's
        for domain, entry in entries.items():
            cookies |= (sent := for_url(entry.scoped, request.url))
            trip.logins[domain] = list(dict.fromkeys([*trip.logins.get(domain, ()), *sent]))
            if warning := store.stale_warning(domain, entry):
                trip.call.warn(warning)
        if store.problem:
            trip.call.warn(store.problem)
        request.headers.pop("Cookie", None)
        if cookies:
            request.headers["Cookie"] = as_header(cookies)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        meta, trip = request.meta, Trip.of(request)
        if not (jar := meta.get("jar")) or not (cookies := set_by(response)):
            return response
        for cookie in cookies:
            jar.add(cookie)
        # A sign-in link may hold its token in the path. It then sets a cookie and moves on.
        if meta.get("given") and "redirect_urls" not in meta and "Location" in response.headers:
            trip.signs_in |= is_unguessable(response.url)
        if trip.signs_in:
            self.process.privacy.note_sessions(cookies)
            trip.logins = {cookie.domain: [] for cookie in cookies} | trip.logins
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        """Where https fails, the address goes as it was given, without the login."""
        meta = request.meta
        plain = next((url for url in meta.get("upgraded", ()) if _secure(url) == request.url), "")
        code = exception.code if isinstance(exception, AdventError) else None
        unsent = code in _NO_HTTPS and not isinstance(exception, ProxyDown | Dropped)
        return request.replace(url=plain) if plain and unsent and "steps" not in meta else None


def _secure(url: str) -> str:
    return re.sub(r"^http(://[^/?#]*?)(?::80)?(?=[/?#]|$)", r"https\1", url)


def is_exposed(request: Request, store: CookieStore) -> bool:
    """Whether sending its host's login would put that on the open wire in clear."""
    in_clear = request.url.startswith("http:") and not request.meta.get("private")
    return in_clear and store.is_secure(host_of(request.url))


def set_by(response: Response) -> list[Cookie]:
    lines = (line.decode(errors="replace") for line in response.headers.getlist("Set-Cookie"))
    return [cookie for line in lines if (cookie := Cookie.parse(line, response.url))]
