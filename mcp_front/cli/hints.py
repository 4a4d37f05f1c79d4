"""Hints are written for a caller of tools. These are their words in a terminal.

A name is known by its form: `maxPages`, `get_page`, `render: auto`, a call with its JSON, a
sentence's lower-case first word, or else backticks.
"""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

from advent_spiders.arguments import Param
from mcp_front.tools import TOOLS
from mcp_front.tools.crawl import USER_TOOL

_COMMANDS = {
    "web": "search",
    "get_page": "get",
    "crawl": "crawl",
    "download": "download",
    "engine_status": "engines",
    "set_cookies": "cookies set DOMAIN",
    "import_cookies": "cookies import DOMAIN",
    "browser with action: login": "cookies import DOMAIN",
    "browser with action: act": "act",
    "action: act": "act",
}
_POSITIONAL = ("url", "urls", "query", "action", "site", "domain", "domains", "cookies", "script")
_PARAMS = {
    param.name: param
    for tool in (USER_TOOL, *TOOLS.values(), TOOLS["get_page"])  # whose `format` has all values
    for param in tool.params
    if param.name not in _POSITIONAL and tool.name != "task"
}
_NAMES = re.compile(
    r"""(?<!\S)(?:'[^']*'|"[^"]*"|[^\s{]*[/\\]\S*)"""  # a user's or a page's own text
    r"|(?<![\w=.#@-])(?:(?P<call>get_page|web) (?P<json>\{.*?\})(?=[ .,]|$)"
    rf"|(?P<tick>`?)(?P<name>{'|'.join([*_COMMANDS, *_PARAMS])})(?P=tick)(?![\w=/-]|\.\w)"
    r"""(?:: (?P<value>\["[^\]]*"\]|[\w-]+(?:, [\w-]+(?=[,.]))*))?)"""
)
_PHRASES = (
    (r"(?<!he )\b([Cc])all (?=again|`advent)", lambda found: "Run " if found[1] == "C" else "run "),
    (r"(?<=[Tt]he )call\b", "command"),
    (r"[Hh]ave the user (\w)", lambda found: found[1].upper() if found[0][0] == "H" else found[1]),
    (r"Ask the user to (\w)", lambda found: found[1].upper()),
    (r"\bthey can paste their\b", "paste your"),
    (r"\b(?:the user|they) (?=can|must)", "you "),
    (r"\bthe user's(?= own| logins)", "your"),
)


def for_terminal(text: str, *, flags: bool = True) -> str:
    """Without `flags`, as for a jobs file, only a sentence that names a command gets them."""
    sentences = re.split(r"(?<=\.)(?= [A-Za-z])", text)
    text = "".join(_sentence(each, flags) for each in sentences)
    for phrase, replacement in _PHRASES:
        text = re.sub(phrase, replacement, text)
    return text


def _sentence(sentence: str, flags: bool) -> str:
    def reworded(found: re.Match[str]) -> str:
        nonlocal flags
        name, value = found["name"] or "", found["value"]
        if found["call"]:
            return _command_line(found["call"], found["json"]) or found[0]
        is_first = sentence.lstrip().startswith((f"{name} ", f"{name},")) and found.start() < 2
        is_marked = found["tick"] or is_first or not (name.isalpha() and name.islower())
        rest = f": {value}" if value else ""
        if name in _COMMANDS and is_marked:
            flags = True
            return f"`advent {_COMMANDS[name]}`{rest}"
        if not (flags and (param := _PARAMS.get(name))):
            return found[0]
        if value and not found["tick"] and (words := _option(param, _read(value))):
            return shlex.join(words)
        return param.flag + rest if is_marked else found[0]

    return _NAMES.sub(reworded, sentence)


def _read(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value.split(", ")


def _option(param: Param, value: Any) -> list[str]:
    """Nothing where `value` is none of this argument's, and so only the next word."""
    if param.type == "boolean":
        return {"True": [param.flag], "False": [f"--no-{param.flag[2:]}"]}.get(str(value), [])
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    is_valid = text.isdecimal() if param.type in ("integer", "number") else True
    return [param.flag, text] if is_valid and text in (param.choices or [text]) else []


def _command_line(tool: str, written: str) -> str:
    try:
        given = json.loads(written)
        words = ["advent", _COMMANDS[tool], str(given.pop("url", "") or given.pop("query"))]
        words += (word for name in given for word in _option(_PARAMS[name], given[name]))
    except (ValueError, KeyError):  # a page's imitation of one
        return ""
    return f"`{shlex.join(words)}`"
