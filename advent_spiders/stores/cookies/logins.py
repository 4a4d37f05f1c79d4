"""What a login leaves besides cookies: each site's local storage, and the login profile."""

from __future__ import annotations

import json
import shutil
from contextlib import suppress
from pathlib import Path

from advent_spiders.environment.userfiles import write_private
from advent_spiders.urls import host_of, within

VERSION = 1


def profile_folder(home: Path) -> Path:
    """The browser profile of the login window; never the user's everyday one."""
    return home / "browser-profile"


def _storage_file(home: Path, domain: str) -> Path:
    return home / "storage" / f"{domain}.json"


def save_storage(home: Path, domain: str, origins: dict[str, dict[str, str]]) -> None:
    """Keep the local storage of `domain`'s origins."""
    write_private(_storage_file(home, domain), json.dumps({"version": VERSION, "origins": origins}))


def storage_for(home: Path, host: str) -> dict[str, dict[str, dict[str, str]]]:
    """For each stored domain that covers `host`: its origins, with their local storage."""
    found = {}
    for path in (home / "storage").glob("*.json"):
        if within(host, path.stem):
            with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
                origins = json.loads(path.read_bytes())["origins"].items()
                found[path.stem] = {
                    o: items for o, items in origins if within(host_of(o), path.stem)
                }
    return found


def forget_login(home: Path, domain: str, by_window: bool) -> bool:
    """Delete a domain's storage, or all with `*`. True if the window's profile went with it.

    The profile's cache and history hold the pages that the user signed in to, so it goes whole.
    """
    if domain == "*":
        shutil.rmtree(home / "storage", ignore_errors=True)
        by_window = True
    else:
        with suppress(OSError):
            _storage_file(home, domain).unlink()
            by_window = True
    if used := by_window and profile_folder(home).exists():
        shutil.rmtree(profile_folder(home), ignore_errors=True)
    return used
