"""Cookies that sites set, kept as a browser keeps them (RFC 6265), within bounds."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from advent_spiders.urls import host_of, is_public_suffix, within

_MAX_DOMAINS, _MAX_PER_DOMAIN, _MAX_COOKIE_BYTES = 1000, 60, 4096
_NAME = re.compile(r"[!#-+\--:<>-~]+")
_VALUE = re.compile(r"[^\x00-\x1f\x7f;]*")


def well_formed(name: str, value: str) -> bool:
    return bool(_NAME.fullmatch(name) and _VALUE.fullmatch(value))


@dataclass(frozen=True)
class Cookie:
    name: str
    value: str
    domain: str
    path: str = "/"
    host_only: bool = True
    secure: bool = False
    expires: float | None = None

    @classmethod
    def parse(cls, line: str, url: str) -> Cookie | None:
        """The cookie that a `Set-Cookie` header from `url` sets, if a browser would accept it."""
        pair, *parts = (part.partition("=") for part in line.split(";"))
        name, value = pair[0].strip(), pair[2].strip()
        if not pair[1] or not well_formed(name, value) or len(line) > _MAX_COOKIE_BYTES:
            return None
        attributes = {key.strip().lower(): text.strip() for key, _, text in parts}
        host = host_of(url)
        domain = attributes.get("domain", "").lstrip(".").lower()
        if domain and domain != host:
            numeric = host.replace(".", "").isdigit()
            if numeric or not within(host, domain) or is_public_suffix(domain):
                return None
        path = attributes.get("path", "")
        if not path.startswith("/"):
            path = urlsplit(url).path.rpartition("/")[0] or "/"
        secure = "secure" in attributes
        return cls(name, value, domain or host, path, not domain, secure, _expiry(attributes))

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()

    def reaches(self, host: str) -> bool:
        fits = host == self.domain if self.host_only else within(host, self.domain)
        return fits and not self.expired

    def confined(self, domain: str) -> Cookie | None:
        """This cookie as far as it applies within `domain`; None if it does not."""
        if within(self.domain, domain):
            return self
        return replace(self, domain=domain) if self.reaches(domain) else None


def for_url(cookies: Iterable[Cookie], url: str) -> dict[str, str]:
    """What a browser would send. Of two with one name, the narrower wins."""
    parts, host = urlsplit(url), host_of(url)
    safe = parts.scheme == "https" or host in ("localhost", "127.0.0.1", "::1")
    fitting = (
        cookie
        for cookie in cookies
        if cookie.reaches(host)
        and f"{parts.path}/".startswith(f"{cookie.path.rstrip('/')}/")
        and (safe or not cookie.secure)
    )
    return {c.name: c.value for c in sorted(fitting, key=lambda c: (len(c.path), len(c.domain)))}


def _expiry(attributes: dict[str, str]) -> float | None:
    with suppress(KeyError, ValueError, OverflowError):
        return time.time() + int(attributes["max-age"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(attributes["expires"]).timestamp()
    return None


class Jar:
    def __init__(self) -> None:
        self._domains: dict[str, dict[tuple[str, str], Cookie]] = {}

    def add(self, cookie: Cookie) -> None:
        # Put back last, so that the domain longest unused is the first to go.
        cookies = self._domains[cookie.domain] = self._domains.pop(cookie.domain, {})
        cookies.pop((cookie.name, cookie.path), None)
        if not cookie.expired:
            cookies[cookie.name, cookie.path] = cookie
        if len(cookies) > _MAX_PER_DOMAIN:
            del cookies[next(iter(cookies))]
        if len(self._domains) > _MAX_DOMAINS:
            del self._domains[next(iter(self._domains))]

    def forget(self, domain: str) -> None:
        self._domains.pop(domain, None)

    def for_host(self, host: str) -> Iterator[Cookie]:
        labels = host.split(".")
        for domain in (".".join(labels[start:]) for start in range(len(labels))):
            yield from (c for c in self._domains.get(domain, {}).values() if c.reaches(host))

    def for_url(self, url: str) -> dict[str, str]:
        return for_url(self.for_host(host_of(url)), url)
