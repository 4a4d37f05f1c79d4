"""The configuration that makes each MCP client start this installation."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from advent_spiders.calls.replies import Reply
from advent_spiders.environment.config import Config
from advent_spiders.environment.known_settings import ALIASES, setting_named

NAME = "advent"
_ROOT = Path(__file__).parents[2]
_CARRIED = ("ADVENT_HOME", "ADVENT_ENV_FILE")
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "PROXY_URL", "AGG_PROXY")
_ROUTES = ("NO_PROXY", "DIRECT_DOMAINS", "ADVENT_PROXY_STRICT", "USE_PROXY", "ENABLE_STATIC_PROXY")
_HIDDEN = "***"
_DESKTOP = "claude_desktop_config.json"

# The user's own file first, then a project's.
CLIENTS = {
    "claude-code": ("~/.claude.json", ".mcp.json"),
    "claude-desktop": (_DESKTOP,),
    "cursor": ("~/.cursor/mcp.json", ".cursor/mcp.json"),
    "vscode": ('the file that "MCP: Open User Configuration" opens', ".vscode/mcp.json"),
    "opencode": ("opencode.json",),
    "codex": ("~/.codex/config.toml", ".codex/config.toml"),
    "gemini-cli": ("~/.gemini/settings.json", ".gemini/settings.json"),
    "antigravity": ("~/.gemini/config/mcp_config.json", ".agents/mcp_config.json"),
}


@dataclass(kw_only=True)
class Setup(Reply):
    client: str
    files: list[str]
    command: list[str]
    add_command: str = ""
    """The client's own command that does the same as pasting."""
    notes: list[str] = field(default_factory=list)
    config: str


def setup(client: str, config: Config) -> Setup:
    command, env = _launcher()
    env |= {"ADVENT_REPLY_FORMAT": "text"}
    env |= {name: str(path) for name in _CARRIED if (path := config.env.path(name))}
    reply = Setup(client=client, files=list(CLIENTS[client]), command=command, config="")
    if client == "claude-desktop":
        reply.files = [_desktop_folder(sys.platform, config) + _DESKTOP]
    if client == "gemini-cli":
        reply.notes.append(
            "It no longer serves individual accounts: see `advent setup antigravity`."
        )
    env |= (proxies := _shells_proxies())
    if is_masked := any(_HIDDEN in value for value in proxies.values()):
        reply.notes.append(f"Put the proxy's user name and password in place of {_HIDDEN}.")
    if client == "vscode":
        env["ADVENT_REPLY_BYTES"] = "8000"
        reply.notes.append(
            "VS Code moves a reply over 8 KB to a file, so replies are kept to that."
        )
    if client in ("claude-code", "codex") and not is_masked:
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        # Claude Code's default scope is the present folder alone.
        add = "claude mcp add --scope user" if client == "claude-code" else "codex mcp add"
        given = [word for name, value in env.items() for word in ("--env", f"{name}={value}")]
        reply.add_command = join([*add.split(), NAME, *given, "--", *command])
    settings_file = config.env_file or config.home / ".env"
    here = [n for n, v in os.environ.items() if v and setting_named(n) and n not in env]
    names = ", ".join(sorted({ALIASES.get(name, name) for name in here}))
    reply.notes.append(
        f"A client may not pass on your shell's variables: put keys and other settings in "
        f"{settings_file}." + (f" This shell sets {names}." if names else "")
    )
    if client != "claude-desktop":
        reply.notes.append("`advent setup skill` prints a skill that teaches the command line.")
    reply.config = _toml(command, env) if client == "codex" else _json(client, command, env)
    return reply


def _desktop_folder(platform: str, config: Config) -> str:
    if platform != "win32":
        return "~/Library/Application Support/Claude/" if platform == "darwin" else ""
    # The MSIX package reads its own copy of %APPDATA%, and ignores the usual one.
    local = config.env.path("LOCALAPPDATA")
    package = next(local.glob("Packages/Claude_*"), None) if local else None
    roaming = package and f"%LOCALAPPDATA%\\Packages\\{package.name}\\LocalCache\\Roaming"
    return f"{roaming or '%APPDATA%'}\\Claude\\"


def _shells_proxies() -> dict[str, str]:
    """A client that dropped these would have the server connect directly."""
    given = {n: v for n, v in os.environ.items() if v and ALIASES.get(n, n) in _PROXIES + _ROUTES}
    if not any(ALIASES.get(name, name) in _PROXIES for name in given):
        return {}
    return {n: re.sub(r"^(\w+://)?.*@", rf"\1{_HIDDEN}@", v) for n, v in given.items()}


def _launcher() -> tuple[list[str], dict[str, str]]:
    """The command and variables that start this very copy, from any folder and with any PATH."""
    # -P: a client starts us in the user's project, whose own `pipelines` must not be imported.
    module = [sys.executable, "-P", "-m", "mcp_front", "serve"]
    where = "import importlib.util as u; print(ascii(u.find_spec('mcp_front').origin))"
    seen = subprocess.run([sys.executable, "-E", "-P", "-c", where], capture_output=True, text=True)
    if seen.stdout.strip() != ascii(str(_ROOT / "mcp_front" / "__init__.py")):
        return module, {"PYTHONPATH": str(_ROOT)}
    script = shutil.which(
        str(Path(sysconfig.get_path("scripts"), NAME + ".exe" * (os.name == "nt")))
    )
    return [script, "serve"] if script else module, {}


def _json(client: str, command: list[str], env: dict[str, str]) -> str:
    section = "mcpServers"
    server: dict[str, Any] = {"command": command[0], "args": command[1:], "env": env}
    if client == "vscode":
        section, server = "servers", {"type": "stdio"} | server
    elif client == "opencode":
        section, server = "mcp", {"type": "local", "command": command, "environment": env}
    return json.dumps({section: {NAME: server}}, indent=2, ensure_ascii=False)


def _toml(command: list[str], env: dict[str, str]) -> str:
    def value(given: object) -> str:
        return json.dumps(given, ensure_ascii=False)  # JSON's strings and lists are TOML's too

    lines = [f"[mcp_servers.{NAME}]", f"command = {value(command[0])}"]
    lines.append(f"args = {value(command[1:])}")
    lines.append(f"env = {{ {', '.join(f'{k} = {value(v)}' for k, v in env.items())} }}")
    return "\n".join(lines)
