"""The plug-in in docs/extending.md, installed as a user would and used through the command."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.support.processes import advent_command, run
from tests.support.shared import ROOT

PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"`(advent-lantern/\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))
READER = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[-1]
LISTING = """
import sys
from advent_spiders.environment.config import Config
from advent_spiders.engine_names import offered_engines
print(*offered_engines(Config.load()), "scrapy" * ("scrapy" in sys.modules))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + READER * name.endswith(".py"), encoding="utf-8")
    install = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--offline",
        "--no-index",
        "--no-cache",
    ]
    install += ["--python", sys.executable, "--target", "site", "./advent-lantern"]
    done = subprocess.run(install, cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return {"PYTHONPATH": f"{ROOT}{os.pathsep}{folder / 'site'}"}


def test_the_example_is_short():
    assert len(FILES) == 2 and sum(text.count("\n") for text in FILES.values()) < 30


def test_its_engine_searches(installed, env, web):
    row = {"url": "https://example.org/tea", "title": "Green tea", "summary": "Leaves"}
    web.route("lantern.example/find", {"results": [row]})
    done = advent_command(env, "search", "tea & 茶", "-e", "lantern", "--json", **installed)
    (result,) = json.loads(done.stdout)["results"]
    assert (result["url"], result["engine"]) == (row["url"], "lantern")
    assert web.seen[0].query == {"q": "tea & 茶"}


def test_its_reader_reads(installed, env, web):
    web.route("corkboard.example/api/threads/42", {"title": "Tea", "posts": ["One", "Two"]})
    done = advent_command(env, "get", "https://corkboard.example/t/42", "--json", **installed)
    assert json.loads(done.stdout)["content"] == "One\n\nTwo"


def test_its_engine_is_listed_without_scrapy(installed, env):
    listed = run([sys.executable, "-c", LISTING], env, **installed).stdout.split()
    assert "lantern" in listed and not {"scrapy", "read_corkboard"} & set(listed)


def test_a_keyed_plugin_and_a_broken_one(env, tmp_path):
    (info := tmp_path / "more-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: more\nVersion: 1\n")
    points = "[advent.spiders]\nkeyed = more.keyed:Keyed\nbroken = more.broken\ngone = gone.away\n"
    (info / "entry_points.txt").write_text(points)
    (package := tmp_path / "more").mkdir()
    (package / "__init__.py").write_text("import scrapy")
    (package / "broken.py").write_text("class (")
    (package / "keyed.py").write_text(
        "from advent_spiders.engine_spider import EngineSpider\n"
        "class Keyed(EngineSpider):\n\tname = 'keyed'\n\tneeds = (\n\t\t'KEYED_TOKEN',\n\t)\n"
    )
    env |= {"PYTHONPATH": f"{ROOT}{os.pathsep}{tmp_path}"}
    listing = [sys.executable, "-c", LISTING]
    assert not {"keyed", "scrapy"} & set(run(listing, env).stdout.split())
    assert run(listing, env, KEYED_TOKEN="abc").stdout.split()[-1] == "keyed"

    report = json.loads(advent_command(env, "doctor", "--json", KEYED_TOKEN="abc").stdout)
    assert {"name": "KEYED_TOKEN", "value": "***", "source": "environment"} in report["settings"]
    problems = [check["message"] for check in report["checks"] if check["status"] == "problem"]
    assert len(problems) == 2 and "more.broken" in problems[0]
