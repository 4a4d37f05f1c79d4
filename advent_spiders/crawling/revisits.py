"""Asking conditionally for a page that an earlier crawl kept."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from advent_spiders.crawling.duplicates import Gist
from advent_spiders.crawling.request import CrawlRequest, CrawlRow
from advent_spiders.crawling.visit import Outcome, Visit
from advent_spiders.environment.config import VERSION
from advent_spiders.fetching.outage import Held
from advent_spiders.reading.variant import Variant
from advent_spiders.stores.library.library import Library
from advent_spiders.stores.snapshot import Snapshot

_MEMO_VERSION = 1

Recall = Callable[[str], Awaitable[str | None]]
"""Gives the memo that an earlier run left for an address."""


@dataclass(frozen=True)
class Memory:
    """A caller's own record of its earlier runs, which stands in for the library's."""

    name: str = ""
    recall: Recall | None = None
    had: Sequence[str] = ()
    """Their pages, so that `history.removed` can name those that are gone."""
    copy: Held | None = None


@dataclass(frozen=True)
class CrawledPage:
    key: str
    """The address asked for, which `Recall` is given in a later run."""
    row: CrawlRow
    snapshot: Snapshot
    memo: str
    """Store this under `key`, and give it back through `Recall`."""
    changed: bool
    """False if the text is that of the recalled memo."""

    @classmethod
    def of(cls, key: str, row: CrawlRow, outcome: Outcome, request: CrawlRequest) -> CrawledPage:
        snapshot = outcome.snapshot
        assert snapshot
        memo = {"v": _MEMO_VERSION, "refid": snapshot.refid, "links": outcome.links}
        memo |= {"canonical": outcome.canonical, "by": VERSION}
        memo |= {"logins": snapshot.logins, "gist": outcome.gist}
        memo["part"] = _part(request.variant)
        memo |= {"etag": snapshot.etag, "lastModified": snapshot.last_modified}
        return cls(key, row, snapshot, json.dumps(memo), not outcome.unchanged)


@dataclass(frozen=True)
class Earlier:
    """What an earlier run knew of an address. It lives in `meta["earlier"]`."""

    memo: dict[str, Any]
    copy: Snapshot | None

    @classmethod
    async def of(cls, url: str, recall: Recall, library: Library) -> Earlier | None:
        try:
            memo = json.loads(await recall(url) or "{}")
        except ValueError:
            return None
        if not isinstance(memo, dict) or memo.get("v") != _MEMO_VERSION:
            return None
        return cls(memo, await library.get(memo["refid"]))

    def conditional(self, visit: Visit) -> Visit:
        """Only where the copy can stand in after a 304."""
        if not self.copy or self.copy.include_links != visit.variant.include_links:
            return visit
        if self.memo.get("part", "") != _part(visit.variant):
            return visit
        if visit.variant.is_part and not self.memo.get("gist"):
            return visit
        # What scripts show changes while the page that holds them does not.
        if self.copy.via == "browser" or visit.variant.render == "always":
            return visit
        etag, modified = self.memo["etag"], self.memo["lastModified"]
        return replace(visit, copy_of=self.copy.url, etag=etag, last_modified=modified)

    def complete(self, outcome: Outcome) -> None:
        if outcome.unchanged:
            outcome.snapshot, outcome.canonical = self.copy, self.memo.get("canonical", "")
            outcome.links = [(url, label) for url, label in self.memo["links"]]
            outcome.gist = self.memo.get("gist") and Gist(*self.memo["gist"])
        if outcome.snapshot:
            outcome.unchanged = outcome.snapshot.refid == self.memo["refid"]


def _part(variant: Variant) -> str:
    """Stored in memos, so its form must stay."""
    part = [variant.select, variant.fields, *variant.further]
    part += [variant.format] * (variant.format != "article")
    return json.dumps(part) if any(part) else ""
