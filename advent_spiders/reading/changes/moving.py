"""Noise that is told by asking twice: what differs again moves with each request."""

from __future__ import annotations

import json

import regex

from advent_spiders.reading.changes.edits import aligned, alike, differing
from advent_spiders.reading.changes.lens import Lens
from advent_spiders.reading.changes.noise import MOMENT
from advent_spiders.reading.changes.records import NONE, Record, matched

_LETTER = r"[^\W\p{Han}\p{Hiragana}\p{Katakana}]"
# Only a clock's seconds move between two requests, so it is one piece with its date.
_PIECE = regex.compile(
    rf"{MOMENT}|\d++(?: ?\p{{L}}{{1,8}}+\.?,? ?\d++){{2,5}}+(?= ?\p{{L}})"
    rf"|\d{{1,3}}(?:[ \xa0\u202f]\d{{3}})++\b|{_LETTER}++(?:[-.,:+/=]{_LETTER}++)*+|\S"
)


def settled(old: str, new: str, again: str, lens: Lens) -> str:
    """`new`, but as it was in `old` wherever `again` differs too.

    This is the next copy, so a change that only wavered is reported once it stays.
    """
    old, new, again = lens.by_value(old, new, again)
    if lens.records:
        return _records(old, new, again, lens)
    # Then `again` is some other page, or what moves is all that the user asked for.
    pieces, later = regex.findall(r"\w+", new), set(regex.findall(r"\w+", again))
    if 3 * sum(piece in later for piece in pieces) < len(pieces):
        return new
    return "".join(_lines(*(regex.findall(r"\n*.+", f"\n{t}") for t in (old, new, again))))[1:]


def _lines(old: list[str], new: list[str], again: list[str]) -> list[str]:
    """Each line starts with the breaks before it."""
    was, now, then = ([line.strip() for line in lines] for lines in (old, new, again))
    became: dict[int, str] = {}
    shifting: set[int] = set()  # places where whole lines come and go
    for here, there in differing(now, then):
        for place, later in aligned(now, here, then, there):
            if place is not None:
                became[place] = "" if later is None else then[later]
            if place is None or later is None or alike(now[place], then[later]) < 0.5:
                shifting.update(range(here.start, here.stop + 1))
    result, reached = [], 0
    for gone, come in differing(was, now):
        result += new[reached : come.start]
        reached = come.stop
        # A line that went is noise only if others take turns in its place, or it is back.
        takes_turns = come.start in shifting and all(place in became for place in come)
        for before, place in aligned(was, gone, now, come):
            if place is None:
                result += [old[before]] if before is not None and takes_turns else []
            elif place not in became:
                result.append(new[place])
            elif before is not None:
                is_noise = _only_moved(was[before], now[place], became[place])
                result.append(old[before] if is_noise else new[place])
            elif not _only_moved("", now[place], became[place]):
                result.append(new[place])
    return result + new[reached:]


def _only_moved(old: str, new: str, again: str) -> bool:
    """Whether a line differs from `old` only where it differs from `again`."""
    if alike(new, again) < 0.5 and not _is_refigured(new, again):
        return True
    was, now, then = map(_PIECE.findall, (old, new, again))
    if _is_refigured(new, again):
        return len(was) == len(now) and all(
            a == b or b != c for a, b, c in zip(was, now, then, strict=True)
        )
    edits = [edit for edit, _ in differing(now, then)] or [range(0)]
    start, end = now[: edits[0].start], now[edits[-1].stop :]
    return was[: len(start)] == start and was[len(was) - len(end) :] == end


def _is_refigured(one: str, other: str) -> bool:
    some, others = _PIECE.findall(one), _PIECE.findall(other)
    pairs = zip(some, others, strict=False)
    return len(some) == len(others) and all(a == b or regex.search(r"\d", a + b) for a, b in pairs)


def _records(old: str, new: str, again: str, lens: Lens) -> str:
    before, records, later = (Record.all(text, lens) for text in (old, new, again))
    became, entries = dict(matched(records, later)[1]), []
    if all(became[record] is NONE for record in records):
        return new
    back = {was for was, now in matched(before, later)[1] if now is not NONE}
    for was, now in matched(before, records)[1]:
        if now is NONE or (then := became[now]) is NONE:
            entries += [was.entry] if was in back or now is not NONE else []
            continue
        # A figure that is tested, or is all that the record holds, is wanted however it moves.
        spared = {lens.when and lens.when.field, *(now.entry if len(now.entry) == 1 else ())}
        moved = (n for n in was.entry if n not in spared and now[n] != then[n])
        noise = {
            n: was.entry[n] for n in moved if not then[n] or _only_moved(was[n], now[n], then[n])
        }
        entries.append(now.entry | noise)
    compact = (
        json.dumps(entry, ensure_ascii=False, separators=(",", ":")) for entry in entries if entry
    )
    return "\n".join(compact)
