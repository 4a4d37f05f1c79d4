"""Small facts about addresses, shared by every layer."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus, urlsplit, urlunsplit

if TYPE_CHECKING:
    from tldextract import TLDExtract

_TRACKING = re.compile(
    r"utm_.*|pk_.*|ops_request_misc|spm|spm_id_from|fbclid|gclid|gclsrc|gbraid|wbraid|msclkid"
    r"|msockid|yclid|dclid|twclid|igshid|srsltid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok"
    r"|share_token|share_source|share_medium|wxshare|vd_source|ncid|from_source|s_from|seid"
)
# These select content elsewhere (a branch, a date range), so they go only where they track.
_TRACKING_AT = {
    "csdn.net": {"request_id", "biz_id", "from"},
    "bilibili.com": {"from"},
    "juejin.cn": {"from"},
    "qq.com": {"from"},
    "weibo.com": {"from"},
    "amazon.com": {"ref", "ref_"},
    "producthunt.com": {"ref"},
}


def ascii_host(name: str) -> str:
    """A host name in lower case and punycode, without a final dot."""
    name = name.lower().rstrip(".")
    try:
        return name if name.isascii() else name.encode("idna").decode()
    except UnicodeError:
        return name


@lru_cache(maxsize=512)
def host_of(url: str) -> str:
    try:
        return ascii_host(urlsplit(url).hostname or "")
    except ValueError:
        return ""


def origin_of(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, host_of(url), parts.port or (443 if parts.scheme == "https" else 80)


def root_of(url: str) -> str:
    """`url` up to its path, as it is written."""
    return "{}://{}".format(*urlsplit(url))


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def within(host: str, domain: str) -> bool:
    """Whether `host` is `domain` or one of its subdomains."""
    return host == domain or host.endswith(f".{domain}")


def is_web_url(url: str) -> bool:
    return url[:8].lower().startswith(("http://", "https://")) and bool(host_of(url))


def is_route(fragment: str) -> bool:
    """Whether a fragment names a page of a single-page site (`#/a`, `#!a`), not a section."""
    return fragment.startswith(("/", "!"))


def page_address(url: str) -> str:
    """`url` without credentials or a fragment, unless that is a route."""
    parts = urlsplit(url)
    route = parts.fragment if is_route(parts.fragment) else ""
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment=route))


def strip_tracking(url: str) -> str:
    """`url` without its tracking parameters. The rest keep their order and spelling."""
    if "?" not in url:
        return url
    parts, host = urlsplit(url), host_of(url)
    local = next((names for site, names in _TRACKING_AT.items() if within(host, site)), set())

    def tracks(pair: str) -> bool:
        name = unquote_plus(pair.partition("=")[0]).lower()
        return name in local or bool(_TRACKING.fullmatch(name))

    pairs = parts.query.split("&")
    kept = [pair for pair in pairs if not tracks(pair)]
    return url if kept == pairs else urlunsplit(parts._replace(query="&".join(kept)))


@lru_cache(maxsize=2048)
def page_key(url: str) -> str:
    """Equal for addresses of one page, whatever their scheme, `www.`, fragment or tracking."""
    from w3lib.url import canonicalize_url

    try:
        parts = urlsplit(canonicalize_url(strip_tracking(url)))
    except ValueError:
        return url  # one engine's malformed link must not fail the search
    host = re.sub(r"^www\.|:(80|443)$", "", parts.netloc)
    route = fragment if is_route(fragment := urlsplit(url).fragment) else ""
    return f"{host}{parts.path.rstrip('/')}?{parts.query}#{route.rstrip('/')}"


@cache
def suffix_list() -> TLDExtract:
    from tldextract import TLDExtract

    # The bundled list: fetching a newer one would go around Scrapy.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


@lru_cache(maxsize=1024)
def is_public_suffix(domain: str) -> bool:
    """Whether strangers register names under `domain`, as under `com` or `github.io`."""
    return suffix_list()(domain).suffix == domain


@lru_cache(maxsize=1024)
def registered_domain(host: str) -> str:
    """`sogou.com` for `weixin.sogou.com`; the host itself where no registry is known."""
    return suffix_list()(host).top_domain_under_public_suffix or host


@lru_cache(maxsize=1024)
def has_public_suffix(host: str) -> bool:
    """False for a name such as `wiki.corp`, which only a private network can know."""
    return bool(suffix_list()(host).suffix)


def is_reserved_name(host: str) -> bool:
    """RFC 6761 has programs treat these as ordinary names, though no registry has them."""
    return host.endswith((".example", ".test"))
