"""Files written for the user: only where allowed, whole or not at all, never over another."""

from __future__ import annotations

import filecmp
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from advent_spiders.arguments import PathText
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import json_size
from advent_spiders.environment.atomic_file import AtomicFile, exists, writing
from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.settings import FILE_EXPORTERS

Writer = Callable[[IO[bytes]], None]

_RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com\d|lpt\d)\s*(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 120


def output_path(given: PathText, config: Config, call: Call) -> Path:
    """Where `given` leads. An agent's paths start in the output folder and must stay in it."""
    if "\0" in (text := str(given)):
        raise invalid("The path holds a NUL character.")
    with writing(text):
        if call.any_path:
            return Path(text).expanduser().resolve()
        root = config.output_dir.resolve()
        path = (root / Path(text).expanduser()).resolve()
    foreign = os.name != "nt" and (PureWindowsPath(text).drive or ".." in text.split("\\")[:-1])
    if foreign or not path.is_relative_to(root):
        raise AdventError(
            Code.REFUSED,
            f"{text} is outside the output folder {root} (ADVENT_OUTPUT_DIR).",
            "Give a relative path, or have the user change ADVENT_OUTPUT_DIR.",
        )
    if os.name == "nt" and any(safe_name(part) != part for part in path.relative_to(root).parts):
        raise invalid(f"{text} is not a usable file name on Windows.")
    return path


def safe_name(name: str) -> str:
    """A name that a page or server chose, made into one harmless file name for any platform."""
    name = re.sub(
        r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u202a-\u202e\u2066-\u2069\ud800-\udfff]', "_", name
    )
    name = name.strip(" .")
    if len(name.encode()) > _MAX_NAME_BYTES:
        suffix = Path(name).suffix if len(Path(name).suffix) <= 10 else ""
        room = _MAX_NAME_BYTES - len(suffix.encode())
        name = name.encode()[:room].decode(errors="ignore").rstrip(" .") + suffix
    return f"_{name}" if _RESERVED.match(name) or not name else name


def refuse_existing(path: Path, overwrite: bool) -> None:
    with writing(path):
        if path.is_dir():
            raise invalid(f"{path} is a folder.", "Give the name of a file.")
        if not overwrite and os.path.lexists(path):
            raise exists(path)


def check_writable(path: Path, *, folder: bool = False) -> None:
    """Raise unless a file, or a folder, could be written at `path`. Creates nothing."""
    with writing(path):
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest == path and not folder:
            if not path.is_file():
                raise invalid(f"{path} is a folder or a device.", "Give the name of a file.")
            if not os.access(path, os.W_OK):
                raise PermissionError("it is read-only")
            nearest = path.parent
        if not nearest.is_dir():
            raise NotADirectoryError(f"{nearest} is not a folder")
        tempfile.TemporaryFile(dir=nearest).close()


def format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def exporter_for(path: Path, argument: str = "outputFile") -> Any:
    """The exporter that a file's name asks for."""
    from scrapy.utils.misc import load_object

    if format_of(path) not in FILE_EXPORTERS:
        raise invalid(
            f"{argument} is {path.name!r}, but must end in .csv, .xlsx, .jsonl, .json or .md."
        )
    return load_object(FILE_EXPORTERS[format_of(path)])


def exported(path: Path, replies: Iterable[Any], columns: Sequence[str]) -> Writer:
    """Writes the replies' rows one by one, in the format that `path` names."""
    kind = exporter_for(path)

    def write(file: IO[bytes]) -> None:
        exporter = kind(file, record_fields=columns)
        exporter.start_exporting()
        for reply in replies:
            exporter.export_item(reply)
        exporter.finish_exporting()

    return write


def sample(records: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """The first few of a file's records, short enough for any reply."""

    def short(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(short, value[:3]))
        return f"{value[:150]}…" if isinstance(value, str) and len(value) > 150 else value

    few = [{name: short(value) for name, value in each.items()} for each in islice(records, 3)]
    return next((some for some in (few, few[:1]) if json_size(some) < 3000), [])


def write_file(path: Path, data: bytes | Writer, overwrite: bool, call: Call) -> list[str]:
    """Gives what to tell the caller. For an agent, `overwrite` destroys nothing."""
    refuse_existing(path, overwrite)
    with writing(path), AtomicFile(path.parent) as new:
        if callable(data):
            data(new.file)
        else:
            new.file.write(data)
        new.file.flush()
        if (
            call.any_path
            or not overwrite
            or (path.is_file() and filecmp.cmp(path, new.file.name, False))
        ):
            new.finish(path, overwrite=overwrite)
            return []
        earlier = _set_aside(path) if path.exists() else None
        new.finish(path, overwrite=False)
    return [f"The earlier file is kept as {earlier.name}."] if earlier else []


def _set_aside(path: Path) -> Path:
    for number in count(1):
        with suppress(FileExistsError):
            (free := path.with_name(f"{path.stem}.{number}{path.suffix}")).touch(exist_ok=False)
            break
    return path.replace(free)
