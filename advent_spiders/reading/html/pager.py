"""Where a listing, a thread or an article goes on. The next *article* does not count."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import unquote, urldefrag

from advent_spiders.reading.html.tree import Element, raw_text, text_of
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.urls import host_of, strip_tracking

_PAGE = r"(?:current_?)?pag(?:e|ed|ina|en_\d)(?:[_\[]?(?:n[or]?|num|number|index)\]?)?|seite|p[gn]"
_COUNTER = re.compile(
    rf"[?&;](?:[\w.]*[_.-])?(?:(?:{_PAGE})|(?P<skips>(?:limit)?start(?:_?at|_?index)?|offset|skip))=(?P<n>\d{{1,7}})\b"
    rf"|[?&]p=(?P<p>\d{{1,2}})\b|[/_,-](?:{_PAGE})[/_=-]?(?P<m>\d{{1,5}})(?=[/?]|\.\w+(?:\?|$)|$)",
    re.IGNORECASE,
)
_CURSOR = re.compile(
    r"[?&][\w.-]*(?:(?:after|cursor|next|page_?token|max_id|updated-max)=|offset=\d{8})",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\D{0,8}?([1-9]\d{0,4})\D{0,3}")
_FORWARD = re.compile(
    r"(?:^|[^<«‹←])\s*[>›»→▶►⟩❯]$|^\W*(?:next|older)(?: (?:page|posts|entries|\d+))?\W*$"
    r"|^\W*(?:下一?[页頁]|次のページ|次へ|다음)",
    re.IGNORECASE,
)
_NEXT, _CURRENT, _DISABLED = (
    re.compile(rf"(?<![a-z])(?:{names})", re.IGNORECASE)
    for names in ("next|older", "current|active|selected", "disabled")
)
_STATES = ("aria-current", "aria-disabled")
_DATED = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DIGIT, _FIGURES = re.compile(r"\d"), re.compile(r"\d+")
_LONGEST_ADDRESS = 4000
_LARGEST_PAGER, _MOST_LINKS = 400, 300  # characters; links that are looked at closely


class _Address(NamedTuple):
    """An address as what it lists, and the page's number or offset where a name tells it."""

    stem: tuple[str, frozenset[str]]
    number: int | None
    skips: bool

    @classmethod
    def of(cls, url: str) -> _Address:
        url, count = unquote(strip_tracking(url)), None
        if found := _COUNTER.search(url):
            count = int(found["n"] or found["p"] or found["m"])
            url = f"{url[: found.start()]}{found[0][0] * (found[0][0] == '?')}{url[found.end() :]}"
        path, _, query = url.partition("?")
        path = re.sub(r"^\w+://[^/]*|(?:/index)?(?:\.\w{3,5})?$", "", path).rstrip("/")
        pairs = frozenset(pair for pair in query.split("&") if pair.partition("=")[2])
        return cls((path, pairs), count, bool(found and found["skips"]))

    def lists_the_same(self, other: _Address) -> bool:
        """A later page may spell out its order and size, which the first leaves unsaid."""
        mine, its = self.stem[1], other.stem[1]
        return self.stem[0] == other.stem[0] and (mine <= its or its <= mine)


def _marks(link: Element) -> str:
    """What the link's markup, or that of a wrapper around it alone, calls it."""
    parent = link.getparent()
    boxes = [link, *link[:2], *([parent] if parent is not None and len(parent) == 1 else [])]
    said = [value for box in boxes for name, value in box.items() if name in ("class", "id", "rel")]
    said += [name for name in _STATES if link.get(name, "false") != "false"]
    return " ".join(said)


def _points_forward(link: Element, label: str) -> bool:
    if "prev" in link.get("rel", "").lower():
        return False
    for name in (
        label,
        link.get("aria-label"),
        link.get("title"),
        *[e.get("alt") for e in link[:2]],
    ):
        if name and len(name) < 30 and _FORWARD.search(name):
            return True
    marks = _marks(link).lower()
    return ("next" in marks or "older" in marks) and bool(_NEXT.search(marks))


def _is_one_on(url: str, target: str) -> bool:
    """`story.html`, then `story_2.html`, then `story_3.html`, under whatever name."""
    here, there = (re.findall(r"\d+|[^\W\d_]+", unquote(u).lower())[1:] for u in (url, target))
    same = next((n for n, (a, b) in enumerate(zip(here, there, strict=False)) if a != b), len(here))
    added = there[same : same + len(there) - len(here)]
    if added and here[same:] == there[same + len(added) :]:
        return added[-1] == "2" and len(added) < 3
    if len(here) != len(there) or same == len(here) or here[same + 1 :] != there[same + 1 :]:
        return False
    # A long number is an id, and one after a year a date: their successors are other things.
    is_count = here[same].isdecimal() and len(here[same]) < 3
    is_count = is_count and not _DATED.search(" ".join(here[max(same - 2, 0) : same]))
    return is_count and there[same] == str(int(here[same]) + 1)


class _Pager:
    def __init__(self, base_url: str, url: str) -> None:
        self._base_url, self._url = base_url, urldefrag(url).url
        self._here, self._host = _Address.of(self._url), host_of(url).removeprefix("www.")

    def target(self, link: Element) -> str:
        """Where it leads, if that is another page of this site."""
        href = link.get("href", "#").strip()
        url = "" if href.startswith("#") else absolute(self._base_url, href).partition("#")[0]
        if not url.startswith("http") or host_of(url).removeprefix("www.") != self._host:
            return ""
        return "" if _Address.of(url) == self._here or _DISABLED.search(_marks(link)) else url

    def _place(self, there: _Address) -> int:
        """This page's number as `there` counts: the first is page one, or offset nought."""
        return int(not there.skips) if self._here.number is None else self._here.number

    def is_kin(self, target: str) -> bool:
        return self._here.lists_the_same(_Address.of(target)) or _is_one_on(self._url, target)

    def by_numbers(self, links: list[Element]) -> Iterator[str]:
        """In a row of page numbers, the one after that which leads nowhere."""
        for box in _rows_of(links):
            row = list(self._numbers(box))
            counted = {number for number, target in row if target}
            for (number, here), (following, target) in pairwise(row):
                if here or not target or following != number + 1:
                    continue
                # Sizes and days count up too, but have no arrow, and need not start at one.
                arrows = (a for a in box.iter("a") if not _DIGIT.search(text_of(a)))
                figures = {int(each[:9]) for each in _FIGURES.findall(target)}
                is_paged = _Address.of(target).number is not None
                if (is_paged or any(self.target(a) == target for a in arrows)) or (
                    (number == 1 or 1 in counted) and following in figures
                ):
                    yield target

    def _numbers(self, element: Element) -> Iterator[tuple[int, str]]:
        if element.tag == "a":
            if found := _NUMBER.fullmatch(text_of(element)):
                yield (
                    int(found[1]),
                    "" if self._is_current(element, found[1]) else self.target(element),
                )
            return
        own = element.get("value", "") if element.tag == "input" else element.text
        yield from ((int(each[:9]), "") for each in _FIGURES.findall(own or ""))
        for child in element if element.tag != "select" else ():
            yield from self._numbers(child)
            yield from ((int(each[:9]), "") for each in _FIGURES.findall(child.tail or ""))

    def _is_current(self, link: Element, number: str) -> bool:
        there = _Address.of(self.target(link))
        if number == "1" and self._here.number is None and there.stem == self._here.stem:
            return True
        is_later = there.number is not None and there.number > self._place(there)
        return not is_later and bool(_CURRENT.search(_marks(link)))

    def by_label(self, links: list[Element]) -> Iterator[str]:
        """A link that says "next", or is an arrow, and has the address of a later page."""
        for link in links:
            if not (target := self.target(link)):
                continue
            there, is_stated = _Address.of(target), "next" in link.get("rel", "").lower()
            if _is_one_on(self._url, target) or (there.number is None and _CURSOR.search(target)):
                yield target
            if there.number is None:
                continue
            step = there.number - self._place(there)
            is_unsure = there.skips or self._here.number is None  # some sites count from nought
            if (step == 1 or (step > 0 and there.skips) or (is_unsure and step == 0)) and (
                is_stated or there.stem[0] == self._here.stem[0] or _NEXT.search(_marks(link))
            ):
                yield target

    def by_address(self, links: list[Element]) -> Iterator[str]:
        """This address with the next number, whatever the link's language."""
        later: dict[int, str] = {}
        for link in links:
            there = _Address.of(target := self.target(link))
            if there.number is not None and self._here.lists_the_same(there):
                step = there.number - self._place(there)
                if step > 0 and (there.skips or there.stem[1] >= self._here.stem[1]):
                    later.setdefault(step if not there.skips else -step, target)
        if 1 in later:
            yield later[1]
        elif later and max(later) < 0:
            yield later[max(later)]


def _rows_of(links: list[Element]) -> list[Element]:
    """The boxes that hold a numbered link and those around it."""

    @cache
    def size(box: Element) -> int:
        words = raw_text(box).split(None, _LARGEST_PAGER) if len(box) <= 200 else None
        return _LARGEST_PAGER + 1 if words is None else len(" ".join(words))

    @cache
    def row_from(parent: Element) -> Element | None:
        row = None
        for box in (parent, *islice(parent.iterancestors(), 3)):
            if box.tag == "tr" and len(box) == 7 and box.getnext() is not None:
                return None  # a week
            if size(box) > _LARGEST_PAGER or (row is not None and size(box) > size(row) + 40):
                break
            row = box if len(_FIGURES.findall(" ".join(map(str, box.itertext())))) > 1 else None
        return row

    rows = (row_from(link.getparent()) for link in links)
    return list(dict.fromkeys(row for row in rows if row is not None))


def next_url(root: Element, base_url: str, url: str) -> str:
    numbered: list[Element] = []
    labelled: list[Element] = []
    counted: list[Element] = []
    for link in root.iter("link", "a"):
        href = link.get("href", "")
        if "?" not in href and not _DIGIT.search(href):  # a later page has a number or a cursor
            continue
        if len(href) > _LONGEST_ADDRESS:
            continue
        if link.tag == "link":
            labelled += [link] * ("next" in link.get("rel", "").lower().split())
        elif len(link) < 4 and len(label := text_of(link)) < 40:
            if _NUMBER.fullmatch(label):
                numbered.append(link)
            elif _points_forward(link, label):
                labelled.append(link)
            if _COUNTER.search(f"/{href}"):
                counted.append(link)
    pager = _Pager(base_url, url)
    found = [*pager.by_numbers(numbered[-_MOST_LINKS:]), *pager.by_label(labelled[-_MOST_LINKS:])]
    # A box beside the content may have a pager of its own.
    kin = next(filter(pager.is_kin, found), "")
    # A menu may number its pages too, but names each in words.
    in_words = {link.get("href") for link in counted if not _DIGIT.search(text_of(link))}
    shaped = pager.by_address(counted[-_MOST_LINKS:] if len(in_words) < 5 else [])
    return kin or next(shaped, "") or next(iter(found), "")
