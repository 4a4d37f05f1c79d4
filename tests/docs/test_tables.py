"""The list of settings and the generated tables keep up with the code."""

import re
import runpy

import pytest

from advent_spiders import catalog
from advent_spiders.environment.known_settings import ALIASES, GROUPS, SETTINGS, SYSTEM
from tests.support.shared import ROOT

PACKAGES = ("advent_spiders", "mcp_front", "middlewares", "pipelines")
SOURCES = {
    path: path.read_text(encoding="utf-8")
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
    if path.name != "known_settings.py"
}


def test_every_variable_that_is_read_by_name_is_listed():
    named = (
        r'(?:env\.text|env\.path|getenv|environ\.get|values\.get|Account)\(\s*"([A-Z][A-Z0-9_]*)"'
    )
    read = {name for source in SOURCES.values() for name in re.findall(named, source)}
    read |= {name for engine in catalog.engines().values() for name in engine.needs}
    for spider in (*catalog.engines().values(), *catalog.readers().values()):
        read |= set(spider.options)
    assert "TAVILY_API_KEY" in read
    assert {*read, *ALIASES.values()} - {*SETTINGS, *SYSTEM} == set()


def test_every_listed_setting_is_read_and_listed_once():
    words = set(re.findall(r'(?:env\.|")([A-Z][A-Z0-9_]*)\b', "".join(SOURCES.values())))
    assert SETTINGS.keys() - words == {"AGG_ENABLE_<NAME>"}
    assert sum(map(len, GROUPS.values())) == len(SETTINGS)


@pytest.mark.parametrize("name", ["engines.md", "settings.md", "tools.md"])
def test_the_generated_tables_are_current(name):
    page = ROOT / "docs" / name
    regenerated = runpy.run_path(str(ROOT / "docs" / "generate.py"))["regenerated"]
    text = page.read_text(encoding="utf-8")
    assert "<!-- generated" in text
    assert regenerated(page) == text, "Run: python docs/generate.py"
