"""RSS and Atom feeds to Markdown."""

from __future__ import annotations

import html
import io
import re
from typing import Any

import feedparser

from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document
from advent_spiders.reading.formats.xml import parse_xml, read_xml
from advent_spiders.reading.html.to_markdown import html_to_markdown
from advent_spiders.reading.markdown.links import absolute

_UTF8 = {"content-type": "application/xml; charset=utf-8"}


def _title(part: Any) -> str:
    title = part.get("title", "")
    if part.get("title_detail", {}).get("type") != "text/plain":
        title = html_to_markdown(title, "")
    return " ".join(title.split())


def _author(part: Any, version: str) -> str:
    """RSS has one line for it, which feedparser's guess at a name would cut."""
    name = version.startswith("atom") and part.get("authors", [{}])[0].get("name")
    return " ".join((name or part.get("author", "")).split())


def _links(part: Any, base_url: str, relation: str) -> list[str]:
    links = (link for link in part.get("links", ()) if link.get("rel") == relation)
    return [absolute(base_url, link["href"]) for link in links if link.get("href")]


def _content(part: Any, base_url: str, include_links: bool) -> str:
    # A podcast repeats its notes, the second time without their lines and links.
    contents = [each for each in part.get("content", ()) if isinstance(each, dict)]
    contents.sort(key=lambda each: -len(each["value"]))
    texts = (*contents, part.get("summary_detail"), part.get("subtitle_detail"))
    if not (text := next((each for each in texts if each and each["value"]), None)):
        return ""
    source = html.escape(text["value"]) if text["type"] == "text/plain" else text["value"]
    # An entry's own headings belong below its title.
    source = re.sub(r"(?i)<(/?)h([1-6])\b", lambda m: f"<{m[1]}h{min(int(m[2]) + 2, 6)}", source)
    return html_to_markdown(source, base_url, include_links)


def _transcripts(text: str, url: str) -> dict[int, list[list[str]]]:
    """For each item that has any, their languages and addresses. feedparser keeps only one."""
    root, found = parse_xml(text.encode(), encoding="utf-8"), {}
    for place, item in enumerate(() if root is None else root.iter("{*}item", "{*}entry")):
        listed = [each for each in item if str(each.tag).endswith("transcript") and each.get("url")]
        listed.sort(key=lambda each: not re.search("vtt|srt|subrip", each.get("type", "")))
        tracks = ([e.get("language", "")[:35], absolute(url, e.get("url", ""))] for e in listed)
        if usable := [track for track in tracks if track[1].startswith("http")]:
            found[place] = usable
    return found


def read_feed(text: str, kind: str, url: str, include_links: bool) -> Document:
    # Given text, feedparser would take it for a path or an address.
    source = io.BytesIO(text.strip().encode())
    parsed = feedparser.parse(
        source, response_headers=_UTF8, resolve_relative_uris=False, sanitize_html=False
    )
    if not parsed.entries:
        return read_xml(text, kind)
    document = Document("", kind, _title(parsed.feed), _author(parsed.feed, parsed.version))
    document.next_url = next(iter(_links(parsed.feed, url, "next")), "")
    parts = [document.title and f"# {document.title}", _content(parsed.feed, url, include_links)]
    transcripts = _transcripts(text, url) if ":transcript" in text else {}
    document.tracks = next(iter(transcripts.values()), []) if len(transcripts) == 1 else []
    for place, entry in enumerate(parsed.entries):
        title = _title(entry)
        address = [*_links(entry, url, "alternate"), absolute("", entry.get("link", ""))][0]
        media = (absolute(url, e["url"]) for e in entry.get("media_content", ()) if "url" in e)
        day = iso_day(entry.get("published") or entry.get("updated", ""))
        # An entry is a pointer, so its address stays even when links are off.
        addresses = dict.fromkeys((address, *_links(entry, url, "enclosure"), *media))
        parts.append(f"## {title or 'Untitled'}")
        parts.append(" · ".join(filter(None, (day, _author(entry, parsed.version), *addresses))))
        if named := transcripts.get(place):
            parts.append(f"Transcript: {named[0][1]}")
        parts.append(_content(entry, address or url, include_links))
        if address.startswith("http"):
            document.links.append((address, title))
    document.text = "\n\n".join(filter(None, parts))
    return document
