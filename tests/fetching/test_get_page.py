import io
import json
import random
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from advent_spiders.calls.replies import json_size
from tests.conftest import blocking
from tests.support.pages import FILLER, article, long_article
from tests.support.pdfs import draw, pdf
from tests.support.web import Reply

GUIDE = article(
    FILLER * 3,
    '<h2 id="install">Install</h2>',
    f'Run the <a href="intro.html">installer</a>. {FILLER * 3}',
    "<h3>On Linux</h3>",
    f"Use the tarball, build 1234. {FILLER * 3}",
    "<h2>Use</h2>",
    FILLER * 3,
    title="Guide",
)


@pytest.fixture(autouse=True)
def site(web):
    web.route("site.test/docs/v2/", GUIDE + "<footer>All rights reserved</footer>")
    web.route("site.test/old", Reply.redirect("/docs/v2/", 301))


def test_the_reply_of_an_ordinary_page(web, advent):
    page = advent.get_page("site.test/old")
    content = page.pop("content")
    assert page == {
        "url": "https://site.test/docs/v2/",
        "title": "Guide",
        "site": "site.test",
        "contentType": "text/html",
        "statusCode": 200,
        "via": "proxy",
        "retrieved": page["retrieved"],
        "refid": page["refid"],
        "startChar": 0,
        "endChar": len(content),
        "totalLength": len(content),
        "truncated": False,
    }
    marks = [line.split()[0] for line in content.splitlines() if line.startswith("#")]
    assert marks == ["#", "##", "###", "##"]
    assert "Run the installer." in content
    assert {visit.host for visit in web.seen} == {"site.test"}
    assert web.seen[0].headers["Accept"].startswith("text/markdown")


def test_links_resolve_against_the_final_address(advent):
    page = advent.get_page("site.test/old", includeLinks=True)
    assert "[installer](https://site.test/docs/v2/intro.html)" in page["content"]


@pytest.mark.parametrize(("charset", "text"), [("shift_jis", "東京の天気"), ("gbk", "今日天气")])
def test_a_charset_named_only_in_the_page(web, advent, charset, text):
    body = f'<meta charset="{charset}"><p>{text}</p>'.encode(charset)
    web.route("site.test/", Reply(body, content_type="text/html"))
    assert advent.get_page("site.test")["content"] == text


def test_a_redirect_stub_gives_its_target(web, advent):
    web.route("site.test/latest", '<meta http-equiv="refresh" content="0; url=/docs/v2/">')
    web.route("site.test/loop", '<meta http-equiv="refresh" content="0; url=/loop2">')
    web.route("site.test/loop2", '<meta http-equiv="refresh" content="0; url=/loop">')
    assert advent.get_page("site.test/latest")["url"] == "https://site.test/docs/v2/"
    assert advent.get_page("site.test/loop")["code"] == "too_many_redirects"


def test_an_archive_is_one_line_and_an_image_is_an_image(web, advent):
    packed, picture = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.txt", "a")
    Image.new("RGB", (4000, 100)).save(picture, "PNG")
    web.route("site.test/a.zip", Reply(packed.getvalue(), content_type="application/zip"))
    web.route("site.test/a.png", Reply(picture.getvalue(), content_type="image/png"))
    line = advent.get_page("site.test/a.zip")["content"]
    assert "zip" in line and "\n" not in line
    for _ in range(2):
        [shown] = blocking(advent.api.call, "get_page", {"url": "site.test/a.png"}).pictures
        assert Image.open(io.BytesIO(shown.data)).width < 2000


@pytest.mark.parametrize("sentence", [FILLER, '今天的"天气"很好，我们去公园散步。\\' * 5])
def test_parts_fit_the_budget_and_join_to_the_whole(web, advent, sentence):
    web.route("site.test/long*", long_article(1600, sentence))
    part = advent.get_page("site.test/long")
    parts = [part]
    while part["truncated"]:
        part = advent.get_page(**json.loads(part["hint"][part["hint"].index("{") : -1]))
        parts.append(part)
    assert max(map(json_size, parts)) <= 24_000
    assert min(map(json_size, parts[:-1])) > 20_000
    assert "".join(p["content"] for p in parts) == advent.api.get_page(part["refid"]).content
    assert part["totalLength"] > 400_000 and len(web.seen) == 1

    ten = advent.get_page(urls=[f"site.test/long{n}" for n in range(10)])
    assert json_size(ten) <= 24_000
    assert all(page["truncated"] and page["endChar"] > 300 for page in ten["results"])


def test_every_reported_offset_reads_back_exactly(web, advent):
    chance = random.Random(7)
    words = ["tea", "İstanbul", "straße", "茶叶", "🌧", "é", '"q"', "a\\b", "kettle.", "雨。"]
    for number in range(6):
        blocks = (" ".join(chance.choices(words, k=chance.randint(5, 90))) for _ in range(40))
        web.route(f"site.test/{number}", article(*blocks))
        whole = advent.get_page(f"site.test/{number}", maxLength=200_000)
        needle = chance.choice(words)
        found = advent.get_page(whole["refid"], find=needle, contextChars=chance.randint(0, 60))
        best = advent.get_page(whole["refid"], highlights="tea 茶叶")
        for window in (*found["matches"], *best["snippets"]):
            span = {name: window[name] for name in ("startChar", "endChar")}
            assert advent.get_page(whole["refid"], **span)["content"] == window["context"]
            for hit in window.get("hits", ()):
                assert whole["content"][hit["startChar"] : hit["endChar"]] == needle


def test_find(web, advent):
    found = advent.get_page("site.test/old", find=r"BUILD \d+", regex=True, contextChars=5)
    assert (found["find"], found["totalMatches"], "content" in found) == (r"BUILD \d+", 1, False)
    assert found["matches"][0]["section"] == "Guide > Install > On Linux"
    missed = advent.get_page("site.test/old", find="BUILD", matchCase=True)
    assert (missed["matches"], "No match" in missed["hint"]) == ([], True)
    assert advent.get_page("site.test/old", find="(", regex=True)["code"] == "invalid_argument"

    first = advent.get_page("site.test/old", find="garden", contextChars=3, maxMatches=5)
    rest = advent.get_page("site.test/old", find="garden", contextChars=3, offset=5)
    assert "offset: 5" in first["hint"]
    assert len(first["matches"]) + len(rest["matches"]) == first["totalWindows"] == 12


def test_find_and_highlights_keep_to_the_budget(web, start):
    web.route("site.test/long", long_article(400))
    advent = start(ADVENT_REPLY_BYTES="4000")
    for options in ({"find": "garden"}, {"highlights": "garden", "maxHighlights": 20}):
        reply = advent.get_page("site.test/long", **options)
        assert json_size(reply) <= 4000 and reply["truncated"]
        assert reply.get("matches") or reply.get("snippets")


def test_a_fragment_starts_at_its_section(advent):
    assert advent.get_page("site.test/old#install")["content"].startswith("## Install")
    assert advent.get_page("site.test/old#on-linux")["content"].startswith("### On Linux")
    unknown = advent.get_page("site.test/old#nowhere")
    assert unknown["startChar"] == 0 and "#nowhere" in unknown["warnings"][0]


def test_a_fragment_gives_an_api_entry_alone(web, advent):
    entries = (
        f'<dl><dt id="tide.{name}"><b class="descname">{name}</b>()</dt><dd>{FILLER}</dd></dl>'
        for name in ("rise", "turn", "fall")
    )
    web.route("site.test/api", article(*entries))
    page = advent.get_page("site.test/api#tide.turn")
    assert page["content"].strip() == f"## `tide.turn`\n\n```\nturn()\n```\n\n{FILLER.strip()}"
    assert page["hint"].startswith("The entry is whole")
    assert "tide.fall" in advent.get_page(page["refid"], start_char=page["endChar"])["content"]


def test_other_formats_come_from_the_refid_with_no_request(web, advent):
    refid = advent.get_page("site.test/docs/v2/")["refid"]
    outline = advent.get_page(refid, format="outline")["outline"]
    assert [(s["level"], s["title"]) for s in outline][1:] == [
        (2, "Install"),
        (3, "On Linux"),
        (2, "Use"),
    ]
    assert outline[1]["endChar"] == outline[3]["startChar"]
    assert "All rights reserved" in advent.get_page(refid, format="full")["content"]
    assert "<h3>" in advent.get_page(refid, format="html")["content"]
    assert (
        "https://site.test/docs/v2/intro.html" in advent.get_page(refid, format="links")["content"]
    )
    assert len(web.seen) == 1


def test_a_batch_keeps_order_and_fails_only_if_every_item_does(advent):
    def call(*urls):
        return blocking(advent.api.call, "get_page", {"urls": urls})

    mixed = call("site.test/missing", "site.test/old", "not a url")
    assert not mixed.failed
    assert [item.get("code") for item in mixed.data["results"]] == [
        "not_found",
        None,
        "invalid_argument",
    ]
    assert mixed.data["results"][0]["url"] == "site.test/missing"
    assert call("site.test/missing", "site.test/gone").failed


def test_offsets(advent):
    whole = advent.get_page("site.test/old")["content"]
    assert advent.get_page("site.test/old", startChar=5, maxLength=10)["content"] == whole[5:15]
    past = advent.get_page("site.test/old", startChar=99_999)
    assert past["content"] == "" and "past the end" in past["warnings"][0]
    assert advent.get_page("site.test/old", startChar=9, endChar=3)["code"] == "invalid_argument"


def test_a_doi_goes_to_its_resolver(web, advent):
    web.route("doi.org/*", Reply.redirect("https://site.test/docs/v2/"))
    assert advent.get_page("doi:10.1000/a<b>#1")["title"] == "Guide"
    assert web.seen[0].path == "/10.1000/a%3Cb%3E%231"


def test_the_archive_gives_its_copy_and_date(web, advent):
    saved = "https://web.archive.org/web/20240305101112id_/https://example.org/gone/"
    web.route("web.archive.org/web/9*/gone/", Reply.redirect(saved))
    web.route("web.archive.org/web/2024*", GUIDE)
    page = advent.get_page("example.org/gone/", archive=True, includeLinks=True)
    assert (page["via"], page["archived"]) == ("archive", "2024-03-05")
    assert "(https://example.org/gone/intro.html)" in page["content"]
    assert "no copy" in advent.get_page("example.org/never", archive=True)["error"]


def test_the_fetch_log_is_bounded_and_names_cookies_only(env, start):
    advent = start(ADVENT_FETCH_LOG="1", ADVENT_FETCH_LOG_MB="0.002")
    advent.call("set_cookies", domain="site.test", cookies="session=s3cret-value")
    for _ in range(20):
        advent.get_page("site.test/old", useCache=False)
    advent.get_page("site.test/missing")
    blocking(advent.api.close)
    logs = sorted(Path(env["ADVENT_HOME"]).glob("fetch-log*"), reverse=True)
    text = "".join(log.read_text() for log in logs)
    *_, read, failed = map(json.loads, text.splitlines())
    assert (read["ok"], read["via"], read["cookieNames"]) == (True, "proxy", ["session"])
    assert (failed["ok"], failed["status"]) == (False, 404)
    assert len(logs) == 2 and len(text) < 5000 and "s3cret" not in text


def test_a_readers_warning_stays_with_the_copy(web, advent):
    web.route("api.github.com/*", Reply(status=500))
    web.route("github.com/*", GUIDE)
    page = advent.get_page("github.com/owner/project/issues/1")
    assert "github reader was not used" in page["warnings"][0]
    assert advent.get_page(page["refid"])["warnings"] == page["warnings"]


def test_a_pdf_is_read_with_its_page_numbers(web, advent):
    two_pages = pdf(draw("The tide rises twice a day."), draw("Neap tides are the weakest."))
    web.route("site.test/tides", Reply(two_pages, content_type="application/pdf"))
    assert advent.get_page("site.test/tides", find="neap")["matches"][0]["page"] == 2
    assert advent.get_page("site.test/tides", highlights="weakest")["snippets"][0]["page"] == 2
    second = advent.get_page("site.test/tides#page=2")["content"]
    assert "Neap" in second and "rises" not in second


@pytest.mark.parametrize(
    "html",
    [
        "<p>Hello world</p>",
        '<div id="root"><p>Hello world</p></div>',
        "<h1>Downloading files</h1><ul><li>Hello world</li><li>Two</li></ul>",
    ],
)
def test_a_short_page_with_a_script_is_no_shell(web, advent, html):
    web.route("site.test/", f'{html}<script src="/analytics.js"></script>')
    assert "Hello world" in advent.get_page("site.test")["content"]


@pytest.mark.parametrize(
    "stub",
    [
        Reply('<frameset><frame src="/menu"><frame name="main" src="/docs/v2/"></frameset>'),
        Reply('<body><iframe src="/docs/v2/"></iframe></body>'),
        Reply("Moved.", headers={"Refresh": "0; url=/docs/v2/"}),
    ],
)
def test_frames_and_refresh_headers_lead_to_the_page(web, advent, stub):
    web.route("site.test/", stub)
    assert advent.get_page("site.test")["title"] == "Guide"


def test_ten_pages_each_show_a_match_that_reads_back(web, start):
    web.route("site.test/long*", long_article(100))
    advent = start(ADVENT_REPLY_BYTES="9000")
    for options in ({"find": "garden"}, {"highlights": "garden"}):
        reply = advent.get_page(urls=[f"site.test/long{n}" for n in range(10)], **options)
        assert json_size(reply) <= 9000
        for page in reply["results"]:
            [window] = page.get("matches") or page["snippets"]
            span = {name: window[name] for name in ("startChar", "endChar")}
            assert advent.get_page(page["refid"], **span)["content"] == window["context"]


def test_a_password_in_the_address_goes_nowhere_else(web, env, start):
    advent = start(ADVENT_FETCH_LOG="1")
    advent.get_page("https://me:hunter22@site.test/docs/v2/")
    advent.get_page("https://me:hunter22@site.test/gone", archive=True)
    advent.get_page("me:hunter22@site.test/")
    blocking(advent.api.close)
    assert not any("hunter22" in visit.url for visit in web.seen)
    assert not any(b"hunter22" in file.read_bytes() for file in Path(env["ADVENT_HOME"]).iterdir())


@pytest.mark.parametrize(
    ("place", "title", "words", "reason"),
    [
        ("consent.site.test/ask", "Gazette", "We and our partners use cookies.", "consent page"),
        ("site.test/ask", "Before you continue", "We use cookies to count you.", "consent page"),
        ("site.test/age-gate", "Gazette", "You must be 18 or older.", "age check"),
        ("site.test/new", "Ferry times", "At nine. This site uses cookies.", ""),
    ],
)
def test_a_question_in_place_of_the_page_is_a_failure(web, advent, place, title, words, reason):
    web.route("site.test/story", Reply.redirect(f"https://{place}"))
    web.route(place, f"<html><title>{title}</title><p>{words}</p><button>Accept</button>")
    page = advent.get_page("site.test/story", render="never")
    assert page.get("code") == ("blocked" if reason else None) and reason in page.get("error", "")
