"""`outputDir`: a Markdown file for each page, in folders that mirror the site, and an index."""

from __future__ import annotations

import hashlib
import os
import re
import time
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from advent_spiders.calls.replies import on_one_line, to_json
from advent_spiders.core.output import safe_name
from advent_spiders.crawling.request import CrawlRow
from advent_spiders.environment.atomic_file import AtomicFile, writing
from advent_spiders.errors import AdventError, Code
from advent_spiders.stores.snapshot import Snapshot

_INDEX_HEAD = "---\nadvent_index: 1\n---\n"
_INDEX_NAMES = ("index.md", "advent-index.md")
_INDEX_LINE = re.compile(r"- (?:\[.*\]\((?P<file>[^()\s]+)\)|.*) <(?P<url>[^<>]+)>")
_PAGE_SUFFIX = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|md)$")
# Leaves the output folder 100 of the 260 characters that Windows allows a path.
_MAX_PATH_CHARS, _MAX_STEM_CHARS = 145, 36
_DRAFTS = ".advent-drafts"


class OutputFolder:
    """Only replaces files that it wrote for the same address. Its methods block."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._began = time.time()

    def prepare(self) -> None:
        """Fail before the first request if nothing could be written."""
        self._index()
        with writing(self.root), AtomicFile(self._inside(self.root / _DRAFTS)):
            pass

    def write(self, url: str, snapshot: Snapshot) -> str:
        """Write a page, and give its path from the root."""
        document = snapshot.document
        facts = {"url": url, "title": document.title, "author": document.author}
        facts |= {"date": document.date, "retrieved": snapshot.retrieved}
        # A JSON string is a YAML string too, whatever the page put in it.
        lines = [
            f"{name}: {on_one_line(to_json(value))}\n" for name, value in facts.items() if value
        ]
        stem, mark = _stem(url), hashlib.sha256(url.encode(errors="replace")).hexdigest()
        flat = f"{stem.partition('/')[0]}-{mark[:16]}.md"
        for name in (f"{stem}.md", f"{stem}-{mark[:8]}.md", flat):
            if self._free(self.root / name, f"---\n{lines[0]}"):
                self._put(self.root / name, f"---\n{''.join(lines)}---\n\n{snapshot.text}\n")
                return name
        raise _taken(self.root / flat)

    def write_index(self, rows: Iterable[CrawlRow]) -> Path:
        """List `rows`, and the files of earlier crawls that are still in the folder."""
        path, lines = self._index(), {}
        with suppress(OSError):
            for line in path.read_text(encoding="utf-8", errors="replace").split("\n"):
                old = _INDEX_LINE.fullmatch(line)
                if old and old["file"] and os.path.lexists(self.root / unquote(old["file"])):
                    lines[old["url"]] = line
        for row in rows:
            url = re.sub(r"[<>\s]", lambda found: quote(found[0]), row.url)
            title = re.sub(r"([\\\[\]<>`*_&])", r"\\\1", " ".join(row.title.split()))
            if row.file:
                lines[url] = f"- [{title or 'Untitled'}]({quote(row.file)}) <{url}>"
            else:
                lines.setdefault(url, f"- {title} <{url}>")
        listing = "".join(f"{lines[url]}\n" for url in sorted(lines))
        self._put(path, f"{_INDEX_HEAD}\n# Crawled pages\n\n{listing}")
        return path

    def missing(self, rows: Iterable[CrawlRow]) -> list[CrawlRow]:
        return [row for row in rows if row.file and not (self.root / row.file).exists()]

    def tidy(self) -> None:
        """Remove the folder of drafts, with any that a killed run left."""
        with suppress(OSError, AdventError):
            folder = self._inside(self.root / _DRAFTS)
            for draft in folder.glob(".advent-*.part"):
                if draft.stat().st_mtime < self._began:
                    draft.unlink()
            folder.rmdir()

    def _index(self) -> Path:
        for name in _INDEX_NAMES:
            if self._free(self.root / name, _INDEX_HEAD):
                return self.root / name
        raise _taken(self.root / _INDEX_NAMES[0])

    def _free(self, path: Path, head: str) -> bool:
        """Whether `path` lies in the tree, and is unused or a file that starts with `head`."""
        expected = head.encode(errors="replace")
        try:
            if Path(os.path.realpath(path)) != path:
                return False  # a link on the way may lead anywhere
            with path.open("rb") as file:
                return file.read(len(expected)) == expected
        except FileNotFoundError:
            return True
        except OSError:
            return False

    def _inside(self, path: Path) -> Path:
        if Path(os.path.realpath(path)) != path:
            raise _taken(path)
        return path

    def _put(self, path: Path, text: str) -> None:
        with writing(path), AtomicFile(self._inside(self.root / _DRAFTS)) as new:
            new.file.write(text.encode(errors="replace"))
            path.parent.mkdir(parents=True, exist_ok=True)
            new.finish(path)


def _stem(url: str) -> str:
    """In lower case and composed, so that a clash on any file system is a clash on all."""
    parts = urlsplit(url)
    path = parts.path or "/"
    if route := parts.fragment.lstrip("!/"):
        path = f"{path.rstrip('/')}/{route}"
    *folders, last = (
        unicodedata.normalize("NFC", unquote(segment).casefold())
        for segment in f"{parts.netloc}{path}".split("/")
    )
    last = _PAGE_SUFFIX.sub("", last) or "index"
    last = safe_name(f"{last}_{unquote(parts.query).casefold()}" if parts.query else last)
    # A folder must not take the name of a page's file.
    names = [re.sub(r"\.md$", "_md", safe_name(folder)) for folder in folders if folder]
    if len("/".join([*names, last])) > _MAX_PATH_CHARS:
        last = last[:_MAX_STEM_CHARS].rstrip(" .")
        while len(names) > 1 and len("/".join([*names, last])) > _MAX_PATH_CHARS:
            names.pop()
    return "/".join([*names, last])


def _taken(path: Path) -> AdventError:
    return AdventError(
        Code.REFUSED,
        f"{path} is not a file of Advent's, or cannot be written, so it is left alone.",
        "Choose another outputDir.",
    )
