"""What belongs to the process rather than to a call or a crawler."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from advent_spiders.core.privacy import Privacy
from advent_spiders.environment.config import Config
from advent_spiders.environment.secrets import Secrets
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.addresses import AddressGuard
from advent_spiders.network.routes import FIX_PROXY, Routes, usable_proxy
from advent_spiders.stores.cookies.store import CookieStore
from advent_spiders.stores.doubts import Doubts, open_doubts
from advent_spiders.stores.health import Health
from advent_spiders.stores.seen import Seen
from advent_spiders.workers.pool import Workers

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from advent_spiders.meaning.model import Model
    from advent_spiders.stores.database import Database
    from advent_spiders.stores.library.library import Library

logger = logging.getLogger(__name__)

T = TypeVar("T")


class Process:
    """The settings, stores and pools that every crawler shares. Use it on the reactor only."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.secrets = Secrets(config.secrets())
        self.routes = Routes(config)
        self.guard = AddressGuard(config, self.routes)
        self.cookies = CookieStore(config, self.secrets.add)
        self.privacy = Privacy(self)
        self.health = Health(config.rest_seconds)
        self.notes: dict[str, Any] = {}
        self._parts: dict[Callable[[Process], Any], Any] = {}
        self.secrets.guard_logs()

    @classmethod
    def of(cls, crawler: Crawler) -> Process:
        """The process that `crawler` was given, or its own under `scrapy crawl`."""
        if not hasattr(crawler, "advent"):
            from scrapy import signals

            own = cls(Config.load())
            own.adopt(crawler)
            crawler.signals.connect(own.close, signals.engine_stopped)
        return cast("Process", vars(crawler)["advent"])

    def adopt(self, crawler: Crawler) -> None:
        vars(crawler)["advent"] = self

    def part(self, kind: Callable[[Process], T]) -> T:
        """The one instance of `kind`, made on first use. Its `async close()` runs at the end."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return cast("T", self._parts[kind])

    @cached_property
    def workers(self) -> Workers:
        return self.part(lambda _: Workers())

    @cached_property
    def model(self) -> Model:
        from advent_spiders.meaning.model import Model

        return self.part(lambda process: Model(process.config, process._network_variables))

    def _network_variables(self, url: str) -> dict[str, str]:
        from advent_spiders.core.authorities import Authorities

        trust = {"SSL_CERT_FILE": self.part(Authorities).bundle}
        if not (proxy := self.routes.proxy_for(url)):
            return trust | {"NO_PROXY": "*"}
        if not (usable := usable_proxy(proxy)):
            raise AdventError(
                Code.NETWORK_UNREACHABLE, "The proxy's address is not valid.", FIX_PROXY
            )
        return trust | {"ALL_PROXY": usable}

    @cached_property
    def library(self) -> Library:
        from advent_spiders.stores.library.index import split_all
        from advent_spiders.stores.library.library import Library

        split, model = partial(self.workers.map, split_all, seconds=60), self.model
        return self.part(lambda process: Library(process.config, split, model))

    @cached_property
    def seen(self) -> Seen:
        return self.part(lambda process: Seen(process.config.home))

    async def doubts(self, subject: str) -> Doubts:
        """What earlier runs of a crawl or job have left in doubt."""
        doubts = Doubts(self.part(_doubts_file), subject)
        await doubts.load()
        return doubts

    async def close(self) -> None:
        while self._parts:
            _, part = self._parts.popitem()
            try:
                if close := getattr(part, "close", None):
                    await close()
            except Exception:
                logger.warning("Could not close %s", type(part).__name__, exc_info=True)


def _doubts_file(process: Process) -> Database:
    return open_doubts(process.config.home)
