"""Files that are text already: Markdown, CSV, JSON and source."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document, check_length, step
from advent_spiders.reading.formats.notebooks import notebook_markdown
from advent_spiders.reading.formats.openapi import read_openapi
from advent_spiders.reading.html.tables import check_table, pipe_table
from advent_spiders.reading.markdown.fences import without_comments
from advent_spiders.reading.markdown.links import resolve_links, strip_links, take_links
from advent_spiders.reading.markdown.outline import heading_anchors, headings

_DELIMITERS = ",\t;|"
_SNIFFED = 4096
"""Characters. The time that sniffing takes can grow with their square."""
_FRONT_MATTER = re.compile(r"---\n((?:[\w-]++:.*+\n)(?:.*+\n){0,100}?)---(?:\n|\Z)")
_JSON_KEYS = re.compile(r'"(?:nbformat"\s*:\s*\d|(?:openapi|swagger)"\s*:\s*"?\d)')
_YAML_KEYS = re.compile(r"(?:\A|\n)[\"']?(?:openapi|swagger)[\"']?: *[\"']?\d")
_ESCAPES = re.compile(
    r"\\\\|(\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\u(?!d[89a-f]|00[0-9]|202[89])[\da-f]{4})",
    re.IGNORECASE,
)


def read_markdown(text: str, url: str, include_links: bool, collect_links: bool) -> Document:
    document = Document("", "text/markdown")
    if front := _FRONT_MATTER.match(text):
        fields = {
            key.lower(): value.strip().strip("\"'")
            for key, value in re.findall(r"(?m)^(\w+):[ \t]*([^\s>|].*)", front[1])
        }
        document.title, document.author = fields.get("title", ""), fields.get("author", "")
        document.date = iso_day(fields.get("date", ""))
        text = text[front.end() :].strip("\n") or text
    text = without_comments(text)
    bare, document.links = take_links(text, url) if collect_links else (strip_links(text), [])
    document.text = (resolve_links(text, url) if include_links else bare).strip("\n")
    check_length(len(document.text))
    document.anchors = heading_anchors(document.text)
    document.title = document.title or next((h.title for h in headings(text[:5_000])), "")
    return document


def _from_yaml(text: str) -> Any:
    import yaml

    # Every value stays text, so that `on` and 3.10 are not changed.
    return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))


def read_described(
    text: str, url: str, include_links: bool, warnings: list[str]
) -> Document | None:
    """A notebook or an OpenAPI spec, which say what they are. None for any other text."""
    is_json = text.lstrip()[:1] == "{"
    if not (_JSON_KEYS if is_json else _YAML_KEYS).search(text):
        return None
    with step("Its structure", warnings):
        data = json.loads(text, strict=False) if is_json else _from_yaml(text)
        if "nbformat" in data and ("cells" in data or "worksheets" in data):
            document = read_markdown(f"\n{notebook_markdown(data)}", url, include_links, False)
            document.content_type = "application/x-ipynb+json"
            return document
        if ("openapi" in data or "swagger" in data) and ("paths" in data or "webhooks" in data):
            kind = f"application/openapi+{'json' if is_json else 'yaml'}"
            return read_openapi(data, kind, url, include_links)
    return None


def read_json(text: str, kind: str) -> Document:
    """JSON as it was sent, digit for digit, but with escaped letters spelt out."""
    text = text.strip()
    if escapes := text.count("\\u"):
        check_length(len(text) - 6 * escapes)
        text = _ESCAPES.sub(lambda m: json.loads(f'"{m[1].lower()}"') if m[1] else m[0], text)
    return Document(text, kind)


def _delimiter(text: str) -> str:
    try:
        return csv.Sniffer().sniff(text[:_SNIFFED], _DELIMITERS).delimiter
    except csv.Error:  # one column, or rows of many lengths
        return max(_DELIMITERS, key=text[:_SNIFFED].lstrip().partition("\n")[0].count)


def _lines(text: str) -> Iterator[str]:
    """In blocks, since `StringIO` takes four bytes for each character."""
    blocks = re.finditer(r"(?s).{1,65536}[^\n]*\n?", text)
    return chain.from_iterable(io.StringIO(block[0]) for block in blocks)


def read_csv(text: str, kind: str) -> Document:
    stated = re.match(r"sep=([,;|\t])\n", text)  # Excel's first line
    rows = text[stated.end() :] if stated else text
    try:
        mark = stated[1] if stated else _delimiter(rows)
        reader = partial(csv.reader, delimiter=mark, strict=True)
        check_table(reader(_lines(rows)))
        return Document(pipe_table(reader(_lines(rows))), kind)
    except csv.Error as error:
        return Document(text, kind, warnings=[f"Shown as plain text: not valid CSV ({error})."])
