"""`pages`: follows `nextUrl`, and joins what each page adds."""

from __future__ import annotations

import json
import re
import tempfile
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from advent_spiders.calls.call import CALL_SECONDS, Call
from advent_spiders.calls.page_request import PageRequest
from advent_spiders.calls.replies import Failure
from advent_spiders.core.output import format_of
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Joined, Page
from advent_spiders.reading.document import MAX_TEXT
from advent_spiders.reading.markdown.fences import prose_spans
from advent_spiders.settings import FEED_EXPORTERS
from advent_spiders.stores.snapshot import Snapshot
from advent_spiders.urls import host_of, page_key, registered_domain

Read = Callable[[PageRequest, Call], Awaitable[Page | Failure]]

_MOST_FOR_AGENTS, _SPARE_SECONDS, _LONG_BLOCK = 50, 4, 200
_GO_ON = "To go on, call again with nextUrl as url."
_GAP = re.compile("\n\n+")
_WORD = re.compile(r"[^\W\d_]{2}")


class _Records:
    """Equal records are repeats, such as a pinned row, unless the fields cannot tell rows apart."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._tell_apart = True
        self.repeats = 0

    def added_by(self, text: str) -> str:
        lines = text.split("\n") if text else []
        self._tell_apart &= len(set(lines)) == len(lines)
        new = [line for line in lines if not self._is_repeat(line)]
        self.repeats += len(lines) - len(new)
        self._seen.update(map(hash, lines))
        return "\n".join(new)

    def _is_repeat(self, line: str) -> bool:
        is_seen = self._tell_apart and hash(line) in self._seen
        # Two rows may well hold the same figures.
        return is_seen and bool(_WORD.search(str(list(json.loads(line).values()))))


class _Text:
    """A later page repeats the title and what stands above and below its own part."""

    def __init__(self) -> None:
        self._before: list[str] = []
        self._seen: set[int] = set()

    def added_by(self, text: str) -> str:
        blocks = _blocks(text)
        start = _shared(blocks, self._before)
        end = len(blocks) - _shared(blocks[start:][::-1], self._before[::-1])
        new = [block for block in blocks[start:end] if hash(block) not in self._seen]
        self._seen.update(hash(b) for b in blocks if len(b) > _LONG_BLOCK and b[0] not in "`~|")
        self._before = blocks
        return "\n\n".join(new)


def _blocks(text: str) -> list[str]:
    gaps = (gap for span in prose_spans(text) for gap in _GAP.finditer(text, *span))
    edges = [0, *(edge for gap in gaps for edge in gap.span()), len(text)]
    return [text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def _shared(blocks: list[str], others: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(blocks, others, strict=False))))


class NextPages:
    def __init__(self, first: Page, read: Read, keep: Callable[[Page], Awaitable[object]]) -> None:
        self._first, self._request, self._call = first, first.request, first.call
        self._read, self._keep = read, keep
        self._joined, self._texts, self._views = Joined(), list[str](), list[str]()
        self._whole = replace(first.snapshot, document=replace(first.snapshot.document))
        self._whole.document.part_starts = list(first.snapshot.document.part_starts)
        self._repeats = _Records() if self._request.fields else _Text()
        self._met: set[object] = set()
        self._size = 0
        request = self._request
        picks = request.find or request.highlights or request.prompt or request.since
        to_rows = format_of(Path(request.output_file)) in FEED_EXPORTERS
        if request.fields and to_rows and not (picks or request.offset or request.start_char):
            self._joined.spool = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115

    async def joined(self) -> Page:
        most, page = self._request.pages, self._first
        if not self._call.waits and most > _MOST_FOR_AGENTS:
            most = _MOST_FOR_AGENTS
            self._call.warn(f"pages was lowered to {most}, its maximum.")
        while not (ended := await self._take(page) or self._end(page, most)):
            url = page.snapshot.document.next_url
            request = replace(
                self._request, url=url, may_be_file=False, screenshot=False, pages=1, headers={}
            )
            call = (
                Call(any_path=self._call.any_path)
                if self._call.waits
                else self._call.part(self._call.remaining - 2)
            )
            if isinstance(later := await self._read(request, call), Failure):
                if self._request.watched:  # what was not read would pass for removed
                    raise later.error
                ended = f"Page {self._joined.pages + 1} could not be read: {later.error.message}"
                if later.error.code is not Code.NOT_FOUND:
                    ended += f" {_GO_ON}"
                    self._call.warn("Later pages are missing; ended says why.")
                break
            page = later
        return self._result(ended)

    async def _take(self, page: Page) -> str:
        """Add a page. Gives why there is no use in going on, if so."""
        snapshot, whole, joined = page.snapshot, self._whole, self._joined
        await self._keep(page)
        is_again = not self._met.isdisjoint(marks := {page_key(snapshot.url), hash(snapshot.text)})
        text = "" if is_again else self._repeats.added_by(snapshot.text)
        text = text if joined.pages else snapshot.text  # whose offsets must hold
        if joined.pages and not snapshot.text and self._request.watched:
            hint = snapshot.document.no_match or "Look at it with get_page."
            raise AdventError(Code.LAYOUT_CHANGED, f"Page {joined.pages + 1} gave nothing.", hint)
        if joined.pages and not text:
            whole.document.next_url = ""
            return f"Page {joined.pages + 1} adds nothing new, so reading stopped."
        if not joined.spool and self._size + len(text) > MAX_TEXT and joined.pages:
            return f"The text has reached its limit. {_GO_ON}"
        self._met |= marks
        joined.pages += 1
        for warning in (*page.call.warnings, *snapshot.document.warnings):
            self._call.warn(warning)
        if joined.spool:
            records = replace(snapshot.document, text=text).entries
            joined.records += len(records)
            joined.length += len(text)
            facts = {
                "url": snapshot.url,
                "title": snapshot.document.title,
                "retrieved": snapshot.retrieved,
            }
            print(json.dumps(facts | {"records": records}), file=joined.spool)
        if not (joined.spool and self._texts):
            self._add(text, snapshot)
        whole.document.next_url = snapshot.document.next_url
        whole.private |= snapshot.private
        whole.logins = sorted({*whole.logins, *snapshot.logins})
        return ""

    def _add(self, text: str, snapshot: Snapshot) -> None:
        if self._texts:
            place, starts = -1, self._whole.document.part_starts
            for at in snapshot.document.part_starts:  # of the elements that are no repeats
                if (
                    found := text.find(snapshot.text[at : at + 80].partition("\n\n")[0], place + 1)
                ) >= 0:
                    starts.append(self._size + (place := found))
        self._texts.append(text)
        self._views.append(snapshot.document.view)
        self._size += len(text) + 2

    def _end(self, page: Page, most: int) -> str:
        url = page.snapshot.document.next_url
        if not url or page_key(url) in self._met:
            self._whole.document.next_url = ""
            return "The last page was read."
        if self._joined.pages >= most:
            return f"As many pages were read as `pages` allows. {_GO_ON}"
        if len({registered_domain(host_of(each)) for each in (url, page.snapshot.url)}) > 1:
            return f"The next page is on another site. {_GO_ON}"
        if not self._call.waits and self._call.remaining < _SPARE_SECONDS + page.seconds:
            return f"The call's time ran out. {_GO_ON}"
        return ""

    def _result(self, ended: str) -> Page:
        self._joined.ended, whole = ended, self._whole
        if isinstance(self._repeats, _Records) and (count := self._repeats.repeats):
            self._call.warn(f"{count:,} records that an earlier page had were left out.")
        if self._call.waits:
            self._call.deadline = time.monotonic() + CALL_SECONDS
        if self._joined.pages > 1:
            whole.document.text = ("\n" if self._request.fields else "\n\n").join(self._texts)
            whole.document.view = "\n\n".join(filter(None, self._views))
            whole = replace(whole, joined=True, source=b"", etag="", last_modified="")
        return replace(self._first, snapshot=whole, cache_key="", cached=False, joined=self._joined)
