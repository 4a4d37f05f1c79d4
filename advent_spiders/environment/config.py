"""The environment, read once into one typed object."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import platformdirs

from advent_spiders.environment.known_settings import (
    ALIASES,
    SECRET_NAME,
    Environment,
    setting_named,
)
from advent_spiders.environment.userfiles import read_text
from advent_spiders.environment.variables import Secret
from advent_spiders.errors import AdventError, invalid

VERSION = "1.2.0"
USER_AGENT = f"AdventSearch/{VERSION} (Scrapy; reads pages for its user)"
MEGABYTE = 1024 * 1024


@dataclass(frozen=True)
class Config:
    """The settings that several parts share. A part with its own reads them from `env`."""

    env: Environment
    env_file: Path | None
    in_file: Mapping[str, str] = field(repr=False)
    file_faults: list[AdventError]
    home: Path
    output_dir: Path
    reply_bytes: int
    cache_seconds: float
    page_timeout: float
    engine_timeout: float
    connect_timeout: float
    rest_seconds: float
    site_gap: float
    engine_pacing: bool
    max_page_bytes: int
    max_download_bytes: int
    strict_proxy: bool | None
    """None where the user has not said."""
    ignore_ssl_errors: bool
    library: bool

    @classmethod
    def load(cls, environ: Mapping[str, str] | None = None, *, lenient: bool = False) -> Config:
        """Read `environ` (the process's by default) over the `.env` file, if there is one."""
        values = _with_aliases(os.environ if environ is None else environ)
        env_file = _find_env_file(Environment(values))
        in_file, faults = _read_env_file(env_file) if env_file else ({}, [])
        if faults and not lenient:
            raise faults[0]
        env = Environment(_with_aliases(in_file) | values, lenient)
        return cls(
            env=env,
            env_file=env_file,
            in_file=in_file,
            file_faults=faults,
            home=_home(env),
            output_dir=env.ADVENT_OUTPUT_DIR or platformdirs.user_downloads_path() / "advent",
            reply_bytes=int(env.ADVENT_REPLY_BYTES),
            cache_seconds=env.ADVENT_CACHE_SECONDS,
            page_timeout=env.FETCH_TIMEOUT,
            engine_timeout=env.AGG_TIMEOUT_S,
            connect_timeout=env.AGG_CONNECT_TIMEOUT_S,
            rest_seconds=env.AGG_UNHEALTHY_TTL_S,
            site_gap=env.PER_SITE_RATE_LIMIT_SECONDS,
            engine_pacing=env.ADVENT_ENGINE_PACING,
            max_page_bytes=int(env.ADVENT_MAX_PAGE_MB * MEGABYTE),
            max_download_bytes=int(env.ADVENT_MAX_DOWNLOAD_MB * MEGABYTE),
            strict_proxy=env.ADVENT_PROXY_STRICT,
            ignore_ssl_errors=env.IGNORE_SSL_ERRORS,
            library=env.ADVENT_LIBRARY,
        )

    def secrets(self) -> set[str]:
        """Keys, tokens and URL passwords, which no reply or log may show."""
        found = set()
        for name, value in self.env.values.items():
            if SECRET_NAME.search(name):
                found.add(value.strip())
            elif "@" in value and ("PROXY" in name.upper() or name.endswith("_URL")):
                password = proxy_parts(value)[1].partition(":")[2]
                found |= {password, unquote(password)}
        return found - {""}

    def child_environment(self, *, others_keys: bool = True) -> dict[str, str]:
        """The environment for another maker's program: everything but our keys and cookies."""

        def passes(name: str) -> bool:
            if known := setting_named(name):
                return not isinstance(known, Secret)
            return others_keys or not SECRET_NAME.search(name)

        return {name: v for name, v in {**os.environ, **self.env.values}.items() if passes(name)}


def proxy_parts(address: str) -> tuple[str, str, str]:
    """The scheme, `user:password` and the rest, whatever characters the password holds."""
    scheme = re.match(r"(\w+)://", address := address.strip())
    user, _, place = address[scheme.end() if scheme else 0 :].rpartition("@")
    return scheme[1] if scheme else "http", user, place


def _with_aliases(environ: Mapping[str, str]) -> dict[str, str]:
    values = dict(environ)
    for alias, name in ALIASES.items():
        if values.get(alias) and not values.get(name):
            values[name] = values[alias]
    return values


def _home(env: Environment) -> Path:
    return env.ADVENT_HOME or platformdirs.user_data_path("advent-mcp", appauthor=False)


def _find_env_file(env: Environment) -> Path | None:
    if named := env.ADVENT_ENV_FILE:
        return named
    default = _home(env) / ".env"
    return default if os.path.isfile(default) else None  # noqa: PTH113 (never raises)


def _read_env_file(path: Path) -> tuple[dict[str, str], list[AdventError]]:
    from dotenv.parser import parse_stream

    try:
        lines = read_text(path, "The settings file").splitlines(keepends=True)
    except AdventError as error:
        return {}, [error]
    values, faults = {}, []
    for binding in parse_stream(io.StringIO("".join(map(_as_written, lines)))):
        if binding.error or (binding.key and binding.value is None):
            # The line itself may hold a key, so only its number is shown.
            skipped = len(binding.original.string) - len(binding.original.string.lstrip("\n"))
            fault = f"Line {binding.original.line + skipped} of {path} is not NAME=value."
            faults.append(invalid(fault, "Correct the line, or start it with # to leave it out."))
        elif binding.key and binding.value is not None:
            values[binding.key.upper()] = binding.value.replace("\0", "\\")
    return values, faults


def _as_written(line: str) -> str:
    r"""Hide a Windows path's backslashes from dotenv, which would make a tab of "C:\temp"."""
    unpaired = line.rstrip().removesuffix('"').replace("\\\\", "").replace('\\"', "")
    return line.replace("\\", "\0") if "\\" in unpaired else line
