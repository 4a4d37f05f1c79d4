"""Where an agent may search and read on this machine."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code, invalid


@dataclass(frozen=True)
class Scope:
    """Paths here have their links resolved. Making one touches the disk."""

    roots: tuple[Path, ...]
    hidden: tuple[Path, ...]
    """Advent's own cookies and keys, which a content search could spell out letter by letter."""
    missing: tuple[str, ...] = ()

    @classmethod
    def of(cls, config: Config) -> Scope:
        named = _split(config.env.ADVENT_LOCAL_ROOTS)
        missing = tuple(name for name in named if not _is_folder(name))
        found = {real_path(name) for name in named if name not in missing}
        if config.env.ADVENT_LOCAL_ROOTS and not found:
            raise invalid(
                f"ADVENT_LOCAL_ROOTS names no folder that exists: {', '.join(missing)}.",
                f"Give whole paths, with {os.pathsep} between them, then restart the server.",
            )
        outermost = sorted(root for root in found if not found & set(root.parents))
        hidden = tuple(real_path(str(path)) for path in (config.home, config.env_file) if path)
        return cls(tuple(outermost), hidden, missing)

    def allows(self, path: Path) -> bool:
        inside = not self.roots or any(map(path.is_relative_to, self.roots))
        return inside and not any(map(path.is_relative_to, self.hidden))

    def places(self, text: str) -> list[Path]:
        """What a path may mean, of what is allowed; a relative one is tried in every root."""
        found = (real_path(str(root / os.path.expanduser(text))) for root in self.roots)  # noqa: PTH111
        return list(filter(self.allows, dict.fromkeys(found)))

    def folders(self, text: str, argument: str) -> list[Path]:
        """The folders that an argument names."""
        # Refused before it is looked at, so that the answer says nothing of what lies outside.
        if not (allowed := sorted(self.places(text))):
            raise AdventError(
                Code.REFUSED,
                f"{argument} {text[:200]!r} is outside the folders that may be searched.",
                f"ADVENT_LOCAL_ROOTS allows {', '.join(map(str, self.roots))}, "
                "without ADVENT_HOME.",
            )
        if not (found := [place for place in allowed if _is_folder(str(place))]):
            raise AdventError(
                Code.NOT_FOUND,
                f"{argument} {text[:200]!r} is not a folder.",
                "Leave it out, or find the folder with foldersOnly.",
            )
        return found


def _split(text: str) -> list[str]:
    names = []
    for part in re.split(f"[{os.pathsep};\n]", text):
        # A comma separates too, unless it is part of a folder's name.
        pieces = [part] if _is_folder(part.strip(' "')) else part.split(",")
        names += [piece.strip(' "') for piece in pieces]
    return list(filter(None, names))


def _is_folder(name: str) -> bool:
    return os.path.isdir(os.path.expanduser(name))  # noqa: PTH111, PTH112 (these never raise)


def real_path(name: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
