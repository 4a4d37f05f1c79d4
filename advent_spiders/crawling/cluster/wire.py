"""Visits and outcomes as JSON. A field marked `PASSING` never reaches Redis as it is."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from advent_spiders.crawling.duplicates import Gist
from advent_spiders.crawling.scope import Scope
from advent_spiders.crawling.visit import Outcome, Visit
from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import kept_fields
from advent_spiders.reading.variant import Variant
from advent_spiders.stores.snapshot import Snapshot

VERSION = 3
"""It is part of the queue's name, so that two versions never meet."""


def dump_visit(visit: Visit) -> dict[str, Any]:
    return asdict(visit)


def load_visit(data: dict[str, Any]) -> Visit:
    if scope := data["scope"]:
        globs = tuple(scope["include"]), tuple(scope["exclude"])
        scope = Scope(scope["origin"], scope["folder"], *globs)
    variant = data["variant"] | {"fields": tuple(map(tuple, data["variant"]["fields"]))}
    data = data | {"scope": scope, "variant": Variant(**variant)}
    return Visit(**data)


def dump_outcome(outcome: Outcome) -> dict[str, Any]:
    data = {name: getattr(outcome, name) for name in kept_fields(Outcome)}
    if error := outcome.error:
        data["error"] = [error.code, error.message, error.hint, error.status, error.retry_after]
    if snapshot := outcome.snapshot:
        data["snapshot"] = snapshot.kept()
    return data


def load_outcome(data: Any) -> Outcome:
    outcome = Outcome(**{name: data[name] for name in kept_fields(Outcome)})
    outcome.links = [(url, label) for url, label in data["links"]]
    outcome.gist = data["gist"] and Gist(*data["gist"])
    if "error" in data:
        code, message, hint, status, pause = data["error"]
        outcome.error = AdventError(Code(code), message, hint, status=status, retry_after=pause)
    if "snapshot" in data:
        outcome.snapshot = Snapshot.from_kept(data["snapshot"])
    return outcome
