"""Fenced code in Markdown: writing it, and finding it again."""

from __future__ import annotations

import re

_FENCE = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]|[a-zA-Z]\.|[ivxIVX]{2,6}\.) ++)*+(`{3,}+|~{3,}+)(.*)$",
    re.MULTILINE,
)
_MARKS, _ONLY_TICKS = re.compile(r"(?:```|~~~).*"), re.compile(r"```.*")
_TICKS, _OPENING = re.compile(r"`+"), re.compile(r"`{3,}|~{3,}")
_COMMENT = re.compile(
    r"(`++)[^\n]{1,1000}?(?<!`)\1(?!`)|(?m:^(?: {4}|\t).*)"
    r"|(?<!\\)(<!--(?:[^-<]++|-(?!->)|<(?!!--))*+-->)"
)


def _longest_ticks(text: str) -> int:
    return max(map(len, _TICKS.findall(text)), default=0)


def fenced(code: str, language: str = "") -> str:
    """`code` in a fence that nothing inside it can close."""
    fence = "`" * max(3, _longest_ticks(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def code_span(code: str) -> str:
    """`code` as inline code."""
    ticks = "`" * (_longest_ticks(code) + 1)
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`"


def fence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each fenced block, fences included. An open one runs to the end."""
    spans: list[tuple[int, int]] = []
    fence, start = "", 0
    marks = _MARKS if "~" in text else _ONLY_TICKS  # a fixed start is found far sooner
    lines = (text.rfind("\n", 0, found.start()) + 1 for found in marks.finditer(text))
    for match in filter(None, (_FENCE.match(text, line) for line in lines)):
        if not fence:
            if "`" not in match[2]:
                fence, start = match[1], match.start()
        elif match[1].startswith(fence) and not match[2].strip():
            spans.append((start, match.end()))
            fence = ""
    if fence:
        spans.append((start, len(text)))
    return spans


def prose_spans(text: str) -> list[tuple[int, int]]:
    """The stretches of `text` before, between and after its fenced blocks."""
    edges = [0, *(edge for span in fence_spans(text) for edge in span), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def closed(text: str) -> str:
    """A fence that one part leaves open would swallow the parts after it."""
    spans = fence_spans(f"{text}\n")
    if spans and spans[-1][1] > len(text) and (fence := _OPENING.search(text, spans[-1][0])):
        return f"{text}\n{fence[0]}"
    return text


def without_comments(text: str) -> str:
    """Markdown without its HTML comments, which no renderer shows. Those in code stay."""
    if "<!--" not in text:
        return text
    parts: list[str] = []
    position = 0
    for start, end in prose_spans(text):
        parts += (
            text[position:start],
            _COMMENT.sub(lambda m: "" if m[2] else m[0], text[start:end]),
        )
        position = end
    return "".join(parts)
