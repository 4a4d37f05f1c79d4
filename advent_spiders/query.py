"""One search, as the engines receive it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from advent_spiders.arguments import params_of, read_values, taken_from
from advent_spiders.calls.search_request import SearchArguments
from advent_spiders.errors import invalid
from advent_spiders.filters import Citations, Site, Window

T = TypeVar("T")

_SCRIPTS = {
    "ja": "[\u3040-\u30ff]",
    "ko": "[\uac00-\ud7af]",
    "zh": "[\u3400-\u9fff]",
    "ru": "[\u0400-\u04ff]",
    "ar": "[\u0600-\u06ff]",
    "he": "[\u0590-\u05ff]",
    "el": "[\u0370-\u03ff]{3}",
    "hi": "[\u0900-\u097f]",
    "th": "[\u0e00-\u0e7f]",
}
# Languages whose usual country has another code than their own.
_COUNTRIES = {
    "ar": "SA", "cs": "CZ", "da": "DK", "el": "GR", "en": "US", "et": "EE", "he": "IL", "hi": "IN",
    "ja": "JP", "ko": "KR", "nb": "NO", "pt": "BR", "sl": "SI", "sv": "SE", "uk": "UA", "vi": "VN",
    "zh": "CN",
}  # fmt: skip
_SITE = r"(-?)(?i:site):((?:https?://)?(?:\*?\.)?[\w-]+(?:\.[\w-]+)*(?:/[\w.*/:%~-]*)?)"
_SITES = rf"{_SITE}(?: (?:(?:OR|AND|\|) )?{_SITE})*"
# The words and brackets that join `site:` operators go with them.
_SITE_GROUP = re.compile(rf"(?<!\S)(?:AND )?(?:\( ?{_SITES} ?\)|{_SITES})(?!\S)")
_PHRASE = re.compile(r'"[^"]*\w[^"]*"')
_OPERATORS = {
    "OR": re.compile(r"\S OR \S"),
    "NOT": re.compile(r"(?<!\S)NOT \S"),
    "-word": re.compile(r'(?<!\S)-(?:[^\W\d_]|")'),
    "quotes": re.compile('""'),
    "filetype:": re.compile(r"(?<![^\s(])filetype:\w", re.IGNORECASE),
}
OPERATORS = tuple(_OPERATORS)


_OVERRIDES = tuple(param for param in params_of(SearchArguments) if param.name != "queries")


@dataclass(frozen=True, kw_only=True)
class Query(SearchArguments):
    """One item of a call, with its filters parsed."""

    window: Window | None = None
    asked_language: str = ""
    include: tuple[Site, ...] = ()
    exclude: tuple[Site, ...] = ()

    @classmethod
    def of(cls, item: Any, arguments: SearchArguments, warn: Callable[[str], None]) -> Query:
        """`item` is text, or an object whose options override the call's."""
        own = item if isinstance(item, dict) else {"query": item}
        # The schema says strings, so a model may send an object as one.
        if isinstance(item, str) and item.lstrip().startswith('{"query"'):
            with suppress(ValueError, RecursionError):
                own = json.loads(item)
        asked = replace(replace(arguments, query=""), **read_values(_OVERRIDES, own, warn))
        if not (text := " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", asked.query).split())):
            raise invalid("query is empty.", "Give the words to search for.")
        include = _included(text, asked.include_domains)
        query = taken_from(
            asked,
            cls,
            query=text,
            queries=(),
            window=Window.parse(asked.freshness) if asked.freshness else None,
            asked_language=_language(asked.language or "auto"),
            include=include,
            exclude=_excluded(text, asked.exclude_domains, include),
        )
        if query.citations and query.topic != "general":
            raise invalid(f"cites: and references: find papers, not {query.topic}.", "Drop topic.")
        return query

    def __post_init__(self) -> None:
        """`language` is the tag asked for (`zh-TW`), or else the one that the script suggests."""
        detected = (tag for tag, script in _SCRIPTS.items() if re.search(script, self.text))
        vars(self).update(language=self.asked_language or next(detected, "en"))

    @property
    def text(self) -> str:
        """As the user typed it, operators included."""
        return self.query

    @property
    def primary_language(self) -> str:
        return self.language.partition("-")[0]

    @property
    def chinese(self) -> bool:
        return self.primary_language == "zh"

    @property
    def only_language(self) -> str | None:
        """The language to filter by. One that was only detected must not hide other results."""
        return self.primary_language if self.asked_language else None

    @property
    def country(self) -> str:
        """The country in the language tag, or else the usual one for its language."""
        language, *rest = self.language.upper().split("-")
        named = next((part for part in rest if len(part) == 2), "TW" if "HANT" in rest else "")
        return named or _COUNTRIES.get(language.lower(), language)

    @property
    def traditional(self) -> bool:
        """Whether Chinese is wanted in traditional characters."""
        return self.chinese and self.country in {"TW", "HK", "MO"}

    @property
    def news(self) -> bool:
        return self.topic == "news"

    @property
    def date_range(self) -> Window | None:
        """The window, if it was given as two dates."""
        return self.window if self.window and not self.window.period else None

    def period(self, day: T, week: T, month: T, year: T) -> T | None:
        """An engine's name for the shortest period that holds the window, if any does."""
        names = {"day": day, "week": week, "month": month, "year": year}
        return names.get(self.window.covering_period) if self.window else None

    @property
    def words(self) -> str:
        """The text without `site:` operators, for engines that would search for them."""
        return self._without_sites or self.text

    @cached_property
    def citations(self) -> Citations | None:
        return Citations.parse(self.words)

    @property
    def kind(self) -> str:
        """Its topic, or `citations`."""
        return "citations" if self.citations else self.topic

    @cached_property
    def _without_sites(self) -> str:
        text, removed = _SITE_GROUP.subn("", self.text)
        text = " ".join(text.split())
        return re.sub("^(?:OR|AND) | (?:OR|AND)$", "", text) if removed else text

    @cached_property
    def operators(self) -> list[str]:
        """Which of `OPERATORS` the words use. Inside quotes they are plain text."""
        bare = _PHRASE.sub('""', self.words)
        return [name for name, pattern in _OPERATORS.items() if pattern.search(bare)]

    @property
    def with_sites(self) -> str:
        """The words, with the domain filters as `site:` and `-site:` operators."""
        wanted = " OR ".join(f"site:{site}" for site in self.include)
        parts = [self._without_sites]
        parts.append(f"({wanted})" if len(self.include) > 1 else wanted)
        parts += (f"-site:{site}" for site in self.exclude)
        return " ".join(filter(None, parts))

    @property
    def with_one_site(self) -> str:
        """The words, for an engine that knows `site:` but neither `OR` nor `-site:`."""
        if len(hosts := self.included_hosts or []) != 1:
            return self.words
        words = [word for word in self.words.split() if not word.lower().startswith("site:")]
        return " ".join([*words, f"site:{hosts[0]}"])

    @property
    def included_hosts(self) -> list[str] | None:
        return list(dict.fromkeys(site.host for site in self.include)) or None

    @property
    def excluded_hosts(self) -> list[str] | None:
        """Those excluded whole; none beside `included_hosts`, as several APIs refuse both."""
        hosts = [site.host for site in self.exclude if not site.path and "*" not in site.host]
        return None if self.include else hosts or None

    def rejects(self, url: str) -> str:
        """The name of the domain filter that drops `url`, or "" if it passes."""
        if self.include and not any(site.holds(url) for site in self.include):
            return "includeDomains"
        return "excludeDomains" if any(site.holds(url) for site in self.exclude) else ""


def _typed_sites(text: str, *, excluded: bool) -> list[str]:
    """The domains that `site:` (or `-site:`) operators in a query name."""
    groups = " ".join(group[0] for group in _SITE_GROUP.finditer(text))
    return [site for minus, site in re.findall(_SITE, groups) if bool(minus) == excluded]


def _included(text: str, names: Iterable[str]) -> tuple[Site, ...]:
    """`includeDomains`, narrowed by the query's `site:` operators."""
    given = [Site.parse(name, "includeDomains") for name in names]
    typed = [Site.parse(name, "site:") for name in _typed_sites(text, excluded=False)]
    if not (given and typed):
        return tuple(dict.fromkeys(given or typed))
    shared = (
        Site(max(a.host, b.host, key=len), max(a.path, b.path, key=len))
        for a in typed
        for b in given
    )
    both = [s for s in shared if all(any(x.covers(s) for x in side) for side in (given, typed))]
    if not both:
        raise invalid(
            f"site:{typed[0]} is outside includeDomains, so no page could match both.",
            "Leave out one of them.",
        )
    return tuple(dict.fromkeys(both))


def _excluded(text: str, names: Iterable[str], include: tuple[Site, ...]) -> tuple[Site, ...]:
    def empties(site: Site) -> bool:
        return bool(include) and all(map(site.covers, include))

    sites = [Site.parse(name, "-site:", exact=True) for name in _typed_sites(text, excluded=True)]
    for name in names:
        # `www.example.org` usually stands for the site, but not when that is all that is searched.
        whole = Site.parse(name, "excludeDomains")
        sites.append(Site.parse(name, "excludeDomains", exact=empties(whole)))
    if clash := next(filter(empties, sites), None):
        raise invalid(
            f"{clash} is excluded, and it holds every included domain, so no page could match.",
            "Loosen excludeDomains or -site:.",
        )
    return tuple(dict.fromkeys(sites))


def _language(tag: str) -> str:
    if tag.lower() == "auto":
        return ""
    if not re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,4}){0,2}", tag, re.IGNORECASE):
        raise invalid(f"language is {tag[:60]!r}, but must be a tag such as en, de or zh-CN.")
    first, *rest = re.split("[-_]", tag)
    return "-".join([first.lower(), *(p.title() if len(p) == 4 else p.upper() for p in rest)])
