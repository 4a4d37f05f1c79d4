"""What a page states about itself: title, author, date, site and where it goes on."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.tree import Element, is_within, text_of

Facts = dict[str, Any]

_MAX_FIELD = 300
_AUTHOR_KEYS = ("citation_author", "author", "article:author", "dc.creator", "parsely-author")
_DATE_KEYS = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("og:published_time", "dc.date.issued", "dcterms.issued", "dcterms.created", "dc.date"),
    *("pubdate", "publishdate", "publish_date", "publish-date", "parsely-pub-date"),
    *("sailthru.date", "og:release_date", "bytedance:published_time", "date"),
)
_WORK = re.compile(r"Article|Posting|Report|Question|Recipe|Video|WebPage|Review$|HowTo")
_BYLINE = re.compile(r"(?:^|[\s_-])(?:byline|author|author-name)(?:$|\s)", re.IGNORECASE)
_DATELINE = re.compile(
    r"publish|pub-?(?:date|time)|posted|(?:^|[\s_-])(?:date|time)\b", re.IGNORECASE
)
_NOT_PUBLISHED = re.compile(r"updat|modif|edited|comment|更新", re.IGNORECASE)
_NEAR_HEADLINE = 60  # elements


def metas(root: Element) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for meta in root.iter("meta"):
        if content := meta.get("content", "").strip():
            for attribute in ("name", "property", "itemprop"):
                if key := meta.get(attribute):
                    found.setdefault(key.lower(), []).append(content)
    return found


def linked_data(root: Element) -> list[Facts]:
    """The page's top-level JSON-LD objects."""
    found: list[Facts] = []
    for script in root.iter("script"):
        if script.get("type") != "application/ld+json" or not script.text:
            continue
        try:
            data = json.loads(script.text, strict=False)
        except (ValueError, RecursionError):
            continue
        for item in _objects(data):
            found += (item, *_objects(item.get("@graph")), *_objects(item.get("mainEntity"))[:1])
    return found


def _objects(value: object) -> list[Facts]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)
    ]


def _clean(text: str) -> str:
    # JSON may spell half a surrogate pair, which no reply could encode.
    text = html.unescape(text[: 4 * _MAX_FIELD]).encode("utf-8", "ignore").decode()
    return " ".join(text.split())[:_MAX_FIELD]


def _names(value: object, facts: list[Facts]) -> Iterator[str]:
    for item in value[:20] if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            same = (f.get("name") for f in facts if "@id" in item and f.get("@id") == item["@id"])
            item = item.get("name") or next(same, None)
        if isinstance(item, str) and item.strip() and not item.startswith(("http", "@")):
            yield item.strip()


def _key(text: str) -> str:
    return "".join(re.findall(r"\w+", text.casefold()))


def find_headline(body: Element, titles: list[str]) -> Element | None:
    """The heading that shows the page's title."""
    keys = [_key(title) for title in titles]
    first = fuller = best = None
    best_size = 0
    for heading in body.iter("h1", "h2"):
        key = _key(text_of(heading))
        if not key:
            continue
        is_top = heading.tag == "h1"
        if is_top and first is None and heading.find(".//a[@href='/']") is None:
            first = heading
        # A title begins with the page's name more often than with the site's.
        leads = any(k.startswith(key) for k in keys) and heading.find(".//a[@href='/']") is None
        size = len(key) * (2 if is_top else 1) * (4 if leads else 1)
        if size > best_size and any(key in k and (is_top or 2 * len(key) > len(k)) for k in keys):
            best, best_size = heading, size
        elif is_top and fuller is None and any(len(k) > 20 and k[:25] in key for k in keys):
            fuller = heading  # with a price or a label beside the title
    return next((found for found in (best, fuller, first) if found is not None), None)


def _near(headline: Element | None) -> list[Element]:
    """The elements just after the headline, where a byline stands."""
    found: list[Element] = []
    node = headline
    while node is not None and len(found) < _NEAR_HEADLINE:
        for sibling in node.itersiblings():
            for element in sibling.iter():
                found.append(element)
                if len(found) == _NEAR_HEADLINE or len(element.text or "") > 300:
                    return found
        node = node.getparent()
    return found


def _shown_date(near: list[Element]) -> str:
    for element in near:
        names = f"{element.get('class', '')} {element.get('id', '')} {element.get('itemprop', '')}"
        if element.tag == "time" or _DATELINE.search(names):
            text = text_of(element)
            updated = _NOT_PUBLISHED.search(names + text[:20]) and "publish" not in names
            if (
                len(text) < 100
                and not updated
                and (day := iso_day(element.get("datetime") or text))
            ):
                return day
    return ""


def _shown_author(near: list[Element]) -> str:
    for element in near:
        stated = "author" in (element.get("rel"), element.get("itemprop"))
        if stated or _BYLINE.search(element.get("class", "")):
            name = next(filter(None, map(text_of, (*element.iter("a"), element))), "")
            name = re.sub(r"(?i)^(?:(?:written |posted )?by\b:?|作者[:：])\s*", "", name)
            if 1 < len(name) <= 60 and not re.search(r"\d[/:.-]\d", name) and not iso_day(name):
                return name
    return ""


def stated_titles(root: Element, meta: dict[str, list[str]]) -> list[str]:
    titles = [*meta.get("citation_title", ()), *meta.get("og:title", ())]
    title = next((t for t in root.iter("title") if not is_within(t, "svg")), None)
    if title is not None:
        titles.insert(0, title.text or "")
    return [title for title in map(_clean, titles) if title]


def describe(
    document: Document,
    meta: dict[str, list[str]],
    facts: list[Facts],
    titles: list[str],
    headline: Element | None,
) -> None:
    """Fill in the document's title, author, date, site and robots flags."""
    works = [f for f in facts if _WORK.search(str(f.get("@type", "")))]
    works.sort(key=lambda work: "WebPage" in str(work["@type"]))
    near = _near(headline)

    sites = [*meta.get("og:site_name", ()), *meta.get("application-name", ())]
    sites += (name for work in works[:5] for name in _names(work.get("publisher"), facts))
    document.site = _clean(sites[0]) if sites else ""

    shown = _clean(text_of(headline)).rstrip("¶#§ ") if headline is not None else ""
    if shown and any(_key(shown) in _key(t) and 3 * len(shown) >= len(t) for t in titles):
        document.title = shown if _key(shown) != _key(document.site) else titles[0]
    else:
        document.title = titles[0] if titles else shown

    stated = [*(work.get("author") for work in works[:5]), *map(meta.get, _AUTHOR_KEYS)]
    authors = next(filter(None, (list(_names(value, facts)) for value in stated)), [])
    separator = "; " if any("," in name for name in authors) else ", "
    document.author = _clean(separator.join(dict.fromkeys(authors)) or _shown_author(near))

    dates = [str(work.get("datePublished") or work.get("dateCreated") or "") for work in works]
    dates += (meta[key][0] for key in _DATE_KEYS if key in meta)
    document.date = next(filter(None, map(iso_day, dates)), "") or _shown_date(near)

    robots = set(
        re.findall(r"[\w:-]+", ",".join(meta.get("robots", ())).lower().replace(": ", ":"))
    )
    document.noindex = not robots.isdisjoint({"noindex", "none"})
    document.nofollow = not robots.isdisjoint({"nofollow", "none"})
