"""Which addresses belong to a crawl, and when two of them are the same page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import translate
from functools import cached_property
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, unquote_to_bytes, urljoin, urlsplit

from advent_spiders.urls import ascii_host, is_route, strip_tracking

_NOT_PAGES = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|heic|css|m?js|map|wasm|woff2?|ttf|otf|eot"
    r"|mp[34]|m4[av]|wav|ogg|flac|webm|mov|avi|mkv|flv|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|jar|whl"
    r"|exe|msi|dmg|pkg|deb|rpm|apk|iso|bin|ics|rss|atom)$",
    re.IGNORECASE,
)
# `/wiki/Node.js` and `/blob/main/app.css` are pages; what they turn out to be decides.
_MAY_BE_A_NAME = re.compile(r"/(?:wiki|blob|tags?|topics?|packages?)/")
_SESSION = re.compile(
    r"(?:phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken)=.*|(?:sid|session_?id)=[\w-]{16,}",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)


def without_section(url: str, *, routes: bool) -> str:
    """With `routes`, a fragment that names a page of a single-page site stays."""
    address, _, fragment = url.partition("#")
    return url if routes and is_route(fragment) and fragment.strip("/!") else address


class Address(NamedTuple):
    url: str
    key: bytes
    """Equal for the spellings of one page."""
    refusal: str
    """Why it is no part of the crawl, if it is not."""


@dataclass(frozen=True)
class Scope:
    """One site, with or without `www.` and TLS, and the paths wanted on it."""

    origin: str
    folder: str
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @classmethod
    def around(
        cls,
        asked: str,
        final: str,
        links: Iterable[str],
        include: Sequence[str],
        exclude: Sequence[str],
    ) -> Scope:
        """The scope of a crawl whose start, `asked`, led to `final`, a page with `links`."""
        first, last = urlsplit(asked), urlsplit(final)
        origin, path = f"{last.scheme}://{last.netloc}", unquote(last.path)
        folder = unquote(first.path).rstrip("/") + "/"
        if not path.startswith(folder):
            # Many sites write a folder without its slash; links to pages inside give that away.
            inside = f"{origin}{last.path}/"
            is_folder = any(link.startswith(inside) and link != inside for link in links)
            folder = f"{path}/" if is_folder else path[: path.rfind("/") + 1]
        return cls(origin, folder, tuple(include), tuple(exclude))

    def of_listing(self, url: str) -> Scope:
        """Narrowed to what lies below one listing, without the listings beside it."""
        path = re.sub(r"/index\.\w+$", "", unquote(urlsplit(url).path))
        return replace(self, folder=f"{path.rstrip('/')}/")

    def holding(self, listed: Sequence[str], may_move: bool) -> Scope:
        """Widened to the pages of a list, which may lie anywhere, even on another host."""
        ours = [at.url for url in listed if (at := self.place(url)).refusal != "otherSite"]
        if may_move and listed and not ours and (first := urlsplit(listed[0])).hostname:
            scope = replace(self, origin=f"{first.scheme}://{first.netloc.rpartition('@')[2]}")
            return scope.holding(listed, False)
        folder = self.folder
        for path in (f"{unquote(urlsplit(url).path)}/" for url in ours):
            while not path.startswith(folder):
                folder = folder[: folder.rfind("/", 0, -1) + 1]
        return replace(self, folder=folder)

    def place(self, url: str) -> Address:
        """`url` as the crawl would ask for it."""
        try:
            parts = urlsplit(strip_tracking(url))
            ours = self.holds_site(parts)
        except ValueError:
            ours = False
        if not ours:
            return Address(url, url.encode(errors="replace"), "otherSite")
        path = _PATH_SESSION.sub("", parts.path) or "/"
        if "/." in path or "%2e" in path.lower():
            dotted = re.sub("(?i)%2e", ".", path).lstrip("/")
            path = urlsplit(urljoin(self.origin, f"/{dotted}")).path
        pairs = [pair for pair in parts.query.split("&") if pair and not _SESSION.fullmatch(pair)]
        query = "?" + "&".join(pairs) if pairs else ""
        spelling = f"{path.rstrip('/')}?{'&'.join(sorted(set(pairs))).replace('+', ' ')}"
        route = f"#{parts.fragment}" if is_route(parts.fragment) else ""
        key = unquote_to_bytes((spelling + route.rstrip("/")).encode(errors="replace"))
        refusal = self._refusal(unquote(path), query, unquote(route))
        return Address(self.origin + path + query + route, key, refusal)

    def holds_site(self, parts: SplitResult) -> bool:
        return parts.scheme in ("http", "https") and _site(parts) == self._own_site

    def _refusal(self, path: str, query: str, route: str) -> str:
        spellings = [path, f"{path}/", path + unquote(query)]
        if route:
            spellings += (path + route, f"/{route.lstrip('#!/')}")
        if self.exclude and any(map(self._excluded.match, spellings)):
            return "excluded"
        if self.include:
            inside = any(map(self._included.match, spellings))
        else:
            inside = f"{path}/".startswith(self.folder)
        if not inside:
            return "outOfScope"
        return "notPage" if _NOT_PAGES.search(path) and not _MAY_BE_A_NAME.search(path) else ""

    @cached_property
    def _own_site(self) -> tuple[str, int | None]:
        return _site(urlsplit(self.origin))

    @cached_property
    def _included(self) -> re.Pattern[str]:
        return _globs(self.include)

    @cached_property
    def _excluded(self) -> re.Pattern[str]:
        return _globs(self.exclude)


def _site(parts: SplitResult) -> tuple[str, int | None]:
    port = None if parts.port in (80, 443) else parts.port
    return ascii_host(parts.hostname or "").removeprefix("www."), port


def _globs(globs: Iterable[str]) -> re.Pattern[str]:
    """`*` crosses slashes, a glob covers what lies below it, and a relative one fits any level."""
    forms = set()
    for given in globs:
        glob = unquote(re.sub(r"(?i)^https?://[^/]*", "", given))
        glob = glob if glob.startswith(("/", "*")) else f"*/{glob.removeprefix('./')}"
        # In an address, `?` starts the query.
        glob = glob.replace("?", "[?]")
        for form in (glob, glob.replace("/**/", "/")):
            forms |= {form, f"{form.rstrip('/')}/*"}
    return re.compile("|".join(map(translate, sorted(forms))))
