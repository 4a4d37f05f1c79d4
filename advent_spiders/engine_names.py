"""The names of the engines that are set up, found without importing Scrapy.

The tool list must be ready before the runtime is, so this reads the spiders' source.
"""

from __future__ import annotations

import importlib.util
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from advent_spiders.environment.config import Config
from advent_spiders.environment.known_settings import ENGINE_SWITCH

ENTRY_POINTS = "advent.spiders"


def switched_off(name: str, config: Config, aliases: Iterable[str] = ()) -> str:
    """The setting that forbids an engine; "" if none does."""
    allowed = config.env.ALLOWED_SEARCH_ENGINES
    parent = re.sub("_(news|images)$", "", name)
    if allowed and {name, parent, *aliases}.isdisjoint(allowed):
        return "ALLOWED_SEARCH_ENGINES"
    if name == "library" and not config.library:
        return "ADVENT_LIBRARY"
    return turned_off(parent, config) or turned_off(name, config)


def turned_off(name: str, config: Config) -> str:
    """The engine's own switch, if that is off."""
    switch = f"AGG_ENABLE_{name.upper()}"
    return "" if ENGINE_SWITCH.read(config.env, switch) else switch


def offered_engines(config: Config) -> list[str]:
    aliases: dict[str, list[str]] = {}
    own = sorted(Path(__file__).with_name("engines").glob("[a-z]*.py"))
    for source in (*(path.read_text(encoding="utf-8") for path in own), *_plugin_sources()):
        needs, extra = _literal(source, "needs"), _literal(source, "extra")
        if all(map(config.env.text, needs)) and all(map(importlib.util.find_spec, extra[1:])):
            aliases |= dict.fromkeys(_literal(source, "name"), _literal(source, "aliases"))
    return [name for name in aliases if not switched_off(name, config, aliases[name])]


def _plugin_sources() -> Iterator[str]:
    """Each plug-in engine's class, in standard layout. Importing it would import Scrapy."""
    import ast
    from importlib.metadata import entry_points

    for point in entry_points(group=ENTRY_POINTS):
        # The catalog reports a plug-in that is broken.
        with suppress(OSError, SyntaxError, ValueError, AttributeError, ImportError):
            for node in ast.parse(_module_file(point.module).read_bytes()).body:
                if isinstance(node, ast.ClassDef) and point.attr in (None, node.name):
                    source = ast.unparse(node).replace("'", '"')
                    if re.search(r"(?m)^class .*\(.*Engine|^    (async )?def search\(", source):
                        yield source


def _module_file(module: str) -> Path:
    """Unlike `find_spec`, this runs no package on the way to the module."""
    first, *rest = module.split(".")
    spec = importlib.util.find_spec(first)
    for name in rest:
        spec = spec and PathFinder.find_spec(name, list(spec.submodule_search_locations or ()))
    return Path((spec and spec.origin) or "")


def _literal(source: str, attribute: str) -> list[str]:
    """The strings that a class attribute is set to."""
    line = re.search(rf"\n    {attribute}(?::[^=\n]+)? = (\"[^\"\n]*\"|\([^)]*\))", source)
    return re.findall(r'"([^"]*)"', line[1]) if line else []
