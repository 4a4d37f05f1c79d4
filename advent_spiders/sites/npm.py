"""JavaScript packages."""

from __future__ import annotations

import re
from typing import Any

from w3lib.encoding import html_to_unicode

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import Post
from advent_spiders.sites._npm_release import pick
from advent_spiders.sites._package import PackageReader

_REGISTRY = "https://registry.npmjs.org"
_NO_README = "ERROR: No README data found!"


class NpmReader(PackageReader):
    """An npm release: version, date, Node requirement, deprecation, links and README."""

    name = "read_npm"
    registry = "npm"
    pattern = re.compile(
        r"(?:npm: ?|https?://(?:www\.)?npmjs\.(?:com|org)/package/)"
        r"(?P<name>(?:@[\w-][\w.-]*/)?[\w-][\w.-]*)(?:(?:@|/v/)(?P<version>\w[\w.+-]*))?/?(?:[?#]|$)",
        re.I | re.A,
    )
    examples = (
        "npm:express",
        "npm:@types/node@20.0.0",
        "https://www.npmjs.com/package/vue/v/3.4.0",
    )
    checked_against = (
        "npm's documentation of its registry; the README mirror, other clients' source"
    )

    async def read(self, match: re.Match[str]) -> Document:
        name, wanted = match["name"], match["version"]
        self.url = f"https://www.npmjs.com/package/{name}" + (f"/v/{wanted}" if wanted else "")
        release = await self._release(f"{_REGISTRY}/{name.replace('/', '%2F')}", wanted or "latest")
        version, day = release["version"], release.get("day", "")
        stated = {
            "Version": wanted and version,
            "Latest version": release.get("latest") if wanted else version,
            "Released": day,
            "Requires": _listed(release.get("engines")),
            "Deprecated": release.get("deprecated"),
            "License": _field(release.get("license"), "type"),
            "Dependencies": _listed(release.get("dependencies")),
            "Peer dependencies": _listed(release.get("peerDependencies")),
            "Optional dependencies": _listed(release.get("optionalDependencies")),
            "Homepage": release.get("homepage"),
            "Repository": _field(release.get("repository"), "url").removeprefix("git+"),
            "Issues": _field(release.get("bugs"), "url"),
        }
        # The registry keeps the first 64K of one README at most, and often none.
        files = f"https://cdn.jsdelivr.net/npm/{name}@{version}/"
        text = (release.get("readme") or "").removeprefix(_NO_README)
        if not text or release.get("cut"):
            loss = "The README past its first 64K is missing" if text else "The README is missing"
            text = await self._readme(files, loss) or text
        readme = Post(text, "README", ("readme",), markdown=True, base_url=files)
        self.via = "npm-api"
        return await self.write(
            f"{name} {version}", day, release.get("description"), stated, readme
        )

    async def _release(self, url: str, wanted: str) -> Any:
        try:
            response = await self.fetch(self.request(url))
        except AdventError as error:
            if error.code is not Code.TOO_LARGE:
                raise
            self.call.warn("The release date is missing: the package's history is too large.")
            return await self.api(f"{url}/{wanted}")
        release = await self.process.workers.run(
            pick, response.body, wanted, seconds=self.call.remaining
        )
        if release is None:
            raise self.unknown()
        return release

    async def _readme(self, files: str, loss: str) -> str:
        self.call.warn("jsDelivr, a third party, was asked for the README.")
        async with self.optional(loss):
            for name in ("README.md", "readme.md", "Readme.md"):
                response = await self.download(self.request(files + name))
                if response.status != 404:
                    self.check(response)
                    return html_to_unicode(None, response.body)[1]
            self.call.warn(f"{loss}: no such file was found in this release.")
        return ""


def _field(value: object, name: str) -> str:
    """package.json allows a string or an object in most places."""
    return str((value.get(name) if isinstance(value, dict) else value) or "")


def _listed(ranges: object) -> str:
    if isinstance(ranges, dict):
        return ", ".join(f"{name} {wanted}" for name, wanted in ranges.items())
    return ", ".join(map(str, ranges)) if isinstance(ranges, list) else str(ranges or "")
