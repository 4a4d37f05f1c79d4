"""Tokens and signatures in addresses: what gives access to whoever holds the address."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from advent_spiders.urls import host_of

# Also inside another address, as in `?next=%2Fa%3Ftoken%3D…`.
_NAME = re.compile(r"(?i)(?:[?&#;]|%3F|%26|%23)((?:[\w.\[\]-]|%5[BD]){1,60})(?:=|%3D)")
_VALUE = re.compile(r"(?:(?!%26)[^\s&#\"'<>()\\])*+")
_SIGNED_CLAIMS = re.compile(r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+")
# Names are compared in lower case, without their punctuation.
_CREDENTIAL = re.compile(
    r".+token|.*(signature|secret|passw(or)?d|credential|hmac|jwt)"
    r"|.*(api|access|auth|private|session|share|license)key|samlresponse"
)
_SWITCH = re.compile(r"(?i)|[01]|true|false|yes|no|on|off")
_PAGING = re.compile(
    r"(page|paging|pagination|next|prev|previous|continuation|cursor|resumption|sync)+(token|key)"
)
# These also name a coin, a country or a sort order, so the value must look the part.
_TOKEN = re.compile(r"token|sig|pwd|otp")
_MAYBE = re.compile(
    r".*(key|auth|ticket|authorization|sess(ion)?id)|sign|session|magic|invite|tokenhash"
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{16,}|(?=.*[a-z])(?=(.*[A-Z]){4}).{16,}")
_RANDOM_RUN = re.compile(r"[A-Za-z0-9]{20,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Sites that sign the links which they show to everyone.
_PUBLIC = {
    "weixin.sogou.com": "token",
    "mp.weixin.qq.com": "signature",
    "www.xiaohongshu.com": "xsectoken",
}
_ADDRESS = re.compile(r"(?i)(?:https?://|[?#])[^\s\"<>]+")


def tokens_in(url: str) -> list[str]:
    return [url[start:end] for start, end in _spans(url)]


def has_token(url: str) -> bool:
    """A user name and password count as one."""
    return "@" in urlsplit(url).netloc or any(_spans(url))


def is_unguessable(url: str) -> bool:
    """Whether some part of an address looks random. So do a commit and a document's id."""
    return any(map(_RANDOM.match, _RANDOM_RUN.findall(url.partition(host_of(url))[2])))


def mask_tokens(text: str) -> str:
    """`text` with the tokens of its addresses replaced."""

    def masked(address: re.Match[str]) -> str:
        url, pieces, done = address[0], [], 0
        for start, end in sorted(_spans(url)):
            pieces += [url[done:start], "***"] if start >= done else []
            done = max(done, end)
        return "".join(pieces) + url[done:]

    return _ADDRESS.sub(masked, text)


def _spans(url: str) -> Iterator[tuple[int, int]]:
    yield from (found.span() for found in _SIGNED_CLAIMS.finditer(url))
    names = [(re.sub(r"[\W_]", "", unquote(n[1]).lower()), n.end()) for n in _NAME.finditer(url)]
    # OAuth's code comes with a state, and that of a sign-in link alone.
    signs_in = len(names) == 1 or any(name == "state" for name, _ in names)
    end = 0
    for name, start in names:
        if start < end or name == _PUBLIC.get(host_of(url)) or _PAGING.fullmatch(name):
            continue
        value = url[start : _value_end(url, start, start + 100)]
        if (
            (_CREDENTIAL.fullmatch(name) and not _SWITCH.fullmatch(value))
            or (_TOKEN.fullmatch(name) and len(value) >= 6)
            or ((_MAYBE.fullmatch(name) or (name == "code" and signs_in)) and _RANDOM.match(value))
        ):
            yield start, (end := _value_end(url, start, len(url)))


def _value_end(url: str, start: int, limit: int) -> int:
    return found.end() if (found := _VALUE.match(url, start, limit)) else start
