"""The arguments and the reply of `download`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field

from advent_spiders.arguments import PathText, arg
from advent_spiders.calls.page_request import MAX_URL_CHARS
from advent_spiders.calls.replies import Reply


@dataclass(frozen=True)
class DownloadArguments:
    url: str = arg("", "The file's address.", most=MAX_URL_CHARS, required=True)
    path: PathText = arg(
        "",
        "A file, or a folder ending in /, inside the output folder. Default: its own name.",
        aliases=("file_path",),
    )
    _: KW_ONLY
    overwrite: bool = arg(False, "Replace an existing file. Default false.")


@dataclass(kw_only=True)
class DownloadResult(Reply):
    path: str
    size: int
    content_type: str
    sha256: str
    url: str
    warnings: list[str] = field(default_factory=list)
