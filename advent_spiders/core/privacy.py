"""What is personal. A personal address or page goes to no third party."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from advent_spiders.environment.tokens import has_token
from advent_spiders.network.addresses import literal
from advent_spiders.urls import has_public_suffix, host_of, origin_of, within

if TYPE_CHECKING:
    from advent_spiders.calls.trip import Trip
    from advent_spiders.core.process import Process
    from advent_spiders.stores.cookies.jar import Cookie
    from advent_spiders.stores.snapshot import Snapshot


class Privacy:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._sessions: set[str] = set()
        """Domains that set a cookie for a personal address, as a sign-in link does."""

    def sessions_for(self, host: str) -> list[str]:
        return sorted(domain for domain in self._sessions if within(host, domain))

    def note_sessions(self, cookies: Iterable[Cookie]) -> None:
        self._sessions.update(cookie.domain for cookie in cookies if not cookie.expired)

    def end_sessions(self, domain: str) -> list[str]:
        """Forget those within `domain`, or all with `*`, and give their domains."""
        ended = sorted(each for each in self._sessions if domain == "*" or within(each, domain))
        self._sessions.difference_update(ended)
        return ended

    def note_hop(self, trip: Trip, url: str, *, given: bool) -> None:
        """A token counts in what the caller has `given`, not in what a public page leads to."""
        if given and has_token(url):
            trip.has_token = trip.signs_in = True
            self._process.secrets.note_tokens(url)

    async def intranet(self, url: str) -> set[str]:
        """Its host, if that is private."""
        _, host, port = origin_of(url)
        # Whichever way the page itself would go, the name may be asked only as the proxy allows.
        return await self._process.guard.intranet(
            host, port, self._process.routes.proxy_for(url, led=True)
        )

    def may_search(self, page: Snapshot) -> bool:
        """Whether this process's library search may show a page, as far as privacy goes."""
        hosts = page.private_hosts
        return not page.logins and (
            self._process.guard.allows_again(hosts) if hosts else not page.private
        )

    async def may_share(self, url: str, read: Trip | Snapshot | None = None) -> bool:
        """Whether a third party may have an address, or the page that was `read` there."""
        host = host_of(url)
        if (read and (read.private or read.logins)) or has_token(url) or self.sessions_for(host):
            return False
        return bool(literal(host) or has_public_suffix(host)) and not await self.intranet(url)
