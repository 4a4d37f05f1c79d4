import json
import tomllib

from advent_spiders.environment.config import VERSION
from tests.front.surface import pinned, surface
from tests.support.shared import ROOT


def test_the_surface_changes_only_on_purpose():
    assert surface() == pinned(), "run: python -m tests.front.surface, and read the diff"


def test_the_metadata_agrees_and_every_runtime_dependency_is_bounded():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    server = json.loads((ROOT / "server.json").read_text(encoding="utf-8"))
    assert project["version"] == server["version"] == server["packages"][0]["version"] == VERSION
    assert f"mcp-name: {server['name']}" in (ROOT / "README.md").read_text(encoding="utf-8")
    # These raise their first number with every release.
    unbounded = {each.partition(">")[0] for each in project["dependencies"] if "<" not in each}
    assert unbounded <= {"certifi", "cryptography", "regex"}
