"""The one way that a file is written: whole or not at all."""

from __future__ import annotations

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from advent_spiders.errors import AdventError, Code


class AtomicFile:
    """Written under a hidden name, and given its own only when whole.

    With the same `mark`, a later run clears the draft that a killed one left. Raises OSError.
    """

    def __init__(self, folder: Path, mode: int = 0o666, mark: str = "") -> None:
        self._draft = folder / f".advent-{mark or secrets.token_hex(6)}.part"
        folder.mkdir(parents=True, exist_ok=True)
        self._draft.unlink(missing_ok=True)
        self.file = open(self._draft, "xb", opener=partial(os.open, mode=mode))  # noqa: SIM115

    def finish(self, path: Path, *, overwrite: bool = True, durable: bool = False) -> None:
        """`durable` makes it outlast a power cut."""
        self.file.flush()
        if durable:
            os.fsync(self.file.fileno())
        self.file.close()
        if overwrite or not self._link(path):
            self._replace(path)
        if durable:
            with suppress(OSError):  # Windows opens no folder
                folder = os.open(path.parent, os.O_RDONLY)
                try:
                    os.fsync(folder)
                finally:
                    os.close(folder)

    def _link(self, path: Path) -> bool:
        """Unlike a rename, this fails if another writer got there first."""
        try:
            os.link(self._draft, path)
        except OSError:
            if os.path.lexists(path):
                raise FileExistsError from None
            return False  # a file system without links
        return True

    def _replace(self, path: Path) -> None:
        # Windows refuses while another server, or a virus scanner, has the file open.
        for _ in range(20 if os.name == "nt" else 0):
            with suppress(PermissionError):
                self._draft.replace(path)
                return
            time.sleep(0.05)
        self._draft.replace(path)

    def __enter__(self) -> AtomicFile:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self.file.close()
        with suppress(OSError):
            self._draft.unlink()


def exists(path: Path | str) -> AdventError:
    return AdventError(
        Code.REFUSED, f"{path} already exists.", "Choose another path, or set overwrite: true."
    )


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Explains a failure to write `path`."""
    try:
        yield
    except (OSError, RuntimeError) as error:
        if isinstance(error, FileExistsError) and not error.errno:
            raise exists(path) from None
        raise AdventError(
            Code.REFUSED,
            f"{path} cannot be written: {getattr(error, 'strerror', None) or error}.",
            "Close it in other programs, free some space, or choose another path.",
        ) from error
