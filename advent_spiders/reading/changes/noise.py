"""What differs between two visits to a page although nobody has changed it.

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

_COUNT = r"(?<![\d.,$€£¥￥])\d{1,12}+(?:[.,]\d{1,3}+){0,4}+(?: ?[km]\b| ?[万萬亿千]|w\b)?+\+?+"
_GAP = r"[ \t\xa0*_:：(（\"]{0,6}+"
_COUNTED = (
    r"(?:(?:page ?|total )?views?|reads|hits|visits|visitors|likes|plays|upvotes|followers"
    r"|(?:view|read|hit|like|play|visitor)[ _]?count)"
)
_COUNTED_ZH = "(?:阅读|閱讀|浏览|瀏覽|点击|點擊|点赞|播放|观看|觀看|访问|查看|人气|围观)"
# Words around a count that make it an allowance, or the subject of a sentence.
_STATED = (
    r"(?<!\b(?:to|of|ha[sd]|have|with|over|than|about|includes?|gets?|got|for|first|and|the"
    r"|received|nearly|reached|max|limit:?|quota:?) \**)"
)
_ALLOWED = (
    r"(?!\** ?(?:/|每|(?:per|an?|each|for|of|in|are|and|included|free|left|remaining|monthly"
    r"|daily|days?|hours?)\b))"
)
_COUNTERS = (
    rf"(?=\d){_STATED}{_COUNT}[ \xa0*]{{0,4}}{_COUNTED}\b{_ALLOWED}",
    rf"{_COUNT} (?:people|users?|members?|guests?) (?:are )?(?:viewing|online|watching)",
    rf"\b(?={_COUNTED})(?<!\b(?:max|maximum|monthly|daily|included|free) ){_COUNTED}"
    rf"(?:(?=\**\"?[:：(])|(?<=(?:^|[^a-z\s]) *{_COUNTED})){_GAP}{_COUNT}{_ALLOWED}",
    rf"\b(?:viewed|read|visited|accessed|played)[ :]{{1,2}}{_COUNT} times?\b",
    rf"\bvisitor (?:number|no\.|#) ?{_COUNT}",
    rf"(?={_COUNTED_ZH})(?<![每可限费][^\s，。]{{0,3}}){_COUNTED_ZH}(?:量|人?[数數]|次[数數])?"
    rf"{_GAP}{_COUNT}(?! ?[-/%年月日天元小秒个本篇页]| ?分钟)",
    rf"(?=\d)(?<![每含限费供][^\s，。]{{0,3}} ?){_COUNT} ?(?:(?:人次|[次人])已?{_COUNTED_ZH}"
    rf"|{_COUNTED_ZH}(?!\p{{Han}}|{_GAP}\d)|人(?:在[线線看]|看[过過])){_ALLOWED}",
)
_COUNTER = regex.compile("|".join(_COUNTERS), regex.IGNORECASE | regex.MULTILINE)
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
_NAMES = (
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?"
    r"|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?|[ap]\.?m|utc|gmt|(?-i:[A-Z]{1,3}[SD]?T)|at|today"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[+-]\d\d:?\d\d|Z)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?T?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    r"|\d{4} ?年|\d\d? ?[月日时分秒]|(?:星期|周)[一二三四五六日天]|[上下]午"
    rf"|(?<=(?:\b(?:{_NAMES})\.?(?: \d\d?(?:st|nd|rd|th)?)?,?|:\d\d:\d\d) )20\d\d\b"
    rf"|\d\d?(?:st|nd|rd|th)?(?= (?:{_NAMES})\b)"
    rf"|(?<=\b(?:{_NAMES})\.? )\d\d?(?:st|nd|rd|th)?\b"
)
_MOMENT = rf"(?:[ ,.]{{0,2}}(?:{_CLOCK}|{_DAY}|(?:{_NAMES})\b)){{1,9}}+"
_STAMPS = (
    r"(?:\b(?<!\b(?:is|are|be) )(?:generated|rendered|cached|retrieved|fetched|refreshed|last built"
    r"|last[ _]?(?:updated?|modified|checked|refresh)|(?<=(?:^|[^\w\s]|page) *)(?:updated|built)"
    r"|(?:server|current|local|generation) time|(?:the )?time (?:is )?now|timestamp|today is"
    rf"|as of(?=.{{0,25}}\d:\d\d))(?:[ _]?(?:on|at|is))?"
    r"|(?<!下次|预计)(?:生成|更新|刷新|缓存)(?:时间|日期|于)|最[后近]更新"
    r"|(?:当前|服务器|系统)时间|现在(?:时间)?是?|今天是)"
    rf"{_GAP}{_MOMENT}",
    r"(?:\b(?<!\b(?:is|are|be) )(?:generated|rendered|processed|served"
    r"|(?:page|query) (?:loaded|created|took))(?: in)?"
    rf"|(?:页面)?(?:执行|生成|加载)(?:时间|耗时|用时)){_GAP}\d+(?:\.\d+)? ?"
    r"(?:ms\b|(?:milli)?seconds?(?:\(s\))?|secs?\b|s\b|毫?秒)(?:,? (?:with )?\d+ queries)?",
)
_AGE = rf"(?:\b(?:last )?(?:updat|post|edit|publish)ed:? |{_POSTED_ZH}于 ?)?(?:{'|'.join(_AGES)})"
_TIMES = regex.compile("|".join((_AGE, *_STAMPS)), regex.IGNORECASE | regex.MULTILINE)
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
