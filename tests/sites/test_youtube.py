import pytest

from advent_spiders.sites.youtube import YouTubeReader
from tests.sites.recorded import assert_expected, recorded_json, reply, warned, whole
from tests.support.web import Reply

URL = "https://youtu.be/GJLlxj_dtq8"
PLAYER, TRACK = "www.youtube.com/youtubei/v1/player", "www.youtube.com/api/timedtext"
EVENTS = [
    {"tStartMs": 0, "dDurationMs": 9000},
    {"tStartMs": 640, "dDurationMs": 1000, "segs": [{"utf8": "hello"}, {"utf8": " there"}]},
    {"tStartMs": 900, "aAppend": 1, "segs": [{"utf8": "\n"}]},
]


def player(*tracks):
    listed = [
        {
            "baseUrl": f"https://{TRACK}?track={track}&fmt=srv3",
            "languageCode": track.removeprefix("auto:"),
            "kind": "asr" if track.startswith("auto:") else None,
        }
        for track in tracks
    ]
    return {
        "playabilityStatus": {"status": "OK"},
        "videoDetails": {"title": "Tea", "author": "Pot", "shortDescription": "On brewing."},
        "captions": {"playerCaptionsTracklistRenderer": {"captionTracks": listed}},
    }


@pytest.fixture(autouse=True)
def site(web):
    web.route(PLAYER, player("en"))
    web.route(TRACK, {"events": EVENTS})


def test_every_form_of_address_gives_srt(web, advent):
    for url in YouTubeReader.examples:
        page = advent.get_page(url, useCache=False)
        assert page["content"] == "1\n00:00:00,640 --> 00:00:01,640\nhello there\n"
        assert (page["title"], page["author"], page["via"]) == ("Tea", "Pot", "youtube-api")
        asked, track = web.seen[-2:]
        assert asked.json["videoId"] == "GJLlxj_dtq8"
        assert asked.json["context"]["client"]["clientName"] == "ANDROID"
        assert asked.headers["User-Agent"].startswith("com.google.android.youtube/")
        assert track.query == {"track": "en", "fmt": "json3"}


@pytest.mark.parametrize(
    ("tracks", "picked"),
    [
        (("auto:en", "de", "en-GB"), "en-GB"),
        (("auto:en", "de", "fr"), "de"),
        (("auto:de", "auto:en"), "auto:en"),
        (("auto:de", "auto:fr"), "auto:de"),
    ],
)
def test_the_order_of_tracks(web, advent, tracks, picked):
    web.route(PLAYER, player(*tracks))
    page = advent.get_page(URL)
    assert web.seen[-1].query["track"] == picked
    assert ("automatic" in warned(page)) == picked.startswith("auto")


def test_the_key_is_fetched_when_the_player_wants_it(web, advent):
    web.route(PLAYER, lambda visit: player("en") if "key" in visit.query else Reply({}, 403))
    web.route("www.youtube.com/watch", '<script>set({"INNERTUBE_API_KEY":"public"})</script>')
    assert "hello there" in advent.get_page(URL)["content"]
    assert web.visits(PLAYER)[-1].query["key"] == "public"


@pytest.mark.parametrize(
    "refusal",
    [
        Reply({"error": {"status": "FAILED_PRECONDITION"}}, 400),
        {"playabilityStatus": {"status": "ERROR", "reason": "No longer supported in this app"}},
        {"playabilityStatus": {"status": "LOGIN_REQUIRED", "reason": "Confirm you’re not a bot"}},
        player("en") | {"videoDetails": {"videoId": "aQvGIIdgFDM", "title": "Update the app"}},
        player("withheld"),
    ],
)
def test_the_ios_app_is_asked_when_android_fails(web, advent, refusal):
    def is_ios(visit):
        return visit.headers["User-Agent"].startswith("com.google.ios.youtube/")

    web.route(PLAYER, lambda visit: player("en") if is_ios(visit) else refusal)
    web.route(TRACK, lambda visit: {"events": EVENTS} if is_ios(visit) else "")
    page = advent.get_page(URL)
    assert (page["title"], page["via"]) == ("Tea", "youtube-ios-api")
    assert "hello there" in page["content"]
    assert web.visits(PLAYER)[-1].json["context"]["client"]["clientName"] == "IOS"


def test_another_videos_subtitles_are_never_given(web, advent):
    web.route(PLAYER, player("en") | {"videoDetails": {"videoId": "aQvGIIdgFDM"}})
    assert advent.get_page(URL)["code"] == "blocked"


def test_a_video_without_subtitles_gives_its_description(web, advent):
    web.route(PLAYER, player())
    page = advent.get_page(URL)
    assert (page["code"], page["description"]) == ("not_found", "On brewing.")


def test_withheld_subtitles_and_the_bot_check_are_blocks(web, advent):
    web.route(TRACK, "")
    assert advent.get_page(URL)["code"] == "blocked"
    status = {"status": "LOGIN_REQUIRED", "reason": "Sign in to confirm you’re not a bot"}
    web.route(PLAYER, {"playabilityStatus": status})
    assert advent.get_page(URL)["code"] == "blocked"


@pytest.mark.parametrize(
    "name", ["youtube/player-nine-tracks.json", "youtube/player-manual-and-auto.json"]
)
def test_recorded_videos(web, advent, name):
    web.route(PLAYER, reply(name))
    web.route(TRACK, reply("youtube/timedtext-asr-json3.json"))
    url = f"https://youtu.be/{recorded_json(name)['videoDetails']['videoId']}"
    assert_expected(whole(advent, url), name, "youtube/timedtext-asr-json3.json")
    assert (web.seen[-1].query["lang"], web.seen[-1].query.get("kind")) == ("en", None)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("youtube/player-no-captions.json", "not_found"),
        ("youtube/player-unavailable.json", "not_found"),
        ("youtube/player-age-restricted.json", "login_required"),
        ("youtube/player-bot-check.json", "blocked"),
        ("youtube/consent-page.html", "blocked"),
        ("youtube/too-many-requests.html", "blocked"),
    ],
)
def test_recorded_failures(web, advent, name, code):
    web.route(PLAYER, Reply({}, 403))
    web.route(PLAYER if name.endswith("json") else "www.youtube.com/watch", reply(name))
    page = advent.get_page("https://youtu.be/Fjg5lYqvzUs")
    assert page["code"] == code
    assert_expected(page, name)


def test_try_again_later_is_a_rate_limit(web, advent):
    said = {"subreason": {"simpleText": "This content isn't available, try again later."}}
    status = {"status": "UNPLAYABLE", "reason": "Video unavailable"}
    status["errorScreen"] = {"playerErrorMessageRenderer": said}
    web.route(PLAYER, {"playabilityStatus": status})
    page = advent.get_page(URL)
    assert (page["code"], page["retryAfterSeconds"]) == ("rate_limited", 3600)


def test_language_chooses_a_track_and_the_rest_are_listed(web, advent):
    web.route(PLAYER, player("en", "auto:de", "de-AT", "zh-Hans", "zh-Hant"))
    for wanted, track in (("", "en"), ("DE_at", "de-AT"), ("zh-TW", "zh-Hant"), ("zh", "zh-Hans")):
        page = advent.get_page(URL, language=wanted)
        assert web.seen[-1].query["track"] == page["language"] == track
    again = advent.get_page(URL, language="zh")
    assert again["cached"] and again["languages"] == ["de", "de-AT", "en", "zh-Hans", "zh-Hant"]
    assert "no subtitles in 'fi'" in warned(advent.get_page(URL, language="fi"))


def test_a_transcript_from_the_address_or_a_refid(web, advent):
    page = advent.get_page(URL, format="transcript")
    assert (page["content"], page["title"]) == ("[0:00] hello there", "Tea")
    assert advent.get_page(page["refid"], startChar=7)["content"] == "hello there"
    subtitles, asked = advent.get_page(URL), len(web.seen)
    assert "-->" in subtitles["content"]
    assert advent.get_page(subtitles["refid"], format="transcript")["content"] == page["content"]
    assert len(web.seen) == asked
