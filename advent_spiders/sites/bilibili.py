"""Bilibili subtitles."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import parse_qs, urljoin, urlsplit

from scrapy import Request
from scrapy.http import Response

from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.reading.document import Document
from advent_spiders.services.bilibili import HEADERS, Visitor
from advent_spiders.services.dates import CHINA, day_at
from advent_spiders.site_spider import SiteSpider, UseGenericReader, tolerated
from advent_spiders.sites._subtitles import SRT, in_language, no_subtitles, srt
from advent_spiders.verdict import Kind, Verdict

_VIDEO = (
    r"https?://(?:(?:(?:www|m)\.)?bilibili\.com/(?:s/)?video|b23\.tv)/"
    r"(?:BV(?P<bvid>[0-9a-z]{10})|av(?P<aid>\d+))/?(?:[?#]|$)"
)
_CODES = {
    **dict.fromkeys((-400, -404, 62002, 62004, 62012), Code.NOT_FOUND),
    **dict.fromkeys((-352, -412), Code.BLOCKED),
    **dict.fromkeys((-509, -799), Code.RATE_LIMITED),
    **dict.fromkeys((-101, -403), Code.LOGIN_REQUIRED),
}
_SIGN_IN = (
    "Ask the user to sign in: browser with action: login opens a window, or they can paste their "
    "bilibili.com cookies, with SESSDATA, into set_cookies."
)


class BilibiliReader(SiteSpider):
    """A video's subtitles as SRT, for the part that `?p=N` names. Needs the SESSDATA cookie."""

    name = "read_bilibili"
    pattern = re.compile(rf"{_VIDEO}|https?://b23\.tv/\w+/?(?:[?#]|$)", re.I)
    examples = (
        "https://www.bilibili.com/video/BV1Jt411P77c",
        "https://m.bilibili.com/video/av60977932/?p=2",
        "https://b23.tv/aBcD123",
    )
    falls_back = False
    checked_against = (
        "recorded video, player and key replies (2023 to 2025); the signature and the subtitle "
        "file, the community's API notes and another client's source"
    )

    async def read(self, match: re.Match[str]) -> Document:
        if not match.lastgroup:
            match = await self._expanded(match.string)
        asked = {"bvid": f"BV{match['bvid']}"} if match["bvid"] else {"aid": match["aid"]}
        await self._visitor.introduce(self)
        video = await self._video(asked)
        parts = video.get("pages") or [video]
        number = _part_number(match.string, len(parts))
        part, title = parts[number - 1], video["title"]
        if len(parts) > 1:
            title = f"{title} - {part.get('part', '')} (P{number}/{len(parts)})"
        player = await self._api("player/wbi/v2", asked | {"cid": part["cid"]})
        if player.get("cid", part["cid"]) != part["cid"]:
            self.call.warn("Bilibili answered about another video, so these may be its subtitles.")
        listed = (player.get("subtitle") or {}).get("subtitles") or ()
        tracks = [track for track in listed if track.get("subtitle_url")]
        codes = [track["lan"].removeprefix("ai-") for track in tracks]
        track = min(
            (tracks[n] for n in in_language(codes, self.page.language, self.call.warn)),
            key=lambda track: (_automatic(track), "zh" not in track["lan"]),
            default=None,
        )
        if not (text := await self._subtitles(track) if track else ""):
            if player.get("login_mid"):
                raise no_subtitles(title, video.get("desc", ""))
            stored = "SESSDATA" in self.process.cookies.for_host("api.bilibili.com")
            why = "the stored SESSDATA has expired" if stored else "no SESSDATA cookie is stored"
            message = f"Bilibili lists the subtitles of “{title}” only after a login, and {why}."
            raise AdventError(Code.LOGIN_REQUIRED, message, _SIGN_IN)
        self.via = "bilibili-api"
        author = (video.get("owner") or {}).get("name", "")
        document = Document(
            text, SRT, title, author, day_at(video.get("pubdate"), CHINA), "Bilibili"
        )
        document.language, document.languages = codes[tracks.index(track)], sorted(set(codes))
        if number < len(parts):
            document.next_url = f"{match.string[: match.end(str(match.lastgroup))]}?p={number + 1}"
        return document

    def judge(self, response: Response) -> Verdict | None:
        if response.status == 412:
            return Verdict(Kind.BOT_WALL, "its firewall's refusal (412)")
        return super().judge(response)

    @property
    def _visitor(self) -> Visitor:
        return self.process.part(Visitor)

    async def _expanded(self, url: str) -> re.Match[str]:
        response = await self.download(Request(url, meta={"ladder": False, "judge": None}))
        if not (match := re.match(_VIDEO, response.url, re.I)):
            raise UseGenericReader
        self.url = response.url
        return match

    async def _video(self, asked: dict[str, Any]) -> Any:
        # The unsigned `view` refuses some addresses outside China; the list of parts does not.
        with tolerated(Code.BLOCKED):
            return await self._api("web-interface/wbi/view", asked)
        parts = await self._api("player/pagelist", asked)
        self.call.warn("Bilibili withheld the video's title, author and date; its parts are named.")
        title = parts[0]["part"] if len(parts) == 1 else asked.get("bvid") or f"av{asked['aid']}"
        return {"title": title, "pages": parts}

    async def _api(self, path: str, params: dict[str, Any]) -> Any:
        answer = await self.fetch_json(self._visitor.request(path, params))
        if number := answer["code"]:
            code = _CODES.get(number, Code.HTTP_ERROR)
            message = f"Bilibili refused the request ({number}): {answer.get('message')}"
            raise AdventError(code, message, _SIGN_IN if code is Code.LOGIN_REQUIRED else "")
        if "v_voucher" in answer["data"]:
            self._visitor.forget()
            raise AdventError(Code.BLOCKED, "Bilibili's risk control asks for a captcha.")
        return answer["data"]

    async def _subtitles(self, track: dict[str, Any]) -> str:
        url = urljoin("https://www.bilibili.com/", track["subtitle_url"])
        headers = {name: HEADERS[name] for name in ("Accept", "Origin", "Referer")}
        body = (await self.fetch_json(Request(url, headers=headers)))["body"]
        if _automatic(track):
            self.call.warn("Bilibili's AI made these subtitles, so some words may be misheard.")
        return srt((cue["from"], cue["to"], cue["content"]) for cue in body)


def _automatic(track: dict[str, Any]) -> bool:
    return bool(track["lan"].startswith("ai-") or track.get("type") or track.get("ai_type"))


def _part_number(url: str, parts: int) -> int:
    asked = parse_qs(urlsplit(url).query).get("p", ["1"])[0]
    if not re.fullmatch(r"[0-9]{1,5}", asked) or int(asked) > parts:
        raise invalid(f"The address has p={asked[:20]}, but this video's parts are 1 to {parts}.")
    return int(asked) or 1
