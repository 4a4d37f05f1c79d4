"""Passes Anubis's challenge as its own script would, then sends the request again."""

from __future__ import annotations

import asyncio
import hashlib
import json
import re
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urljoin

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.call import Call
from advent_spiders.calls.trip import Trip
from advent_spiders.core.component import Component
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError, Code
from advent_spiders.network import proof_of_work
from advent_spiders.stores.cookies.anubis_passes import save_passes
from advent_spiders.urls import host_of, origin_of
from advent_spiders.workers.pool import CORES
from middlewares.cookies import Jars, set_by

_PASS = "/.within.website/x/cmd/anubis/api/pass-challenge"
_STYLESHEET = re.compile(rb"/\.within\.website/x/cmd/anubis/ext/css-load/[\w-]+")
_MAX_PAGE_BYTES, _MAX_REPLAYS, _MAX_WAIT_SECONDS = 1 << 20, 2, 20
# For the kinds that ask for patience: seconds for each step of difficulty, a little over its own.
_WAITS = {"metarefresh": 0.85, "preact": 0.1}


@dataclass(frozen=True)
class Challenge:
    method: str
    difficulty: int
    data: str
    id: str
    prefix: str
    stylesheet: str
    """The path that the `css-load` extension wants fetched first, if it is on."""

    @property
    def solvable(self) -> bool:
        """`argon2id` and `hashx` are made to be slow outside a browser, and are left to one."""
        if self.method == "sha256":
            return bool(re.fullmatch("(?:[0-9a-fA-F]{2})+", self.data))
        return self.method in ("fast", "slow", *_WAITS)

    @classmethod
    def of(cls, response: Response) -> Challenge | None:
        if len(response.body) > _MAX_PAGE_BYTES or b"anubis_challenge" not in response.body:
            return None
        try:
            found = _script(response, "anubis_challenge")
            rules, inner = found["rules"], found["challenge"]
            inner = {"randomData": inner} if isinstance(inner, str) else inner  # before 1.21
            prefix = str(_script(response, "anubis_base_prefix") or "").strip("/")
            return cls(
                str(inner.get("method") or rules.get("algorithm") or "fast"),
                max(int(rules["difficulty"]), 0),
                str(inner["randomData"]),
                str(inner.get("id", "")),
                f"/{prefix}" if prefix else "",
                sheet[0].decode() if (sheet := _STYLESHEET.search(response.body)) else "",
            )
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            return None


def _script(response: Response, name: str) -> Any:
    pattern = rb"<script[^<>]{0,200}\bid=[\"']?%s\b[^<>]{0,200}>([^<]*)" % name.encode()
    return json.loads(match[1]) if (match := re.search(pattern, response.body)) else None


@dataclass
class _Solve:
    task: asyncio.Task[float]
    """Gives the time at which the pass was won."""
    waiting: int = 0


class _Solves(dict[object, _Solve]):
    """The latest solve for each origin and egress, which concurrent requests share."""

    def __init__(self, _: Process) -> None:
        super().__init__()


class Anubis(Component):
    def process_request(self, request: Request) -> None:
        request.meta["sent_at"] = time.monotonic()

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        meta, trip = request.meta, Trip.of(request)
        replays = meta.get("anubis_replays", 0)
        wanted = not (meta.get("keyed") or meta.get("browser")) and meta.get("anubis", True)
        challenge = Challenge.of(response) if wanted and replays < _MAX_REPLAYS else None
        if not challenge or not challenge.solvable:
            return response
        self._check_limit(challenge, host_of(response.url))
        trip.obstacle = AdventError(
            Code.BLOCKED, f"{host_of(response.url)}'s Anubis challenge was not passed in time."
        )
        await trip.run(self._share(challenge, request, response))
        trip.obstacle = None
        # Behind some proxies the challenge is a page of its own, which we were redirected to.
        again = trip.first if "/.within.website" in request.url else request
        return again.replace(meta=meta | {"anubis_replays": replays + 1})

    def _check_limit(self, challenge: Challenge, host: str) -> None:
        setting = "ADVENT_ANUBIS_MAX_DIFFICULTY"
        limit = min(int(self.config.env.ADVENT_ANUBIS_MAX_DIFFICULTY), 64)
        if challenge.method == "sha256":
            # The setting counts hex digits, and this kind's numbers have only 32 bits.
            limit, setting = min(4 * limit, 28), f"in bits, four for each of {setting}"
        if challenge.method in _WAITS:
            limit, setting = int(_MAX_WAIT_SECONDS / _WAITS[challenge.method]), "waiting"
        if challenge.difficulty > limit:
            raise AdventError(
                Code.BLOCKED,
                f"{host} set an Anubis challenge of difficulty {challenge.difficulty}; the limit "
                f"is {limit} ({setting}).",
            )

    async def _share(self, challenge: Challenge, request: Request, response: Response) -> None:
        solves = self.process.part(_Solves)
        key = (origin_of(response.url), request.meta.get("egress"))
        solve = solves.get(key)
        if solve and solve.task.done():
            won = not solve.task.cancelled() and not solve.task.exception()
            if won and solve.task.result() > request.meta["sent_at"]:
                return  # this request left before the pass arrived
        if not solve or solve.task.done() or solve.task.cancelling():
            if len(solves) > 256:
                solves.pop(next(iter(solves)))
            solve = solves[key] = _Solve(
                asyncio.create_task(self._pass(challenge, request, response))
            )
        solve.waiting += 1
        try:
            await asyncio.shield(solve.task)
        finally:
            solve.waiting -= 1
            if not solve.waiting:
                solve.task.cancel()

    async def _pass(self, challenge: Challenge, request: Request, response: Response) -> float:
        answer = await self._answer(challenge) | {"id": challenge.id, "redir": response.url}
        if challenge.stylesheet:
            await self._send(challenge.prefix + challenge.stylesheet, request, response)
        path = f"{challenge.prefix}{_PASS}?{urlencode(answer)}"
        passed = await self._send(path, request, response)
        if passed.status < 400 and (cookies := set_by(passed)):
            for cookie in cookies:
                self.process.part(Jars).anonymous.add(cookie)
            await asyncio.to_thread(save_passes, self.config.home, cookies)
        return time.monotonic()

    async def _send(self, path: str, request: Request, response: Response) -> Response:
        """Ask for `path` as the challenge's page would."""
        inherited = ("route", "plain", "trusted", "logins")
        submission = Request(
            urljoin(response.url, path),
            headers={"Referer": response.url, "User-Agent": request.headers.get("User-Agent")},
            # Other requests' challenges have overwritten these in the jar since.
            cookies={c.name: c.value for c in set_by(response) if not c.expired},
            meta={name: request.meta[name] for name in inherited if name in request.meta}
            | {"dont_redirect": True, "anubis": False, "ladder": False, "pace": None},
        )
        trip = submission.meta["trip"] = Trip(Call().part(15), submission)
        try:
            return await asyncio.shield(self.crawler.engine.download_async(submission))
        finally:
            trip.cancel()

    async def _answer(self, challenge: Challenge) -> dict[str, object]:
        data = challenge.data
        if challenge.method in _WAITS:
            await asyncio.sleep(challenge.difficulty * _WAITS[challenge.method])
            return (
                {"result": _sha256(data.encode())}
                if challenge.method == "preact"
                else {"challenge": data}
            )
        started, salt = time.monotonic(), challenge.method == "sha256"
        workers = self.process.workers
        nonce = await proof_of_work.solve(workers, data, challenge.difficulty, CORES, salt=salt)
        elapsed = round(1000 * (time.monotonic() - started))
        hashed = proof_of_work.salted(data, nonce) if salt else f"{data}{nonce}".encode()
        return {"response": _sha256(hashed), "nonce": nonce, "elapsedTime": elapsed}


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
