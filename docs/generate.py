"""Rewrites the generated tables of the docs from the code: python docs/generate.py"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from advent_spiders import catalog
from advent_spiders.arguments import Param
from advent_spiders.environment.known_settings import ALIASES, GROUPS, SYSTEM
from advent_spiders.items import Support
from advent_spiders.searching.choice import Engine
from mcp_front.tools import TOOLS

PAGES = [Path(__file__).with_name(name) for name in ("engines.md", "settings.md", "tools.md")]
_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_MARKS = {Support.APPLIED: "yes", Support.BEST_EFFORT: "partly", Support.UNSUPPORTED: ""}


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (heads, ["---"] * len(heads), *rows)
    return "".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines
    )


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names if name)


def _own(spiders: dict[str, type]) -> list[tuple[str, type]]:
    """Without the plug-ins that happen to be installed."""
    return sorted((n, s) for n, s in spiders.items() if s.__module__.startswith("advent_spiders."))


def _needs(engine: Engine) -> str:
    extra = f"the `{engine.extra[0]}` extra" if engine.extra else ""
    return (_code(engine.needs) or extra) + " (paid)" * engine.paid


def _pace(engine: Engine) -> str:
    pace = engine.pace
    return f"{pace.gap:g} s after {pace.burst}" if pace and pace.gap else ""


def engines() -> str:
    rows = (
        (_code([name, *e.aliases]), catalog.summary(e), _needs(e), e.checked_against)
        for name, e in _own(catalog.engines())
    )
    return _table(("Engine", "Searches", "Needs", "Checked against"), rows)


def filters() -> str:
    rows = (
        (
            f"`{name}`",
            *map(_MARKS.get, (e.freshness, e.topic, e.language, e.domains)),
            " ".join(e.operators),
            _pace(e),
        )
        for name, e in _own(catalog.engines())
    )
    return _table(("Engine", "Freshness", "News", "Language", "Domains", "Operators", "Pace"), rows)


def order() -> str:
    rows = []
    for kind in ("general", "news", "images"):
        own = [e for _, e in _own(catalog.engines()) if kind in e.kinds]
        if kind == "news":
            own += (e for _, e in _own(catalog.engines()) if _MARKS[e.topic] and e not in own)
        first = sorted((e for e in own if e.automatic), key=lambda e: bool(e.needs or e.fallback))
        row = [f"`{kind}`", _code(engine.name for engine in first)]
        for tag in ("zh", "*"):
            places = sorted((e.fallback[tag], e.name) for e in own if tag in e.fallback)
            row.append(_code(name for _, name in places))
        rows.append(row)
    return _table(("Topic", "First, if set up", "Fall-over for Chinese", "Otherwise"), rows)


def readers() -> str:
    rows = (
        (name.removeprefix("read_"), catalog.summary(r), _code(r.examples[:1]), r.checked_against)
        for name, r in _own(catalog.readers())
    )
    return _table(("Site", "Reads", "Example", "Checked against"), rows)


def settings() -> str:
    parts = []
    for kind, group in GROUPS.items():
        rows = ((f"`{s.name}`", _code([s.default]), s.meaning) for s in group)
        parts.append(f"## {kind.__doc__}\n\n{_table(('Variable', 'Default', 'Meaning'), rows)}\n")
    aliases = _table(
        ("Also read", "As"), ((f"`{old}`", f"`{new}`") for old, new in ALIASES.items())
    )
    system = f"To find its folders, browser and screen, Advent reads {_code(sorted(SYSTEM))}.\n"
    return "".join(parts) + f"## Other names\n\n{aliases}\n{system}"


def _values(param: Param) -> str:
    if param.choices:
        return _code(param.choices)
    if param.type in ("integer", "number"):
        return f"{param.least:,} to {param.most:,}" if param.most else f"{param.least:,} or more"
    if param.type == "array":
        return f"A list of up to {param.most}" if param.most else "A list"
    return "Text" if param.type == "string" else "A switch"


def arguments(tool: str) -> str:
    def row(param: Param) -> tuple[str, ...]:
        if param.default in (None, "", ()) or (param.least and not param.default):
            return f"`{param.name}`", _values(param), "", _code_in(param.description)
        default = str(param.default).lower()
        meaning = param.description.replace(f"Default {default}.", "").strip()
        return f"`{param.name}`", _values(param), default, _code_in(meaning)

    params = (param for param in TOOLS[tool].params if param.listed)
    return _table(("Argument", "Takes", "Default", "Meaning"), map(row, params))


def _code_in(description: str) -> str:
    """Markdown would take a JSON list for a link."""
    return re.sub(r"\[.*\]", r"`\g<0>`", description)


def regenerated(page: Path) -> str:
    blocks = {block.__name__: block for block in (engines, filters, order, readers, settings)}
    blocks |= {name: partial(arguments, name) for name in TOOLS}
    text = page.read_text(encoding="utf-8")
    return _BLOCK.sub(lambda found: f"{found[1]}\n{blocks[found[2]]()}\n{found[3]}", text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(regenerated(page), encoding="utf-8", newline="\n")
