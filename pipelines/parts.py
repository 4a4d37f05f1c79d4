"""Which stretch of a page's text a reply carries: by offsets, by fragment, and by its budget."""

from __future__ import annotations

from bisect import bisect_right
from urllib.parse import unquote

from advent_spiders.calls.page_request import MAX_CHARS
from advent_spiders.calls.replies import PageResult, json_size, to_json
from advent_spiders.items import Page
from advent_spiders.reading.formats.source import keeps_its_lines, line_span
from advent_spiders.reading.markdown.outline import heading_anchors, headings
from advent_spiders.urls import is_route

_PICTURES = "![]() marks a picture ({} here): includeLinks gives its address, which get_page shows."
_WITH_ENTRIES = ("text/html", "text/markdown", "application/openapi")


def budget_of(item: Page) -> int | None:
    request = item.request
    return (
        None if request.max_length or request.end_char or request.output_file else item.call.budget
    )


def choose_part(item: Page, reply: PageResult, length: int) -> None:
    request, text = item.request, item.snapshot.text
    is_placed = request.start_char or request.end_char or request.select
    start, entry_end = (request.start_char, 0) if is_placed else _fragment(item, reply)
    if item.snapshot.text_format == "part":
        starts = item.snapshot.document.part_starts
        reply.total_elements = len(starts)
        if request.offset >= max(len(starts), 1):
            reply.warnings.append(f"offset is past the last of the {len(starts)} elements.")
        start = request.start_char or [*starts, len(text)][min(request.offset, len(starts))]
    if start > len(text):
        reply.warnings.append(f"startChar is past the end of the text, which is at {len(text)}.")
        start = len(text)
    entry_end = 0 if request.output_file else entry_end
    end = min(len(text), request.end_char or entry_end or len(text))
    if length and not request.output_file:
        end = min(end, start + length)
    if item.call.budget and not request.output_file and end - start > MAX_CHARS:
        end = start + MAX_CHARS
        if request.end_char:
            reply.warnings.append(f"One call gives at most {MAX_CHARS:,} characters of a page.")
    if not text:
        reply.warnings.append(
            f"{'What is selected' if request.select else 'The page'} has no text."
        )

    def show(stop: int) -> None:
        reply.start_char, reply.end_char, reply.content = start, stop, text[start:stop]
        reply.truncated = stop < len(text)
        following = to_json({"url": reply.refid, "startChar": stop})
        lead = (
            "The entry is whole. For the page after it, use"
            if stop == entry_end
            else "Continue with"
        )
        reply.hint = f"{lead} get_page {following}." if reply.truncated else ""
        if count := text.count("![]()", start, stop):
            reply.hint = f"{reply.hint} {_PICTURES.format(count)}".lstrip()

    if budget := budget_of(item):
        show(min(end, start + budget))
        if reply.end_char != end or json_size(reply.as_dict()) > budget:
            show(min(end, start + budget, len(text) - 1))
            reply.content = ""
            end = start + _fitting(
                text[start : min(end, start + budget)], budget - json_size(reply.as_dict())
            )
    show(end)


def _fitting(text: str, room: int) -> int:
    """The length of the longest start of `text` that fits, at a break if one is near."""
    fits = bisect_right(range(len(text) + 1), room + 2, key=lambda n: json_size(text[:n])) - 1
    for mark in ("\n\n", "\n", "。", ". ", " "):
        if (at := text.rfind(mark, int(fits * 0.9), fits)) > 0:
            return at + len(mark)
    # However little room is left, reading must move on.
    return max(fits, min(len(text), 50))


def _entry_end(item: Page, start: int) -> int:
    """Where the API entry that begins at `start` ends, or 0."""
    document = item.snapshot.document
    if not start or not document.content_type.startswith(_WITH_ENTRIES):
        return 0
    return next((h.end for h in headings(document.text) if h.start == start and h.is_entry), 0)


def _fragment(item: Page, reply: PageResult) -> tuple[int, int]:
    """Where what the address names starts, and where it ends if it is one entry."""
    fragment, document = item.request.fragment, item.snapshot.document
    name = unquote(fragment.partition(":~:")[0])
    if not name or name == "top" or (is_route(name) and name not in document.anchors):
        return 0, 0
    if keeps_its_lines(document.content_type) and (lines := line_span(document.text, name)):
        return lines
    number = name.removeprefix("page=")
    if number != name and number.isdecimal() and 0 < int(number[:9]) <= len(document.page_starts):
        return document.page_starts[int(number[:9]) - 1], 0
    anchors = heading_anchors(document.text) | document.anchors
    slug = name.lower().replace("_", "-").replace(" ", "-")
    spellings = (name, fragment, f"user-content-{name}", slug)
    if not (found := next((each for each in spellings if each in anchors), "")):
        reply.warnings.append(
            f"The page has no section #{name[:80]}, so it is read from the start; format: outline "
            "lists its sections."
        )
        return 0, 0
    return anchors[found], document.anchor_ends.get(found) or _entry_end(item, anchors[found])
