"""Which way a request leaves: directly, or through a proxy."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from advent_spiders.environment.config import Config, proxy_parts
from advent_spiders.urls import (
    has_public_suffix,
    host_of,
    is_reserved_name,
    origin_of,
    registered_domain,
    within,
)

# Sites that turn away proxies and data centres, by the bare names that DIRECT_DOMAINS takes.
SITES = {
    "sogou": ("sogou.com", "sogoucdn.com"),
    "weixin": ("weixin.qq.com", "weixin.sogou.com"),
    "baidu": ("baidu.com", "bdstatic.com"),
    "bilibili": ("bilibili.com", "b23.tv"),
    "hdslb": ("hdslb.com",),
    "zhihu": ("zhihu.com", "zhimg.com"),
    "csdn": ("csdn.net", "csdnimg.cn"),
    "juejin": ("juejin.cn",),
    "xiaohongshu": ("xiaohongshu.com",),
    "deepseek": ("deepseek.com",),
    "cnki": ("cnki.net", "cnki.com.cn"),
    "dblp": ("dblp.org", "dblp.uni-trier.de"),
    "bocha": ("bochaai.com", "bocha.cn"),
    "zhipu": ("bigmodel.cn",),
}
# Names go to the proxy unresolved: local DNS may be absent or poisoned.
_SCHEMES = {
    "http": "http",
    "https": "https",
    "socks": "socks5h",
    "socks5": "socks5h",
    "socks5h": "socks5h",
    "socks4": "socks4a",
    "socks4a": "socks4a",
}

BYPASS = (
    "To let a request that fails through the proxy go directly, which shows the site the user's "
    "own address, they can set ADVENT_PROXY_STRICT=0, or for one host NO_PROXY."
)
FIX_PROXY = "Start the proxy, or correct HTTPS_PROXY (or HTTP_PROXY, ALL_PROXY, PROXY_URL)."


def usable_proxy(proxy: str) -> str | None:
    """`proxy` as curl wants it, or None if it is not a proxy address."""
    # People write a password as it is, with any `@`, `#` or `/`.
    scheme, user, place = proxy_parts(proxy)
    login = ":".join(quote(unquote(part), safe="") for part in user.split(":", 1))
    try:
        parts = urlsplit(f"{scheme}://{place}")
        if parts.scheme in _SCHEMES and parts.hostname and parts.port != 0:
            return f"{_SCHEMES[parts.scheme]}://{login and f'{login}@'}{parts.netloc}"
    except ValueError:
        pass
    return None


def tunnel_options(proxy: str) -> dict[str, Any]:
    """`proxy` as python-socks wants it."""
    url = (usable_proxy(proxy) or "").replace("socks5h:", "socks5:").replace("socks4a:", "socks4:")
    return {"url": url} | ({} if url.startswith("http") else {"rdns": True})


def shown_proxy(proxy: str) -> str:
    """`proxy` without its credentials."""
    return re.sub(r"^(\w+://)?.*@", r"\1", proxy)


def matches_host(entry: str, host: str, port: int) -> bool:
    """Whether a list entry (`*`, a domain, `host:port`, an address or a range) covers a host."""
    if entry == "*":
        return True
    if named := re.fullmatch(r"(\[.*\]|[^:]+):(\d+)", entry):
        entry = named[1]
        if int(named[2]) != port:
            return False
    entry = entry.strip("[]")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return within(host, entry.lstrip("*.").rstrip("."))


def is_public_name(host: str) -> bool:
    """Whether a host could be on the internet, by its spelling alone."""
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return has_public_suffix(host) or is_reserved_name(host)


class Routes:
    def __init__(self, config: Config) -> None:
        env = config.env
        switches = (env.USE_PROXY, env.ENABLE_STATIC_PROXY)
        self.enabled = not any(text.lower() in {"false", "0", "no", "off"} for text in switches)
        self.strict = config.strict_proxy is True
        self.found = ""
        """A proxy that was discovered, where none is set. It is told of no intranet name."""
        split = env.PROXY_URL or env.AGG_PROXY
        secure, plain, both = env.HTTPS_PROXY, env.HTTP_PROXY, env.ALL_PROXY
        # Each scheme falls back on the other's, or a redirect could step around the proxy.
        self._proxies = {
            "https": split or secure or both or plain,
            "http": split or plain or both or secure,
        }
        self.may_bypass = config.strict_proxy is False or not self.configured
        """Whether what failed through the proxy may go directly."""
        self._exempt = env.NO_PROXY
        self._direct = _domains(env.DIRECT_DOMAINS)
        splits = (split or not self.configured) and not self.strict
        self._mainland = _domains(SITES if splits and "DIRECT_DOMAINS" not in env.values else ())

    @property
    def configured(self) -> str:
        """The proxy that the settings name for HTTPS, if any."""
        return self._proxies["https"] if self.enabled else ""

    def proxy_for(self, url: str, route: str = "", *, led: bool = False) -> str:
        """The proxy that `url` goes through; "" for none.

        `route` is the ladder's choice, `direct` or `proxy`. A request that another site `led` to
        does not leave the user's proxy for the built-in list.
        """
        if route == "direct" and self.may_bypass:
            return ""
        listed = self._direct + ([] if led and self.configured else self._mainland)
        return "" if route != "proxy" and _lists(listed, url) else self.spare_proxy(url)

    def resolves_locally(self, proxy: str) -> bool:
        """Whether the local resolver may hear of a name that goes through `proxy`."""
        return not (self.strict or proxy.lower().startswith("socks"))

    def spare_proxy(self, url: str) -> str:
        """The proxy that `url` may use at all, even if it goes directly first."""
        if not self.may_proxy(url):
            return ""
        found = self.found if self.found and is_public_name(host_of(url)) else ""
        return self._proxies.get(urlsplit(url).scheme) or found

    def may_proxy(self, url: str) -> bool:
        _, host, port = origin_of(url)
        return self.enabled and not any(matches_host(entry, host, port) for entry in self._exempt)

    def prefers_direct(self, url: str) -> bool:
        return _lists(self._direct + self._mainland, url)


def _domains(names: Iterable[str]) -> list[str]:
    return [domain for name in names if name != "none" for domain in SITES.get(name, (name,))]


def _lists(entries: list[str], url: str) -> bool:
    _, host, port = origin_of(url)
    return any(_names_site(entry, host, port) for entry in entries)


@lru_cache(maxsize=4096)
def _names_site(entry: str, host: str, port: int) -> bool:
    if matches_host(entry, host, port):
        return True
    # A bare name stands for the site that registered it, never for a stranger's subdomain.
    return entry in host and registered_domain(host).partition(".")[0] == entry
