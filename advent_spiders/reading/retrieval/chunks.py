"""Cut a whole page into the passages that the library indexes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from urllib.parse import unquote, urlsplit

from advent_spiders.reading.markdown.fences import prose_spans
from advent_spiders.reading.markdown.links import strip_links
from advent_spiders.reading.markdown.outline import ENTRY_END, PAGE_MARK, Heading, headings
from advent_spiders.reading.retrieval.sentences import Span, units

# A passage ends with a paragraph once it has the first size, and never grows past the second.
_LEAST, _MOST = 400, 900
_PARAGRAPH = re.compile(r"\S.*+(?:\n[ \t]*+\S.*+)*+")
_MARKED = re.compile(r"^ {0,3}(?:#|\[Page |\* \* \*)", re.MULTILINE)
_CONTENTS = re.compile(
    r"\b(?:(?:gen|mod|the)?index|contents|toc|site ?map|all (?:pages|items|classes))\b"
    "|目[录錄次]|索引",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"\w\w\W?[.!?](?: |$)|[。！？]")
# A term is a name as code, or an option. What may follow it is its type or its arguments.
_NAME = r"`[\w$][\w$.:-]*+(?=(?:\(\))?`)|`?--?[A-Za-z][\w-]*+"
_TERM = re.compile(rf"(?:^|, )\*{{0,2}}+({_NAME})", re.MULTILINE | re.ASCII)
_ASIDE = re.compile(r"`[^`]*+`|\([^()]*+\)|<[^<>]*+>|\[[^\[\]]*+\]|(?<!\w)-[\w=-]++")
_LONGEST_TERM = 300
_LINKED_LINE = re.compile(r"\s*(?:[-*+]|\d+\.)?\s*\[.*\]\(\S*\)\s*")


@dataclass(slots=True)
class Chunk:
    start: int
    end: int
    path: list[Heading]
    """The headings that it stands under, outermost first."""
    terms: list[str] = field(default_factory=list)
    """The names that it defines, as an item of a list of settings or options does."""

    @property
    def opens(self) -> bool:
        """Whether it begins with its own heading."""
        return bool(self.path) and self.start - self.path[-1].start < 4


def chunks(text: str) -> Iterator[Chunk]:
    """None crosses a heading, a defined term, the end of an API entry or a PDF's page."""
    ahead = headings(text)[::-1]
    path: list[Heading] = []
    chunk, size, bare = None, 0, False
    for start, end in _blocks(text):
        before = path
        while path and path[-1].end <= start:
            path = path[:-1]
        while ahead and ahead[-1].start <= start:
            path = [*path, ahead.pop()]
        more = (end - start + len(text[start:end].encode(errors="replace"))) // 2  # Chinese: double
        terms = _terms(text, start, end)
        if (
            chunk
            and path is before
            and not PAGE_MARK.match(text, start)
            and (bare or not terms)
            and (bare or size + more <= _MOST)
            and (size < _LEAST or bare or not _parts(text, chunk.end, start))
        ):
            chunk.end, size = end, size + more
            chunk.terms += terms
            bare = bool(terms) and size < _LEAST
            continue
        # A heading with only subheadings under it is in their paths.
        if chunk and not (bare and len(path) > len(before) and not _defines(chunk)):
            yield chunk
        chunk, size = Chunk(start, end, path, terms), more
        bare = bool(terms) or (chunk.opens and text[start] == "#")
    if chunk:
        yield chunk


def _defines(chunk: Chunk) -> bool:
    return bool(chunk.terms) or chunk.path[-1].is_entry


def _terms(text: str, start: int, end: int) -> list[str]:
    """The names in a paragraph that has no sentence, and only heads their definition."""
    if end - start > _LONGEST_TERM or not _TERM.match(block := text[start:end]):
        return []
    alone = text[max(start - 2, 0) : start] in ("", "\n\n") and text.startswith("\n\n", end)
    if not alone or re.search(r"\w", _ASIDE.sub("", block)):
        return []
    return [name.lstrip("`") for name in _TERM.findall(block)]


def _blocks(text: str) -> Iterator[Span]:
    """Paragraphs and code blocks. Only those that need it are cut into sentences, which is slow."""
    position = 0
    for start, end in (*prose_spans(text), (len(text), len(text))):
        paragraphs = (match.span() for match in _PARAGRAPH.finditer(text, start, end))
        for first, last in chain([(position, start)] * (start > position), paragraphs):
            block = text[first:last].rstrip()
            plain = first < start or "\n" not in block or not _MARKED.search(block)
            if plain and len(block.encode(errors="replace")) <= _MOST:
                if block and block != ENTRY_END:
                    yield first, first + len(block)
            else:
                yield from ((first + a, first + b) for a, b in units(block))
        position = end


def _parts(text: str, end: int, start: int) -> bool:
    """Whether a paragraph ends between two units, and does not lead into the next."""
    return text.count("\n", end, start) > 1 and text[end - 1] not in ":："


def is_contents(url: str, title: str, text: str) -> bool:
    """Whether a page only names other pages: it is a list of links, or is called one."""
    lines = [line for line in text[:100_000].splitlines() if line.strip()]
    if len(lines) < 8:
        return False
    if sum(bool(_LINKED_LINE.fullmatch(line[:500])) for line in lines) > 0.7 * len(lines):
        return True
    name = unquote(urlsplit(url).path).rpartition("/")[2] or "index"
    if not _CONTENTS.search(f"{name} {title}") or any(line.startswith("```") for line in lines):
        return False
    prose = [line for line in lines if len(line) > 40 and _SENTENCE.search(strip_links(line))]
    return sum(map(len, prose)) < 0.25 * sum(map(len, lines))
