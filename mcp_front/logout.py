"""Clears a login, and deletes what was read with it from every store."""

from __future__ import annotations

import asyncio
import json
import sqlite3
from dataclasses import dataclass
from functools import partial

from advent_spiders.calls.call import Call
from advent_spiders.core.process import Process
from advent_spiders.crawling.progress_file import forget_crawls
from advent_spiders.stores import notices as outbox
from advent_spiders.stores import seen
from advent_spiders.stores.cookies.logins import forget_login
from advent_spiders.urls import host_of, within
from mcp_front.batch.run import changes, notices
from mcp_front.tasks import Tasks
from middlewares.cookies import Jars


@dataclass(frozen=True)
class _Cleared:
    named: str
    domains: frozenset[str]

    def covers(self, url: str, logins: list[str] | None) -> bool:
        """Whether a page may have been read with them. None where no `logins` were recorded."""
        if logins is None:
            return any(within(host_of(url), domain) for domain in self.domains)
        return any(self.named == "*" or domain in self.domains for domain in logins)


async def log_out(process: Process, domain: str, call: Call) -> list[str]:
    """`domain` may be `*`. Gives the domains whose cookies were stored."""
    home, store = process.config.home, process.cookies
    entries, seeded = store.entries(), store.seeded_domains
    removed = await asyncio.to_thread(store.clear, domain)
    sessions = process.privacy.end_sessions(domain)
    for name in sessions:
        process.part(Jars).anonymous.forget(name)
    cleared = _Cleared(domain, frozenset({domain, *removed, *sessions} - {"*"}))

    by_window = domain in entries and entries[domain].source == "browser"
    if await asyncio.to_thread(forget_login, home, domain, by_window) and domain != "*":
        call.warn("The login window's profile held this login, so it was deleted too.")
    await process.library.forget_logins([domain, *sessions])
    await process.part(Tasks).forget({"web": [*removed, *sessions], "crawl": sessions})
    if running := await asyncio.to_thread(forget_crawls, home, cleared.covers):
        call.warn(f"{running} running crawls hold pages of this login. Stop them, and clear again.")
    if (home / "seen.db").exists():
        await process.seen.database.erase(partial(_forget_watched, cleared=cleared))

    if seeded & set(removed):
        call.warn("FETCH_COOKIES will bring some of these back at the next start.")
    if left := [name for name in store.entries() if within(name, domain)]:
        call.warn(f"{', '.join(sorted(left))} still has cookies of its own; clear that too.")
    return removed


def _forget_watched(db: sqlite3.Connection, cleared: _Cleared) -> None:
    def is_theirs(key: str, text: str) -> bool:
        state = changes.stored(text)
        state = json.loads(state.get("memo", "{}")) | state
        # A crawl's key ends with the address.
        url = state.get("url") or key.rpartition(" ")[2]
        if theirs := bool(state) and cleared.covers(url, state.get("logins")):
            urls.add(url)
        return theirs

    urls: set[str] = set()
    seen.delete_marks(db, is_theirs)
    outbox.rewrite(
        db, partial(notices.without, unwanted=lambda url: url in urls or cleared.covers(url, None))
    )
