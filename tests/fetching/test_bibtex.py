"""`format: bibtex`."""

import asyncio
import json

import pytest

from tests.support.pages import article
from tests.support.processes import advent_command, sdk_client
from tests.support.web import Reply

ENTRY = "@article{Li_2024, title={On tea_leaves \\& 茶 <i>x</i>}, author={Lí, Ann}, year={2024} }"


@pytest.fixture(autouse=True)
def agencies(web):
    def negotiated(visit):
        wanted = visit.headers["Accept"] == "application/x-bibtex"
        return Reply(f" {ENTRY}\n", content_type="application/x-bibtex") if wanted else article()

    web.route("doi.org/10.1000/tea*", Reply.redirect("https://api.crossref.org/v1/transform"))
    web.route("api.crossref.org/v1/transform", negotiated)
    web.route("arxiv.org/bibtex/1706.03762", Reply(ENTRY, content_type="text/plain"))
    declared = '<meta name="citation_doi" content="doi:10.1000/tea">'
    web.route("press.example.org/tea", f"<head>{declared}</head><p>{'Tea is wet. ' * 50}</p>")


@pytest.mark.parametrize(
    ("url", "via"),
    [
        ("10.1000/TEA(7)", "api.crossref.org"),
        ("https://closed.example.org/doi/full/10.1000/tea?x=1", "api.crossref.org"),
        ("https://press.example.org/tea", "api.crossref.org"),
        ("arXiv:1706.03762v2", "arxiv.org"),
        ("https://doi.org/10.48550/arXiv.1706.03762", "arxiv.org"),
    ],
)
def test_the_entry_is_given_as_written_and_its_source_named(advent, url, via):
    page = advent.get_page(url, format="bibtex")
    assert (page["content"], page["via"]) == (ENTRY, via) and "warnings" not in page
    assert advent.get_page(page["refid"])["content"] == ENTRY


def test_a_paper_and_its_entry_do_not_stand_in_for_each_other(advent):
    refid = advent.get_page("https://press.example.org/tea")["refid"]
    assert advent.get_page(refid, format="bibtex")["content"] == ENTRY
    assert advent.get_page("10.1000/tea", format="bibtex")["content"] == ENTRY
    assert "garden" in advent.get_page("10.1000/tea")["content"]


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (Reply("DOI not found", 404), "not_found"),
        (Reply("", 429, headers={"Retry-After": "90"}), "rate_limited"),
        (Reply.redirect("https://press.example.org/tea"), "unsupported"),
    ],
)
def test_nothing_else_passes_for_an_entry(web, advent, answer, code):
    web.route("doi.org/*", answer)
    assert advent.get_page("10.1000/tea", format="bibtex")["code"] == code


def test_what_is_no_paper_or_is_personal_reaches_no_agency(web, env, advent, tmp_path):
    web.route("site.example.org/", article())
    assert advent.get_page("site.example.org", format="bibtex")["code"] == "invalid_argument"
    assert "registry" in advent.get_page("10.1000/tea", format="bibtex", archive=True)["error"]
    for path in ("tea", "doi/10.1000/tea"):
        personal = f"https://press.example.org/{path}?access_token=a1b2c3d4e5f6a7b8c9d0"
        assert advent.get_page(personal, format="bibtex")["code"] == "refused"
    (file := tmp_path / "tea.txt").write_text("Tea")
    assert "not a file" in advent_command(env, "get", file, "--format", "bibtex").stderr
    assert not web.visits("doi.org/*")


def test_a_client_goes_from_a_paper_to_those_that_cite_it_and_to_its_entry(web, env):
    def works(visit):
        title, doi = ("On tea", "tea") if "search" in visit.query else ("Kettles", "kettle")
        assert visit.query.get("filter", "cites:W1") == "cites:W1"
        return {"results": [{"doi": f"https://doi.org/10.1000/{doi}", "display_name": title}]}

    web.route("api.openalex.org/works", works)
    web.route("api.openalex.org/works/doi:10.1000/tea", {"id": "https://openalex.org/W1"})

    async def use():
        async with sdk_client(env) as client:

            async def call(tool, **arguments):
                return json.loads((await client.call_tool(tool, arguments)).content[0].text)

            (paper,) = (await call("web", query="tea", engines=["openalex"]))["results"]
            citing = await call("web", query=f"cites:{paper['doi']}")
            return citing, await call("get_page", url=paper["url"], format="bibtex")

    citing, entry = asyncio.run(use())
    assert [result["title"] for result in citing["results"]] == ["Kettles"]
    assert entry["content"] == ENTRY
