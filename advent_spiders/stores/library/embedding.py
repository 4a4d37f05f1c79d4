"""Makes the vectors that pages lack, a few at a time. What is done is in the file."""

from __future__ import annotations

import asyncio
import random
from collections.abc import Callable
from functools import partial

from advent_spiders.errors import AdventError, Code
from advent_spiders.meaning import encoder
from advent_spiders.meaning.model import Model
from advent_spiders.stores.library import vectors
from advent_spiders.stores.library.background import Background
from advent_spiders.stores.library.vectors import Nearness

Progress = Callable[[int, int], None]

_AT_ONCE = 6
"""Passages in one job. A search waits for one such job at most."""
_ROOM = 0.95
"""Vectors are added only below this share of the library's limit, so that they cost no page."""
_FEW_PAGES, _FEW_SECONDS = 60, 3
"""A search that finds so few pages without vectors waits this long for them."""


class Embedding:
    def __init__(self, place: Background, model: Model) -> None:
        self._place, self._model = place, model
        self._task: asyncio.Task[None] | None = None
        self._stopped = False
        self.trouble: AdventError | None = None
        """What stopped the last run."""

    def wake(self) -> asyncio.Task[None] | None:
        """Gives the run, if this began one."""

        async def run() -> None:
            try:
                await self.finish()
                self.trouble = None
            except AdventError as error:
                self.trouble = error

        if self._stopped or (self._task and not self._task.done()) or not self._model.paths:
            return None
        self._task = asyncio.create_task(run())
        return self._task

    async def finish(self, progress: Progress = lambda done, total: None) -> None:
        place, made = self._place, True
        while made:
            await place.wait(None)
            pages, made = await place.database.run(vectors.lacking), False
            random.shuffle(pages)  # so that servers seldom work on the same one
            for done, page in enumerate(pages):
                progress(done, len(pages))
                made |= await self._embed(page)
        if pages and not await place.database.run(place.has_room):
            raise _full()

    async def _embed(self, page: int) -> bool:
        place, parts = self._place, []
        if not (due := await place.database.run(partial(vectors.gists, page=page))):
            return False
        refid, gists = due
        size = len(gists) * encoder.DIMENSIONS
        if not await place.database.run(partial(place.has_room, share=_ROOM, size=size)):
            raise _full()
        for first in range(0, len(gists), _AT_ONCE):
            await place.calm()
            parts.append(await self._model.run(encoder.vectors, gists[first : first + _AT_ONCE]))
        whole = b"".join(parts)
        length = await self._model.run(vectors.length_of_sum, whole) if whole else 0
        await place.database.write(lambda db: vectors.store(db, page, refid, length, whole))
        return True

    async def lacking(self) -> int:
        return (await self._place.database.run(vectors.census))[0]

    async def compare(self, question: str) -> tuple[dict[int, Nearness], str]:
        """How near each page is to a question, and what keeps that from being whole."""
        database = self._place.database
        assert database.path
        try:
            lacking, some = await database.run(vectors.census)
            if lacking and (run := self.wake()) and lacking <= _FEW_PAGES:
                await asyncio.wait([run], timeout=_FEW_SECONDS)
                lacking, some = await database.run(vectors.census)
            if lacking and not self._model.paths:
                raise self._model.missing
            near = {}
            if some:
                near = (await self._model.ask(vectors.compare, database.path, question)).by_page()
        except AdventError as error:
            if error.code is Code.UNSUPPORTED:  # the worker cannot deal with a damaged file
                await database.run(vectors.meet_damage)
            return {}, f"Pages are ranked by words alone. {error.message} {error.hint}"
        why = "They are being made, and `advent library index` finishes them."
        if self.trouble:
            why = f"{self.trouble.message} {self.trouble.hint}"
        lack = f"{lacking:,} of the library's pages have no vectors yet, and rank by words. {why}"
        return near, lack if lacking else ""

    async def stop(self) -> None:
        self._stopped = True
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])


def _full() -> AdventError:
    message = "The library has no room for more vectors."
    return AdventError(Code.TOO_LARGE, message, "Raise ADVENT_LIBRARY_MB, or free disk space.")
