"""Every recorded answer, through the product."""

import pytest

from tests.engines.samples import SAMPLES, page
from tests.support.shared import capture, needs_shared, rows
from tests.support.web import Reply

pytestmark = needs_shared

SKIPPED = {
    "bing/rss-poisoned-2026-11.xml": "RSS is never asked for; test_relevance.py reads it",
    "duckduckgo/lite-2026-07.html": "the lite page is never asked for",
    "dblp/results-2026-03.xml": "XML is never asked for",
    "weixin/link-2020-09.html": "a link and not a search; test_sogou.py opens it",
}


def recorded(group):
    for row in rows(group):
        name = row["engine"] + ("+api" if group == "apis" else "")
        name = name if name in SAMPLES else row["engine"]
        if name in SAMPLES and name != "google":  # those are of its API, which has ended
            reason = SKIPPED.get(row["file"])
            marks = [pytest.mark.skip(reason=reason)] if reason else []
            yield pytest.param(group, name, row, id=f"{group}/{row['file']}", marks=marks)


@pytest.mark.parametrize(("group", "name", "row"), [*recorded("engines"), *recorded("apis")])
def test_a_recording_gives_what_its_index_expects(engine, web, group, name, row):
    status = 202 if "anomaly" in row["file"] else row.get("status", 200)
    one = engine(name, ADVENT_REPLY_BYTES="200000").answers(
        Reply(capture(f"{group}/{row['file']}"), status, row["content_type"])
    )
    web.route(
        "www.sogou.com/link",
        lambda visit: Reply.redirect(f"https://www.zhihu.com/{visit.query['url']}"),
    )
    web.route("www.startpage.com/.within.website/*", page("Refused"))
    expect, query = row["expect"], row["query"] or "green tea"
    if row["kind"] in {"blocked", "error"} or row.get("poisoned"):
        code = expect.get("error") or ("unrelated" if row.get("poisoned") else "blocked")
        failure = one.failure(query)
        assert failure["code"] == code
        assert failure["hint"]
        return

    topic = "news" if "news" in row["file"] else "general"
    # A site: in the query would filter what the engine sent.
    reply = one.search(
        query.replace("site:", ""), limit=expect["count"] or 10, topic=topic, dedupe=False
    )
    assert reply["partialFailures"] == []
    assert "warnings" not in reply or not row["query"]
    assert reply["totalResults"] == expect["count"]
    for result, wanted in zip(reply["results"], expect["results"], strict=False):
        url = wanted["url"].replace("www.sogou.com/link?url=", "www.zhihu.com/")
        assert (result["title"], result["url"]) == (" ".join(wanted["title"].split()), url)
    described = [result for result in reply["results"] if result.get("description")]
    if reply["results"] and row["file"] not in {"exa/date-filter.json", "exa/include-domains.json"}:
        assert described
    assert not any("<em>" in r["description"] or "&amp;" in r["description"] for r in described)
