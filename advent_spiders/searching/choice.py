"""Which engines a query goes to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from advent_spiders import catalog
from advent_spiders.core.process import Process
from advent_spiders.engine_names import switched_off
from advent_spiders.engine_spider import EngineSpider
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.query import Query

Engine = type[EngineSpider]


@dataclass
class Choice:
    first: list[Engine]
    automatic: bool = False
    reserve: list[Engine] = field(default_factory=list)
    """Tried in order if none of the first gives good results."""
    awaited: list[Engine] = field(default_factory=list)
    """Those of the first that are waited for, however soon another answers."""


def unusable(engine: Engine, process: Process) -> AdventError | None:
    """Why `engine` cannot be asked, resting apart."""
    if setting := switched_off(engine.name, process.config, engine.aliases):
        return AdventError(
            Code.REFUSED,
            f"The {engine.name} engine is switched off by {setting}.",
            f"Use another engine, or change {setting} and restart the server.",
        )
    return engine.missing(process)


def usable(process: Process) -> list[Engine]:
    return [engine for engine in catalog.engines().values() if not unusable(engine, process)]


def unsuited(engine: Engine, query: Query, process: Process) -> AdventError | None:
    """Why `engine` cannot answer `query`. The web at large may hold news, but no such lists."""
    if query.kind in ("general", "news") or engine.serves(query.kind, process):
        return None
    able = ", ".join(name for name, e in catalog.engines().items() if query.kind in e.kinds)
    message = f"{engine.name} does not search {query.kind}."
    return AdventError(Code.UNSUPPORTED, message, f"Leave out engines, or name one of: {able}.")


def choose(query: Query, process: Process) -> Choice:
    if query.engines:
        return Choice(_named(query.engines, "engines", query, process))
    if default := process.config.env.DEFAULT_SEARCH_ENGINE:
        named = _named(default, "DEFAULT_SEARCH_ENGINE", query, process)
        if suited := [engine for engine in named if not unsuited(engine, query, process)]:
            return Choice(suited)

    ready = _candidates(query, process)
    if query.citations and ready:
        ready.sort(key=lambda engine: engine.name != "openalex")  # it alone sorts a long list
        return Choice(ready[:1], automatic=True, reserve=ready[1:])
    apt = [engine for engine in ready if engine.serves(query.kind, process)]
    first = [engine for engine in apt if engine.asked_first(process)]
    # Baidu's news and images are of little use in other languages.
    first = [e for e in first if query.chinese or not e.chinese or "general" in e.kinds]
    first.sort(key=lambda engine: bool(engine.needs) or engine.spends(process))
    own = [e for e in ready if e not in first and any(map(e.searches, query.include))]
    first += own
    spare = [engine for engine in ready if engine not in first and not engine.spends(process)]
    language = "zh" if query.chinese else "*"
    reserve = [e for e in spare if language in e.fallback or (e.automatic and e not in apt)]
    reserve.sort(key=lambda engine: (engine not in apt, engine.fallback.get(language, 0)))
    if not first and not reserve:
        first = spare
    if not first and not reserve:
        raise invalid(
            f"No engine for {query.kind} search can be chosen with the present "
            "ALLOWED_SEARCH_ENGINES and AGG_ENABLE_ settings.",
            f"Name one in `engines`: {', '.join(engine.name for engine in ready) or 'none is on'}.",
        )
    return Choice(first, automatic=True, reserve=reserve, awaited=own)


def _candidates(query: Query, process: Process) -> list[Engine]:
    kinds = {"news", "general"} if query.kind == "news" else {query.kind}
    return [engine for engine in usable(process) if kinds.intersection(engine.kinds)]


def _named(names: Sequence[str], argument: str, query: Query, process: Process) -> list[Engine]:
    known = catalog.engines()
    if not known.keys() >= set(names):
        known = {name: e for e in known.values() for name in (*e.aliases, e.name)}
    chosen: list[Engine] = []
    for name in map(str.lower, names):
        if name == "all":
            chosen += (e for e in _candidates(query, process) if not e.spends(process))
        elif name in known:
            chosen.append(known[name])
        else:
            valid = ", ".join(engine.name for engine in usable(process))
            raise invalid(f"{argument} names {name[:40]!r}, but the engines are: {valid}, all.")
    if not chosen:
        raise invalid("engines is all, but only paid engines are on.", "Name the one to use.")
    chosen = list(dict.fromkeys(_for_kind(engine, query, process) for engine in chosen))
    return [engine for engine in chosen if engine.route(process) not in chosen]


def _for_kind(engine: Engine, query: Query, process: Process) -> Engine:
    special = catalog.engines().get(f"{engine.name}_{query.kind}")
    if not special or engine.serves(query.kind, process) or unusable(special, process):
        return engine
    return special
