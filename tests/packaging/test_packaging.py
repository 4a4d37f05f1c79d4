"""The plug-in, the bundle and the Dockerfile: their validators, and the commands that they hold."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
from uv import find_uv_bin

from advent_spiders.environment.config import VERSION
from advent_spiders.environment.known_settings import setting_named
from mcp_front.cli import make_parser
from tests.front.test_docs import blocks
from tests.support import npm
from tests.support.pages import article
from tests.support.processes import advent_command, run, served
from tests.support.shared import ROOT

PAGE = ROOT / "docs/install.md"
PLUGIN, MANIFEST, SERVER = (
    json.loads((ROOT / name).read_bytes())
    for name in (".claude-plugin/plugin.json", "packaging/manifest.json", "server.json")
)
DOCKERFILE = (ROOT / "Dockerfile").read_text(encoding="utf-8")
_UNREACHED = re.compile("Failed to (fetch|download)|Request failed|network was disabled")


@pytest.fixture
def env(env, web):
    web.route("example.org/*", article())
    Path(env["ADVENT_HOME"]).mkdir()
    path = f"{Path(find_uv_bin()).parent}{os.pathsep}{os.environ['PATH']}"
    quiet = {"HTTPS_PROXY": web.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    return env | quiet | {"PATH": path, "PYTHONPATH": None, "UV_OFFLINE": "1"}


@pytest.fixture
def clone(tmp_path):
    others = (".git", ".venv", ".*_cache", ".hypothesis", "__pycache__", "tests", "docs", "dist")
    return shutil.copytree(ROOT, tmp_path / "it's a clone", ignore=shutil.ignore_patterns(*others))


def shown(start):
    """The words of the page's commands that start so."""
    lines = (line for block in blocks(PAGE, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True) for line in lines if line.startswith(start)]


def filled(config, **values):
    """A server's command and variables, with each `${name}` replaced as its host would."""

    def fill(text):
        return re.sub(r"\$\{(?:user_config\.)?(\w+)}", lambda name: str(values[name[1]]), text)

    command = [config["command"], *map(fill, config["args"])]
    return command, {name: fill(value) for name, value in config["env"].items()}


def first_start(command, variables):
    """The one start that needs a package index. Its input ends at once, and so it does."""
    if os.name == "nt":
        pytest.skip("uv's environments are tried on POSIX systems only")
    path = f"{Path(find_uv_bin()).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | variables | {"PATH": path}
    try:
        done = subprocess.run(
            command, env=env, input="", capture_output=True, text=True, timeout=100
        )
    except subprocess.TimeoutExpired:
        pytest.skip("the package index is too slow")
    if done.returncode and _UNREACHED.search(done.stderr):
        pytest.skip("no package index can be reached")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


def reads_a_page(wire):
    assert wire.hello["serverInfo"]["version"] == VERSION
    [block] = wire.reply(wire.begin("get_page", url="example.org/a"))["content"]
    assert "needs more shade" in block["text"] and not block["text"].startswith("{")


def test_they_have_one_version_and_turn_text_on():
    assert PLUGIN["version"] == MANIFEST["version"] == VERSION
    listed = SERVER["packages"][0]["environmentVariables"]
    for variables in (
        PLUGIN["mcpServers"]["advent"]["env"],
        MANIFEST["server"]["mcp_config"]["env"],
        {each["name"]: each.get("default") for each in listed},
        dict(re.findall(r"(\w+)=(\S+)", DOCKERFILE.partition("\nENV ")[2])),
    ):
        assert variables["ADVENT_REPLY_FORMAT"] == "text"
        assert all(setting_named(name) for name in variables if not name.startswith("UV_"))


def test_claude_code_validates_and_installs_the_plugin(env, clone):
    claude = npm.program("claude")

    def ask(*words):
        done = run([claude, *words], env, cwd=clone)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    for name in ("marketplace", "plugin"):
        ask("plugin", "validate", "--strict", f".claude-plugin/{name}.json")
    add, install = shown("claude plugin")
    ask(*add[1:-1], str(clone))
    ask(*install[1:])
    parts = ask("plugin", "details", "advent")
    assert re.search(r"Skills \(1\) +advent", parts) and re.search(r"servers \(1\) +advent", parts)


def test_the_plugin_serves_and_gives_the_skill_its_command(env, clone, tmp_path):
    places = {"CLAUDE_PLUGIN_ROOT": str(clone), "CLAUDE_PLUGIN_DATA": str(tmp_path / "my data")}
    command, variables = filled(PLUGIN["mcpServers"]["advent"], **places)
    first_start(command, variables | {"ADVENT_HOME": env["ADVENT_HOME"]})
    with served(env | variables, command=command) as wire:
        reads_a_page(wire)

    hook = PLUGIN["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    shell = f'{hook} && . "$CLAUDE_ENV_FILE" && type advent && advent get example.org/b'
    done = run(["bash", "-c", shell], env | places, CLAUDE_ENV_FILE=str(tmp_path / "env.sh"))
    assert "needs more shade" in done.stdout and "UV_PYTHON" in done.stdout, done.stderr
    assert not (clone / ".venv").exists()


@pytest.fixture
def bundle(env, clone):
    (clone / "mcp_front/.env").write_text("TAVILY_API_KEY=mine")
    [(_, script)] = shown("python3 packaging")
    return Path(run([sys.executable, script], env, cwd=clone).stdout.strip())


def test_the_bundle_holds_the_source_and_no_stray_file(bundle):
    assert bundle.name == f"advent-search-{VERSION}.mcpb"
    with ZipFile(bundle) as archive:
        names = set(archive.namelist())
    assert {MANIFEST["server"]["entry_point"], "mcp_front/SKILL.md", "pyproject.toml"} <= names
    assert not [name for name in names if re.search(r"(^|/)\.|\.pyc$", name)]


def test_mcpb_unpacks_and_validates_the_bundle(env, bundle, tmp_path):
    mcpb, folder = npm.program("mcpb"), tmp_path / "unpacked"
    assert run([mcpb, "unpack", bundle, folder], env).returncode == 0
    done = run([mcpb, "validate", folder / "manifest.json"], env)
    assert done.returncode == 0 and "passes" in done.stdout, done.stdout + done.stderr


def test_the_bundle_serves_and_a_blank_field_hides_no_setting(env, bundle, tmp_path):
    shutil.unpack_archive(bundle, folder := tmp_path / "an extension", "zip")
    blank = {name: field["default"] for name, field in MANIFEST["user_config"].items()}
    command, variables = filled(MANIFEST["server"]["mcp_config"], __dirname=folder, **blank)
    theirs = {name: value for name, value in variables.items() if value}
    first_start(command, theirs | {"ADVENT_HOME": env["ADVENT_HOME"]})
    Path(env["ADVENT_HOME"], ".env").write_text(f"ADVENT_LOCAL_ROOTS={tmp_path}")
    with served(env | variables, command=command) as wire:
        reads_a_page(wire)
        assert "local" in [tool["name"] for tool in wire.ask("tools/list")["tools"]]


def test_the_dockerfile_passes_its_linter(env):
    done = run([npm.program("dockerfile-utils"), "lint", ROOT / "Dockerfile"], env)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_image_takes_the_pages_commands_and_is_not_root():
    default = json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.M)[1])
    given = [words[words.index("advent-search") + 1 :] for words in shown("docker run")]
    options = [make_parser().parse_args(words or default) for words in given]
    assert options[0].http == "0.0.0.0:8765" and options[1].redis
    assert int(re.findall(r"^USER (.*)", DOCKERFILE, re.M)[-1]) > 0


def test_the_image_is_given_what_the_wheel_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    needed = {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"], "pyproject.toml"}
    needed |= {project["project"]["readme"], *project["project"]["license-files"]}
    assert set(re.findall("^!(.*)", (ROOT / ".dockerignore").read_text("utf-8"), re.M)) == needed


def test_the_pages_setup_command_runs(env):
    [(_, *words)] = shown("advent")
    done = advent_command(env | {"PYTHONPATH": str(ROOT)}, *words)
    assert json.loads(done.stdout)["mcpServers"]["advent"]["env"]["ADVENT_REPLY_FORMAT"] == "text"
