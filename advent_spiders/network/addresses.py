"""Which network addresses may be contacted: public ones, and the private ones the user allows."""

from __future__ import annotations

import asyncio
import ipaddress
import re
import socket
import threading
import time
from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.routes import Routes, is_public_name, matches_host
from advent_spiders.urls import authority, within

Address = IPv4Address | IPv6Address

# Fake-IP VPNs answer every name from this range and route it by the name.
_FAKE_IPS = ipaddress.ip_network("198.18.0.0/15")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_LOCAL_DOMAINS = ("localhost", "local", "internal", "lan", "home.arpa", "localdomain")
_DNS_SECONDS, _DNS_NAMES, _DNS_THREADS = 60, 1024, 64


@dataclass(frozen=True)
class Clearance:
    addresses: tuple[str, ...] = ()
    """Connect to these only, so that a second look-up cannot give another."""
    private: Set[str] = frozenset()
    """The host, if it is private."""


def literal(host: str) -> Address | None:
    """The address that `host` spells, in any form that a resolver takes, such as `0x7f.1`."""
    try:
        if re.fullmatch(r"(0x[0-9a-f]*|\d+)(\.(0x[0-9a-f]*|\d+)){0,3}", host):
            return IPv4Address(socket.inet_aton(host))
        return ipaddress.ip_address(host.partition("%")[0]) if ":" in host else None
    except (OSError, ValueError):
        return None


def _unwrapped(address: Address) -> Address:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return IPv4Address(int(address) & 0xFFFFFFFF)
        return address.ipv4_mapped or address.sixtofour or address
    return address


def is_private(address: Address) -> bool:
    address = _unwrapped(address)
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return not address.is_global or address.is_multicast or address.is_reserved or site_local


def is_local(host: str) -> bool:
    """Whether the name alone shows that a host is on this machine or its network."""
    if address := literal(host):
        return is_private(address)
    return "." not in host or any(within(host, domain) for domain in _LOCAL_DOMAINS)


class AddressGuard:
    def __init__(self, config: Config, routes: Routes) -> None:
        self._allowed = config.env.ADVENT_ALLOW_PRIVATE_HOSTS
        self._config, self._routes = config, routes
        self._places = asyncio.Semaphore(_DNS_THREADS)
        self._lookups: dict[str, tuple[float, asyncio.Future[list[Address]]]] = {}

    async def clear(
        self, host: str, port: int, *, proxy: str, secure: bool, trusted: bool = False
    ) -> Clearance:
        """Leave to contact `host`, or an error that names the setting which would give it."""
        allowed = trusted or self._allows(host, port)
        if address := literal(host):
            return self._sift(host, port, [address], allowed, pin=False)
        if not proxy:
            return self._sift(host, port, await self._resolve(host), allowed, pin=True)
        if is_local(host):
            loopback = within(host, "localhost") and self._allows("127.0.0.1", port)
            if not (allowed or loopback):
                raise _refusal(host, port)
            return Clearance(private=_noted(host, port, ["127.0.0.1"] * within(host, "localhost")))
        # The proxy resolves the name. A name aimed at a private service fails its certificate
        # check, so local DNS, which may be poisoned, can refuse only a request without one.
        checked = secure and not self._config.ignore_ssl_errors
        if not checked and (addresses := await self._local_answer(host, proxy)):
            return self._sift(host, port, addresses, allowed, pin=False)
        return Clearance(private=_noted(host, port) if self._is_named(host, port) else set())

    async def intranet(self, host: str, port: int, proxy: str) -> set[str]:
        """The host, if it is private as far as can be told without contacting it."""
        if literal(host) or is_local(host):
            return _noted(host, port) if is_local(host) else set()
        if self._is_named(host, port) or not is_public_name(host):
            return _noted(host, port)
        answer = await self._local_answer(host, proxy)
        private = [each for each in answer if is_private(each) and each not in _FAKE_IPS]
        return _noted(host, port, private) if private else set()

    def allows_again(self, hosts: Iterable[str]) -> bool:
        """Whether each of the private hosts of a trip is listed, by its name or an address."""
        noted = (each.split(",") for each in hosts)
        return all(any(self._allows(name, int(port)) for name in names) for port, *names in noted)

    def _allows(self, host: str, port: int) -> bool:
        return any(matches_host(entry, host, port) for entry in self._allowed)

    def _is_named(self, host: str, port: int) -> bool:
        """The user has called it private."""
        return any(matches_host(entry, host, port) for entry in self._allowed if entry != "*")

    def _sift(
        self, host: str, port: int, addresses: list[Address], allowed: bool, *, pin: bool
    ) -> Clearance:
        named = not literal(host)
        public = [a for a in addresses if not is_private(a) or (named and a in _FAKE_IPS)]
        # A name with both kinds is reached only by the public ones.
        chosen = public or [
            a for a in addresses if allowed or self._allows(str(_unwrapped(a)), port)
        ]
        if not chosen:
            raise _refusal(host, port)
        if named and not pin and public and len(public) < len(addresses) and not allowed:
            fake = any(address in _FAKE_IPS for address in public)
            if not fake:
                raise _refusal(host, port)  # the proxy might pick the private one
        private = set() if public else _noted(host, port, map(_unwrapped, chosen))
        return Clearance(tuple(map(str, chosen)) if pin else (), private)

    async def _resolve(self, host: str) -> list[Address]:
        if addresses := await asyncio.shield(self._lookup(host, again=True)[1]):
            return addresses
        raise Unreachable(Code.NETWORK_UNREACHABLE, f"The name {host} could not be resolved.")

    async def _local_answer(self, host: str, proxy: str) -> list[Address]:
        """Behind a proxy, local DNS may be silent, so it has a second for each name."""
        if proxy and not self._routes.resolves_locally(proxy):
            return []
        asked, lookup = self._lookup(host, again=False)
        if not lookup.done():
            await asyncio.wait([lookup], timeout=max(asked + 1 - time.monotonic(), 0))
        return lookup.result() if lookup.done() else []

    def _lookup(self, host: str, *, again: bool) -> tuple[float, asyncio.Future[list[Address]]]:
        """When it began, and its result. With `again`, one that found nothing is repeated."""
        asked, lookup = self._lookups.get(host, (0.0, None))
        if (
            not lookup
            or time.monotonic() - asked > _DNS_SECONDS
            or (again and lookup.done() and not lookup.result())
        ):
            if len(self._lookups) >= _DNS_NAMES:
                self._lookups.clear()
            looking = _look_up(host, self._config.connect_timeout + 1, self._places)
            self._lookups[host] = (time.monotonic(), asyncio.ensure_future(looking))
        return self._lookups[host]


class Unreachable(AdventError):
    """No connection was made, so the request was certainly not sent."""


async def _look_up(host: str, seconds: float, places: asyncio.Semaphore) -> list[Address]:
    """On a thread of its own: a silent name server would fill a shared pool, and hold up exit."""
    name = "localhost" if within(host, "localhost") else host
    loop = asyncio.get_running_loop()
    found: list[Address] = []
    ended = asyncio.Event()

    def ask() -> None:
        with suppress(OSError, UnicodeError):
            rows = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
            found.extend(ipaddress.ip_address(str(row[4][0]).partition("%")[0]) for row in rows)
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(places.release)
            loop.call_soon_threadsafe(ended.set)

    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await places.acquire()
            threading.Thread(target=ask, name="advent-dns", daemon=True).start()
            await ended.wait()
    return list(dict.fromkeys(found))


def _noted(host: str, port: int, addresses: Iterable[object] = ()) -> set[str]:
    """The port, the name and its addresses, as they are stored with a page."""
    return {",".join(dict.fromkeys(map(str, (port, host, *addresses))))}


def _refusal(host: str, port: int) -> AdventError:
    name = authority(host, port)
    return AdventError(
        Code.REFUSED,
        f"{name} is a private address, and ADVENT_ALLOW_PRIVATE_HOSTS does not list it.",
        f"To allow it, the user can set ADVENT_ALLOW_PRIVATE_HOSTS={name} and restart.",
    )
