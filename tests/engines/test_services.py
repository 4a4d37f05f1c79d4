"""What particular services do, beyond the shape of their requests and rows."""

import pytest

from tests.engines import samples
from tests.engines.samples import Row, tea

PDF = "https://repository.example/tea.pdf"
COPIES = [
    {"availabilityCode": "S", "documentStyle": "pdf", "url": "https://paid.example/"},
    {"availabilityCode": "OA", "documentStyle": "html", "url": "https://europepmc.org/x"},
    {"availabilityCode": "OA", "documentStyle": "pdf", "url": PDF},
]
WORK = {"id": "https://openalex.org/W1", "display_name": "Green tea"}


@pytest.mark.parametrize(
    ("name", "answer", "free"),
    [
        ("europepmc", samples.europepmc(tea(1), fullTextUrlList={"fullTextUrl": COPIES}), PDF),
        ("europepmc", samples.europepmc(tea(1), fullTextUrlList={"fullTextUrl": COPIES[:1]}), None),
        ("openalex", {"results": [WORK | {"best_oa_location": {"pdf_url": PDF}}]}, PDF),
        ("openalex", {"results": [WORK | {"open_access": {"oa_url": None}}]}, None),
        (
            "arxiv",
            samples.arxiv([Row("http://arxiv.org/abs/2401.00001v2", "Green tea")]),
            "https://arxiv.org/pdf/2401.00001",
        ),
    ],
)
def test_a_paper_s_free_text(engine, name, answer, free):
    assert engine(name).answers(answer).results()[0].get("openUrl") == free


def test_youtube_s_videos_and_their_next_page(engine):
    more = {"continuationEndpoint": {"continuationCommand": {"token": "next"}}}
    facts = {
        "ownerText": {"runs": [{"text": "Pot"}]},
        "lengthText": {"simpleText": "4:05"},
        "detailedMetadataSnippets": [{"snippetText": {"runs": [{"text": "Br"}, {"text": "ew"}]}}],
    }
    first = samples.youtube(tea(2), {"continuationItemRenderer": more}, **facts)
    one = engine("youtube").answers(first, samples.youtube(tea(2, 3), first=2))
    found = one.results()
    assert [r["url"][-13:] for r in found] == [f"v=video{n:06}" for n in range(4)]
    assert (found[0]["description"], found[0]["authors"]) == ("4:05 · Brew", ["Pot"])
    assert one.asked[1].json["continuation"] == "next"


def test_bilibili_s_videos(engine):
    video = {
        "bvid": "BV1Jt411P77c",
        "title": '<em class="keyword">绿茶</em>',
        "pubdate": 1704040000,
    }
    answer = {"code": 0, "data": {"numPages": 1, "result": [{"type": "ketang", "bvid": ""}, video]}}
    one = engine("bilibili").answers(answer, {"code": 0, "data": {"numResults": 0}})
    [found] = one.results("绿茶")
    assert (found["title"], found["date"]) == ("绿茶", "2024-01-01")
    assert found["url"] == "https://www.bilibili.com/video/BV1Jt411P77c"
    assert one.asked[0].cookies["buvid3"].endswith("infoc")
    assert one.results() == []


def test_searxng_s_infobox_stands_in_for_results(engine):
    box = {
        "infobox": "Green tea",
        "id": "https://en.wikipedia.org/wiki/Green_tea",
        "content": "Tea",
    }
    one = engine("searxng").answers({"results": [], "infoboxes": [box]})
    assert [(r["title"], r["url"]) for r in one.results()] == [("Green tea", box["id"])]
    assert len(one.asked) == 1


@pytest.mark.parametrize(("contact", "sent"), [(None, 10), ("me@example.org", 11)])
def test_wikipedia_gets_ten_searches_a_minute_without_a_contact(engine, monkeypatch, contact, sent):
    monkeypatch.setattr("advent_spiders.engines.wikipedia.WikipediaSpider.pace", None)
    one = engine("wikipedia", ADVENT_ENGINE_PACING=None, ADVENT_CONTACT=contact)
    monkeypatch.setattr("advent_spiders.engines.wikipedia.WikipediaSpider.seconds", 10)
    last = [one.search() for _ in range(11)][-1]
    assert len(one.asked) == sent
    assert ("ADVENT_CONTACT" in last.get("hint", "")) == (not contact)
    assert ("me@example.org)" in one.asked[0].headers["User-Agent"]) == bool(contact)
