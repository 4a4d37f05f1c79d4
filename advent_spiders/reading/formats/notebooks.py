"""Jupyter notebooks as their cells, with short outputs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from advent_spiders.reading.markdown.fences import closed, fenced

_LONGEST_OUTPUT = 1_000
_COLOURS = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]")
_OVERWRITTEN = re.compile(r"(?m)^.*\r(?!$)")  # a progress bar's earlier states
_ATTACHED = re.compile(r"\]\((?:data|attachment):[^)]*\)")


def _joined(source: Any) -> str:
    return ("".join(source) if isinstance(source, list) else str(source or "")).strip("\n")


def _short(text: str) -> str:
    """Its start and its end, where results and errors stand."""
    text = _OVERWRITTEN.sub("", _COLOURS.sub("", text)).replace("\r", "").strip("\n")
    if (excess := len(text) - _LONGEST_OUTPUT) < 200:
        return text
    head, tail = text[: _LONGEST_OUTPUT * 2 // 3], text[-_LONGEST_OUTPUT // 3 :]
    return f"{head}\n… ({excess:,} characters left out) …\n{tail}"


def _outputs(cell: dict[str, Any]) -> Iterator[str]:
    texts, pictures = [], 0
    for output in cell.get("outputs") or ():
        data = output.get("data") or output
        if any(kind.startswith("image/") or kind in ("png", "jpeg") for kind in data):
            pictures += 1
        elif output.get("ename"):
            texts.append(f"{output['ename']}: {output.get('evalue', '')}")
        else:
            texts.append(_joined(data.get("text/plain") or data.get("text")))
    if text := _short("\n".join(filter(None, texts))):
        yield f"Output:\n{fenced(text)}"
    if pictures:
        yield f"Output: {pictures} picture{'s' * (pictures > 1)}, not shown."


def notebook_markdown(book: dict[str, Any]) -> str:
    about = book.get("metadata") or {}
    stated = (about.get("kernelspec") or {}).get("language")
    language = str(stated or (about.get("language_info") or {}).get("name") or "")
    sheets = book.get("worksheets") or [book]  # version 3 had several
    parts: list[str] = []
    for cell in (cell for sheet in sheets for cell in sheet["cells"]):
        source, kind = _joined(cell.get("source") or cell.get("input")), cell.get("cell_type")
        if kind == "heading":
            parts.append(f"{'#' * min(int(cell.get('level', 1)), 6)} {source}")
        elif kind == "markdown":
            parts.append(closed(_ATTACHED.sub("]()", source)))
        elif source.strip():
            parts.append(fenced(source, re.sub(r"[^\w+#-]", "", language) * (kind == "code")))
        parts += _outputs(cell)
    return "\n\n".join(filter(None, parts))
