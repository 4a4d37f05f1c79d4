"""The `import_cookies` tool."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from advent_spiders.arguments import arg
from advent_spiders.calls.call import Call
from advent_spiders.calls.page_request import web_url
from advent_spiders.calls.replies import Reply
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host
    from mcp_front.tasks import Work


@dataclass(frozen=True)
class ImportArguments:
    domains: Sequence[str] = arg((), "1-5, such as bilibili.com.", most=5, required=True)
    login_url: str = arg("", "The page to open. Default: the domain's home page.")
    wait_seconds: float = arg(
        90, "For the login. Default 90; 0 opens no window.", least=0, most=300
    )
    keep_open: bool = arg(False, "Leave the window open afterwards.")


async def run(host: Host, arguments: ImportArguments, call: Call) -> Reply:
    from advent_spiders.stores.cookies.parsing import cookie_domain
    from mcp_front.logins import import_domains
    from mcp_front.tasks import Tasks

    domains = list(dict.fromkeys(map(cookie_domain, arguments.domains)))
    url = arguments.login_url and web_url(arguments.login_url)

    async def work(job: Work) -> Reply:
        seconds, keep_open = arguments.wait_seconds, arguments.keep_open
        return await import_domains(host.process, domains, url, job.call, seconds, keep_open)

    return await host.process.part(Tasks).run("import_cookies", call, work)


TOOL = Tool(
    "import_cookies",
    "Import logins",
    "Store logins from Advent's own browser profile, opening a window only if the user must sign "
    "in first.",
    ImportArguments,
    run,
    read_only=False,
    set_up=lambda config: config.env.ADVENT_ALLOW_COOKIE_IMPORT,
)
