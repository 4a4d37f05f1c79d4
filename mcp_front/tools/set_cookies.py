"""The `set_cookies` tool."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from advent_spiders.arguments import arg
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import KEEP, Reply
from advent_spiders.errors import invalid
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from advent_spiders.core.process import Process
    from mcp_front.host import Host


@dataclass(kw_only=True)
class CookieEntry(Reply):
    domain: str
    names: list[str]
    source: str
    age_minutes: int | None = None


@dataclass(kw_only=True)
class CookiesResult(Reply):
    status: str = "ok"
    domain: str = ""
    stored: list[str] | None = field(default=None, metadata=KEEP)
    entries: list[CookieEntry] | None = field(default=None, metadata=KEEP)
    removed: list[str] | None = field(default=None, metadata=KEEP)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CookiesArguments:
    domain: str = arg(
        "", "Such as zhihu.com, or sogou. With clear, * is all.", most=2000, aliases=("site",)
    )
    cookies: str = arg(
        "",
        "A Cookie header, a cookies.txt or a browser extension's JSON.",
        most=4_000_000,
        verbatim=True,
    )
    action: str = arg("set", "Default set.", choices=("set", "list", "clear"), after="")


async def run(host: Host, arguments: CookiesArguments, call: Call) -> Reply:
    from advent_spiders.stores.cookies import parsing

    process, action, named = host.process, arguments.action, arguments.domain
    if action == "list":
        return _list(process, parsing.cookie_domain(named) if named and named != "*" else "", call)
    if not named and action == "set" and "SNUID=" in arguments.cookies:
        named = "sogou"  # as in advent-999-search-mcp, where it is the default
    if not named:
        raise invalid(f"domain is required to {action} cookies.", "Give one such as zhihu.com.")
    if action == "clear":
        from mcp_front.logout import log_out

        removed = await log_out(
            process, named if named == "*" else parsing.cookie_domain(named), call
        )
        return CookiesResult(removed=removed, warnings=call.warnings)
    if not arguments.cookies:
        raise invalid("cookies is required.", "Give the Cookie header: name=value; name=value.")

    domain = parsing.cookie_domain(named)
    cookies, notes = parsing.parse_pasted(arguments.cookies, domain)
    http = parsing.is_for_http(arguments.cookies, named)
    stored = await asyncio.to_thread(process.cookies.put, domain, cookies, "paste", http)
    if dropped := sum(cookie.name not in stored for cookie in cookies):
        notes.append(f"{dropped} cookies that Sogou does not need were left out.")
    if missing := [name for name in parsing.KEY_COOKIES.get(domain, ()) if name not in stored]:
        notes.append(f"{domain} also needs {' and '.join(missing)}.")
    return CookiesResult(domain=domain, stored=stored, warnings=call.warnings + notes)


def _list(process: Process, only: str, call: Call) -> CookiesResult:
    store, entries = process.cookies, []
    for domain, entry in sorted(store.entries().items()):
        if only in ("", domain):
            age = int(entry.age // 60) if entry.saved_at else None
            names = list(entry.cookies)
            entries.append(
                CookieEntry(domain=domain, names=names, source=entry.source, age_minutes=age)
            )
            call.warnings.append(store.stale_warning(domain, entry))
    return CookiesResult(
        entries=entries, warnings=[w for w in (*call.warnings, store.problem) if w]
    )


TOOL = Tool(
    "set_cookies",
    "Store cookies",
    "Store, list or clear the user's login and captcha cookies. They go only to their own domain, "
    "apply at once, and are never shown.",
    CookiesArguments,
    run,
    read_only=False,
    destructive=True,
    open_world=False,
)
