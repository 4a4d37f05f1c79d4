"""A query's filters, in the forms that several engines share."""

from __future__ import annotations

from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import TypeVar

from advent_spiders.filters import Window
from advent_spiders.query import Query

T = TypeVar("T")

# Languages whose usual country has another code than their own.
_COUNTRIES = {
    "ar": "SA", "cs": "CZ", "da": "DK", "el": "GR", "en": "US", "et": "EE", "he": "IL", "hi": "IN",
    "ja": "JP", "ko": "KR", "nb": "NO", "pt": "BR", "sl": "SI", "sv": "SE", "uk": "UA", "vi": "VN",
    "zh": "CN",
}  # fmt: skip


def period(query: Query, day: T, week: T, month: T, year: T) -> T | None:
    """The engine's name for the shortest period that holds the window, if any does."""
    names = {"day": day, "week": week, "month": month, "year": year}
    return names.get(query.window.covering_period) if query.window else None


def date_range(query: Query) -> Window | None:
    """The window, if it was given as two dates."""
    return query.window if query.window and not query.window.period else None


def epochs(window: Window, zone: tzinfo = UTC) -> tuple[int, int]:
    """The first and last second of the window."""
    start, end = (datetime.combine(day, time(), zone) for day in (window.start, window.end))
    return max(int(start.timestamp()), 0), int(end.timestamp() + timedelta(1).total_seconds()) - 1


def google_tbs(query: Query) -> str | None:
    """The window as Google's `tbs` parameter, which its resellers pass on."""
    if window := date_range(query):
        return f"cdr:1,cd_min:{window.start:%m/%d/%Y},cd_max:{window.end:%m/%d/%Y}"
    return period(query, "qdr:d", "qdr:w", "qdr:m", "qdr:y")


def hosts(query: Query) -> tuple[list[str] | None, list[str] | None]:
    """Hosts to include, or else to exclude: several APIs refuse both lists at once.

    Paths are checked afterwards, so a host is excluded here only if all of it is.
    """
    if query.include:
        return list(dict.fromkeys(site.host for site in query.include)), None
    return None, [
        site.host for site in query.exclude if not site.path and "*" not in site.host
    ] or None


def with_one_site(query: Query) -> str:
    """The words, for an engine that knows `site:` but neither `OR` nor `-site:`."""
    included, _ = hosts(query)
    if not included or len(included) > 1:
        return query.words
    words = [word for word in query.words.split() if not word.lower().startswith("site:")]
    return " ".join([*words, f"site:{included[0]}"])


def asked_language(query: Query) -> str | None:
    """The language to filter by. One that was only detected must not hide other results."""
    return query.primary_language.lower() if query.asked_language else None


def country(query: Query) -> str:
    """The country in the query's language tag, or else the usual one for its language."""
    language, *rest = query.language.upper().split("-")
    named = next((part for part in rest if len(part) == 2), "TW" if "HANT" in rest else "")
    return named or _COUNTRIES.get(language.lower(), language)


def traditional(query: Query) -> bool:
    """Whether Chinese is wanted in traditional characters."""
    return query.chinese and country(query) in {"TW", "HK", "MO"}
