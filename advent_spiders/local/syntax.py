"""The common part of Everything's search syntax, as a test of one entry.

Spaces mean AND, `|` means OR and binds tighter, `!` means NOT, and `<…>` groups.
"""

from __future__ import annotations

import fnmatch
import os
import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple
from unicodedata import normalize

from advent_spiders.arguments import taken_from
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.local.entry import Candidate
from advent_spiders.local.request import LocalRequest

# `<` and `>` compare after a colon, as in size:>1mb, and group anywhere else.
TOKEN = re.compile(r'[|!<>]|(?:"[^"]*"?|:[<>]|[^\s|<>"])+')
OPERATORS = frozenset("|!<>")

_MODIFIERS = {
    "case": {"match_case": True},
    "nocase": {"match_case": False},
    "path": {"match_path": True},
    "nopath": {"match_path": False},
    "regex": {"match_regex": True},
    "content": {"content_search": True},
    **{name: {"match_whole_word": True} for name in ("ww", "wholeword")},
    **{name: {"files_only": True} for name in ("file", "files")},
    **{name: {"folders_only": True} for name in ("folder", "folders")},
}
_EVERYTHING_ONLY = re.compile(
    "size|d[macr]|rc|date-?(modified|created|accessed|run)|attrib(utes)?|parent|infolder|child"
    "|depth|dupe|empty|len|startwith|endwith|wfn|type|audio|video|pic|doc|exe|zip|count"
)
_PREFIX = re.compile(r"([a-z-]{2,}):", re.IGNORECASE)
_DEEPEST = 32
# Chinese has no spaces, so its characters never make a longer word of their neighbour.
_LETTER = r"[^\W_\u2e80-\u9fff]"


@dataclass(frozen=True)
class _How:
    """The arguments that a modifier changes for one term."""

    content_search: bool
    match_case: bool
    match_regex: bool
    match_whole_word: bool
    match_path: bool
    files_only: bool
    folders_only: bool


class Test(NamedTuple):
    holds: Callable[[Candidate], bool]
    reads: bool = False
    """It opens the file, so the tests of the name go first."""


def is_function(token: str) -> bool:
    """Whether a token starts like `ext:`, as against a word that merely holds a colon."""
    name = prefix[1].lower() if (prefix := _PREFIX.match(token)) else ""
    return name == "ext" or name in _MODIFIERS or bool(_EVERYTHING_ONLY.fullmatch(name))


def compile_query(request: LocalRequest, deadline: float) -> Test:
    """A regular expression that is still running at `deadline` raises TimeoutError."""
    query = normalize("NFC", request.query)
    how = taken_from(request, _How)
    if how.match_regex:
        return _match(query, how, deadline)
    return _Parser(query, how, deadline).all_of(0)


class _Parser:
    def __init__(self, query: str, how: _How, deadline: float) -> None:
        self._tokens = deque(TOKEN.findall(query))
        self._how, self._deadline = how, deadline

    def all_of(self, depth: int) -> Test:
        if depth > _DEEPEST:
            raise invalid(f"query has more than {_DEEPEST} groups inside each other.")
        tests = []
        while self._tokens and not (self._took(">") and depth):
            if choices := self._choices(depth):
                tests.append(_joined(choices, any))
        return _joined(tests, all)

    def _choices(self, depth: int) -> list[Test]:
        choices = [self._one(depth)]
        while self._took("|"):
            choices.append(self._one(depth))
        return [choice for choice in choices if choice]

    def _one(self, depth: int) -> Test | None:
        negated = False
        while self._took("!"):
            negated = not negated
        if self._took("<"):
            test = self.all_of(depth + 1)
        elif self._tokens and self._tokens[0] not in OPERATORS:
            test = self._term(self._tokens.popleft())
        else:
            return None
        return Test(lambda entry: not test.holds(entry), test.reads) if negated else test

    def _took(self, operator: str) -> bool:
        return bool(self._tokens and self._tokens[0] == operator and self._tokens.popleft())

    def _term(self, token: str) -> Test:
        how = self._how
        while is_function(token):
            name, _, token = token.partition(":")
            if (name := name.lower()) == "ext":
                listed = re.split("[;,]", token.replace('"', "").lower())
                return _has_extension({each.lstrip("*.") for each in listed})
            if name not in _MODIFIERS:
                raise AdventError(
                    Code.UNSUPPORTED,
                    f"{name}: works only with Everything (EVERYTHING_ES_PATH).",
                    "Leave it out and use `sort` or `path`; or put it in quotes to find that text.",
                )
            # In a content search, path: is the way to speak of the name.
            how = replace(how, content_search=False) if name == "path" else how
            how = replace(how, **_MODIFIERS[name])
        test = _match(token.replace('"', ""), how, self._deadline)
        if not (how.files_only or how.folders_only):
            return test
        return Test(lambda entry: entry.folder != how.files_only and test.holds(entry), test.reads)


def _has_extension(extensions: set[str]) -> Test:
    return Test(lambda entry: not entry.folder and entry.extension in extensions)


def _joined(tests: list[Test], join: Callable[..., bool]) -> Test:
    if len(tests) == 1:
        return tests[0]
    ordered = [test.holds for test in sorted(tests, key=attrgetter("reads"))]
    reads = any(test.reads for test in tests)
    return Test(lambda entry: join(holds(entry) for holds in ordered), reads)


def _match(text: str, how: _How, deadline: float) -> Test:
    if not text:
        return Test(lambda entry: True)
    if how.match_regex:
        return _expression(text, how, deadline)
    if not how.content_search:
        text = text.replace(os.sep, "/")
    field = "text" if how.content_search else "path" if how.match_path or "/" in text else "name"
    plain: Callable[[Candidate], str] = attrgetter(field)

    def folded(entry: Candidate) -> str:
        return entry.folded_text if how.content_search else plain(entry).casefold()

    text, subject = (text, plain) if how.match_case else (text.casefold(), folded)
    if not how.content_search and re.search(r"[*?]", text):
        whole = re.compile(fnmatch.translate(text.replace("[", "[[]")))
        return Test(lambda entry: bool(whole.match(subject(entry))))
    if how.match_whole_word:
        word = re.compile(f"(?<!{_LETTER}){re.escape(text)}(?!{_LETTER})")
        return Test(lambda entry: bool(word.search(subject(entry))), how.content_search)
    return Test(lambda entry: text in subject(entry), how.content_search)


def _expression(text: str, how: _How, deadline: float) -> Test:
    import regex

    try:
        pattern = regex.compile(text, regex.MULTILINE | (0 if how.match_case else regex.IGNORECASE))
    except (regex.error, RecursionError, OverflowError) as error:
        raise invalid(
            f"query is not a regular expression: {error}.", "Correct it, or leave out matchRegex."
        ) from None
    subject = attrgetter("text" if how.content_search else "path" if how.match_path else "name")

    def holds(entry: Candidate) -> bool:
        seconds = max(deadline - time.monotonic(), 0.001)
        return bool((found := subject(entry)) and pattern.search(found, timeout=seconds))

    return Test(holds, how.content_search)
