"""Source code, whose comments are no headings."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from itertools import accumulate
from urllib.parse import urlsplit

from advent_spiders.reading.markdown.outline import Heading

_LABEL = re.compile(
    r"(?:text/x-(?!rst|markdown|org)|text/css|application/(?!openapi)\S*(?:yaml|toml|sh|sql)$)|.*script|text/yaml"
)
_PROSE = ("", "txt", "text", "md", "mdx", "markdown", "rst", "adoc", "html", "htm")
_LINES = re.compile(r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?")


def _extension(url: str) -> str:
    name = urlsplit(url).path.rpartition("/")[2].lower()
    found = re.search(r"\.([a-z]\w{0,9})$|[a-z](file)$", name)  # as in Makefile
    return found[1] or found[2] if found else ""


def is_source(text: str, content_type: str, url: str) -> bool:
    is_named = _extension(url) not in _PROSE or text.startswith("#!")
    return bool(_LABEL.match(content_type)) or (content_type == "text/plain" and is_named)


def keeps_its_lines(content_type: str) -> bool:
    """Whether a text of this type is given as it was served."""
    return content_type in ("text/plain", "application/json") or bool(_LABEL.match(content_type))


def _defined(node: ast.AST, owner: str, starts: list[int]) -> Iterator[Heading]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            first = min(each.lineno for each in (child, *child.decorator_list))
            is_class, name = isinstance(child, ast.ClassDef), owner + child.name
            title = f"{'class' if is_class else 'def'} {name}"
            end = starts[child.end_lineno or first] - 1
            yield Heading(min(owner.count(".") + 1, 6), title, starts[first - 1], end)
            if is_class:
                yield from _defined(child, f"{name}.", starts)
        elif not isinstance(child, ast.expr):
            yield from _defined(child, owner, starts)


def definitions(text: str, content_type: str, url: str) -> list[Heading]:
    """Python's classes, functions and methods. Other languages have no outline."""
    if "python" not in content_type + text[:40] and _extension(url) not in ("py", "pyi", "pyw"):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return list(_defined(tree, "", [0, *accumulate(len(line) + 1 for line in text.split("\n"))]))


def line_span(text: str, fragment: str) -> tuple[int, int] | None:
    """The offsets of the lines that `L10` or `L10-L12` names, if the text has them."""
    if not (named := _LINES.fullmatch(fragment)):
        return None
    first, last = sorted((int(named[1]), int(named[2] or named[1])))
    lines = text.removesuffix("\n").split("\n", last)[:last]
    if not 0 < first <= len(lines):
        return None
    return sum(map(len, lines[: first - 1])) + first - 1, sum(map(len, lines)) + len(lines) - 1
