"""The steps of `browser` with `action: act`, checked before any request."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from advent_spiders.arguments import Param
from advent_spiders.errors import AdventError, invalid

MAX_STEPS, MAX_WAIT_SECONDS = 20, 30
ACTIONS = ("click", "type", "select", "press", "scroll", "wait")
WAYS = ("bottom", "top", "down", "up")

_NAMED_KEYS = (
    *("Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Home", "End", "PageUp"),
    *("PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Shift", "Control", "Alt"),
    *("Meta", *(f"F{number}" for number in range(1, 13))),
)
_KEYS = {key.lower(): key for key in _NAMED_KEYS}
_KEYS |= {key.lower().removeprefix("arrow"): key for key in _NAMED_KEYS}
_KEYS |= {"return": "Enter", "esc": "Escape", "ctrl": "Control", "cmd": "Meta"}
_SECONDS = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(ms|s|seconds?)?")
# A target may be any words, so only what can be nothing but a selector is checked as one.
_SELECTOR = re.compile(r"[a-z]*(?:[#.][\w-]+)*(?:\[(?:\[|[\w-]*$|[\w-]+[~|^$*]?=)|:[a-z-]+\()|##\w")
_HINT = 'A step is like {"do":"type","target":"Search","text":"tea"}.'


@dataclass(frozen=True)
class Step:
    do: str
    target: str = ""
    text: str = ""
    seconds: float = 0

    def __str__(self) -> str:
        """Without what is typed, which may be a password."""
        named = self.target or ("" if self.do == "type" else self.text)
        return f"{self.do} {named[:60]!r}" if named else self.do


def read_steps(value: Any) -> tuple[Step, ...] | None:
    given = _parsed(value)
    given = [given] if isinstance(given, Mapping) and given else given or []
    if not isinstance(given, list | tuple):
        raise invalid("steps must be a list.", _HINT)
    # A flag that may be repeated can also hold the whole list.
    given = [s for e in map(_parsed, given) for s in (e if isinstance(e, list) else [e])]
    if len(given) > MAX_STEPS:
        raise invalid(f"steps has {len(given)} items, but takes 1 to {MAX_STEPS}.")
    steps = []
    for number, each in enumerate(given, 1):
        try:
            steps.append(_step(each))
        except AdventError as error:
            raise invalid(f"Step {number}: {error.message}", _HINT) from None
    return tuple(steps) or None


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise invalid("steps must be JSON objects.", _HINT) from None


def _step(given: Any) -> Step:
    if not isinstance(given, Mapping):
        raise invalid("it must be an object.")
    if unknown := [k for k, v in given.items() if k not in ("do", "target", "text") and v]:
        raise invalid(f"{str(unknown[0])[:40]!r} is unknown; a step has do, target and text.")
    do = Param("do", "string", choices=ACTIONS).read(given.get("do"), lambda _: None)
    target, text = (
        Param(name, "string", most=most, verbatim=True).read(given.get(name), lambda _: None) or ""
        for name, most in (("target", 500), ("text", 10_000))
    )
    target = target.strip()
    if not do:
        raise invalid(f"do is missing; it is one of: {', '.join(ACTIONS)}.")
    if _SELECTOR.match(target) and not re.search(r"\w \w", target):
        from advent_spiders.reading.records.css import Css

        Css(target, "target")
    if do == "click" and not target:
        target, text = text.strip(), ""
    if do in ("click", "type", "select") and not target:
        raise invalid(f"{do} needs a target.")
    if (do == "select" and not text) or (do == "type" and given.get("text") is None):
        raise invalid(f"{do} needs text.")
    if do == "press":
        return Step(do, target, _key(text)) if text else Step(do, "", _key(target))
    if do == "scroll":
        return _scroll(target, text.strip().lower())
    if do == "wait" and (time := _SECONDS.fullmatch(text.strip())) and not target:
        seconds = float(time[1]) / (1000 if time[2] == "ms" or float(time[1]) >= 100 else 1)
        if seconds > MAX_WAIT_SECONDS:
            raise invalid(f"wait takes at most {MAX_WAIT_SECONDS} seconds.")
        return Step(do, seconds=seconds)
    return Step(do, target or text.strip()) if do == "wait" else Step(do, target, text)


def _scroll(target: str, way: str) -> Step:
    if target.lower() in WAYS and not way:
        target, way = "", target.lower()
    if way and way not in WAYS:
        raise invalid(f"scroll takes a target, or as text one of: {', '.join(WAYS)}.")
    return Step("scroll", target, way)


def _key(text: str) -> str:
    parts = re.split(r"(?<=.)\+(?=.)", text.replace(" ", ""))
    keys = [part if re.fullmatch("[!-~]", part) else _KEYS.get(part.lower(), "") for part in parts]
    if not all(keys):
        raise invalid("press needs a key as text, such as Enter, ArrowDown or Control+a.")
    return "+".join(keys)


STEP_SCHEMA = {
    "type": "object",
    "properties": {
        "do": {"type": "string", "enum": list(ACTIONS)},
        "target": {"type": "string"},
        "text": {"type": "string"},
    },
    "required": ["do"],
}
