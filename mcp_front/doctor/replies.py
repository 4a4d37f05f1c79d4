"""What `engine_status` and the doctor give."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from advent_spiders.calls.replies import KEEP, Reply
from advent_spiders.errors import AdventError, Code

OK, SKIPPED = "ok", "skipped"


@dataclass(kw_only=True)
class Trouble(Reply):
    code: str
    message: str = ""
    hint: str = ""


@dataclass(kw_only=True)
class Probe(Reply):
    """One known request, sent for real."""

    name: str = ""
    kind: str = ""
    verdict: str
    """`ok`, `skipped`, `empty`, `fell_back`, or an error's code."""
    ms: int | None = None
    detail: str = ""
    hint: str = ""
    saved: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return self.verdict not in (OK, SKIPPED)


@dataclass(kw_only=True)
class EngineState(Reply):
    name: str
    state: Literal["ready", "resting", "needs_setup", "off"]
    covers: str = ""
    paid: bool = False
    needs: list[str] = field(default_factory=list)
    resting_seconds: int | None = None
    median_ms: int | None = None
    live: Probe | None = None
    last_error: Trouble | None = None


@dataclass(kw_only=True)
class ProxyState(Reply):
    state: Literal["configured", "found", "none", "off"]
    url: str = ""
    strict: bool = False


@dataclass(kw_only=True)
class BrowserState(Reply):
    state: Literal["available", "unavailable"]
    path: str = ""
    hint: str = ""


@dataclass(kw_only=True)
class StatusResult(Reply):
    proxy: ProxyState
    browser: BrowserState
    truncated: bool | None = None
    hint: str = ""
    warnings: list[str] = field(default_factory=list)
    engines: list[EngineState] = field(metadata=KEEP)


@dataclass(kw_only=True)
class SettingInEffect(Reply):
    name: str
    value: str
    source: str


@dataclass(kw_only=True)
class Check(Reply):
    subject: str = ""
    status: Literal["ok", "warning", "problem"] = "ok"
    message: str
    fix: str = ""

    @classmethod
    def of(cls, error: AdventError) -> Check:
        # The usual hint speaks of arguments, and the doctor has none.
        usual = AdventError(Code.INVALID_ARGUMENT, "").hint
        return problem(error.message, "Correct the setting." if error.hint == usual else error.hint)


def warning(message: str, fix: str) -> Check:
    return Check(status="warning", message=message, fix=fix)


def problem(message: str, fix: str) -> Check:
    return Check(status="problem", message=message, fix=fix)


@dataclass(kw_only=True)
class Diagnosis(Reply):
    problems: int
    version: str
    python: str
    platform: str
    settings: list[SettingInEffect] = field(metadata=KEEP)
    checks: list[Check]
    live: list[Probe] = field(default_factory=list)
