"""One declaration is enough: nothing else lists an argument or a kept field."""

import inspect
import json
import shutil
import sys
from dataclasses import fields

import pytest

from advent_spiders.crawling.cluster import wire
from advent_spiders.crawling.visit import Outcome
from advent_spiders.reading.document import Document, kept_fields
from advent_spiders.stores.snapshot import Snapshot
from mcp_front import Advent
from tests.support.pages import article
from tests.support.processes import run, served
from tests.support.shared import ROOT

EDITS = {
    "variant.py": ("    archive: bool", '    shout: bool = arg(False, "Capitals.")\n'),
    "read.py": (
        "    document.drop_invisible()",
        "    document.text = document.text.upper() if variant.shout else document.text\n",
    ),
}
JOB = '[[job]]\nname = "a"\nurls = ["site.test"]\nonly_new = true\noutput = "a.jsonl"\n'


def test_a_new_argument_that_changes_the_text(web, env, tmp_path):
    for package in ("advent_spiders", "mcp_front", "middlewares", "pipelines"):
        shutil.copytree(ROOT / package, tmp_path / "copy" / package)
    for name, (before, line) in EDITS.items():
        path = tmp_path / "copy/advent_spiders/reading" / name
        source = path.read_text(encoding="utf-8")
        assert source.count(before) == 1
        path.write_text(source.replace(before, line + before), encoding="utf-8")
    env |= {"PYTHONPATH": str(tmp_path / "copy")}
    advent = (sys.executable, "-P", "-m", "mcp_front")
    web.route("site.test/", article("Green tea is not oxidised. " * 9))

    with served(env, command=(*advent, "serve")) as client:
        tools = {tool["name"]: tool for tool in client.ask("tools/list")["tools"]}
        assert tools["get_page"]["inputSchema"]["properties"]["shout"]["type"] == "boolean"
        plain = client.call("get_page", url="site.test")
        for url in ("site.test", plain["refid"]):
            assert "GREEN TEA" in client.call("get_page", url=url, shout=True)["content"]
        assert "Green tea" in client.call("get_page", url="site.test")["content"]
    assert "GREEN TEA" in run([*advent, "get", "site.test", "--shout"], env).stdout

    for job in (JOB, f"{JOB}shout = true", JOB):
        (tmp_path / "jobs.toml").write_text(job)
        assert run([*advent, "batch", tmp_path / "jobs.toml"], env).returncode == 0
    rows = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert [(row["change"], "GREEN" in row["content"]) for row in rows] == [
        ("new", False),
        ("new", True),
    ]


@pytest.mark.parametrize(
    ("method", "first", "keyword", "kind"),
    [
        (Advent.search, "query", "include_domains", "Sequence[str]"),
        (Advent.aget_page, "url", "max_highlights", "int"),
        (Advent.get_pages, "urls", "include_links", "bool"),
        (Advent.crawl, "url", "concurrency", "int"),
    ],
)
def test_a_method_shows_its_keywords(method, first, keyword, kind):
    parameters = inspect.signature(method).parameters
    assert (list(parameters)[:2], parameters[keyword].annotation) == (["self", first], kind)


def test_every_kept_field_reaches_the_coordinator():
    samples = {"str": "x", "bool": True, "list[int]": [1], "list[str]": ["x"]}
    samples |= {"dict[str, int]": {"x": 1}, "list[list[str]]": [["x"]]}
    kept = {f.name: samples[f.type] for f in fields(Document) if f.name in kept_fields(Document)}
    assert {"language", "languages", "expanded"} < kept.keys()
    sent = Snapshot("https://a.test/", Document(**kept), "direct", "2026")
    assert (
        wire.load_outcome(json.loads(json.dumps(wire.dump_outcome(Outcome(sent))))).snapshot == sent
    )
