"""`advent doctor --live` reaches every source."""

from tests.doctor.test_doctor import doctor
from tests.engines.samples import SAMPLES, Row
from tests.support.web import Reply


def test_news_images_manuals_citations_and_bibtex_are_probed(start, web):
    names = ("bing_news", "google_news", "baidu_news", "bing_images", "baidu_images", "context7")
    rows = [Row("https://a.example.org/", "economy 人工智能 red panda python programming")]
    for name in (*names, "google", "openalex"):
        web.route(SAMPLES[name].route, SAMPLES[name].answer(rows))
    web.route("api.openalex.org/works/doi:*", {"id": "https://openalex.org/W1"})
    web.route("api.semanticscholar.org/*", Reply("", 429))
    web.route("doi.org/*", "@article{a, title={b}}")
    verdicts = {(p.kind, p.name): p.verdict for p in doctor(start(), live=True).live}
    assert {verdicts["engine", name] for name in (*names, "google")} == {"ok"}
    assert verdicts["citations", "openalex"] == verdicts["bibtex", "doi.org"] == "ok"
    assert verdicts["citations", "semanticscholar"] == "rate_limited"
