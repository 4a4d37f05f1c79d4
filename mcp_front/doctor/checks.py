"""Checks of the installation that send no request. Each finding comes with its fix."""

from __future__ import annotations

import asyncio
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from advent_spiders import catalog
from advent_spiders.core.authorities import Authorities
from advent_spiders.core.process import Process
from advent_spiders.engine_names import switched_off
from advent_spiders.environment.config import MEGABYTE
from advent_spiders.environment.userfiles import make_private_folder
from advent_spiders.errors import AdventError
from advent_spiders.local.everything import find_program
from advent_spiders.local.scope import Scope
from advent_spiders.network.routes import FIX_PROXY, usable_proxy
from advent_spiders.query import Query
from advent_spiders.searching.choice import choose, usable
from advent_spiders.searching.engram import engram_command
from advent_spiders.services.deepseek import KEY, BackEnd
from advent_spiders.stores.cookies.parsing import KEY_COOKIES
from mcp_front.doctor.replies import Check, problem, warning
from mcp_front.doctor.status import proxy_state
from mcp_front.doctor.variables import check_variables
from middlewares.transports.browser.path import browser_problem, find_browser

_CONNECT_SECONDS = 3


async def run_checks(process: Process) -> list[Check]:
    checks = await asyncio.to_thread(_blocking_checks, process)
    for subject, probe in {"library": _library, "meaning": _meaning}.items():
        with _about(subject, checks):
            checks.append(await probe(process))
    once: dict[str, Check] = {}
    for check in checks:
        check.message, check.fix = map(process.secrets.mask, (check.message, check.fix))
        # A bad setting stops every check that reads it.
        once.setdefault(check.message, check)
    return list(once.values())


def _blocking_checks(process: Process) -> list[Check]:
    checks: list[Check] = []
    for subject, check in {
        "settings": check_variables,
        "home": _home,
        "engines": _engines,
        "proxy": _proxy,
        "certificates": _certificates,
        "browser": _browser,
        "cookies": _cookies,
        "local": _local,
        "engram": _engram,
    }.items():
        with _about(subject, checks):
            checks += check(process)
    return checks


@contextmanager
def _about(subject: str, checks: list[Check]) -> Iterator[None]:
    """The checks that are added meanwhile get this subject. A failure is one of them."""
    try:
        yield
    except AdventError as error:
        checks.append(Check.of(error))
    for check in checks:
        check.subject = check.subject or subject


def _home(process: Process) -> Iterator[Check]:
    config = process.config
    try:
        make_private_folder(config.home)
        tempfile.TemporaryFile(dir=config.home).close()
    except OSError as error:
        message = f"{config.home} cannot be written: {error.strerror}."
        yield problem(message, "Set ADVENT_HOME to a folder that you can write to.")
    else:
        file = f"settings are read from {config.env_file}" if config.env_file else "it has no .env"
        yield Check(message=f"{config.home}; {file}.")


def _engines(process: Process) -> Iterator[Check]:
    env, engines = process.config.env, catalog.engines()
    for point, error in catalog.BROKEN.items():
        message = f"The plug-in {point} could not be loaded: {error!r}."
        yield problem(message, "Repair or uninstall its package.")
    known = {name for engine in engines.values() for name in (engine.name, *engine.aliases)}
    for name in env.ALLOWED_SEARCH_ENGINES:
        if name not in known:
            message = f"ALLOWED_SEARCH_ENGINES names {name!r}, which is no engine."
            yield problem(message, "`advent engines` lists their names.")
    for name, engine in engines.items():
        keys = engine.options if engine.asked_first(process) else ()
        if not (given := [setting for setting in engine.needs or keys if env.text(setting)]):
            continue
        if missing := engine.missing(process):
            yield warning(missing.message, missing.hint)
        elif switched_off(name, process.config, engine.aliases) == "ALLOWED_SEARCH_ENGINES":
            message = f"{given[0]} is set, but ALLOWED_SEARCH_ENGINES leaves {name} out."
            yield warning(message, f"Add {name} there to use it.")
    ready, choice = usable(process), choose(Query("any"), process)
    first = choice.first or choice.reserve[:1]
    if unready := [engine.name for engine in first if engine not in ready]:
        message = f"DEFAULT_SEARCH_ENGINE names {', '.join(unready)}, which cannot be asked."
        yield problem(message, "`advent engines` shows what each needs.")
    asked = ", ".join(engine.name for engine in first)
    message = f"{len(ready)} of {len(engines)} can be asked; a search starts with {asked}."
    yield Check(message=message)
    if env.text(KEY):
        BackEnd.of(process.config)


def _proxy(process: Process) -> Iterator[Check]:
    state, routes = proxy_state(process), process.routes
    if not routes.configured:
        why = "None is set" if routes.enabled else "USE_PROXY or ENABLE_STATIC_PROXY turns it off"
        yield Check(message=f"{why}, so requests go directly.")
        return
    if not (proxy := usable_proxy(routes.configured)):
        message = f"{state.url} is not an http, https or socks5 address."
        yield problem(message, "Write it like HTTPS_PROXY=http://127.0.0.1:7890.")
        return
    parts = urlsplit(proxy)
    port = parts.port or (443 if parts.scheme == "https" else 1080)  # curl's defaults
    try:
        socket.create_connection((parts.hostname, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError):
        outcome = "go directly (ADVENT_PROXY_STRICT=0)" if routes.may_bypass else "fail"
        yield problem(f"{state.url} takes no connection, so requests {outcome}.", FIX_PROXY)
    else:
        yield Check(message=f"{state.url} takes connections.")


def _certificates(process: Process) -> Iterator[Check]:
    if path := process.config.env.SSL_CERT_FILE:
        process.part(Authorities)
        yield Check(message=f"The authorities in {path} are trusted too.")
    if process.config.ignore_ssl_errors:
        yield warning(
            "IGNORE_SSL_ERRORS lets anyone on the way read keys and cookies.",
            "Unset it, and give your network's authority in SSL_CERT_FILE.",
        )


def _browser(process: Process) -> Iterator[Check]:
    chosen = process.config.env.ADVENT_BROWSER
    if not (trouble := browser_problem(process.config)):
        yield Check(message=find_browser(process.config))
    elif chosen.lower() == "none":
        yield Check(message="It is switched off (ADVENT_BROWSER=none).")
    elif chosen:
        yield problem(f"ADVENT_BROWSER={chosen} is not a program.", trouble.hint)
    else:
        message = "None was found, so pages that need scripts cannot be read."
        yield warning(message, trouble.hint)


def _cookies(process: Process) -> Iterator[Check]:
    store = process.cookies
    entries = store.entries()
    if store.problem:
        yield problem(store.problem, "Store them again with `advent cookies set`.")
    elif not entries:
        yield Check(message="None are stored.")
    if store.unknown_names:
        message = f"FETCH_COOKIES: no site is known for {', '.join(store.unknown_names)}."
        yield warning(message, "Store them with `advent cookies set DOMAIN`.")
    for domain, entry in sorted(entries.items()):
        age = f"saved {_span(entry.age)} ago" if entry.saved_at else "of unknown age"
        facts = f"{domain}: {len(entry.cookies)}, {age}"
        again = f"Visit the site in your browser, then: advent cookies set {domain}"
        if missing := [name for name in KEY_COOKIES.get(domain, ()) if name not in entry.cookies]:
            yield warning(f"{facts}, without {' and '.join(missing)}.", again)
        elif store.stale_warning(domain, entry):
            yield warning(f"{facts}; they may be stale.", again)
        else:
            yield Check(message=f"{facts}.")


def _span(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return f"{seconds // 60:.0f} min"


def _local(process: Process) -> Iterator[Check]:
    scope = Scope.of(process.config)
    for name in scope.missing:
        message = f"ADVENT_LOCAL_ROOTS names {name}, which is not a folder."
        yield problem(message, "Correct it, or leave it out.")
    roots = ", ".join(map(str, scope.roots))
    if process.config.env.EVERYTHING_ES_PATH:
        program = find_program(process.config)
        yield Check(message=f"{program} searches {roots or 'every drive'}.")
    elif roots:
        yield Check(message=f"A walk searches {roots}.")


def _engram(process: Process) -> Iterator[Check]:
    if process.config.env.ADVENT_ENGRAM_ENABLED:
        yield Check(message=f"It is started by {engram_command(process.config)[0]}.")


async def _library(process: Process) -> Check:
    if not process.config.library:
        return Check(message="It is switched off (ADVENT_LIBRARY=0).")
    stats = await process.library.stats()
    size = f"{stats.bytes / MEGABYTE:.1f} of {stats.max_bytes / MEGABYTE:g} MB"
    return Check(message=f"{stats.pages:,} pages, {size}, in {stats.path}.")


async def _meaning(process: Process) -> Check:
    model = process.model
    if model.off:
        return Check(message=model.off)
    if not (paths := model.paths) and not process.config.env.ADVENT_MODEL_DIR:
        return Check(message=f"{model.missing.message} {model.missing.hint}")
    await model.check()
    message = f"The model works, from {paths and paths.tokenizer.parent}."
    if (embedding := process.library.embedding) and (lacking := await embedding.lacking()):
        message += f" Pages without vectors: {lacking:,}; `advent library index` makes them."
    return Check(message=message)
