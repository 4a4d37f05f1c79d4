"""The pages of a job that keep failing, so that each is told once, and once when it recovers."""

from __future__ import annotations

import json
from collections.abc import Callable

from advent_spiders.stores.doubts import RUNS
from mcp_front.batch.jobs.job import digest
from pipelines.rows import Row


class Troubles:
    """Its state holds no address."""

    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask = mask
        self._before: dict[str, int] = {}
        """How many runs in a row each page has failed in."""
        self._failed: dict[str, Row] = {}
        self._read: dict[str, str] = {}

    def load(self, state: str | None) -> None:
        self._before = json.loads(state)["runs"] if state else {}

    def failed(self, failure: Row) -> None:
        if url := failure.get("url"):
            self._failed[digest(url)] = failure

    def read(self, url: str) -> None:
        if self._before and (page := digest(url := self._mask(url))) in self._before:
            self._read[page] = url

    @property
    def lasting(self) -> list[Row]:
        """The failures that have now lasted long enough to be told."""
        return [row for page, row in self._failed.items() if self._before.get(page) == RUNS - 1]

    @property
    def recovered(self) -> list[str]:
        mended = (page for page in self._read if page not in self._failed)
        return [self._read[page] for page in mended if self._before[page] >= RUNS]

    @property
    def state(self) -> str:
        """Empty where there is nothing to store or to replace."""
        told = {p: n for p, n in self._before.items() if n >= RUNS and p not in self._read}
        runs = told | {page: self._before.get(page, 0) + 1 for page in self._failed}
        return json.dumps({"v": 1, "runs": runs}) if runs or self._before else ""
