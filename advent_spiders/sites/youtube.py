"""YouTube subtitles."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response
from w3lib.url import add_or_replace_parameter

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document
from advent_spiders.services.requests import post_json
from advent_spiders.site_spider import SiteSpider, tolerated
from advent_spiders.sites._subtitles import SRT, in_language, no_subtitles, srt
from advent_spiders.verdict import Kind, Verdict

_PLAYER = "https://www.youtube.com/youtubei/v1/player?prettyPrint=false"
# The web client needs a token that only a browser can make; the apps do not.
_APPS = {
    "youtube-api": (
        {"clientName": "ANDROID", "clientVersion": "20.10.38"},
        "3",
        "com.google.android.youtube/20.10.38 (Linux; U; Android 14) gzip",
    ),
    "youtube-ios-api": (
        {"clientName": "IOS", "clientVersion": "21.26.4", "deviceMake": "Apple"}
        | {"deviceModel": "iPhone16,2", "osName": "iPhone", "osVersion": "18.3.2.22D82"},
        "5",
        "com.google.ios.youtube/21.26.4 (iPhone16,2; U; CPU iOS 18_3_2 like Mac OS X;)",
    ),
}
_AS_APP = {"plain": True, "logins": False}
_KEY = re.compile(rb'"INNERTUBE_API_KEY":\s*"([\w-]+)"')
_BOT_CHECK = re.compile(rb'"reason":\s*"[^"]{0,80}not a bot')
_OTHER_ADDRESS = "YouTube distrusts this IP address. Try later, or set HTTPS_PROXY to another exit."


class YouTubeReader(SiteSpider):
    """A video's subtitles as SRT: written English, any written, automatic English, the first."""

    name = "read_youtube"
    pattern = re.compile(
        r"https?://(?:youtu\.be/|(?:(?:www|m|music)\.)?youtube(?:-nocookie)?\.com/"
        r"(?:watch/?\?(?:[^#]*?&)?v=|(?:shorts|live|embed|v|watch)/))"
        r"(?!videoseries|live_stream)(?P<id>[\w-]{11})(?:[/?&#]|$)",
        re.I | re.A,
    )
    examples = (
        "https://www.youtube.com/watch?v=GJLlxj_dtq8",
        "https://m.youtube.com/watch?feature=share&v=GJLlxj_dtq8&t=10s",
        "https://youtu.be/GJLlxj_dtq8?si=abc",
        "https://www.youtube.com/shorts/GJLlxj_dtq8",
        "https://www.youtube.com/live/GJLlxj_dtq8",
        "https://www.youtube-nocookie.com/embed/GJLlxj_dtq8",
    )
    falls_back = False
    spares = ("youtube-ios-api",)
    checked_against = (
        "six recorded player replies (2025) and a subtitle track (2023); the Android and iOS "
        "requests, other clients' source (2026)"
    )

    async def read(self, match: re.Match[str]) -> Document:
        found = await self.first_of(dict.fromkeys(_APPS, partial(self._subtitles, match["id"])))
        if isinstance(found, AdventError):
            raise found
        return found

    async def _subtitles(self, key: str) -> Document | AdventError:
        """A lack of subtitles is returned, since no other app would do better."""
        player = await self._player(key)
        _check_playable(player["playabilityStatus"])
        video = player.get("videoDetails") or {}
        if video.get("videoId", key) != key:
            # It sends a video about updating the app to a client that it distrusts.
            message = "YouTube sent another video than the one asked for."
            raise AdventError(Code.BLOCKED, message, _OTHER_ADDRESS)
        title = video.get("title") or key
        captions = player.get("captions", {}).get("playerCaptionsTracklistRenderer", {})
        if not (tracks := captions.get("captionTracks")):
            return no_subtitles(title, video.get("shortDescription", ""))
        codes = [str(track.get("languageCode", "")) for track in tracks]
        fitting = (tracks[n] for n in in_language(codes, self.page.language, self.call.warn))
        track = min(fitting, key=lambda track: (_automatic(track), not _english(track)))
        if not (text := srt(await self._cues(track["baseUrl"]))):
            return no_subtitles(title, video.get("shortDescription", ""))
        if _automatic(track):
            self.call.warn("These subtitles are automatic, so some words may be misheard.")
        document = Document(text, SRT, title, video.get("author", ""), site="YouTube")
        document.language, document.languages = codes[tracks.index(track)], sorted(set(codes))
        return document

    def judge(self, response: Response) -> Verdict | None:
        if _BOT_CHECK.search(response.body):
            reason = "YouTube's “Sign in to confirm you're not a bot”"
            return Verdict(Kind.BOT_WALL, reason, _OTHER_ADDRESS)
        if response.status == 429 and b"captcha" in response.body:
            return Verdict(Kind.BOT_WALL, "YouTube's captcha", _OTHER_ADDRESS)
        return super().judge(response)

    async def _player(self, video: str) -> Any:
        client, number, agent = _APPS[self.via]
        body = {"context": {"client": client | {"hl": "en", "gl": "US"}}, "videoId": video}
        headers = {"User-Agent": agent, "X-YouTube-Client-Name": number}
        headers["X-YouTube-Client-Version"] = client["clientVersion"]
        try:
            return await self.fetch_json(post_json(_PLAYER, body, headers, meta=_AS_APP))
        except AdventError as error:
            if error.code is Code.BLOCKED or error.status not in (400, 401, 403, 404):
                raise
            # The key is usually not needed, and its page weighs a megabyte.
            page = await self.fetch(Request(f"https://www.youtube.com/watch?v={video}"))
            if not (key := _KEY.search(page.body)):
                raise
        keyed = f"{_PLAYER}&key={key[1].decode()}"
        return await self.fetch_json(post_json(keyed, body, headers, meta=_AS_APP))

    async def _cues(self, url: str) -> list[tuple[float, float, str]]:
        url = add_or_replace_parameter(url, "fmt", "json3")
        request = Request(url, headers={"User-Agent": _APPS[self.via][2]}, meta=_AS_APP)
        with tolerated(Code.LAYOUT_CHANGED):
            return list(map(_cue, (await self.fetch_json(request))["events"]))
        # An empty 200 is how it refuses a client without a proof-of-origin token.
        message = "YouTube listed subtitles for this video but did not hand them over."
        raise AdventError(Code.BLOCKED, message, _OTHER_ADDRESS)


def _cue(event: dict[str, Any]) -> tuple[float, float, str]:
    start, text = event.get("tStartMs", 0), (each.get("utf8", "") for each in event.get("segs", ()))
    return start / 1000, (start + event.get("dDurationMs", 0)) / 1000, "".join(text)


def _automatic(track: dict[str, Any]) -> bool:
    return track.get("kind") == "asr"


def _english(track: dict[str, Any]) -> bool:
    return str(track.get("languageCode")).partition("-")[0] == "en"


def _check_playable(playability: dict[str, Any]) -> None:
    status = playability["status"]
    if status == "OK":
        return
    message = f"YouTube does not play this video: {playability.get('reason') or status}"
    # The words may be in the reason, or in the error screen below a bare "Video unavailable".
    if "try again later" in str(playability).lower():
        message = "YouTube is limiting this IP address, for up to an hour; the video may be fine."
        raise AdventError(Code.RATE_LIMITED, message, _OTHER_ADDRESS, retry_after=3600)
    if status in ("LOGIN_REQUIRED", "AGE_CHECK_REQUIRED", "CONTENT_CHECK_REQUIRED"):
        hint = (
            "Subtitles are read without a login, so private and age-restricted videos are out of "
            "reach. Search for the title to find a transcript."
        )
        raise AdventError(Code.LOGIN_REQUIRED, message, hint)
    raise AdventError(
        Code.NOT_FOUND, message, "Check the address, or search for the video's title."
    )
