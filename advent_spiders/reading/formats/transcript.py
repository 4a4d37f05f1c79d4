"""SRT, WebVTT and podcasts' JSON subtitles as paragraphs, each with its starting time."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator

from advent_spiders.errors import AdventError, Code
from advent_spiders.invisible import cleaned, without_invisible

_CUE = re.compile(r"(?m)^(?:(\d{1,3}):)?(\d\d):(\d\d)[.,]\d{3} +--> .*+\n((?:.*\S.*+(?:\n|\Z))*+)")
_TAG = re.compile(r"</?(?:[biuv]|c[.\w]*+|(?:font|lang) ?[^<>]{0,80}+|[\d:.]{9,12})>|\{\\an\d\}")
_WIDE_GAP = re.compile("(?<=[\u3000-\u303f\uff00-\uffef]) ")
_SEGMENTS = re.compile(r'(?s)\{.{0,500}?"segments"\s*:\s*\[\s*\{.{0,2000}?"startTime"')
_USUAL_SECONDS, _MOST_SECONDS = 30, 60


def is_subtitles(text: str) -> bool:
    timed = re.match(r"WEBVTT\b|\s*\d+\n\d+:\d\d:\d\d[.,]\d{3} +--> ", text)
    return bool(timed or _SEGMENTS.match(text))


def _segments(text: str) -> Iterator[tuple[int, list[str]]]:
    """A podcast's transcript in JSON, whose segments may be single words."""
    speaker = None
    try:
        for segment in cleaned(json.loads(text, strict=False)["segments"]):
            words = " ".join(str(segment["body"]).split())
            if (name := segment.get("speaker")) and name != speaker:
                speaker, words = name, f"{name}: {words}"
            yield int(float(segment["startTime"])), [words] if words else []
    except (ValueError, LookupError, TypeError, OverflowError):
        raise AdventError(
            Code.UNSUPPORTED, "The transcript's JSON is damaged.", "Leave out `format` to see it."
        ) from None


def _cues(subtitles: str) -> Iterator[tuple[int, list[str]]]:
    """Each one's second, and the lines that it adds."""
    shown: list[str] = []
    for cue in _CUE.finditer(subtitles):
        start = 3600 * int(cue[1] or 0) + 60 * int(cue[2]) + int(cue[3])
        text = _TAG.sub("", re.sub(r"<v(?:\.\S+)? ([^<>]{1,40})>", r"\1: ", cue[4]))
        text = without_invisible(html.unescape(text))  # an entity may spell one
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        # Captions that roll up show each line again above the next.
        new = lines[1:] if len(lines) > 1 and lines[:1] == shown[-1:] else lines
        shown = lines
        yield start, new


def _clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


def transcript(subtitles: str) -> str:
    paragraphs: list[tuple[int, list[str]]] = []
    for start, new in (_segments if subtitles.startswith("{") else _cues)(subtitles):
        if not new:
            continue
        began, said = paragraphs[-1] if paragraphs else (start, [])
        ended = said and said[-1][-1] in ".!?。！？"
        if not said or start - began >= (_USUAL_SECONDS if ended else _MOST_SECONDS):
            paragraphs.append((start, []))
        paragraphs[-1][1].extend(new)
    return "\n\n".join(
        f"[{_clock(start)}] {_WIDE_GAP.sub('', ' '.join(said))}" for start, said in paragraphs
    )
