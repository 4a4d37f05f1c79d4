"""Reading files as people save them, and writing our own so that a crash loses nothing."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING

from advent_spiders.environment.atomic_file import AtomicFile
from advent_spiders.errors import AdventError, Code, invalid

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_USER_FILE_BYTES = 16 * 1024 * 1024
# Other text is next to never valid in these by chance, so they win over a better-looking match.
_SURE = ["utf_8", "gb2312"]
# Any bytes are valid in the last, so there is always a match.
_ENCODINGS = [*_SURE, "utf_16", "gb18030", "cp1252", "latin_1"]


def best_reading(data: bytes) -> CharsetMatch:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    return max(matches, key=lambda match: [e in match.could_be_from_charset for e in _SURE])


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_text(data: bytes) -> str:
    """Text from Notepad, PowerShell or Excel: any BOM, any line ending, legacy code pages."""
    return with_newlines(str(best_reading(data)))


def read_text(path: Path, what: str) -> str:
    return decode_text(read_bytes(path, what))


def read_bytes(path: Path, what: str) -> bytes:
    """A user's file. `what` names it in errors, such as "The jobs file"."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_USER_FILE_BYTES + 1)
    except OSError as error:
        raise invalid(
            f"{what} {path} cannot be read: {error.strerror}.", "Check the path."
        ) from error
    if len(data) > MAX_USER_FILE_BYTES:
        raise AdventError(Code.TOO_LARGE, f"{what} {path} is over 16 MB.", "Split the file.")
    return data


def make_private_folder(path: Path) -> None:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)


def write_private(path: Path, text: str) -> None:
    """Replace `path` in one step with a file that only this user can read."""
    make_private_folder(path.parent)
    with AtomicFile(path.parent, 0o600) as new:
        new.file.write(text.encode())
        new.finish(path, durable=True)
