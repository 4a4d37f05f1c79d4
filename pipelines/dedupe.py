"""Folds the results that are one page, or one paper, into the best-ranked of them."""

from __future__ import annotations

import re

from advent_spiders.calls.replies import Result
from advent_spiders.items import Search
from advent_spiders.urls import page_key
from pipelines.base import SearchPipeline

_ARXIV = re.compile(
    r"(?:^https?://(?:\w+\.)?arxiv\.org/(?:abs|pdf|html)/|^10\.48550/arxiv\.)(.+?)(?:v\d+)?(?:\.pdf)?/?$"
)
_MOBILE = re.compile(r"^(https?://(?:[\w-]+\.)?)(?:m|mobile)\.(?=[\w-]+\.\w)", re.IGNORECASE)
_DOI = re.compile(r"https?://(?:dx\.)?doi\.org/(10\..+)")


def identities(result: Result) -> list[str]:
    """Results that share any one of these are the same."""
    if result.image_url:  # a page may hold several
        return [f"image {result.image_url}"]
    url = result.url.lower()
    doi = result.doi.lower() or (found[1] if (found := _DOI.fullmatch(url)) else "")
    paper = _ARXIV.search(url) or _ARXIV.search(doi)
    arxiv = re.sub(r"v\d+$", "", result.arxiv_id.lower()) or (paper[1] if paper else "")
    pages = dict.fromkeys(map(page_key, (result.url, _desktop(result.url))))
    return [*pages, *filter(None, (doi and f"doi {doi}", arxiv and f"arxiv {arxiv}"))]


def _desktop(url: str) -> str:
    """`url` without the label that marks a site's version for phones."""
    return found[1] + url[found.end() :] if (found := _MOBILE.match(url)) else url


class Dedupe(SearchPipeline):
    async def run(self, item: Search) -> None:
        if not item.query.dedupe:
            return
        owners: dict[str, Result] = {}
        folded: set[int] = set()
        for result in sorted(item.results, key=lambda result: result.ranks[result.engine]):
            keys = identities(result)
            twins = {id(owners[key]): owners[key] for key in keys if key in owners}
            # A result with both a DOI and an arXiv id joins two that had only one each.
            survivor, *others = sorted([*twins.values(), result], key=_best_rank)
            for other in others:
                _fold(survivor, other)
                folded.add(id(other))
            if len(twins) > 1:
                keys += [key for key, owner in owners.items() if id(owner) in twins]
            owners |= dict.fromkeys(keys, survivor)
        item.duplicates = len(folded)
        item.results = [result for result in item.results if id(result) not in folded]


def _best_rank(result: Result) -> int:
    return min(result.ranks.values())


def _fold(survivor: Result, other: Result) -> None:
    for name, value in vars(other).items():
        if getattr(survivor, name) in (None, "", []):
            setattr(survivor, name, value)
    survivor.description = max(survivor.description, other.description, key=len)
    if other.citations:
        survivor.citations = max(survivor.citations or 0, other.citations)
    if survivor.url.startswith("http:") and other.url == f"https{survivor.url[4:]}":
        survivor.url = other.url
    if _desktop(survivor.url) != survivor.url and _desktop(other.url) == other.url:
        survivor.url, survivor.source = other.url, other.source
    for engine, rank in other.ranks.items():
        survivor.ranks[engine] = min(rank, survivor.ranks.get(engine, rank))
    survivor.engines = list(survivor.ranks)
