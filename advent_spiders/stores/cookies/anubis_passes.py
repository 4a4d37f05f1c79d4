"""The cookies won from Anubis, kept so that a restart need not do the work again."""

from __future__ import annotations

import json
import logging
from dataclasses import asdict
from pathlib import Path

from advent_spiders.environment.userfiles import write_private
from advent_spiders.stores.cookies.jar import Cookie

logger = logging.getLogger(__name__)

VERSION = 1
_MOST = 200


def load_passes(home: Path) -> list[Cookie]:
    """The passes that still hold. A lost or damaged file only costs a new solve."""
    try:
        data = json.loads((home / "passes.json").read_bytes())
        cookies = [Cookie(**row) for row in data["passes"]] if data["version"] == VERSION else []
        return [cookie for cookie in cookies if not cookie.expired]
    except (OSError, ValueError, TypeError, KeyError):
        return []


def save_passes(home: Path, cookies: list[Cookie]) -> None:
    latest = {(c.domain, c.name, c.path): asdict(c) for c in [*load_passes(home), *cookies]}
    content = {"version": VERSION, "passes": list(latest.values())[-_MOST:]}
    try:
        write_private(home / "passes.json", json.dumps(content))
    except OSError as error:
        logger.warning("The Anubis pass could not be saved in %s: %s", home, error.strerror)
