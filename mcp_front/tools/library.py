"""The `library` tool."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from advent_spiders.arguments import arg
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import KEEP, Reply, json_size
from advent_spiders.errors import invalid
from advent_spiders.filters import Site
from advent_spiders.urls import host_of
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host

_MOST_SITES = 100


@dataclass(kw_only=True)
class HeldSite(Reply):
    site: str
    pages: int
    newest: str


@dataclass(kw_only=True)
class LibraryResult(Reply):
    removed: int | None = None
    truncated: bool = False
    hint: str = ""
    warnings: list[str] = field(default_factory=list)
    sites: list[HeldSite] | None = field(default=None, metadata=KEEP)


@dataclass(frozen=True)
class LibraryArguments:
    action: str = arg("list", "Default list.", choices=("list", "forget"))
    site: str = arg("", "example.org, or example.org/path.", most=2000, aliases=("url", "domain"))


async def run(host: Host, arguments: LibraryArguments, call: Call) -> Reply:
    library, named = host.process.library, arguments.site
    wanted = _matcher(named) if named else None
    if arguments.action == "forget":
        if not wanted:
            raise invalid("site is required to forget.", "Give one such as example.org/docs.")
        removed = await library.forget(wanted)
        hint = "" if removed else "Nothing is held there. action: list names the sites."
        return LibraryResult(removed=removed, hint=hint, warnings=call.warnings)

    held, damage = await library.sites(wanted or (lambda url: True))
    sites = [
        HeldSite(site=site, pages=pages, newest=_stamp(when))
        for site, (pages, when) in sorted(held.items(), key=lambda each: (-each[1][0], each[0]))
    ]
    reply = LibraryResult(sites=sites, warnings=[*call.warnings, *filter(None, [damage])])
    shown = min(len(sites), _MOST_SITES)
    while (
        call.budget and shown and (len(sites) > shown or json_size(reply.as_dict()) > call.budget)
    ):
        shown -= len(sites) == shown
        del sites[shown:]
        reply.truncated = True
        reply.hint = f"These are the largest of {len(held):,} sites. Give site to see another."
    return reply


def _stamp(when: float) -> str:
    return f"{datetime.fromtimestamp(when, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _matcher(named: str) -> Callable[[str], bool]:
    """As includeDomains reads it, except that an address with a query names only that page."""
    site, query = Site.parse(named, "site"), named.partition("#")[0].partition("?")[2].strip()
    if "." not in site.host:
        # `org` would be every site that ends so.
        return lambda url: host_of(url) == site.host and site.holds(url)
    return lambda url: site.holds(url) and query in ("", url.partition("?")[2])


TOOL = Tool(
    "library",
    "List or forget kept pages",
    "List the sites whose crawled or read pages are kept, or forget one. To search them, use web "
    'with engines: ["library"].',
    LibraryArguments,
    run,
    read_only=False,
    destructive=True,
    open_world=False,
)
