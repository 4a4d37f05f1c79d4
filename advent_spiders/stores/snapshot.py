"""A page as it was read at one moment."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from advent_spiders.reading.document import PASSING, Document, kept_fields


@dataclass
class Snapshot:
    url: str
    """Where the page turned out to be, without a fragment."""
    document: Document = field(metadata=PASSING)
    via: str
    retrieved: str
    status: int = 200
    text_format: str = "article"
    include_links: bool = False
    private: bool = False
    """It came from a private host, or by an address with a token."""
    private_hosts: list[str] = field(default_factory=list, kw_only=True)
    """The private hosts that it came from, if they are all that makes it private."""
    logins: list[str] = field(default_factory=list)
    """The domains whose stored cookies were sent for it."""
    cookie_names: list[str] = field(default_factory=list, metadata=PASSING)
    archived: str = ""
    """When the Wayback Machine took this copy."""
    etag: str = ""
    last_modified: str = ""
    no_store: bool = field(default=False, metadata=PASSING)
    """The site forbids reusing it, so the cache does not."""
    stands_in: bool = field(default=False, metadata=PASSING)
    """Its site gives it for every address, so it replaces no copy."""
    joined: bool = False
    """It holds later pages too, each of which has a copy of its own."""
    source: bytes = field(default=b"", metadata=PASSING)
    """The response, from which other formats can be made with no request."""
    source_type: str = ""
    screenshot: bytes = field(default=b"", metadata=PASSING)

    def kept(self) -> dict[str, Any]:
        """Its own and its document's lasting fields, fit for JSON."""
        both = (self, self.document)
        return {name: getattr(each, name) for each in both for name in kept_fields(each.__class__)}

    @classmethod
    def from_kept(cls, kept: Mapping[str, Any]) -> Snapshot:
        def of(kind: Any) -> dict[str, Any]:
            return {name: kept[name] for name in kept_fields(kind) if name in kept}

        return cls(document=Document(**of(Document)), **of(cls))

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def compared(self) -> str:
        return self.document.view or self.text

    @property
    def facts(self) -> dict[str, str]:
        """What a file's row says of it, beside its address, title and text."""
        stated = {name: getattr(self.document, name) for name in ("site", "author", "date")}
        return {name: fact for name, fact in stated.items() if fact} | {"retrieved": self.retrieved}

    @property
    def personal(self) -> bool:
        """Such a page goes to no third party."""
        return self.private or bool(self.logins)

    @property
    def searchable(self) -> bool:
        """With `private_hosts`, only by a process that may read them."""
        kept_out = self.logins or self.stands_in or (self.private and not self.private_hosts)
        return not (kept_out or self.joined) and self.text_format in ("article", "full")

    @cached_property
    def refid(self) -> str:
        """Made from the text, so it can never name another."""
        made_from = (self.url, self.text_format, str(self.include_links), *self.logins, self.text)
        whole = "\0".join(made_from) + self.document.view
        return hashlib.sha256(whole.encode(errors="replace")).hexdigest()[:12]
