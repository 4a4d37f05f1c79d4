"""Rust crates."""

from __future__ import annotations

import re
from urllib.parse import quote

from w3lib.encoding import html_to_unicode

from advent_spiders.pace import Pace
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import Post
from advent_spiders.sites._package import PackageReader

# The registry's data access policy.
_PACE = Pace("crates.io", gap=1)


class CratesReader(PackageReader):
    """A crates.io release: version, date, minimum Rust, yanks, links and README."""

    name = "read_crates"
    registry = "crates.io"
    pattern = re.compile(
        r"(?:crates: ?|https?://(?:www\.)?crates\.io/crates/)(?P<name>\w[\w-]*)"
        r"(?:[@/](?P<version>\d[\w.+-]*))?/?(?:[?#]|$)",
        re.I | re.A,
    )
    examples = ("crates:serde", "crates:tokio@1.40.0", "https://crates.io/crates/serde_json/1.0.0")
    checked_against = "the source and test snapshots of crates.io (August 2026)"

    async def read(self, match: re.Match[str]) -> Document:
        name, wanted = match["name"], match["version"]
        self.url = f"https://crates.io/crates/{name}" + (f"/{wanted}" if wanted else "")
        api = f"https://crates.io/api/v1/crates/{name}"
        pace = _PACE if self.config.site_gap else None
        answer = await self.api(f"{api}?include=default_version", pace=pace)
        crate = answer["crate"]
        latest = crate.get("default_version") or crate["max_stable_version"] or crate["max_version"]
        version = wanted or latest
        release = next((one for one in answer.get("versions") or () if one["num"] == version), None)
        release = release or (await self.api(f"{api}/{version}", pace=pace))["version"]
        name, day = crate["name"], release["created_at"][:10]
        stated = {
            "Version": wanted,
            "Latest version": latest,
            "Released": day,
            "Requires Rust": release.get("rust_version"),
            "Edition": release.get("edition"),
            "Yanked": release.get("yanked") and (release.get("yank_message") or "yes"),
            "License": release.get("license"),
            "Features": ", ".join(release.get("features") or ()),
            "Homepage": crate.get("homepage"),
            "Documentation": crate.get("documentation") or f"https://docs.rs/{name}/{version}",
            "Repository": crate.get("repository"),
        }
        readme = Post(await self._readme(name, version), "README")
        self.via = "crates-api"
        return await self.write(f"{name} {version}", day, crate.get("description"), stated, readme)

    async def _readme(self, name: str, version: str) -> str:
        url = f"https://static.crates.io/readmes/{quote(name)}/{quote(f'{name}-{version}')}.html"
        async with self.optional("The README is missing"):
            response = await self.download(self.request(url))
            # The file store answers 403 for a crate that has none.
            if response.status not in (403, 404):
                self.check(response)
                return html_to_unicode(None, response.body)[1]
        return ""
