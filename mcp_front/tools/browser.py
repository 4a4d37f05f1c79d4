"""The `browser` tool."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from advent_spiders.arguments import arg, params_of
from advent_spiders.calls.call import Call
from advent_spiders.calls.page_request import MAX_URL_CHARS, PageArguments, PageRequest, web_url
from advent_spiders.calls.replies import Failure, PageResult, Reply, json_size, to_json
from advent_spiders.calls.steps import MAX_STEPS, STEP_SCHEMA, Step, read_steps
from advent_spiders.errors import invalid
from advent_spiders.invisible import without_invisible
from advent_spiders.urls import page_address
from mcp_front.tool import Tool

if TYPE_CHECKING:
    from mcp_front.host import Host
    from mcp_front.tasks import Work

_CONTROLS_BYTES = 3_000
# `act` takes these too. A refid offers the same, so the schema is spared them.
_READING = (
    *("format", "includeLinks", "select", "fields", "expand", "screenshot", "maxLength"),
    *("highlights", "maxHighlights", "find", "regex", "matchCase"),
)


@dataclass(frozen=True, kw_only=True)
class _Browsing:
    action: str = arg("", "What to do.", choices=("act", "eval", "login"))
    url: str = arg("", "The page to open.", most=MAX_URL_CHARS, required=True)
    steps: tuple[Step, ...] = arg(
        (),
        f"For act: up to {MAX_STEPS}; none lists the controls. target is a visible label, a name "
        "or CSS. text is what to type, the option, the key, or the text or seconds to wait for.",
        reader=read_steps,
        items=STEP_SCHEMA,
    )
    script: str = arg("", "For eval: an expression or a function.", most=100_000, verbatim=True)
    wait_seconds: float | None = arg(
        None, "The longest to wait. Default 600 for login.", least=1, most=1800
    )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BrowserArguments(_Browsing, PageArguments):
    pass


@dataclass(kw_only=True)
class EvalResult(Reply):
    url: str
    status_code: int
    truncated: bool = False
    warnings: list[str] = field(default_factory=list)
    result: Any = None

    def as_dict(self) -> dict[str, Any]:
        # An empty or false result is the answer, not the lack of one.
        return super().as_dict() | {"result": self.result}


async def run(host: Host, arguments: BrowserArguments, call: Call) -> Reply:
    url = web_url(arguments.url)
    if (arguments.action or ("eval" if arguments.script else "")) == "eval":
        return await _evaluate(host, url, arguments.script, call.part(arguments.wait_seconds))
    if (arguments.action or ("act" if arguments.steps else "")) == "act":
        return await _act(host, url, arguments, call)
    if not arguments.action:
        raise invalid("action is required: act, eval or login.")

    from mcp_front.logins import sign_in
    from mcp_front.tasks import Tasks

    seconds = arguments.wait_seconds or host.config.env.INTERVENTION_TIMEOUT_SECONDS

    async def login(job: Work) -> Reply:
        return await sign_in(host.process, url, job.call, seconds)

    return await host.process.part(Tasks).run("browser", call, login)


async def _act(host: Host, url: str, arguments: BrowserArguments, call: Call) -> Reply:
    from advent_spiders.fetching.page import PageSpider

    request = PageRequest.of(url, arguments, timeout=arguments.wait_seconds)
    controls: list[str] = []
    room = min(_CONTROLS_BYTES, call.budget // 4) if call.budget else 10 * _CONTROLS_BYTES
    if not arguments.steps:
        request = replace(request, steps=(Step("wait", seconds=0.1),), meta={"controls": controls})
        call.budget = call.budget and call.budget - room - 150
    reply = await (await host.spider(PageSpider, call)).get(request, call)
    if isinstance(reply, PageResult) and not arguments.steps:
        labels = [host.process.secrets.mask_page(without_invisible(each)) for each in controls]
        sizes = accumulate(json_size(label) + 1 for label in labels)
        reply.controls = labels[: sum(size <= room for size in sizes)]
        if more := len(labels) - len(reply.controls):
            reply.warnings.append(
                f"{more:,} more controls are not listed; format: links has links."
            )
    if isinstance(reply, Failure):  # whose details quote the page
        reply.error.details = json.loads(
            host.process.secrets.mask_page(to_json(reply.error.details))
        )
    return reply


async def _evaluate(host: Host, url: str, script: str, call: Call) -> EvalResult:
    from scrapy import Request

    from advent_spiders.fetching.page import PageSpider
    from advent_spiders.network.walls import classify

    if not script:
        raise invalid("script is required for eval.", "Give JavaScript, such as document.title.")
    logins = host.config.env.ADVENT_ALLOW_EVAL_WITH_LOGINS
    meta = {"render": "always", "script": script, "logins": logins, "ladder": False, "given": True}
    spider = await host.spider(PageSpider, call)
    response = await spider.download(Request(url, meta=meta))
    if (verdict := classify(response)).kind in ("bot wall", "captcha", "login wall"):
        call.warn(f"The script ran on a {verdict.kind}, not on the page.")
    # JavaScript has values, such as NaN and dates, that JSON lacks.
    text = json.dumps(_acyclic(spider.trips[-1].result), ensure_ascii=False, default=str)
    result = json.loads(host.process.secrets.mask_page(text), parse_constant=str)
    reply = EvalResult(url=page_address(response.url), status_code=response.status, result=result)
    reply.warnings = call.warnings
    while call.budget and reply.result and json_size(reply.as_dict()) > call.budget:
        text = reply.result if isinstance(reply.result, str) else to_json(reply.result)
        reply.result, reply.truncated = text[: min(len(text) * 9 // 10, call.budget)], True
        call.warn("result was cut to fit the reply; have the script return less.")
    return reply


def _acyclic(value: Any) -> Any:
    try:
        json.dumps(value, default=str)
    except (ValueError, RecursionError):
        raise invalid(
            "script returned a value that contains itself.", "Return plain data."
        ) from None
    return value


TOOL = Tool(
    "browser",
    "Use a browser",
    "Drive a real browser; only to read a page, use get_page. act: run steps (click, fill a form) "
    "and read the page where they end. "
    "eval: run JavaScript and return its value. Both start afresh, without the user's logins. "
    "login: open a window where the user signs in or solves a captcha; get_page then uses its "
    "cookies.",
    BrowserArguments,
    run,
    read_only=False,
    destructive=True,
    only=(
        *params_of(_Browsing),
        *(
            replace(each, listed=False)
            for each in params_of(PageArguments)
            if each.name in _READING
        ),
    ),
)
