"""Says what happened in a search: who answered, who failed, and what the filters did."""

from __future__ import annotations

from collections import Counter

from advent_spiders import catalog
from advent_spiders.calls.replies import EngineFailure, Filters, SearchResult, json_size
from advent_spiders.calls.search_request import MAX_OFFSET
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Answer, Search
from pipelines.base import SearchPipeline


class Report(SearchPipeline):
    async def run(self, item: Search) -> None:
        mask = self.process.secrets.mask
        answered = [answer for answer in item.answers if answer.hits or not answer.error]
        errors = {a.engine: a.error.masked(mask) for a in item.answers if a.error and not a.hits}
        failures = [_failure(engine, error) for engine, error in errors.items()]
        notes = [*item.call.warnings, *(note for a in item.answers for note in a.warnings)]
        warnings = [mask(note) for note in dict.fromkeys(notes)]
        if not answered:
            error = _overall(errors)
            _say_once(failures, error.hint)
            error.details = {"partialFailures": [failure.as_dict() for failure in failures]}
            extras = {"warnings": warnings, "engramMemories": item.memories}
            error.details |= {name: value for name, value in extras.items() if value}
            if item.call.budget and json_size(error.reply()) + 100 > item.call.budget:
                error.details["partialFailures"] = [_brief(each).as_dict() for each in failures]
            raise error
        _say_once(failures)
        item.reply = SearchResult(
            query=item.query.text,
            engines=[answer.engine for answer in item.answers],
            total_results=len(item.results),
            offset=item.query.offset or None,
            next_offset=_next_offset(item),
            duplicates_removed=item.duplicates,
            cached=all(answer.cached for answer in answered),
            retrieved=min(answer.retrieved for answer in answered),
            already_seen=item.already_seen,
            since=item.since,
            empty_engines=[answer.engine for answer in answered if not answer.hits],
            partial_failures=failures,
            filters=_filters(item, answered),
            hint=_advice(item) if item.results else _why_nothing(item),
            warnings=warnings,
            engram_error=mask(item.memories_error),
            engram_memories=item.memories,
            results=item.results,
        )


def _failure(engine: str, error: AdventError) -> EngineFailure:
    tried = error.details.get("tried", [])
    return EngineFailure(
        engine=engine,
        code=error.code.value,
        message=error.message,
        hint=error.hint,
        status_code=error.status,
        retry_after_seconds=None if error.retry_after is None else round(error.retry_after),
        tried=tried if len(tried) > 1 else [],
    )


def _say_once(failures: list[EngineFailure], said: str = "") -> None:
    """Leave a hint that several failures share on the first, or on none if it is `said` above."""
    uses, given = Counter(failure.hint for failure in failures), {said}
    for failure in failures:
        hint = failure.hint
        if hint in given and uses[hint] > 1:
            failure.hint = ""
        given.add(hint)


def _next_offset(item: Search) -> int | None:
    """After a full page there may be more. Under onlyNew, the same call goes on."""
    query = item.query
    end = query.offset + query.limit
    more = len(item.results) == query.limit and not query.only_new and end <= MAX_OFFSET
    return end if more else None


def _brief(failure: EngineFailure) -> EngineFailure:
    return EngineFailure(engine=failure.engine, code=failure.code, message="", hint="")


def _overall(errors: dict[str, AdventError]) -> AdventError:
    fresh = (error for error in errors.values() if error.code is not Code.RESTING)
    first = next(fresh, None) or next(iter(errors.values()))
    if len(errors) == 1:
        message = first.message
    elif all(error.code is Code.NETWORK_UNREACHABLE for error in errors.values()):
        message = f"No search engine could be reached; the network may be down. {first.message}"
    else:
        each = ", ".join(f"{engine} ({error.code})" for engine, error in errors.items())
        message = f"Every engine failed: {each}."
    return AdventError(
        first.code, message, first.hint, status=first.status, retry_after=first.retry_after
    )


def _filters(item: Search, answered: list[Answer]) -> Filters | None:
    query = item.query
    filters = Filters(
        include_domains=list(map(str, query.include)),
        exclude_domains=list(map(str, query.exclude)),
        removed=item.removed,
    )
    if window := query.window:
        filters.freshness, filters.freshness_window = window.period or str(window), str(window)
        filters.freshness_by_engine = {a.engine: a.freshness.value for a in answered}
        filters.undated = sum(not result.date for result in item.results)
        filters.topic_applied_by = []
    if query.topic != "general":
        filters.topic = query.topic
        filters.topic_applied_by = [answer.engine for answer in answered if answer.applied_topic]
    if query.asked_language:
        filters.language = query.asked_language
        engines = catalog.engines()
        filters.language_by_engine = {a.engine: engines[a.engine].language.value for a in answered}
    return filters if filters != Filters() else None


def _advice(item: Search) -> str:
    return " ".join(answer.hint for answer in item.answers if answer.hint)


def _why_nothing(item: Search) -> str:
    if item.already_seen:
        return "Nothing is new under this onlyNew name; leave it out to see everything."
    if item.query.offset and any(answer.hits for answer in item.answers):
        return "The engines have no results past this offset. Try other words, or other engines."
    if item.removed:
        worst = max(item.removed, key=item.removed.__getitem__)
        return f"The filters removed every result; loosen {worst}."
    query = item.query
    narrowed = " Or loosen includeDomains." if query.include else ""
    narrowed += " Or loosen `freshness`." if query.window else ""
    advice = _advice(item) or "Try fewer or other words, or other engines."
    return f"Nothing was found. {advice}{narrowed}"
