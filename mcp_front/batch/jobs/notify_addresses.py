"""Where a job's notices go. An address is a secret, so messages name it by its place."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from advent_spiders.calls.page_request import web_url
from advent_spiders.core.process import Process
from advent_spiders.errors import AdventError, invalid, missing_extra
from advent_spiders.network.addresses import is_local
from advent_spiders.urls import host_of

_VARIABLE = re.compile(r"\$\{(\w+)\}|^(?:\$|env:)(\w+)$")
_SECRET_CHARS = 16


@dataclass(frozen=True)
class Address:
    name: str
    url: str = field(repr=False)

    @property
    def is_webhook(self) -> bool:
        return self.url.lower().startswith(("https://", "http://"))


def address_of(written: str, place: int, process: Process) -> Address:
    name = f"notify address {place}"

    def value(found: re.Match[str]) -> str:
        variable, env = found[1] or found[2], process.config.env
        if not (text := env.text(variable) or env.text(variable.upper())):
            raise invalid(
                f"{name} needs the variable {variable}, which is not set.",
                "Set it in the environment, or in the .env file in ADVENT_HOME.",
            )
        return text

    url = _VARIABLE.sub(value, written.strip())
    process.secrets.add([url])
    if not (scheme := re.match(r"([a-zA-Z][a-zA-Z0-9]{0,19})://\S", url)):
        raise invalid(
            f"{name} is not an address.", "Give https://…, one of Apprise's, or ${VARIABLE}."
        )
    address = Address(f"{name} ({scheme[1].lower()})", url)
    if not address.is_webhook:
        _check_apprise(address)
        return address
    try:
        url = safe_url_string(web_url(url))
    except AdventError:
        raise invalid(f"{address.name} is not a web address.") from None
    parts = urlsplit(url)
    private = is_local(host_of(url))
    process.secrets.add(piece for piece in (parts.path, parts.query) if len(piece) >= _SECRET_CHARS)
    if not private or parts.path != "/" or parts.query:
        # Without its scheme: `Secrets` takes a whole web address for ordinary text.
        process.secrets.add([url.partition("://")[2].rpartition("@")[2]])
    if parts.scheme == "http" and not private:
        raise invalid(f"{address.name} would cross the internet unencrypted.", "Use https://.")
    return Address(address.name, url)


def _check_apprise(address: Address) -> None:
    if not find_spec("apprise"):
        raise missing_extra(address.name, "notify")
    from mcp_front.batch.jobs.apprise_sender import knows

    if not knows(address.url):
        raise invalid(
            f"{address.name} is not one that Apprise can use.",
            "Check its scheme and its parts against https://github.com/caronc/apprise/wiki.",
        )
