"""A DOI whose publisher refuses us."""

import pytest

from tests.support.pages import WALL, article, stall
from tests.support.web import Reply

DOI = "10.1000/tea(7)"
WORK = {
    "display_name": "On tea",
    "publication_date": "2024-03-01",
    "authorships": [{"author": {"display_name": "Ann Leaf"}}],
    "primary_location": {"source": {"display_name": "Brews"}},
    "abstract_inverted_index": {"is": [1], "Tea": [0], "wet.": [2]},
}
OPEN = {
    "best_oa_location": {"pdf_url": "https://press.example/tea.pdf"},
    "locations": [
        {"is_oa": True, "landing_page_url": f"https://doi.org/{DOI}"},
        {"is_oa": True, "landing_page_url": "https://repository.example/tea"},
    ],
}


@pytest.fixture(autouse=True)
def publisher(web):
    web.route("doi.org/*", Reply.redirect("https://press.example/tea"))
    web.route("press.example/*", Reply(WALL, 403))
    web.route("api.openalex.org/works/doi:10.1000/tea%287%29", WORK)


def test_a_publisher_that_answers_is_the_only_one_asked(web, advent):
    web.route("press.example/*", article())
    assert "warnings" not in advent.get_page(DOI)
    assert {visit.host for visit in web.seen} == {"doi.org", "press.example"}


def test_an_open_copy_stands_in(web, advent):
    web.route("api.openalex.org/*", WORK | OPEN)
    web.route("repository.example/tea", article())
    page = advent.get_page(DOI)
    assert page["url"] == "https://repository.example/tea" and "garden" in page["content"]
    assert "press.example answered" in page["warnings"][0] and "open copy" in page["warnings"][0]
    assert len(web.visits("doi.org/*")) == 1


@pytest.mark.parametrize("refusal", [Reply(WALL, 403), Reply("", 402), stall()])
def test_the_record_stands_in_with_a_warning(web, advent, refusal):
    web.route("press.example/*", refusal)
    page = advent.get_page(f"doi:{DOI}", timeout=3)
    record = f"Ann Leaf · Brews · 2024-03-01 · DOI {DOI}"
    assert page["content"] == f"# On tea\n\n{record}\n\n## Abstract\n\nTea is wet."
    assert "only the paper's abstract" in page["warnings"][0]
    assert advent.get_page(page["refid"])["warnings"] == page["warnings"]


def test_crossref_stands_in_for_openalex(web, advent):
    web.route("api.openalex.org/*", Reply("", 404))
    work = {
        "title": ["On tea"],
        "issued": {"date-parts": [[2024, 3]]},
        "author": [{"family": "Li"}],
    }
    web.route("api.crossref.org/works/*", {"message": work})
    page = advent.get_page(DOI)
    assert (page["title"], page["author"], page["date"]) == ("On tea", "Li", "2024-03")
    assert "no abstract" in page["warnings"][0]


def test_a_doi_with_dots_stays_in_its_place_in_the_catalogues_address(web, advent):
    web.route("api.openalex.org/*", Reply("", 404))
    web.route("api.crossref.org/*", Reply("", 404))
    advent.get_page("https://doi.org/10.1000%2F..%2F..%2Fauthors")
    asked = [visit.path for visit in web.seen if visit.host.startswith("api.")]
    assert len(asked) == 2 and all(path.startswith("/works/") for path in asked)


def test_without_a_record_the_error_names_the_publisher(web, advent):
    web.route("api.openalex.org/*", Reply("", 404))
    failure = advent.get_page(DOI)
    assert failure["code"] == "blocked" and failure["error"].startswith("press.example answered")


PMC = "https://pmc.ncbi.nlm.nih.gov/articles/PMC123/pdf/tea.pdf"
GATES = [
    "<html><head><title>Preparing to download ...</title></head><body><p>Preparing to download ..."
    '</p><script>const POW_CHALLENGE = "a"; const NAME = "cloudpmc-viewer-pow"</script></body>',
    "<html><script>window.ppConfig = {productName: 'RecaptchaChallengePageUi'}</script></html>",
]


@pytest.mark.parametrize("gate", GATES)
def test_pubmed_centrals_gate_is_no_page(web, advent, gate):
    web.route("pmc.ncbi.nlm.nih.gov/*", gate)
    assert advent.get_page(PMC)["code"] == "blocked"


def test_a_copy_in_pubmed_central_is_fetched_where_it_has_no_gate(web, advent):
    web.route("api.openalex.org/*", WORK | {"best_oa_location": {"pdf_url": PMC}})
    web.route("europepmc.org/api/getPdf", article())
    assert advent.get_page(DOI)["url"] == "https://europepmc.org/api/getPdf?pmcid=PMC123"


@pytest.mark.parametrize("gate", [*GATES, "<title>One step</title><p>Your file is on its way.</p>"])
def test_no_gate_passes_for_an_open_copy(web, advent, gate):
    web.route("api.openalex.org/*", WORK | OPEN)
    web.route("repository.example/tea", gate)
    page = advent.get_page(DOI)
    assert "Tea is wet." in page["content"] and "only the paper's abstract" in page["warnings"][-1]
