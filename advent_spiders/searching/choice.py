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


def choose(query: Query, process: Process) -> Choice:
    if query.engines:
        return Choice(_named(query.engines, "engines", process))
    if default := process.config.env.DEFAULT_SEARCH_ENGINE:
        return Choice(_named(default, "DEFAULT_SEARCH_ENGINE", process))

    ready = usable(process)
    first = [engine for engine in ready if engine.asked_first(process)]
    first.sort(key=lambda engine: bool(engine.needs) or engine.spends(process))
    spare = [engine for engine in ready if engine not in first and not engine.spends(process)]
    own = [engine for engine in spare if any(map(engine.searches, query.include))]
    first += own
    language = "zh" if query.chinese else "*"
    reserve = [engine for engine in spare if language in engine.fallback]
    reserve.sort(key=lambda engine: engine.fallback[language])
    if not first and not reserve:
        first = spare
    if not first and not reserve:
        raise invalid(
            "No engine can be chosen automatically with the present ALLOWED_SEARCH_ENGINES.",
            f"Name one in engines: {', '.join(engine.name for engine in ready) or 'none is on'}.",
        )
    return Choice(first, automatic=True, reserve=reserve, awaited=own)


def _named(names: Sequence[str], argument: str, process: Process) -> list[Engine]:
    known = catalog.engines()
    if not known.keys() >= set(names):
        known = {name: e for e in known.values() for name in (*e.aliases, e.name)}
    chosen: list[Engine] = []
    for name in map(str.lower, names):
        if name == "all":
            chosen += (engine for engine in usable(process) if not engine.spends(process))
        elif name in known:
            chosen.append(known[name])
        else:
            valid = ", ".join(engine.name for engine in usable(process))
            raise invalid(f"{argument} names {name[:40]!r}, but the engines are: {valid}, all.")
    if not chosen:
        raise invalid("engines is all, but only paid engines are on.", "Name the one to use.")
    return list(dict.fromkeys(chosen))
