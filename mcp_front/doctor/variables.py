"""The settings in effect, and those that are misspelt or hold a wrong value."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from typing import Any

from advent_spiders import catalog
from advent_spiders.core.process import Process
from advent_spiders.environment.config import Config
from advent_spiders.environment.known_settings import (
    ALIASES,
    SECRET_NAME,
    SETTINGS,
    SWITCH,
    SYSTEM,
    setting_named,
)
from advent_spiders.environment.variables import Secret, Setting, Text, Variables
from advent_spiders.errors import AdventError
from mcp_front.doctor.replies import Check, SettingInEffect, problem, warning

_OUR_PREFIXES = ("ADVENT_", "AGG_")
# Shorter names are one slip away from other programs' own, as NO_PROXY is from GO_PROXY.
_SHORTEST_GUESSED = 9
_GOOGLES_API = re.compile("GOOGLE_(API_KEY|SEARCH_ID)|APIKEY_GOOGLE_(CUSTOM_SEARCH|SEARCH_ID)")


def _setting(name: str) -> Setting[Any] | None:
    """Ours, or one that a plug-in declares."""
    if known := setting_named(name):
        return known
    if name in _declared():
        secret = any(map(SECRET_NAME.search, name.split("_")))
        return Secret("") if secret else Text("")
    return None


def _declared() -> set[str]:
    of_engines = {name for e in catalog.engines().values() for name in (*e.needs, *e.options)}
    return of_engines | {name for reader in catalog.readers().values() for name in reader.options}


def in_effect(process: Process) -> list[SettingInEffect]:
    env, in_file, shown = process.config.env, process.config.in_file, []
    for name in sorted(env.values):
        if (setting := _setting(name)) and env.text(name) and name not in ALIASES:
            value = "***" if isinstance(setting, Secret) else _without_credentials(env.text(name))
            spellings = (name, *(alias for alias in ALIASES if ALIASES[alias] == name))
            from_file = any(in_file.get(each) == env.values[name] for each in spellings)
            source = "settings file" if from_file else "environment"
            shown.append(
                SettingInEffect(name=name, value=process.secrets.mask(value), source=source)
            )
    return shown


def _without_credentials(value: str) -> str:
    """Also short passwords and those of a proxy written without a scheme, which `mask` leaves."""
    return re.sub(r"^(\w+://|(?=[^/\\\s]+:[^/\\]))\S*@", r"\1***@", value)


def check_variables(process: Process) -> Iterator[Check]:
    config = process.config
    env, in_file = config.env, config.in_file
    yield from (Check.of(fault) for fault in config.file_faults)
    switches = {SWITCH + name.upper() for name in catalog.engines()}
    known = {*SETTINGS, *ALIASES, *_declared(), *switches}
    for name in sorted(env.values):
        if name in known:
            yield from _check_value(name, config)
            if name in in_file and in_file[name].strip() not in ("", env.text(name)):
                yield warning(
                    f"{name} in {config.env_file} is overridden by the environment.",
                    "Keep it in one of the two.",
                )
        elif _GOOGLES_API.fullmatch(name):
            yield warning(
                f"{name} is no longer used: Google ended its Custom Search API on 2027-01-01.",
                "It does no harm. google asks Serper with SERPER_API_KEY, or else Startpage.",
            )
        elif name not in SYSTEM:
            ours = name.upper().startswith(_OUR_PREFIXES) or name in in_file
            if meant := _meant(name, known, ours):
                yield problem(f"{name} is not a setting.", f"Did you mean {meant}?")
            elif ours:
                yield warning(f"{name} is not a setting.", "docs/settings.md lists them all.")


def _check_value(name: str, config: Config) -> Iterator[Check]:
    """Most settings are read on first use, which would be the first that the user heard of it."""
    try:
        if setting := setting_named(name):
            setting.read(Variables(config.env.values), name)
    except AdventError as error:
        yield Check.of(error)


def _meant(name: str, known: set[str], ours: bool) -> str:
    """The setting that `name` was probably meant to be. A stranger's name must be very close."""
    name, names = name.strip().upper(), sorted(filter(str.isupper, known))
    for each in names:
        slipped = len(each) >= _SHORTEST_GUESSED and _one_slip_apart(name, each)
        if slipped or _bare(name) == _bare(each):
            return each
    return next(iter(difflib.get_close_matches(name, names, 1, 0.8)), "") if ours else ""


def _bare(name: str) -> str:
    return re.sub("API|[-_]", "", name)


def _one_slip_apart(first: str, second: str) -> bool:
    """One letter added, dropped or changed, or two swapped."""
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    while first and second and first[-1] == second[-1]:
        first, second = first[:-1], second[:-1]
    return max(len(first), len(second)) <= 1 or (len(first) == 2 and first == second[::-1])
