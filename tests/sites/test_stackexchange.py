import pytest

from tests.sites.recorded import assert_expected, serve, warned, whole
from tests.support.web import Reply

API = "api.stackexchange.com/2.3"
URL = "https://cooking.stackexchange.com/questions/5/tea"
PAGE = """<div id="question-header"><h1>Tea &amp; milk?</h1></div>
<div id="question" data-score="0"><div class="js-post-body"><p>Which first?</p></div>
<ul data-remaining-comments-count="4"></ul>
<a class="js-show-link comments-link">Show 3 more</a></div>
<div id="answers"><div id="answers-header"><h2 data-answercount="31"></h2></div>
<div class="answer" data-answerid="6" data-score="2"><div class="js-post-body">Milk.</div></div>
<a rel="next" href="?page=2">Next</a></div>"""


def item(body, **more):
    owner = {"display_name": "Ren&#233;"}
    return {"body": body, "owner": owner, "score": 3, "creation_date": 1767348000} | more


@pytest.fixture
def api(web):
    question = item("<p>Which first?</p>", question_id=5, title="Tea &amp; milk?", tags=["tea"])
    pages = {
        "1": {"items": [item("Milk.", answer_id=6)], "has_more": True},
        "2": {"items": [item("Tea.", answer_id=7, is_accepted=True)]},
    }
    web.route(f"{API}/answers/6", {"items": [{"question_id": 5}]})
    web.route(f"{API}/questions/5", {"items": [question]})
    web.route(f"{API}/questions/5/answers", lambda visit: pages[visit.query["page"]])
    web.route(f"{API}/posts/5;6;7/comments", {"items": [item("It <b>scalds</b>.", post_id=6)]})


@pytest.mark.parametrize("url", [URL, "https://cooking.stackexchange.com/a/6/99"])
def test_a_question_with_its_answers_and_comments(web, advent, api, url):
    page = advent.get_page(url)
    by = "René · 2026-01-02 · score 3"
    assert page["content"] == (
        f"# Tea & milk?\n\nTags: tea\n\n## Question · {by}\n\nWhich first?\n\n"
        f"## Accepted answer · {by}\n\nTea.\n\n## Answer · {by}\n\nMilk.\n\n"
        "Comments:\n\n- René: It **scalds**."
    )
    assert page["via"] == "stackexchange-api"
    asked = {(visit.query["site"], visit.query["filter"]) for visit in web.seen}
    assert asked == {("cooking.stackexchange.com", "withbody")}
    assert advent.get_page(f"{URL}#6")["content"].startswith("## Answer")


def test_lost_comments_are_told(web, advent, api):
    web.route(f"{API}/posts/*", Reply({"error_message": "unavailable"}, 400))
    assert "Some comments are missing" in warned(advent.get_page(URL))


def test_a_spent_quota_rests_the_api_and_the_page_is_read(web, advent):
    spent = {
        "error_message": "too many requests from this IP, more requests available in 99 seconds"
    }
    web.route(f"{API}/*", Reply(spent, 400))
    web.route("cooking.*", PAGE)
    for _ in range(2):
        page = advent.get_page(URL, useCache=False)
        assert page["content"] == (
            "# Tea & milk?\n\n## Question · score 0\n\nWhich first?\n\n## Answer · score 2\n\nMilk."
        )
    assert "30 of 31 answers are missing. nextUrl" in warned(page)
    assert "4 comments that the page folds away" in warned(page)
    assert page["nextUrl"] == f"{URL}?page=2"
    assert len(web.visits(f"{API}/*")) == 1


def test_a_deleted_question(web, advent):
    web.route(f"{API}/*", {"items": []})
    assert advent.get_page(URL)["code"] == "not_found"


def test_a_recorded_page(web, advent):
    page = whole(advent, serve(web, "stackexchange/question-page.html"))
    assert_expected(page, "stackexchange/question-page.html")
    assert (page["author"], page["date"]) == ("Ryan da Silva", "2021-03-29")
    assert "## Accepted answer" in page["content"]
    assert "- Ryan da Silva: My notation" in page["content"]
    assert "warnings" not in page
