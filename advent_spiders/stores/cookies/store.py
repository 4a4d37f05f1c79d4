"""The user's cookies, by domain, in the version 2 file that advent-999-search-mcp also uses."""

from __future__ import annotations

import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from advent_spiders.environment.config import Config
from advent_spiders.environment.userfiles import decode_text, make_private_folder, write_private
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.stores.cookies import parsing
from advent_spiders.stores.cookies.jar import Cookie, well_formed
from advent_spiders.stores.cookies.parsing import as_header, header_pairs
from advent_spiders.urls import is_public_suffix, within

logger = logging.getLogger(__name__)

VERSION = 2
FILE_NAME = "cookie-cache.json"


@dataclass(frozen=True)
class SiteCookies:
    scoped: list[Cookie]
    saved_at: int
    source: str
    http: bool = False
    """They were given for an `http://` site, and so may travel in clear."""

    @property
    def cookies(self) -> dict[str, str]:
        return _by_name(self.scoped)

    @property
    def age(self) -> float:
        return max(time.time() - self.saved_at, 0)


class CookieStore:
    """Read again whenever the file changes, so that several servers can share it."""

    def __init__(self, config: Config, on_values: Callable[[Iterable[str]], None]) -> None:
        self.path = config.home / FILE_NAME
        self.problem = ""
        """Why the file could not be used, if it could not."""
        self._config = config
        self._on_values = on_values
        self._entries: dict[str, SiteCookies] = {}
        self._read_at: object = None
        self._seeded, self.unknown_names = parsing.by_owner(config.env.FETCH_COOKIES)
        on_values(header_pairs(config.env.FETCH_COOKIES).values())
        if self.unknown_names:
            logger.warning(
                "FETCH_COOKIES: no site is known for %s, so they are not sent. Store them with "
                "`advent cookies set DOMAIN`.",
                ", ".join(self.unknown_names),
            )

    def entries(self) -> dict[str, SiteCookies]:
        """Every domain's cookies. On a clash of names the file wins over FETCH_COOKIES."""
        entries = dict(self._stored())
        for domain, cookies in self._seeded.items():
            kept = entries.get(domain, SiteCookies([], 0, "env"))
            more = {name: value for name, value in cookies.items() if name not in kept.cookies}
            entries[domain] = replace(kept, scoped=_domain_wide(more, domain) + kept.scoped)
        return entries

    @property
    def seeded_domains(self) -> set[str]:
        return set(self._seeded)

    def usable(self) -> dict[str, SiteCookies]:
        """`entries` without any for a public suffix, which a file edited by hand may hold."""
        return {name: entry for name, entry in self.entries().items() if not is_public_suffix(name)}

    def covering(self, host: str) -> dict[str, SiteCookies]:
        """The entries that go to `host`, each with only those cookies; the widest domain first."""
        entries = self.entries()
        domains = sorted((domain for domain in entries if within(host, domain)), key=len)
        return {
            name: replace(entries[name], scoped=reaching)
            for name in domains
            if not is_public_suffix(name)
            and (reaching := [cookie for cookie in entries[name].scoped if cookie.reaches(host)])
        }

    def is_secure(self, host: str) -> bool:
        """Whether `host` has a login that must not travel in clear, unless it is private."""
        return not all(entry.http for entry in self.covering(host).values())

    def for_host(self, host: str) -> dict[str, str]:
        return {k: v for entry in self.covering(host).values() for k, v in entry.cookies.items()}

    def stamp(self, host: str) -> str:
        """Changes when the cookies of `host`, or of a subdomain, do; "" if there are none."""
        related = [
            (domain, [c for c in entry.scoped if not c.expired], entry.saved_at)
            for domain, entry in sorted(self.entries().items())
            if within(host, domain) or within(domain, host)
        ]
        return hashlib.sha256(repr(related).encode()).hexdigest()[:16] if related else ""

    def stale_warning(self, domain: str, entry: SiteCookies) -> str:
        """Sogou's pass lasts about twenty minutes, unlike a login."""
        limit = self._config.env.COOKIE_CACHE_TTL
        if domain != "sogou.com" or not entry.saved_at or not 0 < limit < entry.age:
            return ""
        return (
            f"The cookies for sogou.com are {entry.age // 60:.0f} minutes old and may be stale; "
            "if Sogou blocks, solve its captcha again and call set_cookies."
        )

    def put(self, domain: str, cookies: list[Cookie], source: str, http: bool = False) -> list[str]:
        """Replace one domain's cookies, and give the names kept. Blocks on the disk."""
        if domain == "sogou.com":
            short_list = {name.lower() for name in parsing.SOGOU_NAMES}
            cookies = [cookie for cookie in cookies if cookie.name.lower() in short_list]
            if not cookies:
                raise invalid(
                    f"cookies holds none of Sogou's: {', '.join(parsing.SOGOU_NAMES)}.",
                    "Solve the captcha at https://www.sogou.com/web?query=test, then copy "
                    "document.cookie from the browser's console.",
                )
        named = _by_name(cookies)
        header = as_header(named)
        if not fits(cookies):
            raise AdventError(
                Code.TOO_LARGE,
                f"cookies holds {len(named)} names in {len(header.encode())} bytes; a host "
                f"may have {parsing.MAX_NAMES} names and {parsing.MAX_BYTES} bytes.",
                "Paste only the cookies that the login needs. Nothing stored was changed.",
            )
        self._on_values(cookie.value for cookie in cookies)
        entry = {"cookies": header, "saved_at": int(time.time()), "source": source}
        if cookies != _domain_wide(named, domain):
            entry["scoped"] = list(map(asdict, cookies))
        if http:
            entry["http"] = True
        with self._editing() as raw:
            raw[domain] = entry
        return list(named)

    def clear(self, domain: str) -> list[str]:
        """Forget one domain, or all with `*`, and give those removed. Blocks on the disk."""
        with self._editing() as raw:
            removed = sorted(name for name in {*raw, *self._seeded} if domain in ("*", name))
            for name in removed:
                raw.pop(name, None)
        self._seeded = {k: v for k, v in self._seeded.items() if k not in removed}
        return removed

    def _source(self) -> Path:
        """Our file, or until we have one, the file that advent-999-search-mcp left."""
        return self.path if self.path.exists() else self._inherited

    @cached_property
    def _inherited(self) -> Path:
        env = self._config.env
        cache = env.path("XDG_CACHE_HOME") or (env.path("HOME") or Path.home()) / ".cache"
        return cache / "advent-mcp" / FILE_NAME

    def _stored(self) -> dict[str, SiteCookies]:
        try:
            path = self._source()
            stat = path.stat()
            state = (path, stat.st_mtime_ns, stat.st_size, stat.st_ino)
            if state != self._read_at:
                self._entries, self.problem, self._read_at = {}, "", state
                self._entries = _entries_of(_parse(path))
                self._on_values(c.value for e in self._entries.values() for c in e.scoped)
        except (FileNotFoundError, NotADirectoryError):
            self._entries, self.problem, self._read_at = {}, "", None
        except (OSError, ValueError, AdventError) as error:
            if not self.problem:
                self.problem = f"The cookie file {self.path} cannot be used: {_why(error)}."
                logger.warning("%s", self.problem)
        return self._entries

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        from filelock import FileLock

        try:
            make_private_folder(self.path.parent)
            with FileLock(self.path.with_suffix(".lock"), timeout=10, mode=0o600):
                raw = self._load_or_set_aside()
                yield raw
                content = {"version": VERSION, "entries": raw}
                write_private(self.path, json.dumps(content, indent=2, ensure_ascii=False))
        except OSError as error:
            raise AdventError(
                Code.REFUSED,
                f"The cookie file {self.path} cannot be written: {_why(error)}.",
                "Free some space, or set ADVENT_HOME to a folder that you can write to.",
            ) from error

    def _load_or_set_aside(self) -> dict[str, Any]:
        path = self._source()
        try:
            return _parse(path)
        except FileNotFoundError:
            return {}
        except ValueError:
            if path == self.path:
                aside = path.replace(path.with_name(f"{path.name}.damaged-{time.time_ns()}"))
                logger.warning("The damaged cookie file was set aside as %s", aside)
            return {}


def _why(error: Exception) -> str:
    if isinstance(error, ValueError):
        return "it is damaged, and will be set aside when cookies are next stored"
    return getattr(error, "strerror", None) or str(error).rstrip(".")


def _parse(path: Path) -> dict[str, Any]:
    data = json.loads(decode_text(path.read_bytes()))
    if not isinstance(data, dict):
        raise ValueError("not an object")
    if isinstance(version := data.get("version"), int) and version > VERSION:
        raise AdventError(
            Code.UNSUPPORTED, f"a newer Advent wrote {path.name}", "Upgrade this installation."
        )
    # Version 1 was a bare map from short site names.
    entries = data.get("entries", {} if "version" in data else data)
    if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
        raise ValueError("no entries")
    names = (name.strip().lower().strip(".") for name in entries)
    return {parsing.ALIASES.get(n, n): e for n, e in zip(names, entries.values(), strict=True)}


def _entries_of(raw: dict[str, Any]) -> dict[str, SiteCookies]:
    entries = {}
    for domain, entry in raw.items():
        saved_at = entry.get("saved_at")
        if cookies := header_pairs(str(entry.get("cookies", ""))):
            when = int(saved_at) if isinstance(saved_at, int | float) else 0
            scoped = _scoped(entry.get("scoped"), cookies, domain)
            source = str(entry.get("source", "paste"))
            entries[domain] = SiteCookies(scoped, when, source, entry.get("http") is True)
    return entries


def _scoped(rows: Any, header: dict[str, str], domain: str) -> list[Cookie]:
    """Another server, or a person, may have changed the header and left the scopes as they were."""
    try:
        stored = [parsing.from_export(row | {"hostonly": row["host_only"]}) for row in rows or ()]
    except (TypeError, KeyError):
        raise ValueError("unreadable scopes") from None
    before, kept = _by_name(stored), []
    for cookie in stored:
        if (name := cookie.name) in header and (own := cookie.confined(domain)):
            renewed = header[name] != before[name] == own.value
            kept.append(replace(own, value=header[name], expires=None) if renewed else own)
    added = {name: value for name, value in header.items() if name not in before}
    return [c for c in kept if well_formed(c.name, c.value)] + _domain_wide(added, domain)


def _domain_wide(cookies: dict[str, str], domain: str) -> list[Cookie]:
    return [Cookie(name, value, domain, host_only=False) for name, value in cookies.items()]


def _by_name(cookies: list[Cookie]) -> dict[str, str]:
    """Of two with one name, that of the widest scope."""
    widest = sorted(cookies, key=lambda c: (len(c.domain), len(c.path)), reverse=True)
    return {c.name: "" for c in cookies} | {c.name: c.value for c in widest}


def fits(cookies: list[Cookie]) -> bool:
    """Whether no host would get a header that servers refuse."""
    if len(cookies) > 20 * parsing.MAX_NAMES:
        return False
    sent = (
        _by_name([c for c in cookies if c.reaches(host)]) for host in {c.domain for c in cookies}
    )
    return all(
        len(each) <= parsing.MAX_NAMES and len(as_header(each).encode()) <= parsing.MAX_BYTES
        for each in sent
    )
