"""The dates, the sites and the citations that a search is kept to."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from urllib.parse import quote, unquote, urlsplit

from advent_spiders.errors import invalid
from advent_spiders.urls import ascii_host, host_of, within

PERIODS = {"day": 1, "week": 7, "month": 30, "year": 365}
_ARXIV_DOI = "10.48550/arxiv."
_ARXIV = re.compile(
    r"(?:https?://(?:\w+\.)?arxiv\.org/(?:abs|pdf|html)/|10\.48550/arxiv\.|arxiv: ?)?"
    r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?:\.pdf)?/?"
)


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

    def epochs(self, zone: tzinfo = UTC) -> tuple[int, int]:
        """Its first and last second."""
        start, end = (datetime.combine(day, time(), zone) for day in (self.start, self.end))
        return max(int(start.timestamp()), 0), int(end.timestamp()) + 86_399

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


@dataclass(frozen=True)
class Paper:
    """A paper by its DOI, in lower case. Every arXiv id has one."""

    doi: str

    @classmethod
    def parse(cls, text: str) -> Paper | None:
        """From a DOI or an arXiv id, or the address of either."""
        if "://" in text:
            text = unquote(re.split("[?#]", text)[0])
        text = re.sub(r"^(https?://(dx\.|www\.)?doi\.org/|doi: ?)", "", text.lower())
        if arxiv := _ARXIV.fullmatch(text):
            # The subject class of an old id, as in math.GT/0309136, is no part of it.
            return cls(_ARXIV_DOI + re.sub(r"\.[a-z]{2}/", "/", arxiv[1]))
        return cls(text) if re.fullmatch(r"10\.\d{4,9}/\S+", text) else None

    @property
    def arxiv_id(self) -> str:
        return self.doi.removeprefix(_ARXIV_DOI) if self.doi.startswith(_ARXIV_DOI) else ""

    @property
    def path(self) -> str:
        """The DOI as part of an address. A client would resolve `/../` in it."""
        return quote(self.doi).replace("/.", "%2F.")

    def __str__(self) -> str:
        return f"arXiv:{self.arxiv_id}" if self.arxiv_id else self.doi


@dataclass(frozen=True)
class Citations:
    """The papers that cite `paper`, or those that it cites."""

    paper: Paper
    incoming: bool
    words: str
    """The rest of the query, which narrows them."""

    @classmethod
    def parse(cls, query: str) -> Citations | None:
        """A query's `cites:` or `references:`, if it has one. Inside a phrase they are text."""
        found = []
        for match in re.finditer(r'"[^"]*"|(?<!\S)(cites|references):( ?)(\S+)', query, re.I):
            if match[1] and (paper := Paper.parse(match[3].rstrip(".,;?").strip('"<>'))):
                rest = f"{query[: match.start()]} {query[match.end() :]}"
                found.append(cls(paper, match[1].lower() == "cites", " ".join(rest.split())))
            elif match[1] and match[1].islower() and not match[2]:
                raise invalid(
                    f"{match[1]}: takes a DOI or an arXiv id, not {match[3][:60]!r}.",
                    "The engines openalex and arxiv give them. To mean the text, quote it.",
                )
        if len(found) > 1:
            raise invalid("A query takes one cites: or references:.", "Send several in queries.")
        return found[0] if found else None
