"""The state of every engine, of the proxy and of the browser."""

from __future__ import annotations

import asyncio
import importlib.util
import math
from collections.abc import Iterator
from dataclasses import replace

from advent_spiders import catalog
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import json_size
from advent_spiders.core.process import Process
from advent_spiders.engine_names import switched_off
from advent_spiders.environment.config import Config
from advent_spiders.network.routes import shown_proxy
from advent_spiders.searching.asking import Asker
from advent_spiders.searching.choice import Engine
from advent_spiders.stores.cookies.parsing import KEY_COOKIES
from mcp_front.doctor.probes import Prober
from mcp_front.doctor.replies import BrowserState, EngineState, ProxyState, StatusResult, Trouble
from mcp_front.host import Host
from middlewares.transports.browser.path import browser_problem, find_browser


async def status(host: Host, call: Call, *, live: bool, paid: bool) -> StatusResult:
    process = host.process
    probes = await Prober(host, call, paid=paid).engines() if live else []
    states = {name: engine_state(e, process) for name, e in sorted(catalog.engines().items())}
    for probe in probes:
        state = states[probe.name]
        state.live = replace(probe, name="", kind="")
        if state.last_error and state.last_error.message == probe.detail:
            state.live.detail = state.live.hint = ""
    reply = StatusResult(
        proxy=proxy_state(process),
        browser=await asyncio.to_thread(browser_state, process.config),
        warnings=call.warnings,
        engines=list(states.values()),
    )
    if call.budget:
        for _ in _cuts(reply):
            if json_size(reply.as_dict()) <= call.budget:
                break
    return reply


def engine_state(engine: Engine, process: Process) -> EngineState:
    state = EngineState(name=engine.name, state="ready", paid=engine.spends(process))
    state.covers = "" if engine.covers == "web" else engine.covers
    if setting := switched_off(engine.name, process.config, engine.aliases):
        state.state, state.needs = "off", [setting]
    elif missing := engine.missing(process):
        state.state, state.needs = "needs_setup", _needs(engine, process) or [missing.message]
    record, mask = process.health.records[engine.name], process.secrets.mask
    state.median_ms = record.median_ms
    if error := record.error:
        state.last_error = Trouble(
            code=error.code.value, message=mask(error.message), hint=mask(error.hint)
        )
        stamp = process.part(Asker).cookie_stamp(engine)
        if (seconds := process.health.resting_seconds(engine.name, stamp)) and not state.needs:
            state.state, state.resting_seconds = "resting", math.ceil(seconds)
    return state


def _needs(engine: Engine, process: Process) -> list[str]:
    needs = [name for name in engine.needs if not process.config.env.text(name)]
    if engine.extra and not importlib.util.find_spec(engine.extra[1]):
        needs.append(f"the {engine.extra[0]} extra")
    if set(KEY_COOKIES.get(engine.domain, ())) - set(process.cookies.for_host(engine.domain)):
        needs.append(f"{engine.domain} cookies")
    return needs


def proxy_state(process: Process) -> ProxyState:
    routes = process.routes
    if not routes.enabled:
        return ProxyState(state="off")
    if not (proxy := routes.configured or routes.found):
        return ProxyState(state="none")
    shown = process.secrets.mask(shown_proxy(proxy))
    if routes.configured:
        return ProxyState(state="configured", url=shown, strict=not routes.may_bypass)
    return ProxyState(state="found", url=shown)


def browser_state(config: Config) -> BrowserState:
    if trouble := browser_problem(config):
        return BrowserState(state="unavailable", hint=trouble.hint)
    return BrowserState(state="available", path=find_browser(config))


def _cuts(reply: StatusResult) -> Iterator[None]:
    """Shorten `reply` a step at a time, the least useful first."""
    yield
    reply.truncated, reply.hint = True, "Shortened to fit; `advent engines` gives it all."
    for state in reply.engines:
        state.last_error = state.last_error and replace(state.last_error, hint="")
        state.live = state.live and replace(state.live, hint="")
    yield
    for state in reply.engines:
        state.covers = ""
        state.last_error = state.last_error and Trouble(code=state.last_error.code)
        if state.live:
            state.live.detail = ""
    yield
    # Those that cannot be asked go first, and those in trouble last.
    spare = sorted(reply.engines, key=lambda state: (not state.needs, bool(state.last_error)))
    for count, state in enumerate(spare, 1):
        reply.engines.remove(state)
        reply.hint = f"{count} engines were left out to fit; `advent engines` gives them all."
        yield
