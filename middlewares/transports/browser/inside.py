"""Our scripts inside a page, and the page's markup with its frames and shadow roots in place."""

from __future__ import annotations

import asyncio
import json
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from playwright.async_api import Error, Frame, JSHandle

from advent_spiders.reading.html import load_more
from advent_spiders.urls import is_web_url

_SCRIPTS = ("seeing.js", "rows.js", "expanding.js", "controls.js")
_OFFERED = (
    "markup, holdsContent, keptRows, begin, press, scroll, nudge, look, hasUnseenRows, "
    "unpressed, find, found, listControls, shownText, invalidField"
)
# Players and advertisements say nothing, and a challenge must stay as the ladder knows it.
_NOT_CONTENT = re.compile(
    r"doubleclick|googlesyndication|googletagmanager|adsystem|adnxs|taboola|outbrain|[/.]ads?[./]"
    r"|captcha|challenges\.cloudflare|_Incapsula_|/plugins/(?:like|share)|_button\b|consent"
    r"|youtube(?:-nocookie)?\.com/embed|//player\.|/maps/embed"
)
_MOST_FRAMES, _DEEPEST, _FRAME_SECONDS = 20, 3, 1.5


@cache
def _source() -> str:
    patterns = {"MORE": load_more.MORE, "BARE_MORE": load_more.BARE_MORE, "COSTS": load_more.COSTS}
    parts = [f"const {name} = new RegExp({json.dumps(p)}, 'i');" for name, p in patterns.items()]
    parts += (Path(__file__).with_name("scripts").joinpath(n).read_text("utf-8") for n in _SCRIPTS)
    return "() => {\n" + "\n".join(parts) + f"\nreturn {{{_OFFERED}}};\n}}"


class Inside:
    """The scripts in one frame's present document. The page has no name by which to reach them."""

    def __init__(self, frame: Frame, handle: JSHandle) -> None:
        self.frame, self.handle = frame, handle

    @classmethod
    async def of(cls, frame: Frame) -> Inside:
        return cls(frame, await frame.evaluate_handle(_source()))

    async def call(self, name: str, *arguments: Any) -> Any:
        return await self.handle.evaluate(f"(ours, given) => ours.{name}(...given)", [*arguments])

    async def markup(self, known: Mapping[Frame, Inside] | None = None, depth: int = 0) -> str:
        """`known` holds the frames whose scripts have been keeping rows."""
        children = content_frames(self.frame) if depth < _DEEPEST else []
        read = await asyncio.gather(*(self._framed(each, known or {}, depth) for each in children))
        frames, mark = [each for each in read if each], secrets.token_hex(8)
        html: str = await self.handle.evaluate(
            "(ours, [frames, mark]) => ours.markup(frames, mark, ours.keptRows)",
            [[element for element, _ in frames], mark],
        )
        return re.sub(f"<!--{mark}(\\d+)-->", lambda found: frames[int(found[1])][1], html)

    async def _framed(
        self, frame: Frame, known: Mapping[Frame, Inside], depth: int
    ) -> tuple[JSHandle, str] | None:
        """One that cannot be read stays a frame, which the text names with its address."""
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_FRAME_SECONDS):
                element = await frame.frame_element()
                if await self.call("holdsContent", element) and await frame.evaluate(_ANSWERED):
                    inside = known.get(frame) or await Inside.of(frame)
                    if html := await inside.markup(known, depth + 1):
                        return element, html
        return None


_ANSWERED = "() => !(performance.getEntriesByType('navigation')[0]?.responseStatus >= 400)"


def content_frames(parent: Frame) -> list[Frame]:
    return [
        frame
        for frame in parent.child_frames
        if not frame.is_detached() and not _NOT_CONTENT.search(frame.url)
        if is_web_url(frame.url) or frame.url.startswith(("about:", "blob:", "data:"))
    ][:_MOST_FRAMES]


async def insides(main: Frame) -> list[Inside]:
    """The scripts in a page, and in each of its frames that answers and may hold content."""
    found = [await Inside.of(main)]
    for outer in found:
        for frame in content_frames(outer.frame) if len(found) < _MOST_FRAMES else ():
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(_FRAME_SECONDS):
                    if await outer.call("holdsContent", await frame.frame_element()):
                        found.append(await Inside.of(frame))
    return found
