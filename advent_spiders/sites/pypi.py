"""Python packages."""

from __future__ import annotations

import re
from typing import Any

from advent_spiders.reading.document import Document
from advent_spiders.reading.html.posts import Post, facts
from advent_spiders.sites._package import PackageReader


class PypiReader(PackageReader):
    """A PyPI release: date, Python requirement, status, yanks, advisories, links and README."""

    name = "read_pypi"
    registry = "PyPI"
    pattern = re.compile(
        r"(?:pypi: ?|https?://(?:www\.)?pypi\.org/(?:project|p)/)(?P<name>[a-z0-9][\w.-]*)"
        r"(?:(?:==|[@/])(?P<version>v?\d[\w.!+-]*))?/?(?:[?#]|$)",
        re.I | re.A,
    )
    examples = ("pypi:scrapy", "pypi:Django==5.0", "https://pypi.org/project/zope.interface/6.0/")
    checked_against = "PyPI's documentation of its JSON and Simple APIs"

    async def read(self, match: re.Match[str]) -> Document:
        path = "/".join(filter(None, (match["name"], match["version"])))
        self.url = f"https://pypi.org/project/{path}/"
        release = await self.api(f"https://pypi.org/pypi/{path}/json")
        info = release["info"]
        day = min((file["upload_time"][:10] for file in release.get("urls") or ()), default="")
        required = [need for need in info.get("requires_dist") or () if "extra ==" not in need]
        inactive = "Development Status :: 7 - Inactive" in (info.get("classifiers") or ())
        stated = {
            "Version" if match["version"] else "Latest version": info["version"],
            "Released": day,
            "Status": await self._status(match["name"]),
            "Requires Python": info.get("requires_python"),
            "Yanked": info.get("yanked") and (info.get("yanked_reason") or "yes"),
            "Deprecated": inactive and "its authors mark it inactive",
            "Known vulnerabilities": _advisories(release.get("vulnerabilities") or []),
            "License": _license(info),
            "Dependencies": ", ".join(required),
            "Extras": ", ".join(info.get("provides_extra") or ()),
            "Homepage": info.get("home_page"),
        }
        stated |= {
            label if label not in stated or label == "Homepage" else f"{label} link": url
            for label, url in (info.get("project_urls") or {}).items()
        }
        readme = Post(info.get("description") or "", "README", ("description",), markdown=True)
        self.via = "pypi-api"
        title = f"{info['name']} {info['version']}"
        return await self.write(title, day, info.get("summary"), stated, readme)

    async def _status(self, name: str) -> str:
        """`archived` and the like, which only the Simple API tells."""
        url = f"https://pypi.org/simple/{re.sub('[-_.]+', '-', name).lower()}/"
        async with self.optional("Whether the project is archived is not known", share=0.5):
            project = await self.api(url, accept="application/vnd.pypi.simple.v1+json")
            marker = project.get("project-status") or {}
            if marker.get("status", "active") != "active":
                return facts(marker["status"], marker.get("reason"))
        return ""


def _license(info: dict[str, Any]) -> str:
    named = [
        classifier.rpartition(" :: ")[2]
        for classifier in info.get("classifiers") or ()
        if classifier.startswith("License ::")
    ]
    # The free-text field often holds the whole licence.
    return info.get("license_expression") or ", ".join(named) or facts(info.get("license"))[:80]


def _advisories(advisories: list[dict[str, Any]]) -> str:
    return ", ".join(
        advisory["id"]
        + (f" (fixed in {', '.join(fixed)})" if (fixed := advisory.get("fixed_in")) else "")
        for advisory in advisories
        if not advisory.get("withdrawn")
    )
