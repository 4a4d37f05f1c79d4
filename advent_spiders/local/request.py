"""The arguments of `local`, and its reply."""

from __future__ import annotations

import re
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

from advent_spiders.arguments import PathText, arg
from advent_spiders.calls.replies import KEEP, Reply
from advent_spiders.errors import invalid

# Whether each order descends unless told otherwise, as in Everything.
SORTS = {
    **dict.fromkeys(("name", "path", "extension", "attributes"), False),
    **dict.fromkeys(("size", "date-modified", "date-created", "date-accessed"), True),
    **dict.fromkeys(("date-recently-changed", "run-count"), True),
}


@dataclass(frozen=True)
class LocalRequest:
    query: str = arg(
        "",
        'Words of the name, "a phrase", *.pdf, ext:py;md, a|b, !not, content:word.',
        most=2000,
        required=True,
        verbatim=True,
    )
    _: KW_ONLY
    max_results: int = arg(50, "Default 50.", least=1, most=1000, aliases=("limit",))
    sort: str = arg("name", "name (default), path, size, extension or date-modified.")
    path: PathText = arg("", "Only under this folder.")
    content_search: bool = arg(False, "Look for the words in the files' text.")
    match_case: bool = arg(False, "Respect letter case.")
    match_regex: bool = arg(False, "query is a regular expression.")
    files_only: bool = arg(False, "No folders.")
    folders_only: bool = arg(False, "No files.")
    offset: int = arg(0, "Skip this many results.", least=0, most=1_000_000)
    match_whole_word: bool = arg(False, "Match whole words.", listed=False)
    match_path: bool = arg(False, "Match the whole path, not the name.", listed=False)
    parent_path: PathText = arg("", "Only directly in this folder.", listed=False)

    def __post_init__(self) -> None:
        if self.folders_only and (self.files_only or self.content_search):
            other = "filesOnly" if self.files_only else "contentSearch"
            raise invalid(f"foldersOnly and {other} exclude each other.", "Leave one out.")
        for name, path in (("path", self.path), ("parentPath", self.parent_path)):
            if "\0" in str(path):
                raise invalid(f"{name} holds a NUL character, which no path has.")
        query = re.sub(r"[\x00-\x1f]", " ", self.query).strip()
        vars(self).update(query=query, sort=re.sub("[_ ]", "-", self.sort.lower()))
        if self.order not in SORTS:
            raise invalid(
                f"sort is {self.sort[:40]!r}, but must be one of: {', '.join(SORTS)}.",
                "Any of them may end in -ascending or -descending.",
            )

    @cached_property
    def order(self) -> str:
        """`sort` without its direction."""
        return re.sub("-(a|de)scending$", "", self.sort)

    @property
    def descending(self) -> bool:
        return SORTS.get(self.sort, self.sort.endswith("-descending"))


@dataclass(kw_only=True)
class LocalFile(Reply):
    path: str
    folder: bool = False
    size: int | None = None
    modified: str = ""


@dataclass(kw_only=True)
class LocalResult(Reply):
    query: str
    total_results: int
    truncated: bool = field(default=False, metadata=KEEP)
    hint: str = ""
    warnings: list[str] = field(default_factory=list)
    results: list[LocalFile] = field(default_factory=list, metadata=KEEP)
