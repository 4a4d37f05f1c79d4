"""What a crawl tells its caller."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from advent_spiders.calls.replies import to_json
from advent_spiders.crawling.ledger import ALIAS, DONE, TAKEN, WAITING, Ledger
from advent_spiders.crawling.request import CrawlRequest, CrawlResult, CrawlRow
from advent_spiders.errors import AdventError, Code

_FAILURES_SHOWN = 10
_NO_PRODUCT = "No page was one product's. Check `include` and maxDepth, or try render: always."
_NO_PAGE = "Check `include` and `exclude`. get_page reads a page that asks not to be indexed."
_RENDER = "Pages that are empty until their scripts run need render: auto."


@dataclass
class CrawlReport:
    request: CrawlRequest
    url: str
    """The start, fit to show."""
    warnings: list[str]
    rows: list[CrawlRow] = field(default_factory=list)
    failures: list[dict[str, str]] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    resumed: int | None = None
    site: str = ""
    """What `includeDomains` needs to find these pages."""
    personal: int = 0
    """How many of its pages stay out of search."""
    index: str = ""
    path: str = ""
    size: int | None = None
    sample: list[dict[str, Any]] = field(default_factory=list)
    unmatched: str = ""
    """What a page has in place of what `select` names."""
    gone: int | None = None
    unsearchable: int | None = None

    def failed(self, url: str, error: AdventError) -> None:
        if len(self.failures) < _FAILURES_SHOWN:
            self.failures.append({"url": url[:300], "error": error.message[:300]})

    def count(self, ledger: Ledger, left_because: str = "", listed: int = 0) -> None:
        """Runs on the ledger's thread. `listed` of the waiting pages are in a map."""
        counts = Counter(ledger.pages) + ledger.unstored
        if left_because:
            counts[left_because] += counts[WAITING] + counts[TAKEN] - listed
        hidden = (WAITING, TAKEN, DONE, ALIAS)
        self.skipped = {why: n for why, n in counts.most_common() if n > 0 and why not in hidden}
        if scope := ledger.scope:
            folder = "" if scope.include else scope.folder.rstrip("/")
            self.site = f"{urlsplit(scope.origin).hostname}{folder}"

    def result(self, status: str, stop: AdventError | None = None) -> CrawlResult:
        rows = list(self.rows)
        if self.request.query and status != "running":
            rows.sort(key=_relevance, reverse=True)
        return CrawlResult(
            status=status,
            error=stop.message if stop else "",
            code=stop.code.value if stop else "",
            url=self.url,
            total_pages=len(rows),
            total_records=sum(r.total_records or 0 for r in rows)
            if self.request.variant.columns
            else None,
            resumed_pages=self.resumed,
            gone_pages=self.gone,
            unsearchable_pages=self.unsearchable,
            skipped=self.skipped,
            failures=list(self.failures),
            output_dir=str(self.request.output_dir),
            index=self.index,
            path=self.path,
            size=self.size,
            records=self.sample,
            hint=stop.hint if stop else self._hint(),
            warnings=self.warnings[:20],
            pages=[] if self.request.output_file else rows,
            searchable=not (
                self._all_personal or self.request.map_only or self.request.variant.is_part
            ),
            unmatched=self._matched_nothing,
        )

    def nothing(self) -> AdventError:
        reasons = ", ".join(f"{count} {why}" for why, count in self.skipped.items())
        return AdventError(
            Code.REFUSED if reasons else Code.NOT_FOUND,
            f"The crawl of {self.url[:300]} kept no page"
            + (f" (skipped: {reasons})." if reasons else ", because it lists none."),
            _RENDER if self._needs_render else _NO_PAGE,
            details={"skipped": self.skipped}
            | ({"failures": self.failures} if self.failures else {}),
        )

    @property
    def _all_personal(self) -> bool:
        return self.personal >= max(len(self.rows) - (self.resumed or 0), 1)

    @property
    def _matched_nothing(self) -> bool:
        return bool(self.unmatched or self.request.format == "product") and not any(
            row.total_length for row in self.rows
        )

    @property
    def _needs_render(self) -> bool:
        return "needsBrowser" in self.skipped and self.request.render == "never"

    def _hint(self) -> str:
        if self.request.map_only:
            hint = "Read any of these with get_page."
        elif self._matched_nothing:
            hint = self.unmatched or _NO_PRODUCT
        elif self.request.variant.is_part and self.path:
            hint = ""
        elif self.request.variant.is_part:
            hint = "Pass a refid to get_page for its part. Parts stay out of library search."
        elif self._all_personal:
            hint = (
                "Pages read with cookies or a token, or from a private host that "
                "ADVENT_ALLOW_PRIVATE_HOSTS does not list, stay out of library search: pass a "
                "refid to get_page."
            )
        else:
            query = self.request.query[:200] or "…"
            search = {"query": query, "engines": ["library"], "includeDomains": [self.site]}
            by_refid = "" if self.path else ", or pass a refid to get_page"
            hint = f"Search these pages with web {to_json(search)}{by_refid}."
            if self.personal:
                hint += f" {self.personal:,} of them are personal, and have only a refid."
        if limits := [name for name in ("maxPages", "maxDepth") if name in self.skipped]:
            hint += f" The site has more: raise {' or '.join(limits)}."
        elif len(self.rows) == 1 and "outOfScope" in self.skipped:
            hint += ' Its links lead out of the folder: include: ["/*"] follows them.'
        return f"{hint} {_RENDER * self._needs_render}".strip()


def _relevance(row: CrawlRow) -> tuple[int, float]:
    terms = {term for passage in row.passages for term in passage["terms"]}
    return len(terms), max((passage["score"] for passage in row.passages), default=0)
