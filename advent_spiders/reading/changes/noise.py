"""Noise that asking twice does not show, because it moves only now and then: counts and ages.

Where a figure may be either, it counts: a false alarm can be ignored, and a missed one cannot.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import urlsplit

import regex

from advent_spiders.errors import invalid
from advent_spiders.urls import strip_tracking

BLANK = "\0"
_IGNORE_SECONDS = 5.0

_COUNT = r"\d{1,12}+(?:[.,]\d{1,3}+){0,4}+(?: ?[km]\b| ?[万萬亿千]|w\b)?+\+?+"
_GAP = r"[ \t\xa0*_:：(（\"]{0,6}+"
_COUNTED = (
    r"(?:(?:page ?|total )?views?|reads|hits|visits|visitors|likes|plays|upvotes|followers"
    r"|(?:view|read|hit|like|play|visitor)[ _]?count)"
)
_COUNTED_ZH = "(?:阅读|閱讀|浏览|瀏覽|点击|點擊|点赞|播放|观看|觀看|访问|查看|人气|围观)"
# A counter stands apart, as a label. In a sentence, a count is something that the page says.
_BEFORE = rf"(?<=(?:^|[·•|(（\[#>\-–—\p{{So}}]|\. |\d |\bago |\b{_COUNTED} )[ \xa0*]*)"
_AFTER = r"(?![ \xa0*]*(?:[/%]|[^\W\d\p{Han}])|[\p{Han}\d]|[-.,]\d| [每元天个本篇页分小秒])"
_COUNTERS = (
    rf"(?=\d){_BEFORE}{_COUNT}[ \xa0*]{{0,4}}{_COUNTED}\b",
    rf"\b(?={_COUNTED})(?<![a-z] +){_COUNTED}{_GAP}{_COUNT}",
    rf"\b{_COUNT} (?:people|users?) (?:are )?(?:viewing|online|watching)(?: this| now)?",
    rf"\b(?:viewed|read|visited|played)[ :]{{1,2}}{_COUNT} times?\b",
    rf"(?<!\p{{Han}}){_COUNTED_ZH}(?:量|人?[数數]|次[数數])?{_GAP}{_COUNT}次?",
    rf"(?=\d)(?<![\d.,]|(?<!已)\p{{Han}}(?<!已有) ?){_COUNT} ?(?:人次|[次人])?已?{_COUNTED_ZH}",
)
_COUNTER = regex.compile(rf"(?:{'|'.join(_COUNTERS)}){_AFTER}", regex.IGNORECASE)
_COUNTER_HEAD = regex.compile(rf"\W*(?:{_COUNTED}|{_COUNTED_ZH}[量数數]?)\W*", regex.IGNORECASE)
_PRICED_ROW = regex.compile(r"(?m)^\|.*?(?:[$€£¥￥] ?\d|\d ?[€元]).*")

_SOME = r"(?:(?:about|over|almost|less than) )?(?:\d{1,3}|an?|one|a few) ?"
_POSTED = (
    r"(?:^|[^\w\s]|\b(?:post|updat|ask|answer|edit|publish|modifi|comment|join|creat|add)ed) *"
)
_POSTED_ZH = r"(?:[发發][布表佈]|更新|回[复覆答]|[编編][辑輯]|[来來]自|提[问問]|[评評][论論])"
_AGES = (
    rf"\b(?:{_SOME}(?:(?:second|sec|minute|min|hour|hr|day|week)s?|[smhdw]),? ?){{1,3}} ago\b",
    rf"\b(?<={_POSTED})(?:{_SOME}(?:(?:month|mo|year|yr)s?|y),? ?){{1,2}} ago\b(?!,? [a-z])",
    r"\b(?:just now|moments ago)\b",
    rf"\b(?<={_POSTED})(?:yesterday|last (?:week|month|year))\b(?!,? [a-z]{{3}}|['’])",
    r"(?=[\d半几刚剛昨])(?<!(?:截止|最[迟晚]|至少|[须请需])[^。\n]{0,30})"
    r"(?:(?<!\d)(?:\d{1,2}|[半几]) ?(?:秒钟?|分[钟鐘]|个?小[时時]|天|[周週]|[个個]月|年)前"
    rf"|刚刚|剛剛|昨天(?: ?\d\d?:\d\d)?)(?={_POSTED_ZH}|\P{{Han}}|$)",
)
_WORD, _CLOCK = r"\p{L}{3,10}+\.?", r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_NTH = r"\d\d?(?:st|nd|rd|th|\.)?"
_DAY = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?"
    r"|(?:\d{4} ?年 ?)?\d\d? ?月 ?\d\d? ?日"
    rf"|(?:{_NTH} (?:de )?{_WORD}(?: de)?|{_WORD} {_NTH}),? 20\d\d\b)"
)
_DATE = rf"(?:\b{_WORD},? (?=\d\d?\.? \p{{L}}|\p{{L}})|\b{_WORD}, )?{_DAY}(?: ?(?:星期|周).)?"
_TIME = rf"{_CLOCK}(?: ?[+-]\d\d:?\d\d|Z| ?(?i:[ap]\.?m\b))?(?-i: [A-Z]{{2,3}}[TC]\b)?"
_JOINT = r"(?:T|,? (?:\p{L}{1,2} |[-–|] )?)"
MOMENT = rf"(?:{_DATE}{_JOINT})?{_TIME}(?:{_JOINT}{_DATE})?"
"""A time of day with its date, by their shape in any language."""
_STAMP = (
    r"(?:\b(?<!\b(?:is|are|be) )(?:generated|rendered|cached|retrieved|refreshed|timestamp"
    r"|last[ _]?(?:updated?|modified|checked|built)|(?<=(?:^|[^\w\s]|page) *)(?:updated|built)"
    r"|(?:server|current|local) time|as of(?=.{0,25}\d:\d\d))(?:[ _]?(?:on|at))?"
    r"|(?<!下次|预计)(?:生成|更新|当前|服务器)(?:时间|日期|于)|最[后近]更新)"
    rf"{_GAP}(?:{MOMENT}|{_DATE})"
)
_AGE = rf"(?:\b(?:last )?(?:updat|post|edit|publish)ed:? |{_POSTED_ZH}于 ?)?(?:{'|'.join(_AGES)})"
_TIMES = regex.compile("|".join((_AGE, _STAMP)), regex.IGNORECASE | regex.MULTILINE)
_QUERIED = regex.compile(r"https?://[^\s<>()\"?]{1,2000}+\?[^\s<>()\"]++")


def pattern_of(text: str) -> regex.Pattern[str]:
    try:
        return regex.compile(text, regex.IGNORECASE | regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise invalid(
            f"ignore holds {text[:60]!r}, which is not a regular expression: {error}.",
            "Put \\ before a sign that is meant as it stands, and the pattern in single quotes.",
        ) from None


def blanked(text: str, ignore: Sequence[str] = ()) -> str:
    """`text` with BLANK for each character of noise, so that offsets stay as they are."""
    spans = list(_counter_cells(text))
    for line in regex.finditer(".+", text):
        spans += ((line.start() + start, line.start() + end) for start, end in _noise(line[0]))
    for pattern in ignore:
        try:
            spans += (m.span() for m in pattern_of(pattern).finditer(text, timeout=_IGNORE_SECONDS))
        except TimeoutError:
            raise invalid(
                f"ignore's {pattern[:60]!r} took over {_IGNORE_SECONDS:g} s on this page.",
                "Simplify it: avoid nested repeats such as (a+)+, and begin with fixed text.",
            ) from None
    pieces, reached = [], 0
    for start, end in sorted(spans):
        if end > reached:
            pieces += [text[reached:start], BLANK * (end - max(start, reached))]
            reached = end
    return "".join(pieces) + text[reached:]


@lru_cache(20_000)  # two copies of a page share most of their lines
def _noise(line: str) -> list[tuple[int, int]]:
    # A price list's "10,000 views" is what the price buys.
    counters = () if _PRICED_ROW.match(line) else _COUNTER.finditer(line)
    return [found.span() for found in (*counters, *_TIMES.finditer(line))]


def essence(blank: str) -> str:
    """What counts of a piece of blanked text."""
    return " ".join(_QUERIED.sub(_untracked, blank.replace(BLANK, "")).split())


def _untracked(found: regex.Match[str]) -> str:
    url = found[0].rstrip(".,;")
    try:
        parts = urlsplit(strip_tracking(url))
    except ValueError:
        return found[0]
    query = "&".join(sorted(parts.query.split("&"), key=lambda pair: pair.partition("=")[0]))
    return parts._replace(query=query).geturl() + found[0][len(url) :]


def _counter_cells(text: str) -> Iterator[tuple[int, int]]:
    """The cells of a table's column that is headed "Views" or the like."""
    for table in regex.finditer(r"(?m)(?:^\|.*+\n?)++", text):
        head = table[0].partition("\n")[0].split("|")[1:]
        columns = [n for n, cell in enumerate(head) if _COUNTER_HEAD.fullmatch(cell)]
        if columns and not _PRICED_ROW.search(table[0]):
            for row in regex.compile(r"(?m)^(?:\|([^|\n]*+))++").finditer(text, *table.span()):
                yield from (span for n, span in enumerate(row.spans(1)) if n in columns)
