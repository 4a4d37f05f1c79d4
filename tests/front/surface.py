"""The public surface, a fact a line. Running this rewrites `surface.txt`."""

import argparse
import dataclasses
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

from scrapy.settings import Settings

import advent_spiders
import mcp_front
from advent_spiders import catalog, settings
from advent_spiders.calls.replies import Reply, _layout
from advent_spiders.errors import Code
from mcp_front.batch.jobs.keys import JOB_KEYS
from mcp_front.cli import make_parser
from mcp_front.tools import TOOLS
from tests.support.shared import ROOT

SNAPSHOT = Path(__file__).with_name("surface.txt")
_SHOWN = re.compile(r"(?m)^from (advent_spiders[\w.]*) import (.+)$")
_NAMED = re.compile(r"(\w+)\([^`]*`, from `(advent_spiders[\w.]*)`")


def tools():
    for tool in TOOLS.values():
        for param in tool.params:
            head = f"tool {tool.name} {param.name}"
            default = None if param.default in ("", ()) else param.default
            yield f"{head}: {param.type} = {default}" + " required" * param.required
            yield from (f"{head} takes {each}" for each in param.choices)
            yield from (f"{head} alias {each}" for each in param.aliases)
            if param.most is not None:
                yield f"{head} up to {param.most}"


def commands(parser, name="advent"):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, below in action.choices.items():
                yield f"command {name} {word}"
                yield from commands(below, f"{name} {word}")
        elif action.dest != "help":
            yield from (f"command {name} {flag}" for flag in action.option_strings)


def replies(kind=Reply):
    for below in kind.__subclasses__():
        if dataclasses.is_dataclass(below) and below.__name__ not in ("Plain", "Failure"):
            yield from (f"reply {below.__name__}.{key}" for _, key, _ in _layout(below))
        yield from replies(below)


def python():
    yield from (f"python {name}" for name in mcp_front.__all__)
    for name, method in inspect.getmembers(mcp_front.Advent, inspect.isfunction):
        if not name.startswith("_"):
            yield f"python Advent.{name}({', '.join(inspect.signature(method).parameters)})"


def imports():
    """What the docs import."""
    docs = "\n".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    for module, names in (*_SHOWN.findall(docs), *(pair[::-1] for pair in _NAMED.findall(docs))):
        for name in names.split(", "):
            if hasattr(importlib.import_module(module), name):
                yield f"import {module}.{name}"


def components():
    """The class paths that users name in their Scrapy settings."""
    for path in (*settings.DOWNLOADER_MIDDLEWARES, *settings.ITEM_PIPELINES):
        yield f"component {path}"


def surface():
    for package in (advent_spiders, mcp_front):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    engines, project = catalog.engines().values(), Settings()
    project.setmodule(settings)
    return {
        *tools(),
        *commands(make_parser()),
        *replies(),
        *python(),
        *imports(),
        *components(),
        *(f"job {kind} {key.name}" for kind, keys in JOB_KEYS.items() for key in keys),
        *(f"code {code}" for code in Code),
        *(f"engine {name}" for engine in engines for name in (engine.name, *engine.aliases)),
        *(f"spider {name}" for name in catalog.Loader(project).list()),
    }


def pinned():
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(sorted(surface())) + "\n", encoding="utf-8")
