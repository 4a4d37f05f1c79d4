"""Dates as engines write them, in ISO form and no more exact than they were stated."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

CHINA = timezone(timedelta(hours=8))

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_CLOCK = r"(?:[t ] ?\d\d?:\d\d.*)?"
_ABSOLUTE = (
    rf"(?P<year>\d{{4}})[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)日?{_CLOCK}",
    rf"{_MONTH} (?P<day>\d\d?), (?P<year>\d{{4}}){_CLOCK}",
    rf"(?:[a-z]{{3}}, )?(?P<day>\d\d?) {_MONTH},? (?P<year>\d{{4}}){_CLOCK}",
    rf"(?P<month>\d\d?)月(?P<day>\d\d?)日{_CLOCK}",
)
_RELATIVE = (
    r"(\d{1,4}|an?) ?(second|min(?:ute)?|hour|day|week|month|year|秒|分|小[时時]|天|周|週|月|年)"
    r"(?:s? ago|[钟鐘]?之?前)"
)
_UNITS = {
    "second": 1, "秒": 1, "min": 60, "minute": 60, "分": 60, "hour": 3600, "小时": 3600,
    "小時": 3600, "day": 86_400, "天": 86_400, "week": 604_800, "周": 604_800, "週": 604_800,
}  # fmt: skip
_SHORT = {
    "s": "second", "sec": "second", "m": "min", "h": "hour", "hr": "hour", "d": "day", "w": "week",
    "wk": "week", "mo": "month", "y": "year", "yr": "year",
}  # fmt: skip
_DAYS_BACK = {"today": 0, "今天": 0, "刚刚": 0, "yesterday": 1, "昨天": 1, "前天": 2}
_LEAD = re.compile(r"(.{2,30}?) ?(?:·|\.\.\.|…|—| -|(?<=[日前])-) ?(.*)")


def day_of(stated: object, zone: tzinfo = UTC) -> str:
    """The date that all of `stated` gives, such as `Jul 16, 2025` or `4天前`; "" if it is none."""
    if not isinstance(stated, str) or not stated:
        return ""
    text, now = " ".join(stated.lower().split()), datetime.now(zone)
    for pattern in _ABSOLUTE:
        if match := re.fullmatch(pattern, text):
            return _absolute(match.groupdict(), now.date())
    text = re.sub(r"(?<=\d) ?([a-z]{1,3}?)s?(?= ago$)", lambda m: _SHORT.get(m[1], m[0]), text)
    if match := re.fullmatch(_RELATIVE, re.sub("[个個]", "", text)):
        return _ago(int(match[1]) if match[1].isdigit() else 1, match[2], now)
    back = _DAYS_BACK.get(re.sub(r" ?\d\d?:\d\d$", "", text))
    return "" if back is None else (now.date() - timedelta(back)).isoformat()


def _absolute(parts: dict[str, str], today: date) -> str:
    month = _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else int(parts["month"])
    day = int(parts["day"])
    # With no year, it is the latest such day.
    year = int(parts.get("year") or today.year - ((month, day) > (today.month, today.day)))
    try:
        # Year 1 and the epoch's first day stand for an unknown date.
        found = date(year, month, day)
        return "" if year < 1000 or found == date(1970, 1, 1) else found.isoformat()
    except ValueError:
        return ""


def _ago(count: int, unit: str, now: datetime) -> str:
    if seconds := _UNITS.get(unit):
        day = (now - timedelta(seconds=count * seconds)).date().isoformat()
        return day if seconds <= 86_400 else day[:7]
    if unit in {"year", "年"}:
        return str(now.year - count) if count < 100 else ""
    year, month = divmod(now.year * 12 + now.month - 1 - count, 12)
    return f"{year}-{month + 1:02}"


def day_at(epoch: object, zone: tzinfo = UTC) -> str:
    """The day of a Unix time in seconds or milliseconds, as a number or as digits."""
    try:
        seconds = float(str(epoch))
        seconds /= 1000 if seconds > 1e11 else 1
        return datetime.fromtimestamp(seconds, zone).date().isoformat() if seconds > 0 else ""
    except (ValueError, OverflowError, OSError):
        return ""


def split_date(snippet: str, zone: tzinfo = UTC) -> tuple[str, str]:
    """The date that leads a snippet, as in `14 Oct 2023 ... text`, and the rest of it."""
    if (match := _LEAD.fullmatch(snippet)) and (day := day_of(match[1], zone)):
        return day, match[2]
    return "", snippet
