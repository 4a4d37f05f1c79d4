"""`changes`: compares a page with the job's own copy of it, and makes the row."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from advent_spiders.calls.page_request import PageArguments
from advent_spiders.calls.replies import now, to_json
from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.changes.diff import Lens, diff
from advent_spiders.stores.library.copies import Copy
from advent_spiders.stores.snapshot import Snapshot
from mcp_front.batch.run.job_run import JobRun
from pipelines.rows import Row

State = dict[str, Any]

STATE_VERSION = 1
_DIFF_CHARS, _OPENING_CHARS, _DIFF_SECONDS = 4_000, 500, 120


def stored(text: str | None) -> State:
    """A state of another version counts as none, so the page is reported rather than missed."""
    try:
        state = json.loads(text or "{}")
    except ValueError:
        return {}
    return state if isinstance(state, dict) and state.get("v") == STATE_VERSION else {}


def hashed(text: str, more: bytes = b"") -> str:
    return hashlib.sha256(text.encode(errors="replace") + more).hexdigest()


def nothing_read(snapshot: Snapshot) -> AdventError | None:
    """The failure that a visit with no text amounts to."""
    document = snapshot.document
    records = snapshot.text_format == "records"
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
    return Copy(state["url"], state["title"], await process.seen.copy(run.job.seen_name, key))


async def compare(
    run: JobRun, key: str, before: State, snapshot: Snapshot, **more: Any
) -> Row | None:
    """The page's row, if it is new or changed. `more` is stored with it for the next run."""
    seen, name, text = run.host.process.seen, run.job.seen_name, _text(snapshot)
    about = {"url": snapshot.url, "title": " ".join(snapshot.document.title.split())[:300]}
    state = {"v": STATE_VERSION, "hash": hashed(text), "retrieved": now(), **about, **more}
    state["logins"], row = snapshot.logins, None
    if state["hash"] != before.get("hash"):
        old = await seen.copy(name, key) if before.get("hash") else ""
        diff = await _diff(run, old, text, snapshot.text_format == "records")
        await seen.draft(name, key, text)
        if diff or not old:
            row = {"change": "changed" if old else "new", **about, "retrieved": state["retrieved"]}
            row |= {"since": before["retrieved"]} if old else {}
            row |= {"refid": snapshot.refid} if not snapshot.document.image else {}
            row["diff"] = diff
    run.marks[key] = to_json(state)
    return row


async def remove(run: JobRun, key: str, before: State) -> Row | None:
    """The row of a page that is gone, unless an earlier run has said so."""
    if not before.get("hash"):
        return None
    seen, job = run.host.process.seen, run.job
    old = await seen.copy(job.seen_name, key)
    diff = await _diff(run, old, "", bool(job.fields))
    await seen.draft(job.seen_name, key, "")
    run.marks[key] = to_json({"v": STATE_VERSION, "gone": True})
    row = {"change": "removed", "url": before["url"], "title": before["title"]}
    return row | {"retrieved": now(), "since": before["retrieved"], "diff": diff}


def _text(snapshot: Snapshot) -> str:
    """A file with no text is known by its bytes."""
    if snapshot.document.is_opaque:
        return f"{snapshot.text}\nSHA-256: {hashed('', snapshot.source)[:16]}"
    return snapshot.text


async def _diff(run: JobRun, old: str, new: str, records: bool) -> str:
    lens, asked = Lens(records, run.job.ignore), run.job.arguments
    if isinstance(asked, PageArguments):
        how = (asked.find, asked.regex, asked.match_case, asked.context_chars)
        lens = Lens(records, run.job.ignore, *how)
    text, _ = await run.host.process.workers.run(
        diff,
        *(old, new, lens),
        _DIFF_CHARS if old and new else _OPENING_CHARS,
        seconds=_DIFF_SECONDS,
    )
    return text
