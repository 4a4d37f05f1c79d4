"""`changes`: compares a page with the job's own copy of it, and makes the row."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

from advent_spiders.calls.replies import now, to_json
from advent_spiders.errors import AdventError, Code
from advent_spiders.fetching.comparing import Again, lens_of, reread, steady
from advent_spiders.reading.changes.condition import Condition
from advent_spiders.reading.changes.diff import diff
from advent_spiders.reading.changes.lens import Lens
from advent_spiders.reading.document import Document
from advent_spiders.reading.variant import Variant
from advent_spiders.stores.library.copies import Copy
from advent_spiders.stores.snapshot import Snapshot
from mcp_front.batch.run.job_run import JobRun
from pipelines.rows import Row

State = dict[str, Any]

STATE_VERSION = 2
"""Version 1 differs only for `changes`: its copy is the main content, as older rules read it."""
_DIFF_CHARS, _OPENING_CHARS, _SECONDS = 4_000, 500, 120
_MAIN, _MAIN_CHARS = "\0main\0", 20_000
_UPGRADED = (
    "Some copies were made by an earlier release, which read less of a page. This once, their "
    "edits are reported, but not what was only added or taken away."
)


def stored(text: str | None) -> State:
    """A state of an unknown version counts as none, so the page is reported rather than missed."""
    try:
        state = json.loads(text or "{}")
    except ValueError:
        return {}
    return state if isinstance(state, dict) and state.get("v") in (1, STATE_VERSION) else {}


def hashed(text: str, more: bytes = b"") -> str:
    return hashlib.sha256(text.encode(errors="replace") + more).hexdigest()


def nothing_read(snapshot: Snapshot) -> AdventError | None:
    """The failure that a visit with no text amounts to."""
    document = snapshot.document
    records = snapshot.text_format in ("records", "product")
    if document.image or (
        any(any(each.values()) for each in document.entries) if records else document.text.strip()
    ):
        return None
    return AdventError(
        Code.LAYOUT_CHANGED,
        "The page gave nothing to read, so it was not compared.",
        document.no_match or "Look at it with `advent get`; it may need render or another select.",
    )


async def copy_of(run: JobRun, key: str) -> Copy | None:
    """The job's own copy; under `only_new`, the library's of what was last delivered."""
    process, state = run.host.process, stored(await run.recall(key))
    if page := "refid" in state and await process.library.get(state["refid"]):
        return Copy(page.url, page.document.title, page.text)
    if "url" not in state:
        return None
    compared, main = await _copy(run, key)
    return Copy(state["url"], state["title"], main or compared)


async def _copy(run: JobRun, key: str) -> tuple[str, str]:
    """What is compared, and the start of the main content, by which an outage is told."""
    compared, _, main = (await run.host.process.seen.copy(run.job.seen_name, key)).partition(_MAIN)
    return compared, main


def is_current(state: State) -> bool:
    """Whether a 304 may stand for the page. An older copy must be replaced first."""
    return state.get("v") == STATE_VERSION


@dataclass
class Watch:
    """One page of a job, and what is asked of it."""

    run: JobRun
    key: str
    before: State
    variant: Variant
    when: Condition | None

    @property
    def _lens(self) -> Lens:
        return replace(lens_of(self.variant), ignore=self.run.job.ignore, when=self.when)

    async def compare(self, page: Snapshot, again: Again, **more: Any) -> Row | None:
        """The page's row, if it is new or changed. `more` is stored with it for the next run."""
        run, before, text, row = self.run, self.before, _text(page), None
        about = {"url": page.url, "title": " ".join(page.document.title.split())[:300]}
        about["retrieved"] = now()
        self._check_when(page)
        if hashed(text) != before.get("hash") or not is_current(before):
            old = (await _copy(run, self.key))[0] if before.get("hash") else ""
            if old and not is_current(before) and not page.document.is_opaque:
                old, changes = await self._upgraded(old, page)
            else:
                changes = await self._diff(old, text)
            if old and changes and not page.document.is_opaque:
                text = await steady(run.host.process, old, page, again, self._lens, _SECONDS)
                if text != page.compared:
                    changes = await self._diff(old, text)
                    # The copy is no longer that response, so a 304 would not speak for it.
                    more |= {"etag": "", "lastModified": ""}
                    # The user chose this part, and may be waiting for that very figure.
                    if self._lens.find or page.text_format not in ("article", "full"):
                        run.warn([f"What differs with each request was left out of {page.url}."])
            main = _MAIN + page.text[:_MAIN_CHARS] if page.document.view else ""
            await run.host.process.seen.draft(run.job.seen_name, self.key, text + main)
            if changes or not (before.get("hash") or self.when):
                row = {"change": "changed" if before.get("hash") else "new", **about}
                row |= {"since": before["retrieved"]} if before.get("hash") else {}
                row |= {"refid": page.refid} if not page.document.image else {}
                row |= _product(old, page.text) if self._lens.product else {}
                row["diff"] = changes
        state = {"v": STATE_VERSION, "hash": hashed(text), "logins": page.logins}
        run.marks[self.key] = to_json(state | about | more)
        return row

    async def _upgraded(self, old: str, page: Snapshot) -> tuple[str, str]:
        """A copy of version 1 as it would be read today, if that is known, and the differences."""
        refid = replace(page, url=self.before["url"], document=Document(old, "")).refid
        earlier = await reread(self.run.host.process, refid, self.variant, _SECONDS)
        if earlier and earlier.document.content_type == page.document.content_type:
            return earlier.compared, await self._diff(earlier.compared, page.compared)
        self.run.warn([_UPGRADED])
        return "", await self._diff(old, page.text, edits_only=True)

    def _check_when(self, page: Snapshot) -> None:
        if (when := self.when) and not any(map(when.values, page.document.entries)):
            self.run.warn([f"when cannot be met: {page.url[:300]} has no figure as {when.field}."])

    async def remove(self) -> Row | None:
        """The row of a page that is gone, unless an earlier run has said so."""
        run, before = self.run, self.before
        if not before.get("hash"):
            return None
        changes = await self._diff((await _copy(run, self.key))[0], "")
        await run.host.process.seen.draft(run.job.seen_name, self.key, "")
        run.marks[self.key] = to_json({"v": STATE_VERSION, "gone": True})
        row = {"change": "removed", "url": before["url"], "title": before["title"]}
        row |= {"retrieved": now(), "since": before["retrieved"], "diff": changes}
        return None if self.when else row

    async def _diff(self, old: str, new: str, *, edits_only: bool = False) -> str:
        lens = replace(self._lens, edits_only=edits_only)
        most = _DIFF_CHARS if old and new else _OPENING_CHARS
        workers = self.run.host.process.workers
        return (await workers.run(diff, old, new, lens, most, seconds=_SECONDS))[0]


def _text(page: Snapshot) -> str:
    """A file with no text is known by its bytes."""
    if page.document.is_opaque:
        return f"{page.text}\nSHA-256: {hashed('', page.source)[:16]}"
    return page.compared


def _product(old: str, new: str) -> Row:
    return {"product": json.loads(new)} | ({"before": json.loads(old)} if old else {})
