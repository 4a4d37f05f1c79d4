"""A crawl's frontier, duplicate filter and results: in SQLite, so memory stays flat and a
killed crawl can go on. Its methods block, and run on the database's thread.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from advent_spiders.calls.page_request import web_url
from advent_spiders.crawling import duplicates, traps
from advent_spiders.crawling.request import CrawlRequest, CrawlRow
from advent_spiders.crawling.scope import Scope
from advent_spiders.crawling.scoring import Scorer
from advent_spiders.crawling.sitemaps import is_llms_txt
from advent_spiders.crawling.visit import MAX_TRIES, Entry, Found, Outcome, Role
from advent_spiders.errors import AdventError
from advent_spiders.stores.snapshot import Snapshot

MIGRATIONS = (
    """
    CREATE TABLE links (
        id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, url TEXT NOT NULL, label TEXT NOT NULL,
        guide INTEGER NOT NULL, depth INTEGER NOT NULL, rank REAL NOT NULL, state TEXT NOT NULL,
        tries INTEGER NOT NULL DEFAULT 0, bred INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX frontier ON links (guide, rank) WHERE state = 'waiting';
    CREATE TABLE leads (link INTEGER PRIMARY KEY, targets TEXT NOT NULL);
    CREATE TABLE pages (place INTEGER PRIMARY KEY, row TEXT NOT NULL);
    CREATE TABLE digests (digest BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE counts (name TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)
    """,
)

WAITING, TAKEN, DONE, TOO_DEEP = "waiting", "taken", "done", "maxDepth"
ALIAS = "alias"
"""The page was read under an address that redirects to it, or was only a list."""
_GONE = ("notFound", "noindex")
_MAX_WAITING = 200_000
# Lower ranks go first. A link's is its depth, so a site's lists follow the start page's links.
_FIRST, _GUIDE, _LISTED, _CHILD_GUIDE, _LISTED_IN_MAP = -1000.0, 1.6, 1.7, 1.9, 0.5


class Ledger:
    """Every address has one state: one of those above, or the reason why it was skipped."""

    def __init__(self, db: sqlite3.Connection, request: CrawlRequest) -> None:
        self._db, self._request = db, request
        self._scorer = Scorer(request.query) if request.query else None
        self._traps = traps.Tally(db)
        self._claims: dict[bytes, Entry] = {}
        """The digests of pages that are being delivered. They are stored with the page's row."""
        # What was under way may be half delivered, so it goes first.
        db.execute("UPDATE links SET state = ?, rank = ? WHERE state = ?", (WAITING, _FIRST, TAKEN))
        states = "SELECT state, count(*) FROM links WHERE guide = ? GROUP BY state"
        self.pages: Counter[str] = Counter(dict(db.execute(states, (0,)).fetchall()))
        self.guides: Counter[str] = Counter(dict(db.execute(states, (1,)).fetchall()))
        self.unstored: Counter[str] = Counter(self.fact("unstored") or {})
        """Skipped addresses that are only counted, because a sitemap may list millions."""
        self.listed: int = self.fact("listed") or 0
        """How many pages of the crawl the sitemaps name."""
        self.nearest = int(not self.fact("goes on"))
        """The least depth that a page other than the start can come to have."""
        self.stats: Counter[str] = Counter()
        """What to add to Scrapy's stats."""
        saved = self.fact("scope")
        self.scope: Scope | None = saved and Scope(
            saved["origin"], saved["folder"], tuple(request.include), tuple(request.exclude)
        )

    def fact(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def note(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def note_logins(self, domains: list[str]) -> None:
        """Clearing one of them deletes this file."""
        self.note("logins", sorted({*domains, *(self.fact("logins") or ())}))

    def rows(self) -> list[CrawlRow]:
        stored = self._db.execute("SELECT row FROM pages ORDER BY place")
        return [CrawlRow(**json.loads(row) | {"for_file": None}) for (row,) in stored]

    def for_file(self) -> Iterator[dict[str, Any]]:
        """What `outputFile` holds, in an order that does not depend on which answer came first."""
        by_address = "length(json_extract(row, '$.url')), json_extract(row, '$.url')"
        order = by_address if self._request.fields else "json_extract(row, '$.for_file.met')"
        for (place,) in self._db.execute(f"SELECT place FROM pages ORDER BY {order}, place"):
            stored = self._db.execute("SELECT row FROM pages WHERE place = ?", (place,)).fetchone()
            if (row := CrawlRow(**json.loads(stored[0]))).total_records != 0:
                yield row.as_dict() | {k: v for k, v in (row.for_file or {}).items() if k != "met"}

    def unread(self, count: int) -> list[CrawlRow]:
        """The next pages in line, for a map."""
        return [CrawlRow(url=row["url"], title=row["label"]) for row in self._next(False, count)]

    def use(self, scope: Scope) -> None:
        self.scope = scope
        self.note("scope", {"origin": scope.origin, "folder": scope.folder})

    def start(self, scope: Scope, entry: Entry, goes_on: bool) -> None:
        """Fix the scope, and enter the start address as taken."""
        self.use(scope)
        self.note("from list", entry.guide)
        self.note("goes on", goes_on)
        self.nearest = int(not goes_on)
        self.note_logins([])
        key = _guide_key(entry.url) if entry.guide else scope.place(entry.url).key
        entry.id = self._insert(key, entry.url, "", entry.guide, 0, 0, TAKEN)

    def take(self, count: int, pages: bool, guides: bool, guides_first: bool) -> list[Entry]:
        """Up to `count` of the best entries of the kinds wanted."""
        rows = self._next(True, count) if guides else []
        if pages and not (guides_first and (rows or self.guides[TAKEN])):
            rows += self._next(False, count)
        taken = []
        for row in sorted(rows, key=lambda row: row["rank"])[:count]:
            trapped = row["bred"] and self._traps.is_stale(traps.shape_of(row["url"]))
            self._move(row["id"], "trap" if trapped else TAKEN)
            if not trapped:
                guide = bool(row["guide"])
                taken.append(Entry(row["id"], row["url"], guide, row["tries"], row["depth"]))
        return taken or (self.take(count, pages, guides, guides_first) if rows else [])

    def claim(self, entry: Entry, outcome: Outcome) -> Outcome:
        """`outcome`, or a duplicate if another address has given this page in any form."""
        snapshot = outcome.snapshot
        assert self.scope and snapshot
        gist = outcome.gist or duplicates.Gist.of(entry.url, snapshot.document)
        if snapshot.document.next_url:
            outcome.is_fresh = self._is_fresh(entry, snapshot, gist)
        if shape := traps.shape_of(entry.url):
            self._traps.saw(shape, fresh=self._store(_digest(gist.own_wording)) or outcome.is_fresh)
        key = self.scope.place(snapshot.url).key
        if (row := self._find(key)) is None:
            self._insert(key, snapshot.url, "", False, 0, 0, ALIAS)
        elif row["state"] in (WAITING, TOO_DEEP):
            self._move(row["id"], ALIAS)
        paths = sorted({url.partition("?")[0].partition(";")[0] for url, _ in outcome.links})
        part = [snapshot.text] if snapshot.text_format in ("records", "product") else []
        content = _digest(snapshot.document.title, gist.text, *paths, *part)
        if not all(self._first(entry, each) for each in (_digest(key.hex()), content)):
            return Outcome(skipped="duplicate")
        marks = (
            []
            if outcome.skipped
            else duplicates.marks(snapshot, gist, outcome.canonical, self.scope)
        )
        # Listings and products may share their main content, and differ in their records.
        marks = [("".join([own, *part]), "".join([theirs, *part])) for own, theirs in marks]
        if any(self._is_claimed(_digest(theirs)) for _, theirs in marks):
            # Its menus may be all that leads on.
            return replace(outcome, skipped="duplicate")
        self._claims |= {_digest(own): entry for own, _ in marks}
        return outcome

    def _is_fresh(self, entry: Entry, page: Snapshot, gist: duplicates.Gist) -> bool:
        """A next page is worth having while the pages before it bring something new."""
        if page.text_format == "records" and page.text:
            told = page.text
        else:
            told = " ".join([gist.contents, *page.document.listed])
        return self._first(entry, _digest("contents", told))

    def _first(self, entry: Entry, digest: bytes) -> bool:
        return not self._is_claimed(digest) and self._claims.setdefault(digest, entry) is entry

    def _is_claimed(self, digest: bytes) -> bool:
        stored = self._db.execute("SELECT 1 FROM digests WHERE digest = ?", [digest]).fetchone()
        return bool(stored) or digest in self._claims

    def lost(self, urls: Iterable[str], unmet: Collection[str]) -> dict[str, bool]:
        """True for each of `urls` that says it is gone; False for each of `unmet` never met."""
        assert self.scope
        rows = ((url, self._find(self.scope.place(url).key)) for url in urls)
        return {
            url: bool(row) for url, row in rows if (row["state"] in _GONE if row else url in unmet)
        }

    def lists(self) -> dict[str, str]:
        """For each list that was asked for, why it named no page; "" where it did."""
        rows = self._db.execute("SELECT url, state FROM links WHERE guide")
        return {url: "" if state == DONE else state for url, state in rows}

    def record(self, entry: Entry) -> str:
        """Enter an entry's outcome, links and row, and give its new state."""
        claims = [digest for digest, owner in self._claims.items() if owner is entry]
        for digest in claims:
            del self._claims[digest]
        if not (outcome := entry.outcome):
            return self._move(entry.id, WAITING)
        if outcome.may_pass and entry.tries + 1 < MAX_TRIES:
            again = "UPDATE links SET tries = tries + 1, rank = rank + 0.09 WHERE id = ?"
            self._db.execute(again, (entry.id,))
            self.stats["scheduler/enqueued"] += 1
            return self._move(entry.id, WAITING)
        for digest in claims:
            self._store(digest)
        found = [each for each in entry.found if not each.guide]
        if outcome.is_list:
            self._add_listed(found, is_sitemap=entry.guide and not is_llms_txt(entry.url))
        else:
            self._add_links(entry, found, outcome.snapshot)
        guides = (each.address.url for each in entry.found if each.guide)
        self._add_guides(guides, _CHILD_GUIDE if entry.guide else _GUIDE)
        if entry.delivered and entry.row:
            self._db.execute("INSERT INTO pages VALUES (NULL, ?)", [json.dumps(asdict(entry.row))])
            entry.row.for_file = None
        kept = DONE if entry.guide or entry.delivered else ALIAS if outcome.is_list else "dropped"
        return self._move(entry.id, outcome.skipped or kept)

    def _next(self, guide: bool, count: int) -> list[sqlite3.Row]:
        best = "SELECT * FROM links WHERE state = 'waiting' AND guide = ? ORDER BY rank, id LIMIT ?"
        return self._db.execute(best, (guide, max(count, 0))).fetchall()

    def _add_links(self, entry: Entry, links: list[Found], page: Snapshot | None) -> None:
        depth = self._db.execute("SELECT depth FROM links WHERE id = ?", (entry.id,)).fetchone()[0]
        score = self._scorer.of_page(page.document.title, page.text) if self._scorer and page else 0
        targets = set()  # a next page's number is negative
        for link in links:
            hops = link.role is not Role.NEXT
            number = self._add(link, depth + hops, self._rank(link, depth + hops, score))
            targets.add(number if hops else -number)
        if (targets := targets - {0}) and depth > self.nearest:
            self._db.execute("REPLACE INTO leads VALUES (?, ?)", (entry.id, json.dumps([*targets])))

    def _add_listed(self, links: list[Found], is_sitemap: bool) -> None:
        # Only a sitemap given as the start is read when no hop is allowed.
        depth = min(1, self._request.max_depth)
        usual = _LISTED_IN_MAP if self._request.map_only else _LISTED
        for link in links:
            if link.address.refusal not in ("", "robots", "trap"):
                self.unstored[link.address.refusal] += 1
            elif self._add(link, depth, self._rank(link, 1, 0) if self._scorer else usual):
                self.listed += is_sitemap
        self.note("unstored", self.unstored)
        self.note("listed", self.listed)

    def _add_guides(self, urls: Iterable[str], rank: float) -> None:
        assert self.scope
        words = [word for word in self.scope.folder.lower().split("/") if word]
        # A large site has a sitemap for each section, often named after it.
        for url in sorted(urls, key=lambda url: -sum(word in url.lower() for word in words)):
            with suppress(AdventError):
                url = web_url(url)
                if "@" not in url.split("/")[2] and not self._find(_guide_key(url)):
                    self._insert(_guide_key(url), url, "", True, 0, rank, WAITING)

    def _rank(self, link: Found, depth: int, found_on: float) -> float:
        url = link.address.url
        if self._scorer and not link.address.refusal:
            return -self._scorer.of_link(url, link.label, depth, found_on) - link.priority
        if link.role is Role.ORDINARY:
            return depth + (0.5 if "?" in url else 0) - link.priority
        # A page's products, then its next page, then the rest of the site.
        return (depth + 0.2 if link.role is Role.NEXT else depth - 0.9) - link.priority

    def _add(self, link: Found, depth: int, rank: float) -> int:
        """The number of a link that belongs to the crawl, or 0."""
        url, key, refusal = link.address
        if row := self._find(key):
            if refusal:
                return 0
            self.stats["dupefilter/filtered"] += 1
            if link.role is not Role.ORDINARY:
                self._excuse(row, url, rank)
                row = self._find(key)
                assert row
            if rank < row["rank"] and row["state"] in (WAITING, TOO_DEEP):
                self._db.execute("UPDATE links SET rank = ? WHERE id = ?", (rank, row["id"]))
            if depth < row["depth"]:
                self._bring_nearer(row["id"], depth)
            return int(row["id"])
        state = refusal or (
            "trap" if link.suspect and self._traps.refuses(link.suspect) else WAITING
        )
        if state == WAITING and depth > self._request.max_depth:
            state = TOO_DEEP
        if self.pages[WAITING] >= max(_MAX_WAITING, 2 * self._request.max_pages):
            self.unstored["maxPages" if state == WAITING else state] += 1
            return 0
        number = self._insert(key, "" if refusal else url, link.label, False, depth, rank, state)
        if link.suspect:
            self._db.execute("UPDATE links SET bred = 1 WHERE id = ?", (number,))
        return number if state in (WAITING, TOO_DEEP) else 0

    def _excuse(self, row: sqlite3.Row, url: str, rank: float) -> None:
        """A link that was met before in a menu, or among page numbers, and refused or rationed."""
        self._db.execute("UPDATE links SET bred = 0 WHERE id = ?", (row["id"],))
        if row["state"] in ("outOfScope", "trap"):
            excused = "UPDATE links SET url = ?, rank = ?, depth = 1000000 WHERE id = ?"
            self._db.execute(excused, (url, rank, row["id"]))
            self._move(row["id"], TOO_DEEP)

    def _bring_nearer(self, number: int, depth: int) -> None:
        """A shorter way to a page turned up late, so what lies beyond it is nearer too."""
        pending = [(number, depth)]
        for number, depth in pending:
            lower = "UPDATE links SET depth = ? WHERE id = ? AND depth > ? RETURNING state"
            if not (rows := self._db.execute(lower, (depth, number, depth)).fetchall()):
                continue
            if rows[0]["state"] == TOO_DEEP and depth <= self._request.max_depth:
                self._move(number, WAITING)
                self.stats["scheduler/enqueued"] += 1
            for (targets,) in self._db.execute(
                "SELECT targets FROM leads WHERE link = ?", [number]
            ):
                pending += ((abs(to), depth + (to > 0)) for to in json.loads(targets))

    def _find(self, key: bytes) -> sqlite3.Row | None:
        found = self._db.execute("SELECT id, depth, rank, state FROM links WHERE key = ?", (key,))
        row: sqlite3.Row | None = found.fetchone()
        return row

    def _insert(
        self, key: bytes, url: str, label: str, guide: bool, depth: int, rank: float, state: str
    ) -> int:
        (self.guides if guide else self.pages)[state] += 1
        self.stats["scheduler/enqueued"] += state == WAITING
        texts = (text.encode(errors="replace").decode() for text in (url, label[:200]))
        values = (key, *texts, guide, depth, rank, state)
        added = self._db.execute(
            "INSERT INTO links VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, 0)", values
        )
        return added.lastrowid or 0

    def _move(self, number: int, state: str) -> str:
        old = self._db.execute("SELECT guide, state FROM links WHERE id = ?", (number,)).fetchone()
        self._db.execute("UPDATE links SET state = ? WHERE id = ?", (state, number))
        counts = self.guides if old["guide"] else self.pages
        counts[old["state"]] -= 1
        counts[state] += 1
        return state

    def _store(self, digest: bytes) -> bool:
        return bool(self._db.execute("INSERT OR IGNORE INTO digests VALUES (?)", [digest]).rowcount)


def _digest(*texts: str) -> bytes:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).digest()[:12]


def _guide_key(url: str) -> bytes:
    return b"guide " + url.encode(errors="replace")
