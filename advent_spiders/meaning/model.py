"""The model as the product sees it: whether it is there, getting it, and its one worker."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from typing import TypeVar, TypeVarTuple

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code
from advent_spiders.meaning import encoder, files
from advent_spiders.meaning.files import REPOSITORY, TOKENIZER, WEIGHTS, Paths
from advent_spiders.workers.pool import Workers

R = TypeVar("R")
Ts = TypeVarTuple("Ts")

_CALL_SECONDS, _JOB_SECONDS, _DOWNLOAD_SECONDS = 5, 120, 3600
_OTHER_WAYS = (
    "Check the network or the proxy, set HF_ENDPOINT to a mirror, or put the files in "
    "ADVENT_MODEL_DIR."
)


class Model:
    def __init__(self, config: Config, network: Callable[[str], dict[str, str]]) -> None:
        """`network` gives the variables that send another client to an address as we would go."""
        self._env, self._network = config.env, network
        self._workers, self._turn = Workers(), asyncio.Lock()
        self._fetching: asyncio.Task[None] | None = None
        self._hub_answered = self._closed = False

    @cached_property
    def off(self) -> str:
        """Why it is not wanted or cannot run here, if so."""
        if not self._env.ADVENT_MEANING:
            return "Ranking by meaning is switched off (ADVENT_MEANING=0)."
        lacking = [name for name in ("onnxruntime", "tokenizers") if not find_spec(name)]
        return f"Meaning needs {lacking[0]}, which this platform may lack." if lacking else ""

    @property
    def paths(self) -> Paths | None:
        """None unless it is there to be used."""
        return None if self.off else files.locate(self._env)

    @property
    def missing(self) -> AdventError:
        if folder := self._env.ADVENT_MODEL_DIR:
            return AdventError(
                Code.NOT_FOUND,
                f"ADVENT_MODEL_DIR ({folder}) does not hold the model.",
                f"Put {TOKENIZER.name} and {WEIGHTS.name} of {REPOSITORY} there, or unset it.",
            )
        hint = "`advent library index` fetches it (23 MB)."
        if self._fetching and not self._fetching.done():
            hint = "It is being fetched."
        return AdventError(Code.NOT_FOUND, "The model for ranking by meaning is not here.", hint)

    async def run(self, function: Callable[[Paths, *Ts], R], *arguments: *Ts) -> R:
        """Jobs take turns in one worker, so that the model is in memory once."""
        if not (paths := self.paths):
            raise self.missing
        async with self._turn:
            if self._closed:
                raise AdventError(Code.REFUSED, "The server is stopping.")
            try:
                return await self._workers.run(function, paths, *arguments, seconds=_JOB_SECONDS)
            except AdventError as error:
                if error.code is Code.REFUSED:
                    raise
                message = f"The model failed: {error.message}"
                raise AdventError(error.code, message, "`advent doctor` tries it.") from error

    async def ask(self, function: Callable[[Paths, *Ts], R], *arguments: *Ts) -> R:
        """As `run`, for a call that cannot wait. The job goes on, so a slow load is not lost."""
        job = asyncio.create_task(self.run(function, *arguments))
        job.add_done_callback(lambda _: job.cancelled() or job.exception())
        await asyncio.wait([job], timeout=_CALL_SECONDS)
        if not job.done():
            raise AdventError(Code.TIMEOUT, "The model is slow to start.", "Ask again soon.")
        return job.result()

    async def check(self) -> None:
        """Raises what keeps it from working."""
        await self.run(encoder.cosines, "ready", [])

    async def get(self) -> None:
        """Fetch it unless it is there and sound."""
        try:
            await self.check()
        except AdventError:
            if self._env.ADVENT_MODEL_DIR:
                raise
            await self._fetch()
            await self.check()

    def fetch_later(self, then: Callable[[], object]) -> None:
        """Once in a process, and only if it is missing. Nobody waits, so a failure is silent."""

        async def fetch() -> None:
            with suppress(AdventError):
                await self._fetch()
                then()

        if not (self._fetching or self.off or self.paths or self._env.ADVENT_MODEL_DIR):
            self._fetching = asyncio.create_task(fetch())

    @property
    def arriving(self) -> asyncio.Task[None] | None:
        """The download, if the hub has answered and more is to come."""
        task = self._fetching
        return task if task and self._hub_answered and not task.done() else None

    async def _fetch(self) -> None:
        env = self._env
        if env.HF_HUB_OFFLINE:
            message = "The model is not here, and HF_HUB_OFFLINE forbids fetching it."
            raise AdventError(Code.REFUSED, message, "Unset it, or set ADVENT_MODEL_DIR.")
        own = (name for name in env.values if name.startswith("HF_") and "TOKEN" not in name)
        settings = {name: env.text(name) for name in own if env.text(name)}
        settings |= self._network(env.HF_ENDPOINT)
        workers = Workers()
        try:
            for file in (TOKENIZER, WEIGHTS):
                job = (file, files.hub_cache(env), settings)
                await workers.run(files.download, *job, seconds=_DOWNLOAD_SECONDS)
                self._hub_answered = True
        except AdventError as error:
            why = "it took too long" if error.code is Code.TIMEOUT else error.message
            message = f"The model could not be fetched from {env.HF_ENDPOINT} ({why})."
            message = re.sub(r"//\S*@", "//", message)
            raise AdventError(error.code, message, _OTHER_WAYS) from error
        finally:
            await workers.close()

    async def close(self) -> None:
        self._closed = True
        if self._fetching:
            self._fetching.cancel()
            await asyncio.wait([self._fetching])
        await self._workers.close()
