"""Cookies and their domains, as people paste them."""

from __future__ import annotations

import json
import math
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import Any

from advent_spiders.errors import AdventError, invalid
from advent_spiders.stores.cookies.jar import Cookie, well_formed
from advent_spiders.urls import host_of, is_public_suffix, within

MAX_NAMES, MAX_BYTES = 50, 8192

ALIASES = {
    **dict.fromkeys(("sogou", "weixin", "weixin_sogou", "sogou_weixin"), "sogou.com"),
    **dict.fromkeys(("bilibili", "bili"), "bilibili.com"),
    **dict.fromkeys(("xiaohongshu", "xhs"), "xiaohongshu.com"),
    **dict.fromkeys(("x", "twitter"), "x.com"),
    "zhihu": "zhihu.com",
    "csdn": "csdn.net",
    "juejin": "juejin.cn",
}
KEY_COOKIES = {
    "zhihu.com": ("z_c0", "d_c0"),
    "bilibili.com": ("SESSDATA",),
    "sogou.com": ("SNUID",),
    "x.com": ("auth_token", "ct0"),
}
"""The cookies without which a site's login does not work."""

SOGOU_NAMES = ("SNUID", "SUV", "SUID", "ABTEST", "IPLOC", "cuid", "PHPSESSID")

_OWNERS = {
    "bilibili.com": "sessdata buvid3 buvid4 bili_jct bili_ticket dedeuserid dedeuserid__ckmd5 sid",
    "zhihu.com": "d_c0 z_c0 __zse_ck",
    "sogou.com": "snuid suv suid abtest iploc",
}


def cookie_domain(text: str) -> str:
    """The domain that `text` (an alias, a domain or a URL) names."""
    text = ALIASES.get(text.strip().lower(), text.strip())
    domain = host_of(text if "//" in text else f"//{text}").lstrip(".")
    if domain != "localhost" and not re.fullmatch(r"[a-z0-9_-]+(\.[a-z0-9_-]+)+", domain):
        raise invalid(
            "domain must be a domain such as bilibili.com, or one of: "
            f"{', '.join(sorted(ALIASES))}."
        )
    if is_public_suffix(domain):
        raise invalid(
            f"domain {domain} is a public suffix, so its cookies would go to strangers' sites.",
            f"Name the site itself, such as example.{domain}.",
        )
    # These sites set their logins for the whole domain, whichever host the user was on.
    return domain.removeprefix("www.") if domain.removeprefix("www.") in KEY_COOKIES else domain


def header_pairs(header: str) -> dict[str, str]:
    """The well-formed cookies of a `Cookie` header."""
    pairs = (part.partition("=") for part in header.split(";"))
    found = {name.strip(): value.strip() for name, equals, value in pairs if equals}
    return {name: value for name, value in found.items() if well_formed(name, value)}


def as_header(cookies: dict[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in cookies.items())


def by_owner(header: str) -> tuple[dict[str, dict[str, str]], list[str]]:
    """FETCH_COOKIES by the domain that each name belongs to, and the names of no known site."""
    owned: dict[str, dict[str, str]] = {}
    unknown = []
    for name, value in header_pairs(_bare_header(header)).items():
        owner = next((site for site, names in _OWNERS.items() if name.lower() in names.split()), "")
        if owner:
            owned.setdefault(owner, {})[name] = value
        else:
            unknown.append(name)
    return owned, unknown


def is_for_http(text: str, named: str) -> bool:
    """Whether the site was `named` with `http://`, or else a cURL command's address has that."""
    address = named.strip() if "//" in named else _curl_address(_curl_words(_unfenced(text)))
    return address.lower().startswith("http://")


def _unfenced(text: str) -> str:
    return re.sub(r"(?m)^```\w*\s*$", "", text.lstrip("\ufeff")).strip()


def parse_pasted(text: str, domain: str) -> tuple[list[Cookie], list[str]]:
    """The cookies for `domain` in a header, a cURL command or an export, and warnings."""
    text = _unfenced(text)
    if text.startswith(("[", "{")):
        found = [from_export(row, domain) for row in _json_rows(text)]
    elif not (found := _netscape_rows(text)):
        found = _header_rows(_curl_header(text, domain) or _bare_header(text), domain)

    cookies: dict[tuple[str, str, str], Cookie] = {}
    left_out = {"for another domain": 0, "expired": 0, "malformed": 0}
    for cookie in found:
        if not well_formed(cookie.name, cookie.value):
            left_out["malformed"] += 1
        elif cookie.expired:
            left_out["expired"] += 1
        elif not (own := cookie.confined(domain)):
            left_out["for another domain"] += 1
        elif (key := (own.name, own.domain, own.path)) not in cookies or own is cookie:
            cookies[key] = own
    notes = [f"{count} {why}" for why, count in left_out.items() if count]
    if not cookies:
        raise _unreadable(f"holds no cookie for {domain}" + "".join(f"; {n}" for n in notes))
    return list(cookies.values()), [f"Cookies left out: {note}." for note in notes]


def from_export(given: Mapping[str, Any], domain: str = "") -> Cookie:
    """A cookie as a browser or an extension writes it. One that names no host is `domain`'s."""
    row = {name.lower(): value for name, value in given.items()}
    host = str(row.get("domain") or "").strip().lower()
    # A browser marks a cookie for subdomains with a dot. A list written by hand says nothing.
    by_browser = bool(host) and not row.keys().isdisjoint({"secure", "httponly", "samesite"})
    host_only = row.get("hostonly", by_browser and not host.startswith("."))
    return Cookie(
        str(row["name"] or ""),
        str(row["value"]),
        host.lstrip(".") or domain,
        path if (path := str(row.get("path"))).startswith("/") else "/",
        _is_true(host_only),
        _is_true(row.get("secure")),
        _expiry(row.get("expirationdate") or row.get("expires") or row.get("expiry")),
    )


def _header_rows(header: str, domain: str) -> list[Cookie]:
    pairs = [part.partition("=") for part in header.split(";") if part.strip()]
    rows = [
        Cookie(name.strip() * bool(sign), v.strip(), domain, host_only=False)
        for name, sign, v in pairs
    ]
    # Code that holds a header, such as "Copy as fetch", would give all of it but the first cookie.
    in_code = len(rows) > 1 and re.search(r"[\s\"']", rows[0].name)
    if in_code or re.search(r"[\x00-\x08\x0a-\x1f\x7f]", header):
        raise _unreadable("has a line that fits none of the known forms")
    return rows


def _curl_words(text: str) -> list[str]:
    """The words of a browser's "Copy as cURL", for bash or cmd; none if it is no such command."""
    if not re.match(r"curl(\.exe)?\s", text, re.IGNORECASE):
        return []
    if '^"' in text or re.search(r"\^\r?\n", text):
        text = re.sub(r"(?s)\^(.)", r"\1", text)

    def plain(quoted: re.Match[str]) -> str:
        return shlex.quote(quoted[1].encode("latin-1", "backslashreplace").decode("unicode_escape"))

    try:
        return shlex.split(
            re.sub(r"(?<=\s)\$'((?:[^'\\]|\\.)*)'", plain, text).replace("\\\n", " ")
        )
    except ValueError:
        raise _unreadable("is a cURL command that is cut off") from None


def _curl_address(words: list[str]) -> str:
    found = (word for flag, word in pairwise(words) if flag not in ("-e", "--referer"))
    return next((word for word in found if re.match("https?://", word)), "")


def _curl_header(text: str, domain: str) -> str:
    if not (words := _curl_words(text)):
        return ""
    host = host_of(_curl_address(words)) or domain
    if not (within(host, domain) or within(domain, host.removeprefix("www."))):
        raise _unreadable(f"is a cURL command for {host}, not {domain}")
    found = []
    for flag, value in pairwise(words):
        if flag in ("-b", "--cookie"):
            found.append(value)
        elif flag in ("-H", "--header") and value.lower().startswith("cookie:"):
            found.append(value.partition(":")[2])
    if not found:
        raise _unreadable("is a cURL command with no cookies")
    return "; ".join(found)


def _unreadable(problem: str) -> AdventError:
    return invalid(
        f"cookies {problem}.",
        "Paste a Cookie header (name=value; name=value), a cURL command, a cookies.txt file, or a "
        "browser extension's JSON export. Nothing stored was changed.",
    )


def _bare_header(text: str) -> str:
    if line := re.search(r"^\s*cookie\s*:\s*(.+(?:(?<=;)\s*\n.+)*)", text, re.I | re.M):
        text = line[1]
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    return re.sub(r";\s+|\s*\n\s*(?=[^\s=;:]+=)", "; ", text)


def _netscape_rows(text: str) -> list[Cookie]:
    # Editors and chat windows turn the tabs into spaces.
    row = re.compile(
        r"(?:#HttpOnly_)?(?P<domain>[^\s#]+)\s+(?P<wide>TRUE|FALSE)\s+(?P<path>\S+)\s+"
        r"(?P<secure>TRUE|FALSE)[ \t]+(?P<expires>-?[\d.]*)[ \t]+(?P<name>\S+)[ \t]*(?P<value>.*)",
        re.IGNORECASE,
    )
    lines = [line for line in text.splitlines() if not re.match(r"\s*($|#(?!HttpOnly_))", line)]
    found = [row.fullmatch(line.strip()) for line in lines]
    # A row that cannot be read has no name, so it is counted as malformed.
    return [
        from_export(m.groupdict() | {"hostonly": not _is_true(m["wide"])})
        if m
        else Cookie("", "", "")
        for m in (found if any(found) else ())
    ]


def _json_rows(text: str) -> list[dict[str, Any]]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise _unreadable("starts like JSON but is not valid JSON") from None
    if isinstance(data, dict):
        if isinstance(data.get("cookies"), list):
            data = data["cookies"]
        elif {"name", "value"} <= {key.lower() for key in data}:
            data = [data]
        else:
            data = [{"name": name, "value": value} for name, value in data.items()]
    rows = [{k.lower(): v for k, v in row.items()} for row in data if isinstance(row, dict)]
    return [row for row in rows if "name" in row and isinstance(row.get("value"), str | int)]


def _is_true(value: Any) -> bool:
    return str(value).lower() in ("true", "1")


def _expiry(value: Any) -> float | None:
    """Seconds, milliseconds or an ISO time. Exports write a session's end as 0 or -1."""
    with suppress(TypeError, ValueError, OverflowError):
        seconds = float(value)
        return (seconds / 1000 if seconds > 1e12 else seconds) if 0 < seconds < math.inf else None
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(str(value)).timestamp()
    return None
