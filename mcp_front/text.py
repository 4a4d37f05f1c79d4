"""A reply as a short header and Markdown, for a model or a terminal.

Only our own lines start with `TAG`. A page's words are a quoted value, follow a mark of ours on
their line, or stand as a block in which `TAG` is escaped.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any, Literal, NamedTuple

from advent_spiders.calls.replies import on_one_line, to_json
from advent_spiders.urls import host_of

TAG = "[advent]"
HEADER_BYTES = 300
"""The most by which tags make a reply longer than its JSON, which is what gets fitted."""

Data = Mapping[str, Any]
Status = Literal["facts", "error", "failure", "warning", "hint"]
STATUS = ("facts", "error", "failure", "warning", "hint")

_MARKS = dict.fromkeys((*STATUS, "label"), f"{TAG} ") | {"title": "## "}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORGED = re.compile(r"[\[［]\s*advent\s*[\]］](?!\(http)", re.IGNORECASE)  # a link is none
_PLAIN = re.compile(r'[^\s"\x00-\x1f\x7f-\x9f]+')
# The caller's own words, and what the order or another field says already.
_UNSAID = {"query", "find", "highlights", "prompt", "duplicatesRemoved", "engine", "score", "terms"}
_USUAL = {"truncated": False, "statusCode": 200, "contentType": "text/html", "partialFailures": []}
_SAID_IN_WORDS = {"error", "code", "hint", "warnings", "partialFailures", "failures"}
_BLOCKS = {"content", "answer", "diff", "data", "product", "controls", "engramMemories"}
_QUOTED = ("description", "summary", "content")
_SHORT_LINES = 50


class Line(NamedTuple):
    role: Status | Literal["label", "title", "address", "place", "quote", "diff", "text"]
    text: str

    def __str__(self) -> str:
        return _MARKS.get(self.role, "") + self.text


def harmless(text: str) -> str:
    """Without the characters that command a terminal."""
    return _CONTROL.sub("", text)


def as_text(data: Data) -> str:
    return "\n".join(map(str, lines(data)))


def lines(data: Data, said: Set[str] = frozenset()) -> Iterator[Line]:
    """The header, then the body. It reads the JSON, which is all that a stored task has."""
    parts = {
        name: value
        for name, value in data.items()
        if value and name not in _SAID_IN_WORDS and _is_body(name, value)
    }
    yield from _header({name: value for name, value in data.items() if name not in parts}, said)
    for name, value in parts.items():
        if len(parts) > 1:
            yield Line("label", f"{name}:")
        yield from _part(name, value, data)


def _is_body(name: str, value: Any) -> bool:
    if name == "result":  # a script's, of any shape
        return len(to_json(value)) > 80
    return name in _BLOCKS or (isinstance(value, list) and isinstance(value[0], dict))


def _header(data: Data, said: Set[str]) -> Iterator[Line]:
    said = said | _SAID_IN_WORDS | {"content"} | (set() if data.get("cached") else {"retrieved"})
    if data.get("status") == "completed":
        said |= {"progress"}
    if "error" in data:
        subject = data.get("url") or data.get("query")
        about = f"{_value(subject)}: " if subject else ""
        yield Line("error", f"error ({data['code']}): {about}{_one_line(data['error'])}")
        said |= {"url", "statusCode"} if str(data.get("statusCode")) in data["error"] else {"url"}
    if facts := _facts(data, said):
        yield Line("facts", facts)
    for each in (*data.get("partialFailures", ()), *data.get("failures", ())):
        yield Line("failure", _failure(each, (data.get("error"), data.get("hint"))))
    for warning in data.get("warnings", ()):
        yield Line("warning", f"warning: {_one_line(warning)}")
    if hint := data.get("hint"):
        yield Line("hint", f"hint: {_one_line(hint)}")


def _failure(data: Data, said: Collection[str | None] = ()) -> str:
    """An engine or a page that failed in a call that may not have."""
    sentences = (data.get(name, "") for name in ("message", "error", "hint"))
    subject = _value(data.get("engine") or data.get("url") or "page")
    words = (
        f"{subject} failed ({data['code']}):" if "code" in data else f"{subject} failed:",
        *(each for each in sentences if each not in said),
        _facts(data, {*_SAID_IN_WORDS, "url", "message", "statusCode"}),
    )
    return _one_line(" ".join(words)).removesuffix(":")


def _part(name: str, value: Any, data: Data) -> Iterator[Line]:
    if isinstance(value, str):
        yield Line("diff" if name == "diff" else "text", _block(value))
    elif name == "records":
        yield from (Line("text", _json(record)) for record in value)
    elif name == "result" or isinstance(value, dict):
        yield Line("text", _json(value))
    elif name == "results" and "count" in data:
        for item in value:
            yield from _item(item)
    elif name == "results" and "engines" in data:
        for row in value:
            yield from _result(row)
    else:
        for row in value:
            yield from _row(row)


def _item(data: Data) -> Iterator[Line]:
    """One of a batch."""
    if "error" not in data:
        name = "query" if "query" in data else "url"
        yield Line("text", "")
        yield Line("label", f"{name}={_value(data[name])}")
    yield from lines(data, {"url"})


def _result(data: Data) -> Iterator[Line]:
    yield Line("text", "")
    yield Line("title", _one_line(data["title"]))
    said = {"title", "url", "date", "engines", "passages", "readError", *_QUOTED}
    facts = (_value(data["url"]), _one_line(data.get("date", "")), _facts(data, said))
    yield Line("address", _block(" ".join(filter(None, facts))))
    # The library's description is the page's first line, and its passages are the answer.
    is_answered = data.get("engines") == ["library"] and "passages" in data
    for name in _QUOTED[is_answered:]:
        if text := data.get(name):
            yield from _quote(f"Summary by a model: {text}" if name == "summary" else text)
    yield from _passages(data)
    if error := data.get("readError"):
        yield Line("label", _failure(error))


def _row(data: Data | str) -> Iterator[Line]:
    if isinstance(data, str):
        yield Line("text", f"- {_one_line(data)}")
    elif "level" in data:
        yield Line("text", f"{_span(data)} {'#' * data['level']} {_one_line(data['title'])}")
    elif "context" in data:
        facts: dict[str, Any] = {"chars": _span(data), "hits": [*map(_span, data.get("hits", ()))]}
        facts |= {name: data.get(name) for name in ("page", "section")}
        yield Line("label", _facts({name: each for name, each in facts.items() if each}, set()))
        yield Line("text", _block(_context(data)))
    else:
        yield Line("text", f"- {_facts(data, {'passages', 'records'})}")
        yield from _passages(data)
        yield from _part("records", data.get("records", ()), data)


def _passages(data: Data) -> Iterator[Line]:
    for passage in data.get("passages", ()):
        # Without the page's own heading, which the title has said.
        top, _, below = (section := passage.get("section", "")).partition(" > ")
        section = below if top.replace("`", "") in data.get("title", "") else section
        page = f"page={passage['page']}" if "page" in passage else ""
        yield Line("place", _one_line(f"chars={_span(passage)} {page} {section}"))
        yield from _quote(_context(passage))


def _span(data: Data) -> str:
    return f"{data['startChar']}-{data['endChar']}"


def _context(window: Data) -> str:
    return "\n".join(filter(None, (window.get("tableHead"), window["context"])))


def _facts(data: Data, said: Set[str]) -> str:
    """As logfmt."""
    site = host_of(data.get("url", "")).removeprefix("www.")
    usual = _USUAL | {"site": site, "source": site} if site else _USUAL
    return " ".join(
        f"{name}={_json(value) if name == 'result' else _value(value)}"
        for name, value in data.items()
        if name not in said and name not in _UNSAID and usual.get(name, ...) != value
    )


def _value(value: Any) -> str:
    words = value if isinstance(value, list) else [value]
    if words and all(isinstance(word, str) and _PLAIN.fullmatch(word) for word in words):
        return ",".join(words)
    return _json(value)


def _json(value: Any) -> str:
    return on_one_line(to_json(value))


def _one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def _quote(text: str) -> Iterator[Line]:
    each = [line for line in harmless(text).splitlines() if line.strip()]
    # A space on each of many lines would make it longer than the JSON that was fitted.
    mark = "> " if len(each) <= _SHORT_LINES else ">"
    return (Line("quote", mark + line) for line in each)


def _block(text: str) -> str:
    return _FORGED.sub(r"\\\g<0>", harmless(text))
