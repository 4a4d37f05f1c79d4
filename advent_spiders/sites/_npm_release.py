"""One release out of an npm package's document, which may run to tens of megabytes."""

from __future__ import annotations

import json
from typing import Any

_KEPT = 64_000


def pick(body: bytes, wanted: str) -> dict[str, Any] | None:
    """The manifest of a version or tag, with its `day` and the `latest` version."""
    package = json.loads(body)
    times = package.get("time") or {}
    if "unpublished" in times and not package.get("versions"):
        return None
    tags = package["dist-tags"]
    version = tags.get(wanted, wanted)
    if not (release := package["versions"].get(version)):
        return None
    latest = tags.get("latest")
    # The package's own is that of whichever version was published last.
    is_last = all(times.get(other, "") <= times.get(version, "") for other in package["versions"])
    readme = release.get("readme") or (is_last and package.get("readme")) or ""
    cut = len(readme.encode("utf-8", "ignore")) >= _KEPT
    return dict(release, day=times.get(version, "")[:10], latest=latest, readme=readme, cut=cut)
