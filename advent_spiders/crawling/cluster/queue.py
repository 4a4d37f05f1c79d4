"""What crawls and workers share in Redis: a SAQ queue of visits, and each host's pace."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote, urlsplit

from redis import AuthenticationError, RedisError
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from saq import Job
from saq.queue.redis import RedisQueue

from advent_spiders.core.process import Process
from advent_spiders.crawling.cluster.wire import VERSION
from advent_spiders.crawling.throttle import Throttle
from advent_spiders.crawling.visit import Halt
from advent_spiders.errors import Code, invalid

logger = logging.getLogger(__name__)
# It would log a traceback a second while Redis is away, which `dequeue` says in one line.
logging.getLogger("saq").disabled = True

DEAD_SECONDS = 6
"""A job that its worker has not touched for so long is stuck."""
_RECONNECT_SECONDS = 2

# `Throttle.take` and `hold`, by Redis's clock, in milliseconds: gap, burst, hold.
_PACE = """
local time, gap, hold = redis.call('TIME'), tonumber(ARGV[1]), tonumber(ARGV[3])
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local whole = tonumber(redis.call('HGET', KEYS[1], 'whole') or 0)
local held = math.max(tonumber(redis.call('HGET', KEYS[1], 'held') or 0), now + hold)
local wait = math.max(held, whole - (ARGV[2] - 1) * gap) - now
if wait <= 0 then whole = math.max(whole, now) + gap end
redis.call('HSET', KEYS[1], 'whole', whole, 'held', held)
redis.call('PEXPIRE', KEYS[1], math.max(whole, held) - now + 1000)
return wait
"""


class Visits(RedisQueue):
    def __init__(self, url: str, process: Process) -> None:
        try:
            parts = urlsplit(url)
            process.secrets.add({parts.password or "", unquote(parts.password or "")})
            self.address = f"{parts.hostname}:{parts.port or 6379}" if parts.netloc else parts.path
            server = Redis.from_url(
                url,
                password=process.config.env.ADVENT_REDIS_PASSWORD or None,
                socket_timeout=20,
                socket_connect_timeout=process.config.connect_timeout,
                # A process that was stopped finds its time-outs run out when it goes on.
                retry=Retry(NoBackoff(), 1),
            )
        except (ValueError, TypeError):
            raise invalid(
                "redis is not a Redis URL.", "Give one such as redis://192.168.1.5:6379/0."
            ) from None
        super().__init__(server, f"advent-{VERSION}")
        self._away = False

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except AuthenticationError:
            raise Halt(
                Code.AUTH_FAILED,
                f"Redis at {self.address} refused the password.",
                "Put the right one in the URL, or in ADVENT_REDIS_PASSWORD.",
            ) from None
        except (RedisError, OSError) as error:
            raise Halt(
                Code.NETWORK_UNREACHABLE,
                f"Redis at {self.address} cannot be used: {str(error).rstrip('.')}.",
                "Check that Redis 6.2 or later runs there, then run the same command again.",
            ) from None

    async def dequeue(self, timeout: float = 0.0, poll_interval: float = 0.0) -> Job | None:
        """Waits for Redis to come back; SAQ's worker would ask again without a pause."""
        try:
            with self.explained():
                job = await super().dequeue(timeout)
        except Halt as failure:
            if not self._away:
                logger.warning("%s Trying again.", failure)
            self._away = True
            await asyncio.sleep(_RECONNECT_SECONDS)
            return None
        self._away = False
        return job

    async def sweep(self, lock: int = 60, abort: float = 5.0) -> list[str]:
        """A sweep also aborts a job just handed to a worker, so crawls retry their stuck ones."""
        return []

    async def disconnect(self) -> None:
        with suppress(RedisError, OSError):
            await self.redis.aclose()


class SharedThrottle(Throttle):
    """Turns and rests that hold for every machine."""

    def __init__(self, queue: Visits, gap: float) -> None:
        super().__init__(gap)
        self._queue, self._script = queue, queue.redis.register_script(_PACE)

    async def take(self, name: str, gap: float, burst: int, hold: float = 0) -> float:
        key, figures = self._queue.namespace(f"pace:{name}"), (gap * 1000, burst, hold * 1000)
        with self._queue.explained():
            return float(await self._script([key], list(map(round, figures)))) / 1000

    async def hold(self, name: str, seconds: float) -> None:
        await self.take(name, 0, 1, seconds)
