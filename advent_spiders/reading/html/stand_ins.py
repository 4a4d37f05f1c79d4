"""Pages that only stand in for the one asked for, known by their shape and what they declare."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import dropwhile, islice
from urllib.parse import unquote, urlsplit

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from advent_spiders.reading.document import Document, StandIn
from advent_spiders.reading.html.metadata import Facts
from advent_spiders.reading.html.tree import Element, is_within, text_of
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.reading.signs import ERROR_PAGE, SIGN_IN_ADDRESS, SIGN_IN_TITLE, words_of

_FRAME = ("nav", "header", "footer", "aside", "dialog")
_NOT_OWN = frozenset({*_FRAME, "a", "label"})
_NOTICE, _PROMPT, _LONGEST_TEASER = 500, 150, 1_500  # bytes of the page's own words
_FEW_LINKS = 8
# A whole part of a title, or the status among a few words of any language.
_NOT_FOUND = re.compile(
    r"(?:^|\s[|·–—-]\s)\W*(?:(?:[^\W\d]+\W+)?404(?:\W*$|\s?[:|·–—(-]|\s(?:not|page|error))"
    r"|(?:(?:page|file|article|product) )?not found\W*(?:$|\s[|·–—-]\s))"
    r"|^\W*(?:404\W*)?(?:(?:页面|网页|文章|内容)(?:不存在|未找到|没有找到)|找不到(?:该?页面|网页))",
    re.IGNORECASE,
)
_ERROR_PLACE = re.compile(r"(?i)(?<![^\W_])(?:404|not[-_]?found)(?![^\W_])")
_RENDERED_STATUS = re.compile(r'"page":"/404"|"statusCode":404\b')
_STATUS_KEYS = ("prerender-status-code", "render:status_code")


def _size(top: Element, enough: int = _NOTICE) -> int:
    """Bytes of its own words, outside menus and links, counted until there are `enough`."""
    size, waiting = 0, [top]
    while waiting and size <= enough:
        element = waiting.pop()
        texts = (element.text, element.tail if element is not top else "")
        is_own = element.tag not in _NOT_OWN
        size += sum(len(" ".join(text.split()).encode()) for text in texts[not is_own :] if text)
        waiting += element if is_own else ()
    return size


def _is_short(body: Element) -> bool:
    paragraphs = (p for p in body.iter("p") if len(p.text or "") > 100)  # rule most out at once
    found = sum(len(text_of(p)) for p in islice(paragraphs, 9) if not is_within(p, *_NOT_OWN))
    return found <= _NOTICE and _size(body) <= _NOTICE


def _asks_who(form: Element, title: str, url: str) -> bool:
    """Whether a form signs in. One that takes an e-mail address alone may be for a newsletter."""
    inputs = list(form.iter("input"))
    kinds = [field.get("type", "text").lower() for field in inputs]
    typed = [kind for kind in kinds if kind in ("text", "email", "tel", "password")]
    if not 0 < len(typed) <= 3 or form.find(".//pre") is not None or is_within(form, *_FRAME):
        return False
    if "password" in typed:
        return typed.count("password") == 1
    place = urlsplit(url)
    carried = " ".join([form.get("action", ""), *(field.get("value", "") for field in inputs)])
    purposes = " ".join(field.get("autocomplete", "") for field in inputs).split()
    says_so = (
        not {"username", "webauthn"}.isdisjoint(purposes)
        or SIGN_IN_ADDRESS.search(form.get("action", "").partition("?")[0].lower())
        or SIGN_IN_TITLE.search(f"{title} {text_of(form)}".lower())
    )
    # It leads back to the page afterwards.
    leads_back = len(place.path) > 1 and re.search(
        rf"[= ]{re.escape(place.path)}", unquote(carried)
    )
    return len(typed) == 1 and bool(says_so or (leads_back and typed == ["email"]))


def _is_sign_in(body: Element, title: str, url: str) -> bool:
    """The form is all that the page has: no prose follows it."""
    for form in body.iter("form"):
        if _asks_who(form, title, url) and _is_short(body):
            after = (e for box in (form, *form.iterancestors()) for e in box.itersiblings())
            later = [e for e in after if e.tag not in _FRAME]
            is_headed = any(next(e.iter("h1"), None) is not None for e in later)
            return not is_headed and sum(map(_size, later)) <= _PROMPT
    return False


def _leads_home(body: Element, url: str) -> bool:
    """Whether its text offers the home page as the way out."""
    home = absolute(url, "/")
    after = dropwhile(lambda element: element.tag != "h1", body.iter("h1", "a"))
    return any(a.get("href") in ("/", home, home[:-1]) and not is_within(a, *_FRAME) for a in after)


def _is_teaser(body: Element, facts: list[Facts]) -> bool:
    """Sites that count visits declare the same of an article that they give whole."""
    for work in facts:
        if str(work.get("isAccessibleForFree")).lower().rpartition("/")[2] != "false":
            continue
        if "WebSite" in str(work.get("@type")) or "Organization" in str(work.get("@type")):
            continue
        size, whole = _size(body, 100_000), str(work.get("wordCount", ""))
        if whole.isdecimal() and len(whole) < 9 and int(whole):
            return size < 2 * int(whole)  # no language has words so short
        parts = work.get("hasPart")
        for part in parts[:5] if isinstance(parts, list) else [parts]:
            if isinstance(part, dict) and (selector := str(part.get("cssSelector", ""))[:200]):
                with suppress(SelectorError, etree.XPathError):
                    if (
                        sum(_size(e, _LONGEST_TEASER) for e in CSSSelector(selector)(body)[:200])
                        > _LONGEST_TEASER
                    ):
                        return False
        return size < 2 * _LONGEST_TEASER
    return False


def stand_in(
    document: Document,
    body: Element,
    meta: dict[str, list[str]],
    facts: list[Facts],
    html: str,
    url: str,
) -> StandIn | None:
    """`body` holds only what shows, and `document` has its title."""
    path = urlsplit(url).path
    if document.shell or document.redirect:
        return None
    if _is_sign_in(body, document.title, url):
        return StandIn.SIGN_IN
    if _is_teaser(body, facts):
        return StandIn.TEASER
    if _ERROR_PLACE.search(path):
        return None
    root = body.getroottree()
    stated = [e.get("href", "") for e in root.iterfind("head/link[@rel='canonical']")]
    stated = [urlsplit(absolute(url, each)).path for each in (*stated, *meta.get("og:url", ()))]
    statuses = (status for key in _STATUS_KEYS for status in meta.get(key, ()))
    if "404" in statuses or "error404" in body.get("class", "").split():
        return StandIn.NOT_FOUND
    if not path.strip("/") or not _is_short(body):
        return None
    titles = [document.title, root.findtext("head/title") or "", *map(text_of, body.iter("h1"))]
    if (
        any(_NOT_FOUND.search(title[:200]) for title in titles[:4])
        or any(map(ERROR_PAGE.search, stated))
        or _RENDERED_STATUS.search(html)
    ):
        return StandIn.NOT_FOUND
    named = words_of(path.rstrip("/").rpartition("/")[2].partition(".")[0])
    if (
        not named.isdisjoint(words_of(" ".join(titles)))
        or next(body.iter("video", "pre"), None) is not None
    ):
        return None
    if sum(not is_within(link, *_FRAME) for link in islice(body.iter("a"), 500)) > _FEW_LINKS:
        return None
    # A sentence or two within the site's menus, on something else than the address names.
    is_framed = any(is_within(link, *_FRAME) for link in body.iter("a"))
    is_foreign = is_framed and len(named) > 1 and path not in stated and _size(body) < 2 * _PROMPT
    is_doubtful = document.noindex or "/" in stated or is_foreign or _leads_home(body, url)
    return StandIn.DOUBTFUL if is_doubtful else None
