"""`advent setup`."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from advent_spiders.environment.config import VERSION, Config
from mcp_front.doctor import clients
from tests.support.processes import advent_command, served

HOME = '/somewhere/我的 "files"\\here'


@pytest.mark.parametrize("client", clients.CLIENTS)
def test_each_client_gets_its_own_shape(client):
    reply = clients.setup(client, Config.load({"ADVENT_HOME": HOME, "EXA_API_KEY": "key-123456"}))
    parsed = (tomllib if client == "codex" else json).loads(reply.config)
    section = {"vscode": "servers", "opencode": "mcp", "codex": "mcp_servers"}
    server = parsed[section.get(client, "mcpServers")]["advent"]
    if client == "opencode":
        command, env = server["command"], server["environment"]
    else:
        command, env = [server["command"], *server["args"]], server["env"]
    assert server.get("type") == {"vscode": "stdio", "opencode": "local"}.get(client)
    assert Path(command[0]).is_absolute() and command[-1] == "serve"
    assert env["ADVENT_HOME"] == str(Path(HOME).absolute())
    assert env["ADVENT_REPLY_FORMAT"] == "text"
    assert ("ADVENT_REPLY_BYTES" in env) == (client == "vscode")
    assert reply.files and "key-123456" not in json.dumps(reply.as_dict())


def test_the_printed_command_serves(env):
    done = advent_command(env, "setup", "Claude Code", EXA_API_KEY="key-123456")
    assert ".mcp.json" in done.stderr and "EXA_API_KEY" in done.stderr
    assert "key-123456" not in done.stdout + done.stderr
    server = json.loads(done.stdout)["mcpServers"]["advent"]
    bare = {"PATH": "", "PYTHONPATH": None} | server["env"]
    with served(env, command=[server["command"], *server["args"]], **bare) as wire:
        assert wire.ask("tools/list")["tools"][0]["name"] == "web"
        assert wire.text("library") == "[advent] sites=[]"


def test_the_shells_proxy_is_carried_without_its_password(web, env):
    done = advent_command(env, "setup", "cursor", https_proxy="socks5://me:p@ss@proxy.test:1080")
    carried = json.loads(done.stdout)["mcpServers"]["advent"]["env"]
    carried = {name.upper(): value for name, value in carried.items()}
    assert (carried["PROXY_URL"], carried["ADVENT_PROXY_STRICT"]) == (web.url, "1")
    assert carried["HTTPS_PROXY"] == "socks5://***@proxy.test:1080"
    assert "in place of ***" in done.stderr and "p@ss" not in done.stderr


def test_a_copy_that_is_not_installed_is_started_by_its_path(tmp_path, monkeypatch):
    (tmp_path / "clone" / "mcp_front").mkdir(parents=True)
    (tmp_path / "clone" / "mcp_front" / "__init__.py").touch()
    (tmp_path / "clone" / "mcp_front" / "__main__.py").write_text(f"print('copy {VERSION}')")
    (tmp_path / "mcp_front.py").write_text("print('the project that the client has open')")
    monkeypatch.setattr(clients, "_ROOT", tmp_path / "clone")
    server = json.loads(clients.setup("cursor", Config.load({"ADVENT_HOME": HOME})).config)
    server = server["mcpServers"]["advent"]
    command = [server["command"], *server["args"]]
    assert subprocess.check_output(command, env=server["env"], cwd=tmp_path).startswith(b"copy")


def test_an_unknown_client_gets_the_list(env):
    done = advent_command(env, "setup", "notepad", "--json")
    assert done.returncode == 2 and "gemini-cli" in json.loads(done.stdout)["error"]
    listed = advent_command(env, "setup", "--help").stdout.replace("-\n", "-")
    assert all(client in "".join(listed.split()) for client in clients.CLIENTS)


def test_the_skill_is_printed_with_its_place(env):
    done = advent_command(env, "setup")
    assert done.stdout.startswith("---\nname: advent\ndescription: ") and len(done.stdout) < 2500
    assert "~/.claude/skills/advent/SKILL.md" in done.stderr


def test_claude_codes_command_holds_for_every_folder(monkeypatch):
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr(clients, "_launcher", lambda: (["advent", "serve"], {}))
    said = clients.setup("claude-code", Config.load({})).add_command
    assert (
        said == "claude mcp add --scope user advent --env ADVENT_REPLY_FORMAT=text -- advent serve"
    )


def test_claude_desktops_package_on_windows_has_a_file_of_its_own(tmp_path):
    config = Config.load({"LOCALAPPDATA": str(tmp_path)})
    assert clients._desktop_folder("win32", config) == "%APPDATA%\\Claude\\"
    (tmp_path / "Packages" / "Claude_abc").mkdir(parents=True)
    packaged = r"%LOCALAPPDATA%\Packages\Claude_abc\LocalCache\Roaming\Claude"
    assert clients._desktop_folder("win32", config) == f"{packaged}\\"


def test_gemini_clis_successor(env):
    assert "~/.gemini/config/mcp_config.json" in advent_command(env, "setup", "antigravity").stderr
    assert "antigravity" in clients.setup("gemini-cli", Config.load({})).notes[0]
