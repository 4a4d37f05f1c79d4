"""Stores what the login window holds, for `browser`'s login and for `import_cookies`."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field

from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import KEEP, Reply
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError
from advent_spiders.stores.cookies.logins import save_storage
from advent_spiders.stores.cookies.parsing import KEY_COOKIES
from advent_spiders.stores.cookies.store import fits
from advent_spiders.urls import host_of, registered_domain, within
from middlewares.transports.browser.login import LoginWindow, Session


@dataclass(kw_only=True)
class SavedDomain(Reply):
    domain: str
    count: int
    stored: list[str] = field(metadata=KEEP)
    usable: bool = field(metadata=KEEP)
    missing_key: str = ""


@dataclass(kw_only=True)
class LoginResult(Reply):
    ended_by: str = ""
    warnings: list[str] = field(default_factory=list)
    domains: list[SavedDomain] = field(metadata=KEEP)


async def sign_in(process: Process, url: str, call: Call, seconds: float) -> LoginResult:
    site = registered_domain(host_of(url))
    session = await process.part(LoginWindow).show(url, call, seconds, [site])
    owners = {cookie["domain"].lstrip(".") for cookie in session.cookies}
    saved = []
    for owner in [site] if site in KEY_COOKIES else sorted(o for o in owners if within(o, site)):
        own = [
            c for c in session.cookies if site in KEY_COOKIES or c["domain"].lstrip(".") == owner
        ]
        saved.append(await _store(process, Session(own, session.storage), owner, call, url))
    kept_storage = await _store_storage(process, session, site)
    if not kept_storage and not any(domain.count for domain in saved):
        call.warn(f"{site} set no cookies or storage, so nothing was saved.")
    return LoginResult(ended_by=session.ended_by, warnings=call.warnings, domains=saved)


async def import_domains(
    process: Process, domains: list[str], url: str | None, call: Call, seconds: float, keep: bool
) -> LoginResult:
    window = process.part(LoginWindow)
    session, ended_by = await window.peek(call), ""
    lacking = [d for d in domains if session.missing(d) or not session.of(d)]
    if lacking and seconds:
        url = url or f"https://{lacking[0]}/"
        session = await window.show(url, call, seconds, lacking, keep_open=keep)
        ended_by = session.ended_by
    saved = [await _store(process, session, domain, call, url or "") for domain in domains]
    for domain in domains:
        await _store_storage(process, session, domain)
    return LoginResult(ended_by=ended_by, warnings=call.warnings, domains=saved)


async def _store(
    process: Process, session: Session, domain: str, call: Call, url: str
) -> SavedDomain:
    """`url` is where the window was opened."""
    # A site that moved the window on to https was not given as an `http://` one.
    origins = [origin for origin in session.storage if within(host_of(origin), domain)]
    http = url.startswith("http:") and not any(each.startswith("https:") for each in origins)
    cookies, missing = session.scoped(domain), session.missing(domain)
    found = len(cookies)
    while not fits(cookies):
        cookies.pop()
    if len(cookies) < found:
        call.warn(f"{found - len(cookies)} of {domain}'s cookies were past the cap and left out.")
    stored: list[str] = []
    present = process.cookies.for_host(domain)
    if missing and all(name in present for name in KEY_COOKIES[domain]):
        call.warn(f"No login to {domain} was made, so the one stored before was kept.")
    elif cookies:
        try:
            stored = await asyncio.to_thread(process.cookies.put, domain, cookies, "browser", http)
        except AdventError as error:
            call.warn(error.message)
    return SavedDomain(
        domain=domain,
        count=len(stored),
        stored=stored,
        usable=bool(stored) and not missing,
        missing_key=", ".join(missing),
    )


async def _store_storage(process: Process, session: Session, domain: str) -> bool:
    origins = {
        o: items for o, items in session.storage.items() if items and within(host_of(o), domain)
    }
    if origins:
        await asyncio.to_thread(save_storage, process.config.home, domain, origins)
    return bool(origins)
