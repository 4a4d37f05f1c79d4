"""Which of a page's records, or of the things that it states for machines, a reply carries."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, islice
from typing import Any

from advent_spiders.calls.page_request import MAX_CHARS
from advent_spiders.calls.replies import PageResult, json_size, to_json
from advent_spiders.items import Page
from advent_spiders.reading.document import Document
from pipelines.parts import budget_of


def choose_entries(item: Page, reply: PageResult) -> None:
    request, snapshot, skipped = item.request, item.snapshot, item.request.offset
    lines = snapshot.text.split("\n") if snapshot.text else []
    budget = budget_of(item)
    length = budget or (None if request.output_file else request.max_length)
    ends = list(accumulate(len(line) + 1 for line in lines[skipped:]))
    most = max(bisect_right(ends, min(length, MAX_CHARS)), 1) if length else len(ends)
    entries = Document("\n".join(lines[skipped : skipped + most]), "").entries
    reply.total_records = len(lines)
    if not lines:
        reply.hint = (
            "The page states no JSON-LD, microdata or OpenGraph. Try `select` with `fields`."
        )
    elif not entries:
        reply.hint = f"offset is past the last of the {len(lines)} records."

    def too_many(shown: list[dict[str, Any]]) -> bool:
        if snapshot.text_format == "records":
            reply.records = shown
        else:
            reply.data = _by_notation(shown)
        following = skipped + len(shown)
        if entries:
            reply.truncated = following < len(lines)
            reply.next_offset = following if reply.truncated else None
            call = to_json({"url": reply.refid, "offset": following})
            reply.hint = f"Continue with get_page {call}." if reply.truncated else ""
        return bool(budget and json_size(reply.as_dict()) > budget)

    if not too_many(entries) or not entries:
        return
    count = bisect_right(range(1, len(entries)), False, key=lambda n: too_many(entries[:n]))
    if count:
        too_many(entries[:count])
        return
    start = sum(len(line) + 1 for line in lines[:skipped])
    whole = to_json({"url": reply.refid, "startChar": start, "endChar": start + ends[0] - 1})
    reply.warnings.append(f"The one shown was shortened to fit; get_page {whole} gives it whole.")
    limit = ends[0]
    while limit > 10 and too_many([_shortened(entries[0], limit := limit * 3 // 4)]):
        pass


def _by_notation(entries: list[dict[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for notation, thing in (pair for entry in entries for pair in entry.items()):
        if notation == "openGraph":
            data[notation] = thing
        else:
            data.setdefault(notation, []).append(thing)
    return data


def _shortened(value: Any, limit: int, depth: int = 0) -> Any:
    if isinstance(value, str):
        return value if len(value) <= limit else f"{value[:limit]}…"
    if depth > 20:
        return "…"
    if isinstance(value, list):
        return [_shortened(each, limit, depth + 1) for each in value[: limit // 100 + 1]]
    if isinstance(value, dict):
        pairs = islice(value.items(), max(limit, 50))
        return {name: _shortened(each, limit, depth + 1) for name, each in pairs}
    return value
