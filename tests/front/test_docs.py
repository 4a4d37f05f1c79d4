"""The examples in the README and under docs/ work as written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import pytest

from mcp_front import Advent
from tests.crawling.commands import started
from tests.crawling.test_cluster import cluster  # noqa: F401
from tests.support.pages import FILLER, article, closed_port
from tests.support.pdfs import draw, pdf
from tests.support.processes import ADVENT, advent_command, environment, run, served
from tests.support.shared import ROOT
from tests.support.shop import Shop
from tests.support.web import Reply

NO_PAPERS = '<feed xmlns="http://www.w3.org/2005/Atom"></feed>'
PART_OF_A_JOB = '[[job]]\nname = "part"\noutput = "part.csv"\nchanges = true\n'
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SKILL = ROOT / "mcp_front/SKILL.md"
# These need a server or an installation, and run in test_searxng_api, test_packaging, test_plugin.
OWN_TESTS = ("http.md", "install.md", "extending.md")
STAYS = re.compile(r"^worker |--watch")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page, program):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    found = (re.search(rf"(?:^|&& )(?:\.venv/bin/)?{program} ([^&|>]*)", line) for line in lines)
    return [match[1] for match in found if match]


def with_examples(find):
    pages = [page for page in (*PAGES, SKILL) if page.name not in OWN_TESTS and find(page)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def world(web, env, tmp_path):
    """Settings and a folder in which the examples find what they name."""
    Shop(web, count=12)
    for site in ("docs.python.org", "docs.scrapy.org", "www.python.org", "*.example"):
        web.route(f"{site}/*", article(f"List comprehensions, and a folder. {FILLER * 3}"))
    web.route("*/robots.txt", Reply(status=404))
    web.route("export.arxiv.org/*", Reply(NO_PAPERS, content_type="application/atom+xml"))
    folder = tmp_path / "here"
    shutil.copytree(ROOT / "docs/examples", folder / "docs/examples", ignore=lambda *_: ["out"])
    (notes := folder / "Documents/notes").mkdir(parents=True)
    (notes / "tea.txt").write_text("green tea")
    (notes.parent / "report.pdf").write_bytes(pdf(draw("The rent is due on Monday.")))
    more = {"ADVENT_LOCAL_ROOTS": str(notes.parent), "WATCH_HOOK": "https://hook.example/notice"}
    return env | more, folder


@with_examples(lambda page: commands(page, "advent"))
def test_the_commands_run(page, world, advent, request):
    env, folder = world
    with ExitStack() as stack:
        for line in commands(page, "advent"):
            if "redis://" in line:
                if not shutil.which("redis-server"):
                    continue
                line = re.sub(r"redis://\S+", request.getfixturevalue("cluster").url, line)
            if "--since" in line:
                line = re.sub("[0-9a-f]{12}", advent.get_page(line.split()[1])["refid"], line)
            if "seen forget" in line:
                advent.web("tea", onlyNew="prices")
            words = [w.replace("~", str(folder)) for w in shlex.split(line, comments=True)]
            if STAYS.search(line):
                process = stack.enter_context(started(env, *words, cwd=folder))
                assert re.match("Working for|Watching", process.stderr.readline()), line
            else:
                done = advent_command(env, *words, cwd=folder)
                assert done.returncode == 0 and done.stdout + done.stderr, (line, done.stderr)


@with_examples(lambda page: blocks(page, "toml"))
def test_the_jobs_run(page, world):
    env, folder = world
    for number, block in enumerate(blocks(page, "toml")):
        rest = "" if "[[job]]" in block else PART_OF_A_JOB
        (jobs := folder / f"docs/examples/{number}.toml").write_text(rest + block, "utf-8")
        done = advent_command(env, "batch", jobs, "--check" if "prices" in block else "--json")
        assert done.returncode == 0 and done.stdout, done.stderr


@pytest.mark.parametrize("line", commands(ROOT / "docs/scrapy.md", "scrapy"))
def test_the_scrapy_commands_run(env, tmp_path, line):
    (tmp_path / "mine.py").write_text("class Sieve:\n    process_item = lambda self, item: item")
    *words, name = shlex.split(line)
    command = [sys.executable, "-m", "scrapy", *words, tmp_path / name]
    assert run(command, env, ROOT, PYTHONPATH=f"{ROOT}{os.pathsep}{tmp_path}").returncode == 0
    assert "https://example.org/" in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.skipif(not find_spec("scrapyd") or not shutil.which("curl"), reason="needs Scrapyd")
def test_scrapyd_runs_a_crawl(env, tmp_path):
    port, clone = str(closed_port()), tmp_path / "clone"
    for name in ("advent_spiders", "mcp_front", "middlewares", "pipelines"):
        shutil.copytree(ROOT / name, clone / name, ignore=lambda *_: ["__pycache__"])
    (clone / "scrapy.cfg").write_text((ROOT / "scrapy.cfg").read_text().replace("6800", port))
    (tmp_path / "scrapyd.conf").write_text(
        f"[scrapyd]\nhttp_port = {port}\nitems_dir = items\npoll_interval = 0.2"
    )
    _, serve, *rest = blocks(ROOT / "docs/scrapy.md", "sh")[-1].replace("6800", port).splitlines()
    env = env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    options = {"env": environment(env), "cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(serve.split()[0], stderr=subprocess.STDOUT, **options) as server:
        try:
            next(line for line in server.stdout if "Site starting" in line)
            done = run(["sh", "-ec", "\n".join(rest)], env, clone, no_proxy="localhost")
            assert '"jobid"' in done.stdout, done.stdout + done.stderr
            next(line for line in server.stdout if "Process finished" in line or "died" in line)
        finally:
            server.terminate()
    [items] = tmp_path.glob("items/advent/crawl/*")
    assert "needs more shade" in items.read_text(encoding="utf-8")


def test_the_tool_calls_run(advent):
    calls = [
        line for block in blocks(ROOT / "docs/tools.md", "text") for line in block.splitlines()
    ]
    assert calls
    for tool, arguments in (line.split(" ", 1) for line in calls):
        reply = advent.call(tool, **json.loads(arguments))
        assert "error" not in reply and "ignored" not in str(reply.get("warnings")), arguments


def test_the_python_examples_run(env):
    searching, reading = blocks(ROOT / "docs/python.md", "python")
    done = run([sys.executable, "-c", searching], env, PYTHONIOENCODING="utf-8")
    assert done.stdout.count("needs more shade") >= 3, done.stderr
    assert "at right angles" in run([sys.executable, "-c", reading], env).stdout


def test_the_methods_named_are_all_that_there_are():
    table = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`(\w+)", " ".join(re.findall(r"^\|(.*?)\|", table, re.M))))
    assert named == {name for name in vars(Advent) if f"a{name}" in vars(Advent)} - {"do"}


@pytest.mark.parametrize("page", [PAGES[0], ROOT / "docs/README.zh.md"], ids=["en", "zh"])
def test_the_clients_entry_serves(env, page):
    [entry] = (json.loads(block)["mcpServers"]["advent"] for block in blocks(page, "json"))
    with served(env, command=[*ADVENT, *entry["args"]], **entry["env"]) as wire:
        assert "\n## All about tea" in wire.text("web", query="tea")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for name, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if section:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert section in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_ci_runs_the_readmes_test_command():
    [line] = (line for line in blocks(PAGES[0], "sh")[0].splitlines() if "pytest" in line)
    assert line in (ROOT / ".ci/run").read_text(encoding="utf-8")
