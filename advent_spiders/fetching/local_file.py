"""Reads a file on this machine: any for the user, and one under ADVENT_LOCAL_ROOTS for an agent."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from scrapy import Request

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.fetching.general_reader import GeneralReader
from advent_spiders.local.scope import Scope, real_path
from advent_spiders.stores.snapshot import Snapshot

_PATH = re.compile(r"(?i)file:|/(?!/)|\\|~[/\\]|\.\.?[/\\]|[a-z]:[/\\]")
_SCHEME = re.compile(r"[\w+.-]{2,}:|//")


def may_be_path(address: str) -> bool:
    return bool(_PATH.match(address)) or not _SCHEME.match(address)


def _spellings(address: str) -> list[tuple[str, str]]:
    """The path and the fragment. A file's name may hold `#` too."""
    if address[:5].lower() != "file:":
        name, _, fragment = address.rpartition("#")
        return [(address, ""), *([(name, fragment)] if name else [])]
    parts = urlsplit(address)
    host = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
    return [(host + url2pathname(parts.path), parts.fragment)]


def locate(address: str, config: Config, *, any_path: bool) -> tuple[Path, str] | None:
    """The file that `address` names, and its fragment. None if it is a web address after all."""
    is_path = bool(_PATH.match(address))
    if not is_path and not (any_path or config.env.ADVENT_LOCAL_ROOTS):
        return None
    try:
        scope = None if any_path else Scope.of(config)
    except AdventError:
        if is_path:
            raise
        return None  # roots that are missing must not stop a web address
    found = []
    for name, fragment in _spellings(address):
        # Merely to look at a network share would send it the user's credentials.
        if "\0" not in name and not (scope and re.match(r"[/\\]{2}", name)):
            paths = scope.places(name) if scope else [real_path(name)]
            found += [(path, fragment) for path in paths]
    # Refused before it is looked at, so that the answer says nothing of what lies outside.
    if is_path and scope and not found:
        raise AdventError(
            Code.REFUSED,
            f"{address[:200]!r} is outside the folders that may be read.",
            f"ADVENT_LOCAL_ROOTS allows {', '.join(map(str, scope.roots)) or 'none'}, "
            "without ADVENT_HOME. The user can read any file with `advent get`.",
        )
    file = next((each for each in found if os.path.isfile(each[0])), None)  # noqa: PTH113
    return file or (found[-1] if is_path and found else None)


class FileReader(GeneralReader):
    name = "file reader"

    async def read_file(self, path: Path) -> Snapshot:
        response = await self.fetch(Request(path.as_uri(), meta={"file": path, "ladder": False}))
        if self.page.screenshot and self.is_pdf(response):
            document = await self.pictured_pdf(response)
        elif self.page.render == "always" or self.page.archive:
            raise invalid(
                "A local file is read as it is, with no browser or archive.",
                "Leave out `screenshot`, `expand`, `render` and `archive`.",
            )
        else:
            document = await self.document(response)
        if document.shell or document.redirect:
            document.warnings.append("Its scripts were not run, and no redirect was followed.")
        snapshot = self.snapshot(document, response, via="file")
        snapshot.private = True
        return snapshot
