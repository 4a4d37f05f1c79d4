"""`topic: images` without a key."""

import csv
import io
import json

from PIL import Image

from tests.engines import samples
from tests.engines.samples import SAMPLES, Row, tea
from tests.support.processes import scrapy_crawl
from tests.support.web import Reply

BING, BAIDU = (SAMPLES[f"{name}_images"].route for name in ("bing", "baidu"))


def test_an_image_is_found_with_its_page_and_then_shown(web, advent):
    rows = [Row("https://tea.example/", f"\ue000Green tea\ue001 {n}") for n in (1, 2)]
    web.route(BING, samples.bing_images(rows))
    Image.new("RGB", (64, 48), "green").save(file := io.BytesIO(), "PNG")
    web.route("pictures.example/*", Reply(file.getvalue(), content_type="image/png"))
    reply = advent.web("green tea", topic="images")
    assert reply["engines"] == reply["filters"]["topicAppliedBy"] == ["bing_images"]
    first, second = reply["results"]
    assert first["url"] == second["url"] == "https://tea.example/"
    assert (first["title"], first["width"], first["height"]) == ("Green tea 1", 640, 480)
    assert first["thumbnailUrl"] == f"{first['imageUrl']}?small"
    (picture,) = advent.api.call("get_page", {"url": first["imageUrl"]}).pictures
    assert Image.open(io.BytesIO(picture.data)).size == (64, 48)


def test_bing_takes_the_age_and_follows_its_own_link(engine):
    first = samples.bing_images(tea(35), "/images/async?q=x&amp;first=36&amp;dgState=s")
    one = engine("bing_images").answers(first, samples.bing_images(tea(35, 36)))
    one.search(limit=40, freshness="week")
    sent = {"first": "36", "dgState": "s", "q": "green tea", "qft": "filterui:age-lt10080"}
    assert sent.items() <= one.asked[1].query.items()


def test_a_refusal_falls_over_to_other_images_and_never_to_pages(web, advent):
    web.route(BING, samples.page('<div class="captcha">One last step</div>'))
    web.route(BAIDU, {"antiFlag": 1, "message": "Forbid spider access"})
    reply = advent.web("green tea", topic="images")
    failures = [(each["engine"], each["code"]) for each in reply["partialFailures"]]
    assert failures == [("bing_images", "blocked"), ("baidu_images", "blocked")]


def test_baidus_loose_json_and_ciphered_addresses(engine):
    row = {
        "fromURL": "ippr_z2C$qAzdH3FAzdH3Fpjw_z&e3Bv54AzdH3F8",
        "objURL": "ipprf_z2C$qAzdH3FAzdH3Fpjw_z&e3Bv54AzdH3F8_z&e3B3r2",
        "fromPageTitle": "<strong>绿茶</strong>'s \\'",
        "width": 800,
    }
    answer = json.dumps({"data": [row, {}]}).replace(">'s", ">\\'s")
    (found,) = engine("baidu_images").answers(answer).results("绿茶")
    assert (found["url"], found["imageUrl"]) == ("http://tea.com/1", "https://tea.com/1.jpg")
    assert (found["title"], found["width"], "height" in found) == ("绿茶's \\'", 800, False)


def test_pages_never_pass_for_images_nor_images_for_pages(web, start):
    reply = start().web("green tea", topic="images", engines="ddg")
    assert reply["code"] == "unsupported" and "bing_images" in reply["hint"] and not web.seen
    web.route(BING, samples.bing_images(tea(3)))
    for engines in ("bing", "all"):
        assert start().web("green tea", topic="images", engines=engines)["totalResults"] == 3
    assert start(DEFAULT_SEARCH_ENGINE="ddg").web("green tea", topic="images")["totalResults"] == 3
    assert not start().web("green tea", engines="all")["results"]


def test_a_spreadsheet_of_images_has_their_addresses(web, env, tmp_path):
    web.route(BING, samples.bing_images(tea(2)))
    scrapy_crawl(env, "engine", "-O", tmp_path / "a.csv", q="green tea", topic="images")
    rows = csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["imageUrl"][:4], row["width"]) for row in rows] == [("http", "640")] * 2
