"""Links in Markdown: writing, resolving, listing and removing them. Code is left alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from urllib.parse import quote, urljoin

from advent_spiders.reading.markdown.fences import prose_spans

_SCHEMES = ("http://", "https://", "mailto:", "tel:", "ftp://")
_SHORT_BASE, _LEAST_ROOM = 100, 500_000
_ADDRESS = re.compile(r"(?:href|src|data(?:-original)?)\s*=", re.IGNORECASE)
_UNSAFE = {ord(c): f"%{ord(c):02X}" for c in ' <>"`\\|'} | dict.fromkeys(range(32))
# Every repeat is possessive and bounded, so that unclosed brackets cost little.
_ODD = re.compile(r"[\0-\x1f\\]|///")
_EMPTY_SEGMENT = re.compile(r"(?<=[^:/]/)(?=/)")
_BARE_IMAGE = re.compile(r"!\[([^\[\]]*+)\]\(\)")
_CODE = r"(?P<skip>\\.|(?<!`)(?P<ticks>`{1,8}+)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`))"
_LABEL = r"\[(?P<label>(?:[^\[\]\\]|\\.|\[[^\[\]]{0,500}+\]){0,1000}+)\]"
_TARGET = (
    r"\([ \t]{0,9}+(?P<target><[^<>\n]{0,2000}+>|(?:[^()\s]++|\([^()\s]*+\)){0,20}+)"
    r"(?:\s{1,9}+(?:\"[^\"\n]{0,500}+\"|'[^'\n]{0,500}+'))?[ \t]{0,9}+\)"
)
_DEFINITION = (
    r"^ {0,3}\[(?P<name>[^\^\[\]\n][^\[\]\n]{0,500}+)\]:[ \t]*+(?P<url>\S*?[/#.]\S*+)"
    r"(?:[ \t]++[\"'(].*+)?[ \t\r]*+$\n?"
)


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    reference = r"\[(?P<ref>[^\[\]\n]{0,500}+)\]"
    # The look-ahead only saves time.
    inline = rf"(?=[\\`!\[])(?:{_CODE}|(?P<bang>!?){_LABEL}(?:{_TARGET}|{reference})?)"
    return re.compile(inline), re.compile(_DEFINITION, re.MULTILINE)


def absolute(base_url: str, href: str) -> str:
    """`href` as an absolute address, or "" if it is a script, inline data or malformed."""
    url = href.strip()
    if _ODD.search(url):
        url = _as_browsers_read(url)
    if not url.startswith(("https://", "http://")) or "[" in url:
        try:
            # `urljoin` drops a path's empty segments, which servers tell apart.
            url = urljoin(_EMPTY_SEGMENT.sub("\0", base_url), _EMPTY_SEGMENT.sub("\0", url))
        except ValueError:
            return ""
        url = url.replace("\0", "")
    return url if url[:8].lower().startswith(_SCHEMES) else ""


def _as_browsers_read(href: str) -> str:
    href = re.sub(r"[\t\r\n]|^[\0- ]+|[\0- ]+$", "", href)
    path = re.split(r"[?#]", href, maxsplit=1)[0]
    return re.sub(r"(?i)^(https?:)?///+", r"\1//", path.replace("\\", "/")) + href[len(path) :]


def as_sent(url: str, encoding: str) -> str:
    """A browser writes a link's query in the encoding of its page."""
    head, mark, query = url.partition("?")
    if query.isascii() or encoding.startswith("utf"):
        return url

    def encoded(found: re.Match[str]) -> str:
        return quote(found[0].encode(encoding, "xmlcharrefreplace"))

    return head + mark + re.sub(r"[^\0-\x7f]+", encoded, query)


def affordable_base(base_url: str, html: str) -> str:
    """`base_url`, or "" if to repeat it in each of the page's links would swell the text."""
    room = max(10 * len(html), _LEAST_ROOM)
    if len(base_url) > _SHORT_BASE and len(base_url) * html.count("=") > room:
        links = len(_ADDRESS.findall(html))
        return base_url if len(base_url) * links <= room else ""
    return base_url


def _balanced(text: str, opening: str, closing: str) -> bool:
    """Whether the brackets of `text` pair up without nesting."""
    if opening not in text and closing not in text:
        return True
    marks = "".join(c for c in text if c in (opening, closing))
    return marks == (opening + closing) * (len(marks) // 2)


def link(label: str, url: str) -> str:
    """A Markdown link that neither its label nor its address can break out of."""
    url = url.translate(_UNSAFE)
    if not _balanced(url, "(", ")"):
        url = url.replace("(", "%28").replace(")", "%29")
    if not _balanced(label, "[", "]"):
        label = re.sub(r"(?<!\\)([\[\]])", r"\\\1", label)
    if label.endswith("\\"):
        label += " "
    return f"[{label}]({url})"


def plain(text: str) -> str:
    """`text` from a page, made unable to read as a link."""
    return text.replace("](", "]\\(")


def link_list(links: Iterable[tuple[str, str]]) -> str:
    """(URL, text) pairs as a Markdown list."""
    return "\n".join(f"- {link(plain(text or url), url)}" for url, text in links)


def _rewrite(markdown: str, write: Callable[[bool, str, str], str]) -> str:
    """Replace each link and image by `write(is_image, label, target)`."""
    if "](" not in markdown and "]:" not in markdown:
        return markdown
    inline, definition = _patterns()
    spans = prose_spans(markdown)
    defined: dict[str, str] = {}

    def define(match: re.Match[str]) -> str:
        defined.setdefault(match["name"].casefold(), match["url"])
        return ""

    def replace(match: re.Match[str]) -> str:
        if match["skip"]:
            return match[0]
        label, target = match["label"], match["target"]
        if target is None:
            target = defined.get((match["ref"] or label).casefold())
        if "[" in label:
            label = inline.sub(replace, label)
        if target is None:
            return f"{match['bang']}[{label}]{match.string[match.end('label') + 1 : match.end()]}"
        return write(bool(match["bang"]), label, target.strip("<>"))

    prose = [markdown[start:end] for start, end in spans]
    prose = [definition.sub(define, text) if "]:" in text else text for text in prose]
    parts: list[str] = []
    position = 0
    for (start, end), text in zip(spans, prose, strict=True):
        parts += (markdown[position:start], inline.sub(replace, text))
        position = end
    return "".join(parts)


def strip_links(markdown: str) -> str:
    """Links become their text, and images keep only their description."""
    return _rewrite(markdown, _unlinked)


def _unlinked(image: bool, label: str, _: str) -> str:
    return f"![{label}]()" if image else label


def resolve_links(markdown: str, base_url: str) -> str:
    """Every link and image, with its address made absolute."""

    def write(image: bool, label: str, target: str) -> str:
        url = absolute(base_url, target) if target else ""
        return "!" * image + link(label, url) if url or (image and label) else label

    return _rewrite(markdown, write)


def take_links(markdown: str, base_url: str) -> tuple[str, list[tuple[str, str]]]:
    """What `strip_links` gives, and the (URL, text) of each distinct web link."""
    found: dict[str, str] = {}

    def write(image: bool, label: str, target: str) -> str:
        if not image and (url := absolute(base_url, target)).startswith("http"):
            found.setdefault(url, " ".join(_BARE_IMAGE.sub(r"\1", label).split()))
        return _unlinked(image, label, target)

    return _rewrite(markdown, write), list(found.items())
