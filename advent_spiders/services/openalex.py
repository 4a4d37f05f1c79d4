"""OpenAlex's record of a work."""

from __future__ import annotations

import re
from typing import Any

from advent_spiders.errors import Code
from advent_spiders.services.refusals import Account
from advent_spiders.services.text import line, plain
from advent_spiders.urls import is_web_url

WORKS = "https://api.openalex.org/works"
ACCOUNT = Account(
    "OPENALEX_API_KEY", "https://openalex.org", {"^429.*budget": Code.QUOTA_EXHAUSTED}
)
_PMC_PDF = re.compile(
    r"https?://(?:\w+\.)?(?:europepmc\.org|ncbi\.nlm\.nih\.gov)(?:/pmc)?/articles/(PMC\d+)/?\??pdf",
    re.IGNORECASE,
)


def abstract_of(work: dict[str, Any]) -> str:
    places = work.get("abstract_inverted_index") or {}
    words = sorted((place, word) for word in places for place in places[word])
    return plain(" ".join(word for _, word in words))


def authors_of(work: dict[str, Any]) -> list[str]:
    people = (one.get("author") or {} for one in work.get("authorships") or ())
    return list(filter(None, (line(person.get("display_name")) for person in people)))


def venue_of(work: dict[str, Any]) -> str:
    return line(((work.get("primary_location") or {}).get("source") or {}).get("display_name"))


def open_copies(work: dict[str, Any]) -> list[str]:
    """Addresses of the free full text, the best first."""
    places = [work.get("best_oa_location") or {}]
    places += (place for place in work.get("locations") or () if place.get("is_oa"))
    urls = [place.get("pdf_url") or place.get("landing_page_url") for place in places]
    urls.append((work.get("open_access") or {}).get("oa_url"))
    return list(dict.fromkeys(map(ungated, filter(is_web_url, map(line, urls)))))


def ungated(url: str) -> str:
    """For a PDF of PubMed Central, the one address that has no bot check in front of it."""
    pdf = _PMC_PDF.match(url)
    return f"https://europepmc.org/api/getPdf?pmcid={pdf[1].upper()}" if pdf else url
