"""The arguments of `get_page`, and the request that they make for each address."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import quote, urlsplit, urlunsplit

from advent_spiders.arguments import PathText, arg, camel, one_or_many, taken_from
from advent_spiders.calls.steps import Step
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.reading.variant import Fields, Variant
from advent_spiders.urls import ascii_host

MAX_CHARS, MAX_URL_CHARS = 200_000, 8192

_REFID = re.compile(r"[0-9a-f]{12}")
_DOI = re.compile(r"(?:doi:\s*)?(10\.\d{4,9}/\S+)", re.IGNORECASE)
_LINK = re.compile(r"!?\[.*\]\(<?(\S+?)>?(?: \".*\")?\)[,.;]?")
_PAIRS = dict(zip("`\"'<“‘「(*", "`\"'>”’」)*", strict=True))
_BETWEEN = re.compile(
    r"(?:\s*+[,，、;\n]\s*+|\s++)(?=[`\"'<“]*+(?:https?://|\[.{0,200}?\]\()|"
    r"(?<=\s)[`\"']?[\w-]{1,63}+(?:\.[\w-]{1,63}+)++/)"
)
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)


@dataclass(frozen=True)
class PageArguments(Variant):
    """These choose from a text, or say where it goes. One that changes it belongs in `Variant`."""

    url: str = arg(
        "",
        "A URL, a refid from an earlier reply, an arXiv id, a DOI, pypi:NAME, npm:NAME, "
        "crates:NAME or a file's path.",
        most=MAX_URL_CHARS,
        plural="urls",
        after="",
    )
    _: KW_ONLY
    urls: Sequence[str] = arg(
        (), "1-10 of those in one call, instead of url.", most=10, verbatim=True
    )
    highlights: str = arg(
        "", "Return only the passages that best answer this question.", aliases=("query",)
    )
    max_highlights: int = arg(5, "Default 5.", least=1, most=20)
    find: str = arg("", "Return only the text around matches of this.", verbatim=True)
    regex: bool = arg(False, "find is a regular expression.")
    match_case: bool = arg(False, "find respects case.")
    context_chars: int | None = arg(None, "Around each match or passage.", least=0, most=5000)
    max_matches: int | None = arg(None, "Default 20.", least=1, most=50)
    offset: int = arg(0, "Skip this many matches, headings or records.", least=0)
    start_char: int = arg(
        0, "Start here, to continue or to reread a passage.", least=0, aliases=("cursor",)
    )
    end_char: int | None = arg(None, "Stop before this offset.", least=1)
    max_length: int | None = arg(
        None, "Characters per URL. Default: what fits a reply.", least=1, most=MAX_CHARS
    )
    pages: int = arg(
        1, "Also follow its next-page links, for up to 50 pages in all.", least=1, after="fields"
    )
    since: str = arg("", "The refid of an earlier read of url: return only what changed.", most=100)
    screenshot: bool = arg(
        False, "Also return a picture of the first screen, or of a PDF's #page=N.", after="expand"
    )
    prompt: str = arg("", "Have another model answer this from the page.")
    output_file: PathText = arg(
        "", "Write the whole result to this .md, .csv, .xlsx or .json file.", after="archive"
    )
    overwrite: bool = arg(False, "Replace outputFile; an agent's call keeps a copy.")
    use_cache: bool = arg(True, "false fetches afresh. Default true.")
    timeout: float | None = arg(None, "Seconds.", least=0.1, most=43)


@dataclass(frozen=True, kw_only=True)
class PageRequest(PageArguments):
    """One address. The rules between arguments are here, so that each of `urls` fails by itself."""

    may_be_file: bool = False
    """The caller gave it, so it may be a path. A link or a search result never is."""
    collect_links: bool = False
    """Also gather the whole page's links, for a crawl."""
    keep_seconds: float = 0
    """How long the library must keep it, where that is longer than a refid lasts."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """Policy for every request that reading it takes."""
    headers: Mapping[str, str] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    """Only `browser` sets these: `get_page` is declared to change nothing."""

    @classmethod
    def of(cls, url: Any, arguments: PageArguments, **changes: Any) -> PageRequest:
        if not isinstance(url, str) or not url.strip():
            raise invalid("Each of urls must be an address.")
        return taken_from(arguments, cls, url=_unwrapped(url), urls=(), **changes)

    def __post_init__(self) -> None:
        if self.end_char is not None and self.end_char < self.start_char:
            raise invalid("endChar is before startChar.")
        if rendered := [name for name in ("screenshot", "expand", "steps") if getattr(self, name)]:
            if self.render == "never":
                raise invalid(f"{rendered[0]} needs a browser, but `render` is never.")
            vars(self).update(render="always")
        if self.expand and self.archive:
            raise invalid("expand needs the live page, so it does not go with `archive`.")
        check_selectors(self.select, self.named_selectors, self.format)
        if self.pages > 1:
            self._check_pages()
        vars(self).update(since=_unwrapped(self.since).lower())
        if self.since:
            self._check_since()
            vars(self).update(use_cache=False, watched=True)

    def _check_pages(self) -> None:
        if self.is_refid:
            raise invalid("pages needs an address, not a refid.", "Give the reply's nextUrl.")
        if self.archive or self.format in ("html", "data", "product", "bibtex"):
            other = "`archive`" if self.archive else f"format: {self.format}"
            hint = "crawl takes format: product." if self.format == "product" else "Give one."
            raise invalid(f"pages does not go with {other}.", hint)

    def _check_since(self) -> None:
        if not _REFID.fullmatch(self.since):
            raise invalid(f"since is {self.since!r}, but must be the refid of an earlier reply.")
        if self.since == self.url:
            raise invalid("url and `since` are the same refid.", "Give the page's address as url.")
        names = ("highlights", "prompt", "start_char", "end_char")
        others = [f"`{camel(name)}`" for name in names if getattr(self, name)]
        if others or self.format == "outline":
            other = others[0] if others else "format: outline"
            raise invalid(
                f"since does not go with {other}.", "Choose a part with `select` or `find`."
            )

    @property
    def suits_site_readers(self) -> bool:
        """False where the page itself is wanted, not a reader's version of it."""
        whole_page = self.archive or self.render == "always" or self.collect_links
        return self.kept_format == "article" and not whole_page

    @property
    def is_refid(self) -> bool:
        return bool(_REFID.fullmatch(self.url))

    @property
    def fragment(self) -> str:
        return self.url.partition("#")[2]


@lru_cache(maxsize=16)
def check_selectors(select: str, fields: Fields, format: str) -> None:
    if fields and format not in ("article", "full"):
        raise invalid(f"fields gives records, not format: {format}.", "Give one.")
    if select and format in ("product", "bibtex"):
        raise invalid(f"format: {format} reads a whole page, so it takes no `select`.", "Give one.")
    if fields and not select:
        raise invalid("fields needs `select`.", "Give `select` the element that is one record.")
    if select:
        from advent_spiders.reading.records.css import Css

        if Css(select).wants_values and fields:
            raise invalid(
                "With `fields`, `select` names elements.", "Put ::text or ::attr in a field."
            )
        for name, selector in fields:
            Css(selector, f"The field {name}")


def _unwrapped(address: str) -> str:
    """An address without the quotes, backticks, brackets or Markdown link that models put on it."""
    address = address.strip()
    for _ in range(5 if len(address) <= MAX_URL_CHARS else 0):
        if link := _LINK.fullmatch(address):
            address = link[1]
        elif address[:1] in _PAIRS:
            address = address[1:].rstrip(",.;，。").removesuffix(_PAIRS[address[0]]).strip()
    return address.rstrip(">")


def addresses(arguments: PageArguments) -> list[Any]:
    """What `url` or `urls` names. One string may hold a list."""
    given = one_or_many(arguments, "url", "urls")
    if len(given) > 1 or not isinstance(given[0], str) or len(given[0]) > 10 * MAX_URL_CHARS:
        return given
    first, *rest = _BETWEEN.split(given[0].strip().rstrip(",，") if arguments.urls else given[0])
    # In `url`, only a space makes a list: an address may hold others, parted by commas.
    if not rest or not (arguments.urls or re.search(r"\s|[，、]", given[0])):
        return given
    if len(rest) >= 10:
        raise invalid(f"urls has {len(rest) + 1} items, but takes 1 to 10.", "Use several calls.")
    return [first, *rest]


def web_url(text: str) -> str:
    """An address as people write it, as an absolute http(s) URL."""
    from w3lib.url import safe_url_string

    text = re.sub(r"[\t\r\n]", "", text.strip())
    if len(text) > MAX_URL_CHARS:
        raise AdventError(Code.TOO_LARGE, f"url is over {MAX_URL_CHARS} characters.", "Shorten it.")
    if doi := _DOI.fullmatch(text):
        return f"https://doi.org/{quote(doi[1], safe='/:;()')}"
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise AdventError(
            Code.REFUSED,
            f"Only http and https addresses are read, not {scheme[1][:20].lower()}:.",
            "No setting allows other schemes. get_page reads a local file by its path.",
        )
    try:
        parts = urlsplit(text if scheme else f"https://{text.removeprefix('//')}")
        host, _ = ascii_host(parts.hostname or ""), parts.port
        safe_url_string(parts.geturl())  # Scrapy would raise on what this rejects
    except ValueError:
        host = ""
    named = scheme or re.search(r"[.:]", parts.netloc if host else "") or host == "localhost"
    if not named or not re.fullmatch(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f.]*:[0-9a-f:.]+", host):
        raise invalid(
            f"url {text[:80]!r} is not a web address.",
            "Give a URL such as https://example.org/page. To find one, use `web`.",
        )
    return urlunsplit(parts._replace(path=parts.path or "/"))
