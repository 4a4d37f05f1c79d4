"""What a crawl believes of the pages that were held, and that it does not find as they were."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping

from advent_spiders.crawling.history import History
from advent_spiders.crawling.visit import Entry, Outcome
from advent_spiders.errors import AdventError, Code
from advent_spiders.fetching.outage import SecondLook, is_cut, is_most, vanished
from advent_spiders.reading.document import StandIn
from advent_spiders.stores.doubts import Doubt, Doubts, Outage
from advent_spiders.stores.library.copies import Copy
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import root_of


class Losses:
    def __init__(
        self, history: History, doubts: Doubts, read: Callable[[str], Awaitable[Snapshot]]
    ) -> None:
        self._history, self._doubts = history, doubts
        self._look = SecondLook(history.copy, self._others, read)
        self._withdrawn: set[str] = set()
        self._confirmed = False
        """Enough runs have found the site so, which also settles what it has lost."""
        self.outage: Outage | None = None
        self.warning = ""

    async def _others(self, copy: Copy) -> list[str]:
        await self._history.load(root_of(copy.url))
        return self._history.own or list(self._history.known)

    async def check(self, entry: Entry, outcome: Outcome) -> None:
        """Raises if a page only stands in for the site."""
        if outcome.error and outcome.error.status == 410:
            self._withdrawn.add(entry.url)
        is_held = not entry.id or entry.url in self._history.known
        if not (is_held and outcome.snapshot) or outcome.unchanged:
            return
        if outcome.snapshot.document.stand_in is StandIn.TEASER:
            copy = await self._history.copy(entry.url)
            if copy and is_cut(copy, outcome.snapshot):
                outcome.snapshot, outcome.skipped = None, "standIn"
                outcome.error = AdventError(
                    Code.LOGIN_REQUIRED, f"{entry.url[:300]} now gives only its free start."
                )
                return
        if not entry.id and self._doubts.had_list(entry.url):
            outage: Outage | None = Outage(entry.url, "its list is now a page", Doubt.PASSING)
        else:
            outage = await self._look.at(entry.url, outcome.snapshot)
        if outage and not outage.is_believed(self._doubts):
            self.outage = outage
            raise outage
        self._confirmed |= bool(outage)

    async def believed(
        self, lost: Mapping[str, bool], lists: Mapping[str, str], left: int, *, sure: bool
    ) -> list[str]:
        """Those of `lost` that count as gone. Each says so itself, or else was not met.

        `lists` gives why each list that was asked for named nothing; "" where it did.
        """
        doubts, missed = self._doubts, self._doubts.missed(lists)
        weighed = () if self._confirmed else lost.keys() - self._withdrawn
        held = [url for url in weighed if await self._history.copy(url)]
        unmet = Doubt.SUDDEN if missed or self._look.blanked else Doubt.NONE
        if set(missed) - {"notFound"}:
            unmet = Doubt.PASSING
        unexplained = {url for url in held if lost[url] or not missed}
        every = Doubt.SUDDEN if is_most(len(unexplained), left) else Doubt.NONE
        doubted = {
            url
            for url in held
            if not doubts.believes(url, every if lost[url] else max(every, unmet))
        }
        if is_most(len(doubted & unexplained), left):
            self.outage = vanished(held[0], len(unexplained), left)
        elif doubted:
            why = "a list that earlier crawls read named no pages" if missed else "they may return"
            self.warning = (
                f"{len(doubted):,} of the pages held were not found, but stay, because {why}. "
                f"{max(unmet, Doubt.SUDDEN).terms}"
            )
        read = (url for url, why in lists.items() if not why)
        doubts.note_lists(read, all_of_them=sure and not doubted)
        return [url for url in lost if url not in doubted]
