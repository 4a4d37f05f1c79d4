"""Picks from a page what the caller asked for: a part, matches, passages or the outline."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace

from advent_spiders.calls.replies import (
    Match,
    PageResult,
    Picture,
    Section,
    Snippet,
    Span,
    json_size,
)
from advent_spiders.items import Page
from advent_spiders.reading.formats.source import definitions, is_source
from advent_spiders.reading.markdown.outline import Heading, headings, section_at
from advent_spiders.reading.markdown.table_heads import missing_head
from advent_spiders.reading.passages import best_passages
from advent_spiders.reading.retrieval.find import some_windows
from advent_spiders.reading.retrieval.language import other_language
from advent_spiders.urls import host_of
from pipelines.base import PagePipeline
from pipelines.clean import shorten
from pipelines.entries import choose_entries
from pipelines.parts import budget_of, choose_part

_NO_PRODUCT = (
    "This is not one product's page, or its scripts show the product (try render: always). "
    "For a listing, use `crawl` with format: product, or `select` with `fields`."
)
_MAX_HITS_SHOWN, _LEAST_SNIPPET = 50, 60


class Select(PagePipeline):
    async def run(self, item: Page) -> None:
        request = item.request
        reply = item.reply = self._facts(item)
        if no_match := item.snapshot.document.no_match:
            reply.hint, reply.total_elements = self.process.secrets.mask(no_match), 0
            if item.snapshot.text_format == "records":
                reply.records, reply.total_records, reply.total_elements = [], 0, None
            else:
                reply.content = ""
            return
        if request.since:
            return
        if request.highlights and request.find:
            reply.warnings.append("find was ignored, because `highlights` was given too.")
        if request.highlights:
            await self.highlight(item, reply, request.highlights)
        elif request.find:
            await self._find(item, reply)
        elif request.format == "outline":
            defined = await self._definitions(item)
            _outline(item, reply, headings(item.snapshot.text) if defined is None else defined)
        elif request.prompt:
            return
        elif item.snapshot.text_format == "product":
            reply.product = next(iter(item.snapshot.document.entries), None)
            reply.hint = "" if reply.product else _NO_PRODUCT
        elif item.snapshot.text_format in ("records", "data") and not (
            request.start_char or request.end_char
        ):
            choose_entries(item, reply)
        else:
            length = request.max_length or int(self.config.env.DEFAULT_MAX_LENGTH)
            choose_part(item, reply, length)

    def _facts(self, item: Page) -> PageResult:
        snapshot, document, mask = item.snapshot, item.snapshot.document, self.process.secrets.mask
        images = [Picture(document.image, document.image_type)] if document.image else []
        if snapshot.screenshot:
            images.append(Picture(snapshot.screenshot, "image/png"))
        return PageResult(
            url=snapshot.url,
            title=shorten(document.title, 300),
            site=shorten(document.site, 100) or host_of(snapshot.url).removeprefix("www."),
            author=shorten(document.author, 200),
            date=document.date,
            content_type=document.content_type,
            language=document.language,
            languages=document.languages,
            status_code=snapshot.status,
            via=snapshot.via,
            cached=item.cached,
            retrieved=snapshot.retrieved,
            archived=snapshot.archived,
            refid="" if document.image else snapshot.refid,
            total_length=len(snapshot.text),
            expanded=document.expanded,
            total_pages=item.joined.pages if item.joined else None,
            ended=mask(item.joined.ended) if item.joined else "",
            next_url=document.next_url,
            warnings=list(dict.fromkeys(map(mask, [*item.call.warnings, *document.warnings]))),
            images=images,
        )

    async def _definitions(self, item: Page) -> list[Heading] | None:
        """The sections of source code; None for any other text."""
        source = (item.snapshot.text, item.snapshot.document.content_type, item.snapshot.url)
        if not is_source(*source):
            return None
        return await self.process.workers.run(
            definitions, *source, seconds=max(item.call.remaining, 1)
        )

    async def highlight(self, item: Page, reply: PageResult, question: str) -> None:
        text = item.snapshot.text
        sizes = (item.request.max_highlights, item.request.context_chars)
        passages = await self.process.workers.run(
            best_passages, text, question, *sizes, seconds=max(item.call.remaining, 1)
        )
        if (defined := await self._definitions(item)) is not None:
            passages = [replace(p, section=section_at(defined, p.start)) for p in passages]
        snippets = [
            Snippet(
                start_char=passage.start,
                end_char=passage.end,
                score=round(passage.score, 2),
                terms=passage.terms,
                section=shorten(passage.section, 200),
                page=_page_at(item, passage.start),
                table_head=missing_head(text, passage.start),
                context=text[passage.start : passage.end],
            )
            for passage in passages
        ]
        reply.highlights = question
        if language := other_language(question, [text]):
            reply.hint = f"The page is in {language}: give `highlights` in {language}."
        elif not snippets:
            reply.hint = "No passage shares a word with this. Try other words, or format: outline."

        def show(count: int) -> None:
            reply.snippets, reply.total_snippets = snippets[:count], count
            if count < len(snippets):
                reply.truncated = True
                reply.hint = f"{len(snippets) - count} lesser passages did not fit the reply."

        _most_that_fit(item, reply, len(snippets), show)

    async def _find(self, item: Page, reply: PageResult) -> None:
        request, text, env = item.request, item.snapshot.text, self.config.env
        context = request.context_chars
        if context is None:
            context = int(env.FIND_SNIPPET_MAX_CHARS // 2)
        most = request.max_matches or int(env.MAX_FIND_MATCHES)
        total, count, windows, sections = await self.process.workers.run(
            some_windows,
            *(text, request.find, request.regex, request.match_case, context),
            *(request.offset, most),
            seconds=max(item.call.remaining, 1),
        )
        if windows and (defined := await self._definitions(item)) is not None:
            sections = [section_at(defined, window.hits[0][0]) for window in windows]
        matches = [
            Match(
                start_char=window.start,
                end_char=window.end,
                section=shorten(section, 200),
                page=_page_at(item, window.hits[0][0]),
                hits=[Span(start_char=a, end_char=b) for a, b in window.hits[:_MAX_HITS_SHOWN]],
                context=text[window.start : window.end],
            )
            for window, section in zip(windows, sections, strict=True)
        ]
        reply.find, reply.total_matches, reply.total_windows = request.find, total, count
        if any(len(window.hits) > _MAX_HITS_SHOWN for window in windows):
            reply.warnings.append(f"A window lists only its first {_MAX_HITS_SHOWN} hits.")
        if not total:
            reply.hint = (
                "No match. Try a shorter or different word, or `highlights`, or format: full."
            )
        elif not matches:
            reply.hint = f"offset is past the last of the {count} windows."

        def show(shown: int) -> None:
            reply.matches = matches[:shown]
            if request.offset + shown < count:
                reply.truncated = True
                reply.hint = f"For more, repeat the call with offset: {request.offset + shown}."

        _most_that_fit(item, reply, len(matches), show)


def _most_that_fit(item: Page, reply: PageResult, total: int, show: Callable[[int], None]) -> None:
    """Show as many of `total` entries as the budget holds."""
    if not (budget := budget_of(item)):
        show(total)
        return
    truncated, hint = reply.truncated, reply.hint

    def too_many(count: int) -> bool:
        reply.truncated, reply.hint = truncated, hint
        show(count)
        return json_size(reply.as_dict()) > budget

    if too_many(total):
        too_many(max(bisect_right(range(total), False, key=too_many) - 1, 0))
        if total and not (reply.matches or reply.snippets or reply.outline):
            reply.warnings.append("The one shown was shortened to fit; its offsets give the rest.")
            while too_many(1) and any(map(_narrow, reply.matches or reply.snippets or ())):
                pass


def _narrow(window: Match | Snippet) -> bool:
    """Cut a quarter off, sparing the first hit. False if nothing more can go."""
    start, end, step = window.start_char, window.end_char, len(window.context) // 4
    if isinstance(window, Snippet):
        end = max(end - step, min(end, start + _LEAST_SNIPPET))
    else:
        first = window.hits[0]
        if end - first.end_char >= first.start_char - start:
            end = max(end - step, first.end_char)
        else:
            start = min(start + step, first.start_char)
        window.hits = [hit for hit in window.hits if hit.end_char <= end]
    changed = (start, end) != (window.start_char, window.end_char)
    window.context = window.context[start - window.start_char : end - window.start_char]
    window.start_char, window.end_char = start, end
    return changed


def _page_at(item: Page, offset: int) -> int | None:
    return bisect_right(item.snapshot.document.page_starts, offset) or None


def _outline(item: Page, reply: PageResult, found: list[Heading]) -> None:
    skipped = item.request.offset
    sections = [
        Section(start_char=h.start, end_char=h.end, level=h.level, title=shorten(h.title, 200))
        for h in found
    ]
    reply.total_headings = len(sections)
    if not sections:
        reply.hint = "The page has no headings. Use `highlights` or `find` to get to a part of it."

    def show(count: int) -> None:
        reply.outline = sections[skipped : skipped + count]
        if skipped + count < len(sections):
            reply.truncated = True
            reply.hint = f"For more, repeat the call with offset: {skipped + count}."

    _most_that_fit(item, reply, max(len(sections) - skipped, 0), show)
