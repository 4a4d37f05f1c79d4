"""`advent serve`."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any, NoReturn

from mcp_front.api import Advent
from mcp_front.cli.options import Commands, command


def add(commands: Commands) -> None:
    parser = command(commands, "serve", "Run the MCP server, on stdio unless --http is given.", run)
    parser.add_argument(
        "--http", metavar="[HOST:]PORT", help="Serve MCP at /mcp, and SearXNG's API at /search."
    )


def run(advent: Advent, options: argparse.Namespace) -> NoReturn:
    # Start-up makes only objects that stay; collecting them again and again is a fifth of it.
    gc.disable()
    if sys.platform == "linux":
        import ctypes

        # One heap for all threads (M_ARENA_MAX): glibc cannot trim the others when we idle.
        if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
            set_option(-8, 1)
    import pydantic

    # The SDK defines hundreds of models, for three revisions; build only those that get used.
    pydantic.BaseModel.model_config["defer_build"] = True
    # The same for its unions. If pydantic renames this, they are only built sooner.
    setattr(pydantic.TypeAdapter, "_defer_build", True)  # noqa: B010
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # finding them reads every package
    # Its packages import the client and the high-level server, which we never use.
    _postpone("mcp")
    _postpone("mcp.server")
    from mcp_front.server import serve_stdio

    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    gc.enable()
    if options.http:
        from mcp_front.http_server import serve_http

        serve_http(advent, options.http)
    serve_stdio(advent)


def _postpone(name: str) -> None:
    """Enter a package without running its `__init__`, until one of its own names is wanted."""
    if name in sys.modules or not (spec := find_spec(name)):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def find(wanted: str) -> Any:
        if wanted.startswith("__"):
            raise AttributeError(wanted)
        if find_spec(f"{name}.{wanted}"):
            return import_module(f"{name}.{wanted}")
        del package.__getattr__
        assert spec and spec.loader
        spec.loader.exec_module(package)
        return getattr(package, wanted)

    vars(package)["__getattr__"] = find
