import pytest

from tests.sites.recorded import warned, whole
from tests.support.web import Reply

PYPI = {
    "info": {
        "name": "Teapot",
        "version": "2.0",
        "summary": "Brews <tea>.",
        "requires_python": ">=3.11",
        "requires_dist": ["kettle>=1", "pytest; extra == 'dev'"],
        "classifiers": ["Development Status :: 7 - Inactive"],
        "license_expression": "MIT",
        "project_urls": {"Source": "https://code.example/teapot"},
        "description": "# Teapot\r\n\r\nSee the [guide](https://docs.example/).",
        "yanked": True,
        "yanked_reason": "Leaks",
    },
    "urls": [{"upload_time": "2026-03-05T10:00:00"}, {"upload_time": "2026-03-01T10:00:00"}],
    "vulnerabilities": [
        {"id": "PYSEC-1", "fixed_in": ["2.1"]},
        {"id": "PYSEC-2", "withdrawn": "x"},
    ],
}
NPM = {
    "dist-tags": {"latest": "2.0.0", "next": "3.0.0-rc"},
    "time": {"2.0.0": "2026-03-01T10:00:00Z", "3.0.0-rc": "2026-02-01T10:00:00Z"},
    "readme": "Pour slowly.",
    "versions": {
        "2.0.0": {
            "version": "2.0.0",
            "engines": {"node": ">=20"},
            "deprecated": "Use kettle",
            "license": {"type": "MIT"},
            "repository": {"url": "git+https://code.example/pot.git"},
        },
        "3.0.0-rc": {"version": "3.0.0-rc", "repository": "tea/pot", "engines": ["node >=22"]},
    },
}
LATER = NPM | {"time": NPM["time"] | {"3.0.0-rc": "2026-04-01T10:00:00Z"}}
CRATE = {
    "crate": {"name": "tea_pot", "default_version": "1.2.0", "description": "Brews."},
    "versions": [{"num": "1.2.0", "created_at": "2026-03-01T10:00:00Z", "rust_version": "1.80"}],
}


@pytest.mark.parametrize(
    "asked", ["pypi:teapot", "PyPI:teapot", "https://pypi.org/project/teapot/"]
)
def test_pypi(web, advent, asked):
    web.route("pypi.org/pypi/teapot/json", PYPI)
    page = advent.get_page(asked)
    assert page["content"] == (
        "# Teapot 2.0\n\nBrews \\<tea>.\n\n- Latest version: 2.0\n- Released: 2026-03-01\n"
        "- Requires Python: >=3.11\n- Yanked: Leaks\n- Deprecated: its authors mark it inactive\n"
        "- Known vulnerabilities: PYSEC-1 (fixed in 2.1)\n- License: MIT\n"
        "- Dependencies: kettle>=1\n- Source: https://code.example/teapot\n\n"
        "## README\n\n### Teapot\n\nSee the guide."
    )
    assert (page["url"], page["date"]) == ("https://pypi.org/project/teapot/", "2026-03-01")


@pytest.mark.parametrize(
    ("marker", "line"),
    [
        ({"status": "archived", "reason": "Use kettle"}, "- Status: archived · Use kettle"),
        ({"status": "active"}, ""),
    ],
)
def test_an_archived_project_says_so(web, advent, marker, line):
    web.route("pypi.org/pypi/Tea_pot/json", PYPI)
    assert "archived is not known" in warned(advent.get_page("pypi:Tea_pot"))
    web.route("pypi.org/simple/tea-pot/", {"project-status": marker, "files": []})
    page = advent.get_page("pypi:Tea_pot", useCache=False)
    assert line in page["content"] and ("Status" in page["content"]) == bool(line)
    assert web.seen[-1].headers["Accept"] == "application/vnd.pypi.simple.v1+json"
    assert not warned(page)


def test_a_pypi_version_is_not_called_the_latest(web, advent):
    web.route("pypi.org/pypi/teapot/2.0/json", PYPI)
    assert "\n- Version: 2.0\n" in advent.get_page("pypi:teapot==2.0")["content"]


@pytest.mark.parametrize("asked", ["npm:@tea/pot", "https://www.npmjs.com/package/@tea/pot"])
def test_npm(web, advent, asked):
    web.route("registry.npmjs.org/@tea%2Fpot", NPM)
    assert advent.get_page(asked)["content"] == (
        "# @tea/pot 2.0.0\n\n- Latest version: 2.0.0\n- Released: 2026-03-01\n"
        "- Requires: node >=20\n- Deprecated: Use kettle\n- License: MIT\n"
        "- Repository: https://code.example/pot.git\n\n## README\n\nPour slowly."
    )
    assert len(web.seen) == 1


def test_an_npm_tag_gets_its_own_readme(web, advent):
    web.route("registry.npmjs.org/pot", NPM)
    web.route("cdn.jsdelivr.net/npm/pot@3.0.0-rc/readme.md", "Pour quickly.")
    content = advent.get_page("npm:pot@next")["content"]
    assert "- Version: 3.0.0-rc\n- Latest version: 2.0.0\n- Released: 2026-02-01" in content
    assert content.endswith("Pour quickly.")
    assert advent.get_page("npm:pot@9.9.9")["code"] == "not_found"


def test_an_npm_history_past_the_size_limit(web, start):
    web.route("registry.npmjs.org/pot", NPM | {"readme": "x" * 50_000})
    web.route("registry.npmjs.org/pot/latest", NPM["versions"]["2.0.0"])
    page = start(ADVENT_MAX_PAGE_MB="0.01").get_page("npm:pot")
    assert page["title"] == "pot 2.0.0"
    assert "release date is missing" in warned(page)
    assert "The README is missing" in warned(page)


def test_an_npm_readme_that_the_registry_cut_is_fetched_whole(web, advent):
    text = "Pour slowly.\n\n" * 5000 + "The end."
    web.route("registry.npmjs.org/pot", NPM | {"readme": text[:65_536]})
    page = advent.get_page("npm:pot")
    assert "Pour slowly." in page["content"] and "past its first 64K is missing" in warned(page)
    web.route("cdn.jsdelivr.net/npm/pot@2.0.0/README.md", text)
    page = whole(advent, "npm:pot", useCache=False)
    assert page["content"].endswith("The end.")
    assert page["warnings"] == ["jsDelivr, a third party, was asked for the README."]


def test_the_readme_of_a_later_release_is_not_given_for_the_latest(web, advent):
    web.route("registry.npmjs.org/pot", LATER | {"readme": "Pour quickly."})
    web.route("cdn.jsdelivr.net/npm/pot@2.0.0/README.md", "Pour slowly.")
    assert advent.get_page("npm:pot")["content"].endswith("Pour slowly.")
    assert advent.get_page("npm:pot@next")["content"].endswith("Pour quickly.")


@pytest.mark.parametrize("asked", ["crates:tea-pot", "https://crates.io/crates/tea-pot"])
def test_crates(web, advent, asked):
    web.route("crates.io/api/v1/crates/tea-pot", CRATE)
    web.route("static.crates.io/readmes/tea_pot/tea_pot-1.2.0.html", "<h1>Use</h1><p>Pour.</p>")
    assert advent.get_page(asked)["content"] == (
        "# tea_pot 1.2.0\n\nBrews.\n\n- Latest version: 1.2.0\n- Released: 2026-03-01\n"
        "- Requires Rust: 1.80\n- Documentation: https://docs.rs/tea_pot/1.2.0\n\n"
        "## README\n\n### Use\n\nPour."
    )
    # crates.io asks clients to name themselves.
    assert "advent" in web.seen[0].headers["User-Agent"].lower()


def test_a_yanked_crate_without_a_readme(web, advent):
    old = {"num": "1.0.0", "created_at": "2025-01-01", "yanked": True}
    web.route("crates.io/api/v1/crates/tea_pot", CRATE)
    web.route("crates.io/api/v1/crates/tea_pot/1.0.0", {"version": old})
    web.route("static.crates.io/*", Reply("", 403, "application/xml"))
    page = advent.get_page("crates:tea_pot@1.0.0")
    assert "- Latest version: 1.2.0\n- Released: 2025-01-01\n- Yanked: yes" in page["content"]
    assert "warnings" not in page


@pytest.mark.parametrize("asked", ["pypi:nope", "npm:nope", "crates:nope"])
def test_an_unknown_package(web, advent, asked):
    page = advent.get_page(asked)
    assert page["code"] == "not_found"
    assert "no such package" in page["error"]
    assert len(web.seen) == 1
