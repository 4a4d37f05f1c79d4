"""A snapshot of the environment, and the kinds of setting that are read from it."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from advent_spiders.errors import invalid

T = TypeVar("T")

_ON, _OFF = {"1", "true", "yes", "on"}, {"0", "false", "no", "off"}


@dataclass(frozen=True)
class Variables:
    """An empty value counts as unset."""

    values: Mapping[str, str] = field(repr=False)
    lenient: bool = False
    """A bad value counts as unset, so that the doctor can run and name them all."""

    def text(self, name: str, default: str = "") -> str:
        return self.values.get(name, "").strip() or default

    def path(self, name: str) -> Path | None:
        return Path(value).expanduser().absolute() if (value := self.text(name)) else None

    def bad(self, name: str, wanted: str, default: T) -> T:
        if self.lenient:
            return default
        raise invalid(
            f"The setting {name} is {self.text(name)!r}, but must be {wanted}.",
            "Correct it in the environment or the .env file, then start again.",
        )


class Setting(Generic[T]):
    """An attribute of `Variables` that is named as its variable, and gives its typed value."""

    name = ""

    def __init__(self, meaning: str, default: str = "") -> None:
        self.meaning, self.default = meaning, default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name

    def __get__(self, env: Variables, owner: type) -> T:
        return self.read(env, self.name)

    def read(self, env: Variables, name: str) -> T:
        raise NotImplementedError


class Text(Setting[str]):
    def read(self, env: Variables, name: str) -> str:
        return env.text(name, self.default)


class Secret(Text):
    """No reply, log or other maker's program gets it."""


class Names(Setting[tuple[str, ...]]):
    """A list written with commas or spaces, in lower case."""

    def read(self, env: Variables, name: str) -> tuple[str, ...]:
        return tuple(re.findall(r"[^\s,;，]+", env.text(name, self.default).lower()))


class FilePath(Setting[Path | None]):
    def read(self, env: Variables, name: str) -> Path | None:
        return env.path(name)


class Flag(Setting[bool | T]):
    def __init__(self, default: T, meaning: str) -> None:
        super().__init__(meaning, str(int(default)) if isinstance(default, bool) else "")
        self._unset = default

    def read(self, env: Variables, name: str) -> bool | T:
        if (value := env.text(name).lower()) in _ON | _OFF:
            return value in _ON
        return env.bad(name, "1 or 0 (true or false)", self._unset) if value else self._unset


class Number(Setting[float]):
    def __init__(self, default: float, meaning: str, least: float = 0) -> None:
        super().__init__(meaning + (f" At least {least:g}." if least >= 1 else ""), f"{default:g}")
        self._unset, self._least = default, least

    def read(self, env: Variables, name: str) -> float:
        try:
            value = float(env.text(name) or self._unset)
        except ValueError:
            return env.bad(name, "a number", self._unset)
        if not math.isfinite(value) or value < self._least:
            return env.bad(name, f"a number of at least {self._least:g}", self._unset)
        return value


class Choice(Text):
    """The first is the default."""

    def __init__(self, meaning: str, *choices: str) -> None:
        super().__init__(meaning, choices[0])
        self._choices = choices

    def read(self, env: Variables, name: str) -> str:
        if (value := super().read(env, name).lower()) in self._choices:
            return value
        return env.bad(name, " or ".join(self._choices), self.default)


class LogLevel(Text):
    def read(self, env: Variables, name: str) -> str:
        if (level := super().read(env, name).upper()) in logging.getLevelNamesMapping():
            return level
        return env.bad(name, "debug, info, warning or error", self.default.upper())
