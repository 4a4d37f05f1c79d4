"""`cites:` and `references:`."""

import pytest

from advent_spiders.query import Query
from tests.support.web import Reply

WORKS, SCHOLAR = "api.openalex.org/works", "api.semanticscholar.org/*"
SEED = {"id": "https://openalex.org/W1", "display_name": "On tea"}


def works(*counts):
    rows = [
        {"doi": f"https://doi.org/10.1000/{n}", "display_name": f"Kettles {n}", "cited_by_count": n}
        for n in counts
    ]
    return {"meta": {"count": 1200 if counts else 0}, "results": rows}


def scholar(side, **titles):
    papers = [
        {"paperId": title, "url": f"https://s.example/{title}", "title": title, "citationCount": n}
        for title, n in titles.items()
    ]
    return {"data": [{side: each} for each in [*papers, {"paperId": None, "title": "Unmatched"}]]}


@pytest.mark.parametrize(
    ("text", "doi", "words"),
    [
        ("cites:10.1000/Tea(7)", "10.1000/tea(7)", ""),
        ("green References: https://doi.org/10.1000/a%3Cb?x=1 tea", "10.1000/a<b", "green tea"),
        ("cites:arXiv:1706.03762v5, site:a.test", "10.48550/arxiv.1706.03762", ""),
        ("cites:https://arxiv.org/pdf/math.GT/0309136.pdf", "10.48550/arxiv.math/0309136", ""),
    ],
)
def test_a_paper_is_named_as_people_write_it(text, doi, words):
    citations = Query(text).citations
    assert (citations.paper.doi, citations.words) == (doi, words)


@pytest.mark.parametrize("text", ['"cites:me"', "undefined references: main", "CITES:2026 ivory"])
def test_prose_is_no_operator(text):
    assert Query(text).citations is None


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "cites:attention"},
        {"query": "cites:10.1000/a references:10.1000/b"},
        {"query": "cites:10.1000/a", "topic": "news"},
    ],
)
def test_what_cannot_be_meant_is_an_error(web, advent, arguments):
    assert advent.web(**arguments)["code"] == "invalid_argument" and not web.seen


@pytest.mark.parametrize(("operator", "sent"), [("cites", "cites"), ("references", "cited_by")])
def test_the_most_cited_come_first_whatever_their_words(web, advent, operator, sent):
    web.route(f"{WORKS}/doi:10.1000/tea", SEED)
    web.route(WORKS, works(90, 40, 7, 3))
    reply = advent.web(f"{operator}:10.1000/tea boiling")
    assert [result["citations"] for result in reply["results"]] == [90, 40, 7, 3]
    assert reply["engines"] == ["openalex"] and "warnings" not in reply
    assert "1,200 matching" in reply["hint"] and "On tea" in reply["hint"]
    asked = {"filter": f"{sent}:W1", "search": "boiling", "sort": "cited_by_count:desc"}
    assert asked.items() <= web.visits(WORKS)[0].query.items()


def test_a_preprint_is_found_under_its_published_version(web, advent):
    versions = {"results": [SEED, {"id": "https://openalex.org/W2"}]}
    web.route(WORKS, lambda visit: versions if "arxiv.org" in visit.query["filter"] else works(5))
    assert advent.web("cites:1706.03762")["totalResults"] == 1
    assert web.visits(WORKS)[1].query["filter"] == "cites:W1|W2"


@pytest.mark.parametrize("answer", [works(), Reply({"error": "Insufficient budget"}, 429)])
def test_semantic_scholar_stands_in_sorted_and_narrowed(web, advent, answer):
    web.route(f"{WORKS}/*", SEED)
    web.route(WORKS, answer)
    web.route(SCHOLAR, scholar("citedPaper", Kettle=3, Cups=99, Kettles=8))
    reply = advent.web("references:arXiv:1706.03762 kettle")
    assert [result["title"] for result in reply["results"]] == ["Kettles", "Kettle"]
    assert web.visits(SCHOLAR)[0].path.endswith("/ARXIV:1706.03762/references")


def test_a_list_that_could_not_be_sorted_whole_says_so(web, advent):
    web.route(SCHOLAR, scholar("citingPaper", Cups=1) | {"next": 1000})
    assert "most cited papers may be missing" in advent.web("cites:10.1000/tea")["warnings"][0]


def test_an_unknown_paper_is_no_empty_list_and_unindexed_references_are_told(web, advent):
    reply = advent.web("cites:10.1000/tea")
    assert reply["code"] == "not_found" and "Check the id" in reply["hint"]
    web.route(f"{WORKS}/*", SEED)
    web.route(WORKS, works())
    web.route(SCHOLAR, {"data": None})
    assert "may not be indexed" in advent.web("references:10.1000/tea")["hint"]


def test_no_engine_searches_for_the_operator_as_words(web, advent):
    reply = advent.web("cites:10.1000/tea", engines="arxiv")
    assert reply["code"] == "unsupported" and "openalex" in reply["hint"] and not web.seen
