"""The links of a page that a crawl follows further than others: its next page, its products."""

from __future__ import annotations

from advent_spiders.crawling.scope import Scope
from advent_spiders.crawling.visit import Entry, Outcome, Role


def roles_of(entry: Entry, outcome: Outcome, scope: Scope) -> dict[str, Role]:
    """Only the start and its own next pages, or a page within the scope, give any."""
    page = outcome.snapshot and outcome.snapshot.document
    if not page or not (page.listed or outcome.is_fresh):
        return {}
    if entry.depth and scope.place(entry.url).refusal:
        return {}
    roles: dict[str, Role] = {}
    if page.listed and not scope.include:
        # A product whose card was not recognised lies in the same folder as the others.
        folders = set(map(_folder, page.listed))
        folders = {each for each in folders if each.count("/") > 2 and len(folders) < 3}
        alike = (url for url, _ in outcome.links if _folder(url) in folders)
        roles = dict.fromkeys((*page.listed, *alike), Role.LISTED)
    if outcome.is_fresh and not (entry.depth and scope.place(page.next_url).refusal):
        roles[page.next_url] = Role.NEXT
    return roles


def _folder(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[0]
