"""`get_page` needs no confirmation, so for an agent it destroys no file."""

import pytest

from tests.support.pages import article
from tests.support.processes import advent_command


@pytest.fixture
def file(web, tmp_path):
    web.route("site.test/*", lambda visit: article(title=f"Page {visit.path}"))
    (tmp_path / "out").mkdir()
    (file := tmp_path / "out" / "notes.json").write_text("Mine")
    return file


@pytest.mark.parametrize("several", [False, True])
def test_an_agent_keeps_each_earlier_file(advent, file, several):
    for number, path in enumerate("ab", 1):
        before, urls = file.read_bytes(), [f"site.test/{path}", *["site.test/c"] * several]
        given = {"urls": urls} if several else {"url": urls[0]}
        reply = advent.get_page(**given, outputFile=file.name, overwrite=True)
        assert (
            f"notes.{number}.json" in reply["warnings"][-1] and f"Page /{path}" in file.read_text()
        )
        assert file.with_name(f"notes.{number}.json").read_bytes() == before


def test_the_same_text_makes_no_copy(advent, file):
    for _ in range(2):
        assert "path" in advent.get_page("site.test/a", outputFile="a.md", overwrite=True)
    assert sorted(each.name for each in file.parent.iterdir()) == ["a.md", "notes.json"]


def test_the_command_line_replaces_it(env, file):
    advent_command(env, "get", "site.test/a", "--output-file", file, "--overwrite")
    assert "Page /a" in file.read_text() and list(file.parent.iterdir()) == [file]
