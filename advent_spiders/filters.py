"""The dates and the sites that a search is kept to."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from urllib.parse import unquote, urlsplit

from advent_spiders.errors import invalid
from advent_spiders.urls import ascii_host, host_of, within

PERIODS = {"day": 1, "week": 7, "month": 30, "year": 365}


def today() -> date:
    return datetime.now(UTC).date()


@dataclass(frozen=True)
class Window:
    """The days that results may be dated, both ends included."""

    start: date
    end: date
    period: str = ""
    """`day`, `week`, `month` or `year`; empty for an explicit range."""

    @classmethod
    def parse(cls, text: str) -> Window:
        if days := PERIODS.get(text.lower()):
            return cls(today() - timedelta(days), today(), text.lower())
        match = re.fullmatch(r"(\d{4}-\d\d-\d\d)\s*\.\.\s*(\d{4}-\d\d-\d\d)", text)
        try:
            start, end = map(date.fromisoformat, match.groups() if match else ())
        except ValueError:
            raise invalid(
                f"freshness is {text!r}, but must be day, week, month, year or "
                "YYYY-MM-DD..YYYY-MM-DD."
            ) from None
        if start > end:
            raise invalid(f"freshness {text!r} ends before it starts.", "Swap the two dates.")
        return cls(start, end)

    @property
    def covering_period(self) -> str:
        """The shortest named period that holds the window, or "" if it starts too long ago."""
        age = (today() - self.start).days
        return self.period or next((name for name, days in PERIODS.items() if age <= days), "")

    def holds(self, day: str) -> bool:
        """Whether an ISO day, month or year overlaps the window."""
        # A source east of UTC dates today's items tomorrow.
        end = self.end + timedelta(1) if self.period else self.end
        return self.start.isoformat()[: len(day)] <= day <= end.isoformat()[: len(day)]

    def __str__(self) -> str:
        return f"{self.start}..{self.end}"


@dataclass(frozen=True)
class Site:
    """A domain with its subdomains, and optionally a path prefix."""

    host: str
    path: str = ""

    @classmethod
    def parse(cls, text: str, argument: str, *, exact: bool = False) -> Site:
        """With `exact`, a leading `www.` or `*.` names only that part of the site."""
        if exact and (part := re.match(r"(?:\w+://)?(\*\.|www\.(?=.+\..))", text.strip(), re.I)):
            whole = cls.parse(text, argument)
            return cls(part[1].lower() + whole.host, whole.path)
        bare = re.sub(r"^(site:)?(\w+://)?(\*?\.)?(www\.(?=.+\..))?", "", text.strip(), flags=re.I)
        name, _, path = bare.partition("/")
        host = ascii_host(re.sub(r":\d+$", "", name))
        if not re.fullmatch(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*", host) or re.search(r"[\s\"]", path):
            raise invalid(f"{argument} holds {text!r}, which is not a domain such as example.org.")
        path = re.split(r"[?#]", path)[0].rstrip("/*")
        return cls(host, f"/{path}" if path else "")

    def holds(self, url: str) -> bool:
        host = host_of(url)
        if not (host.endswith(self.host[1:]) if self.host[0] == "*" else within(host, self.host)):
            return False
        return f"{unquote(urlsplit(url).path)}/".lower().startswith(
            f"{unquote(self.path)}/".lower()
        )

    def covers(self, other: Site) -> bool:
        return self.holds(f"https://{other}")

    def __str__(self) -> str:
        return self.host + self.path
