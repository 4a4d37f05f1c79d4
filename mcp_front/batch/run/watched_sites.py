"""What a job that watches a list of addresses believes of each site in it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from advent_spiders.calls.replies import Failure
from advent_spiders.fetching.outage import Held, SecondLook, is_most, vanished
from advent_spiders.items import Page
from advent_spiders.stores.doubts import Doubt, Doubts, Outage
from advent_spiders.stores.library.copies import Copy
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import host_of


def site_of(url: str) -> str:
    return host_of(url if "//" in url else f"//{url}")


class WatchedSites:
    """Addresses are as the list gives them, and so are those that `held` and `read` take."""

    def __init__(
        self,
        urls: list[str],
        doubts: Doubts,
        held: Held,
        read: Callable[[str], Awaitable[Snapshot]],
    ) -> None:
        self.doubts, self._held, self._read = doubts, held, read
        self._urls: dict[str, list[str]] = defaultdict(list)
        for url in urls:
            self._urls[site_of(url)].append(url)
        self._looks: dict[str, SecondLook] = {}
        self._left: Counter[str] = Counter()
        self._missing: dict[str, Failure] = {}
        self._confirmed: set[str] = set()

    async def check(self, url: str, page: Page | None) -> None:
        """Raises if the page only stands in for its site. None is one that has not changed."""
        site = site_of(url)
        outage = page and (page.outage or await self._look(url, page))
        if outage and not outage.is_believed(self.doubts):
            raise outage
        if page and outage:
            page.snapshot.stands_in = False
            self._confirmed.add(site)
        self._left[site] += 1

    async def _look(self, url: str, page: Page) -> Outage | None:
        site = site_of(url)
        if site not in self._looks:
            self._looks[site] = SecondLook(self._held, partial(self._others, site), self._read)
        return await self._looks[site].at(url, page.snapshot)

    async def _others(self, site: str, _: Copy) -> list[str]:
        return self._urls[site]

    def miss(self, url: str, failure: Failure) -> None:
        """A page that was held answers 404. What that means depends on the site's other pages."""
        self._missing[url] = failure

    def missing(self) -> Iterator[tuple[str, Failure, bool]]:
        """Once all are read: each that answered 404, and whether it counts as gone."""
        for site, urls in self._urls.items():
            lost, left = [url for url in urls if url in self._missing], self._left[site]
            doubt = Doubt.SUDDEN if is_most(len(lost), left) else Doubt.NONE
            for url in lost:
                failure = self._missing[url]
                gone = site in self._confirmed or self.doubts.believes(url, doubt)
                if doubt and not gone:
                    failure.error = vanished(f"//{site}", len(lost), left)
                yield url, failure, gone
